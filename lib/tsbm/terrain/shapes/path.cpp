// A path's weights. Each segment offers itself to the posts beside it and in the wedge at its end,
// and a post keeps the offer with the least r. Doubles only narrow down which posts are asked.
#include <algorithm>
#include <cmath>
#include <utility>

#include "tsbm/terrain/shapes/bank.h"
#include "tsbm/terrain/shapes/outline.h"

namespace tsbm::detail {
namespace {

constexpr std::int32_t kRim = 1 << 24;
constexpr std::int64_t kWholeWay = 1 << 30;
constexpr std::int64_t kWarpSlack = 4;  // Millimetres, for rounding.
constexpr std::int64_t kMostFlare = 4 << 16;

// The columns of a row for which low <= at + column * by_column + row * by_row <= high.
class Band {
 public:
  Band(double at, double by_column, double by_row, double low, double high) {
    if (std::abs(by_column) <= 1e-6 * std::abs(by_row)) return;
    first_ = ((by_column > 0 ? low : high) - at) / by_column;
    last_ = ((by_column > 0 ? high : low) - at) / by_column;
    slope_ = -by_row / by_column;
  }

  double First(double row) const { return first_ + row * slope_; }
  double Last(double row) const { return last_ + row * slope_; }

 private:
  double first_ = -1e18;
  double last_ = 1e18;
  double slope_ = 0;
};

std::int64_t Partway(const std::int64_t (&ends)[2], std::int64_t along) {
  return ends[0] + (((ends[1] - ends[0]) * (along >> 2) + (1 << 27)) >> 28);
}

class Path final : public Shape {
 public:
  Path(const Edit& edit, const WorldSpec& spec)
      : edit_(edit), spec_(spec), cell_(spec.cell_mm), way_(edit.curve, cell_) {}

  void Measure(Estimate& estimate) override;
  void Lay(Sink& sink) override;
  std::optional<std::int64_t> Weigh(const SweepPiece& piece) const override;

 private:
  // A segment, as the arithmetic wants it.
  struct Leg {
    Region box;
    WorldPoint from;
    WorldPoint to;
    std::int64_t ux = 0, uy = 0;  // Its direction, in Q30.
    std::int64_t length = 0;      // In millimetres, with 30 bits of fraction.
    std::int64_t half_side[2] = {};
    std::int64_t strength[2] = {};
    std::int64_t amount[2] = {};
    bool graded = false;  // The strength or the amount changes along it.
    // Whether a post behind its start, or beyond its end, may be nearer to it than to its
    // neighbour.
    bool cap[2] = {true, true};
    // On a curve, in Q16: half the sine of the turn at each end, and the half-side's growth.
    std::int64_t mitre[2] = {};
    std::int64_t flare = 0;
  };
  // The best claim so far at each post.
  struct Claims {
    std::int32_t nearest[kWorldTilePosts];  // r, in Q24.
    std::int32_t along[kWorldTilePosts];    // In Q30.
    std::uint32_t segment[kWorldTilePosts];
  };
  struct Foot;
  struct Claim {
    std::int64_t r = INT64_MAX;
    std::int64_t along = 0;
  };

  // Of the post that lies so far from the segment's start.
  static Claim ClaimOnLine(const Leg& s, const Leg& next, std::int64_t px, std::int64_t py,
                           std::int64_t to_beat);
  static Claim ClaimOnCurve(const Leg& s, const Leg& next, std::int64_t px, std::int64_t py);

  template <typename Deal>
  void Trace(Deal deal);
  bool IsSurveyed() const { return edit_.grade != 0 || edit_.brush.bank != 0 || edit_.even; }
  // A warp moves only the distances. Values come from the way as it was drawn, where the nearest
  // place does not leap from bend to bend. A grade's and a bank's levels belong to the moved way.
  bool IsRagged() const {
    return edit_.brush.warp_mm != 0 && edit_.grade == 0 && edit_.brush.bank == 0;
  }
  std::int64_t WidestOfAll() const;
  void AddLeg(const Segment& run);
  void Offer(std::size_t index, const Region& box, Claims& scratch) const;

  const Edit& edit_;
  const WorldSpec& spec_;
  std::int64_t cell_;
  Way way_;
  bool curved_ = false;
  std::vector<Leg> legs_;
  BoxTree tree_;
  std::optional<Bank> bank_;
  std::optional<Outline> ragged_;
  std::int64_t unit_ = 0;  // Of its distances.
};

// Where a post stands beside a segment of a curve, in millimetres with 16 bits of fraction.
struct Path::Foot {
  Foot(const Leg& s, std::int64_t px, std::int64_t py)
      : forward((px * s.ux + py * s.uy) >> 14), side((py * s.ux - px * s.uy) >> 14), at(forward) {}

  // Where the half-side grows, r is least some way on from the projection.
  void Lean(const Leg& s) {
    if (s.flare == 0) return;
    const std::int64_t pull = TimesShare(std::abs(side), s.flare);
    const std::int64_t half = (s.half_side[0] << 16) + TimesShare(forward, s.flare);
    constexpr std::int64_t kAllTheWay = std::int64_t{1} << 50;
    at += half > std::abs(pull) >> 4 ? RoundRatio(pull, std::abs(side), half)
          : s.flare > 0              ? kAllTheWay
                                     : -kAllTheWay;
  }
  std::int64_t PastStart(const Leg& s) const { return at - TimesShare(side, s.mitre[0]); }
  std::int64_t PastEnd(const Leg& s) const {
    return at + TimesShare(side, s.mitre[1]) - (s.length >> 14);
  }

  // The most that Lean moves the foot of a post that is within `reach` of the segment.
  static double MostLean(const Leg& s, double reach) {
    const double flare = std::abs(static_cast<double>(s.flare)) * 0x1p-16;
    const double half = static_cast<double>(std::ranges::min(s.half_side)) - flare * reach - 2 -
                        static_cast<double>(s.length) * 0x1p-46;
    return half > flare * reach ? reach * flare * reach / half : reach;
  }

  std::int64_t forward;
  std::int64_t side;
  std::int64_t at;
};

inline Path::Claim Path::ClaimOnLine(const Leg& s, const Leg& next, std::int64_t px,
                                     std::int64_t py, std::int64_t to_beat) {
  const std::int64_t forward = px * s.ux + py * s.uy;
  if (forward >= 0 && forward <= s.length) {
    const std::int64_t growth = s.half_side[1] - s.half_side[0];
    const bool varies = forward != 0 && (s.graded || growth != 0);
    const std::int64_t along = varies ? RoundRatio(forward, kWholeWay, s.length) : 0;
    const std::int64_t half = (s.half_side[0] << 30) + growth * along;
    const std::int64_t sideways = std::abs(px * s.uy - py * s.ux);
    return sideways > 2 * half ? Claim{} : Claim{RoundRatio(sideways, kRim, half), along};
  }
  const int end = forward < 0 ? 0 : 1;
  const std::int64_t dx = px - end * (s.to.x_mm - s.from.x_mm);
  const std::int64_t dy = py - end * (s.to.y_mm - s.from.y_mm);
  const std::int64_t half = s.half_side[end];
  if (std::max(std::abs(dx), std::abs(dy)) > half) return {};
  if (!s.cap[end] && (end == 0 || dx * next.ux + dy * next.uy >= 0)) return {};
  const std::int64_t square = dx * dx + dy * dy;
  const double bar = static_cast<double>((to_beat + 1) * half) * 0x1p-24;
  if (square > half * half || static_cast<double>(square) > bar * bar) return {};
  return {FloorRoot(RoundRatio(square, std::int64_t{kRim} * kRim, half * half)), end * kWholeWay};
}

// Neighbours meet along mitres, and `along` runs from one mitre to the next. A plain projection
// would stall or jump at each corner, and leave ribs across a graded road.
inline Path::Claim Path::ClaimOnCurve(const Leg& s, const Leg& next, std::int64_t px,
                                      std::int64_t py) {
  Foot foot(s, px, py);
  const std::int64_t length = s.length >> 14;
  // Posts that are surely too far are left early, which keeps the products within 64 bits.
  const std::int64_t reach = std::max(s.half_side[0], s.half_side[1]) * 65537;
  if (std::max({std::abs(foot.side), -foot.forward, foot.forward - length}) > reach) return {};
  foot.Lean(s);
  const std::int64_t at = std::clamp<std::int64_t>(foot.at, 0, length);
  const std::int64_t ahead = foot.forward - at;
  if (std::abs(ahead) > reach) return {};

  const std::int64_t start = foot.PastStart(s);
  const std::int64_t end = foot.PastEnd(s);
  const auto before_next = [&] {
    Foot beyond(next, px - (s.to.x_mm - s.from.x_mm), py - (s.to.y_mm - s.from.y_mm));
    beyond.Lean(next);
    return beyond.PastStart(next) < 0;
  };
  std::int64_t along = 0;
  if (start >= 0 && end < 0) {
    if (s.graded) along = RoundRatio(start, kWholeWay, start - end);
  } else if (end >= 0 && (s.cap[1] || before_next())) {
    along = kWholeWay;
  } else if (start >= 0 || !s.cap[0]) {
    return {};
  }

  std::int64_t half = s.half_side[0] << 30;
  if (s.half_side[1] != s.half_side[0]) {
    half += (s.half_side[1] - s.half_side[0]) * RoundRatio(at, kWholeWay, length);
    if (std::max(std::abs(ahead), std::abs(foot.side)) > half >> 13) return {};
  }
  const std::int64_t y = RoundRatio(std::abs(foot.side), std::int64_t{kRim} << 14, half);
  if (ahead == 0) return {y, along};
  const std::int64_t x = RoundRatio(ahead, std::int64_t{kRim} << 14, half);
  return {FloorRoot(x * x + y * y), along};
}

// Calls `deal`, which says whether to go on, after each point and at the end.
template <typename Deal>
void Path::Trace(Deal deal) {
  const std::vector<EditPoint>& points = edit_.points;
  way_.Start(points, edit_.closed);
  for (std::size_t i = 0; i < points.size() + (edit_.closed ? 1 : 0); ++i) {
    way_.Add(Knot::Of(points[i % points.size()], edit_.brush));
    if (!deal()) return;
  }
  way_.Finish();
  if (!way_.pen.moved) way_.AddSpot();
  deal();
}

void Path::Measure(Estimate& estimate) {
  const EditBrush& brush = edit_.brush;
  const std::int64_t margin = brush.bank != 0 ? brush.reach_mm : 0;
  const double per_piece = 1024 + (brush.warp_mm != 0 ? Warp::kWorkOfAMove : 0);
  // Each piece of a bank claims all its reach, and so may one that a warp has turned.
  const bool crowded = brush.bank != 0 || (edit_.grade != 0 && brush.warp_mm != 0);
  estimate.work_a_post += IsRagged() ? 40 : 24;  // To find the nearest segment.
  if (IsRagged()) Outline(edit_, cell_, edit_.closed).Measure(estimate, WidestOfAll());
  Trace([&] {
    for (const Segment& segment : way_.segments) {
      const std::int64_t reach =
          way_.Widest(segment) + margin + (brush.warp_mm != 0 ? brush.warp_mm + kWarpSlack : 0);
      const double pieces = IsSurveyed() ? Real((segment.length >> 20) / cell_ + 1) : 1;
      estimate.extent = estimate.extent | Around(segment.from, segment.to, reach, cell_);
      estimate.segments += pieces;
      estimate.work +=
          per_piece * pieces + (brush.bank != 0 ? 64 * pieces * Real(reach / cell_) : 0);
      const Region swept = Around({}, {}, reach, cell_);
      const double share = ShareWithin(segment, estimate.bounds.Grown(swept.Right()), cell_);
      if (share < 0) continue;
      const double side = Real(swept.cols);
      const double squares = 1 + Real(segment.length >> 20) / Real(cell_) * share / side;
      estimate.AddPasses(squares + (crowded ? pieces * share / 2 : 0), side,
                         squares * estimate.TilesUnder(side, side));
      estimate.work += 32 * pieces * share * side * estimate.TilesUnder(side, 0);
    }
    way_.Clear();
    return !estimate.IsOver();
  });
}

std::int64_t Path::WidestOfAll() const {
  std::int64_t widest = cell_;
  for (const EditPoint& point : edit_.points)
    widest = std::max(widest, Knot::Of(point, edit_.brush).half_side);
  return widest;
}

void Path::Lay(Sink& sink) {
  Trace([] { return true; });
  const std::vector<Segment> pieces =
      IsSurveyed() ? Recut(way_, edit_, cell_) : std::vector<Segment>();
  const std::vector<Station> stations =
      IsSurveyed() ? Survey(way_, pieces, edit_, spec_, sink) : std::vector<Station>();
  if (!sink.status) return;
  if (edit_.brush.bank != 0) {
    bank_.emplace(stations, edit_.brush, spec_);
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (!sink.status || !sink.Wants({bank_->BoxOf(i)})) continue;
      sink.Cover(bank_->BoxOf(i));
      if (sink.has_ground) bank_->Steepen(i);
    }
    return;
  }
  if (IsRagged() && way_.pen.moved) {
    unit_ = WidestOfAll();
    if (sink.has_ground) ragged_.emplace(edit_, cell_, edit_.closed).Trace(&sink, unit_);
    for (Span& span : way_.spans) {
      for (Knot* knot : {&span.from, &span.to}) knot->half_side += edit_.brush.warp_mm + kWarpSlack;
    }
  } else if (IsRagged()) {
    way_.segments = Recut(way_, edit_, cell_);
  }

  curved_ = edit_.curve && way_.spans.size() > 1 && (edit_.grade == 0 || edit_.brush.warp_mm == 0);
  legs_.clear();
  std::vector<Region> boxes;
  for (const Segment& segment : edit_.grade != 0 ? pieces : way_.segments) {
    AddLeg(segment);
    Leg& leg = legs_.back();
    boxes.push_back(leg.box);
    const std::int64_t widest = way_.Widest(segment);
    const std::int64_t parts = (leg.length >> 30) / std::max(32 * cell_, widest) + 1;
    const auto stretch = [&](std::int64_t first, std::int64_t last) {
      const auto at = [&](std::int64_t i) {
        return segment.from + Scaled(segment.to - segment.from, i, parts);
      };
      return Bunch{Around(at(first), at(last + 1), widest, cell_)};
    };
    bool wanted = false;
    sink.Bisect(0, parts, stretch, [&](std::int64_t i) {
      sink.Cover(stretch(i, i).box);
      wanted = true;
    });
    for (int end = 0; wanted && end < 2; ++end) {
      leg.amount[end] = edit_.grade != 0 ? stations[legs_.size() - 1 + end].level
                                         : sink.AmountAt(way_.spans[segment.span],
                                                         segment.start + end * segment.length);
    }
    leg.graded = leg.amount[0] != leg.amount[1] || leg.strength[0] != leg.strength[1] ||
                 (ragged_ && leg.half_side[0] != leg.half_side[1]);
  }
  if (sink.has_ground) tree_ = BoxTree(std::move(boxes));
}

void Path::AddLeg(const Segment& run) {
  const Span& span = way_.spans[run.span];
  const std::int64_t dx = run.to.x_mm - run.from.x_mm;
  const std::int64_t dy = run.to.y_mm - run.from.y_mm;
  Leg segment{.from = run.from, .to = run.to, .ux = kWholeWay};
  // A piece keeps the length that it had along its span, though it may have been moved.
  if (const std::int64_t length = edit_.grade == 0 ? run.length : LengthOf(dx, dy); length != 0) {
    segment.ux = RoundRatio(dx, kWholeWay << 20, length);
    segment.uy = RoundRatio(dy, kWholeWay << 20, length);
    segment.length = dx * segment.ux + dy * segment.uy;
  }
  for (const int end : {0, 1}) {
    const std::int64_t along = run.start + end * run.length;
    segment.half_side[end] = span.HalfSideAt(along);
    segment.strength[end] = span.StrengthAt(along);
  }
  segment.box = Around(run.from, run.to, std::ranges::max(segment.half_side), cell_);
  if (curved_) {
    const std::int64_t growth = span.to.half_side - span.from.half_side;
    segment.flare =
        std::clamp(RoundRatio(growth, std::int64_t{1} << 36, span.length), -kMostFlare, kMostFlare);
  }
  if (curved_ && !legs_.empty()) {
    Leg& previous = legs_.back();
    previous.cap[1] = segment.cap[0] = previous.half_side[1] != segment.half_side[0];
    previous.mitre[1] = segment.mitre[0] =
        RoundShift(previous.ux * segment.uy - previous.uy * segment.ux, 45);
  } else if (!legs_.empty()) {
    Leg& previous = legs_.back();
    previous.cap[1] = std::ranges::min(segment.half_side) < previous.half_side[1];
    segment.cap[0] = std::ranges::min(previous.half_side) < segment.half_side[0];
  }

  legs_.push_back(segment);
}

void Path::Offer(std::size_t index, const Region& box, Claims& scratch) const {
  const Leg& s = legs_[index];
  const Region part = box & s.box;
  if (part.Empty()) return;
  const Leg& next = legs_[std::min(index + 1, legs_.size() - 1)];

  const double widest = Real(std::ranges::max(s.half_side));
  const double turn = std::abs(Real(s.ux * next.uy - s.uy * next.ux)) * 0x1p-60;
  const bool whole_end = s.cap[1] || s.ux * next.ux + s.uy * next.uy <= 0;
  const double ux = Real(s.ux) * 0x1p-30;
  const double uy = Real(s.uy) * 0x1p-30;
  // For rounding, and since a tiny segment's direction is not quite of unit length.
  const double slack = 2 + widest * 1e-5 + Real(cell_) * 1e-9;
  double before = 0;
  double beyond = widest * turn;
  if (curved_) {
    const double reach = widest * (1 + turn) + slack;
    const auto lean = [&](const Leg& of, std::int64_t way) {
      return of.flare * way > 0 ? Foot::MostLean(of, reach) : 0;
    };
    before = reach * Real(std::abs(s.mitre[0])) * 0x1p-16 + lean(s, 1);
    beyond = reach * (1.5 * turn + 0x1p-16) + std::max(lean(s, -1), lean(next, -1));
  }
  const std::int64_t left = part.col0 * cell_ - s.from.x_mm;
  const std::int64_t top = part.row0 * cell_ - s.from.y_mm;
  const double step_x = ux * Real(cell_);
  const double step_y = uy * Real(cell_);
  const double last_column = Real(part.cols - 1);
  const double last_row = Real(part.rows - 1);
  const double side = Real(left) * uy - Real(top) * ux;
  // Most of a long slanting segment's box is far from it.
  if (std::abs(side + (last_column * step_y - last_row * step_x) / 2) >
      (std::abs(last_column * step_y) + std::abs(last_row * step_x)) / 2 + widest + slack) {
    return;
  }
  const Band aside(side, step_y, -step_x, -widest - slack, widest + slack);
  const Band ahead(Real(left) * ux + Real(top) * uy, step_x, step_y,
                   (s.cap[0] ? -widest : -before) - slack,
                   Real(s.length) * 0x1p-30 + (whole_end ? widest : beyond) + slack);

  const auto offer = [&](auto claim_of) {
    for (std::int64_t row = 0; row < part.rows; ++row) {
      const double first = std::max({ahead.First(Real(row)), aside.First(Real(row)), 0.0});
      const double last = std::min({ahead.Last(Real(row)), aside.Last(Real(row)), last_column});
      const std::int64_t py = top + row * cell_;
      if (first > last || std::abs(py) > INT32_MAX) continue;  // The second, if the cell is huge.
      const std::int64_t start = (part.row0 + row - box.row0) * kRow + (part.col0 - box.col0);
      for (auto i = static_cast<std::int64_t>(last); Real(i) >= first; --i) {
        const std::int64_t px = left + i * cell_;
        if (std::abs(px) > INT32_MAX) continue;
        std::int32_t& nearest = scratch.nearest[start + i];
        const Claim claim = claim_of(px, py, nearest);
        if (claim.r >= nearest) continue;
        nearest = static_cast<std::int32_t>(claim.r);
        scratch.along[start + i] = static_cast<std::int32_t>(claim.along);
        scratch.segment[start + i] = static_cast<std::uint32_t>(index);
      }
    }
  };
  if (curved_) {
    offer([&](auto px, auto py, auto) { return ClaimOnCurve(s, next, px, py); });
  } else {
    offer([&](auto px, auto py, auto nearest) { return ClaimOnLine(s, next, px, py, nearest); });
  }
}

std::optional<std::int64_t> Path::Weigh(const SweepPiece& piece) const {
  if (bank_) {
    bank_->Weigh(piece);
    return {};
  }
  const Region& box = piece.box;
  std::int32_t* weights = piece.weights;
  std::int64_t* amounts = piece.amounts;
  if (ragged_) ragged_->FindDistances(box, unit_, piece.scratch, weights);
  Claims& scratch = piece.scratch.As<Claims>();
  std::fill_n(scratch.nearest, box.rows * kRow, kRim + 1);
  tree_.ForEachMeeting(box, [&](std::size_t index) { Offer(index, box, scratch); });
  for (std::int64_t at = 0; ragged_ && at < box.rows * kRow; ++at) {
    if (scratch.nearest[at] > kRim) continue;
    const Leg& leg = legs_[scratch.segment[at]];
    const std::int64_t half_side =
        Partway(leg.half_side, scratch.along[at]) - edit_.brush.warp_mm - kWarpSlack;
    const std::int64_t r = half_side == unit_ ? weights[at] : weights[at] * unit_ / half_side;
    scratch.nearest[at] = static_cast<std::int32_t>(std::min<std::int64_t>(r, kRim + 1));
  }
  std::copy_n(scratch.nearest, box.rows * kRow, weights);
  ApplyFalloff(edit_.brush.shape, weights, box.rows * kRow);
  for (std::int64_t row = 0; row < box.rows; ++row) {
    for (std::int64_t at = row * kRow, end = at + box.cols; at < end; ++at) {
      if (scratch.nearest[at] > kRim) continue;

      const Leg& s = legs_[scratch.segment[at]];
      const std::int64_t along = scratch.along[at];
      weights[at] = static_cast<std::int32_t>(
          TimesShare(weights[at], s.graded ? Partway(s.strength, along) : s.strength[0]));
      amounts[at] = s.graded ? Partway(s.amount, along) : s.amount[0];
    }
  }
  return {};
}

}  // namespace

Status CheckPath(const Edit& edit, const WorldSpec& spec) {
  const EditBrush& brush = edit.brush;
  if (edit.grade != 0) {
    if (Status real = NeedHeights("a grade", spec); !real) return real;
    if (!brush.amount.ground || brush.layer != kHeightLayer)
      return Meaningless(
          "this grade follows the ground, so its brush needs amount=ground, with any offset");
    if (edit.grade == kGradeFall && edit.closed)
      return Meaningless("a closed path cannot fall all the way round");
  }
  if ((edit.grade != 0 || brush.bank != 0 || brush.warp_mm != 0) && spec.cell_mm > 1'000'000) {
    return TooMuch("a grade, a bank or a warp needs a cell of at most 1 km");
  }
  WorldPoint previous = edit.closed ? edit.points.back().at : edit.points.front().at;
  for (const EditPoint& point : edit.points) {
    if (Status near = CheckGap(std::exchange(previous, point.at), point.at); !near) return near;
    if (point.half_side_mm.value_or(edit.brush.shape.HalfSide_mm) > 100'000'000) {
      return TooMuch("a path's half-side is past the limit of 100 km");
    }
    if (point.strength && brush.bank != 0)
      return Meaningless("with a bank, a point has no strength of its own");
    if (point.dabs != 0) return Meaningless("a path has no dabs; dabs=N is for a stroke");
  }
  return {};
}

std::unique_ptr<Shape> MakePath(const Edit& edit, const WorldSpec& spec) {
  return std::make_unique<Path>(edit, spec);
}

}  // namespace tsbm::detail
