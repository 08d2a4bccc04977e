// The tiles that posts fall on.
#pragma once

#include <cstdint>

#include "tsbm/terrain/world.h"

namespace tsbm::detail {

inline constexpr int kTileBits = 6;
static_assert(kWorldTileSide == 1 << kTileBits);
/// The weights, amounts and filters for a part of a tile are rows this far apart.
inline constexpr int kRow = kWorldTileSide;

/// The numbers of the tiles that hold these posts.
inline Region TilesOf(const Region& posts) {
  if (posts.Empty()) return {};
  return Region::Between(posts.col0 >> kTileBits, posts.row0 >> kTileBits,
                         ((posts.Right() - 1) >> kTileBits) + 1,
                         ((posts.Bottom() - 1) >> kTileBits) + 1);
}

struct TileId {
  int layer = 0;  ///< Height is 0.
  std::int64_t y = 0;
  std::int64_t x = 0;

  Region Posts() const {
    return {x * kWorldTileSide, y * kWorldTileSide, kWorldTileSide, kWorldTileSide};
  }
  friend auto operator<=>(const TileId&, const TileId&) = default;
};

/// Where a post lies in its tile.
inline std::size_t OffsetInTile(std::int64_t x, std::int64_t y, std::size_t pitch) {
  return static_cast<std::size_t>(y & (kWorldTileSide - 1)) * pitch +
         static_cast<std::size_t>(x & (kWorldTileSide - 1));
}

// Here and below, a visitor returns whether to go on, and a walk whether it came to its end.

template <typename Visit>
bool ForEachTile(int layer, const Region& posts, Visit visit) {
  const Region tiles = TilesOf(posts);
  for (std::int64_t y = tiles.row0; y < tiles.Bottom(); ++y) {
    for (std::int64_t x = tiles.col0; x < tiles.Right(); ++x) {
      if (!visit(TileId{layer, y, x})) return false;
    }
  }
  return true;
}

/// The same over only the tiles that `map` has, in time that does not grow with the box.
template <typename Map, typename Visit>
bool ForEachEntry(Map& map, int layer, const Region& posts, Visit visit) {
  const Region tiles = TilesOf(posts);
  const TileId end{layer, tiles.Bottom(), INT64_MIN};
  for (auto at = map.lower_bound({layer, tiles.row0, tiles.col0});
       at != map.end() && at->first < end;) {
    const TileId id = at->first;
    if (id.x < tiles.col0 || id.x >= tiles.Right()) {
      at = map.lower_bound({layer, id.x < tiles.col0 ? id.y : id.y + 1, tiles.col0});
    } else if (!visit(id, (at++)->second)) {
      return false;
    }
  }
  return true;
}

}  // namespace tsbm::detail
