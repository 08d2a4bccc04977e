#pragma once

#include <cstdint>

namespace tsbm::detail {

/// In Q31.
struct Direction {
  std::int64_t cos;
  std::int64_t sin;
};

/// For 2^32 to a turn. Each is within 0.51 of a unit, and the circle's symmetries hold exactly.
Direction DirectionOf(std::uint32_t angle);

}  // namespace tsbm::detail
