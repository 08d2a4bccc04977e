#include <string>

#include "tsbm/image/detail/writer.h"
#include "tsbm/image/write_image.h"

namespace tsbm {

Result<std::vector<std::uint8_t>> WritePgm(const PixelView& plane) {
  const bool suitable = plane.channels == 1 && plane.type != SampleType::kF32;
  const Status writable = detail::CheckWritable("PGM", plane, suitable, "one channel of integers");
  if (!writable) return writable.error();

  const std::string header = "P5\n" + std::to_string(plane.size.width) + " " +
                             std::to_string(plane.size.height) +
                             (plane.type == SampleType::kU8 ? "\n255\n" : "\n65535\n");
  std::vector<std::uint8_t> file(header.begin(), header.end());
  detail::AppendSamples(plane, /*big_endian=*/true, file);
  return file;
}

Result<std::vector<std::uint8_t>> WriteRaw(const PixelView& pixels) {
  const Status writable =
      detail::CheckWritable("raw file", pixels, pixels.channels == 1, "one channel");
  if (!writable) return writable.error();

  std::vector<std::uint8_t> file;
  detail::AppendSamples(pixels, /*big_endian=*/false, file);
  return file;
}

}  // namespace tsbm
