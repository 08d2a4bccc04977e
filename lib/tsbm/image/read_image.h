#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/base/result.h"
#include "tsbm/import/findings.h"
#include "tsbm/import/pixels.h"

namespace tsbm {

struct ReadOptions {
  /// The file's name or path. Its extension matters only to raw, TGA and HGT, which have no
  /// signature.
  std::string name;
  std::optional<Size> raw_size;  ///< Without it, raw samples must make a square.
  bool big_endian = false;       ///< For raw.
  /// Called once the header has proved sound and before memory is set aside, with the picture's
  /// size and about how many bytes decoding will hold. It may block, to ration memory.
  std::function<void(Size size, std::size_t bytes)> before_allocating;
  /// Gives the bytes of a file that GIS programs keep beside an image, such as NAME.aux.xml, or
  /// none if it is not there. The path is made from `name`. Without it, no such file is read.
  std::function<ByteBuffer(const std::string& path)> read_beside{};
};

struct Image {
  Pixels pixels;
  std::string_view format;        ///< Such as "PNG". The text is static.
  std::vector<Finding> findings;  ///< Those that only the file can show: swapped-bytes.
};

/// Decodes a whole file held in memory. Untrusted bytes are safe, and any thread may call it.
/// Samples come as stored: no gamma, no profile, and alpha neither applied nor divided out.
Result<Image> ReadImage(std::span<const std::uint8_t> bytes, const ReadOptions& options = {});

/// The same, for a caller that has no more use for the bytes, beyond their signature. It may
/// overwrite them, which saves as much memory again as a PNG's file takes.
Result<Image> ReadImageInPlace(std::span<std::uint8_t> bytes, const ReadOptions& options = {});

/// Refuses a picture past the limit, or raw samples that fit no size, from a file's length and its
/// first few thousand bytes, so that the rest need not be read. Passing promises nothing.
Result<void> CheckImageStart(std::span<const std::uint8_t> start, std::uint64_t file_bytes,
                             const ReadOptions& options = {});

struct ImageFormat {
  std::string_view name;        ///< As Image::format gives it.
  std::string_view extensions;  ///< Such as ".tif .tiff".
  bool is_set = false;          ///< For OpenBrushSet.
};
/// Every format that is read, for help and file dialogs.
std::vector<ImageFormat> ImageFormats();

/// Whether a file of this name is one that ReadImage is meant for, in any letter case.
bool HasImageExtension(std::string_view name);

}  // namespace tsbm
