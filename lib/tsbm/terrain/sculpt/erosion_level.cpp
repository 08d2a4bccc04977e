#include "tsbm/terrain/sculpt/erosion_level.h"

#include <algorithm>
#include <bit>

namespace tsbm::detail::erosion {
namespace {

// Valleys form about four samples apart. A level too coarse for the size gets fewer steps, or none,
// so that the result and the reach both grow smoothly with the size.
int StepsOf(int index, std::int64_t size_cells) {
  const int steps = static_cast<int>(16 * size_cells >> index) - 36;
  if (index == 0) return std::clamp(steps, 4, 20);
  return steps < 4 ? 0 : std::min(steps, kMostSteps);
}

Level LevelOf(const ErosionSettings& settings, int index, int count) {
  const int steps = StepsOf(index, settings.size_cells);
  const auto amount = static_cast<int>(settings.amount);
  const auto full_run =
      static_cast<std::uint32_t>(std::min<std::int64_t>(settings.cell_rise << index, 0xffffffff));
  const int unit_bits = std::max(20 - std::countl_zero(full_run), 2);
  const auto run = static_cast<int>(full_run >> unit_bits);
  // The three finest levels cut less, or gullies would hide the valleys.
  int rate = (amount + 8192) * 75 / 512;
  for (int k = index; k < std::min(3, count - 1); ++k) rate = rate * 7 / 8;
  return {
      .index = index,
      .coarsest = index == count - 1,
      .posts = settings.bounds,
      .bounds = Coarsened(settings.bounds, index),
      .key = Hash(Hash(settings.seed, 0), index),
      .steps = steps,
      .share = std::min((amount + 63) / 64, 256),
      .unit_bits = unit_bits,
      .run = run,
      .lift = rate * steps * 7 / 128,
      .roughness = std::min(rate * std::min(steps, 16) * (index < 3 ? 7 : 13) / 64, 32000),
      .rate = rate,
      .capacity = (rate + 3000) / 140,
      .creep = index == 0 ? 12000 : 6144,
      .repose = run * 13 / 16,
      .rockfall = run >> 2 * std::max(index, 1),
  };
}

}  // namespace

std::vector<Level> LevelsOf(const ErosionSettings& settings) {
  assert(settings.size_cells >= 1 && settings.size_cells <= 4096 && settings.amount <= 65536);
  int count = 1;
  while (StepsOf(count, settings.size_cells) > 0) ++count;
  std::vector<Level> levels(Index(count));
  for (int index = 0; index < count; ++index)
    levels[Index(index)] = LevelOf(settings, index, count);
  return levels;
}

}  // namespace tsbm::detail::erosion
