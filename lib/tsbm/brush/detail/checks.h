// What a brush must satisfy, whether it comes from a file or from a caller.
#pragma once

#include <cstdint>
#include <string_view>

#include "tsbm/base/units.h"
#include "tsbm/brush/brush.h"

namespace tsbm::detail {

constexpr bool InWorld(WorldPoint point) {
  return point.x_mm >= -kMaxLengthMm && point.x_mm <= kMaxLengthMm && point.y_mm >= -kMaxLengthMm &&
         point.y_mm <= kMaxLengthMm;
}

Status CheckPoint(WorldPoint point);
/// Above 0 and within the limit. `what` names the length in the error.
Status CheckLength(std::string_view what, std::int64_t length_mm);
/// All but whether its mask can be found.
Status CheckBrush(const Brush& brush, std::int64_t cell_mm);

/// Whether a buffer of `size` values holds the rectangle. A pitch of 0 is set to its width.
Status CheckBuffer(std::size_t size, const Region& rect, std::size_t& pitch);

/// The same error, blamed on a line of text.
inline Error AtLine(Error error, std::int64_t line) {
  error.line = line;
  return error;
}

}  // namespace tsbm::detail
