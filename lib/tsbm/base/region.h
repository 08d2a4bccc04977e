// The one rectangle: of posts in a world, or of pixels in a picture.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace tsbm {

struct Region {
  std::int64_t col0 = 0;
  std::int64_t row0 = 0;
  std::int64_t cols = 0;
  std::int64_t rows = 0;

  /// Up to but not including `right` and `bottom`. All zeros if that leaves nothing.
  static constexpr Region Between(std::int64_t left, std::int64_t top, std::int64_t right,
                                  std::int64_t bottom) {
    return left < right && top < bottom ? Region{left, top, right - left, bottom - top} : Region{};
  }

  constexpr std::int64_t Right() const { return col0 + cols; }
  constexpr std::int64_t Bottom() const { return row0 + rows; }
  constexpr bool Empty() const { return cols <= 0 || rows <= 0; }
  constexpr std::size_t Area() const { return static_cast<std::size_t>(cols * rows); }
  constexpr bool Contains(const Region& b) const {
    return col0 <= b.col0 && row0 <= b.row0 && b.Right() <= Right() && b.Bottom() <= Bottom();
  }
  constexpr bool Meets(const Region& b) const { return !(*this & b).Empty(); }
  constexpr Region Grown(std::int64_t by) const {
    return {col0 - by, row0 - by, cols + 2 * by, rows + 2 * by};
  }
  /// The part of `bounds` that is nearest to this region. It is never empty.
  constexpr Region ClampedTo(const Region& bounds) const {
    return Between(std::clamp(col0, bounds.col0, bounds.Right() - 1),
                   std::clamp(row0, bounds.row0, bounds.Bottom() - 1),
                   std::clamp(Right(), bounds.col0 + 1, bounds.Right()),
                   std::clamp(Bottom(), bounds.row0 + 1, bounds.Bottom()));
  }

  /// The overlap.
  friend constexpr Region operator&(const Region& a, const Region& b) {
    return Between((std::max)(a.col0, b.col0), (std::max)(a.row0, b.row0),
                   (std::min)(a.Right(), b.Right()), (std::min)(a.Bottom(), b.Bottom()));
  }
  /// The least region around both.
  friend constexpr Region operator|(const Region& a, const Region& b) {
    if (a.Empty() || b.Empty()) return a.Empty() ? b : a;
    return Between((std::min)(a.col0, b.col0), (std::min)(a.row0, b.row0),
                   (std::max)(a.Right(), b.Right()), (std::max)(a.Bottom(), b.Bottom()));
  }
  friend bool operator==(const Region&, const Region&) = default;
};

using PostRect = Region;
using PostRegion = Region;

}  // namespace tsbm
