// Integer arithmetic that outgrows 64 bits on the way to its answer. Where a double appears it only
// guesses; integers correct the guess, so the answer is the same whatever the guess's last bits.
#pragma once

#include <cmath>
#include <compare>
#include <cstdint>

namespace tsbm::detail {

struct Wide {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  friend constexpr auto operator<=>(const Wide&, const Wide&) = default;
  friend constexpr Wide operator+(Wide a, Wide b) {
    const std::uint64_t sum = a.low + b.low;
    return {a.high + b.high + (sum < a.low ? 1 : 0), sum};
  }
};

constexpr Wide Multiply(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t kLow = 0xffffffff;
  const std::uint64_t first = (a >> 32) * (b & kLow) + ((a & kLow) * (b & kLow) >> 32);
  const std::uint64_t second = (a & kLow) * (b >> 32) + (first & kLow);
  return {(a >> 32) * (b >> 32) + (first >> 32) + (second >> 32), a * b};
}

/// a * b - c * d, which must fit, though the products need not.
constexpr std::int64_t CrossDifference(std::uint64_t a, std::uint64_t b, std::uint64_t c,
                                       std::uint64_t d) {
  return static_cast<std::int64_t>(a * b - c * d);
}

/// Rounded down, for a divisor above 0.
constexpr std::int64_t FloorDivide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

/// value / 2^bits to the nearest, with halves away from 0.
constexpr std::int64_t RoundShift(std::int64_t value, int bits) {
  return (value + (std::int64_t{1} << (bits - 1)) - (value < 0 ? 1 : 0)) >> bits;
}

/// RoundRatio, below, for many values from 0 up.
class Ratio {
 public:
  Ratio() = default;
  Ratio(std::int64_t times, std::int64_t over)
      : times_(times),
        over_(over),
        rough_(static_cast<double>(times) / static_cast<double>(over)) {}

  std::int64_t Of(std::int64_t value) const {
    const auto guess = static_cast<std::int64_t>(static_cast<double>(value) * rough_);
    return guess + (CrossDifference(value, times_, guess, over_) > (over_ - 1) >> 1 ? 1 : 0);
  }

 private:
  std::int64_t times_ = 0;
  std::int64_t over_ = 1;
  double rough_ = 0;
};

/// value * times / over to the nearest, with halves away from 0. Needs times >= 0, 0 < over < 2^62
/// and an answer within 2^48.
inline std::int64_t RoundRatio(std::int64_t value, std::int64_t times, std::int64_t over) {
  const std::int64_t answer = Ratio(times, over).Of(value < 0 ? -value : value);
  return value < 0 ? -answer : answer;
}

/// The square root of a * b, rounded down. Both are from 0 to 2^48.
inline std::int64_t FloorRootOfProduct(std::int64_t a, std::int64_t b) {
  const double root = std::sqrt(static_cast<double>(a) * static_cast<double>(b));
  const auto guess = static_cast<std::int64_t>(root + 0.25);
  return guess - (CrossDifference(a, b, guess, guess) < 0 ? 1 : 0);
}

/// Rounded down, for a value up to 2^63.
inline std::int64_t FloorRoot(std::uint64_t value) {
  const auto guess = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(value)) + 0.25);
  return static_cast<std::int64_t>(guess - (guess * guess > value ? 1 : 0));
}

/// The length of (x, y) with 20 bits of fraction, rounded down. Each is within 2^41.
std::int64_t LengthOf(std::int64_t x, std::int64_t y);

/// A least-squares fit to atan(t) / t in powers of t^2, from the highest, with 2^32 to a turn.
inline constexpr std::int64_t kAngleFit[] = {-2'704'563,  14'694'193,  -37'844'775,  65'624'972,
                                             -94'957'942, 136'323'363, -227'829'097, 683'564'761};

/// The angle of (x, y), or 0 for none, with 2^32 to a turn. It is within 40 units, and exact at
/// each eighth of a turn.
std::uint32_t AngleOf(std::int64_t x, std::int64_t y);

/// In Q31.
struct Direction {
  std::int64_t cos;
  std::int64_t sin;
};

/// For 2^32 to a turn. Each is within 0.51 of a unit, and the circle's symmetries hold exactly.
Direction DirectionOf(std::uint32_t angle);

}  // namespace tsbm::detail
