// Planes in and out of GDAL. Everything throws Failure.
#pragma once

#include <string>
#include <vector>

#include "geo/gis/crs.h"
#include "geo/ground/plane.h"

namespace tsbm::geo {

/// A dataset over part of a plane of floats or bytes. It copies nothing. `affine` places the plane.
Dataset AsDataset(void* first, GDALDataType type, std::int64_t pitch, const Region& part,
                  const Crs& crs, const Affine& affine);
template <typename T>
Dataset AsDataset(Plane<T>& plane, const Region& part, const Crs& crs, const Affine& affine) {
  return AsDataset(&plane(part.col0, part.row0), sizeof(T) == 1 ? GDT_Byte : GDT_Float32,
                   plane.cols, part, crs, affine);
}

/// Resamples one dataset into another. `words` are those of gdalwarp.
void Warp(const Dataset& from, const Dataset& to, std::vector<std::string> words);

}  // namespace tsbm::geo
