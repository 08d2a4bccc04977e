// Unity: Import Raw for one terrain at a time, and the Terrain Toolbox for a batch of tiles.
#include <algorithm>
#include <bit>

#include "common/io/console.h"
#include "engines/importers.h"

namespace tsbm::cli {
namespace {

constexpr int kUnityLeastCells = 32;
constexpr int kUnityMostCells = 4096;
// The editor clamps a terrain to these, and the toolbox a whole batch.
constexpr std::int64_t kUnityWidestMm = 100'000'000;
constexpr std::int64_t kUnityHighestMm = 10'000'000;

void CheckUnitySize(const WorldSpec& spec, int cells) {
  if (spec.high_mm - spec.low_mm < 1000 || spec.high_mm - spec.low_mm > kUnityHighestMm) {
    throw UsageFailure(
        "a Unity terrain is from 1m to 10000m high; give the strokes a heights line whose ends are "
        "that far apart");
  }
  if (spec.cell_mm <= kUnityWidestMm / cells && spec.cell_mm * cells >= 1000) return;
  const auto fits = std::bit_floor(static_cast<std::uint64_t>(kUnityWidestMm / spec.cell_mm));
  const bool too_wide = spec.cell_mm * cells >= 1000;
  throw UsageFailure(fmt::format("a Unity terrain is from 1m to 100000m wide; give {}",
                                 too_wide && fits < kUnityLeastCells
                                     ? "the strokes a cell of at most 3125m"
                                     : fmt::format("--tiles {}", too_wide ? fits + 1 : 1025)));
}

void CheckForToolbox(const WorldSpec& spec, const Layout& layout) {
  const std::int64_t tile_mm = (layout.tile_side - 1) * spec.cell_mm;
  const bool too_wide =
      std::max(layout.TilesAcross(), layout.TilesDown()) * tile_mm > kUnityWidestMm;
  if (tile_mm % 1000 == 0 && !too_wide) return;
  throw UsageFailure(fmt::format(
      "Unity's Terrain Toolbox {}; give --tiles {}, for Import Raw",
      too_wide ? "takes at most 100000m across" : "cuts a tile's size down to whole metres",
      layout.tile_side));
}

}  // namespace

void FitToUnity(const WorldSpec& spec, Layout& layout) {
  layout.from_bottom = true;
  layout.outputs.back().bottom_up = true;
  if (const int side = layout.tile_side; side != 0) {
    const int cells = side - side % 2;
    if (!std::has_single_bit(static_cast<unsigned>(cells)) || cells < kUnityLeastCells ||
        cells > kUnityMostCells) {
      throw UsageFailure(
          "Unity takes tiles of 33, 65 and so on to 4097 posts, or for its batch import, 32, 64 "
          "and so on to 4096; try --tiles 1025");
    }
    CheckUnitySize(spec, cells);
    // The toolbox makes a file of N posts a tile of N cells, by repeating the last post.
    layout.tile_side = cells + 1;
    layout.thinned = side == cells;
    if (layout.thinned) CheckForToolbox(spec, layout);
    // The batch import sorts the names as text.
    layout.digits = std::to_string(std::max(layout.TilesAcross(), layout.TilesDown()) - 1).size();
    return;
  }
  const Size size = SizeOf(layout.window);
  const int cells = std::max({size.width - 1, size.height - 1, kUnityLeastCells});
  if (cells > kUnityMostCells) {
    throw UsageFailure("a Unity terrain has at most 4097 posts a side; add --tiles 4097");
  }
  const int side = 1 + static_cast<int>(std::bit_ceil(static_cast<unsigned>(cells)));
  CheckUnitySize(spec, side - 1);
  layout.padded = {side, side};
}

Dialog UnityDialog(const WorldSpec& spec, const Layout& layout, std::int64_t tile) {
  const Range heights = MetresOf(spec);
  const Json span = DialogNumber(heights.high - heights.low);
  const int side = layout.FileSize().width;
  const auto metres = [&](std::int64_t cells) { return DialogNumber(CellsInMetres(spec, cells)); };
  const auto corner = [&](const PostRegion& of) {
    return Json{metres(of.col0), DialogNumber(heights.low), metres(1 - of.row0 - of.rows)};
  };
  if (!layout.thinned) {
    return {"Unity, under Terrain Settings > Import Raw",
            {{"Depth", "Bit 16"},
             {"Resolution", side},
             {"Byte Order", "Windows"},
             {"Flip Vertically", false},
             {"Terrain Size", {metres(side - 1), span, metres(side - 1)}},
             {"Transform Position", corner(layout.PostsOfTile(tile))}}};
  }
  return {"Unity, under Terrain Toolbox > Create New Terrain",
          {{"Total Terrain Width", metres(layout.TilesAcross() * side)},
           {"Total Terrain Length", metres(layout.TilesDown() * side)},
           {"Terrain Height", span},
           {"Start Position", corner(layout.window)},
           {"Tiles X Axis", layout.TilesAcross()},
           {"Tiles Z Axis", layout.TilesDown()},
           {"Heightmap Resolution", side + 1},
           {"Heightmap Mode", "Batch"},
           {"Flip Axis", "None"}}};
}

}  // namespace tsbm::cli
