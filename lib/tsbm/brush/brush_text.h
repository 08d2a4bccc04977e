// A brush's settings as people type them, in a stroke file or on a command line.
#pragma once

#include <cstdint>
#include <string_view>

#include "tsbm/brush/brush.h"

namespace tsbm {

/// Degrees, as a MaskAngle.
Result<std::uint32_t> ParseAngle(std::string_view text);
/// From 0 to 1, in Q24.
Result<std::uint32_t> ParseHardness(std::string_view text);
Result<BrushFalloff> ParseFalloff(std::string_view text);
/// Two lengths with a comma between them.
Result<WorldPoint> ParsePoint(std::string_view text);

}  // namespace tsbm
