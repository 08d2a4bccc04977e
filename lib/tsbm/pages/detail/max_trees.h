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
/// lane of the node below it. They start as zeros, and a search is for 1 or more.
template <typename T>
class MaxTrees {
 public:
  constexpr MaxTrees() = default;
  constexpr MaxTrees(std::uint8_t* bytes, std::uint64_t leaves) : bytes_(bytes) {
    do {
      offsets_[num_levels_++] = static_cast<std::uint32_t>(tree_bytes_);
      leaves = DivideUp(leaves, kFanOut);
      tree_bytes_ += leaves * kNodeBytes;
    } while (leaves > 1);
  }

  static constexpr std::uint64_t TreeBytes(std::uint64_t leaves) {
    return MaxTrees(nullptr, leaves).tree_bytes_;
  }

  T Max(unsigned tree) const {
    const std::uint8_t* const root = Tree(tree) + offsets_[num_levels_ - 1];
    T most = 0;
    for (std::uint64_t i = 0; i < kFanOut; ++i)
      most = (std::max)(most, Load<T>(root + i * sizeof(T)));
    return most;
  }

  /// The first leaf that holds `least` or more, or kNowhere.
  TSBM_INLINE std::uint64_t First(unsigned tree, T least) const {
    const std::uint32_t found = AtLeast(tree, num_levels_ - 1, 0, least);
    return found == 0 ? kNowhere : Descend(tree, num_levels_ - 1, Lowest(found), least);
  }

  /// The next such leaf after `leaf`, or kNowhere.
  TSBM_INLINE std::uint64_t Next(unsigned tree, std::uint64_t leaf, T least) const {
    for (unsigned level = 0; level < num_levels_; ++level, leaf /= kFanOut) {
      const std::uint64_t lane = leaf % kFanOut;
      const std::uint64_t found = AtLeast(tree, level, leaf / kFanOut, least) & BitsAbove(lane);
      if (found != 0) return Descend(tree, level, leaf - lane + Lowest(found), least);
    }
    return kNowhere;
  }

  TSBM_INLINE void Set(unsigned tree, std::uint64_t leaf, T value) {
    std::uint8_t* const bytes = Tree(tree);
    for (unsigned level = 0, levels = num_levels_; level < levels; ++level, leaf /= kFanOut) {
      std::uint8_t* const node = bytes + offsets_[level] + leaf / kFanOut * kNodeBytes;
      value = Lanes<T>::Replace(node, leaf % kFanOut, value);
    }
  }

  /// Sets a leaf unless it holds more, which is cheaper than Set.
  TSBM_INLINE void Raise(unsigned tree, std::uint64_t leaf, T value) {
    std::uint8_t* const bytes = Tree(tree);
    for (unsigned level = 0, levels = num_levels_; level < levels; ++level, leaf /= kFanOut) {
      std::uint8_t* const lane = bytes + offsets_[level] + leaf * sizeof(T);
      Store(lane, (std::max)(value, Load<T>(lane)));
    }
  }

 private:
  static constexpr std::uint64_t kFanOut = Lanes<T>::kCount;

  TSBM_INLINE std::uint8_t* Tree(unsigned tree) const { return bytes_ + tree * tree_bytes_; }

  TSBM_INLINE std::uint32_t AtLeast(unsigned tree, unsigned level, std::uint64_t node,
                                    T least) const {
    return Lanes<T>::AtLeast(Tree(tree) + offsets_[level] + node * kNodeBytes, least);
  }

  TSBM_INLINE std::uint64_t Descend(unsigned tree, unsigned level, std::uint64_t index,
                                    T least) const {
    while (level-- > 0) index = index * kFanOut + Lowest(AtLeast(tree, level, index, least));
    return index;
  }

  std::uint8_t* bytes_ = nullptr;
  std::uint64_t tree_bytes_ = 0;
  unsigned num_levels_ = 0;
  std::array<std::uint32_t, 9> offsets_{};  // Of each level, leaves first.
};

}  // namespace tsbm::detail
