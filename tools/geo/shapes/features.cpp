#include "geo/shapes/features.h"

#include <fmt/ranges.h>

#include <filesystem>
#include <set>

#include "common/io/console.h"
#include "geo/gis/files.h"
#include "geo/shapes/layers.h"
#include "geo/shapes/names.h"
#include "geo/shapes/projector.h"

namespace tsbm::geo {
namespace {

std::string NameOfFile(const std::string& file) {
  std::filesystem::path stem = std::filesystem::path(file).stem();
  if (stem.extension() == ".osm" || file.ends_with(".gz")) stem = stem.stem();
  const std::string name = ShapeName(stem.string());
  return name.empty() ? "shape" : name;
}

// Reads one dataset.
class MapReader {
 public:
  MapReader(const Source& source, const Frame& frame, const ShapesOptions& options,
            std::map<std::string, Features>& all)
      : source_(source), frame_(frame), options_(options), all_(all) {}

  // Returns whether any line or polygon lies on the ground.
  bool Read(const Dataset& dataset, const std::vector<Layer>& layers) {
    const std::string field = options_.name_field.empty() ? "name" : options_.name_field;
    const std::string file_name = NameOfFile(source_.name);
    std::vector<Projector> projectors;
    projectors.reserve(layers.size());
    for (const Layer& layer : layers)
      projectors.emplace_back(layer.crs, frame_, options_.swap_axes);
    extents_.resize(layers.size());
    std::size_t unplaced = 0;
    ForEachFeature(dataset, layers, source_.name, [&](OGRFeatureH feature, std::size_t layer) {
      OGRGeometryH geometry = OGR_F_GetGeometryRef(feature);
      unplaced += geometry == nullptr ? 1 : 0;
      if (geometry == nullptr || OGR_G_IsEmpty(geometry) != 0) return;
      const Box box = BoxOf(geometry);
      // A point that is not a number spoils the box. It alone is left out.
      const bool near =
          !std::isfinite(box.Width() + box.Height()) || projectors[layer].Reaches(box);
      if (OGR_G_GetDimension(geometry) != 0) {
        extents_[layer] =
            Box::Around({extents_[layer].low, extents_[layer].high, box.low, box.high});
        fits_swapped_ |= !near && projectors[layer].Reaches(box.Transposed());
      }
      if (!near) return;
      const std::string name = ShapeName(FieldOf(feature, field));
      Add(geometry, projectors[layer], name.empty() ? file_name : name);
    });
    if (found_ && points_ != 0) {
      cli::NoteAbout(source_.name, fmt::format("left out {}; only lines and polygons become shapes",
                                               cli::Count(points_, "point")));
    }
    if (found_ && unplaced != 0) {
      cli::NoteAbout(source_.name,
                     fmt::format("left out {} whose coordinates are missing or damaged",
                                 cli::Count(unplaced, "feature")));
    }
    return found_;
  }

  // After Read has found nothing. Throws if the coordinates are plainly misread.
  std::string WhyNothing(const std::vector<Layer>& layers) const {
    if (fits_swapped_) {
      throw Refusal(fmt::format("its latitudes and longitudes seem swapped, since it reaches the "
                                "ground only that way; {} --swap-axes",
                                options_.swap_axes ? "leave out" : "give"),
                    source_.name);
    }
    Points corners;
    for (std::size_t i = 0; i < layers.size(); ++i) {
      if (extents_[i].Empty()) continue;
      const Crs& crs = layers[i].crs;
      if (crs.IsGeographic() && !CanBeDegrees(extents_[i]) &&
          !CanBeDegrees(extents_[i].Transposed())) {
        throw Refusal(
            "its coordinates are not degrees, and it names no other coordinate system; name that, "
            "as in --input-crs EPSG:27700",
            source_.name);
      }
      const Box degrees = Transform(
          crs, crs.Degrees())(options_.swap_axes ? extents_[i].Transposed() : extents_[i]);
      corners.insert(corners.end(), {degrees.low, degrees.high});
    }
    if (corners.empty()) return "it has no lines or polygons, and points are left out";
    const Box ground = Transform(frame_.crs, frame_.crs.Degrees())(frame_.InCrs(frame_.posts));
    return fmt::format("nothing in it lies on the ground: it covers {}, and the ground covers {}",
                       DegreesText(Box::Around(corners)), DegreesText(ground));
  }

 private:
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
  std::vector<Box> extents_;  // Of each layer's lines and polygons.
  std::size_t points_ = 0;
  bool found_ = false;
  bool fits_swapped_ = false;
};

}  // namespace

std::map<std::string, Features> ReadFeatures(const cli::Operands& files, const Frame& frame,
                                             const ShapesOptions& options) {
  const std::optional<Crs> given = Crs::Parse(options.input_crs, "--input-crs");
  std::map<std::string, Features> all;
  std::set<std::string> fields;
  std::vector<cli::Failure> empty;
  bool found = false;
  ForEachDataset(files, Kind::kVector, [&](const Source& source, const Dataset& dataset) {
    const std::vector<Layer> layers = LayersOf(dataset, given, source.name);
    for (const Layer& layer : layers) fields.insert(layer.fields.begin(), layer.fields.end());
    MapReader reader(source, frame, options, all);
    if (reader.Read(dataset, layers)) {
      found = true;
    } else {
      empty.push_back(Refusal(reader.WhyNothing(layers), source.name));
    }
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
