// Posts with no data: holes, the sea, and places that the inputs do not cover.
#pragma once

#include "geo/ground/resample.h"

namespace tsbm::geo {

struct FilledGround {
  Heights heights;
  std::size_t voids = 0;  ///< Posts that were filled, the sea's among them.
  std::size_t sea = 0;
  float sea_level = 0;
  bool missing_ocean = false;  ///< The sea includes tiles that were not given.
};

/// Throws Failure if the inputs do not cover the grid.
FilledGround FillVoids(std::optional<Resampled> resampled, const std::vector<Tile>& tiles,
                       const Grid& grid, const GroundOptions& options);

}  // namespace tsbm::geo
