// The shape of a binary tree over any number of leaves, apart from its bits.
#pragma once

#include <bit>
#include <cstdint>

namespace tsbm::detail {

constexpr std::uint64_t DivideUp(std::uint64_t value, std::uint64_t divisor) {
  return value / divisor + (value % divisor != 0);
}

/// The pages from `begin` up to, but not including, `end`.
struct Run {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  constexpr std::uint64_t Length() const { return end - begin; }
};

/// Mip 0 is the root, and the last mip has a slot for each of `leaves`.
struct MipGeometry {
  std::uint64_t leaves;

  constexpr std::uint64_t Levels() const {
    return leaves == 0 ? 0 : static_cast<std::uint64_t>(std::bit_width(leaves - 1)) + 1;
  }
  /// The leaves below each slot of a mip, but for a ragged last one.
  constexpr std::uint64_t Span(std::uint64_t mip) const {
    return std::uint64_t{1} << (Levels() - 1 - mip);
  }
  /// 0 if there is no such mip.
  constexpr std::uint64_t Slots(std::uint64_t mip) const {
    return mip < Levels() ? ((leaves - 1) >> (Levels() - 1 - mip)) + 1 : 0;
  }
  /// The elements that the mips before `mip` take, each starting on one of its own.
  constexpr std::uint64_t Offset(std::uint64_t mip, std::uint64_t slots_per_element) const {
    std::uint64_t elements = 0;
    while (mip-- > 0) elements += DivideUp(Slots(mip), slots_per_element);
    return elements;
  }
  /// The leaves below a slot that exists.
  constexpr Run Below(std::uint64_t mip, std::uint64_t slot) const {
    const std::uint64_t end = (slot + 1) * Span(mip);
    return {slot * Span(mip), end < leaves ? end : leaves};
  }
};

}  // namespace tsbm::detail
