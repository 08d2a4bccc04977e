// Trees that find the first leaf holding at least a given value.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "tsbm/pages/detail/bits.h"
#include "tsbm/pages/detail/lanes.h"
#include "tsbm/pages/detail/mip_geometry.h"

namespace tsbm::detail {

/// Any number of trees of one shape, end to end, in which each lane of a node holds the largest
/// lane of the node below it. They start as zeros, and a search is for 1 or more. The busy walks
/// recurse through `Level`, which unrolls them.
template <typename T, unsigned MostLevels>
class MaxTrees {
 public:
  constexpr MaxTrees() = default;
  constexpr MaxTrees(std::uint8_t* bytes, std::uint64_t leaves) {
    do {
      levels_[num_levels_++] = bytes + tree_bytes_;
      leaves = DivideUp(leaves, kFanOut);
      tree_bytes_ += leaves * kNodeBytes;
    } while (leaves > 1);
  }

  static constexpr std::uint64_t TreeBytes(std::uint64_t leaves) {
    const std::uint64_t nodes = DivideUp(leaves, kFanOut);
    return nodes * kNodeBytes + (nodes > 1 ? TreeBytes(nodes) : 0);
  }

  TSBM_INLINE T Leaf(unsigned tree, std::uint64_t leaf) const {
    return Load<T>(Nodes(tree, 0) + leaf * sizeof(T));
  }

  T Max(unsigned tree) const {
    const std::uint8_t* const root = Nodes(tree, num_levels_ - 1);
    T most = 0;
    for (std::uint64_t i = 0; i < kFanOut; ++i)
      most = (std::max)(most, Load<T>(root + i * sizeof(T)));
    return most;
  }

  /// The first leaf that holds `least` or more, or kNowhere.
  template <unsigned Level = 0>
  TSBM_INLINE std::uint64_t First(unsigned tree, T least) const {
    std::uint64_t node = 0;
    if constexpr (Level + 1 < MostLevels) {
      if (Level + 1 < num_levels_) node = First<Level + 1>(tree, least);
      if (node == kNowhere) return kNowhere;
    }
    const std::uint32_t found = AtLeast(tree, Level, node, least);
    return found == 0 ? kNowhere : node * kFanOut + Lowest(found);
  }

  /// The next such leaf after `leaf`, or kNowhere.
  TSBM_INLINE std::uint64_t Next(unsigned tree, std::uint64_t leaf, T least) const {
    for (unsigned level = 0; level < num_levels_; ++level, leaf /= kFanOut) {
      const std::uint64_t lane = leaf % kFanOut;
      const std::uint64_t found = AtLeast(tree, level, leaf / kFanOut, least) & BitsAbove(lane);
      if (found == 0) continue;
      leaf = leaf - lane + Lowest(found);
      while (level-- > 0) leaf = leaf * kFanOut + Lowest(AtLeast(tree, level, leaf, least));
      return leaf;
    }
    return kNowhere;
  }

  template <unsigned Level = 0>
  TSBM_INLINE void Set(unsigned tree, std::uint64_t leaf, T value) {
    std::uint8_t* const node = Nodes(tree, Level) + leaf / kFanOut * kNodeBytes;
    value = Lanes<T>::Replace(node, leaf % kFanOut, value);
    if constexpr (Level + 1 < MostLevels) {
      if (Level + 1 < num_levels_) Set<Level + 1>(tree, leaf / kFanOut, value);
    }
  }

  /// Sets a leaf unless it holds more, which is cheaper than Set.
  template <unsigned Level = 0>
  TSBM_INLINE void Raise(unsigned tree, std::uint64_t leaf, T value) {
    std::uint8_t* const lane = Nodes(tree, Level) + leaf * sizeof(T);
    Store(lane, (std::max)(value, Load<T>(lane)));
    if constexpr (Level + 1 < MostLevels) {
      if (Level + 1 < num_levels_) Raise<Level + 1>(tree, leaf / kFanOut, value);
    }
  }

 private:
  static constexpr std::uint64_t kFanOut = Lanes<T>::kCount;

  TSBM_INLINE std::uint8_t* Nodes(unsigned tree, unsigned level) const {
    return levels_[level] + tree * tree_bytes_;
  }

  TSBM_INLINE std::uint32_t AtLeast(unsigned tree, unsigned level, std::uint64_t node,
                                    T least) const {
    return Lanes<T>::AtLeast(Nodes(tree, level) + node * kNodeBytes, least);
  }

  unsigned num_levels_ = 0;
  std::uint64_t tree_bytes_ = 0;
  std::array<std::uint8_t*, MostLevels> levels_{};  // Of the first tree, leaves first.
};

}  // namespace tsbm::detail
