#pragma once

#include "tsbm/terrain/sculpt/canvas.h"

namespace tsbm::detail {

/// A brush's height and slope filters.
class Filters {
 public:
  Filters() = default;
  Filters(const EditBrush& brush, const WorldSpec& spec);

  /// From 0 to 65536 for each post of `box`, which lies in one tile.
  void Find(const View& heights, const Region& box, std::int32_t* shares) const;

 private:
  std::int64_t SlopeShare(std::uint64_t rise_squared) const;

  EditFilter<Height> height_;
  EditFilter<Degrees> slope_;
  std::int64_t run_ = 0;  // A cell, in the units of a post.
  // Squared rises that are safely outside the feathers, and safely inside the filter.
  double outer_low_ = 0, inner_low_ = 0, inner_high_ = 0, outer_high_ = 0;
};

}  // namespace tsbm::detail
