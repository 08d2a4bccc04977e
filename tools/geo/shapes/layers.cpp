#include "geo/shapes/layers.h"

#include <bit>

#include "common/io/console.h"

namespace tsbm::geo {
namespace {

using Feature = Owned<OGRFeatureH, OGR_F_Destroy>;

Box BoxOfEnvelope(const OGREnvelope& envelope) {
  return {{envelope.MinX, envelope.MinY}, {envelope.MaxX, envelope.MaxY}};
}

Crs CrsOfLayer(OGRLayerH layer, const std::optional<Crs>& given, const std::string& name) {
  const std::optional<Crs> stated = Crs::Of(OGR_L_GetSpatialRef(layer));
  if (!stated && !given) {
    throw Refusal(
        "it has no coordinate system; put its .prj file beside it, or name the system, as in "
        "--input-crs EPSG:4326",
        name);
  }
  if (!stated || !given) return stated ? *stated : *given;
  // GeoJSON that names no system counts as degrees, whatever it holds.
  OGREnvelope extent;
  const bool measured =
      stated->IsGeographic() && OGR_L_GetExtent(layer, &extent, TRUE) == OGRERR_NONE;
  return measured && !CanBeDegrees(BoxOfEnvelope(extent)) ? *given : *stated;
}

}  // namespace

std::vector<Layer> LayersOf(const Dataset& dataset, const std::optional<Crs>& given,
                            const std::string& name) {
  std::vector<Layer> layers;
  for (int i = 0; i < GDALDatasetGetLayerCount(dataset.get()); ++i) {
    OGRLayerH layer = GDALDatasetGetLayer(dataset.get(), i);
    // GPX gives the points of its tracks and routes a second time.
    const bool repeats =
        DriverOf(dataset) == "GPX" && std::string_view(OGR_L_GetName(layer)).ends_with("_points");
    if (repeats || OGR_L_GetGeomType(layer) == wkbNone) continue;
    layers.push_back({layer, CrsOfLayer(layer, given, name), {}});
    OGRFeatureDefnH table = OGR_L_GetLayerDefn(layer);
    for (int field = 0; field < OGR_FD_GetFieldCount(table); ++field)
      layers.back().fields.push_back(Lower(OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(table, field))));
  }
  return layers;
}

void ForEachFeature(const Dataset& dataset, const std::vector<Layer>& layers,
                    const std::string& name,
                    const std::function<void(OGRFeatureH, std::size_t)>& visit) {
  // Returns whether there was a feature.
  const auto take = [&](const Feature& feature, OGRLayerH from) {
    CheckGdal(true, "read it", name);
    const auto layer = std::ranges::find(layers, from, &Layer::handle);
    if (feature && layer != layers.end()) visit(feature.get(), layer - layers.begin());
    ClearGdalError();
    return feature != nullptr;
  };
  cli::Progress progress(cli::Printable(name));
  ClearGdalError();
  // OpenStreetMap's layers are mixed in one stream, and must be read as they come.
  if (GDALDatasetTestCapability(dataset.get(), ODsCRandomLayerRead) != 0) {
    for (bool more = true; more;) {
      OGRLayerH from = nullptr;
      const Feature feature(
          GDALDatasetGetNextFeature(dataset.get(), &from, nullptr, ShowProgress, &progress));
      more = take(feature, from);
    }
    return;
  }
  for (const Layer& layer : layers) {
    // Where only reading would tell the total, the bar's end moves ahead of it.
    const std::int64_t total = OGR_L_GetFeatureCount(layer.handle, FALSE);
    OGR_L_ResetReading(layer.handle);
    for (std::uint64_t done = 1; take(Feature(OGR_L_GetNextFeature(layer.handle)), layer.handle);
         ++done)
      progress.Update(done, total > 0 ? total : std::bit_ceil(done));
  }
}

std::string FieldOf(OGRFeatureH feature, const std::string& field) {
  if (const int index = OGR_F_GetFieldIndex(feature, field.c_str()); index >= 0)
    return OGR_F_GetFieldAsString(feature, index);
  // OpenStreetMap's rarer tags share one field, as "key"=>"value" pairs.
  const int others = OGR_F_GetFieldIndex(feature, "other_tags");
  const std::string_view tags = others >= 0 ? OGR_F_GetFieldAsString(feature, others) : "";
  const std::string key = '"' + field + "\"=>\"";
  const std::size_t at = tags.find(key);
  if (at == tags.npos) return {};
  const std::string_view value = tags.substr(at + key.size());
  return std::string(value.substr(0, value.find("\",\"")));
}

Box BoxOf(OGRGeometryH geometry) {
  OGREnvelope envelope;
  OGR_G_GetEnvelope(geometry, &envelope);
  return BoxOfEnvelope(envelope);
}

}  // namespace tsbm::geo
