#include "tsbm/terrain/edit/keys.h"

#include "tsbm/terrain/edit/values.h"

namespace tsbm::detail {
namespace values {
namespace {

// A field of any type as a Value, and back.

template <typename Field>
std::optional<Value> Get(const Field& field) {
  if constexpr (requires { field.has_value(); }) {
    return field ? Get(*field) : std::nullopt;
  } else if constexpr (requires { field.ground; }) {
    return Value{field.value, field.ground};
  } else if constexpr (requires { field.feather; }) {
    return Value{field.low, field.high};
  } else if constexpr (std::same_as<Field, std::string>) {
    return Value{.text = field};
  } else {
    return Value{static_cast<int64_t>(field)};
  }
}

template <typename Field>
void Set(Field& field, const Value& value) {
  if constexpr (requires { field.has_value(); }) {
    Set(field.emplace(), value);
  } else if constexpr (requires { field.ground; }) {
    field = {Height::Exact(value.first), value.second != 0};
  } else if constexpr (requires { field.feather; }) {
    Set(field.low, value);
    Set(field.high, {value.second});
  } else if constexpr (std::same_as<Field, std::string>) {
    field = value.text;
  } else if constexpr (std::is_class_v<Field>) {
    field = Field::Exact(value.first);
  } else {
    field = static_cast<Field>(value.first);
  }
}

template <typename Owner, typename Field>
Owner OwnerOf(Field Owner::*);

// A row for the field that the members lead to, whose values are of the kind `Of`.
template <typename Of, auto kMember, auto... kInner, typename Owner = decltype(OwnerOf(kMember))>
constexpr Key<Owner> Row(string_view name, int slot = -1, int second_slot = -1) {
  return {name,
          {Of::Read, Of::Write, Of::Check, Of::kMeasure, Of::kForm},
          [](const Owner& owner) { return Get(((owner.*kMember).*....*kInner)); },
          [](Owner& owner, const Value& value) { Set(((owner.*kMember).*....*kInner), value); },
          {slot, second_slot},
          {},
          [](const Owner&) { return true; }};
}

using B = EditBrush;

constexpr Key<B> Needs(string_view other, bool (*applies)(const B&), Key<B> key) {
  key.needs = other;
  key.applies = applies;
  return key;
}
template <EditMode kMode>
bool HasMode(const B& brush) {
  return brush.mode == kMode;
}
template <auto kFilter>
bool HasFilter(const B& brush) {
  return (brush.*kFilter).IsSet();
}

template <auto kField>
bool IsGiven(const B& brush) {
  return brush.*kField != 0;
}

std::array<string_view, 2> Edges() { return {"outside", "inside"}; }
std::array<string_view, 3> Falloffs() { return {"none", "linear", "smooth"}; }
std::array<string_view, 2> Samplings() { return {"linear", "cubic"}; }

// The slots are frozen, and tsbm-edits(5) lists them. A new key takes the next that is free.
constexpr Key<B> kBrushKeys[] = {
    Row<LayerName, &B::layer>("layer"),
    Row<Length<>, &B::shape, &Brush::HalfSide_mm>("half-side", 0),
    Row<OneOf<Modes>, &B::mode>("mode", 3),
    Row<Amount, &B::amount>("amount", 1, 10),
    Row<Angle<360>, &B::shape, &Brush::MaskAngle>("angle", 5),
    Row<YesOrNo, &B::shape, &Brush::Flags>("mirror", 14),
    Row<OneOf<Falloffs>, &B::shape, &Brush::Falloff>("falloff", 9),
    Row<ShareOf<kBrushHardnessOne>, &B::shape, &Brush::Hardness>("hardness", 4),
    Row<PlainShare, &B::strength>("strength", 8),
    Row<YesOrNo, &B::pile>("pile", 6),
    Row<ShareOf<kShareOne, 99>, &B::zero>("zero", 20),
    Row<OneOf<Samplings>, &B::cubic>("sampling", 13),
    Needs("mode=smooth", HasMode<EditMode::kSmooth>, Row<Length<>, &B::radius_mm>("radius", 11)),
    Needs("mode=terrace", HasMode<EditMode::kTerrace>,
          Row<Posts<Measure::kStep>, &B::step>("step", 21)),
    Needs("mode=terrace", HasMode<EditMode::kTerrace>,
          Row<ShareOf<1 << 24>, &B::riser>("riser", 22)),
    Row<Ends<Level>, &B::height>("height", 23, 24),
    Needs("height=LO:HI", HasFilter<&B::height>,
          Row<Rise, &B::height, &EditFilter<Height>::feather>("height-feather", 25)),
    Row<Ends<Angle<90>>, &B::slope>("slope", 26, 27),
    Needs("slope=LO:HI", HasFilter<&B::slope>,
          Row<Angle<90>, &B::slope, &EditFilter<Degrees>::feather>("slope-feather", 28)),
    Row<Length<true, kMostGapMm>, &B::jitter_position_mm>("jitter-position", 18),
    Row<Angle<180>, &B::jitter_angle>("jitter-angle", 16),
    Row<PlainShare, &B::jitter_size>("jitter-size", 17),
    Row<PlainShare, &B::jitter_amount>("jitter-amount", 19),
    Row<YesOrNo, &B::follow>("follow", 12),
    Row<Count<>, &B::seed>("seed", 15),
    Row<OneOf<Edges>, &B::edge>("edge", 29),
    Row<Length<>, &B::noise_mm>("noise", 30),
    Needs("noise=SIZE", IsGiven<&B::noise_mm>, Row<Count<1, 24>, &B::octaves>("octaves", 31)),
    Needs("noise=SIZE", IsGiven<&B::noise_mm>, Row<PlainShare, &B::roughness>("roughness", 32)),
    Needs("noise=SIZE", IsGiven<&B::noise_mm>, Row<YesOrNo, &B::ridged>("ridged", 33)),
    Row<Length<true, kMostGapMm / 10>, &B::warp_mm>("warp", 34),
    Needs("warp=LENGTH", IsGiven<&B::warp_mm>,
          Row<Length<false, kMostGapMm>, &B::warp_size_mm>("warp-size", 35)),
    Row<Where, &B::where>("where", 36),
    Row<Angle<85>, &B::bank>("bank", 37),
    Needs("bank=DEGREES", IsGiven<&B::bank>,
          Row<Length<false, kMostGapMm / 10>, &B::reach_mm>("reach", 38)),
    Needs("mode=erode", HasMode<EditMode::kErode>, Row<Length<>, &B::size_mm>("size", 39)),
    Needs("mode=erode", HasMode<EditMode::kErode>, Row<OptionalLayer, &B::flow>("flow", 40)),
    Needs("mode=erode", HasMode<EditMode::kErode>, Row<OptionalLayer, &B::deposit>("deposit", 41)),
};

constexpr Key<Edit> kLineKeys[] = {
    Row<Length<>, &Edit::spacing_mm>("spacing", 2), Row<YesOrNo, &Edit::curve>("curve", 7),
    Row<YesOrNo, &Edit::closed>("closed", 42),      Row<Count<>, &Edit::seed>("seed", 43),
    Row<Grade, &Edit::grade>("grade", 44),
};

// These slots are columns of the points.
constexpr Key<EditPoint> kPointKeys[] = {
    Row<Length<>, &EditPoint::half_side_mm>("half-side", 3),
    Row<PlainShare, &EditPoint::strength>("strength", 2),
    Row<Amount, &EditPoint::amount>("amount", 4),
    [] {
      auto key = Row<Count<>, &EditPoint::dabs>("dabs", 5);
      key.get = [](const EditPoint& point) {
        return point.dabs != 0 ? Get(point.dabs) : std::nullopt;
      };
      return key;
    }(),
};

}  // namespace
}  // namespace values

std::span<const Key<EditBrush>> BrushKeys() { return values::kBrushKeys; }
std::span<const Key<Edit>> LineKeys() { return values::kLineKeys; }
std::span<const Key<EditPoint>> PointKeys() { return values::kPointKeys; }

}  // namespace tsbm::detail

tsbm::EditList tsbm::WithHeights(EditList list, std::int64_t low_mm, std::int64_t high_mm) {
  using detail::Measure;
  const WorldSpec was = list.spec;
  list.spec.low_mm = low_mm;
  list.spec.high_mm = high_mm;
  const double shrink =
      static_cast<double>(was.high_mm - was.low_mm) / static_cast<double>(high_mm - low_mm);
  const auto convert = [&](std::int64_t value, bool is_level) -> std::int64_t {
    if (value == INT64_MIN || value == INT64_MAX) return value;  // The open end of a filter.
    return std::llround(static_cast<double>(value) * shrink) +
           (is_level ? list.spec.Level(was.low_mm) : Height{});
  };
  const auto convert_keys = [&](auto keys, auto& owner, const EditBrush& brush) {
    for (const auto& key : keys) {
      std::optional<detail::Value> value = key.get(owner);
      const Measure measure = key.kind.measure;
      const bool of_own_layer = measure == Measure::kAmount || measure == Measure::kStep;
      if (!value || measure == Measure::kFixed || (of_own_layer && brush.layer != kHeightLayer))
        continue;
      if (measure == Measure::kAmount) {
        if (detail::ModeOf(brush).takes == detail::Takes::kShare) continue;
        const bool is_level = !detail::values::Amount::IsRise(value->second != 0, brush);
        value->first = std::min<std::int64_t>(convert(value->first, is_level), kPostMax);
      } else {
        value = {convert(value->first, measure == Measure::kLevel), convert(value->second, true)};
      }
      if (measure == Measure::kStep) value->first = std::max(value->first, kPostUnit << 16);
      key.set(owner, *value);
    }
  };
  list.spec.base = std::min<std::int64_t>(convert(was.base, true), kPostMax);
  if (was.sea) list.spec.sea = std::min<std::int64_t>(convert(*was.sea, true), kPostMax);
  for (Edit& edit : list.edits) {
    convert_keys(detail::BrushKeys(), edit.brush, edit.brush);
    for (EditPoint& point : edit.points) convert_keys(detail::PointKeys(), point, edit.brush);
  }
  return list;
}
