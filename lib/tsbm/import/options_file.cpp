#include "tsbm/import/options_file.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/mask/brush_mask.h"

namespace tsbm {
namespace {

template <typename T>
Result<T> OneOf(std::string_view text, const std::vector<std::pair<std::string_view, T>>& choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == Lower(text)) return value;
    names.append(names.empty() ? "" : ", ").append(name);
  }
  return Error{ErrorCode::kBadValue, Quoted(text) + " is not one of " + names};
}

Result<bool> ParseSwitch(std::string_view text) {
  return OneOf<bool>(text, {{"yes", true}, {"no", false}, {"true", true}, {"false", false}});
}

Result<Channel> ParseChannel(std::string_view text) {
  std::vector<std::pair<std::string_view, Channel>> choices;
  for (int i = 0; i <= static_cast<int>(Channel::kMasked); ++i) {
    choices.emplace_back(Name(static_cast<Channel>(i)), static_cast<Channel>(i));
  }
  return OneOf(Lower(text) == "grey" ? "gray" : text, choices);
}

Result<FitMode> ParseFit(std::string_view text) {
  return OneOf<FitMode>(
      text, {{"pad", FitMode::kPad}, {"crop", FitMode::kCrop}, {"stretch", FitMode::kStretch}});
}

Result<int> ParseBits(std::string_view text) { return OneOf<int>(text, {{"8", 8}, {"16", 16}}); }

Result<int> ParseSide(std::string_view text) {
  const Result<std::int64_t> side = ParseInteger(text, 1, INT32_MAX);
  if (side && *side > kBrushMaskMaxSide) {
    return Error{ErrorCode::kPastLimit, Quoted(text) + " is past the limit of 16384"};
  }
  if (side && MaskShape{static_cast<int>(*side)}.Check()) return static_cast<int>(*side);
  return Error{ErrorCode::kBadValue, Quoted(text) + " is not a power of two from 1 to 16384"};
}

Result<double> ParsePercent(std::string_view text) {
  Result<double> percent = ParseReal(text.substr(0, text.size() - text.ends_with('%')));
  if (percent && *percent >= 0 && *percent <= 100) return percent;
  return Error{ErrorCode::kBadValue, Quoted(text) + " is not a percentage from 0 to 100"};
}

Result<Range> ParseRange(std::string_view text) {
  const std::size_t colon = text.find(':');
  const auto low = ParseReal(text.substr(0, colon));
  const auto high = ParseReal(colon == text.npos ? "" : text.substr(colon + 1));
  if (low && high && *low < *high && std::isfinite(*high - *low)) return Range{*low, *high};
  return Error{ErrorCode::kBadValue,
               Quoted(text) + " is not a range from low to high, such as -1:1 or 0:800"};
}

// Parses a value into a member of the settings, or of their import options.
template <auto kMember, auto kParse>
Status Set(std::string_view text, ImportSettings& settings) {
  const auto parsed = kParse(text);
  if (!parsed) return parsed.error();
  if constexpr (requires { settings.*kMember; }) {
    settings.*kMember = *parsed;
  } else {
    settings.import.*kMember = *parsed;
  }
  return {};
}

constexpr ImportFlag kImportFlags[] = {
    {"--channel", "NAME",
     "auto (the default) finds the shape; or gray, red, green, blue, alpha, luma, or masked, which "
     "is the colour times alpha",
     Set<&ImportOptions::channel, ParseChannel>},
    {"--range", "LO:HI", "The float values that become black and white",
     Set<&ImportOptions::range, ParseRange>},
    {"--invert", "", "Swap black and white", Set<&ImportOptions::invert, ParseSwitch>},
    {"--normalize", "", "Stretch the samples from black to white",
     Set<&ImportOptions::normalize, ParseSwitch>},
    {"--flip-y", "", "Swap top and bottom", Set<&ImportOptions::flip_y, ParseSwitch>},
    {"--fade", "PERCENT",
     "Bring the border to zero, easing in over this much of the way to the centre",
     Set<&ImportOptions::fade_percent, ParsePercent>},
    {"--side", "N", "The mask's side, a power of two; by default the first that holds the picture",
     Set<&ImportOptions::side, ParseSide>},
    {"--fit", "HOW", "Make it square by pad (the default), crop or stretch",
     Set<&ImportOptions::fit, ParseFit>},
    {"--bits", "8|16", "By default 16, or 8 for an 8-bit picture that needs no resampling",
     Set<&ImportOptions::bits, ParseBits>},
    {"--raw-size", "WxH", "The size of a raw file that is not square",
     Set<&ImportSettings::raw_size, ParseSize>},
    {"--big-endian", "", "A raw file's high byte comes first",
     Set<&ImportSettings::big_endian, ParseSwitch>},
};

Status ApplyFlags(const std::vector<std::string>& words, ImportSettings& settings) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") continue;
    const std::size_t equals = word->find('=');
    const std::string name = word->substr(0, equals);
    const auto* flag = std::ranges::find(kImportFlags, name, &ImportFlag::name);
    if (flag == std::end(kImportFlags)) {
      std::string message = Quoted(name) + " is not an import option; those are";
      for (const ImportFlag& known : kImportFlags) message.append(" ").append(known.name);
      return Error{ErrorCode::kBadText, message};
    }
    std::string value = equals == word->npos ? "" : word->substr(equals + 1);
    if (value.empty() && flag->value.empty()) value = "yes";
    if (value.empty() && word + 1 != words.end() && !word[1].starts_with("--")) value = *++word;
    if (value.empty()) {
      return Error{ErrorCode::kBadText, name + " needs a value: " + std::string(flag->value)};
    }
    if (Status set = flag->set(value, settings); !set) {
      return Error{ErrorCode::kBadText, name + ": " + set.error().message};
    }
  }
  return {};
}

}  // namespace

Status ReadOptionsFile(std::string_view text, ImportSettings& settings) {
  const Result<std::string> decoded =
      DecodeText({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
  if (!decoded) return decoded.error();
  ImportSettings changed = settings;
  std::vector<std::string> words;
  for (LineReader lines(*decoded); !lines.AtEnd();) {
    const Result<std::string_view> line = lines.Next();
    if (!line) return line.error();
    Status status = SplitWords(Lower(*line), words);
    if (status) status = ApplyFlags(words, changed);
    if (!status) return Error{status.error().code, status.error().message, lines.Number()};
  }
  settings = changed;
  return {};
}

std::span<const ImportFlag> AllImportFlags() { return kImportFlags; }

Result<Size> ParseSize(std::string_view text) {
  const Error malformed{ErrorCode::kBadValue, Quoted(text) + " is not a size such as 1025x513"};
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos || text.find('-') != std::string_view::npos) return malformed;
  const auto width = ParseInteger(text.substr(0, cross), 0, kMaxImageSide);
  const auto height = ParseInteger(text.substr(cross + 1), 0, kMaxImageSide);
  for (const auto* side : {&width, &height}) {
    if (!*side && side->error().code == ErrorCode::kPastLimit) {
      return Error{ErrorCode::kPastLimit, Quoted(text) + " is past the limit of 16385 a side"};
    }
    if (!*side || **side == 0) return malformed;
  }
  return Size{static_cast<int>(*width), static_cast<int>(*height)};
}

}  // namespace tsbm
