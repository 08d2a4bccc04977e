// The features of a dataset, one at a time. Everything throws Failure.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "geo/gis/crs.h"

namespace tsbm::geo {

struct Layer {
  OGRLayerH handle;
  Crs crs;
  std::vector<std::string> fields;  ///< In lower case.
};

/// Those with geometry. `given` stands in for a missing coordinate system.
std::vector<Layer> LayersOf(const Dataset& dataset, const std::optional<Crs>& given,
                            const std::string& name);

/// Calls `visit` with each feature, and the index of its layer. GDAL's spatial filter is not used,
/// since it silently drops a feature that is a little malformed.
void ForEachFeature(const Dataset& dataset, const std::vector<Layer>& layers,
                    const std::string& name,
                    const std::function<void(OGRFeatureH, std::size_t)>& visit);

/// Or "".
std::string FieldOf(OGRFeatureH feature, const std::string& field);
Box BoxOf(OGRGeometryH geometry);

}  // namespace tsbm::geo
