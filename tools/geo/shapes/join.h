// Maps hold a road as many pieces, in any order and direction. A graded path needs it whole.
#pragma once

#include <vector>

#include "geo/gis/crs.h"

namespace tsbm::geo {

/// Joins lines whose ends lie within `tolerance`. At a junction, the straightest way goes through.
/// A line runs as most of its length did, and a loop ends on its first point. The longest is first.
std::vector<Points> JoinLines(std::vector<Points> pieces, double tolerance);

}  // namespace tsbm::geo
