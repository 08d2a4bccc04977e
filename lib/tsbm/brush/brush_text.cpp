#include "tsbm/brush/brush_text.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"

namespace tsbm {

Result<std::uint32_t> ParseAngle(std::string_view text) {
  const auto degrees = ParseReal(text);
  if (!degrees) return NotA(text, "a number of degrees, such as 30 or -22.5");
  return MaskAngleFromDegrees(*degrees);
}

Result<std::uint32_t> ParseHardness(std::string_view text) {
  const auto share = ParseReal(text);
  if (!share || *share < 0 || *share > 1) return NotA(text, "a number from 0 to 1, such as 0.5");
  return static_cast<std::uint32_t>(std::lround(*share * kBrushHardnessOne));
}

Result<BrushFalloff> ParseFalloff(std::string_view text) {
  const std::string name = Lower(text);
  if (name == "none") return BrushFalloff::kNone;
  if (name == "linear") return BrushFalloff::kLinear;
  if (name == "smooth") return BrushFalloff::kSmooth;
  return NotA(text, "none, linear or smooth");
}

Result<WorldPoint> ParsePoint(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (std::count(text.begin(), text.end(), ',') != 1 || comma == 0 || comma + 1 == text.size()) {
    return NotA(text, "a point; write X,Y with no spaces, such as 10m,2.5m");
  }
  const auto x = ParseLength(Trim(text.substr(0, comma)));
  if (!x) return x.error();
  const auto y = ParseLength(Trim(text.substr(comma + 1)));
  if (!y) return y.error();
  return WorldPoint{*x, *y};
}

}  // namespace tsbm
