#pragma once

#include <cstdlib>
#include <numeric>
#include <optional>

#include "tsbm/image/read_image.h"

namespace tsbm::test {

/// A file is refused with a reason, or gives just the picture that was announced.
inline void ReadAny(std::span<const std::uint8_t> file, ReadOptions options) {
  struct TooSlow {};
  std::optional<Size> announced;
  options.before_allocating = [&](Size size, std::size_t bytes) {
    if (announced) std::abort();
    if (bytes > 1 << 22) throw TooSlow();
    announced = size;
  };
  try {
    const Result<Image> image = ReadImage(file, options);
    if (!image) {
      if (image.error().message.empty()) std::abort();
      return;
    }
    if (image->pixels.Dimensions() != announced) std::abort();
    // Every sample is touched, for the sanitizers to judge.
    const std::span<const std::uint8_t> samples = image->pixels.Bytes();
    [[maybe_unused]] const volatile unsigned sum =
        std::accumulate(samples.begin(), samples.end(), 0U);
  } catch (const TooSlow&) {
    return;
  }
}

}  // namespace tsbm::test
