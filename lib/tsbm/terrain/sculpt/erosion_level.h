// Erosion runs on a pyramid of grids, from coarse to fine. A sample of level k stands for a square
// of 2^k posts a side. This file says what each level does and how far it looks.
#pragma once

#include <cstdint>
#include <vector>

#include "tsbm/terrain/sculpt/erosion.h"

namespace tsbm::detail::erosion {

inline constexpr int kMostSteps = 28;
/// How far from the sample that covers it a sample may look on the next coarser level.
inline constexpr int kWarpReach = 2;

constexpr std::size_t Index(std::int64_t value) { return static_cast<std::size_t>(value); }

/// The squares of 2^bits a side that meet `region`.
constexpr Region Coarsened(const Region& region, int bits) {
  return Region::Between(region.col0 >> bits, region.row0 >> bits,
                         ((region.Right() - 1) >> bits) + 1, ((region.Bottom() - 1) >> bits) + 1);
}

struct Level {
  int index;
  bool coarsest;
  Region posts;       // The world.
  Region bounds;      // The world, in samples.
  std::uint64_t key;  // Seeds this level's noise.
  int steps;
  int share;      // How much of this level's change is kept, of 256.
  int unit_bits;  // The steps count heights in units of 2^unit_bits.
  int run;        // The distance between samples in those units, under 4096.

  int lift;       // Slopes start higher by about what water will take, and so keep their bulk.
  int roughness;  // They also start uneven, so that water gathers even on a smooth slope.
  int rate;       // How fast water cuts.
  int capacity;   // How much soil it can carry.
  int creep;      // How fast cuts widen.
  int repose;     // The steepest fall between samples on which loose rock rests.
  int rockfall;   // How fast steeper rock breaks off.

  /// The samples whose starting state decides `samples`. The start reads one ring of neighbours,
  /// and so does each step.
  Region Sources(const Region& samples) const { return samples.Grown(steps + 1) & bounds; }
  /// The samples of the next coarser level that decide `samples`. Some may be outside the world.
  Region CoarseSources(const Region& samples) const {
    return Coarsened(Sources(samples), 1).Grown(kWarpReach);
  }
};

/// Finest first. There is always at least one.
std::vector<Level> LevelsOf(const ErosionSettings& settings);

/// SplitMix64's output function, of the sum.
constexpr std::uint64_t Hash(std::uint64_t key, std::int64_t value) {
  std::uint64_t z = key + static_cast<std::uint64_t>(value) + 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

}  // namespace tsbm::detail::erosion
