// A node of a max tree: 32 bytes of unsigned lanes. All of the allocator's vector code is here,
// and is chosen by what the including program is compiled for.
#pragma once

#include <algorithm>
#include <cstdint>

#include "tsbm/pages/detail/bits.h"

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#endif

namespace tsbm::detail {

inline constexpr std::uint64_t kNodeBytes = 32;

template <typename T>
struct PortableLanes {
  static constexpr std::uint64_t kCount = kNodeBytes / sizeof(T);

  /// A bit for each lane that holds `least` or more.
  static std::uint32_t AtLeast(const std::uint8_t* node, T least) {
    std::uint32_t found = 0;
    for (std::uint64_t lane = 0; lane < kCount; ++lane) {
      found |= std::uint32_t{Load<T>(node + lane * sizeof(T)) >= least} << lane;
    }
    return found;
  }

  /// Stores one lane, and returns the largest that the node then holds.
  static T Replace(std::uint8_t* node, std::uint64_t lane, T value) {
    Store(node + lane * sizeof(T), value);
    for (std::uint64_t i = 0; i < kCount; ++i) {
      value = (std::max)(value, Load<T>(node + i * sizeof(T)));
    }
    return value;
  }
};

template <typename T>
struct Lanes : PortableLanes<T> {};

// Replace stores a whole vector, since a vector load stalls behind a narrower store. It takes
// the maximum of the other lanes, which need not wait for the value.

#if defined(__AVX2__)

/// Stores one lane of `values` in a node, and returns the node with that lane clear.
template <typename T>
TSBM_INLINE __m256i StoreLane(std::uint8_t* node, std::uint64_t lane, __m256i values) {
  constexpr std::uint64_t kOneLane = kOnes >> (64 - 8 * sizeof(T));
  alignas(64) static constexpr std::uint64_t kWindow[8] = {0, 0, 0, 0, kOneLane};
  const auto* const window = reinterpret_cast<const std::uint8_t*>(kWindow) + 32 - lane * sizeof(T);
  const __m256i chosen = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(window));
  auto* const vector = reinterpret_cast<__m256i*>(node);
  const __m256i others = _mm256_andnot_si256(chosen, _mm256_loadu_si256(vector));
  _mm256_storeu_si256(vector, _mm256_or_si256(others, _mm256_and_si256(chosen, values)));
  return others;
}

template <>
struct Lanes<std::uint8_t> {
  static constexpr std::uint64_t kCount = kNodeBytes;

  TSBM_INLINE static std::uint32_t AtLeast(const std::uint8_t* node, std::uint8_t least) {
    const __m256i lanes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(node));
    const __m256i wanted = _mm256_set1_epi8(static_cast<char>(least));
    const __m256i found = _mm256_cmpeq_epi8(_mm256_min_epu8(lanes, wanted), wanted);
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(found));
  }

  TSBM_INLINE static std::uint8_t Replace(std::uint8_t* node, std::uint64_t lane,
                                          std::uint8_t value) {
    const __m256i others =
        StoreLane<std::uint8_t>(node, lane, _mm256_set1_epi8(static_cast<char>(value)));
    __m128i most =
        _mm_max_epu8(_mm256_castsi256_si128(others), _mm256_extracti128_si256(others, 1));
    most = _mm_max_epu8(most, _mm_srli_epi16(most, 8));
    const __m128i least = _mm_minpos_epu16(_mm_andnot_si128(most, _mm_set1_epi16(255)));
    return (std::max)(value, static_cast<std::uint8_t>(~_mm_cvtsi128_si32(least)));
  }
};

template <>
struct Lanes<std::uint32_t> {
  static constexpr std::uint64_t kCount = kNodeBytes / 4;

  TSBM_INLINE static std::uint32_t AtLeast(const std::uint8_t* node, std::uint32_t least) {
    const __m256i lanes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(node));
    const __m256i wanted = _mm256_set1_epi32(static_cast<int>(least));
    const __m256i found = _mm256_cmpeq_epi32(_mm256_min_epu32(lanes, wanted), wanted);
    return static_cast<std::uint32_t>(_mm256_movemask_ps(_mm256_castsi256_ps(found)));
  }

  TSBM_INLINE static std::uint32_t Replace(std::uint8_t* node, std::uint64_t lane,
                                           std::uint32_t value) {
    const __m256i others =
        StoreLane<std::uint32_t>(node, lane, _mm256_set1_epi32(static_cast<int>(value)));
    __m128i most =
        _mm_max_epu32(_mm256_castsi256_si128(others), _mm256_extracti128_si256(others, 1));
    most = _mm_max_epu32(most, _mm_srli_si128(most, 8));
    most = _mm_max_epu32(most, _mm_srli_si128(most, 4));
    return (std::max)(value, static_cast<std::uint32_t>(_mm_cvtsi128_si32(most)));
  }
};

#elif defined(__SSE2__) || defined(_M_X64)

template <>
struct Lanes<std::uint8_t> {
  static constexpr std::uint64_t kCount = kNodeBytes;

  TSBM_INLINE static std::uint32_t AtLeast(const std::uint8_t* node, std::uint8_t least) {
    const __m128i wanted = _mm_set1_epi8(static_cast<char>(least));
    const auto half = [&](int index) {
      const __m128i lanes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(node) + index);
      const __m128i found = _mm_cmpeq_epi8(_mm_min_epu8(lanes, wanted), wanted);
      return static_cast<std::uint32_t>(_mm_movemask_epi8(found));
    };
    return half(0) | half(1) << 16;
  }

  TSBM_INLINE static std::uint8_t Replace(std::uint8_t* node, std::uint64_t lane,
                                          std::uint8_t value) {
    auto* const own = reinterpret_cast<__m128i*>(node) + lane / 16;
    auto* const other = reinterpret_cast<__m128i*>(node) + (lane / 16 ^ 1);
    const __m128i numbers = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m128i chosen = _mm_cmpeq_epi8(numbers, _mm_set1_epi8(static_cast<char>(lane % 16)));
    const __m128i others = _mm_andnot_si128(chosen, _mm_loadu_si128(own));
    const __m128i fresh = _mm_and_si128(chosen, _mm_set1_epi8(static_cast<char>(value)));
    _mm_storeu_si128(own, _mm_or_si128(others, fresh));
    __m128i most = _mm_max_epu8(others, _mm_loadu_si128(other));
    most = _mm_max_epu8(most, _mm_srli_si128(most, 8));
    most = _mm_max_epu8(most, _mm_srli_si128(most, 4));
    most = _mm_max_epu8(most, _mm_srli_si128(most, 2));
    most = _mm_max_epu8(most, _mm_srli_si128(most, 1));
    return (std::max)(value, static_cast<std::uint8_t>(_mm_cvtsi128_si32(most)));
  }
};

#endif

}  // namespace tsbm::detail
