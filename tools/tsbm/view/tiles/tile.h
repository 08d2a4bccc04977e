// A square of one level of detail, in the form that the page uploads.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tsbm/terrain/world.h"

namespace tsbm::cli {

inline constexpr std::int64_t kViewTileSide = 256;

/// Level L is the draft of every 2^L-th post. Tiles count from the first post of their level.
struct ViewTileId {
  int level = 0;
  std::int64_t y = 0;
  std::int64_t x = 0;

  /// Those of a level with these bounds. The last tile of a row or a column is cut short.
  Region Posts(const Region& bounds) const {
    return bounds & Region{bounds.col0 + x * kViewTileSide, bounds.row0 + y * kViewTileSide,
                           kViewTileSide, kViewTileSide};
  }
  friend auto operator<=>(const ViewTileId&, const ViewTileId&) = default;
};

/// The tiles of a level that hold any of these posts.
Region ViewTilesOver(const Region& posts, const Region& bounds);
/// Each of a rectangle of tiles, row after row.
std::vector<ViewTileId> ViewTilesIn(int level, const Region& tiles);

/// One value for each post of a tile, row after row. With no bytes, every value is 0.
struct Plane {
  std::string bytes;
  std::uint32_t hash = 0;
};

struct ViewTile {
  Plane heights;  ///< Floats: metres above DatumOf, or with no real heights, shares.
  Plane paint;    ///< sRGB, and a fourth byte for how much of the post is water.
  std::map<std::string, Plane, std::less<>> layers;  ///< A byte a post. Empty ones are left out.

  std::size_t Bytes() const;
};

using ViewTiles = std::map<ViewTileId, std::shared_ptr<const ViewTile>>;

/// The height nearest to 0 that the world can hold, so that floats keep their precision.
double DatumOf(const WorldSpec& spec);

/// What a terrain's layers look like.
struct Look {
  using Coat = std::array<float, 4>;  ///< Linear red, green and blue, and then 1 for water.

  static Look Of(const WorldSpec& spec, std::span<const Edit> edits);
  /// A drawn layer's colour, as 0xRRGGBB.
  std::uint32_t Srgb(std::size_t layer) const;

  std::vector<std::string> layers;  ///< The drawn ones, and then the zones.
  std::vector<Coat> coats;          ///< Of the drawn ones.
  Coat ground{};                    ///< Under layers that cover one another.
  bool blended = false;

  friend bool operator==(const Look&, const Look&) = default;
};

/// Reads these tiles of a level with these bounds. `between` is called every few tiles, and may
/// throw.
ViewTiles ReadViewTiles(World& world, const Region& bounds, std::span<const ViewTileId> ids,
                        const Look& look, const Executor& threads,
                        const std::function<void()>& between);

}  // namespace tsbm::cli
