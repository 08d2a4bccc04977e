// From a heightmap's samples to the posts of a tile.
#pragma once

#include <cstdint>
#include <span>

#include "tsbm/import/heights.h"
#include "tsbm/terrain/world.h"

namespace tsbm::cli {

/// How a heightmap lies on a world.
struct Laid {
  const Heights& heights;
  Range ends;      ///< The heights that stand for the lowest and the highest post.
  bool bottom_up;  ///< Its first row is the world's last.
  Region covers;   ///< In posts of the real terrain.
  int every;       ///< Above 1 for a draft.
};

/// Fills the posts of `part`, which lies in one tile, among all those of that tile.
void LayGround(const Laid& laid, const Region& part, std::span<std::uint32_t> posts);

}  // namespace tsbm::cli
