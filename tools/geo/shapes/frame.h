// The heightmap that shapes are put on. Everything throws Failure.
#pragma once

#include <string>

#include "geo/gis/crs.h"

namespace tsbm::geo {

/// Its *metres* are those of a stroke file: from the north-west post, east and south.
struct Frame {
  static Frame Of(const std::string& path);

  Crs crs;
  Affine to_metres;
  double cell = 0;
  Box posts;  ///< In metres, as is `kept`.
  Box kept;   ///< The posts and a margin.

  /// A box of metres in the heightmap's coordinate system.
  Box InCrs(const Box& box) const { return Box::Around(to_metres.Inverse()(box.Mesh())); }
};

}  // namespace tsbm::geo
