#include "geo/shapes/features.h"

#include <fmt/ranges.h>

#include <bit>
#include <filesystem>
#include <set>

#include "common/io/console.h"
#include "geo/gis/files.h"
#include "geo/shapes/names.h"
#include "geo/shapes/projector.h"

namespace tsbm::geo {
namespace {

using Feature = Owned<OGRFeatureH, OGR_F_Destroy>;

Box BoxOf(const OGREnvelope& envelope) {
  return {{envelope.MinX, envelope.MinY}, {envelope.MaxX, envelope.MaxY}};
}

// OpenStreetMap's rarer tags share one field, as "key"=>"value" pairs.
std::string FieldOf(OGRFeatureH feature, const std::string& field) {
  if (const int index = OGR_F_GetFieldIndex(feature, field.c_str()); index >= 0)
    return OGR_F_GetFieldAsString(feature, index);
  const int others = OGR_F_GetFieldIndex(feature, "other_tags");
  const std::string_view tags = others >= 0 ? OGR_F_GetFieldAsString(feature, others) : "";
  const std::string key = '"' + field + "\"=>\"";
  const std::size_t at = tags.find(key);
  if (at == tags.npos) return {};
  const std::string_view value = tags.substr(at + key.size());
  return std::string(value.substr(0, value.find("\",\"")));
}

// Reads one dataset.
class MapReader {
 public:
  MapReader(const Source& source, const Frame& frame, const ShapesOptions& options,
            std::map<std::string, Features>& all)
      : source_(source), frame_(frame), options_(options), all_(all) {
    std::filesystem::path path = std::filesystem::path(source.name).stem();
    if (path.extension() == ".osm" || source.name.ends_with(".gz")) path = path.stem();
    file_name_ = ShapeName(path.string());
    if (file_name_.empty()) file_name_ = "shape";
  }

  // Returns whether any line or polygon lies on the ground.
  bool Read(const Dataset& dataset) {
    ForEachFeature(dataset, /*only_near=*/true, [&](OGRFeatureH feature, const Layer& layer) {
      std::string name =
          ShapeName(FieldOf(feature, options_.name_field.empty() ? "name" : options_.name_field));
      if (name.empty()) name = file_name_;
      Add(OGR_F_GetGeometryRef(feature), layer.projector, name);
    });
    return found_;
  }

  // For a dataset of which Read found nothing. Throws if its coordinates are plainly misread.
  std::string WhyNothing() {
    Points places;
    bool fits_swapped = false;
    bool not_degrees = false;
    ForEachFeature(
        source_.Open(Kind::kVector), /*only_near=*/false,
        [&](OGRFeatureH feature, const Layer& layer) {
          OGRGeometryH geometry = OGR_F_GetGeometryRef(feature);
          if (OGR_G_GetDimension(geometry) == 0) return;
          OGREnvelope envelope;
          OGR_G_GetEnvelope(geometry, &envelope);
          const Box box = BoxOf(envelope);
          const Box swapped{{box.low.y, box.low.x}, {box.high.y, box.high.x}};
          fits_swapped |= layer.projector.Reaches(swapped) && !layer.projector.Reaches(box);
          not_degrees |= layer.crs.IsGeographic() && !CanBeDegrees(box) && !CanBeDegrees(swapped);
          const Points corners = layer.to_degrees(Points{box.low, box.high});
          places.insert(places.end(), corners.begin(), corners.end());
          const Box so_far = Box::Around(places);
          places = {so_far.low, so_far.high};
        });
    if (fits_swapped) {
      throw Refusal(fmt::format("its latitudes and longitudes seem swapped, since it reaches the "
                                "ground only that way; {} --swap-axes",
                                options_.swap_axes ? "leave out" : "give"),
                    source_.name);
    }
    if (not_degrees) {
      throw Refusal(
          "its coordinates are not degrees, and it names no other coordinate system; name that, as "
          "in --input-crs EPSG:27700",
          source_.name);
    }
    if (places.empty()) return "it has no lines or polygons, and points are left out";
    return fmt::format(
        "nothing in it lies on the ground: it covers {}, and the ground covers {}",
        DegreesText(Box::Around(places)),
        DegreesText(Transform(frame_.crs, frame_.crs.Degrees())(frame_.InCrs(frame_.posts))));
  }

  std::size_t PointCount() const { return points_; }
  const std::set<std::string>& Fields() const { return fields_; }

 private:
  struct Layer {
    Crs crs;
    Projector projector;
    Transform to_degrees;
  };

  Crs CrsOfLayer(OGRLayerH layer) const {
    const std::optional<Crs> stated = Crs::Of(OGR_L_GetSpatialRef(layer));
    const std::optional<Crs> given = Crs::Parse(options_.input_crs, "--input-crs");
    // GeoJSON that names no system counts as degrees, whatever it holds.
    if (OGREnvelope extent;
        given && (!stated ||
                  (stated->IsGeographic() && OGR_L_GetExtent(layer, &extent, TRUE) == OGRERR_NONE &&
                   !CanBeDegrees(BoxOf(extent))))) {
      return *given;
    }
    if (stated) return *stated;
    throw Refusal(
        "it has no coordinate system; put its .prj file beside it, or name the system, as in "
        "--input-crs EPSG:4326",
        source_.name);
  }

  void ForEachFeature(const Dataset& dataset, bool only_near,
                      const std::function<void(OGRFeatureH, const Layer&)>& visit) {
    const bool gpx = DriverOf(dataset) == "GPX";
    std::vector<std::pair<OGRLayerH, Layer>> layers;
    for (int i = 0; i < GDALDatasetGetLayerCount(dataset.get()); ++i) {
      OGRLayerH layer = GDALDatasetGetLayer(dataset.get(), i);
      // GPX gives the points of its tracks and routes a second time.
      if (OGR_L_GetGeomType(layer) == wkbNone ||
          (gpx && std::string_view(OGR_L_GetName(layer)).ends_with("_points")))
        continue;
      const Crs crs = CrsOfLayer(layer);
      layers.emplace_back(layer,
                          Layer{crs, {crs, frame_, options_.swap_axes}, {crs, crs.Degrees()}});
      if (const auto box = layers.back().second.projector.Filter(); box && only_near)
        OGR_L_SetSpatialFilterRect(layer, box->low.x, box->low.y, box->high.x, box->high.y);
      OGRFeatureDefnH table = OGR_L_GetLayerDefn(layer);
      for (int field = 0; field < OGR_FD_GetFieldCount(table); ++field)
        fields_.insert(Lower(OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(table, field))));
    }

    cli::Progress progress(cli::Printable(source_.name));
    const auto take = [&](const Feature& feature, OGRLayerH from) {
      CheckGdal(true, "read it", source_.name);
      const auto layer =
          std::ranges::find(layers, from, [](const auto& each) { return each.first; });
      OGRGeometryH geometry = feature ? OGR_F_GetGeometryRef(feature.get()) : nullptr;
      if (geometry != nullptr && OGR_G_IsEmpty(geometry) == 0 && layer != layers.end())
        visit(feature.get(), layer->second);
      ClearGdalError();
      return feature != nullptr;
    };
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
    for (const auto& each : layers) {
      OGRLayerH layer = each.first;
      const std::int64_t total =
          OGR_L_GetFeatureCount(layer, FALSE);  // Or -1, if that is not known.
      OGR_L_ResetReading(layer);
      for (std::int64_t done = 1; take(Feature(OGR_L_GetNextFeature(layer)), layer); ++done)
        progress.Update(done, total > 0 ? total : std::bit_ceil(static_cast<std::uint64_t>(done)));
    }
  }

  void Add(OGRGeometryH geometry, const Projector& project, const std::string& name) {
    const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
    const int parts = OGR_G_GetGeometryCount(geometry);
    if (OGR_GT_IsNonLinear(type) != 0) {
      Add(Geometry(OGR_G_GetLinearGeometry(geometry, 1, nullptr)).get(), project, name);
    } else if (type == wkbPoint) {
      ++points_;
    } else if (type == wkbLineString) {
      for (Points& line : project(PointsOf(geometry), /*is_ring=*/false)) {
        all_[name].lines.push_back(std::move(line));
        found_ = true;
      }
    } else if (type == wkbPolygon || type == wkbTriangle) {
      std::vector<Points> outlines, holes;
      for (int i = 0; i < parts; ++i) {
        for (Points& ring : project(PointsOf(OGR_G_GetGeometryRef(geometry, i)), /*is_ring=*/true))
          (i == 0 ? outlines : holes).push_back(std::move(ring));
      }
      if (outlines.empty()) return;
      all_[name].area.Add(outlines, holes);
      found_ |= !all_[name].area.Empty();
    } else {
      for (int i = 0; i < parts; ++i) Add(OGR_G_GetGeometryRef(geometry, i), project, name);
    }
  }

  const Source& source_;
  const Frame& frame_;
  const ShapesOptions& options_;
  std::map<std::string, Features>& all_;
  std::string file_name_;
  std::set<std::string> fields_;
  std::size_t points_ = 0;
  bool found_ = false;
};

}  // namespace

std::map<std::string, Features> ReadFeatures(const cli::Operands& files, const Frame& frame,
                                             const ShapesOptions& options) {
  std::map<std::string, Features> all;
  std::set<std::string> fields;
  std::vector<cli::Failure> empty;
  bool found = false;
  ForEachDataset(files, Kind::kVector, [&](const Source& source, const Dataset& dataset) {
    MapReader reader(source, frame, options, all);
    if (reader.Read(dataset)) {
      found = true;
      if (reader.PointCount() != 0) {
        cli::NoteAbout(source.name,
                       fmt::format("left out {}; only lines and polygons become shapes",
                                   cli::Count(reader.PointCount(), "point")));
      }
    } else {
      empty.push_back(Refusal(reader.WhyNothing(), source.name));
    }
    fields.insert(reader.Fields().begin(), reader.Fields().end());
  });
  for (const cli::Failure& failure : empty) {
    if (!found && &failure == &empty.back()) throw cli::Failure(failure);
    cli::NoteAbout(failure.path, failure.message);
  }
  if (!found) throw Refusal("none of the inputs is a map file");
  if (!options.name_field.empty() && !fields.contains(Lower(options.name_field)) &&
      !fields.contains("other_tags")) {
    throw Refusal(fmt::format("--name: there is no field {}; the fields are: {}",
                              Quoted(options.name_field), fmt::join(fields, ", ")));
  }
  return all;
}

}  // namespace tsbm::geo
