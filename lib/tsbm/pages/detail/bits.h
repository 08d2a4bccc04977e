// Bit tricks on 64-bit words. A position is taken modulo 64.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tsbm/base/detail/byte_order.h"

// An operation is a few dozen instructions, so what is inlined decides its speed.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define TSBM_INLINE [[gnu::always_inline]] inline
#define TSBM_NOINLINE [[gnu::noinline]]
#else
#define TSBM_INLINE inline
#define TSBM_NOINLINE
#endif

namespace tsbm::detail {

inline constexpr std::uint64_t kOnes = ~std::uint64_t{0};
/// What a search returns when it finds nothing.
inline constexpr std::uint64_t kNowhere = kOnes;

constexpr std::uint64_t BitAt(std::uint64_t position) { return std::uint64_t{1} << position % 64; }
constexpr std::uint64_t BitsFrom(std::uint64_t position) { return kOnes << position % 64; }
constexpr std::uint64_t BitsAbove(std::uint64_t position) { return kOnes << 1 << position % 64; }
constexpr std::uint64_t BitsBelow(std::uint64_t position) { return ~BitsFrom(position); }
constexpr std::uint64_t BitsThrough(std::uint64_t position) { return ~BitsAbove(position); }

/// The position of the lowest set bit, or 64.
constexpr std::uint64_t Lowest(std::uint64_t bits) {
  return static_cast<unsigned>(std::countr_zero(bits));
}
/// One more than the position of the highest set bit, or 0.
constexpr std::uint64_t Width(std::uint64_t bits) {
  return 64 - static_cast<unsigned>(std::countl_zero(bits));
}

constexpr std::uint64_t Mask(bool condition) { return 0 - std::uint64_t{condition}; }
/// `condition ? yes : no`, for a condition that a processor could not predict.
constexpr std::uint64_t Select(bool condition, std::uint64_t yes, std::uint64_t no) {
  return no ^ ((yes ^ no) & Mask(condition));
}

/// The first multiple of `alignment` from `page` on. It cannot overflow for a page of a heap.
constexpr std::uint64_t AlignUp(std::uint64_t page, std::uint64_t alignment) {
  if ((alignment & (alignment - 1)) == 0) return (page + alignment - 1) & (0 - alignment);
  const std::uint64_t past = page % alignment;
  return past == 0 ? page : page - past + alignment;
}

// All metadata lies in plain bytes, so that any buffer can hold it, at compile time too.

template <typename T>
TSBM_INLINE constexpr T Load(const std::uint8_t* bytes) {
  if (!kLittleEndian || std::is_constant_evaluated()) return LoadLittle<T>(bytes);
  T value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
TSBM_INLINE constexpr void Store(std::uint8_t* bytes, T value) {
  if (!kLittleEndian || std::is_constant_evaluated()) return StoreLittle(bytes, value);
  std::memcpy(bytes, &value, sizeof value);
}

}  // namespace tsbm::detail
