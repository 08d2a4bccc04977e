#include "tsbm/import/options_file.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/import/colour.h"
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

template <typename Enum>
std::vector<std::pair<std::string_view, Enum>> AllNamed(int count) {
  std::vector<std::pair<std::string_view, Enum>> choices;
  choices.reserve(count);
  for (int i = 0; i < count; ++i)
    choices.emplace_back(Name(static_cast<Enum>(i)), static_cast<Enum>(i));
  return choices;
}

Result<Channel> ParseChannel(std::string_view text) {
  return OneOf(Lower(text) == "grey" ? "gray" : text,
               AllNamed<Channel>(static_cast<int>(Channel::kMapbox) + 1));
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

// What stands before the next comma, which is dropped too.
std::string_view TakeField(std::string_view& text) {
  const std::string_view field = text.substr(0, text.find(','));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return Trim(field);
}

Result<Region> ParseCrop(std::string_view text) {
  Result<Region> crop = ParseRegion(text);
  if (!crop || std::min(crop->col0, crop->row0) < 0) {
    return Error{ErrorCode::kBadValue,
                 Quoted(text) + " is not COL,ROW,WxH, such as 100,40,512x512"};
  }
  if (std::max(crop->cols, crop->rows) <= kMaxImageSide) return crop;
  return Error{ErrorCode::kPastLimit, Quoted(text) + " is past the limit of 16385 a side"};
}

Status SetRange(std::string_view text, ImportSettings& settings) {
  const std::size_t colon = text.find(':');
  const auto low = ParseReal(text.substr(0, colon));
  const auto high = ParseReal(colon == text.npos ? "" : text.substr(colon + 1));
  const bool is_auto = Lower(text) == "auto";
  if (!is_auto && !(low && high && *low < *high && std::isfinite(*high - *low))) {
    return Error{ErrorCode::kBadValue,
                 Quoted(text) + " is not auto, or a range from low to high such as -1:1 or 0:800"};
  }
  settings.import.auto_range = is_auto;
  settings.import.range = is_auto ? std::nullopt : std::optional(Range{*low, *high});
  return {};
}

Status SetColour(std::string_view text, ImportSettings& settings) {
  const Result<std::uint32_t> colour = ParseColour(text);
  if (!colour) return colour.error();
  settings.import.channel = Channel::kColour;
  settings.import.colour = *colour;
  return {};
}

Status Allow(std::string_view list, ImportSettings& settings) {
  std::vector<FindingCode>& allowed = settings.allowed;
  do {
    const Result<FindingCode> code = OneOf(TakeField(list), AllNamed<FindingCode>(kFindingCodes));
    if (!code) return code.error();
    if (std::ranges::count(allowed, *code) == 0) allowed.push_back(*code);
  } while (!list.empty());
  return {};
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
    {"--crop", "COL,ROW,WxH", "Read only this part, counted from 0 at the top left",
     Set<&ImportOptions::crop, ParseCrop>},
    {"--channel", "NAME",
     "auto (the default) finds the shape; or gray, red, green, blue, alpha, luma, masked (the "
     "colour times alpha), or terrarium or mapbox (heights packed in RGB)",
     Set<&ImportOptions::channel, ParseChannel>},
    {"--colour", "RRGGBB",
     "In place of a channel, read where the picture has this colour. FILE#RRGGBB does the same "
     "for one file, and FILE#red, #green, #blue or #alpha reads that channel",
     SetColour},
    {"--range", "LO:HI|auto",
     "The floats or heights that become black and white; auto is from the lowest to the highest",
     SetRange},
    {"--invert", "", "Swap black and white", Set<&ImportOptions::invert, ParseSwitch>},
    {"--auto-invert", "", "Swap them only where the border is white",
     Set<&ImportOptions::auto_invert, ParseSwitch>},
    {"--normalize", "", "Stretch the samples from black to white",
     Set<&ImportOptions::normalize, ParseSwitch>},
    {"--flip-y", "", "Swap top and bottom", Set<&ImportOptions::flip_y, ParseSwitch>},
    {"--fade", "PERCENT",
     "Bring the border to zero, easing in over this much of the way to the centre",
     Set<&ImportOptions::fade_percent, ParsePercent>},
    {"--zero", "SHARE", "What padding and the fade fall to; 0.5 for mid-gray",
     Set<&ImportOptions::zero, ParseShare>},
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
    {"--allow", "CODE,...", "These findings are intended: do not report them", Allow},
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
