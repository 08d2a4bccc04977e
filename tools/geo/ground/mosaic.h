// Tiles of one survey, whose samples line up, read as one grid. Everything throws Failure.
#pragma once

#include <vector>

#include "geo/ground/grid.h"

namespace tsbm::geo {

/// What the inputs have at a place, from the least to the most.
enum Cover : std::uint8_t {
  kOutside,
  kBetweenTiles,  ///< Within the rectangle around a mosaic, but in none of its tiles.
  kVoid,
  kValid,
};

class Mosaic {
 public:
  /// Those that reach the grid, finest first.
  static std::vector<Mosaic> Around(const Grid& grid, const std::vector<Tile>& tiles);

  const Crs& System() const { return pieces_.front().tile->crs; }
  const Affine& ToCrs() const { return affine_; }
  /// The metres between its samples, along a row and along a column.
  Point Spacing() const { return spacing_; }
  /// The samples under a box in the grid's coordinates and `margin` more, less any far outside it.
  Region Under(const Box& box, std::int64_t margin) const;
  /// Where tiles overlap, the later wins, except with a void.
  Heights Read(const Region& window, Plane<Cover>& cover);

 private:
  struct Piece {
    const Tile* tile;
    Region place;
    Dataset open{};
  };

  Mosaic(const Grid& grid, const Tile& first, const Affine& affine);
  bool Add(const Tile& tile, const Affine& affine);

  Transform from_grid_;
  Affine affine_;
  double middle_x_;
  Point spacing_;
  Region bounds_;
  std::vector<Piece> pieces_;
};

}  // namespace tsbm::geo
