#include "geo/ground/mosaic.h"

namespace tsbm::geo {
namespace {

// A grid in degrees has no rows and columns to interpolate between there.
void RefusePoles(const Grid& grid, const Tile& tile) {
  const Box near = grid.Extent().Grown(grid.Extent().Width() / 2, grid.Extent().Height() / 2);
  const Transform to_grid(tile.crs, grid.crs);
  for (const double pole : {tile.crs.Turn() / 4, -tile.crs.Turn() / 4}) {
    if (!near.Holds(to_grid(Point{0, pole}))) continue;
    throw Refusal(
        "the place is too near a pole for a file in degrees; use elevation in a polar projection, "
        "or choose a smaller place with --centre and --size",
        tile.source.name);
  }
}

}  // namespace

Mosaic::Mosaic(const Grid& grid, const Tile& first, const Affine& affine)
    : from_grid_(grid.crs, first.crs), affine_(affine), middle_x_(from_grid_(grid.middle).x) {
  const auto [x, y] = grid.middle;
  Points steps = from_grid_(Points{{x, y}, {x + 1, y}, {x, y + 1}});
  for (Point& step : steps) step.x = Unwrapped(step.x, middle_x_, first.crs.Turn());
  steps = affine.Inverse()(steps);
  spacing_ = {1 / std::hypot(steps[1].x - steps[0].x, steps[2].x - steps[0].x),
              1 / std::hypot(steps[1].y - steps[0].y, steps[2].y - steps[0].y)};
  if (!std::isnormal(spacing_.x * spacing_.y))
    throw Refusal("its projection does not reach the middle of the place", first.source.name);
  bounds_ = {0, 0, first.cols, first.rows};
  pieces_.push_back({&first, bounds_});
}

bool Mosaic::Add(const Tile& tile, const Affine& affine) {
  const Points own = tile.Samples().Mesh();
  const Points here = affine_.Inverse()(affine(own));
  const Point corner{std::round(here[0].x), std::round(here[0].y)};
  for (std::size_t i = 0; i < own.size(); ++i) {
    const double off = std::hypot(here[i].x - own[i].x - corner.x, here[i].y - own[i].y - corner.y);
    if (!(off < 0.01)) return false;
  }
  if (std::hypot(corner.x, corner.y) > 1e12 || tile.crs != System()) return false;
  const Region place{std::llround(corner.x), std::llround(corner.y), tile.cols, tile.rows};
  // The tiles of one survey share at most a narrow rim. Another survey may disagree with them.
  constexpr std::int64_t kWidestRim = 16;
  for (const Piece& piece : pieces_) {
    const Region shared = piece.place & place;
    if (std::min(shared.cols, shared.rows) > kWidestRim || piece.tile->format != tile.format)
      return false;
  }
  pieces_.push_back({&tile, place});
  bounds_ = bounds_ | place;
  return true;
}

std::vector<Mosaic> Mosaic::Around(const Grid& grid, const std::vector<Tile>& tiles) {
  std::vector<Mosaic> mosaics;
  Box wanted;
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    const Tile& tile = tiles[i];
    const double turn = tile.crs.Turn();
    if (i == 0 || tile.crs != tiles[i - 1].crs) {
      if (turn != 0) RefusePoles(grid, tile);
      wanted = Transform(grid.crs, tile.crs)(grid.Extent().Grown(grid.cell, grid.cell));
    }
    // A tile just beside the place still has samples to interpolate from.
    const Box extent = tile.Extent();
    const Box reach = extent.Grown(4 * extent.Width() / tile.cols, 4 * extent.Height() / tile.rows);
    // Across the date line, a tile is moved round the globe to lie beside its neighbour.
    for (const double shift : turn != 0 ? std::vector{-turn, 0.0, turn} : std::vector{0.0}) {
      if (!wanted.Meets({{reach.low.x + shift, reach.low.y}, {reach.high.x + shift, reach.high.y}}))
        continue;
      Affine affine = tile.affine;
      affine.terms[0] += shift;
      if (std::ranges::none_of(mosaics, [&](Mosaic& mosaic) { return mosaic.Add(tile, affine); }))
        mosaics.push_back(Mosaic(grid, tile, affine));
    }
  }
  // Of two that are about as fine, the later comes first.
  std::ranges::sort(mosaics, {}, [&](const Mosaic& mosaic) {
    return std::pair(std::round(std::log(mosaic.spacing_.x * mosaic.spacing_.y) / std::log(1.1)),
                     tiles.data() - mosaic.pieces_.back().tile);
  });
  return mosaics;
}

Region Mosaic::Under(const Box& box, std::int64_t margin) const {
  Points mesh = from_grid_(box.Mesh());
  const double turn = System().Turn();
  for (Point& point : mesh) point.x = Unwrapped(point.x, middle_x_, turn);
  const Box samples = Box::Around(affine_.Inverse()(mesh));
  const auto whole = [](double at) { return std::llround(std::clamp(at, -1e15, 1e15)); };
  const Region under =
      Region::Between(whole(samples.low.x) - margin, whole(samples.low.y) - margin,
                      whole(samples.high.x) + margin, whole(samples.high.y) + margin);
  return under.Meets(bounds_) ? under & bounds_.Grown(margin) : Region{};
}

Heights Mosaic::Read(const Region& window, Plane<Cover>& cover) {
  Heights heights(window.cols, window.rows, NAN);
  cover = {window.cols, window.rows, kOutside};
  const Region within = window & bounds_;
  for (std::int64_t row = within.row0; row < within.Bottom(); ++row)
    std::fill_n(&cover(within.col0 - window.col0, row - window.row0), within.cols, kBetweenTiles);

  constexpr int kMostOpen = 16;  // For the next window, which often needs the same files.
  int kept = 0;
  for (auto& [tile, place, open] : pieces_) {
    const Region part = window & place;
    if (!part.Empty()) {
      if (!open) open = tile->source.Open(Kind::kRaster);
      const Heights read = tile->Read(
          open.get(), {part.col0 - place.col0, part.row0 - place.row0, part.cols, part.rows});
      for (std::int64_t row = 0; row < part.rows; ++row) {
        const std::size_t start =
            (part.row0 - window.row0 + row) * window.cols + part.col0 - window.col0;
        for (std::int64_t col = 0; col < part.cols; ++col) {
          const float height = read(col, row);
          if (std::isfinite(height)) heights[start + col] = height;
          cover[start + col] = std::isnan(heights[start + col]) ? kVoid : kValid;
        }
      }
    }
    if (part.Empty() || ++kept > kMostOpen) open.reset();
  }
  return heights;
}

}  // namespace tsbm::geo
