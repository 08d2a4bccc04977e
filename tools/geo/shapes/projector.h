// From a layer's coordinates to the metres of a heightmap.
#pragma once

#include <vector>

#include "geo/shapes/frame.h"

namespace tsbm::geo {

class Projector {
 public:
  /// With `swapped`, the layer's points have y before x.
  Projector(const Crs& crs, const Frame& frame, bool swapped);

  /// The parts of a line, or of the inside of a ring, that lie within the frame's margin.
  std::vector<Points> operator()(Points points, bool is_ring) const;
  /// Whether a box of the layer's points may reach the frame.
  bool Reaches(Box box) const;

 private:
  const Frame& frame_;
  bool swapped_;
  double turn_;
  Transform to_ground_;
  Box near_;  // Around the frame, in the layer's system.
};

}  // namespace tsbm::geo
