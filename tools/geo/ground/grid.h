// Where the posts of the output lie. Everything throws Failure.
#pragma once

#include <string>
#include <vector>

#include "geo/ground/tiles.h"

namespace tsbm::geo {

/// Square cells, north up, with a post in the middle of each.
struct Grid {
  Crs crs;
  Point middle;
  double cell = 0;
  std::int64_t cols = 0;
  std::int64_t rows = 0;

  Box Extent() const {
    return Box{middle, middle}.Grown(cell * static_cast<double>(cols) / 2,
                                     cell * static_cast<double>(rows) / 2);
  }
  Affine ToCrs() const { return {{Extent().low.x, cell, 0, Extent().high.y, 0, -cell}}; }
};

/// Chooses the projection and the extent, and refuses those that would distort the ground.
Grid PlanGrid(const std::vector<Tile>& tiles, const GroundOptions& options);

/// "the inputs cover latitudes...", and whether --centre seems to be swapped.
std::string CoverageText(const std::vector<Tile>& tiles, const GroundOptions& options);

}  // namespace tsbm::geo
