// The simulation: water runs downhill, cuts, carries and drops soil, and steep rock falls.
// Heights are kept only as differences, which fit 16 bits, so that a vector holds many.
#pragma once

#include <array>
#include <cstdint>

#include "tsbm/terrain/sculpt/erosion_level.h"

namespace tsbm::detail::erosion {

/// The side of the largest rectangle that is computed in one piece.
inline constexpr int kPatchSide = 192;
inline constexpr int kPatchRows = kPatchSide + 2 * (kMostSteps + 1);
/// Rows are worked on in whole multiples of this, so a plane has spare columns.
inline constexpr int kBatch = 16;
inline constexpr int kPitch = (kPatchRows / kBatch + 2) * kBatch;

template <typename T>
using Plane = std::array<T, kPitch * kPatchRows>;

/// From a sample to its neighbours: four sides, then four corners. Neighbour n ^ 1 is opposite n.
inline constexpr int kNeighbours[8] = {1,          -1,          kPitch,     -kPitch,
                                       kPitch + 1, -kPitch - 1, kPitch - 1, -kPitch + 1};

// These limits keep every sum in a step within 16 bits.
inline constexpr std::int16_t kMostFall = 16000;
inline constexpr std::int16_t kMostChange = 8000;
inline constexpr std::int16_t kMostCarried = 7000;

/// What the steps read and never write.
struct Bedrock {
  std::array<Plane<std::int16_t>, 4> fall;  // At the start, to neighbours 0, 2, 4 and 6.
  Plane<std::int16_t> noise;
};

/// What each step replaces.
struct Surface {
  Plane<std::int16_t> change;  // Of the height, on this level.
  Plane<std::int16_t> water;
  Plane<std::int16_t> load;    // The soil that the water carries.
  Plane<std::int16_t> outlet;  // The neighbour that both go to next, or kNoOutlet.
};
inline constexpr std::int16_t kNoOutlet = 8;

/// Sets `area` of `surface` to its state before the first step, apart from the water.
void Roughen(const Level& level, const Bedrock& rock, const Region& area, Surface& surface);

/// Sets `area` of `after` from that area of `before` and the ring around it. It also spoils up to
/// kBatch - 1 columns to the right of that ring.
void Step(const Level& level, int step, const Bedrock& rock, const Region& area,
          const Surface& before, Surface& after);

}  // namespace tsbm::detail::erosion
