// The values of a brush. Each is an integer inside, and reads as that integer. Its type keeps a
// number in another unit from being taken for it.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>

namespace tsbm {

/// A post is 0 to 65535 units, with 16 bits of fraction.
inline constexpr std::int64_t kPostUnit = 65536;
inline constexpr std::uint32_t kPostMax = 0xffff0000;
inline constexpr std::uint32_t kShareOne = 65536;  ///< A whole Share, as an integer.

/// A level or a rise, on the scale of a post. WorldSpec::Level and WorldSpec::Rise make one from a
/// real length. A bare number does not convert.
class Height {
 public:
  constexpr Height() = default;
  static constexpr Height Exact(std::int64_t exact) { return Height(exact); }
  static constexpr Height Units(int units) { return Height(units * kPostUnit); }
  /// From 0 to 1 of the whole range, as paint on a layer is.
  static Height OfRange(double share) { return Height(std::llround(share * kPostMax)); }

  constexpr operator std::int64_t() const { return exact_; }
  constexpr Height operator-() const { return Height(-exact_); }
  friend constexpr Height operator+(Height a, Height b) { return Height(a.exact_ + b.exact_); }
  friend constexpr Height operator-(Height a, Height b) { return a + -b; }

 private:
  constexpr explicit Height(std::int64_t exact) : exact_(exact) {}

  std::int64_t exact_ = 0;
};

/// A number from 0 to kMost, given as people write it and held in `kSteps` steps. One outside that
/// range is refused where it is used.
template <typename Integer, int kMost, std::int64_t kSteps>
class Stepped {
 public:
  constexpr Stepped() = default;
  template <typename Number>
    requires std::floating_point<Number> || std::same_as<Number, int>
  Stepped(Number number)
      : exact_(static_cast<Integer>(number >= 0 && number <= kMost
                                        ? std::llround(static_cast<double>(number) / kMost * kSteps)
                                        : kSteps + 1)) {}
  static constexpr Stepped Exact(std::int64_t exact) {
    Stepped value;
    value.exact_ = static_cast<Integer>(exact);
    return value;
  }

  constexpr operator Integer() const { return exact_; }

 private:
  Integer exact_ = 0;
};

using Share = Stepped<std::uint32_t, 1, kShareOne>;
using FineShare = Stepped<std::uint32_t, 1, 1 << 24>;
using Degrees = Stepped<std::int64_t, 180, std::int64_t{1} << 31>;

/// A point's Share. It also takes a std::uint32_t up to kShareOne, as a pen reports its pressure.
struct Pressure : Share {
  using Share::Share;
  Pressure(Share share) : Share(share) {}
  template <std::same_as<std::uint32_t> Exactly>
  Pressure(Exactly exact) : Share(Exact(exact)) {}
};

}  // namespace tsbm
