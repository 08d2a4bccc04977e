// Which segment of a path each post belongs to. Each segment offers itself to the posts beside it
// and in the wedge at its end, and a post keeps the offer with the least r.
#pragma once

#include <vector>

#include "tsbm/brush/detail/exact_math.h"
#include "tsbm/terrain/shapes/shape.h"

namespace tsbm::detail {

inline constexpr std::int32_t kRim = 1 << 24;  ///< The r of a path's edge.

/// A segment, as the arithmetic wants it.
struct Leg {
  Region box;
  WorldPoint from;
  WorldPoint to;
  std::int64_t ux = 0, uy = 0;  // Its direction, in Q30.
  std::int64_t length = 0;      // In millimetres, with 30 bits of fraction.
  std::int64_t half_side[2] = {};
  std::int64_t strength[2] = {};
  std::int64_t amount[2] = {};
  Ratio per_length = {};  // To Q30.
  Ratio per_half = {};    // To r, where the half-side does not change.
  bool graded = false;    // The strength or the amount changes along it.
  // Whether a post behind its start, or beyond its end, may be nearer to it than to its
  // neighbour.
  bool cap[2] = {true, true};
  // On a curve, in Q16: half the sine of the turn at each end, and the half-side's growth.
  std::int64_t mitre[2] = {};
  std::int64_t flare = 0;
};

/// The best claim so far at each post.
struct Claims {
  std::int32_t nearest[kWorldTilePosts];  // r, in Q24.
  std::int32_t along[kWorldTilePosts];    // In Q30.
  std::uint32_t segment[kWorldTilePosts];
};

class Legs {
 public:
  /// The legs of a curve meet along mitres.
  explicit Legs(std::int64_t cell_mm, bool curved = false) : cell_(cell_mm), curved_(curved) {}

  /// `length` is the distance between the segment's ends. The caller fills in the amounts.
  Leg& Add(const Segment& run, const Span& span, std::int64_t length);
  const Leg& operator[](std::size_t index) const { return legs_[index]; }
  /// For a box within one tile.
  void Offer(std::size_t index, const Region& box, Claims& scratch) const;

 private:
  std::int64_t cell_;
  bool curved_;
  std::vector<Leg> legs_;
};

}  // namespace tsbm::detail
