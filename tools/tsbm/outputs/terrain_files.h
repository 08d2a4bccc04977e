// Replays a terrain a window at a time, and draws each of its files a strip at a time. Everything
// throws Failure.
#pragma once

#include <cstdint>
#include <vector>

#include "inputs/terrain.h"
#include "outputs/terrain_set.h"

namespace tsbm::cli {

/// What is known of a tile once its files are made.
struct TileFacts {
  std::int64_t tile = 0;
  std::uint64_t hash = 0;  ///< Of the layer in 16 bits, with its first row first.
  std::uint64_t exact_hash = 0;
  std::uint32_t lowest = kPostMax;  ///< Exact posts of the layer.
  std::uint32_t highest = 0;
  std::int64_t dabs = 0;  ///< That touch it.
  std::int64_t saturated_low = 0;
  std::int64_t saturated_high = 0;
  std::vector<PathReport> paths = {};
};

struct MadeTiles {
  std::vector<TileFacts> tiles;       ///< In order.
  std::vector<PostRegion> saturated;  ///< Windows that hold every height that did not fit.
};

/// Adds the files of these tiles to the set, and shows its progress on a terminal.
MadeTiles MakeTiles(const Terrain& terrain, const Layout& layout, std::vector<std::int64_t> tiles,
                    TerrainSet& files);

}  // namespace tsbm::cli
