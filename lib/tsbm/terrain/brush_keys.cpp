#include "tsbm/terrain/detail/brush_keys.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/brush/brush_text.h"
#include "tsbm/terrain/detail/rules.h"

namespace tsbm::detail {
namespace {

using std::int64_t;
using std::string_view;

// What a value may depend on. The brush has its mode and layer.
struct Context {
  const WorldSpec& spec;
  const EditBrush& brush;
};

std::string Decimal(double value, int places) {
  char text[64];
  return {text, std::to_chars(text, std::end(text), value, std::chars_format::fixed, places).ptr};
}

// `real` with the fewest places that `Kind` reads back as `value`.
template <typename Kind>
std::string Shortest(double real, int64_t value, const Context& context) {
  for (int places = 0;; ++places) {
    std::string text = Decimal(real, places);
    const auto read = Kind::Read(text, context);
    if (places == 17 || (read && *read == value)) return text;
  }
}

// Each kind of value has a Read, and a Write that it reads back exactly.

template <int64_t kOne>
struct ShareOf {
  static Result<int64_t> Read(string_view text, const Context&) {
    const bool percent = text.ends_with('%');
    const auto real = ParseReal(text.substr(0, text.size() - (percent ? 1 : 0)));
    const double share = !real ? -1 : percent ? *real / 100 : *real;
    if (share < 0 || share > 1) return NotA(text, "a number from 0 to 1, such as 0.5");
    return static_cast<int64_t>(std::llround(share * kOne));
  }
  static std::string Write(int64_t value, const Context& context) {
    return Shortest<ShareOf>(static_cast<double>(value) / kOne, value, context);
  }
};
using PlainShare = ShareOf<kShareOne>;
using FineShare = ShareOf<kBrushHardnessOne>;

// Up to so many degrees, or for 0, any.
template <int kMost>
struct DegreesUpTo {
  static Result<int64_t> Read(string_view text, const Context&) {
    const auto real = ParseReal(text);
    if (kMost != 0 && (!real || *real < 0 || *real > kMost)) {
      return NotA(text, "from 0 to " + std::to_string(kMost) + " degrees");
    }
    const auto angle = ParseAngle(text);
    if (!angle) return angle.error();
    return int64_t{*angle};
  }
  static std::string Write(int64_t value, const Context& context) {
    return Shortest<DegreesUpTo>(static_cast<double>(value) * 360 / 0x1p32, value, context);
  }
};

template <bool kMayBeZero>
struct Millimetres {
  static Result<int64_t> Read(string_view text, const Context&) {
    Result<int64_t> length = ParseLength(text);
    return kMayBeZero && length && *length == 0 ? length : ParsePositiveLength(text);
  }
  static std::string Write(int64_t value, const Context&) { return LengthText(value); }
};

// A word's place in a list.
template <const auto& kWords>
struct OneOf {
  static Result<int64_t> Read(string_view text, const Context&) {
    const auto* found = std::ranges::find(kWords, Lower(text));
    if (found != std::end(kWords)) return static_cast<int64_t>(found - kWords);
    std::string list;
    for (const string_view& word : kWords) {
      list.append(list.empty() ? "" : &word + 1 == std::end(kWords) ? " or " : ", ").append(word);
    }
    return NotA(text, list);
  }
  static std::string Write(int64_t value, const Context&) { return std::string(kWords[value]); }
};
constexpr string_view kModes[] = {"raise", "lower", "set",    "max",
                                  "fill",  "cut",   "smooth", "terrace"};
constexpr string_view kFalloffs[] = {"none", "linear", "smooth"};
constexpr string_view kSamplings[] = {"linear", "cubic"};

struct YesOrNo {
  static Result<bool> Read(string_view text, const Context&) { return ParseYesOrNo(text); }
  static std::string Write(int64_t value, const Context&) { return value != 0 ? "yes" : "no"; }
};

struct Count {
  static Result<int64_t> Read(string_view text, const Context&) {
    return ParseInteger(text, 0, UINT32_MAX);
  }
  static std::string Write(int64_t value, const Context&) { return std::to_string(value); }
};

// Bare units, a share of the range, or a length. A step has 16 more bits of fraction.
enum Measure : std::uint8_t { kLevel, kRise, kStep };
template <Measure kMeasure>
struct Posts {
  static constexpr double kUnit = kMeasure == kStep ? 0x1p32 : 0x1p16;

  static Result<int64_t> Read(string_view text, const Context& context) {
    const WorldSpec& spec = context.spec;
    if (text.ends_with('m') || text.ends_with('M')) {
      const auto length = ParseLength(text);
      if (!length) return length.error();
      if (!spec.HasHeights()) {
        return Error{ErrorCode::kBadValue,
                     Quoted(text) + " is a length, which needs a heights line; add one like " +
                         "'heights 0m 500m' before the first brush"};
      }
      return kMeasure == kStep   ? spec.TerraceStep(*length)
             : kMeasure == kRise ? spec.Rise(*length)
                                 : spec.Level(*length);
    }
    const bool percent = text.ends_with('%');
    const auto real = ParseReal(text.substr(0, text.size() - (percent ? 1 : 0)));
    if (!real)
      return NotA(text, "units such as 2000, a share such as 40%, or a length such as 12m");
    if (percent && kMeasure != kStep && std::abs(*real) > 100) {
      return Error{ErrorCode::kBadValue, Quoted(text) + " is more than the whole range of 100%"};
    }
    const double units = percent ? *real * 65535 / 100 : *real;
    return static_cast<int64_t>(std::llround(std::clamp(units, -0x1p30, 0x1p30) * kUnit));
  }

  static std::string Write(int64_t value, const Context& context) {
    const WorldSpec& spec = context.spec;
    const double units = static_cast<double>(value) / kUnit;
    const auto exact = [&](const std::string& text) {
      const auto read = Read(text, context);
      return read && *read == value;
    };
    const double real_mm = units / 65535 * static_cast<double>(spec.high_mm - spec.low_mm);
    std::string length = LengthText(std::llround(real_mm) + (kMeasure == kLevel ? spec.low_mm : 0));
    std::string percent = Decimal(units / 655.35, 0) + "%";
    if (context.brush.layer != kHeightLayer && exact(percent)) return percent;
    if (exact(length)) return length;
    return units != std::floor(units) && exact(percent) ? percent
                                                        : Shortest<Posts>(units, value, context);
  }
};

struct AnyAmount {
  static Result<EditAmount> Read(string_view text, const Context& context) {
    EditAmount amount{{}, Lower(text).starts_with("ground")};
    const string_view rest = text.substr(amount.ground ? 6 : 0);
    if (amount.ground && !rest.empty() && rest[0] != '+' && rest[0] != '-') {
      return NotA(text, "ground, ground+X or ground-X");
    }
    if (!amount.ground || !rest.empty()) {
      const bool rise = amount.ground || context.brush.mode <= EditMode::kLower;
      const auto value =
          rise ? Posts<kRise>::Read(rest, context) : Posts<kLevel>::Read(rest, context);
      if (!value) return value.error();
      amount.value = Height::Exact(*value);
    }
    if (Status fits = CheckAmount(amount, context.brush, context.spec); !fits) return fits.error();
    return amount;
  }
  static std::string Write(EditAmount amount, const Context& context) {
    if (!amount.ground && context.brush.mode > EditMode::kLower)
      return Posts<kLevel>::Write(amount.value, context);
    std::string rise = Posts<kRise>::Write(amount.value, context);
    if (!amount.ground) return rise;
    return amount.value == 0 ? "ground" : (amount.value > 0 ? "ground+" : "ground") + rise;
  }
};

template <typename End, typename Value>
struct FilterKey {
  static Result<EditFilter<Value>> Read(string_view text, const Context& context) {
    const std::size_t colon = text.find(':');
    if (colon == string_view::npos || text == ":") return NotA(text, "LO:HI, LO: or :HI");
    const auto low = colon == 0 ? INT64_MIN : End::Read(text.substr(0, colon), context);
    const auto high =
        colon + 1 == text.size() ? INT64_MAX : End::Read(text.substr(colon + 1), context);
    if (!low || !high) return (low ? high : low).error();
    return EditFilter<Value>{Value::Exact(*low), Value::Exact(*high)};
  }
  static std::string Write(const EditFilter<Value>& filter, const Context& context) {
    return (filter.low == INT64_MIN ? "" : End::Write(filter.low, context)) + ":" +
           (filter.high == INT64_MAX ? "" : End::Write(filter.high, context));
  }
};

struct LayerName {
  static Result<std::string> Read(string_view text, const Context&) {
    const std::string name = PlainMinus(Lower(text));
    if (Status sound = CheckLayerName(name); !sound) return sound.error();
    if (Status sound = CheckVisible(name); !sound) return sound.error();
    return name;
  }
  static std::string Write(const std::string& name, const Context&) { return name; }
};

template <typename Field, typename Value>
Field AsField(const Value& value) {
  if constexpr (std::is_integral_v<Value>) {
    return FromExact<Field>(value);
  } else {
    return value;
  }
}

struct Key {
  string_view name;
  Status (*read)(string_view text, const WorldSpec&, EditBrush&);
  std::string (*write)(const WorldSpec&, const EditBrush&);
  bool (*differs)(const EditBrush&, const EditBrush&);
  // If the key means nothing without another, that one, and whether the brush has it.
  string_view needs = {};
  bool (*applies)(const EditBrush&) = nullptr;
};

template <typename Kind, auto... kPath>
constexpr Key KeyFor(string_view name, string_view needs = {},
                     bool (*applies)(const EditBrush&) = nullptr) {
  using Field = std::decay_t<decltype((std::declval<EditBrush&>().*....*kPath))>;
  using Value = std::conditional_t<std::is_class_v<Field> && !std::is_convertible_v<Field, int64_t>,
                                   Field, int64_t>;
  return {name,
          [](string_view text, const WorldSpec& spec, EditBrush& brush) -> Status {
            const auto value = Kind::Read(text, {spec, brush});
            if (!value) return value.error();
            (brush.*....*kPath) = AsField<Field>(*value);
            return {};
          },
          [](const WorldSpec& spec, const EditBrush& brush) {
            return Kind::Write(static_cast<Value>((brush.*....*kPath)), {spec, brush});
          },
          [](const EditBrush& a, const EditBrush& b) { return (a.*....*kPath) != (b.*....*kPath); },
          needs,
          applies};
}

template <EditMode kMode>
bool HasMode(const EditBrush& brush) {
  return brush.mode == kMode;
}
template <auto kFilter>
bool HasFilter(const EditBrush& brush) {
  return (brush.*kFilter).IsSet();
}

// In the order that they are read: each may depend on those above it. `mask` may repeat, so is
// apart.
using B = EditBrush;
constexpr Key kKeys[] = {
    KeyFor<LayerName, &B::layer>("layer"),
    KeyFor<Millimetres<false>, &B::shape, &Brush::HalfSide_mm>("half-side"),
    KeyFor<OneOf<kModes>, &B::mode>("mode"),
    KeyFor<AnyAmount, &B::amount>("amount"),
    KeyFor<DegreesUpTo<0>, &B::shape, &Brush::MaskAngle>("angle"),
    KeyFor<YesOrNo, &B::shape, &Brush::Flags>("mirror"),
    KeyFor<OneOf<kFalloffs>, &B::shape, &Brush::Falloff>("falloff"),
    KeyFor<FineShare, &B::shape, &Brush::Hardness>("hardness"),
    KeyFor<PlainShare, &B::strength>("strength"),
    KeyFor<YesOrNo, &B::pile>("pile"),
    KeyFor<PlainShare, &B::zero>("zero"),
    KeyFor<OneOf<kSamplings>, &B::cubic>("sampling"),
    KeyFor<Millimetres<false>, &B::radius_mm>("radius", "mode=smooth", HasMode<EditMode::kSmooth>),
    KeyFor<Posts<kStep>, &B::step>("step", "mode=terrace", HasMode<EditMode::kTerrace>),
    KeyFor<FineShare, &B::riser>("riser", "mode=terrace", HasMode<EditMode::kTerrace>),
    KeyFor<FilterKey<Posts<kLevel>, Height>, &B::height>("height", "height=LO:HI",
                                                         HasFilter<&B::height>),
    KeyFor<Posts<kRise>, &B::height, &EditFilter<Height>::feather>("height-feather", "height=LO:HI",
                                                                   HasFilter<&B::height>),
    KeyFor<FilterKey<DegreesUpTo<90>, Degrees>, &B::slope>("slope", "slope=LO:HI",
                                                           HasFilter<&B::slope>),
    KeyFor<DegreesUpTo<90>, &B::slope, &EditFilter<Degrees>::feather>(
        "slope-feather", "slope=LO:HI", HasFilter<&B::slope>),
    KeyFor<Millimetres<true>, &B::jitter_position_mm>("jitter-position"),
    KeyFor<DegreesUpTo<180>, &B::jitter_angle>("jitter-angle"),
    KeyFor<PlainShare, &B::jitter_size>("jitter-size"),
    KeyFor<PlainShare, &B::jitter_amount>("jitter-amount"),
    KeyFor<YesOrNo, &B::follow>("follow"),
    KeyFor<Count, &B::seed>("seed"),
};

Error Misworded(std::string message) { return {ErrorCode::kBadText, std::move(message)}; }
bool NeedsAmount(const EditBrush& brush) { return brush.mode < EditMode::kSmooth; }

Result<std::uint64_t> MaskHashOf(string_view name, const MaskLoader& load_mask) {
  if (const auto hash = ParseHash(name)) return *hash;
  if (load_mask) return load_mask(name);
  return NotA(name, "a hash of 16 hex digits");
}

template <typename Kind, typename Field>
Status SetOnce(std::optional<Field>& field, const Setting& setting, const Context& context) {
  if (field) return Misworded(setting.key + " is given twice for one point");
  const auto value = Kind::Read(setting.value, context);
  if (!value) return About(setting.key, value.error());
  field = AsField<Field>(*value);
  return {};
}

}  // namespace

Result<Setting> SplitSetting(string_view word) {
  const std::size_t equals = word.find('=');
  if (equals == string_view::npos || equals == 0 || equals + 1 == word.size()) {
    return Misworded(Quoted(word) +
                     " is not KEY=VALUE; leave no space around '=', and put a path that has spaces"
                     " in double quotes");
  }
  return Setting{Lower(word.substr(0, equals)), word.substr(equals + 1)};
}

Error About(string_view key, Error error) {
  error.message = std::string(key) + ": " + error.message;
  return error;
}

Result<bool> ParseYesOrNo(string_view text) {
  const std::string word = Lower(text);
  if (word != "yes" && word != "true" && word != "no" && word != "false")
    return NotA(text, "yes or no");
  return word == "yes" || word == "true";
}

Result<std::uint32_t> ParseBase(string_view text, const WorldSpec& spec) {
  const auto amount = AnyAmount::Read(text, {spec, {.mode = EditMode::kMax}});
  if (!amount) return amount.error();
  return static_cast<std::uint32_t>(amount->value);
}

std::string BaseText(std::uint32_t base, const WorldSpec& spec) {
  return Posts<kLevel>::Write(base, {spec, {}});
}

Result<EditBrush> ParseBrushKeys(std::span<const std::string> words, const WorldSpec& spec,
                                 const MaskLoader& load_mask) {
  EditBrush brush;
  string_view given[std::size(kKeys)];
  const auto value_of = [&](string_view name) {
    const auto* key = std::ranges::find(kKeys, name, &Key::name);
    return key == std::end(kKeys) ? nullptr : &given[key - kKeys];
  };
  bool masked = false;
  for (const std::string& word : words) {
    const auto setting = SplitSetting(word);
    if (!setting) return setting.error();
    if (setting->key == "mask") {
      const auto hash = MaskHashOf(setting->value, load_mask);
      if (!hash) return About("mask", hash.error());
      (std::exchange(masked, true) ? brush.more_masks.emplace_back() : brush.shape.MaskHash) =
          *hash;
    } else if (string_view* value = value_of(setting->key)) {
      if (!value->empty()) return Misworded(setting->key + " is given twice");
      *value = setting->value;
    } else {
      std::string names = "mask";
      for (const Key& key : kKeys) names.append(", ").append(key.name);
      return Misworded("a brush has no key " + Quoted(setting->key) + "; its keys are " + names);
    }
  }
  for (const Key& key : kKeys) {
    if (given[&key - kKeys].empty()) continue;
    if (Status set = key.read(given[&key - kKeys], spec, brush); !set)
      return About(key.name, set.error());
    if (key.applies && !key.applies(brush)) {
      return Misworded(Quoted(key.name) + " does nothing without " + std::string(key.needs) +
                       "; add that, or remove it");
    }
  }
  if (value_of("half-side")->empty())
    return Misworded("a brush needs a half-side, as in half-side=40m");
  if (NeedsAmount(brush) && value_of("amount")->empty()) {
    return Misworded(std::string("a brush needs an amount, as in amount=") +
                     (spec.HasHeights() ? "20m" : "2000"));
  }
  return brush;
}

std::string BrushKeysText(const EditBrush& brush, const WorldSpec& spec) {
  std::string text;
  if (brush.shape.MaskHash != 0 || !brush.more_masks.empty())
    text += " mask=" + HashText(brush.shape.MaskHash);
  for (const std::uint64_t hash : brush.more_masks) text += " mask=" + HashText(hash);
  const EditBrush usual;
  for (const Key& key : kKeys) {
    const bool wanted = key.differs(brush, usual) || (key.name == "amount" && NeedsAmount(brush));
    if (!wanted || (key.applies && !key.applies(brush))) continue;
    text.append(" ").append(key.name).append("=").append(key.write(spec, brush));
  }
  return text;
}

Result<EditPoint> ParseEditPoint(string_view word, const EditBrush& brush, const WorldSpec& spec) {
  // The place ends at the comma before the first key.
  const std::size_t equals = word.find('=');
  std::size_t comma = equals == string_view::npos ? equals : word.rfind(',', equals);
  const auto place = ParsePoint(word.substr(0, comma));
  if (!place) return place.error();
  EditPoint point{*place};
  std::optional<std::uint32_t> dabs;
  const Context context{spec, brush};
  while (comma != string_view::npos) {
    word.remove_prefix(comma + 1);
    // A comma before a digit is a decimal comma, which the value's own error points out.
    comma = word.find(',');
    while (comma != word.npos && word.find_first_of("0123456789", comma) == comma + 1) {
      comma = word.find(',', comma + 1);
    }
    const auto setting = SplitSetting(word.substr(0, comma));
    if (!setting) return setting.error();
    const std::string& key = setting->key;
    const Status set = key == "half-side"
                           ? SetOnce<Millimetres<false>>(point.half_side_mm, *setting, context)
                       : key == "strength" ? SetOnce<PlainShare>(point.strength, *setting, context)
                       : key == "amount"   ? SetOnce<AnyAmount>(point.amount, *setting, context)
                       : key == "dabs"     ? SetOnce<Count>(dabs, *setting, context)
                                           : Misworded("a point has no key " + Quoted(key) +
                                                       "; use half-side, strength, amount or dabs");
    if (!set) return set.error();
  }
  point.dabs = dabs.value_or(0);
  return point;
}

std::string EditPointText(const EditPoint& point, const EditBrush& brush, const WorldSpec& spec) {
  const Context context{spec, brush};
  std::string text = LengthText(point.at.x_mm) + "," + LengthText(point.at.y_mm);
  if (point.half_side_mm) text += ",half-side=" + LengthText(*point.half_side_mm);
  if (point.strength) text += ",strength=" + PlainShare::Write(*point.strength, context);
  if (point.amount) text += ",amount=" + AnyAmount::Write(*point.amount, context);
  if (point.dabs != 0) text += ",dabs=" + std::to_string(point.dabs);
  return text;
}

}  // namespace tsbm::detail
