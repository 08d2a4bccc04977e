#include "hillshade.h"

#include <algorithm>
#include <cmath>

namespace tsbm::cli {

Pixels Hillshade(const Pixels& heights, float relief) {
  const Size size = heights.Dimensions();
  const auto [lowest, highest] = std::ranges::minmax(heights.Samples<std::uint16_t>());
  const float samples_per_unit = relief * static_cast<float>(std::max(size.width, size.height)) /
                                 static_cast<float>(std::max(1, highest - lowest));
  const auto slope = [samples_per_unit](int rise, int run) {
    return static_cast<float>(rise) * samples_per_unit / static_cast<float>(std::max(1, run));
  };
  constexpr float kAmbient = 0.12F;
  constexpr float kSunAside = 0.5F;  // A unit vector, 45 degrees up.
  constexpr float kSunAbove = 0.7071F;

  Pixels shaded(size, 1, SampleType::kU8);
  std::uint8_t* out = shaded.Samples<std::uint8_t>().data();
  const PixelView view = heights.View();
  for (int y = 0; y < size.height; ++y) {
    const int up = std::max(y - 1, 0);
    const int down = std::min(y + 1, size.height - 1);
    const auto* above = view.Row<std::uint16_t>(up);
    const auto* row = view.Row<std::uint16_t>(y);
    const auto* below = view.Row<std::uint16_t>(down);
    for (int x = 0; x < size.width; ++x) {
      const int left = std::max(x - 1, 0);
      const int right = std::min(x + 1, size.width - 1);
      const float dx = slope(row[right] - row[left], right - left);
      const float dy = slope(below[x] - above[x], down - up);
      const float sun = (kSunAside * (dx + dy) + kSunAbove) / std::sqrt(dx * dx + dy * dy + 1);
      *out++ = static_cast<std::uint8_t>(255 * (kAmbient + (1 - kAmbient) * std::max(sun, 0.0F)));
    }
  }
  return shaded;
}

}  // namespace tsbm::cli
