#pragma once

#include "geo/gis/files.h"

namespace tsbm::geo {

/// GDAL reads "1,200" in an ESRI ASCII grid as 1.2, and a last height that is cut short as whole.
/// This throws Failure for such a grid, by the rules of the library's own reader.
void CheckEsriGrid(const Source& source, double no_data);

}  // namespace tsbm::geo
