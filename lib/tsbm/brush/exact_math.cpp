#include "tsbm/brush/detail/exact_math.h"

namespace tsbm::detail {
namespace {

constexpr std::uint32_t kQuarterTurn = 1 << 30;
constexpr std::uint64_t kTwoPiQ32 = 26'986'075'409;

// Taylor's series by Horner's rule, from Q64 to Q63: cos x if `last_power` is even, otherwise
// sin x / x.
std::uint64_t Series(std::uint64_t x_squared, std::uint64_t last_power) {
  constexpr std::uint64_t kOne = std::uint64_t{1} << 63;
  std::uint64_t sum = kOne;
  for (std::uint64_t k = last_power; k > 1; k -= 2) {
    sum = kOne - Multiply(x_squared, sum).high / (k * (k - 1));
  }
  return sum;
}

Direction InFirstOctant(std::uint32_t angle) {
  const auto to_q31 = [](std::uint64_t q63) {
    return static_cast<std::int64_t>((q63 + (std::uint64_t{1} << 31)) >> 32);
  };
  const std::uint64_t x = angle * kTwoPiQ32;
  const std::uint64_t x_squared = Multiply(x, x).high;
  return {to_q31(Series(x_squared, 12)), to_q31(Multiply(x, Series(x_squared, 13)).high)};
}

}  // namespace

Direction DirectionOf(std::uint32_t angle) {
  const std::uint32_t rest = angle % kQuarterTurn;
  const bool steep = rest > kQuarterTurn / 2;
  Direction d = InFirstOctant(steep ? kQuarterTurn - rest : rest);
  if (steep) d = {d.sin, d.cos};
  for (std::uint32_t turns = angle / kQuarterTurn; turns > 0; --turns) d = {-d.sin, d.cos};
  return d;
}

}  // namespace tsbm::detail
