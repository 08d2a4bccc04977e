// The table of shapes, and the costs that they all share.
#include "tsbm/terrain/shapes/shape.h"

#include <algorithm>
#include <cmath>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/terrain/replay.h"

namespace tsbm {
namespace detail {

// Each pair is in the file of its name.
Status CheckStroke(const Edit&, const WorldSpec&);
std::unique_ptr<Shape> MakeStroke(const Edit&, const WorldSpec&);
Status CheckPath(const Edit&, const WorldSpec&);
std::unique_ptr<Shape> MakePath(const Edit&, const WorldSpec&);
Status CheckScatter(const Edit&, const WorldSpec&);
std::unique_ptr<Shape> MakeScatter(const Edit&, const WorldSpec&);
Status CheckArea(const Edit&, const WorldSpec&);
std::unique_ptr<Shape> MakeArea(const Edit&, const WorldSpec&);

std::span<const ShapeKind> ShapeKinds() {
  static constexpr ShapeKind kShapes[] = {
      {"stroke", EditKind::kStroke, "spacing curve closed seed mask", true, CheckStroke,
       MakeStroke},
      {"dab", EditKind::kStroke, "seed mask", true, CheckStroke, MakeStroke},
      {"path", EditKind::kPath, "curve closed seed grade warp bank", false, CheckPath, MakePath},
      {"scatter", EditKind::kScatter, "spacing seed mask polygon", true, CheckScatter, MakeScatter},
      {"area", EditKind::kArea, "curve seed mask edge warp bank polygon", false, CheckArea,
       MakeArea},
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

// Whether the brush is filtered by a layer that it changes. A blended layer changes all the others.
static bool ChangesItsWhere(const EditBrush& brush, const WorldSpec& spec) {
  const auto is_blended = [&](std::string_view layer) {
    return spec.blended != 0 && std::ranges::count(spec.DrawnLayers(), layer) != 0;
  };
  for (std::string_view rest = brush.where; !rest.empty();) {
    std::string_view layer = TakeWord(rest);
    if (layer.starts_with('-')) layer.remove_prefix(1);
    if (layer == brush.layer || (is_blended(layer) && is_blended(brush.layer))) return true;
  }
  return false;
}

Reads::Reads(const Edit& edit, const WorldSpec& spec) {
  const EditBrush& brush = edit.brush;
  const Mode& mode = ModeOf(brush);
  const bool has_dabs = ShapeKindOf(edit)->has_dabs;
  ground = brush.amount.ground || std::ranges::any_of(edit.points, [](auto& point) {
             return point.amount && point.amount->ground;
           });
  reach = mode.reach != nullptr ? mode.reach(brush, spec) : 0;
  const bool on_heights = brush.height.IsSet() || brush.slope.IsSet();
  filters = on_heights || !brush.where.empty();

  piles = has_dabs && brush.pile && mode.erosion == nullptr;
  // A sweep reads all its ground before it changes a post.
  before = (on_heights && brush.layer == kHeightLayer) || ChangesItsWhere(brush, spec) ||
           (has_dabs ? !piles || ground : reach != 0);
}

// How many layers an edit may write. A blended layer takes the others with it.
static double LayersOf(const EditBrush& brush, const WorldSpec& spec) {
  const auto count = [&](const std::string& name) {
    return name.empty()                                                             ? 0
           : spec.blended != 0 && std::ranges::count(spec.DrawnLayers(), name) != 0 ? spec.blended
                                                                                    : 1;
  };
  return count(brush.layer) + count(brush.flow) + count(brush.deposit);
}

// The unit of work is a post of a plain dab. The benchmark's world/estimate rows check these
// figures.
double WorkAPost(const EditBrush& brush) {
  return 1 + ModeOf(brush).work + (brush.shape.MaskHash != 0 ? 1 : 0) + (brush.cubic ? 12 : 0) +
         (brush.zero != 0 ? 3 : 0) + (brush.amount.ground ? 1 : 0) +
         (brush.height.IsSet() ? 4 : 0) + (brush.slope.IsSet() ? 16 : 0) +
         (brush.noise_mm != 0 ? 24 : 0) + Real(std::ssize(brush.where));
}

Estimate::Estimate(const Edit& edit, const WorldSpec& world, std::int64_t most)
    : brush(&edit.brush),
      spec(&world),
      bounds(world.bounds.Empty() ? Region{}.Grown(2 * kMaxLengthMm) : world.bounds),
      reads(edit, world),
      work_a_post(WorkAPost(edit.brush)),
      most_work(most) {}

// Over the whole extent, or tile by tile if that is less.
std::pair<double, double> Estimate::ModeCost() const {
  const auto cost = ModeOf(*brush).cost;
  const Region box = extent & bounds;
  if (cost == nullptr || box.Empty()) return {};
  const auto [one_work, one_bytes] = cost(*brush, *spec, kWorldTileSide, kWorldTileSide);
  const auto whole = cost(*brush, *spec, Real(box.cols), Real(box.rows));
  return tiles == 0 ? whole : std::min(whole, {tiles * one_work, tiles * one_bytes});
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
  const double around =
      ModeOf(*brush).find_levels == nullptr ? 0 : (cols + read + kPerRow) * (rows + read);
  const double pieces = TilesUnder(side, side);
  const double each = (cols + kPerRow * pieces / TilesUnder(0, side)) * rows * work_a_post;
  const double fresh =
      std::min({most_tiles, count * pieces, TilesUnder(INFINITY, INFINITY) - tiles});
  work += LayersOf(*brush, *spec) *
          (count * (kPerPass + kPerPiece * pieces + each + around) + kPerTile * fresh);
  tiles += fresh;
}

double Estimate::Bytes() const {
  constexpr double kPerSegment = 320;
  const double copies = LayersOf(*brush, *spec) + (ModeOf(*brush).find_levels != nullptr ? 1 : 0);
  return tiles * kWorldTileBytes * copies + segments * kPerSegment + more_bytes + ModeCost().second;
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

// In 32 bits and doubles, so that it is vectorised. The quotient is never so near a half, without
// being one, that the nudge or the product's error could carry it over.
void ApplyFalloff(const Brush& brush, std::int32_t* values, std::int64_t count) {
  const std::int32_t ring = brush.Falloff == BrushFalloff::kNone
                                ? 0
                                : static_cast<std::int32_t>(kBrushHardnessOne - brush.Hardness);
  const double per_ring = static_cast<double>(kShareOne) / std::max(ring, 1);
  const std::int32_t bias = ring == 0 ? 1 : 0;
  Vectorised([=, smooth = brush.Falloff == BrushFalloff::kSmooth] {
    for (std::int64_t at = 0; at < count; ++at) {
      const std::int32_t inside = std::min(std::max((1 << 24) - values[at] + bias, 0), ring + bias);
      values[at] = static_cast<std::int32_t>(inside * per_ring + (0.5 + 0x1p-30));
    }
    for (std::int64_t at = 0; smooth && at < count; ++at) {
      const double linear = values[at];
      values[at] = static_cast<std::int32_t>((linear * linear * (3 * 65536 - 2 * linear) + 0x1p31) *
                                             0x1p-32);
    }
  });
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
                  whole(estimate.dabs), whole(estimate.Work()), whole(estimate.Bytes()),
                  whole(estimate.dabs - estimate.doubtful_dabs)};
}

}  // namespace tsbm
