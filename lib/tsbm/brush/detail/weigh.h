// The work that a dab does at each post.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tsbm/brush/detail/shape.h"

namespace tsbm::detail {

/// The most columns or rows in a tile.
inline constexpr int kTileSide = 136;

/// What each column of a tile, or each row, adds to the position of its posts. Every term is
/// rounded on its own, so error does not build up across a dab.
struct Terms {
  int count;
  std::int32_t x[kTileSide];  ///< In the brush's frame, with 2^30 to a half-side.
  std::int32_t y[kTileSide];
  std::int32_t radial[kTileSide];  ///< Ascending, with Shape::rim to a half-side.
};

struct Tile {
  Terms cols;
  Terms rows;
  /// For a hard disc alone: each column's rows from `top` up to but not including `bottom`.
  std::int32_t top[kTileSide];
  std::int32_t bottom[kTileSide];
};

/// Writes a weight for every post of the tile, with rows `pitch` apart.
void WeighScalar(const Shape& shape, const Tile& tile, std::uint32_t* weights, std::size_t pitch);
void WeighAvx2(const Shape& shape, const Tile& tile, std::uint32_t* weights, std::size_t pitch);

}  // namespace tsbm::detail
