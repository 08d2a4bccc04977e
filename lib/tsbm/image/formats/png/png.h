// Where things lie in a PNG, and undoing its row filters for whole bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tsbm::detail {

inline constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1a\n";

// Places in a file, whose first chunk is always IHDR.
inline constexpr std::size_t kPngHeaderTypeAt = 12;
inline constexpr std::size_t kPngDepthAt = 24;
inline constexpr std::size_t kPngColourTypeAt = 25;
inline constexpr std::size_t kPngHeaderCrcAt = 29;
inline constexpr std::size_t kPngHeaderEnd = 33;

enum class PngColourType { kGray = 0, kRgb = 2, kIndexed = 3, kGrayAlpha = 4, kRgba = 6 };

enum PngFilter : std::uint8_t { kFilterNone, kFilterSub, kFilterUp, kFilterAverage, kFilterPaeth };

struct FilteredRows {
  std::uint8_t* data;     ///< Each row is a valid PngFilter, then `row_bytes` bytes.
  std::size_t row_bytes;  ///< Of samples.
  std::size_t rows;
  int pixel_bytes;  ///< 1, 2, 3, 4, 6 or 8.
  int sample_bytes;
};

/// The size of the zeroed scratch memory that either twin needs.
std::size_t UnfilterScratchBytes(const FilteredRows& image);

// Each leaves the samples at the start of `image.data`, with no filter bytes between the rows, and
// in the processor's byte order.
void UnfilterScalar(const FilteredRows& image, std::uint8_t* scratch);
void UnfilterAvx2(const FilteredRows& image, std::uint8_t* scratch);

/// The bytes from one scratch row to the next: a row, and room to stagger it.
std::size_t UnfilterScratchPitch(const FilteredRows& image);

}  // namespace tsbm::detail
