// One sweep along a way, for roads, ramps and rivers.
#include <algorithm>
#include <cmath>
#include <utility>

#include "tsbm/terrain/shapes/bank.h"
#include "tsbm/terrain/shapes/legs.h"
#include "tsbm/terrain/shapes/outline.h"

namespace tsbm::detail {
namespace {

constexpr std::int64_t kWarpSlack = 4;  // Millimetres, for rounding.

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
  template <typename Deal>
  void Trace(Deal deal);
  bool IsSurveyed() const { return edit_.grade != 0 || edit_.brush.bank != 0 || edit_.even; }
  // A warp moves only the distances. Values come from the way as it was drawn, where the nearest
  // place does not leap from bend to bend. A grade's and a bank's levels belong to the moved way.
  bool IsRagged() const {
    return edit_.brush.warp_mm != 0 && edit_.grade == 0 && edit_.brush.bank == 0;
  }
  std::int64_t WidestOfAll() const;

  const Edit& edit_;
  const WorldSpec& spec_;
  std::int64_t cell_;
  Way way_;
  Legs legs_{cell_};
  BoxTree tree_;
  std::optional<Bank> bank_;
  std::optional<Outline> ragged_;
  std::int64_t unit_ = 0;  // Of its distances.
};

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

  const bool moved = edit_.grade != 0 && edit_.brush.warp_mm != 0;
  legs_ = Legs(cell_, edit_.curve && way_.spans.size() > 1 && !moved);
  std::vector<Region> boxes;
  for (const Segment& segment : edit_.grade != 0 ? pieces : way_.segments) {
    // A piece keeps the length that it had along its span, though it may have been moved.
    Leg& leg = legs_.Add(segment, way_.spans[segment.span],
                         edit_.grade == 0 ? segment.length : Length(segment.to - segment.from));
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
      leg.amount[end] = edit_.grade != 0 ? stations[boxes.size() - 1 + end].level
                                         : sink.AmountAt(way_.spans[segment.span],
                                                         segment.start + end * segment.length);
    }
    leg.graded = leg.amount[0] != leg.amount[1] || leg.strength[0] != leg.strength[1] ||
                 (ragged_ && leg.half_side[0] != leg.half_side[1]);
  }
  if (sink.has_ground) tree_ = BoxTree(std::move(boxes));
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
  tree_.ForEachMeeting(box, [&](std::size_t index) { legs_.Offer(index, box, scratch); });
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
  if ((edit.grade != 0 || brush.bank != 0 || brush.warp_mm != 0) &&
      spec.cell_mm > kMostSurveyedCell) {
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
