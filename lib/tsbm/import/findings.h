// What an artist would want to know about a mask. Nothing here changes one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tsbm/import/pixels.h"

namespace tsbm {

/// Later releases may add codes, at the end.
enum class FindingCode {
  kBlank,
  kInverted,
  kTwoShapes,
  kScaledFloat,
  kSwappedBytes,
  kHardBorder,
  kFewLevels,
  kVoids,
  kPackedRgb,
  kFaint,
  kMidGray,
  // Reasons to refuse a heightmap. No mask has them.
  kClipped,
  kCell,
};

inline constexpr int kFindingCodes = 13;  ///< How many this release has.

struct Finding {
  FindingCode code;
  std::string message;  ///< For people: what was seen, then its fix. The wording may change.
};

/// The code's stable name, such as "hard-border".
std::string_view Name(FindingCode code);
/// Whether it suggests that the import went wrong, rather than that the art could be better.
bool SuggestsMisread(FindingCode code);
/// Whether a strict check fails on it. The others only inform.
bool FailsStrictCheck(FindingCode code);

/// What a plane's samples alone show: blank, inverted, hard-border, few-levels, faint, mid-gray.
std::vector<Finding> Inspect(const PixelView& plane);

}  // namespace tsbm
