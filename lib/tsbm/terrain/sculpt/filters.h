#pragma once

#include <span>

#include "tsbm/terrain/sculpt/canvas.h"

namespace tsbm::detail {

/// A brush's height, slope and where filters.
class Filters {
 public:
  struct Input {
    int layer = 0;
    int reach = 0;
    bool inverted = false;
  };

  /// What the filters let through in a box.
  struct Passed {
    Region box;        ///< Around the posts whose share is not 0.
    bool all = false;  ///< Every share is 65536.
  };

  Filters() = default;
  Filters(const EditBrush& brush, const WorldSpec& spec, Canvas& canvas);

  /// What they read, as it was before the edit. Heights, if they are read, come first.
  std::span<const Input> Inputs() const { return inputs_; }
  /// Finds a share from 0 to 65536 for each post of `box`, which lies in one tile. There is a view
  /// for each input.
  Passed Find(const View* views, const Region& box, std::int32_t* shares) const;

 private:
  void FilterByHeights(const View& heights, const Region& box, std::int32_t* shares) const;
  void FilterRowBySlope(const std::uint32_t* posts, int cols, std::int32_t* shares) const;

  std::vector<Input> inputs_;
  EditFilter<Height> height_;
  EditFilter<Degrees> slope_;
  std::int64_t run_ = 0;  // A cell, in the units of a post.
  // Squared rises that are safely outside the feathers, and safely inside the filter.
  float outer_low_ = 0, inner_low_ = 0, inner_high_ = 0, outer_high_ = 0;
};

}  // namespace tsbm::detail
