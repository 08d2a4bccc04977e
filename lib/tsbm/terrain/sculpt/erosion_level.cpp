#include "tsbm/terrain/sculpt/erosion_level.h"

#include <algorithm>
#include <bit>

namespace tsbm::detail::erosion {
namespace {

// Valleys form about four samples apart. A level too coarse for the size gets fewer steps, or none,
// so that the result and the reach both grow smoothly with the size.
int StepsOf(int index, std::int64_t size_cells) {
  const std::int64_t steps = (kMostSteps * size_cells >> (index + 1)) - kMostSteps;
  if (index == 0) return static_cast<int>(std::clamp<std::int64_t>(steps, 4, P[0]));
  return steps < 4 ? 0 : static_cast<int>(std::min<std::int64_t>(steps, kMostSteps));
}

}  // namespace

std::vector<Level> LevelsOf(const ErosionSettings& settings) {
  std::vector<Level> levels;
  for (int index = 0; StepsOf(index, settings.size_cells) > 0; ++index) {
    const auto run = static_cast<std::uint64_t>(settings.cell_rise) << index;
    const int unit_bits = std::max(64 - std::countl_zero(run) - 12, 2);
    const auto amount = static_cast<int>(settings.amount);
    int rate = (amount + 8192) * P[1] / 40960;
    for (int k = index; k < 3 && StepsOf(k + 1, settings.size_cells); ++k) rate = rate * P[2] / 16;
    levels.push_back({
        .index = index,
        .steps = StepsOf(index, settings.size_cells),
        .posts = settings.bounds,
        .bounds = Coarsened(settings.bounds, index),
        .key = Scramble(Scramble(settings.seed) + static_cast<std::uint64_t>(index)),
        .unit_bits = std::min(unit_bits, 30),
        .run = static_cast<int>(run >> unit_bits),
        .rate = rate,
        .share = std::min((amount + 63) / 64, 256),
    });
  }
  return levels;
}

}  // namespace tsbm::detail::erosion
