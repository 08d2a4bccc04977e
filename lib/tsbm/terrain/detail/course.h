// Where an edit goes: its straight runs, and the dabs along them. Points arrive one at a time, in a
// replay as from a pen, which is why the two agree.
#pragma once

#include <cstdint>
#include <vector>

#include "tsbm/brush/detail/exact_math.h"
#include "tsbm/terrain/detail/grid.h"

namespace tsbm::detail {

/// A point of an edit, with what it takes from the brush filled in.
struct Knot {
  WorldPoint at;
  std::int64_t half_side = 0;
  std::int64_t strength = 0;
  EditAmount amount;
  WorldPoint ground_at;  ///< Where `amount` reads the ground, if it does.
};

/// The way from one point to the next. Distances are millimetres with 20 bits of fraction.
struct Span {
  Knot from;
  Knot to;
  std::int64_t length = 0;

  /// What changes from `a` to `b` over the span is this, so far along it.
  std::int64_t Between(std::int64_t a, std::int64_t b, std::int64_t along) const {
    return a == b || along == 0 ? a : a + RoundRatio(b - a, along, length);
  }
};

/// A straight piece of a span, or a spot.
struct Run {
  std::size_t span = 0;
  WorldPoint from;
  WorldPoint to;
  std::int64_t start = 0;  ///< Along the span.
  std::int64_t length = 0;
  std::uint32_t heading = 0;
  std::int64_t dabs = 0;
  std::int64_t first_dab = 0;  ///< How far along the run it is.
  std::uint64_t number = 0;    ///< Of that dab. Those of a resting pen count down from -1.
  bool resting = false;
};

struct Dab {
  WorldPoint centre;
  Brush brush;
  std::uint32_t strength = 0;
  const Span* span = nullptr;
  std::int64_t along = 0;
};

/// Dabs that are asked about together.
struct Bunch {
  Box box;                     ///< Around all that they touch.
  std::int64_t dabs = 0;       ///< Or 0, if chance may drop some.
  const Span* span = nullptr;  ///< Null for a scatter, whose dabs read only the ground under them.
};

/// What a course would take, in the terms of EditCost.
struct Estimate {
  Box extent;  ///< Around all that it may change, and the ground that it may read.
  double dabs = 0;
  double dabs_inside = 0;  ///< Those that may reach the bounds.
  double work = 0;
  double tiles = 0;
};

class Course {
 public:
  /// All that is carried from point to point. Putting a copy back undoes the points since.
  struct Pen {
    bool down = false;
    Knot tip;  // The last point.
    std::uint32_t heading = 0;
    // A curve's span waits for the point after it. `earlier` is the point before, or its start.
    bool waiting = false;
    Span span;
    WorldPoint earlier;
    std::int64_t next_dab = 0;
    std::uint64_t dabs = 0;
    std::uint64_t rests = 0;
    bool moved = false;
  };

  /// The edit has been checked, and outlives the course. Its points are not yet added.
  void Start(const Edit& edit, std::int64_t cell_mm);
  void Add(const EditPoint& point);
  void Rest(std::uint32_t dabs);
  void Finish();
  /// Forgets the runs so far, once they have been dealt with.
  void Clear();
  /// Starts, adds every point and finishes. After each stretch, `deal` says whether to go on, and
  /// the stretch is cleared. A path is one stretch.
  template <typename Deal>
  bool Follow(const Edit& edit, std::int64_t cell_mm, Deal deal) {
    Start(edit, cell_mm);
    for (const EditPoint& point : edit.points) {
      Add(point);
      if (edit.kind != EditKind::kStroke) continue;
      if (!deal()) return false;
      Clear();
    }
    Finish();
    return deal();
  }

  const Edit& Source() const { return *edit_; }
  /// Adds the runs, or a finished scatter, as far as they reach `bounds`.
  void AddTo(Estimate& estimate, const Box& bounds) const;
  /// Around the posts within the reach of a brush so large, anywhere from `a` to `b`.
  Box Around(WorldPoint a, WorldPoint b, std::int64_t half_side, bool jittered = true) const;
  /// The post whose height is the ground there, which may lie outside the world.
  Box NearestPost(WorldPoint point) const;

  /// Visits, in order or in reverse, at least the dabs of each bunch that `wanted` says yes to.
  /// It asks as it goes, and passes over the rest in time that hardly grows with their number.
  template <typename Want, typename Visit>
  bool ForEachDab(bool reverse, Want wanted, Visit visit) const {
    if (edit_->kind == EditKind::kScatter) return ForEachSquare(reverse, wanted, visit);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const Run& run = runs[reverse ? runs.size() - 1 - i : i];
      const auto touch = [&](std::int64_t first, std::int64_t last) {
        return wanted(Bunch{Around(Place(run, first), Place(run, last), Widest(run)),
                            last - first + 1, &spans[run.span]});
      };
      const auto lay = [&](std::int64_t index) { return visit(DabOn(run, index)); };
      if (!Bisect(0, run.dabs, reverse, touch, lay)) return false;
    }
    return true;
  }

  /// For a path: visits boxes that together cover a run, each if it is wanted.
  template <typename Want, typename Visit>
  bool ForEachStretch(const Run& run, Want wanted, Visit visit) const {
    const std::int64_t parts = (run.length >> 20) / (std::max)(32 * cell_, Widest(run)) + 1;
    const auto box = [&](std::int64_t first, std::int64_t last) {
      return Around(PointOn(run, first, parts), PointOn(run, last + 1, parts), Widest(run));
    };
    return Bisect(
        0, parts, false, [&](std::int64_t a, std::int64_t b) { return wanted(box(a, b)); },
        [&](std::int64_t i) { return visit(box(i, i)); });
  }

  Pen pen;
  std::vector<Span> spans;
  std::vector<Run> runs;

 private:
  template <typename Touch, typename Visit>
  static bool Bisect(std::int64_t begin, std::int64_t end, bool reverse, const Touch& touch,
                     const Visit& visit) {
    if (begin == end || !touch(begin, end - 1)) return true;
    if (end - begin == 1) return visit(begin);
    const std::int64_t middle = begin + (end - begin) / 2;
    return Bisect(reverse ? middle : begin, reverse ? end : middle, reverse, touch, visit) &&
           Bisect(reverse ? begin : middle, reverse ? middle : end, reverse, touch, visit);
  }

  template <typename Want, typename Visit>
  bool ForEachSquare(bool reverse, Want& wanted, Visit& visit) const {
    const auto touch = [&](std::int64_t x0, std::int64_t y0, std::int64_t x1, std::int64_t y1) {
      const bool whole = x1 + 1 < squares_.x1 && y1 + 1 < squares_.y1 && y0 == y1;
      return wanted(
          Bunch{Around(Corner(x0, y0), Corner(x1 + 1, y1 + 1), edit_->brush.shape.HalfSide_mm),
                whole ? x1 - x0 + 1 : 0});
    };
    const auto row = [&](std::int64_t y) {
      const auto lay = [&](std::int64_t x) {
        Span spot;
        const std::optional<Dab> dab = DabIn(x, y, spot);
        return !dab || visit(*dab);
      };
      return Bisect(
          0, squares_.x1, reverse, [&](auto a, auto b) { return touch(a, y, b, y); }, lay);
    };
    return Bisect(
        0, squares_.y1, reverse, [&](auto a, auto b) { return touch(0, a, squares_.x1 - 1, b); },
        row);
  }

  static WorldPoint PointOn(const Run& run, std::int64_t along, std::int64_t length);
  Knot KnotOf(const EditPoint& point) const;
  void Spot(std::int64_t dabs, std::uint64_t number, bool resting);
  void Straight(WorldPoint from, WorldPoint to);
  void Bend(WorldPoint later);
  std::int64_t Widest(const Run& run) const;
  std::int64_t Along(const Run& run, std::int64_t index) const;
  WorldPoint Place(const Run& run, std::int64_t index) const;
  Dab DabOn(const Run& run, std::int64_t index) const;
  WorldPoint Corner(std::int64_t x, std::int64_t y) const;
  std::optional<Dab> DabIn(std::int64_t x, std::int64_t y, Span& spot) const;

  const Edit* edit_ = nullptr;
  std::int64_t cell_ = 0;
  Box squares_;  // Of a scatter, once it is finished.
};

/// How far from a post the brush reads others: the radius of smoothing, in posts, or 0.
inline std::int64_t SmoothingRadius(const EditBrush& brush, std::int64_t cell_mm) {
  return brush.mode == EditMode::kSmooth ? (std::max<std::int64_t>)(brush.radius_mm / cell_mm, 1)
                                         : 0;
}

}  // namespace tsbm::detail
