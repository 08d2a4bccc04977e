// A brush fitted to a grid, and its footprint cut into tiles for the kernels.
#include "tsbm/brush/detail/dab.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/brush/brush.h"
#include "tsbm/brush/detail/exact_math.h"

namespace tsbm::detail {
namespace {

// Consecutive columns or rows of the grid, from `begin` up to but not including `end`.
struct PostRange {
  std::int64_t begin;
  std::int64_t end;

  // Stops at the largest number there is, where no dab reaches.
  static PostRange From(std::int64_t first, std::int64_t count) {
    return {first, std::min(first, std::numeric_limits<std::int64_t>::max() - count) + count};
  }

  int Count() const { return static_cast<int>(end - begin); }

  // The posts in both. Even if there are none, it lies within this range.
  PostRange Overlap(PostRange other) const {
    return {std::clamp(other.begin, begin, end), std::clamp(other.end, begin, end)};
  }

  // Removes and returns the first posts, at most `most`.
  PostRange TakePiece(int most) {
    const std::int64_t first = begin;
    begin += std::min(Count(), most);
    return {first, begin};
  }
};

constexpr std::uint16_t kWhite = 65535;

void SetFrame(const Brush& brush, Footprint& shape) {
  const auto [cos, sin] = DirectionOf(brush.MaskAngle);
  const int mirror = (brush.Flags & kBrushMaskMirror) != 0 ? -1 : 1;
  shape.x_by_dx = mirror * cos;
  shape.x_by_dy = mirror * sin;
  shape.y_by_dx = -sin;
  shape.y_by_dy = cos;
  shape.half_side_mm = brush.HalfSide_mm;
  shape.reach_mm =
      brush.Falloff != BrushFalloff::kNone
          ? brush.HalfSide_mm
          : RoundRatio(brush.HalfSide_mm, std::abs(cos) + std::abs(sin), std::int64_t{1} << 31);
}

void SetProfile(const Brush& brush, Footprint& shape) {
  const std::uint32_t ring = kBrushHardnessOne - brush.Hardness;
  if (brush.Falloff == BrushFalloff::kNone) {
    shape.profile = Profile::kSquare;
  } else if (ring < 4) {  // Thinner than a radius of 22 bits can tell.
    shape.profile = Profile::kDisc;
  } else {
    shape.profile = brush.Falloff == BrushFalloff::kLinear ? Profile::kLinear : Profile::kSmooth;
    shape.ring_bits = static_cast<int>(std::bit_width(ring)) - 3;
    // Rounded up, so that no post of the core falls in the ring.
    const std::int64_t scaled_one = std::int64_t{kBrushHardnessOne} << shape.ring_bits;
    shape.rim = static_cast<std::int32_t>((scaled_one + ring - 1) / ring);
  }
}

// The posts no further than `reach` from `centre`, along one axis.
PostRange PostsWithin(std::int64_t reach, std::int64_t centre, std::int64_t cell) {
  return {-FloorDivide(reach - centre, cell), FloorDivide(centre + reach, cell) + 1};
}

void FillTerms(const Footprint& shape, PostRange posts, std::int64_t centre, std::int64_t x_by,
               std::int64_t y_by, Terms& terms) {
  terms.count = posts.Count();
  const std::int64_t first = posts.begin * shape.cell_mm - centre;
  Vectorised64([=, &terms, count = terms.count] {
    for (int i = 0; i < count; ++i) {
      const std::int64_t offset =
          RoundRatio(first + i * shape.cell_mm, std::int64_t{1} << 31, shape.half_side_mm);
      terms.x[i] = static_cast<std::int32_t>(RoundShift(offset * x_by, 32));
      terms.y[i] = static_cast<std::int32_t>(RoundShift(offset * y_by, 32));
      terms.radial[i] = static_cast<std::int32_t>(RoundShift(offset * shape.rim, 31));
    }
  });
}

// A hard circle is drawn from whole millimetres: rounded terms would misjudge the posts on it.
void FillChords(const Footprint& shape, WorldPoint centre, PostRange cols, PostRange rows,
                Tile& tile) {
  for (int i = 0; i < cols.Count(); ++i) {
    const std::int64_t dx = (cols.begin + i) * shape.cell_mm - centre.x_mm;
    const std::int64_t half_chord =
        FloorRootOfProduct(shape.half_side_mm - dx, shape.half_side_mm + dx);
    const PostRange chord = rows.Overlap(PostsWithin(half_chord, centre.y_mm, shape.cell_mm));
    tile.top[i] = static_cast<std::int32_t>(chord.begin - rows.begin);
    tile.bottom[i] = static_cast<std::int32_t>(chord.end - rows.begin);
  }
}

// Tiles keep the terms on the stack, and a turned mask's texels in the cache.
void WeighTiles(decltype(&WeighScalar) weigh, const Footprint& shape, WorldPoint centre,
                PostRange cols, PostRange rows, std::uint32_t* weights, std::size_t pitch) {
  Tile tile;
  for (PostRange rows_left = rows; rows_left.Count() > 0;) {
    const PostRange band = rows_left.TakePiece(kTileSide);
    FillTerms(shape, band, centre.y_mm, shape.x_by_dy, shape.y_by_dy, tile.rows);
    for (PostRange cols_left = cols; cols_left.Count() > 0;) {
      const PostRange piece = cols_left.TakePiece(kTileSide);
      FillTerms(shape, piece, centre.x_mm, shape.x_by_dx, shape.y_by_dx, tile.cols);
      if (shape.profile == Profile::kDisc) FillChords(shape, centre, piece, band, tile);
      weigh(shape, tile, weights + (band.begin - rows.begin) * pitch + (piece.begin - cols.begin),
            pitch);
    }
  }
}

}  // namespace

Footprint FootprintOf(const Brush& brush, std::int64_t cell_mm, const BrushMask* mask) {
  Footprint shape;
  shape.cell_mm = cell_mm;
  SetFrame(brush, shape);
  SetProfile(brush, shape);
  shape.texels = &kWhite;
  if (mask != nullptr) {
    shape.level = mask->LevelFor(brush.HalfSide_mm, cell_mm);
    shape.texels = mask->LevelTexels(shape.level);
    shape.side_bits = mask->Levels() - 1 - shape.level;
  }
  return shape;
}

PostRect BoundsOf(const Footprint& shape, WorldPoint centre) {
  const PostRange cols = PostsWithin(shape.reach_mm, centre.x_mm, shape.cell_mm);
  const PostRange rows = PostsWithin(shape.reach_mm, centre.y_mm, shape.cell_mm);
  return {cols.begin, rows.begin, cols.Count(), rows.Count()};
}

void WeighRect(decltype(&WeighScalar) weigh, const Footprint& shape, WorldPoint centre,
               const PostRect& rect, std::uint32_t* weights, std::size_t pitch) {
  const PostRange cols = PostsWithin(shape.reach_mm, centre.x_mm, shape.cell_mm)
                             .Overlap(PostRange::From(rect.col0, rect.cols));
  const PostRange rows = PostsWithin(shape.reach_mm, centre.y_mm, shape.cell_mm)
                             .Overlap(PostRange::From(rect.row0, rect.rows));
  if (cols.Count() < rect.cols || rows.Count() < rect.rows) {
    for (std::int64_t row = 0; row < rect.rows; ++row) {
      std::fill_n(weights + row * pitch, rect.cols, 0);
      if (shape.bare_offset != 0)
        std::fill_n(weights + shape.bare_offset + row * pitch, rect.cols, 0);
    }
  }
  if (cols.Count() == 0 || rows.Count() == 0) return;
  weights += (rows.begin - rect.row0) * pitch + (cols.begin - rect.col0);
  WeighTiles(weigh, shape, centre, cols, rows, weights, pitch);
}

}  // namespace tsbm::detail
