// From the inputs' samples to a grid's posts, a block at a time. Everything throws Failure.
#pragma once

#include "geo/ground/mosaic.h"

namespace tsbm::geo {

struct Resampled {
  Heights heights;
  Plane<Cover> cover;  ///< kValid just where there is a height.
  /// How much of each post's cell has data, from 0 to 255.
  Plane<std::uint8_t> weights;
  double spacing = 0;        ///< Metres between the samples of the coarsest input that was used.
  float lowest = HUGE_VALF;  ///< Of the samples that were read.
  std::size_t spikes = 0;

  explicit Resampled(const Grid& grid)
      : heights(grid.cols, grid.rows, NAN),
        cover(grid.cols, grid.rows, kOutside),
        weights(grid.cols, grid.rows, 0) {}
};

/// The finest input wins at each post. Nothing if no tile reaches the grid.
std::optional<Resampled> Resample(const std::vector<Tile>& tiles, const Grid& grid, bool despike);

}  // namespace tsbm::geo
