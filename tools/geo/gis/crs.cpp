#include "geo/gis/crs.h"

#include <numbers>

#include "common/io/console.h"

namespace tsbm::geo {

Box Box::Around(const Points& points) {
  Box box;
  for (const auto [x, y] : points) {
    if (!std::isfinite(x + y)) continue;
    box = {{std::min(box.low.x, x), std::min(box.low.y, y)},
           {std::max(box.high.x, x), std::max(box.high.y, y)}};
  }
  return box;
}

Points Box::Mesh() const {
  constexpr int kSteps = 8;
  Points mesh;
  for (int row = 0; row <= kSteps; ++row) {
    for (int col = 0; col <= kSteps; ++col)
      mesh.push_back({low.x + Width() * col / kSteps, low.y + Height() * row / kSteps});
  }
  return mesh;
}

Points Affine::operator()(Points points) const {
  for (Point& point : points) point = (*this)(point);
  return points;
}

std::optional<Affine> Affine::Of(GDALDatasetH dataset) {
  Affine affine;
  if (GDALGetGeoTransform(dataset, affine.terms.data()) != CE_None) return std::nullopt;
  const auto [x, x_across, x_down, y, y_across, y_down] = affine.terms;
  const bool sound = std::isnormal(x_across * y_down - x_down * y_across) && std::isfinite(x + y);
  return sound ? std::optional(affine) : std::nullopt;
}

Affine Affine::Inverse() const {
  Affine copy = *this;  // Older GDAL does not take it as const.
  Affine inverse;
  CheckGdal(GDALInvGeoTransform(copy.terms.data(), inverse.terms.data()) != 0, "place the grid");
  return inverse;
}

Affine Affine::From(Point corner) const {
  const auto [x, y] = (*this)(corner);
  return {{x, terms[1], terms[2], y, terms[4], terms[5]}};
}

Crs::Crs(OGRSpatialReferenceH owned) : handle_(owned, OSRRelease) {
  OSRSetAxisMappingStrategy(owned, OAMS_TRADITIONAL_GIS_ORDER);
}

std::optional<Crs> Crs::Of(OGRSpatialReferenceH system) {
  if (system == nullptr || (OSRIsProjected(system) == 0 && OSRIsGeographic(system) == 0))
    return std::nullopt;
  Crs crs(OSRClone(system));
  OSRDemoteTo2D(crs.Handle(), nullptr);
  return crs;
}

std::optional<Crs> Crs::Parse(const std::string& text, const char* flag) {
  if (text.empty()) return std::nullopt;
  const Crs parsed(OSRNewSpatialReference(nullptr));
  const bool number = text.find_first_not_of("0123456789") == std::string::npos;
  std::optional<Crs> crs;
  if (OSRSetFromUserInput(parsed.Handle(), (number ? "EPSG:" + text : text).c_str()) == OGRERR_NONE)
    crs = Of(parsed.Handle());
  if (crs) return crs;
  throw cli::UsageFailure(fmt::format(
      "{}: {} is not a coordinate system; give a code such as EPSG:32632, or a local .prj file",
      flag, Quoted(text)));
}

bool Crs::operator==(const Crs& other) const {
  return handle_ == other.handle_ || OSRIsSame(Handle(), other.Handle()) != 0;
}

bool Crs::IsWebMercator() const { return Name() == "EPSG:3857"; }

double Crs::Turn() const {
  if (!IsGeographic()) return 0;
  return std::round(2 * std::numbers::pi / OSRGetAngularUnits(Handle(), nullptr) * 1e6) / 1e6;
}

std::string Crs::Name() const {
  if (const char* code = OSRGetAuthorityCode(Handle(), nullptr))
    return fmt::format("{}:{}", OSRGetAuthorityName(Handle(), nullptr), code);
  char* text = nullptr;
  OSRExportToProj4(Handle(), &text);
  return TakeText(text);
}

Crs Crs::Degrees() const {
  if (std::abs(OSRGetSemiMajor(Handle(), nullptr) / SRS_WGS84_SEMIMAJOR - 1) > 0.01)
    return Crs(OSRCloneGeogCS(Handle()));
  Crs wgs84(OSRNewSpatialReference(nullptr));
  CheckGdal(OSRImportFromEPSG(wgs84.Handle(), 4326) == OGRERR_NONE, "find WGS 84");
  return wgs84;
}

Crs Crs::CentredOn(Point place) const {
  Crs local = Degrees();
  OSRSetProjCS(local.Handle(), "Local transverse Mercator");
  OSRSetTM(local.Handle(), place.y, place.x, 1, 0, 0);
  OSRSetLinearUnits(local.Handle(), SRS_UL_METER, 1);
  return Crs(OSRClone(local.Handle()));
}

Transform::Transform(const Crs& from, const Crs& to) : turn_(to.Turn()) {
  ClearGdalError();
  handle_.reset(OCTNewCoordinateTransformation(from.Handle(), to.Handle()));
  if (!handle_) CheckGdal(false, fmt::format("convert {} to {}", from.Name(), to.Name()));
}

Points Transform::operator()(Points points) const {
  std::vector<double> xs, ys;
  for (const auto [x, y] : points) xs.push_back(x), ys.push_back(y);
  std::vector<int> placed(points.size());
  CPLPushErrorHandler(CPLQuietErrorHandler);
  OCTTransformEx(handle_.get(), static_cast<int>(points.size()), xs.data(), ys.data(), nullptr,
                 placed.data());
  CPLPopErrorHandler();
  for (std::size_t i = 0; i < points.size(); ++i)
    points[i] = placed[i] != 0 ? Point{xs[i], ys[i]} : Point{HUGE_VAL, HUGE_VAL};
  return points;
}

Box Transform::operator()(const Box& box) const {
  Points mesh = (*this)(box.Mesh());
  const double middle = mesh[mesh.size() / 2].x;
  for (Point& point : mesh)
    point.x = std::isfinite(middle) ? Unwrapped(point.x, middle, turn_) : point.x;
  return Box::Around(mesh);
}

std::string DegreesText(const Box& box) {
  const auto rounded = [](double degrees) { return std::round(degrees * 1000) / 1000 + 0.0; };
  const auto longitude = [&](double x) {
    return rounded(std::abs(x) <= 180.01 ? x : std::remainder(x, 360));
  };
  return fmt::format("latitudes {} to {} and longitudes {} to {}", rounded(box.low.y),
                     rounded(box.high.y), longitude(box.low.x), longitude(box.high.x));
}

}  // namespace tsbm::geo
