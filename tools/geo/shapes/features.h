// Reading a map's features onto the ground, one at a time. Everything throws Failure.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "geo/shapes/frame.h"
#include "geo/shapes/geometry.h"

namespace tsbm::geo {

/// All that has one name, in the frame's metres and cut to its margin.
struct Features {
  std::vector<Points> lines;
  Area area;
};

/// Refuses files that have nothing on the ground, and says where their features are.
std::map<std::string, Features> ReadFeatures(const cli::Operands& files, const Frame& frame,
                                             const ShapesOptions& options);

}  // namespace tsbm::geo
