#include "geo/shapes/frame.h"

#include "geo/gis/files.h"

namespace tsbm::geo {
namespace {

Frame FrameOfDataset(GDALDatasetH dataset, const std::string& path) {
  const std::optional<Crs> crs = Crs::Of(GDALGetSpatialRef(dataset));
  const std::optional<Affine> affine = Affine::Of(dataset);
  const std::string remedy = "; make the heightmap with 'tsbm ground'";
  if (!crs || !affine) throw Refusal("it has no coordinate system" + remedy, path);
  const auto [x, across, x_down, y, y_across, down] = affine->terms;
  if (crs->IsGeographic()) throw Refusal("its cells are in degrees" + remedy, path);
  if (x_down != 0 || y_across != 0 || std::abs(std::abs(across / down) - 1) > 0.01)
    throw Refusal("its cells are not square, or not north up" + remedy, path);

  // The cell and the first post are those that sculpt takes from the file.
  const Point size{1.0 * GDALGetRasterXSize(dataset), 1.0 * GDALGetRasterYSize(dataset)};
  const Box centres = Box::Around((*affine)(Points{{0.5, 0.5}, {size.x - 0.5, size.y - 0.5}}));
  const double magnified =
      crs->IsWebMercator() ? std::cosh(centres.Middle().y / SRS_WGS84_SEMIMAJOR) : 1;
  const double cell =
      std::max(std::round(1000 * std::abs(across) * crs->Unit() / magnified), 1.0) / 1000;
  const Point scale{cell / std::abs(across), -cell / std::abs(down)};
  const Box posts{{0, 0}, {(size.x - 1) * cell, (size.y - 1) * cell}};
  // So that no end of a road, and none of its banks, shows on the ground.
  const double margin = std::max({posts.Width() / 10, posts.Height() / 10, 100.0});
  return {*crs,
          {{-centres.low.x * scale.x, scale.x, 0, -centres.high.y * scale.y, 0, scale.y}},
          cell,
          posts,
          posts.Grown(margin, margin)};
}

}  // namespace

Frame Frame::Of(const std::string& path) {
  std::optional<Frame> frame;
  ForEachDataset({path}, Kind::kRaster, [&](const Source& source, const Dataset& dataset) {
    if (frame) throw Refusal("it holds several grids; give --on one heightmap", path);
    frame = FrameOfDataset(dataset.get(), source.name);
  });
  return *frame;
}

}  // namespace tsbm::geo
