#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace tsbm::detail {

/// Consecutive columns or rows of the grid, from `begin` up to but not including `end`.
struct PostRange {
  std::int64_t begin;
  std::int64_t end;

  /// Stops at the largest number there is, where no dab reaches.
  static PostRange From(std::int64_t first, int count) {
    return {first, std::min(first, std::numeric_limits<std::int64_t>::max() - count) + count};
  }

  int Count() const { return static_cast<int>(end - begin); }

  /// The posts in both. Even if there are none, it lies within this range.
  PostRange Overlap(PostRange other) const {
    return {std::clamp(other.begin, begin, end), std::clamp(other.end, begin, end)};
  }

  /// Removes and returns the first posts, at most `most`: whole vectors of 8 where it can, and
  /// never so many that less than a vector is left.
  PostRange TakePiece(int most) {
    const std::int64_t first = begin;
    begin = Count() <= most ? end : begin + most - 8;
    return {first, begin};
  }
};

}  // namespace tsbm::detail
