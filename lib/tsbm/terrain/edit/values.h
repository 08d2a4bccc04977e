// The kinds of value that keys take. Each has a Read, a Write and a Check.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>

#include "tsbm/base/text.h"
#include "tsbm/terrain/edit/keys.h"

namespace tsbm::detail::values {

using std::int64_t;
using std::string_view;

template <typename Number>
Result<Value> AsValue(const Result<Number>& number) {
  return number ? Result<Value>(Value{*number}) : number.error();
}

inline std::string Decimal(double value, int places) {
  char text[64];
  return {text, std::to_chars(text, std::end(text), value, std::chars_format::fixed, places).ptr};
}

/// `real` with the fewest places that `Of` reads back as `value`.
template <typename Of>
std::string Shortest(double real, const Value& value, const Context& context) {
  for (int places = 0;; ++places) {
    std::string text = Decimal(real, places);
    const auto read = Of::Read(text, context);
    if (places == 17 || (read && *read == value)) return text;
  }
}

/// Bare amounts that are large, or that have many places, are taken to be meant.
inline void NoteUnit(string_view text, bool is_amount, const Context& context) {
  if (context.units == nullptr) return;
  context.units->metres |= text.ends_with('m') || text.ends_with('M');
  const Result<double> bare = ParseReal(text);
  const double size = bare ? std::abs(*bare) : 0;
  const bool fine = text.find('.') != text.npos && text.size() - text.find('.') > 3;
  if (!context.units->slip.empty() || size == 0 || (is_amount && (size >= 1000 || fine))) return;
  const std::string number(text);
  context.units->slip = Quoted(text) + " has no unit, so it counts " +
                        (is_amount ? "65535ths of the range" : "millimetres") + "; was " + number +
                        "m" + (is_amount && size <= 100 ? " or " + number + "%" : "") + " meant?";
}

inline Status CheckWithin(const Value& value, int64_t least, int64_t most, string_view wanted) {
  if (Within(value.first, least, most)) return {};
  return Meaningless("it must be " + std::string(wanted));
}

struct Numbers {
  static constexpr Form kForm = Form::kNumbers;
};
struct Unchanging : Numbers {
  static constexpr Measure kMeasure = Measure::kFixed;
};

template <int64_t kOne, int kMostPercent = 100>
struct ShareOf : Unchanging {
  static Result<Value> Read(string_view text, const Context&) {
    const Result<double> share = ParseShare(text);
    return share ? Result<Value>(Value{std::llround(*share * kOne)}) : share.error();
  }
  static std::string Write(const Value& value, const Context& context) {
    return Shortest<ShareOf>(static_cast<double>(value.first) / kOne, value, context);
  }
  static Status Check(const Value& value, const Context&) {
    if (Within(value.first, 0, (kOne * kMostPercent + 99) / 100)) return {};
    return Meaningless("it must be from 0 to " +
                       Decimal(kMostPercent / 100.0, kMostPercent < 100 ? 2 : 0));
  }
};
using PlainShare = ShareOf<kShareOne>;

/// Up to so many degrees. 360 takes any number, and wraps it round.
template <int kMost>
struct Angle : Unchanging {
  static Result<Value> Read(string_view text, const Context&) {
    const Result<double> degrees = ParseReal(text);
    if (degrees && (kMost == 360 || (*degrees >= 0 && *degrees <= kMost))) {
      return Value{MaskAngleFromDegrees(*degrees)};
    }
    return NotA(text, kMost == 360 ? "a number of degrees, such as 30 or -22.5" : Wanted());
  }
  static std::string Write(const Value& value, const Context& context) {
    return Shortest<Angle>(static_cast<double>(value.first) * 360 / 0x1p32, value, context);
  }
  static Status Check(const Value& value, const Context&) {
    return Within(value.first, 0, ((int64_t{kMost} << 32) + 180) / 360)
               ? Status{}
               : Meaningless("it must be " + Wanted());
  }
  static std::string Wanted() { return "from 0 to " + std::to_string(kMost) + " degrees"; }
};

/// Its field is 0 where the key is not given, but only with kMayBeZero may the text say so.
template <bool kMayBeZero = false, int64_t kMost = kMaxLengthMm>
struct Length : Unchanging {
  static Result<Value> Read(string_view text, const Context& context) {
    NoteUnit(text, false, context);
    const Result<int64_t> length = ParseLength(text);
    return AsValue(kMayBeZero && length && *length == 0 ? length : ParsePositiveLength(text));
  }
  static std::string Write(const Value& value, const Context&) { return LengthText(value.first); }
  static Status Check(const Value& value, const Context&) {
    if (value.first > kMost) return TooMuch("it is past the limit of " + LengthText(kMost));
    return CheckWithin(value, 0, kMost, "0 or more");
  }
};

/// A word's place in a list. `kList` gives the list, whose items are words or have a `name`.
template <auto kList>
struct OneOf : Unchanging {
  static string_view NameAt(std::size_t index) {
    if constexpr (requires { kList()[index].name; }) {
      return kList()[index].name;
    } else {
      return kList()[index];
    }
  }
  static Result<Value> Read(string_view text, const Context&) {
    std::string list;
    for (std::size_t i = 0; i < kList().size(); ++i) {
      if (NameAt(i) == Lower(text)) return Value{static_cast<int64_t>(i)};
      list.append(i == 0 ? "" : i + 1 == kList().size() ? " or " : ", ").append(NameAt(i));
    }
    return NotA(text, list);
  }
  static std::string Write(const Value& value, const Context&) {
    return std::string(NameAt(static_cast<std::size_t>(value.first)));
  }
  static Status Check(const Value& value, const Context&) {
    return CheckWithin(value, 0, std::ssize(kList()) - 1, "one of its named values");
  }
};

template <int64_t kLeast = 0, int64_t kMost = UINT32_MAX>
struct Count : Unchanging {
  static Result<Value> Read(string_view text, const Context&) {
    return AsValue(ParseInteger(text, kLeast, kMost));
  }
  static std::string Write(const Value& value, const Context&) {
    return std::to_string(value.first);
  }
  static Status Check(const Value& value, const Context&) {
    return CheckWithin(value, 0, kMost, "within its limit");
  }
};

struct YesOrNo : Count<0, 1> {
  static Result<Value> Read(string_view text, const Context&) {
    const std::string word = Lower(text);
    if (word == "yes" || word == "true") return Value{1};
    if (word == "no" || word == "false") return Value{0};
    return NotA(text, "yes or no");
  }
  static std::string Write(const Value& value, const Context&) {
    return value.first != 0 ? "yes" : "no";
  }
};

/// Bare units, a share of the range, or a length. A step has 16 more bits of fraction.
template <Measure kOwnMeasure>
struct Posts : Numbers {
  static constexpr Measure kMeasure = kOwnMeasure;
  static constexpr bool kIsStep = kMeasure == Measure::kStep;
  static constexpr bool kIsLevel = kMeasure == Measure::kLevel;
  static constexpr double kUnit = kIsStep ? 0x1p32 : 0x1p16;

  static Result<Value> Read(string_view text, const Context& context) {
    NoteUnit(text, true, context);
    const WorldSpec& spec = context.spec;
    if (text.ends_with('m') || text.ends_with('M')) {
      const auto length = ParseLength(text);
      if (!length) return length.error();
      if (!spec.HasHeights()) {
        return Meaningless(Quoted(text) +
                           " is a length, which needs a heights line; add one like " +
                           "'heights 0m 500m' before the first brush");
      }
      return Value{kIsStep    ? spec.TerraceStep(*length)
                   : kIsLevel ? spec.Level(*length)
                              : spec.Rise(*length)};
    }
    const bool percent = text.ends_with('%');
    const auto real = ParseReal(text.substr(0, text.size() - (percent ? 1 : 0)));
    if (!real)
      return NotA(text, "units such as 2000, a share such as 40%, or a length such as 12m");
    if (percent && !kIsStep && std::abs(*real) > 100) {
      return Meaningless(Quoted(text) + " is more than the whole range of 100%");
    }
    const double units = percent ? *real * 65535 / 100 : *real;
    return Value{std::llround(std::clamp(units, -0x1p30, 0x1p30) * kUnit)};
  }

  static std::string Write(const Value& value, const Context& context) {
    const WorldSpec& spec = context.spec;
    const double units = static_cast<double>(value.first) / kUnit;
    const auto exact = [&](const std::string& text) {
      const auto read = Read(text, context);
      return read && *read == value;
    };
    const double real_mm = units / 65535 * static_cast<double>(spec.high_mm - spec.low_mm);
    std::string length = LengthText(std::llround(real_mm) + (kIsLevel ? spec.low_mm : 0));
    std::string percent = Decimal(units / 655.35, 0) + "%";
    if (context.brush.layer != kHeightLayer && exact(percent)) return percent;
    if (exact(length)) return length;
    return units != std::floor(units) && exact(percent) ? percent
                                                        : Shortest<Posts>(units, value, context);
  }

  static Status Check(const Value& value, const Context&) {
    if (kIsStep) return {};  // Its mode checks it.
    return CheckWithin(value, kIsLevel ? -kMostLevel : 0, kMostLevel,
                       kIsLevel ? "nearer the heights" : "0 or more");
  }
};
using Level = Posts<Measure::kLevel>;
using Rise = Posts<Measure::kRise>;

/// The second number says whether the first is a rise from the ground.
struct Amount : Numbers {
  static constexpr Measure kMeasure = Measure::kAmount;

  static bool IsRise(bool ground, const EditBrush& brush) {
    return ground || ModeOf(brush).takes == Takes::kRise;
  }
  static Result<Value> Read(string_view text, const Context& context) {
    if (ModeOf(context.brush).takes == Takes::kShare) return ShareOf<kPostMax>::Read(text, context);
    const bool ground = Lower(text).starts_with("ground");
    const string_view rest = text.substr(ground ? 6 : 0);
    if (ground && rest.empty()) return Value{0, 1};
    if (ground && rest[0] != '+' && rest[0] != '-')
      return NotA(text, "ground, ground+X or ground-X");
    auto value =
        IsRise(ground, context.brush) ? Rise::Read(rest, context) : Level::Read(rest, context);
    if (value) value->second = ground ? 1 : 0;
    return value;
  }
  static std::string Write(const Value& value, const Context& context) {
    if (ModeOf(context.brush).takes == Takes::kShare)
      return ShareOf<kPostMax>::Write(value, context);
    if (!IsRise(value.second != 0, context.brush)) return Level::Write(value, context);
    std::string rise = Rise::Write({value.first}, context);
    if (value.second == 0) return rise;
    return value.first == 0 ? "ground" : (value.first > 0 ? "ground+" : "ground") + rise;
  }
  static Status Check(const Value& value, const Context& context) {
    return CheckAmount({Height::Exact(value.first), value.second != 0}, context.brush,
                       context.spec);
  }
};

/// LO:HI, with either end optional.
template <typename End>
struct Ends : Numbers {
  static constexpr Measure kMeasure = End::kMeasure;

  static Result<Value> Read(string_view text, const Context& context) {
    const std::size_t colon = text.find(':');
    if (colon == text.npos || text == ":") return NotA(text, "LO:HI, LO: or :HI");
    const auto low = colon == 0 ? Value{INT64_MIN} : End::Read(text.substr(0, colon), context);
    const auto high =
        colon + 1 == text.size() ? Value{INT64_MAX} : End::Read(text.substr(colon + 1), context);
    if (!low || !high) return (low ? high : low).error();
    return Value{low->first, high->first};
  }
  static std::string Write(const Value& value, const Context& context) {
    return (value.first == INT64_MIN ? "" : End::Write({value.first}, context)) + ":" +
           (value.second == INT64_MAX ? "" : End::Write({value.second}, context));
  }
  static Status Check(const Value& value, const Context& context) {
    Status sound = value.first == INT64_MIN ? Status{} : End::Check({value.first}, context);
    if (sound && value.second != INT64_MAX) sound = End::Check({value.second}, context);
    return sound && value.first > value.second ? Meaningless("put the lower end first") : sound;
  }
};

/// N%, in millionths, or `fall`.
struct Grade : Unchanging {
  static constexpr int64_t kMost = 10'000'000;

  static Result<Value> Read(string_view text, const Context&) {
    if (Lower(text) == "fall") return Value{kGradeFall};
    const Result<double> percent = ParseReal(text.substr(0, text.size() - 1));
    if (!text.ends_with('%') || !percent || *percent < 1e-4 || *percent > 1000) {
      return NotA(text, "even, fall, or a percentage above 0 such as 8%");
    }
    return Value{std::llround(*percent * 1e4)};
  }
  static std::string Write(const Value& value, const Context&) {
    if (value.first == kGradeFall) return "fall";
    std::string text = Decimal(static_cast<double>(value.first) / 1e4, 4);
    text.erase(text.find_last_not_of('0') + 1);
    return text.erase(text.size() - (text.back() == '.' ? 1 : 0)) + "%";
  }
  static Status Check(const Value& value, const Context&) {
    return CheckWithin(value, kGradeFall, kMost, "at most 1000%");
  }
};

struct LayerName : Unchanging {
  static constexpr Form kForm = Form::kText;

  static Result<Value> Read(string_view text, const Context&) {
    const std::string name = PlainMinus(Lower(text));
    const Status sound = CheckLayerName(name) ? CheckVisible(name) : CheckLayerName(name);
    return sound ? Result<Value>(Value{.text = name}) : sound.error();
  }
  static std::string Write(const Value& value, const Context&) { return value.text; }
  static Status Check(const Value& value, const Context& context) {
    return CheckRoomFor(value.text, context.spec);
  }
};

struct OptionalLayer : LayerName {
  static Status Check(const Value& value, const Context& context) {
    if (value.text == kHeightLayer) return Meaningless("name a layer other than height");
    return value.text.empty() ? Status{} : LayerName::Check(value, context);
  }
};

/// Layers that exist, each with or without a '-' before it.
struct Where : LayerName {
  static constexpr Form kForm = Form::kList;

  static Result<Value> Read(string_view text, const Context& context) {
    const std::string sign = text.starts_with('-') ? "-" : "";
    auto name = LayerName::Read(text.substr(sign.size()), context);
    if (name) name->text.insert(0, sign);
    return name;
  }
  static Status Check(const Value& value, const Context& context) {
    if (std::ranges::count(value.text, ' ') >= kMaxLayers || value.text.ends_with(' ')) {
      return TooMuch("a brush has at most 32 of them");
    }
    for (string_view rest = value.text; !rest.empty();) {
      string_view name = TakeWord(rest);
      if (name.starts_with('-')) name.remove_prefix(1);
      if (name == kHeightLayer) return Meaningless("for heights, use height=LO:HI");
      if (name == context.brush.layer || std::ranges::count(context.spec.layers, name) != 0)
        continue;
      return Meaningless("no earlier brush or layers line names the layer " + Quoted(name));
    }
    return {};
  }
};

}  // namespace tsbm::detail::values
