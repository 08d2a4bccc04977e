#include "tsbm/terrain/edit/checks.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdlib>

#include "tsbm/base/text.h"
#include "tsbm/brush/detail/exact_math.h"
#include "tsbm/terrain/edit/keys.h"

namespace tsbm {

Height WorldSpec::Rise(std::int64_t length_mm) const {
  assert(high_mm > low_mm);
  const std::int64_t range = high_mm - low_mm;
  const std::int64_t most = detail::kMostRanges * range;
  return Height::Exact(detail::RoundRatio(std::clamp(length_mm, -most, most), kPostMax, range));
}

Height WorldSpec::Level(std::int64_t height_mm) const { return Rise(height_mm - low_mm); }

std::int64_t WorldSpec::TerraceStep(std::int64_t length_mm) const {
  assert(high_mm > low_mm);
  if (!detail::Within(length_mm, 0, high_mm - low_mm)) return 0;
  return detail::RoundRatio(length_mm, std::int64_t{kPostMax} << 16, high_mm - low_mm);
}

double WorldSpec::Metres(std::int64_t post) const {
  const double share = static_cast<double>(post) / kPostMax;
  if (!HasHeights()) return share;
  return (static_cast<double>(low_mm) + share * static_cast<double>(high_mm - low_mm)) / 1000;
}

std::uint32_t WorldSpec::BaseOf(std::string_view layer) const {
  if (layer == kHeightLayer) return static_cast<std::uint32_t>(base);
  return blended != 0 && layer == layers.front() ? kPostMax : 0;
}

std::vector<std::string_view> EditBrush::Layers() const {
  std::vector<std::string_view> names{layer};
  if (detail::ModeOf(*this).erosion == nullptr) return names;
  if (!flow.empty()) names.emplace_back(flow);
  if (!deposit.empty()) names.emplace_back(deposit);
  return names;
}

std::vector<std::uint64_t> Edit::Masks() const {
  const detail::ShapeKind* shape = detail::ShapeKindOf(*this);
  if (shape == nullptr || !shape->Has("mask")) return {};
  std::vector<std::uint64_t> masks = brush.more_masks;
  masks.push_back(brush.shape.MaskHash);
  std::erase(masks, std::uint64_t{0});
  std::sort(masks.begin(), masks.end());
  masks.erase(std::unique(masks.begin(), masks.end()), masks.end());
  return masks;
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
  if (spec.bounds != Region{}) {
    if (Status bounds = CheckRegion(spec.bounds); !bounds) return bounds;
  }
  if (spec.low_mm != 0 || spec.high_mm != 0) {
    if (Status heights = CheckHeights(spec.low_mm, spec.high_mm); !heights) return heights;
  }
  if (!Within(spec.base, 0, kPostMax)) return Meaningless("the base lies outside the heights");
  if (std::ssize(spec.layers) > kMaxLayers) return TooMuch("there are more than 32 layers");
  if (!Within(spec.blended, 0, std::ssize(spec.layers)))
    return Meaningless("more layers are blended than there are");
  if (!Within(spec.sea.value_or(0), 0, kPostMax))
    return Meaningless("the sea lies outside the heights");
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
  return TooMuch("the layer " + Quoted(layer) + " is past the limit of 32; use one of the others");
}

Status NameLayer(std::string_view layer, WorldSpec& spec) {
  Status room = CheckRoomFor(layer, spec);
  if (room && layer != kHeightLayer && std::ranges::find(spec.layers, layer) == spec.layers.end()) {
    spec.layers.emplace_back(layer);
  }
  return room;
}

Status NameLayers(const EditBrush& brush, WorldSpec& spec) {
  if (brush.flow.empty() && brush.deposit.empty()) return NameLayer(brush.layer, spec);
  WorldSpec named = spec;
  for (const std::string_view layer : brush.Layers()) {
    if (Status room = NameLayer(layer, named); !room) return room;
  }
  spec.layers.swap(named.layers);
  return {};
}

std::string_view TakeWord(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

bool ShapeKind::Has(std::string_view feature) const {
  for (std::string_view rest = features; !rest.empty();) {
    if (TakeWord(rest) == feature) return true;
  }
  return false;
}

Status CheckAmount(EditAmount amount, const EditBrush& brush, const WorldSpec& spec) {
  const Mode& mode = ModeOf(brush);
  if (amount.ground && mode.takes != Takes::kLevelOrGround) {
    return Meaningless("ground is for mode=set, fill and cut");
  }
  if (Within(amount.value, amount.ground ? -std::int64_t{kPostMax} : 0, kPostMax)) return {};

  const bool rise = amount.ground || mode.takes == Takes::kRise;
  if (rise && !amount.ground && amount.value < 0) {
    return Meaningless(std::string("it cannot be below 0; to ") + (mode.blending == Blending::kAdd
                                                                       ? "dig, use mode=lower"
                                                                       : "add, use mode=raise"));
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
  Brush sized = brush.shape;  // Only an area may have no half-side, which CheckEdit sees to.
  if (sized.HalfSide_mm == 0) sized.HalfSide_mm = 1;
  if (Status shape = CheckBrush(sized, spec.cell_mm); !shape) return shape;
  if (brush.more_masks.size() >= 256) return TooMuch("a brush has at most 256 masks");
  if (Status keys = CheckKeys(BrushKeys(), brush, {spec, brush}); !keys) return keys;
  const Mode& mode = ModeOf(brush);
  if (brush.zero != 0 && mode.takes != Takes::kRise) {
    return Meaningless("zero is for mode=raise and mode=lower");
  }
  if (brush.bank != 0 && mode.takes != Takes::kLevelOrGround)
    return Meaningless("bank is for mode=set, cut and fill");
  if (brush.bank != 0 && brush.layer != kHeightLayer)
    return Meaningless("bank is for heights, not for a layer");
  if (brush.slope.IsSet() || brush.bank != 0) {
    if (Status real = NeedHeights(brush.bank != 0 ? "a bank" : "a slope", spec); !real) return real;
  }
  return mode.check != nullptr ? mode.check(brush, spec) : Status{};
}

Status NeedHeights(std::string_view what, const WorldSpec& spec) {
  if (spec.HasHeights()) return {};
  return Meaningless(std::string(what) +
                     " needs real heights; add a line like 'heights 0m 500m' at the top");
}

Status CheckGap(WorldPoint from, WorldPoint to) {
  if (std::max(std::abs(to.x_mm - from.x_mm), std::abs(to.y_mm - from.y_mm)) <= kMostGapMm)
    return {};
  return TooMuch("two points of a path or curve are over 1000 km apart; put one between them");
}

Status CheckEditPoint(const EditPoint& point, WorldPoint previous, const Edit& edit,
                      const WorldSpec& spec) {
  Status sound = CheckPoint(point.at);
  if (sound && edit.curve) sound = CheckGap(previous, point.at);
  if (sound && point.half_side_mm)
    sound = CheckBrush({.HalfSide_mm = *point.half_side_mm}, spec.cell_mm);
  if (point.amount && ModeOf(edit.brush).takes == Takes::kShare)
    return Meaningless("with mode=erode, a point has no amount; vary its strength");
  return sound ? CheckKeys(PointKeys(), point, {spec, edit.brush}) : sound;
}

Status CheckEdit(const Edit& edit, const WorldSpec& spec) {
  if (IsUndoOrRedo(edit)) return {};
  const ShapeKind* shape = ShapeKindOf(edit);
  if (shape == nullptr) return Meaningless("there is no such kind of edit");
  Status sound = CheckEditBrush(edit.brush, spec);
  if (sound) sound = CheckKeys(LineKeys(), edit, {spec, edit.brush});
  if (!sound) return sound;
  const EditBrush& brush = edit.brush;
  const std::string what = "a " + std::string(shape->name);
  for (const auto& [key, given] :
       {std::pair("warp", brush.warp_mm != 0), {"bank", brush.bank != 0}}) {
    if (given && !shape->Has(key))
      return Meaningless(what + " cannot use a brush's " + key +
                         "; remove that key, or use a path or an area");
  }
  if (!shape->Has("edge")) {
    if (brush.shape.HalfSide_mm == 0)
      return Meaningless(what + "'s brush needs a half-side, as in half-side=40m");
    if (edit.points.empty()) return Meaningless(what + " needs at least one point");
  }
  std::uint64_t in_parts = 0;
  for (const EditPart& part : edit.parts) in_parts += part.points;
  if (!edit.parts.empty() && (!shape->Has("polygon") || in_parts != edit.points.size())) {
    return Meaningless("the edit's parts do not divide its points");
  }
  for (std::size_t i = 0; sound && i < edit.points.size(); ++i) {
    sound = CheckEditPoint(edit.points[i], edit.points[i == 0 ? 0 : i - 1].at, edit, spec);
  }
  return sound ? shape->check(edit, spec) : sound;
}

}  // namespace detail
}  // namespace tsbm
