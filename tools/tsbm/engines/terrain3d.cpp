// The importer of Terrain3D, for Godot. It fills whole regions, with 0 m where a file ends short.
#include <algorithm>

#include "common/io/console.h"
#include "engines/importers.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

constexpr int kRegionsFromOrigin = 16;
// The importer clamps what is typed to these.
constexpr int kTerrain3dWidestFile = 16384;
constexpr int kFarthestImportPosition = 8192;
constexpr std::int64_t kLeastSpacingMm = 250;
constexpr std::int64_t kMostSpacingMm = 100'000;

// The least of the usual sizes of which 16 hold the window.
int Terrain3dRegionSize(const Layout& layout) {
  const std::int64_t posts = std::max(layout.window.cols, layout.window.rows);
  int region = 256;
  while (region > 64 && layout.tile_side != 0 && (layout.tile_side - 1) % region != 0) region /= 2;
  while (std::int64_t{kRegionsFromOrigin} * region < posts) region *= 2;
  return region;
}

// An import position is whole metres in 1.0, and whole posts in later versions.
void CheckImportPositions(const WorldSpec& spec, const Layout& layout) {
  const std::int64_t posts =
      (std::max(layout.TilesAcross(), layout.TilesDown()) - 1) * (layout.tile_side - 1);
  if (posts > kFarthestImportPosition || CellsInMetres(spec, posts) > kFarthestImportPosition) {
    throw UsageFailure(
        "Terrain3D places a tile at most 8192 metres and 8192 posts from its origin; leave out "
        "--tiles, since one file needs no position");
  }
  // With any other cell, a position is no whole number, or floats round it into the wrong region.
  if (posts != 0 && spec.cell_mm % 125 != 0) {
    throw UsageFailure(
        "Terrain3D places tiles exactly only if the cell is a multiple of 125mm; leave out "
        "--tiles, since one file needs no position");
  }
}

}  // namespace

void FitToTerrain3d(const WorldSpec& spec, Layout& layout) {
  if (spec.cell_mm < kLeastSpacingMm || spec.cell_mm > kMostSpacingMm) {
    throw UsageFailure(fmt::format(
        "Terrain3D takes a vertex spacing of 0.25m to 100m, and the cell is {}; give the strokes "
        "'cell {}'",
        LengthText(spec.cell_mm),
        LengthText(std::clamp(spec.cell_mm, kLeastSpacingMm, kMostSpacingMm))));
  }
  if (std::max(layout.window.cols, layout.window.rows) > kTerrain3dWidestFile) {
    throw UsageFailure(fmt::format("Terrain3D's importer takes at most {} posts a side; give {}",
                                   kTerrain3dWidestFile,
                                   RegionWithin(layout, kTerrain3dWidestFile)));
  }
  layout.block = Terrain3dRegionSize(layout);
  if (layout.tile_side == 0) return;
  CheckImportPositions(spec, layout);
  if ((layout.tile_side - 1) % layout.block != 0) {
    throw UsageFailure("tiles must start where Terrain3D's regions do; try --tiles 1025");
  }
}

Dialog Terrain3dDialog(const WorldSpec& spec, const Layout& layout, std::int64_t tile) {
  const auto metres = [&](std::int64_t cells) { return DialogNumber(CellsInMetres(spec, cells)); };
  const PostRegion posts = layout.PostsOfTile(tile);
  const std::int64_t col = posts.col0 - layout.window.col0;
  const std::int64_t row = posts.row0 - layout.window.row0;
  Dialog dialog{"Terrain3D 1.0, in importer.tscn",
                {{"Region Size", layout.block},
                 {"Vertex Spacing", metres(1)},
                 {"Import Position", {metres(col), metres(row)}},
                 {"Import Scale", 1},
                 {"Height Offset", 0}}};
  if (layout.TileCount() > 1 && spec.cell_mm != 1000) {
    dialog.fields["Import Position after 1.0"] = {col, row};
  }
  if (!layout.outputs.back().rgb) {
    const auto [low, high] = MetresOf(spec);
    dialog.fields["R16 Range"] = {DialogNumber(low), DialogNumber(high)};
    dialog.fields["R16 Size"] = {layout.FileSize(tile).width, layout.FileSize(tile).height};
  }
  return dialog;
}

}  // namespace tsbm::cli
