#include "tsbm/brush/detail/exact_math.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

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

std::int64_t LengthOf(std::int64_t x, std::int64_t y) {
  const std::uint64_t across = static_cast<std::uint64_t>(std::abs(x)) << 20;
  const std::uint64_t down = static_cast<std::uint64_t>(std::abs(y)) << 20;
  const Wide square = Multiply(across, across) + Multiply(down, down);
  // Start a little below a guess, and find the last bits one by one.
  const auto guess = static_cast<std::uint64_t>(
      std::sqrt(static_cast<double>(square.high) * 0x1p64 + static_cast<double>(square.low)));
  const std::uint64_t doubt = std::bit_ceil((guess >> 49) + 2);
  std::uint64_t root = guess - std::min(guess, doubt);
  for (std::uint64_t bit = doubt; bit != 0; bit >>= 1) {
    if (Multiply(root + bit, root + bit) <= square) root += bit;
  }
  return static_cast<std::int64_t>(root);
}

std::uint32_t AngleOf(std::int64_t x, std::int64_t y) {
  const std::int64_t across = std::abs(x);
  const std::int64_t down = std::abs(y);
  if (across == 0 && down == 0) return 0;
  const std::int64_t t = RoundRatio(std::min(across, down), 1 << 30, std::max(across, down));
  const std::int64_t t_squared = t * t >> 30;
  std::int64_t sum = 0;
  for (const std::int64_t term : kAngleFit) sum = term + (sum * t_squared >> 30);
  auto angle = static_cast<std::uint32_t>((sum * t + (1 << 29)) >> 30);
  if (down > across) angle = kQuarterTurn - angle;
  if (x < 0) angle = 2 * kQuarterTurn - angle;
  return y < 0 ? 0 - angle : angle;
}

Direction DirectionOf(std::uint32_t angle) {
  const std::uint32_t rest = angle % kQuarterTurn;
  const bool steep = rest > kQuarterTurn / 2;
  Direction d = InFirstOctant(steep ? kQuarterTurn - rest : rest);
  if (steep) d = {d.sin, d.cos};
  for (std::uint32_t turns = angle / kQuarterTurn; turns > 0; --turns) d = {-d.sin, d.cos};
  return d;
}

}  // namespace tsbm::detail
