#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "tsbm/base/region.h"

namespace tsbm::detail {

/// Boxes around runs of a list of boxes. Neighbours in a way or an outline are near each other, so
/// this finds those in a place without sorting them.
class BoxTree {
 public:
  BoxTree() = default;
  explicit BoxTree(std::vector<Region> leaves) : levels_{std::move(leaves)} {
    while (levels_.back().size() > 1) {
      const std::vector<Region>& below = levels_.back();
      std::vector<Region> above((below.size() + 3) / 4);
      for (std::size_t i = 0; i < below.size(); ++i) above[i / 4] = above[i / 4] | below[i];
      levels_.push_back(std::move(above));
    }
  }

  /// Calls `visit` with the number of each leaf, in order, but for the runs that `enter` says no
  /// to. That is given a box, and the first and the last leaf in it.
  template <typename Enter, typename Visit>
  void Walk(const Enter& enter, const Visit& visit) const {
    if (!levels_.empty()) Walk(levels_.size() - 1, 0, enter, visit);
  }
  template <typename Visit>
  void ForEachMeeting(const Region& box, const Visit& visit) const {
    Walk([&](const Region& around, std::size_t, std::size_t) { return around.Meets(box); }, visit);
  }

 private:
  template <typename Enter, typename Visit>
  void Walk(std::size_t level, std::size_t index, const Enter& enter, const Visit& visit) const {
    if (index >= levels_[level].size()) return;
    const std::size_t last = (std::min)((index + 1) << 2 * level, levels_[0].size()) - 1;
    if (!enter(levels_[level][index], index << 2 * level, last)) return;
    if (level == 0) return visit(index);
    for (std::size_t i = 0; i < 4; ++i) Walk(level - 1, 4 * index + i, enter, visit);
  }

  std::vector<std::vector<Region>> levels_;
};

}  // namespace tsbm::detail
