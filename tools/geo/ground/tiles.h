// The elevation files, and their samples in metres. Everything throws Failure.
#pragma once

#include <vector>

#include "geo/gis/crs.h"
#include "geo/gis/files.h"
#include "geo/ground/plane.h"

namespace tsbm::geo {

/// What a file says of itself. It is not kept open, since there may be thousands.
struct Tile {
  Source source;
  Crs crs;
  Affine affine;
  int cols = 0;
  int rows = 0;
  double scale = 1;  ///< Metres are a sample times this, plus the offset.
  double offset = 0;
  std::string format;  ///< With the type of its samples. Tiles of one survey share it.

  Box Samples() const { return {{0, 0}, {1.0 * cols, 1.0 * rows}}; }
  /// In its own coordinates.
  Box Extent() const { return Box::Around(affine(Samples().Mesh())); }
  /// Whether it is cut along whole degrees, as the tiles of SRTM and Copernicus are.
  bool SpansWholeDegrees() const;
  Heights Read(GDALDatasetH open, const Region& window) const;
};

/// At least one. Tiles in the same coordinate system share one Crs.
std::vector<Tile> FindTiles(const cli::Operands& files, const GroundOptions& options);

}  // namespace tsbm::geo
