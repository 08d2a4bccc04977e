#include "tsbm/terrain/shapes/stroke.h"

#include <cassert>
#include <utility>

#include "tsbm/terrain/shapes/dab.h"

namespace tsbm {

// With 20 bits of fraction the longest segment just fits 62 bits, and a million segments lose under
// a millimetre.
DabSpacer::DabSpacer(WorldPoint start, WorldPoint next, std::int64_t spacing_mm)
    : from_(start),
      to_(next),
      spacing_(spacing_mm << 20),
      length_(start == next ? 0
                            : detail::LengthOf(next.x_mm - start.x_mm, next.y_mm - start.y_mm)) {
  assert(detail::InWorld(start) && spacing_mm > 0 && spacing_mm <= kMaxLengthMm);
}

WorldPoint DabSpacer::Centre(std::int64_t index) const {
  using namespace detail;
  return Along(index) == 0 ? from_ : from_ + Scaled(to_ - from_, Along(index), length_);
}

std::optional<WorldPoint> DabSpacer::Next() {
  if (Left() == 0) return std::nullopt;
  const WorldPoint centre = Centre(0);
  next_ += spacing_;
  return centre;
}

std::int64_t DabSpacer::LineTo(WorldPoint point) {
  const std::int64_t passed = Left();
  next_ = Along(passed) - length_;
  from_ = std::exchange(to_, point);
  length_ = detail::LengthOf(to_.x_mm - from_.x_mm, to_.y_mm - from_.y_mm);
  return passed;
}

namespace detail {

Status CheckStroke(const Edit& edit, const WorldSpec&) {
  if (edit.closed && edit.curve) {
    if (Status near = CheckGap(edit.points.back().at, edit.points.front().at); !near) return near;
  }
  return edit.points.size() > 1 ? CheckLength("the spacing", edit.spacing_mm) : Status{};
}

std::unique_ptr<Shape> MakeStroke(const Edit& edit, const WorldSpec& spec) {
  return std::make_unique<Stroke>(edit, spec.cell_mm, false);
}

void Stroke::Clear() {
  way.Clear();
  runs_.clear();
}

void Stroke::Add(const EditPoint& point) {
  const bool first = !way.pen.down;
  const WorldPoint step = point.at - way.pen.tip.at;
  Knot knot = Knot::Of(point, edit_.brush);
  if (!point.amount) knot.ground_at = edit_.points.front().at;
  way.Add(knot);
  SpaceNewSegments();
  if (edit_.brush.follow) {  // The first dab must wait to see which way the stroke goes.
    if (!first && step != WorldPoint{}) pen.heading = AngleOf(step.x_mm, step.y_mm);
  } else if (first) {
    AddSpot(1, pen.dabs++, false);
    pen.spacer = runs_.back().spacer;
  }
  Rest(point.dabs);
}

void Stroke::Rest(std::uint32_t dabs) {
  if (dabs > 0) AddSpot(dabs, ~pen.rests, true);
  pen.rests += dabs;
}

void Stroke::Finish() {
  way.Finish();
  SpaceNewSegments();
  if (pen.dabs == 0) AddSpot(1, 0, false);
}

void Stroke::AddSpot(std::int64_t dabs, std::uint64_t number, bool resting) {
  way.AddSpot();
  const DabSpacer here(way.pen.tip.at, std::max<std::int64_t>(edit_.spacing_mm, 1));
  runs_.push_back({here, dabs, number, pen.heading, resting});
}

void Stroke::SpaceNewSegments() {
  for (const Segment& segment : std::span(way.segments).subspan(runs_.size())) {
    if (pen.spacer) {
      pen.spacer->LineTo(segment.to);
    } else {
      pen.spacer.emplace(segment.from, segment.to, edit_.spacing_mm);
    }
    const WorldPoint step = segment.to - segment.from;
    runs_.push_back({*pen.spacer, pen.spacer->Left(), pen.dabs,
                     edit_.brush.follow ? AngleOf(step.x_mm, step.y_mm) : 0});
    pen.dabs += runs_.back().dabs;
  }
}

// Calls `deal`, which says whether to go on, with the runs of each point in turn, or with all at
// once.
template <typename Deal>
void Stroke::Follow(bool whole, Deal deal) {
  if (!live_) {
    way.Start(edit_.points, edit_.closed);
    pen = {};
    Clear();
    for (const EditPoint& point : edit_.points) {
      Add(point);
      if (whole) continue;
      if (!deal()) return;
      Clear();
    }
    if (edit_.closed) {
      EditPoint first = edit_.points.front();
      first.dabs = 0;
      Add(first);
    }
    Finish();
  }
  deal();
}

void Stroke::Measure(Estimate& estimate) {
  constexpr double kPerSegment = 256;
  Follow(false, [&] {
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      const Segment& segment = way.segments[i];
      const std::int64_t reach = DabReach(edit_.brush, way.Widest(segment));
      const std::int64_t farthest = reach + edit_.brush.jitter_position_mm;
      const double dabs = Real(runs_[i].dabs);
      estimate.extent = estimate.extent | Around(segment.from, segment.to, farthest, cell_);
      estimate.dabs += dabs;
      estimate.segments += 1;
      estimate.work += kPerSegment;
      const Region swept = Around({}, {}, farthest, cell_);
      const double share = ShareWithin(segment, estimate.bounds.Grown(swept.Right()), cell_);
      if (share < 0) continue;
      const double inside = std::min(dabs, dabs * share + 1);
      const double length = Real(segment.length >> 20) / Real(cell_) * share;
      estimate.dabs_inside += inside;
      estimate.AddPasses(inside, Real(Around({}, {}, reach, cell_).cols),
                         estimate.TilesUnder(Real(swept.cols), Real(swept.cols)) +
                             2 * length / kWorldTileSide * (Real(swept.cols) / kWorldTileSide + 1));
    }
    return !estimate.IsOver();
  });
}

void Stroke::Lay(Sink& sink) {
  Follow(sink.backward, [&] {
    for (std::size_t i = 0; i < runs_.size(); ++i)
      LayRun(sink.backward ? runs_.size() - 1 - i : i, sink);
    return static_cast<bool>(sink.status);
  });
}

void Stroke::LayRun(std::size_t index, Sink& sink) const {
  const EditBrush& brush = edit_.brush;
  const Run& run = runs_[index];
  const Segment& segment = way.segments[index];
  const Span& span = way.spans[segment.span];
  const std::int64_t reach = DabReach(brush, way.Widest(segment));
  const auto centre = [&](std::int64_t i) { return run.spacer.Centre(run.resting ? 0 : i); };
  const auto bunch_of = [&](std::int64_t first, std::int64_t last) {
    return Bunch{Around(centre(first), centre(last), reach + brush.jitter_position_mm, cell_),
                 last - first + 1, 2 * reach / cell_ + 1, &span};
  };
  sink.Bisect(0, run.dabs, bunch_of, [&](std::int64_t i) {
    const Chance chance =
        Chance::Of(edit_, edit_.points.front().at, run.number + (run.resting ? -i : i));
    Dab dab = Jittered(brush, chance, centre(i), span,
                       segment.start + run.spacer.Along(run.resting ? 0 : i));
    dab.brush.MaskAngle += run.heading;
    sink.Add(dab);
  });
}

}  // namespace detail
}  // namespace tsbm
