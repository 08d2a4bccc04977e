// A brush's settings as people type them, in a stroke file or on a command line.
#pragma once

#include <cstdint>
#include <string_view>

#include "tsbm/brush/stroke.h"

namespace tsbm::detail {

/// Degrees, as a MaskAngle.
Result<std::uint32_t> ParseAngle(std::string_view text);
/// From 0 to 1, in Q24.
Result<std::uint32_t> ParseHardness(std::string_view text);
Result<BrushFalloff> ParseFalloff(std::string_view text);
Result<StrokeMode> ParseMode(std::string_view text);
Result<std::uint16_t> ParseAmount(std::string_view text);
/// Yes or no, as a brush's flags.
Result<std::uint32_t> ParseMirror(std::string_view text);
/// Two lengths with a comma between them.
Result<WorldPoint> ParsePoint(std::string_view text);

}  // namespace tsbm::detail
