// A PNG file's container: its header, and where its parts lie.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tsbm/image/detail/reader.h"

namespace tsbm::detail {

inline constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1a\n";

// Places in a file, whose first chunk is always IHDR.
inline constexpr std::size_t kPngHeaderTypeAt = 12;
inline constexpr std::size_t kPngDepthAt = 24;
inline constexpr std::size_t kPngColourTypeAt = 25;
inline constexpr std::size_t kPngHeaderCrcAt = 29;
inline constexpr std::size_t kPngHeaderEnd = 33;

enum class PngColourType { kGray = 0, kRgb = 2, kIndexed = 3, kGrayAlpha = 4, kRgba = 6 };

struct PngChunk {
  std::string_view type;
  Bytes data;
  std::uint32_t crc = 0;
};

struct PngChunks {
  Size size;
  int depth = 0;
  PngColourType colour_type = PngColourType::kGray;
  int channels = 0;  ///< As stored: an index is one.
  bool interlaced = false;
  Bytes palette;
  Bytes transparency;
  /// The IDAT chunks. Theirs are the only CRCs not yet checked: that is cheapest as they are read.
  std::vector<PngChunk> data;
  std::size_t data_bytes = 0;
};

Result<PngChunks> ReadPngChunks(Bytes bytes);

Status CheckCrc(const PngChunk& chunk);

}  // namespace tsbm::detail
