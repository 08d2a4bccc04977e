// The flags of every command that reads real heights.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "common/cli/command.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/import/options.h"

namespace tsbm::cli {

struct HeightFlags {
  double height_unit = 0;  ///< In metres, or 0 to follow the file.
  SeaFill sea = SeaFill::kLowest;
  std::int64_t sea_level_mm = 0;

  Option HeightUnitOption() {
    const auto parse = [](std::string_view text) -> Result<double> {
      const std::string name = Lower(text);
      if (name == "m") return 1.0;
      if (name == "ft") return kFoot;
      if (name == "us-ft") return kSurveyFoot;
      return Error{ErrorCode::kBadValue, Quoted(text) + " is not one of m, ft, us-ft"};
    };
    return ParsedOption("--height-unit", "UNIT", height_unit, parse,
                        "m, ft or us-ft, in place of the unit that the file states");
  }

  Option VoidsOption() {
    return {"--voids", "nearest|LEVEL",
            "What fills wide voids at the edge, such as sea; by default the lowest height",
            [this](std::string_view text) { return SetVoids(text); }};
  }

 private:
  Status SetVoids(std::string_view text) {
    sea = Lower(text) == "nearest" ? SeaFill::kNearest : SeaFill::kLevel;
    if (sea == SeaFill::kNearest) return {};
    const Result<std::int64_t> level = ParseLength(text);
    // A bare length counts millimetres, which nobody means here.
    if (!level || (*level != 0 && !Lower(text).ends_with('m'))) {
      return Error{ErrorCode::kBadValue,
                   Quoted(text) + " is not nearest, or a level with its unit, such as -5m"};
    }
    sea_level_mm = *level;
    return {};
  }
};

}  // namespace tsbm::cli
