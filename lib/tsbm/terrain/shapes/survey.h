// A path in stations about a cell apart, with the ground under each and the level that it gets.
#pragma once

#include <vector>

#include "tsbm/terrain/shapes/shape.h"

namespace tsbm::detail {

struct Station {
  WorldPoint at;
  std::int64_t along = 0;  ///< From the first, in millimetres with 8 bits of fraction.
  std::int64_t half_side = 0;
  std::int64_t ground = 0;
  std::int64_t level = 0;
  bool pinned = false;
};

/// The way's segments in pieces up to a cell long, moved by the brush's warp if it has one.
/// They keep their places along their spans.
std::vector<Segment> Recut(const Way& way, const Edit& edit, std::int64_t cell_mm);

/// A station at each end of each piece. Levels come from the edit's grade, or else from its
/// amounts. Reports the path to the sink, or gives it the error.
std::vector<Station> Survey(const Way& way, std::span<const Segment> pieces, const Edit& edit,
                            const WorldSpec& spec, Sink& sink);

}  // namespace tsbm::detail
