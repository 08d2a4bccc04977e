// SRTM tiles: signed big-endian metres, north first, with no header.

#include <cmath>

#include "tsbm/image/detail/readers.h"

namespace tsbm::detail {

Result<Size> HgtSize(std::uint64_t file_bytes) {
  constexpr std::uint64_t kNarrowTile = 2 * 1801 * 3601;  // Far from the equator.
  if (file_bytes == kNarrowTile) return Size{1801, 3601};
  const auto side = static_cast<std::int64_t>(std::sqrt(static_cast<double>(file_bytes) / 2));
  if (2 * static_cast<std::uint64_t>(side * side) != file_bytes) {
    return Corrupt(
        "HGT", "its " + std::to_string(file_bytes) + " bytes are not a square of 16-bit heights");
  }
  return CheckSize("HGT", side, side);
}

Result<Pixels> ReadHgt(Bytes file, const ReadOptions& options) {
  constexpr int kVoid = -32768;
  const Result<Size> size = HgtSize(file.size());
  if (!size) return size.error();
  Announce(options, *size, 2 * file.size());
  Pixels pixels(*size, 1, SampleType::kF32);
  Cursor cursor(file);
  for (float& sample : pixels.Samples<float>()) {
    const auto height = static_cast<std::int16_t>(cursor.Big<std::uint16_t>());
    sample = height == kVoid ? NAN : static_cast<float>(height);
  }
  pixels.Meaning().elevation = true;
  return pixels;
}

}  // namespace tsbm::detail
