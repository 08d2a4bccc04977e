// Trees that find the first leaf holding at least a given value. All of the allocator's vector
// code is here, and is chosen by what the including file is compiled for.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "tsbm/pages/detail/bits.h"

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#endif

namespace tsbm::detail {

/// A node is this many bytes of unsigned lanes.
inline constexpr std::uint64_t kNodeBytes = 32;

template <typename T>
struct PortableLanes {
  static constexpr std::uint64_t kCount = kNodeBytes / sizeof(T);

  /// A bit for each lane that holds `least` or more.
  TSBM_ISA static std::uint32_t AtLeast(const std::uint8_t* node, T least) {
    std::uint32_t found = 0;
    for (std::uint64_t lane = 0; lane < kCount; ++lane) {
      found |= std::uint32_t{Load<T>(node + lane * sizeof(T)) >= least} << lane;
    }
    return found;
  }

  TSBM_ISA static T Max(const std::uint8_t* node) {
    T most = 0;
    for (std::uint64_t i = 0; i < kCount; ++i)
      most = (std::max)(most, Load<T>(node + i * sizeof(T)));
    return most;
  }

  /// Stores one lane, and returns the largest that the node then holds.
  TSBM_ISA static T Replace(std::uint8_t* node, std::uint64_t lane, T value) {
    Store(node + lane * sizeof(T), value);
    return Max(node);
  }
};

template <typename T>
struct Lanes : PortableLanes<T> {};

// Replace stores a whole vector, since a vector load stalls behind a narrower store. It takes
// the maximum of the other lanes, which need not wait for the value.

#if defined(__AVX2__)

/// Stores one lane of `values` in a node, and returns the node with that lane clear.
template <typename T>
static inline __m256i StoreLane(std::uint8_t* node, std::uint64_t lane, __m256i values) {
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

template <>
struct Lanes<std::uint32_t> : PortableLanes<std::uint32_t> {
  TSBM_INLINE static std::uint32_t AtLeast(const std::uint8_t* node, std::uint32_t least) {
    const __m128i sign = _mm_set1_epi32(INT32_MIN);  // SSE2 compares only signed lanes.
    const __m128i wanted = _mm_xor_si128(_mm_set1_epi32(static_cast<int>(least)), sign);
    const auto short_of = [&](int index) {
      const __m128i lanes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(node) + index);
      const __m128i found = _mm_cmpgt_epi32(wanted, _mm_xor_si128(lanes, sign));
      return static_cast<std::uint32_t>(_mm_movemask_ps(_mm_castsi128_ps(found)));
    };
    return (short_of(0) | short_of(1) << 4) ^ 0xff;
  }
};

#endif

/// Any number of trees of one shape, in which each lane of a node holds the largest
/// lane of the node below it. They start as zeros, and a search is for 1 or more. The busy walks
/// recurse through `Level`, which unrolls them.
template <typename T, unsigned MostLevels>
class MaxTrees {
 public:
  TSBM_ISA constexpr MaxTrees() = default;
  /// Each tree starts `stride` bytes after the one before.
  TSBM_ISA MaxTrees(std::uint8_t* bytes, std::uint64_t leaves, std::uint64_t stride)
      : stride_(stride) {
    do {
      levels_[num_levels_++] = bytes;
      leaves = DivideUp(leaves, kFanOut);
      bytes += leaves * kNodeBytes;
    } while (leaves > 1);
  }

  TSBM_ISA static constexpr std::uint64_t TreeBytes(std::uint64_t leaves) {
    const std::uint64_t nodes = DivideUp(leaves, kFanOut);
    return nodes * kNodeBytes + (nodes > 1 ? TreeBytes(nodes) : 0);
  }

  TSBM_INLINE T Leaf(unsigned tree, std::uint64_t leaf) const {
    return Load<T>(Nodes(tree, 0) + leaf * sizeof(T));
  }

  TSBM_ISA T Max(unsigned tree) const {
    return PortableLanes<T>::Max(Nodes(tree, num_levels_ - 1));
  }

  /// The first leaf that holds `least` or more, or kNowhere.
  template <unsigned Level = 0>
  TSBM_INLINE std::uint64_t First(unsigned tree, T least) const {
    std::uint64_t node = 0;
    if constexpr (Level + 1 < MostLevels) {
      if (Level + 1 < num_levels_) node = First<Level + 1>(tree, least);
      if (node == kNowhere) return kNowhere;
    }
    const std::uint32_t found = AtLeast(tree, Level, node, least);
    return found == 0 ? kNowhere : node * kFanOut + Lowest(found);
  }

  /// The next such leaf after `leaf`, or kNowhere.
  TSBM_INLINE std::uint64_t Next(unsigned tree, std::uint64_t leaf, T least) const {
    for (unsigned level = 0; level < num_levels_; ++level, leaf /= kFanOut) {
      const std::uint64_t lane = leaf % kFanOut;
      const std::uint64_t found = AtLeast(tree, level, leaf / kFanOut, least) & BitsAbove(lane);
      if (found == 0) continue;
      leaf = leaf - lane + Lowest(found);
      while (level-- > 0) leaf = leaf * kFanOut + Lowest(AtLeast(tree, level, leaf, least));
      return leaf;
    }
    return kNowhere;
  }

  /// The last such leaf, or kNowhere.
  TSBM_ISA std::uint64_t Last(unsigned tree, T least) const {
    return Max(tree) < least ? kNowhere : LastBelow(tree, num_levels_, 0, least);
  }

  /// The last such leaf before `leaf`, or kNowhere.
  TSBM_ISA std::uint64_t Previous(unsigned tree, std::uint64_t leaf, T least) const {
    for (unsigned level = 0; level < num_levels_; ++level, leaf /= kFanOut) {
      const std::uint64_t lane = leaf % kFanOut;
      const std::uint64_t found = AtLeast(tree, level, leaf / kFanOut, least) & BitsBelow(lane);
      if (found != 0) return LastBelow(tree, level, leaf - lane + Width(found) - 1, least);
    }
    return kNowhere;
  }

  /// Clears a tree, writing only the nodes that hold something.
  TSBM_ISA void Clear(unsigned tree) { Clear(tree, num_levels_ - 1, 0); }

  template <unsigned Level = 0>
  TSBM_INLINE void Set(unsigned tree, std::uint64_t leaf, T value) {
    std::uint8_t* const node = Nodes(tree, Level) + leaf / kFanOut * kNodeBytes;
    value = Lanes<T>::Replace(node, leaf % kFanOut, value);
    if constexpr (Level + 1 < MostLevels) {
      if (Level + 1 < num_levels_) Set<Level + 1>(tree, leaf / kFanOut, value);
    }
  }

  /// Sets a leaf unless it holds more, which is cheaper than Set.
  template <unsigned Level = 0>
  TSBM_INLINE void Raise(unsigned tree, std::uint64_t leaf, T value) {
    std::uint8_t* const lane = Nodes(tree, Level) + leaf * sizeof(T);
    Store(lane, (std::max)(value, Load<T>(lane)));
    if constexpr (Level + 1 < MostLevels) {
      if (Level + 1 < num_levels_) Raise<Level + 1>(tree, leaf / kFanOut, value);
    }
  }

  TSBM_ISA bool Validate(unsigned tree, std::uint64_t leaves) const {
    for (unsigned level = 1; level < num_levels_; ++level) {
      leaves = DivideUp(leaves, kFanOut);
      for (std::uint64_t lane = 0; lane < leaves; ++lane) {
        const T most = PortableLanes<T>::Max(Nodes(tree, level - 1) + lane * kNodeBytes);
        if (Load<T>(Nodes(tree, level) + lane * sizeof(T)) != most) return false;
      }
    }
    return true;
  }

 private:
  static constexpr std::uint64_t kFanOut = Lanes<T>::kCount;

  TSBM_INLINE std::uint8_t* Nodes(unsigned tree, unsigned level) const {
    return levels_[level] + tree * stride_;
  }

  TSBM_INLINE std::uint32_t AtLeast(unsigned tree, unsigned level, std::uint64_t node,
                                    T least) const {
    return Lanes<T>::AtLeast(Nodes(tree, level) + node * kNodeBytes, least);
  }

  TSBM_ISA std::uint64_t LastBelow(unsigned tree, unsigned level, std::uint64_t lane,
                                   T least) const {
    while (level-- > 0) lane = lane * kFanOut + Width(AtLeast(tree, level, lane, least)) - 1;
    return lane;
  }

  TSBM_ISA void Clear(unsigned tree, unsigned level, std::uint64_t node) {
    std::uint64_t set = level == 0 ? 0 : AtLeast(tree, level, node, 1);
    for (; set != 0; set &= set - 1) Clear(tree, level - 1, node * kFanOut + Lowest(set));
    std::memset(Nodes(tree, level) + node * kNodeBytes, 0, kNodeBytes);
  }

  unsigned num_levels_ = 0;
  std::uint64_t stride_ = 0;
  std::array<std::uint8_t*, MostLevels> levels_{};  // Of the first tree, leaves first.
};

}  // namespace tsbm::detail
