#include "geo/shapes/geometry.h"

#include <utility>

namespace tsbm::geo {
namespace {

Geometry Checked(OGRGeometryH made) {
  if (made == nullptr) CheckGdal(false, "work out a shape");
  return Geometry(made);
}

Geometry LineThrough(const Points& points, OGRwkbGeometryType type = wkbLineString) {
  Geometry line(OGR_G_CreateGeometry(type));
  OGR_G_SetPoints(line.get(), static_cast<int>(points.size()), &points[0].x, sizeof(Point),
                  &points[0].y, sizeof(Point), nullptr, 0);
  return line;
}

// Mending a polygon may leave lines and points among its parts.
void TakePolygons(OGRGeometryH geometry, std::vector<Geometry>& polygons) {
  if (wkbFlatten(OGR_G_GetGeometryType(geometry)) == wkbPolygon) {
    if (OGR_G_IsEmpty(geometry) == 0) polygons.emplace_back(OGR_G_Clone(geometry));
    return;
  }
  for (int i = 0; i < OGR_G_GetGeometryCount(geometry); ++i)
    TakePolygons(OGR_G_GetGeometryRef(geometry, i), polygons);
}

std::vector<Geometry> Surrounded(const std::vector<Points>& rings) {
  std::vector<Geometry> polygons;
  for (const Points& ring : rings) {
    const Geometry polygon(OGR_G_CreateGeometry(wkbPolygon));
    OGR_G_AddGeometryDirectly(polygon.get(), LineThrough(ring, wkbLinearRing).release());
    TakePolygons(Checked(OGR_G_MakeValid(polygon.get())).get(), polygons);
  }
  return polygons;
}

// Of at least one.
Geometry UnionOf(std::vector<Geometry> polygons) {
  if (polygons.size() == 1) return std::move(polygons[0]);
  const Geometry all(OGR_G_CreateGeometry(wkbMultiPolygon));
  for (Geometry& polygon : polygons) OGR_G_AddGeometryDirectly(all.get(), polygon.release());
  return Checked(OGR_G_UnionCascaded(all.get()));
}

}  // namespace

Points PointsOf(OGRGeometryH line) {
  Points points(OGR_G_GetPointCount(line));
  if (!points.empty())
    OGR_G_GetPoints(line, &points[0].x, sizeof(Point), &points[0].y, sizeof(Point), nullptr, 0);
  return points;
}

Points Thinned(const Points& line, double tolerance) {
  // In stretches, since thinning a long track that winds can take the square of its length.
  constexpr std::ptrdiff_t kStretch = 4096;
  Points thinned{line.front()};
  for (auto first = line.begin(); first < line.end() - 1;) {
    // GEOS may move the start of a closed line, so a stretch is at most half of one.
    std::ptrdiff_t count = std::min(kStretch, line.end() - 1 - first);
    while (count > 1 && first[count] == *first) count /= 2;
    const Points part = PointsOf(
        Checked(OGR_G_Simplify(LineThrough({first, first + count + 1}).get(), tolerance)).get());
    if (!part.empty()) thinned.insert(thinned.end(), part.begin() + 1, part.end());
    first += count;
  }
  return thinned;
}

Points Densified(const Points& line, double step) {
  const Geometry dense = LineThrough(line);
  OGR_G_Segmentize(dense.get(), step);
  return PointsOf(dense.get());
}

double LengthOf(const Points& line) { return OGR_G_Length(LineThrough(line).get()); }

void Area::Add(const std::vector<Points>& outlines, const std::vector<Points>& holes) {
  std::vector<Geometry> outside = Surrounded(outlines);
  std::vector<Geometry> inside = Surrounded(holes);
  if (outside.empty()) return;
  Geometry whole = UnionOf(std::move(outside));
  if (!inside.empty())
    whole = Checked(OGR_G_Difference(whole.get(), UnionOf(std::move(inside)).get()));
  TakePolygons(whole.get(), polygons_);
}

std::vector<Points> Area::TakeRings(double tolerance) {
  if (Empty()) return {};
  // Two polygons that overlap would otherwise cancel there.
  std::vector<Geometry> apart;
  TakePolygons(UnionOf(std::exchange(polygons_, {})).get(), apart);
  std::vector<Points> rings;
  for (const Geometry& polygon : apart) {
    for (int i = 0; i < OGR_G_GetGeometryCount(polygon.get()); ++i) {
      const Points ring = PointsOf(OGR_G_GetGeometryRef(polygon.get(), i));
      Points thinned = Thinned(ring, tolerance);
      rings.push_back(thinned.size() >= 4 ? thinned : ring);  // A small pond stays a polygon.
    }
  }
  return rings;
}

}  // namespace tsbm::geo
