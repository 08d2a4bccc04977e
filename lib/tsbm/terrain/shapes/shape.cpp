// The table of shapes, and the costs that they all share.
#include "tsbm/terrain/shapes/shape.h"

#include <algorithm>
#include <cmath>

#include "tsbm/terrain/replay.h"

namespace tsbm {
namespace detail {

// Each pair is in the file of its name.
Status CheckStroke(const Edit& edit);
std::unique_ptr<Shape> MakeStroke(const Edit& edit, std::int64_t cell_mm);
Status CheckPath(const Edit& edit);
std::unique_ptr<Shape> MakePath(const Edit& edit, std::int64_t cell_mm);
Status CheckScatter(const Edit& edit);
std::unique_ptr<Shape> MakeScatter(const Edit& edit, std::int64_t cell_mm);

std::span<const ShapeKind> ShapeKinds() {
  static constexpr ShapeKind kShapes[] = {
      {"stroke", EditKind::kStroke, "spacing curve", true, CheckStroke, MakeStroke},
      {"dab", EditKind::kStroke, "", true, CheckStroke, MakeStroke},
      {"path", EditKind::kPath, "curve grade", false, CheckPath, MakePath},
      {"scatter", EditKind::kScatter, "spacing", true, CheckScatter, MakeScatter},
  };
  return kShapes;
}

const ShapeKind* ShapeKindOf(const Edit& edit) {
  const auto found = std::ranges::find(ShapeKinds(), edit.kind, &ShapeKind::kind);
  return found == ShapeKinds().end() ? nullptr : &*found;
}

std::int64_t Sink::AmountAt(const Span& span, std::int64_t along) {
  const auto at = [&](const Knot& knot) {
    return knot.amount.value + (knot.amount.ground ? Ground(knot.ground_at) : 0);
  };
  return span.Between(at(span.from), at(span.to), along);
}

Reads::Reads(const Edit& edit, const WorldSpec& spec) {
  const EditBrush& brush = edit.brush;
  const Mode& mode = ModeOf(brush);
  const bool has_dabs = ShapeKindOf(edit)->has_dabs;
  const bool ground = brush.amount.ground || std::ranges::any_of(edit.points, [](auto& point) {
                        return point.amount && point.amount->ground;
                      });
  reach = mode.reach != nullptr ? mode.reach(brush, spec) : 0;
  filters = brush.height.IsSet() || brush.slope.IsSet();
  filter_reach = brush.slope.IsSet() ? 1 : 0;
  piles = has_dabs && brush.pile;
  // A sweep reads all its ground before it changes a post.
  before = (filters && brush.layer == kHeightLayer) || (has_dabs ? !piles || ground : reach != 0);
}

// The unit of work is a post of a plain dab. The benchmark's world/estimate rows check these
// figures.
Estimate::Estimate(const Edit& edit, const WorldSpec& spec, std::int64_t most)
    : bounds(spec.bounds.Empty() ? Region{}.Grown(2 * kMaxLengthMm) : spec.bounds),
      reads(edit, spec),
      most_work(most) {
  const EditBrush& brush = edit.brush;
  work_a_post = 1 + ModeOf(brush).work + (brush.shape.MaskHash != 0 ? 1 : 0) +
                (brush.cubic ? 12 : 0) + (brush.zero != 0 ? 3 : 0) + (brush.amount.ground ? 1 : 0) +
                (brush.height.IsSet() ? 4 : 0) + (brush.slope.IsSet() ? 16 : 0);
}

double Estimate::TilesUnder(double cols, double rows) const {
  return (std::min(cols, Real(bounds.cols)) / kWorldTileSide + 1) *
         (std::min(rows, Real(bounds.rows)) / kWorldTileSide + 1);
}

void Estimate::AddPasses(double count, double side, double most_tiles) {
  constexpr double kPerPass = 1024;
  constexpr double kPerPiece = 256;
  constexpr double kPerRow = 24;
  constexpr double kPerTile = 12'288;  // To fetch, copy and hash it.
  const double cols = std::min(side, Real(bounds.cols));
  const double rows = std::min(side, Real(bounds.rows));
  const double read = 2 * Real(reads.reach);
  const double around = reads.reach == 0 ? 0 : (cols + read + kPerRow) * (rows + read);
  const double pieces = TilesUnder(side, side);
  const double each = (cols + kPerRow * pieces / TilesUnder(0, side)) * rows * work_a_post;
  const double fresh =
      std::min({most_tiles, count * pieces, TilesUnder(INFINITY, INFINITY) - tiles});
  work += count * (kPerPass + kPerPiece * pieces + each + around) + kPerTile * fresh;
  tiles += fresh;
}

double Estimate::Bytes() const {
  constexpr double kPerSegment = 320;
  return tiles * kWorldTileBytes * (reads.reach == 0 ? 1 : 2) + segments * kPerSegment;
}

Status Estimate::Check(std::size_t most_bytes) const {
  const char* advice = "; use a smaller brush, a wider spacing or a shorter stroke";
  if (IsOver()) {
    return TooMuch("the edit is more work than the " + std::to_string(most_work) +
                   " allowed, which is about " +
                   std::to_string((most_work - 1) / 1'000'000'000 + 1) + " s" + advice);
  }
  if (most_bytes != SIZE_MAX && Bytes() > static_cast<double>(most_bytes)) {
    return TooMuch("the edit needs more memory than the " + std::to_string(most_bytes >> 20) +
                   " MiB allowed" + advice);
  }
  if (dabs_inside <= kMaxComputedDabs) return {};
  return TooMuch("the strokes pass the limit of " + std::to_string(kMaxComputedDabs) +
                 " dabs; widen the spacing, or split the work");
}

Estimate EstimateOf(const Edit& edit, const WorldSpec& spec, std::int64_t most_work) {
  Estimate estimate(edit, spec, most_work);
  ShapeOf(edit, spec)->Measure(estimate);
  return estimate;
}

Region Around(WorldPoint a, WorldPoint b, std::int64_t reach_mm, std::int64_t cell_mm) {
  const std::int64_t reach = reach_mm + 1;  // Points along a segment are rounded.
  return Region::Between(FloorDivide(std::min(a.x_mm, b.x_mm) - reach, cell_mm),
                         FloorDivide(std::min(a.y_mm, b.y_mm) - reach, cell_mm),
                         FloorDivide(std::max(a.x_mm, b.x_mm) + reach, cell_mm) + 2,
                         FloorDivide(std::max(a.y_mm, b.y_mm) + reach, cell_mm) + 2);
}

Region NearestPost(WorldPoint at, std::int64_t cell_mm) {
  return {FloorDivide(2 * at.x_mm + cell_mm, 2 * cell_mm),
          FloorDivide(2 * at.y_mm + cell_mm, 2 * cell_mm), 1, 1};
}

double ShareWithin(const Segment& segment, const Region& region, std::int64_t cell_mm) {
  double first = 0;
  double last = 1;
  const auto clip = [&](std::int64_t from, std::int64_t to, std::int64_t low, std::int64_t high) {
    const double a = Real(from) / Real(cell_mm);
    const double way = from == to ? 1e-30 : Real(to - from) / Real(cell_mm);
    const double enter = (Real(low) - a) / way;
    const double leave = (Real(high) - a) / way;
    first = std::max(first, std::min(enter, leave));
    last = std::min(last, std::max(enter, leave));
  };
  clip(segment.from.x_mm, segment.to.x_mm, region.col0, region.Right());
  clip(segment.from.y_mm, segment.to.y_mm, region.row0, region.Bottom());
  return last - first;
}

}  // namespace detail

Result<EditCost> CostOf(const Edit& edit, const WorldSpec& spec, std::int64_t most_work) {
  if (Status sound = detail::CheckSpec(spec); !sound) return sound.error();
  if (Status sound = detail::CheckEdit(edit, spec); !sound) return sound.error();
  if (detail::IsUndoOrRedo(edit)) return EditCost{};
  const detail::Estimate estimate = detail::EstimateOf(edit, spec, most_work);
  if (estimate.IsOver()) return estimate.Check(SIZE_MAX).error();
  const auto whole = [](double value) { return std::llround(std::min(value, 0x1p62)); };
  return EditCost{spec.bounds.Empty() ? estimate.extent : estimate.extent & spec.bounds,
                  whole(estimate.dabs), whole(estimate.work), whole(estimate.Bytes()),
                  whole(estimate.dabs - estimate.doubtful_dabs)};
}

}  // namespace tsbm
