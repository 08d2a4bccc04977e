#include "tsbm/terrain/edit.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdlib>

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/terrain/detail/rules.h"
#include "tsbm/terrain/replay.h"

namespace tsbm {
namespace {

constexpr std::int64_t kMostRanges = 16384;  // How far from its heights a spec can convert.
constexpr std::int64_t kMostLevel = kMostRanges * kPostMax;
constexpr std::int64_t kRightAngle = 1 << 30;
constexpr std::int64_t kMostGapMm = 1'000'000'000;
constexpr std::int64_t kMostPathHalfSideMm = 100'000'000;
constexpr std::size_t kMostMasks = 256;

Error Meaningless(std::string message) { return {ErrorCode::kBadValue, std::move(message)}; }
Error TooMuch(std::string message) { return {ErrorCode::kPastLimit, std::move(message)}; }
bool Within(std::int64_t value, std::int64_t least, std::int64_t most) {
  return value >= least && value <= most;
}

template <typename Value>
Status CheckFilter(const std::string& name, const EditFilter<Value>& filter, std::int64_t least,
                   std::int64_t most) {
  const bool low = filter.low == INT64_MIN || Within(filter.low, least, most);
  const bool high = filter.high == INT64_MAX || Within(filter.high, least, most);
  if (!low || !high || !Within(filter.feather, 0, most)) {
    return Meaningless("the " + name + " filter or its feather is out of range");
  }
  if (filter.low > filter.high) return Meaningless(name + ": put the lower end first");
  return {};
}

Status CheckModeKeys(const EditBrush& brush, const WorldSpec& spec) {
  if (brush.zero != 0 && brush.mode > EditMode::kLower) {
    return Meaningless("zero is for mode=raise and mode=lower");
  }
  if (brush.zero > kShareOne * 99 / 100 + 1) return Meaningless("zero must be from 0 to 0.99");
  if (brush.mode == EditMode::kSmooth && !Within(brush.radius_mm, 0, 257 * spec.cell_mm - 1)) {
    return TooMuch("the radius is past the limit of 256 cells; use at most " +
                   LengthText(256 * spec.cell_mm) + ", or smooth twice");
  }
  if (brush.mode != EditMode::kTerrace) return {};
  if (!Within(brush.step, kPostUnit << 16, std::int64_t{kPostMax} << 16)) {
    return Meaningless(
        "a terrace needs a step from one unit to the whole range, as step=5m or TerraceStep gives");
  }
  if (brush.riser > 1 << 24) return Meaningless("the riser must be from 0 to 1");
  return {};
}

Status CheckScatter(const Edit& edit) {
  if (edit.points.size() != 2) {
    return Meaningless("scatter takes two corners, as in 'scatter spacing=20m 0,0 500m,500m'");
  }
  const WorldPoint a = edit.points[0].at;
  const WorldPoint b = edit.points[1].at;
  if (edit.curve || edit.points != std::vector<EditPoint>{{a}, {b}}) {
    return Meaningless("a scatter has no curve, and its corners no values of their own");
  }
  const auto [less, more] = std::minmax({std::abs(b.x_mm - a.x_mm), std::abs(b.y_mm - a.y_mm)});
  if (less == 0) return Meaningless("a scatter's corners must differ in both X and Y");
  if (more / edit.spacing_mm > INT32_MAX) {
    return TooMuch("the scatter is past the limit of 2^31 squares a side; widen the spacing");
  }
  return {};
}

}  // namespace

Height WorldSpec::Rise(std::int64_t length_mm) const {
  assert(high_mm > low_mm);
  const std::int64_t range = high_mm - low_mm;
  return Height::Exact(detail::RoundRatio(
      std::clamp(length_mm, -kMostRanges * range, kMostRanges * range), kPostMax, range));
}

Height WorldSpec::Level(std::int64_t height_mm) const { return Rise(height_mm - low_mm); }

std::int64_t WorldSpec::TerraceStep(std::int64_t length_mm) const {
  assert(high_mm > low_mm);
  if (!Within(length_mm, 0, high_mm - low_mm)) return 0;
  return detail::RoundRatio(length_mm, std::int64_t{kPostMax} << 16, high_mm - low_mm);
}

double WorldSpec::Metres(std::int64_t post) const {
  const double share = static_cast<double>(post) / kPostMax;
  if (!HasHeights()) return share;
  return (static_cast<double>(low_mm) + share * static_cast<double>(high_mm - low_mm)) / 1000;
}

std::vector<std::uint64_t> Edit::Masks() const {
  if (kind != EditKind::kStroke && kind != EditKind::kScatter) return {};
  std::vector<std::uint64_t> masks = brush.more_masks;
  masks.push_back(brush.shape.MaskHash);
  std::erase(masks, std::uint64_t{0});
  std::sort(masks.begin(), masks.end());
  masks.erase(std::unique(masks.begin(), masks.end()), masks.end());
  return masks;
}

Result<EditCost> CostOf(const Edit& edit, const WorldSpec& spec, std::int64_t most_work) {
  if (Status sound = detail::CheckSpec(spec); !sound) return sound.error();
  if (Status sound = detail::CheckEdit(edit, spec); !sound) return sound.error();
  if (detail::IsStep(edit)) return EditCost{};
  detail::Course course;
  const detail::Estimate estimate = detail::EstimateOf(edit, spec, most_work, course);
  if (Status cheap = detail::CheckWork(estimate, most_work); !cheap) return cheap.error();
  const auto whole = [](double value) { return std::llround(std::min(value, 0x1p62)); };
  const detail::Box bounds = spec.bounds.cols > 0 ? detail::Box::Of(spec.bounds) : estimate.extent;
  return EditCost{(estimate.extent & bounds).AsRegion(), whole(estimate.dabs), whole(estimate.work),
                  whole(estimate.tiles * kWorldTileBytes)};
}

namespace detail {

Status CheckHeights(std::int64_t low_mm, std::int64_t high_mm) {
  if (!InWorld({low_mm, high_mm})) return TooMuch("a height is past the limit of 10^12 mm");
  if (low_mm >= high_mm)
    return Meaningless("the lower of the heights comes first, and they differ");
  if (std::max(-low_mm, high_mm) > kMostRanges * (high_mm - low_mm)) {
    return TooMuch("the heights lie more than 16384 times their range from 0; widen them");
  }
  return {};
}

Status CheckRegion(const PostRegion& region) {
  constexpr std::int64_t kMostSide = std::int64_t{1} << 31;
  if (region.cols < 1 || region.rows < 1) return Meaningless("the rectangle has no posts");
  if (region.cols > kMostSide || region.rows > kMostSide) {
    return TooMuch("the rectangle is past the limit of 2^31 posts a side");
  }
  if (!InWorld({region.col0, region.row0})) return TooMuch("a post is past the limit of 10^12");
  return {};
}

Status CheckLayerName(std::string_view name) {
  const bool plain = std::all_of(name.begin(), name.end(), [](unsigned char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || c == '_' || c == '.' ||
           c >= 0x80;
  });
  if (plain && Within(std::ssize(name), 1, 32)) return {};
  return Meaningless(Quoted(name) + " is not a layer's name; use up to 32 lower-case letters, " +
                     "digits, '-', '_' and '.'");
}

Status CheckSpec(const WorldSpec& spec) {
  if (Status cell = CheckLength("the cell", spec.cell_mm); !cell) return cell;
  if (spec.bounds != PostRegion{}) {
    if (Status bounds = CheckRegion(spec.bounds); !bounds) return bounds;
  }
  if (spec.low_mm != 0 || spec.high_mm != 0) {
    if (Status heights = CheckHeights(spec.low_mm, spec.high_mm); !heights) return heights;
  }
  if (!Within(spec.base, 0, kPostMax)) return Meaningless("the base lies outside the heights");
  if (std::ssize(spec.layers) > kMaxLayers) return TooMuch("there are more than 16 layers");
  for (auto name = spec.layers.begin(); name != spec.layers.end(); ++name) {
    if (Status sound = CheckLayerName(*name); !sound) return sound;
    if (*name == kHeightLayer || std::find(spec.layers.begin(), name, *name) != name) {
      return Meaningless("the layer " + Quoted(*name) + " is there twice");
    }
  }
  return {};
}

Status CheckRoomFor(std::string_view layer, const WorldSpec& spec) {
  const auto& layers = spec.layers;
  if (layer == kHeightLayer || std::ranges::find(layers, layer) != layers.end()) return {};
  if (std::ssize(layers) < kMaxLayers) return CheckLayerName(layer);
  return TooMuch("the layer " + Quoted(layer) + " is past the limit of 16; use one of the others");
}

Status NameLayer(std::string_view layer, WorldSpec& spec) {
  Status room = CheckRoomFor(layer, spec);
  if (room && layer != kHeightLayer && std::ranges::find(spec.layers, layer) == spec.layers.end()) {
    spec.layers.emplace_back(layer);
  }
  return room;
}

Status CheckAmount(EditAmount amount, const EditBrush& brush, const WorldSpec& spec) {
  const EditMode mode = brush.mode;
  const bool takes_ground =
      mode == EditMode::kSet || mode == EditMode::kFill || mode == EditMode::kCut;
  if (amount.ground && !takes_ground) return Meaningless("ground is for mode=set, fill and cut");
  if (Within(amount.value, amount.ground ? -std::int64_t{kPostMax} : 0, kPostMax)) return {};

  const bool rise = amount.ground || mode <= EditMode::kLower;
  if (rise && !amount.ground && amount.value < 0) {
    return Meaningless(std::string("it cannot be below 0; to ") +
                       (mode == EditMode::kRaise ? "dig, use mode=lower" : "add, use mode=raise"));
  }
  if (!spec.HasHeights() || brush.layer != kHeightLayer)
    return Meaningless("it is not from 0 to 65535 units, or 0% to 100%");
  // Whole metres, outward.
  const auto metres = [&](std::int64_t level, int outward) {
    const double height = spec.Metres(std::clamp(level, -kMostLevel, kMostLevel)) * outward;
    return LengthText(std::llround(std::ceil(std::min(height, 1e9) - 1e-4)) * outward * 1000);
  };
  const std::int64_t size =
      std::abs(std::clamp<std::int64_t>(amount.value, -kMostLevel, kMostLevel));
  const bool above = rise || amount.value > 0;
  return Meaningless("it does not fit between the heights; it would with 'heights " +
                     (above ? LengthText(spec.low_mm) + " " + metres(size, 1)
                            : metres(amount.value, -1) + " " + LengthText(spec.high_mm)) +
                     "'");
}

Status CheckEditBrush(const EditBrush& brush, const WorldSpec& spec) {
  if (Status shape = CheckBrush(brush.shape, spec.cell_mm); !shape) return shape;
  if (brush.mode > EditMode::kTerrace) return Meaningless("there is no such mode");
  if (Status amount = CheckAmount(brush.amount, brush, spec); !amount) {
    return Meaningless("amount: " + amount.error().message);
  }
  if (Status keys = CheckModeKeys(brush, spec); !keys) return keys;
  if (Status layer = CheckRoomFor(brush.layer, spec); !layer) return layer;
  if (brush.more_masks.size() >= kMostMasks) return TooMuch("a brush has at most 256 masks");
  if (std::max({brush.strength, brush.jitter_size, brush.jitter_amount}) > kShareOne) {
    return Meaningless("the strength or a jitter is above kShareOne");
  }
  if (brush.jitter_angle > 2 * kRightAngle) return Meaningless("jitter-angle is over half a turn");
  if (!Within(brush.jitter_position_mm, 0, kMostGapMm)) {
    return TooMuch("jitter-position must be from 0 to the limit of 1000 km");
  }
  if (Status height = CheckFilter("height", brush.height, -kMostLevel, kMostLevel); !height) {
    return height;
  }
  if (brush.slope.IsSet() && !spec.HasHeights()) {
    return Meaningless("a slope needs real heights; add a line like 'heights 0m 500m' at the top");
  }
  return CheckFilter("slope", brush.slope, 0, kRightAngle);
}

Status CheckEditPoint(const EditPoint& point, WorldPoint previous, const Edit& edit,
                      const WorldSpec& spec) {
  if (Status place = CheckPoint(point.at); !place) return place;
  const bool path = edit.kind == EditKind::kPath;
  if ((path || edit.curve) && std::max(std::abs(point.at.x_mm - previous.x_mm),
                                       std::abs(point.at.y_mm - previous.y_mm)) > kMostGapMm) {
    return TooMuch("two points of a path or curve are over 1000 km apart; put one between them");
  }
  Brush shape = edit.brush.shape;
  shape.HalfSide_mm = point.half_side_mm.value_or(shape.HalfSide_mm);
  if (point.half_side_mm) {
    if (Status sound = CheckBrush(shape, spec.cell_mm); !sound) return sound;
  }
  if (path && shape.HalfSide_mm > kMostPathHalfSideMm) {
    return TooMuch("a path's half-side is past the limit of 100 km");
  }
  if (path && point.dabs != 0) return Meaningless("a path has no dabs; dabs=N is for a stroke");
  if (point.strength && *point.strength > kShareOne)
    return Meaningless("a point's strength is above kShareOne");
  if (!point.amount) return {};
  const Status amount = CheckAmount(*point.amount, edit.brush, spec);
  return amount ? amount : Meaningless("a point's amount: " + amount.error().message);
}

Status CheckEdit(const Edit& edit, const WorldSpec& spec) {
  if (IsStep(edit)) return {};
  if (edit.kind > EditKind::kRedo) return Meaningless("there is no such kind of edit");
  if (Status brush = CheckEditBrush(edit.brush, spec); !brush) return brush;
  if (edit.points.empty()) return Meaningless("a stroke, path or scatter needs at least one point");
  WorldPoint previous = edit.points.front().at;
  for (const EditPoint& point : edit.points) {
    if (Status sound = CheckEditPoint(point, previous, edit, spec); !sound) return sound;
    previous = point.at;
  }
  const bool spaced =
      edit.kind == EditKind::kScatter || (edit.kind == EditKind::kStroke && edit.points.size() > 1);
  if (spaced || edit.spacing_mm != 0) {
    if (Status spacing = CheckLength("the spacing", edit.spacing_mm); !spacing) return spacing;
  }
  return edit.kind == EditKind::kScatter ? CheckScatter(edit) : Status{};
}

Estimate EstimateOf(const Edit& edit, const WorldSpec& spec, std::int64_t most_work,
                    Course& course) {
  const Box bounds = spec.bounds.cols > 0 ? Box::Of(spec.bounds) : Box{}.Grown(2 * kMaxLengthMm);
  Estimate estimate;
  const auto tally = [&] {
    course.AddTo(estimate, bounds);
    course.Clear();
  };
  course.Start(edit, spec.cell_mm);
  for (const EditPoint& point : edit.points) {
    course.Add(point);
    tally();
    if (!CheckWork(estimate, most_work)) return estimate;
  }
  course.Finish();
  tally();
  return estimate;
}

Status CheckWork(const Estimate& estimate, std::int64_t most_work) {
  if (most_work == INT64_MAX || estimate.work <= static_cast<double>(most_work)) return {};
  return TooMuch("the edit is more work than the " + std::to_string(most_work) +
                 " allowed; use a smaller brush, a wider spacing or a shorter stroke");
}

Error TooManyDabs() {
  return TooMuch("the strokes pass the limit of " + std::to_string(kMaxComputedDabs) +
                 " dabs; widen the spacing, or split the work");
}

EditBrush BrushOf(const BrushPass& pass) {
  return {.shape = pass.brush,
          .mode = static_cast<EditMode>(pass.mode),
          .amount = {Height::Units(pass.amount)}};
}

void SetStroke(const Stroke& stroke, Edit& edit) {
  edit.points.clear();
  for (const WorldPoint point : stroke.path) edit.points.push_back({point});
  edit.spacing_mm = stroke.path.size() > 1 ? stroke.spacing_mm : 0;
}

Status CountDabs(const Edit& edit, const WorldSpec& spec, Course& course, std::int64_t& dabs) {
  const bool few = course.Follow(edit, spec.cell_mm, [&] {
    for (const Run& run : course.runs) dabs += run.dabs;
    return dabs <= kStrokeListMaxDabs;
  });
  return few ? Status{} : TooManyDabs();
}

}  // namespace detail
}  // namespace tsbm
