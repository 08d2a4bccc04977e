// The way through an edit's points, straight or curved, as segments. Points arrive one at a time,
// in a replay as from a pen, which is why the two agree.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tsbm/brush/detail/exact_math.h"
#include "tsbm/terrain/edit.h"

namespace tsbm::detail {

inline WorldPoint operator+(WorldPoint a, WorldPoint b) {
  return {a.x_mm + b.x_mm, a.y_mm + b.y_mm};
}
inline WorldPoint operator-(WorldPoint a, WorldPoint b) {
  return {a.x_mm - b.x_mm, a.y_mm - b.y_mm};
}
/// In millimetres with 20 bits of fraction, as all distances along a way are.
inline std::int64_t Length(WorldPoint way) { return LengthOf(way.x_mm, way.y_mm); }
inline WorldPoint Scaled(WorldPoint way, std::int64_t times, std::int64_t over) {
  return {RoundRatio(way.x_mm, times, over), RoundRatio(way.y_mm, times, over)};
}

/// A point of an edit, with what it takes from the brush filled in.
struct Knot {
  static Knot Of(const EditPoint& point, const EditBrush& brush) {
    return {point.at,
            point.half_side_mm.value_or(brush.shape.HalfSide_mm),
            point.strength.value_or(brush.strength),
            point.amount.value_or(brush.amount),
            point.at,
            point.amount.has_value()};
  }

  WorldPoint at;
  std::int64_t half_side = 0;
  std::int64_t strength = 0;
  EditAmount amount;
  WorldPoint ground_at;  ///< Where `amount` reads the ground, if it does.
  bool pinned = false;   ///< The amount is the point's own.
};

/// The way from one point to the next.
struct Span {
  Knot from;
  Knot to;
  std::int64_t length = 0;

  /// What changes from `a` to `b` over the span is this, so far along it.
  std::int64_t Between(std::int64_t a, std::int64_t b, std::int64_t along) const {
    return a == b || along == 0 ? a : a + RoundRatio(b - a, along, length);
  }
  std::int64_t HalfSideAt(std::int64_t along) const {
    return Between(from.half_side, to.half_side, along);
  }
  std::int64_t StrengthAt(std::int64_t along) const {
    return Between(from.strength, to.strength, along);
  }
};

/// A straight piece of a span, or a spot.
struct Segment {
  std::size_t span = 0;
  WorldPoint from;
  WorldPoint to;
  std::int64_t start = 0;  ///< Along the span.
  std::int64_t length = 0;
};

class Way {
 public:
  /// All that is carried from point to point. Putting a copy back undoes the points since.
  struct Pen {
    bool down = false;
    bool moved = false;
    Knot tip;  // The last point.
    // A curve's span waits for the point after it. `earlier` is the point before, or its start.
    bool waiting = false;
    Span span;
    WorldPoint earlier;
    // On a closed way: the places after and before its first.
    std::optional<WorldPoint> second;
    std::optional<WorldPoint> last;
  };

  Way(bool curve, std::int64_t cell_mm) : curve_(curve), cell_(cell_mm) {}

  /// Starts again, for a way through these points. If it is closed, the caller adds the first point
  /// once more at the end.
  void Start(std::span<const EditPoint> points, bool closed);
  void Add(const Knot& knot);
  void Finish();
  /// Adds a segment of no length, at the last point.
  void AddSpot();
  /// Forgets the segments so far, once they have been dealt with.
  void Clear();

  std::int64_t Widest(const Segment& segment) const {
    const Span& span = spans[segment.span];
    return (std::max)(span.HalfSideAt(segment.start),
                      span.HalfSideAt(segment.start + segment.length));
  }

  Pen pen;
  std::vector<Span> spans;
  std::vector<Segment> segments;

 private:
  void Straight(WorldPoint from, WorldPoint to);
  void Bend(WorldPoint later);

  bool curve_;
  std::int64_t cell_;
};

}  // namespace tsbm::detail
