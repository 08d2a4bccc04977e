// What an engine draws with besides heights: normals, and the weights of layers.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tsbm/base/buffer.h"
#include "tsbm/terrain/world.h"

namespace tsbm {

/// The exact heights of a rectangle.
struct Relief {
  /// Reads `region` and as much of a `margin` around it as the world has. With a margin of 1, the
  /// region's normals are those of the whole world.
  static Result<Relief> Of(World& world, const Region& region, int margin = 1);

  /// Past the edge, the edge's.
  std::uint32_t At(std::int64_t col, std::int64_t row) const {
    col = std::clamp<std::int64_t>(col - region.col0, 0, region.cols - 1);
    row = std::clamp<std::int64_t>(row - region.row0, 0, region.rows - 1);
    return posts[static_cast<std::size_t>(row * region.cols + col)];
  }
  /// The slope toward +X and +Y, from central differences, which are one-sided at the edge.
  std::array<double, 2> GradientAt(std::int64_t col, std::int64_t row) const;
  /// The same, quickly, for as many posts of a row as each span holds. They lie in the region.
  void GradientsAlong(std::int64_t col0, std::int64_t row, std::span<double> right,
                      std::span<double> down) const;
  /// The unit normal, as X, Y and up.
  std::array<double, 3> NormalAt(std::int64_t col, std::int64_t row) const;

  Region region;
  std::span<std::uint32_t> posts;  ///< They lie in `memory`.
  double cells_a_post = 0;         ///< The rise of one step of an exact post, in cells.
  ByteBuffer memory;
};

/// Fills three numbers a post, row after row, with Relief::NormalAt: the smooth normals of a mesh.
Result<void> ReadNormals(World& world, const Region& region, std::span<float> normals);

/// 0 for a spec with no real heights.
double CellsAPost(const WorldSpec& spec);

/// The tiles of a world under a rectangle, in place. Any number of threads may read it, until the
/// world is next used.
class WorldView {
 public:
  /// The region lies within the world's bounds, and the world's budget must hold its tiles.
  static Result<WorldView> Of(World& world, const Region& region);

  const WorldSpec& Spec() const { return *spec_; }
  const Region& Bounds() const { return region_; }

  // Layer 0 is height, and layer n + 1 is Spec().layers[n].

  /// A post, and those after it to the end of its tile's row.
  std::span<const std::uint32_t> Run(int layer, std::int64_t col, std::int64_t row) const {
    const auto x = static_cast<std::size_t>(col & (kWorldTileSide - 1));
    const auto y = static_cast<std::size_t>(row & (kWorldTileSide - 1));
    return {TileAt(layer, col, row).posts + y * kWorldTileSide + x, kWorldTileSide - x};
  }
  /// Whether the tile that holds a post is known to be all 0.
  bool IsBlank(int layer, std::int64_t col, std::int64_t row) const {
    return TileAt(layer, col, row).blank;
  }

 private:
  struct Tile {
    const std::uint32_t* posts;
    bool blank;
  };

  const Tile& TileAt(int layer, std::int64_t col, std::int64_t row) const {
    static_assert(kWorldTileSide == 1 << 6);
    const std::int64_t y = layer * grid_.rows + (row >> 6) - grid_.row0;
    return tiles_[static_cast<std::size_t>(y * grid_.cols + (col >> 6) - grid_.col0)];
  }

  const WorldSpec* spec_ = nullptr;
  Region region_;
  Region grid_;
  std::vector<Tile> tiles_;
};

/// Fills `channels` bytes a post, row after row, with the weights of the spec's DrawnLayers from
/// number `first`. The weights of them all sum to 255. Unless the layers are blended, later ones
/// cover earlier ones, and layer 0 takes what is left. Channels past the last layer are 0.
Result<void> ReadSplat(const WorldView& view, const Region& region, int first, int channels,
                       std::span<std::uint8_t> weights);
inline Result<void> ReadSplat(World& world, const Region& region, int first, int channels,
                              std::span<std::uint8_t> weights) {
  const Result<WorldView> view = WorldView::Of(world, region);
  return view ? ReadSplat(*view, region, first, channels, weights) : view.error();
}

}  // namespace tsbm
