// What every header here is written with: how functions are linked, and bit tricks on 64-bit words.
#pragma once

#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>

// A linker keeps one copy of an inline function, which may be from a file built for a newer
// processor than its caller's. So every function is marked TSBM_ISA, which adds to its symbol a
// digit for each extension that a compiler uses unasked. Types keep their names and layouts.
#if defined(__GNUC__)
#define TSBM_ISA_SECOND(first, second, ...) second
#define TSBM_ISA_PICK(...) TSBM_ISA_SECOND(__VA_ARGS__)
#define TSBM_ISA_IS_1 0, "1"
#define TSBM_ISA_PASTE(value) TSBM_ISA_PICK(TSBM_ISA_IS_##value, "0", 0)
#define TSBM_HAS(macro) TSBM_ISA_PASTE(macro)
// clang-format off
#define TSBM_ISA [[gnu::abi_tag("m" TSBM_HAS(__SSE2__) TSBM_HAS(__SSE3__) TSBM_HAS(__SSSE3__)     \
    TSBM_HAS(__SSE4_1__) TSBM_HAS(__SSE4_2__) TSBM_HAS(__POPCNT__) TSBM_HAS(__LZCNT__)            \
    TSBM_HAS(__MOVBE__) TSBM_HAS(__BMI__) TSBM_HAS(__BMI2__) TSBM_HAS(__AVX__) TSBM_HAS(__AVX2__) \
    TSBM_HAS(__AVX512F__) TSBM_HAS(__AVX512VL__) TSBM_HAS(__AVX512BW__) TSBM_HAS(__AVX512DQ__)    \
    TSBM_HAS(__AVX512VBMI__) TSBM_HAS(__APX_F__) TSBM_HAS(__ARM_FEATURE_ATOMICS)                  \
    TSBM_HAS(__ARM_FEATURE_SVE) TSBM_HAS(__ARM_FEATURE_SVE2))]]
// clang-format on
#else
#define TSBM_ISA
#endif

// An operation is a few dozen instructions, so what is inlined decides its speed.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define TSBM_INLINE TSBM_ISA [[gnu::always_inline]] inline
#define TSBM_NOINLINE TSBM_ISA [[gnu::noinline]]
#else
#define TSBM_INLINE TSBM_ISA inline
#define TSBM_NOINLINE TSBM_ISA
#endif

namespace tsbm::detail {

inline constexpr std::uint64_t kOnes = ~std::uint64_t{0};
/// What a search returns when it finds nothing.
inline constexpr std::uint64_t kNowhere = kOnes;

// A position is taken modulo 64.
TSBM_ISA constexpr std::uint64_t BitAt(std::uint64_t position) {
  return std::uint64_t{1} << position % 64;
}
TSBM_ISA constexpr std::uint64_t BitsFrom(std::uint64_t position) { return kOnes << position % 64; }
TSBM_ISA constexpr std::uint64_t BitsAbove(std::uint64_t position) {
  return kOnes << 1 << position % 64;
}
TSBM_ISA constexpr std::uint64_t BitsBelow(std::uint64_t position) { return ~BitsFrom(position); }
TSBM_ISA constexpr std::uint64_t BitsThrough(std::uint64_t position) {
  return ~BitsAbove(position);
}

/// The position of the lowest set bit, or 64.
TSBM_ISA constexpr std::uint64_t Lowest(std::uint64_t bits) {
  return static_cast<unsigned>(std::countr_zero(bits));
}
/// One more than the position of the highest set bit, or 0.
TSBM_ISA constexpr std::uint64_t Width(std::uint64_t bits) {
#if defined(__GNUC__) && !defined(__OPTIMIZE__)  // Another file's countl_zero may need LZCNT.
  return bits == 0 ? 0 : 64 - static_cast<unsigned>(__builtin_clzll(bits));
#else
  return 64 - static_cast<unsigned>(std::countl_zero(bits));
#endif
}

TSBM_ISA constexpr std::uint64_t Mask(bool condition) { return 0 - std::uint64_t{condition}; }
/// `condition ? yes : no`, for a condition that a processor could not predict.
TSBM_ISA constexpr std::uint64_t Select(bool condition, std::uint64_t yes, std::uint64_t no) {
  return no ^ ((yes ^ no) & Mask(condition));
}

TSBM_ISA constexpr std::uint64_t DivideUp(std::uint64_t value, std::uint64_t divisor) {
  return value / divisor + (value % divisor != 0);
}
/// The first multiple of `alignment` from `page` on. It cannot overflow for a page of a heap.
TSBM_ISA constexpr std::uint64_t AlignUp(std::uint64_t page, std::uint64_t alignment) {
  if ((alignment & (alignment - 1)) == 0) [[likely]]
    return (page + alignment - 1) & (0 - alignment);
  const std::uint64_t past = page % alignment;
  return past == 0 ? page : page - past + alignment;
}

TSBM_ISA constexpr std::uint64_t AlignDown(std::uint64_t page, std::uint64_t alignment) {
  return page - page % alignment;
}

// Metadata lies in plain bytes, so that any buffer can hold it. These are static because g++ drops
// TSBM_ISA from a template that is no member.

template <typename T>
static inline T Load(const std::uint8_t* bytes) {
  T value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
static inline void Store(std::uint8_t* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

}  // namespace tsbm::detail
