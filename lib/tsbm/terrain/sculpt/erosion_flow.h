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
/// Rows are worked on in whole vectors of up to 16 samples, so a plane has spare columns.
inline constexpr int kPitch = (kPatchRows / 16 + 2) * 16;

using Plane = std::array<std::int16_t, std::size_t{kPitch} * kPatchRows>;

/// From a sample to its neighbours: four sides, then four corners. Neighbour n ^ 1 is opposite n.
inline constexpr int kNeighbours[8] = {1,          -1,          kPitch,     -kPitch,
                                       kPitch + 1, -kPitch - 1, kPitch - 1, -kPitch + 1};
inline constexpr std::int16_t kNoOutlet = 8;

// These limits keep every sum in a step within 16 bits.
inline constexpr std::int16_t kMostFall = 16000;
inline constexpr std::int16_t kMostChange = 8000;
inline constexpr std::int16_t kMostCarried = 3600;

/// What the steps read and never write.
struct Bedrock {
  std::array<Plane, 4> fall;  // At the start, to neighbours 0, 2, 4 and 6.
  Plane hollow;               // How far below its sides a sample starts.
  Plane noise;
};

/// What each step replaces.
struct Surface {
  Plane change;  // Of the height, on this level.
  Plane soil;    // The loose part of the ground.
  Plane water;
  Plane load;    // The soil that the water carries.
  Plane outlet;  // The neighbour that both go to next, or kNoOutlet.
};

// Both of these read `area` of the planes and the ring around it. They write the area, and spoil up
// to 15 columns to its right.

/// Sets the hollows, and the change before the first step, from the falls, noise and soil.
void Roughen(const Level& level, const Region& area, Bedrock& rock, Surface& surface);
void Step(const Level& level, int step, const Region& area, const Bedrock& rock,
          const Surface& before, Surface& after);

}  // namespace tsbm::detail::erosion
