#include "tsbm/c/detail/values.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>

#include "tsbm/base/text.h"
#include "tsbm/terrain/edit/checks.h"

namespace tsbm::detail::c {
namespace {

constexpr double kMostMetres = 1e9;

std::string RealText(double value) {
  char text[32];
  return {text, std::to_chars(text, std::end(text), value).ptr};
}

double ToMetres(std::int64_t millimetres) { return static_cast<double>(millimetres) / 1000; }

// The 20 m that was asked for, rather than the 20.00000003 m that is held.
double LevelToC(const WorldSpec& spec, std::int64_t level) {
  const std::int64_t whole = std::llround(spec.Metres(level) * 1000);
  return spec.HasHeights() && spec.Level(whole) == level ? ToMetres(whole) : spec.Metres(level);
}

}  // namespace

double Values::Within(const char* name, double value, double least, double most) {
  if (value >= least && value <= most) return value;
  if (status) {
    status =
        Error{ErrorCode::kBadValue, std::string(name) + " is " + RealText(value) + ", not from " +
                                        RealText(least) + " to " + RealText(most)};
  }
  return 0;
}

bool Values::Flag(const char* name, std::int32_t flag) { return Within(name, flag, 0, 1) != 0; }

std::int64_t Values::Length(const char* name, double metres) {
  return std::llround(Within(name, metres, -kMostMetres, kMostMetres) * 1000);
}

std::int64_t Values::Cell(double metres) {
  const std::int64_t cell = Length("cell", metres);
  // Rounding it would shift every post but the first. A float's error is let through.
  if (status && std::abs(ToMetres(cell) - metres) > std::abs(metres) * 1e-6) {
    status = Error{ErrorCode::kBadValue, "the cell is " + RealText(metres) +
                                             " m; use whole millimetres, such as " +
                                             RealText(ToMetres(std::max<std::int64_t>(cell, 1)))};
  }
  return cell;
}

double Values::Share(const char* name, double share) { return Within(name, share, 0, 1); }

double Values::Angle(const char* name, double degrees, double most) {
  return Within(name, degrees, 0, most);
}

Height Values::Height(const char* name, double height, Measure measure, const WorldSpec& spec,
                      bool in_metres) {
  double share = Within(name, height, -kMostMetres, kMostMetres);
  if (in_metres && spec.HasHeights()) {
    if (!status) return {};
    const std::int64_t length = Length(name, height);
    if (ToMetres(length) == height) {
      return measure == Measure::kLevel  ? spec.Level(length)
             : measure == Measure::kRise ? spec.Rise(length)
                                         : Height::Exact(spec.TerraceStep(length));
    }
    const double from = measure == Measure::kLevel ? ToMetres(spec.low_mm) : 0;
    share = (height - from) / ToMetres(spec.high_mm - spec.low_mm);
  }
  const double units = std::clamp(share * 65535, -0x1p30, 0x1p30);
  return Height::Exact(std::llround(units * (measure == Measure::kStep ? 0x1p32 : 0x1p16)));
}

EditAmount Values::Amount(double amount, bool ground, const EditBrush& brush,
                          const WorldSpec& spec) {
  const Takes takes = ModeOf(brush).takes;
  if (takes == Takes::kNothing) return {};
  const bool rise = ground || takes == Takes::kRise;
  return {Height("amount", amount, rise ? Measure::kRise : Measure::kLevel, spec,
                 brush.layer == kHeightLayer),
          ground};
}

std::string Values::Layer(const char (&name)[TSBM_LAYER_BYTES]) {
  std::string layer(name, std::ranges::find(name, '\0'));
  if (status) status = CheckLayerName(layer);
  return layer;
}

WorldSpec Values::Spec(const tsbm_spec& given) {
  const tsbm_spec spec = Extended(given);
  WorldSpec made{Cell(spec.cell), FromC(spec.bounds), Length("low", spec.low),
                 Length("high", spec.high)};
  if (status) status = CheckSpec(made);
  const std::int64_t base = Height("base", spec.base, Measure::kLevel, made, true);
  if (status && (base < 0 || base > kPostMax)) {
    status = Error{ErrorCode::kBadValue, "the base is " + RealText(spec.base) + ", not from " +
                                             RealText(made.Metres(0)) + " to " +
                                             RealText(made.Metres(kPostMax))};
  }
  made.base = base;
  if (Flag("has_sea", spec.has_sea))
    made.sea = Height("sea", spec.sea, Measure::kLevel, made, true);
  const std::string blended(spec.blended, std::ranges::find(spec.blended, '\0'));
  if (status) status = SplitWords(blended, made.layers);
  made.blended = static_cast<int>(made.layers.size());
  if (status) status = CheckSpec(made);
  return made;
}

Brush Values::Shape(const tsbm_brush& brush) {
  return {brush.mask,
          Length("half_side", brush.half_side),
          MaskAngleFromDegrees(Within("angle", brush.angle, -1e300, 1e300)),
          Flag("mirror", brush.mirror) ? kBrushMaskMirror : 0,
          static_cast<BrushFalloff>(Within("falloff", brush.falloff, 0, TSBM_FALLOFF_SMOOTH)),
          FineShare(Share("hardness", brush.hardness))};
}

// A field that the mode does not use stays at its default, as in a stroke file.
EditBrush Values::WholeBrush(const tsbm_brush& brush, const WorldSpec& spec) {
  EditBrush made{Shape(brush)};
  made.layer = Layer(brush.layer);
  made.mode = static_cast<EditMode>(Within("mode", brush.mode, 0, TSBM_MODE_TERRACE));
  made.amount = Amount(brush.amount, Flag("ground", brush.ground), made, spec);
  made.strength = Share("strength", brush.strength);
  made.pile = Flag("pile", brush.pile);
  made.cubic = Flag("cubic", brush.cubic);
  made.follow = Flag("follow", brush.follow);
  if (ModeOf(made).takes == Takes::kRise) made.zero = Share("zero", brush.zero);
  if (made.mode == EditMode::kSmooth) made.radius_mm = Length("radius", brush.radius);
  if (made.mode == EditMode::kTerrace) {
    made.step = Height("step", brush.step, Measure::kStep, spec, made.layer == kHeightLayer);
    made.riser = Share("riser", brush.riser);
  }

  auto& height = made.height;
  if (brush.height_low != -HUGE_VAL) {
    height.low = Height("height_low", brush.height_low, Measure::kLevel, spec, true);
  }
  if (brush.height_high != HUGE_VAL) {
    height.high = Height("height_high", brush.height_high, Measure::kLevel, spec, true);
  }
  if (height.IsSet()) {
    height.feather = Height("height_feather", brush.height_feather, Measure::kRise, spec, true);
  }
  auto& slope = made.slope;
  if (brush.slope_low != -HUGE_VAL) slope.low = Angle("slope_low", brush.slope_low, 90);
  if (brush.slope_high != HUGE_VAL) slope.high = Angle("slope_high", brush.slope_high, 90);
  if (slope.IsSet()) slope.feather = Angle("slope_feather", brush.slope_feather, 90);

  made.jitter_position_mm = Length("jitter_position", brush.jitter_position);
  made.jitter_angle = Angle("jitter_angle", brush.jitter_angle, 180);
  made.jitter_size = Share("jitter_size", brush.jitter_size);
  made.jitter_amount = Share("jitter_amount", brush.jitter_amount);
  made.seed = brush.seed;
  return made;
}

EditPoint Values::Point(const tsbm_point& given, const EditBrush& brush, const WorldSpec& spec) {
  const tsbm_point point = Extended(given);
  EditPoint made{.at = {Length("x", point.x), Length("y", point.y)}, .dabs = point.dabs};
  Within("own", point.own, 0, 2 * TSBM_OWN_GROUND - 1);
  if (status && (point.own & (TSBM_OWN_GROUND | TSBM_OWN_AMOUNT)) == TSBM_OWN_GROUND) {
    status = Error{ErrorCode::kBadValue, "a point that sets ground needs an amount too, such as 0"};
  }
  if (point.own & TSBM_OWN_STRENGTH) made.strength = Share("strength", point.strength);
  if (point.own & TSBM_OWN_HALF_SIDE) made.half_side_mm = Length("half_side", point.half_side);
  if (point.own & TSBM_OWN_AMOUNT) {
    made.amount = Amount(point.amount, (point.own & TSBM_OWN_GROUND) != 0, brush, spec);
  }
  return made;
}

tsbm_spec ToC(const WorldSpec& spec) {
  tsbm_spec made{sizeof(tsbm_spec),
                 ToMetres(spec.cell_mm),
                 ToC(spec.bounds),
                 ToMetres(spec.low_mm),
                 ToMetres(spec.high_mm),
                 LevelToC(spec, spec.base),
                 spec.sea ? LevelToC(spec, *spec.sea) : 0,
                 spec.sea.has_value(),
                 {}};
  std::string names;
  if (spec.blended != 0) {
    for (const std::string& layer : spec.DrawnLayers()) names += (names.empty() ? "" : " ") + layer;
  }
  names.copy(made.blended, TSBM_BLENDED_BYTES - 1);
  return made;
}

extern "C" TSBM_API tsbm_status tsbm_brush_init(tsbm_brush* brush, size_t size) {
  const tsbm_brush sized{size};
  return Call(__func__, {{"brush", brush ? &sized : nullptr}}, [&] {
    brush->size = size;
    return GiveStruct(kDefaultCBrush, brush);
  });
}

}  // namespace tsbm::detail::c
