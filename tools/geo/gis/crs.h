// Coordinate systems. In all of them x is east, or a longitude. Everything throws Failure.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "geo/commands.h"
#include "geo/gis/session.h"

namespace tsbm::geo {

using Points = std::vector<Point>;

struct Box {
  Point low{HUGE_VAL, HUGE_VAL};
  Point high{-HUGE_VAL, -HUGE_VAL};

  /// Leaves out points that are not finite.
  static Box Around(const Points& points);
  bool Empty() const { return low.x > high.x; }
  double Width() const { return high.x - low.x; }
  double Height() const { return high.y - low.y; }
  Point Middle() const { return {(low.x + high.x) / 2, (low.y + high.y) / 2}; }
  Box Grown(double x, double y) const { return {{low.x - x, low.y - y}, {high.x + x, high.y + y}}; }
  Box Transposed() const { return {{low.y, low.x}, {high.y, high.x}}; }
  bool Meets(const Box& b) const {
    return low.x <= b.high.x && b.low.x <= high.x && low.y <= b.high.y && b.low.y <= high.y;
  }
  bool Holds(Point point) const { return Meets({point, point}); }
  /// Points spread evenly over it, edges included, to see where it lands in another system.
  Points Mesh() const;
};

/// From a grid's columns and rows to its coordinates, in GDAL's order. Whole numbers are the
/// corners of samples.
struct Affine {
  std::array<double, 6> terms{};

  Point operator()(Point at) const {
    return {terms[0] + at.x * terms[1] + at.y * terms[2],
            terms[3] + at.x * terms[4] + at.y * terms[5]};
  }
  Points operator()(Points points) const;
  /// Nothing if the dataset has none, or one that cannot be inverted.
  static std::optional<Affine> Of(GDALDatasetH dataset);
  Affine Inverse() const;
  /// For the part of the grid that starts at this corner.
  Affine From(Point corner) const;
};

/// The horizontal part of a system that has a place on a globe.
class Crs {
 public:
  /// Nothing for null, or for a system that is only a local grid.
  static std::optional<Crs> Of(OGRSpatialReferenceH system);
  /// From the value of a flag. Nothing if that is empty.
  static std::optional<Crs> Parse(const std::string& text, const char* flag);

  OGRSpatialReferenceH Handle() const { return handle_.get(); }
  bool operator==(const Crs& other) const;
  bool IsGeographic() const { return OSRIsGeographic(Handle()) != 0; }
  bool IsWebMercator() const;
  /// Metres in its unit, if it is projected.
  double Unit() const { return OSRGetLinearUnits(Handle(), nullptr); }
  /// What x gains in going round the globe, or 0 if it is projected.
  double Turn() const;
  /// "EPSG:32632", or else PROJ's text.
  std::string Name() const;

  /// Degrees on the same globe: WGS 84, if that is the earth.
  Crs Degrees() const;
  /// A transverse Mercator in metres, centred on a place in Degrees().
  Crs CentredOn(Point place) const;

 private:
  explicit Crs(OGRSpatialReferenceH owned);

  std::shared_ptr<std::remove_pointer_t<OGRSpatialReferenceH>> handle_;
};

class Transform {
 public:
  Transform(const Crs& from, const Crs& to);

  /// A point that has no place in the other system becomes infinite.
  Points operator()(Points points) const;
  Point operator()(Point point) const { return (*this)(Points{point})[0]; }
  /// The box around a box. Longitudes run on past the date line, so that it stays small.
  Box operator()(const Box& box) const;

 private:
  Owned<OGRCoordinateTransformationH, OCTDestroyCoordinateTransformation> handle_;
  double turn_;
};

/// The longitude that is the same as `x` and nearest to `to`. With a `turn` of 0, it is `x`.
inline double Unwrapped(double x, double to, double turn) {
  return turn == 0 ? x : x - turn * std::round((x - to) / turn);
}
/// Whether these can be longitudes and latitudes.
inline bool CanBeDegrees(const Box& box) {
  return std::max(-box.low.x, box.high.x) <= 400 && std::max(-box.low.y, box.high.y) <= 100;
}
/// "latitudes 46 to 47 and longitudes 7 to 9".
std::string DegreesText(const Box& box);

}  // namespace tsbm::geo
