// What is done to an input's samples before they are resampled.
#pragma once

#include <cstddef>
#include <vector>

#include "geo/ground/plane.h"

namespace tsbm::geo {

/// How far ExtendEdges reaches. BridgeGaps reaches half as far.
inline constexpr int kMendedSamples = 8;

/// Replaces each sample that stands far off the surface through its neighbours, and by more than
/// `least` metres. Returns their indexes.
std::vector<std::size_t> RemoveSpikes(Heights& heights, double least);

/// Draws a straight line across each short run of voids.
void BridgeGaps(Heights& heights);

/// Continues the slope into the voids, so that interpolation is as exact at the rim of the data as
/// it is within. It stops at the lowest and the highest ground inside the rim.
void ExtendEdges(Heights& heights);

/// How high the ground near each sample may be, or for a `sign` of -1, how low. That is the extreme
/// of its neighbours, and a little more where they all curve toward a summit or a hollow.
Heights Envelope(const Heights& heights, float sign);

}  // namespace tsbm::geo
