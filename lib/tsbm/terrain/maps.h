// What an engine draws with besides heights: normals, and the weights of layers.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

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
  /// The unit normal, as X, Y and up.
  std::array<double, 3> NormalAt(std::int64_t col, std::int64_t row) const;

  Region region;
  std::vector<std::uint32_t> posts;
  double cells_a_post = 0;  ///< The rise of one step of an exact post, in cells.
};

/// 0 for a spec with no real heights.
double CellsAPost(const WorldSpec& spec);

/// Fills `channels` bytes a post, row after row, with the weights of the spec's DrawnLayers from
/// number `first`. The weights of them all sum to 255. Unless the layers are blended, later ones
/// cover earlier ones, and layer 0 takes what is left. Channels past the last layer are 0.
Result<void> ReadSplat(World& world, const Region& region, int first, int channels,
                       std::span<std::uint8_t> weights);

}  // namespace tsbm
