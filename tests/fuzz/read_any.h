#pragma once

#include <cstdlib>
#include <numeric>
#include <optional>

#include "tsbm/image/read_image.h"
#include "tsbm/import/heights.h"

namespace tsbm::test {

/// A file is refused with a reason, or gives just the picture that was announced.
template <typename Read>
void CheckReading(const Read& read, ReadOptions options) {
  struct TooSlow {};
  std::optional<Size> announced;
  options.before_allocating = [&](Size size, std::size_t bytes) {
    if (announced) std::abort();
    if (bytes > 1 << 22) throw TooSlow();
    announced = size;
  };
  try {
    const Result<Image> image = read(options);
    if (!image) {
      if (image.error().message.empty()) std::abort();
      return;
    }
    if (image->pixels.Dimensions() != announced) std::abort();
    // Every sample is touched, for the sanitizers to judge.
    const std::span<const std::uint8_t> samples = image->pixels.Bytes();
    [[maybe_unused]] const volatile unsigned sum =
        std::accumulate(samples.begin(), samples.end(), 0U);
    if (image->pixels.View().meaning.elevation) {
      const Result<Heights> heights = ReadHeights(image->pixels.View());
      if (heights && !(heights->extent.low <= heights->extent.high)) std::abort();
      static_cast<void>(ReadHeightsAsPlane(image->pixels.View(), {.auto_range = true}));
    }
  } catch (const TooSlow&) {
    return;
  }
}

inline void ReadAny(std::span<const std::uint8_t> file, const ReadOptions& options) {
  CheckReading([&](const ReadOptions& watched) { return ReadImage(file, watched); }, options);
}

}  // namespace tsbm::test
