// A dab: the shape that a brush has on a grid, and the work at each post.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tsbm {
struct Brush;
class BrushMask;
struct Region;
struct WorldPoint;
}  // namespace tsbm

namespace tsbm::detail {

enum class Profile { kSquare, kDisc, kLinear, kSmooth };

/// All that the dabs of one brush on one grid have in common, as the arithmetic wants it.
struct Footprint {
  std::int64_t cell_mm = 0;
  std::int64_t half_side_mm = 0;
  std::int64_t reach_mm = 0;  ///< No post further than this along either axis has weight.

  /// The brush's own axes in the world, in Q31.
  std::int64_t x_by_dx = 0, x_by_dy = 0;
  std::int64_t y_by_dx = 0, y_by_dy = 0;

  Profile profile = Profile::kSquare;
  /// Radii are scaled so that the soft ring is 2^ring_bits wide, which saves a division at each
  /// post. The half-side is then `rim`, at most 2^22.
  int ring_bits = 0;
  std::int32_t rim = 0;

  int level = 0;
  const std::uint16_t* texels = nullptr;
  int side_bits = 0;  ///< The level is 2^side_bits wide.

  /// Unless it is 0, each weight as it would be with no mask is also written, this far on.
  std::ptrdiff_t bare_offset = 0;
};

/// The most columns or rows in a tile.
inline constexpr int kTileSide = 128;

/// What each column of a tile, or each row, adds to the position of its posts. Every term is
/// rounded on its own, so error does not build up across a dab.
struct Terms {
  int count;
  std::int32_t x[kTileSide];  ///< In the brush's frame, with 2^30 to a half-side.
  std::int32_t y[kTileSide];
  std::int32_t radial[kTileSide];  ///< Ascending, with Footprint::rim to a half-side.
};

struct Tile {
  Terms cols;
  Terms rows;
  /// For a hard disc alone: each column's rows from `top` up to but not including `bottom`.
  std::int32_t top[kTileSide];
  std::int32_t bottom[kTileSide];
};

/// Writes a weight for every post of the tile, with rows `pitch` apart.
void WeighLinear(const Footprint& shape, const Tile& tile, std::uint32_t* weights,
                 std::size_t pitch);
/// The same, with the mask read as a cubic B-spline.
void WeighCubic(const Footprint& shape, const Tile& tile, std::uint32_t* weights,
                std::size_t pitch);
/// The references that those two must match.
void WeighScalar(const Footprint& shape, const Tile& tile, std::uint32_t* weights,
                 std::size_t pitch);
void WeighCubicScalar(const Footprint& shape, const Tile& tile, std::uint32_t* weights,
                      std::size_t pitch);

/// `mask` is null for none, and otherwise must outlive the shape.
Footprint FootprintOf(const Brush& brush, std::int64_t cell_mm, const BrushMask* mask);

Region BoundsOf(const Footprint& shape, WorldPoint centre);

/// Fills a rectangle that has some area, with one of those.
void WeighRect(decltype(&WeighScalar) weigh, const Footprint& shape, WorldPoint centre,
               const Region& rect, std::uint32_t* weights, std::size_t pitch);

}  // namespace tsbm::detail
