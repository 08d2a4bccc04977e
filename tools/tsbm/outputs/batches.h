// How a large map is cut into windows. Small windows bound the memory, but each computes its own
// margin again, so they are cut only as long as all of them take under twice the work of the whole.
#pragma once

#include <cstdint>
#include <vector>

#include "inputs/terrain.h"
#include "outputs/layout.h"

namespace tsbm::cli {

/// A window around whole tiles, or else a band of one tile's rows.
struct Batch {
  PostRegion posts;
  std::vector<std::int64_t> tiles;
  double work = 0;
};

/// The bands of a tile come together, from the top, and meet on the edges of the world's own tiles.
/// `margin` is that of each window. Throws Failure.
std::vector<Batch> PlanBatches(const Terrain& terrain, const Layout& layout,
                               std::vector<std::int64_t> tiles, int margin, bool may_band);

}  // namespace tsbm::cli
