// The files that `sculpt` writes: their names, and the posts that each holds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "outputs/save.h"
#include "render/overlays.h"
#include "tsbm/terrain/edit.h"

namespace tsbm::cli {

/// One file, or with --tiles, one for each tile.
struct Output {
  enum Kind { kPreview, kNormals, kSplat, kWeight, kControl, kLayer };

  Kind kind = kLayer;
  std::string name;  ///< With {x} and {y}, if there are tiles.
  bool bottom_up = false;
  int layer = 0;            ///< For kWeight, and the first of four for kSplat.
  bool green_down = false;  ///< For kNormals: toward the file's last row.
  bool rgb = false;         ///< For a kLayer in floats: the same in three channels.
  PlaneFormat format = PlaneFormat::kPng;
  std::string given = name;  ///< The name on the command line that this file comes of.

  /// For Author::maker.
  std::string_view Maker() const;
};

/// What is cut from the terrain, and how it is written.
struct Layout {
  PostRegion window;
  int tile_side = 0;                              ///< Or 0, for files of the whole window.
  bool from_bottom = false;                       ///< Tiles are counted from the last row.
  std::string layer = std::string(kHeightLayer);  ///< The one in a kLayer.
  Range floats;                                   ///< What stands for its 0 and 65535.
  std::vector<Output> outputs;                    ///< A kLayer comes last.
  std::optional<Size> padded;  ///< The size of a single file, if that is more than the window.
  std::size_t digits = 1;      ///< The fewest of a tile's {x} and {y}.
  /// If not 0, each file is padded to a multiple of this, and tiles share no posts.
  int block = 0;
  /// Tiles leave out their last column and row but one, for an importer that repeats the last.
  bool thinned = false;
  Overlays overlays{};  ///< On a preview.

  std::int64_t TilesAcross() const;
  std::int64_t TilesDown() const;
  std::int64_t TileCount() const { return TilesAcross() * TilesDown(); }
  /// The posts of a tile, which are counted row after row. The last ones may be ragged.
  PostRegion PostsOfTile(std::int64_t tile) const;
  Size FileSize(std::int64_t tile = 0) const;
  bool Has(Output::Kind kind) const;
  std::string NameOf(const Output& output, std::int64_t tile) const;
  std::string NameAt(const Output& output, std::int64_t x, std::int64_t y) const;
};

std::string Replaced(std::string text, std::string_view mark, std::string_view with);

}  // namespace tsbm::cli
