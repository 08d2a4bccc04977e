// What GDAL does for lines and polygons. Everything throws Failure.
#pragma once

#include <vector>

#include "geo/gis/crs.h"

namespace tsbm::geo {

/// Of a line or a ring.
Points PointsOf(OGRGeometryH line);
/// Without the points that lie within `tolerance` of the line through the rest.
Points Thinned(const Points& line, double tolerance);
/// With points added, so that none is more than `step` from the next.
Points Densified(const Points& line, double step);
double LengthOf(const Points& line);

/// The inside of any number of polygons.
class Area {
 public:
  /// Each list is of rings, which may cross themselves.
  void Add(const std::vector<Points>& outlines, const std::vector<Points>& holes);
  bool Empty() const { return polygons_.empty(); }
  /// Thinned rings, of which an odd number surround each place within.
  std::vector<Points> TakeRings(double tolerance);

 private:
  std::vector<Geometry> polygons_;
};

}  // namespace tsbm::geo
