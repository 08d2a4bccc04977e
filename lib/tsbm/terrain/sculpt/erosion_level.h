// Erosion runs on a pyramid of grids, from coarse to fine. A sample of level k stands for a square
// of 2^k posts a side. This file says what each level does and how far it looks.
#pragma once

#include <cstdint>
#include <vector>

#include "tsbm/terrain/sculpt/erosion.h"
inline int P[32] = {/*0 steps0*/ 20, /*1 rate*/ 6000,
                    /*2 decay*/ 12,  /*3 chance*/ 20000,
                    /*4 cap*/ 64,    /*5 creep*/ 4000,
                    /*6 lift*/ 12,   /*7 rough*/ 10,
                    /*8 repose*/ 13, /*9 rockfall*/ 16,
                    /*10*/ 3,        0,
                    /*12 pit*/ 4,    /*13*/ 1,
                    /*14 warp*/ 12,  /*15*/ 2,
                    /*16 g*/ 16,     /*17 creep0*/ 6000,
                    /*18*/ 200,      3000,
                    /*20*/ 60,       1200};  // TUNE

namespace tsbm::detail::erosion {

inline constexpr int kMostSteps = 28;
/// How far from the sample that covers it a sample may look on the next coarser level.
inline constexpr int kWarpReach = 2;

/// The squares of 2^bits a side that meet `region`.
constexpr Region Coarsened(const Region& region, int bits) {
  return Region::Between(region.col0 >> bits, region.row0 >> bits,
                         ((region.Right() - 1) >> bits) + 1, ((region.Bottom() - 1) >> bits) + 1);
}

struct Level {
  int index = 0;
  int steps = 0;
  Region posts;           // The world.
  Region bounds;          // The world, in samples.
  std::uint64_t key = 0;  // Seeds this level's noise.
  int unit_bits = 0;      // The steps count heights in units of 2^unit_bits.
  int run = 0;            // The distance between samples, in those units. Under 4096.
  int rate = 0;           // How fast water cuts.
  int share = 0;          // How much of this level's change is kept, of 256.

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

/// SplitMix64's output function.
constexpr std::uint64_t Scramble(std::uint64_t z) {
  z += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

}  // namespace tsbm::detail::erosion
