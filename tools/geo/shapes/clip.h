// Cutting to a box. GDAL's own intersection would also cut a track wherever it crosses itself.
#pragma once

#include <vector>

#include "geo/gis/crs.h"

namespace tsbm::geo {

/// The stretches of a line that lie in the box.
std::vector<Points> ClipLine(const Points& line, const Box& box);
/// A ring around what another surrounds within the box. Its last point is its first, unless it is
/// empty.
Points ClipRing(Points ring, const Box& box);

}  // namespace tsbm::geo
