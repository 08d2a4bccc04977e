#include "import_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "common/io/files.h"
#include "options.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/mask/brush_mask.h"
#include "tsbm/mask/detail/canonical.h"

namespace tsbm::cli {
namespace {

// A parser that gives the value at the position of the name that was typed.
template <typename T>
auto OneOf(const std::vector<std::string_view>& names, const std::vector<T>& values) {
  return [names, values](std::string_view text) -> Result<T> {
    const auto found = std::ranges::find(names, Lower(text));
    if (found != names.end()) return values[found - names.begin()];
    return Error{ErrorCode::kBadValue,
                 fmt::format("{} is not one of {}", Quoted(text), fmt::join(names, ", "))};
  };
}

Result<Channel> ParseChannel(std::string_view text) {
  std::vector<std::string_view> names;
  std::vector<Channel> channels;
  for (int i = 0; i <= static_cast<int>(Channel::kMasked); ++i) {
    names.push_back(Name(channels.emplace_back(static_cast<Channel>(i))));
  }
  return OneOf(names, channels)(Lower(text) == "grey" ? "gray" : text);
}

Result<int> ParseSide(std::string_view text) {
  Result<int> side = IntegerFrom(1, std::numeric_limits<int>::max())(text);
  if (side && *side > kBrushMaskMaxSide) {
    return Error{ErrorCode::kPastLimit, Quoted(text) + " is past the limit of 16384"};
  }
  if (side && detail::CheckSide(*side)) return side;
  return Error{ErrorCode::kBadValue,
               Quoted(text) + " is not a power of two from 1 to 16384"};
}

Result<double> ParsePercent(std::string_view text) {
  Result<double> percent = ParseReal(text.substr(0, text.size() - text.ends_with('%')));
  if (percent && *percent >= 0 && *percent <= 100) return percent;
  return Error{ErrorCode::kBadValue, Quoted(text) + " is not a percentage from 0 to 100"};
}

std::vector<Option> OptionsInto(ImportSettings& settings) {
  ImportOptions& to = settings.import;
  return {
      ParsedOption("--channel", "NAME", to.channel, ParseChannel,
                   "auto (the default) finds the shape; or gray, red, green, blue, alpha, luma, "
                   "or masked, which is the colour times alpha"),
      ParsedOption("--range", "LO:HI", to.range, ParseRange,
                   "The float values that become black and white"),
      Flag("--invert", to.invert, "Swap black and white"),
      Flag("--normalize", to.normalize, "Stretch the samples from black to white"),
      Flag("--flip-y", to.flip_y, "Swap top and bottom"),
      ParsedOption("--fade", "PERCENT", to.fade_percent, ParsePercent,
                   "Bring the border to zero, easing in over this much of the way to the centre"),
      ParsedOption("--side", "N", to.side, ParseSide,
                   "The mask's side, a power of two; by default the first that holds the picture"),
      ParsedOption("--fit", "HOW", to.fit,
                   OneOf<FitMode>({"pad", "crop", "stretch"},
                                  {FitMode::kPad, FitMode::kCrop, FitMode::kStretch}),
                   "Make it square by pad (the default), crop or stretch"),
      ParsedOption("--bits", "8|16", to.bits, OneOf<int>({"8", "16"}, {8, 16}),
                   "By default 16, or 8 for an 8-bit picture that needs no resampling"),
      ParsedOption("--raw-size", "WxH", settings.raw_size, ParseSize,
                   "The size of a raw file that is not square"),
      Flag("--big-endian", settings.big_endian, "A raw file's high byte comes first"),
  };
}

void ApplyOptionsFile(const std::string& path, const std::vector<Option>& options) {
  const std::string text = Lower(ReadTextFile(path));
  std::vector<std::string> words;
  for (LineReader lines(text); !lines.AtEnd();) {
    try {
      Must(SplitWords(Must(lines.Next()), words));
      if (words.empty()) continue;
      const Operands strays = ParseOptions(options, words);
      if (strays.empty()) continue;
      throw UsageFailure(Quoted(strays[0]) +
                         " is not a flag such as --invert or --side 256");
    } catch (const Failure& failure) {
      throw InputFailure({ErrorCode::kBadText, failure.message, lines.Number()}, path);
    }
  }
}

}  // namespace

// Options that also remember what they were given, so as to say it again after an options file.
std::vector<Option> ImportFlags::Recording() {
  std::vector<Option> options = OptionsInto(settings_);
  for (Option& option : options) {
    option.take = [this, plain = option](std::string_view value) {
      given_.push_back(fmt::format("{}={}", plain.names, value));
      settings_.any_given = true;
      return plain.take(value);
    };
  }
  return options;
}

std::vector<Option> ImportFlags::After(std::vector<Option> own, bool explained) {
  for (Option& option : Recording()) {
    option.group = explained ? "Import options" : "Import options for images, as in 'tsbm encode'";
    if (!explained) option.help.clear();
    own.push_back(std::move(option));
  }
  return own;
}

std::vector<Option> ImportFlags::Only(const std::vector<std::string_view>& names) {
  std::vector<Option> options = Recording();
  std::erase_if(options,
                [&](const Option& option) { return std::ranges::count(names, option.names) == 0; });
  return options;
}

ImportSettings ImportFlags::For(const std::string& image_path) const {
  const std::string path = image_path + std::string(kOptionsFileSuffix);
  std::error_code absent;
  if (image_path == "-" ||
      !std::filesystem::exists(std::filesystem::symlink_status(path, absent))) {
    return settings_;
  }
  ImportSettings settings;
  settings.any_given = settings_.any_given;
  settings.options_file = path;
  const std::vector<Option> options = OptionsInto(settings);
  ApplyOptionsFile(path, options);
  ParseOptions(options, given_);
  return settings;
}

}  // namespace tsbm::cli
