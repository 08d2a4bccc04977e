// Baseline TIFF, which every program reads: one directory, and the samples as they lie.

#include "tsbm/image/detail/codec.h"
#include "tsbm/image/write_image.h"

namespace tsbm {

Result<std::vector<std::uint8_t>> WriteTiff(const PixelView& pixels) {
  const Status writable =
      detail::CheckWritable("TIFF", pixels, pixels.channels == 1, "one channel");
  if (!writable) return writable.error();

  enum Type { kShort = 3, kLong = 4, kFraction = 5 };
  constexpr std::size_t kOneAt = 8 + 2 + 13 * 12 + 4 + 2;  // The fraction 1/1, after the directory.
  const std::size_t width = pixels.size.width;
  const std::size_t height = pixels.size.height;
  const std::size_t bytes = SampleBytes(pixels.type);
  const std::size_t tags[13][3] = {
      {256, kLong, width},
      {257, kLong, height},
      {258, kShort, 8 * bytes},
      {259, kShort, 1},          // Not compressed.
      {262, kShort, 1},          // Zero is black.
      {273, kLong, kOneAt + 8},  // Where the one strip starts.
      {277, kShort, 1},          // Samples in a pixel.
      {278, kLong, height},      // Rows in the strip.
      {279, kLong, width * height * bytes},
      {282, kFraction, kOneAt},                                  // Resolution across,
      {283, kFraction, kOneAt},                                  // and down,
      {296, kShort, 1},                                          // in no unit.
      {339, kShort, pixels.type == SampleType::kF32 ? 3U : 1U},  // Floats, or unsigned.
  };
  std::vector<std::uint8_t> file{'I', 'I', 42, 0, 8, 0, 0, 0, std::size(tags), 0};
  const auto append = [&](std::uint64_t value, int count) {
    for (int i = 0; i < count; ++i) file.push_back(static_cast<std::uint8_t>(value >> 8 * i));
  };
  for (const auto& [tag, type, value] : tags) {
    append(tag, 2);
    append(type, 2);
    append(1, 4);
    append(value, 4);
  }
  file.resize(kOneAt);
  append(1, 4);
  append(1, 4);
  detail::AppendSamples(pixels, /*big_endian=*/false, file);
  return file;
}

}  // namespace tsbm
