// A vector of 32-bit lanes and a few operations on it, once for each instruction set. A kernel is
// written over these in a *_lanes.h file, which is included within each set's namespace.
//
//   + - * & ^ <<       wrap round; a number stands for a vector full of it
//   >>, ShiftSigned    fill with zeros, or with the sign
//   Min, Max, IfLess   compare with a sign; MinU, MaxU and IfLessU without
//   Any                whether a bit is set
//   MultiplyHigh       the upper half of the unsigned product
//   DotHalves          the two products of signed 16-bit halves, added
//   SumHalves          the four unsigned halves of two lanes, added
//   Quarters           of such sums in two vectors, rounded and in order, as the halves of one
//   Unzip              the even and the odd lanes of two vectors
//   SquareAsFloat      a rough square, as the bits of a float
//   RootOfSum          of two such, to the nearest integer
//   Load, Store        with a count, touch only so many lanes; Load gives 0 for the others
//   Gather             the two texels that start at each index
//   GatherPairs        those, and the two after them
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tsbm/base/detail/cpu.h"

#if TSBM_HAS_LANES128 && defined(__aarch64__)
#include <arm_neon.h>
#elif TSBM_HAS_LANES128
#include <wasm_simd128.h>
#endif

namespace tsbm::detail {

template <typename T>
T ReadUnaligned(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(value));
  return value;
}

}  // namespace tsbm::detail

#if TSBM_HAS_AVX2
TSBM_BEGIN_AVX2
namespace tsbm::detail::avx2 {

inline constexpr int kLanes = 8;

struct Lanes {
  Lanes() = default;
  Lanes(__m256i bits) : v(bits) {}
  Lanes(std::uint32_t value) : v(_mm256_set1_epi32(static_cast<int>(value))) {}
  __m256i v;
};

struct LanePair {
  Lanes even, odd;
};

inline Lanes operator+(Lanes a, Lanes b) { return _mm256_add_epi32(a.v, b.v); }
inline Lanes operator-(Lanes a, Lanes b) { return _mm256_sub_epi32(a.v, b.v); }
inline Lanes operator*(Lanes a, Lanes b) { return _mm256_mullo_epi32(a.v, b.v); }
inline Lanes operator&(Lanes a, Lanes b) { return _mm256_and_si256(a.v, b.v); }
inline Lanes operator^(Lanes a, Lanes b) { return _mm256_xor_si256(a.v, b.v); }
inline Lanes operator<<(Lanes a, int bits) { return _mm256_slli_epi32(a.v, bits); }
inline Lanes operator>>(Lanes a, int bits) { return _mm256_srli_epi32(a.v, bits); }
inline Lanes ShiftSigned(Lanes a, int bits) { return _mm256_srai_epi32(a.v, bits); }
inline Lanes Min(Lanes a, Lanes b) { return _mm256_min_epi32(a.v, b.v); }
inline Lanes Max(Lanes a, Lanes b) { return _mm256_max_epi32(a.v, b.v); }
inline Lanes MinU(Lanes a, Lanes b) { return _mm256_min_epu32(a.v, b.v); }
inline Lanes MaxU(Lanes a, Lanes b) { return _mm256_max_epu32(a.v, b.v); }
inline bool Any(Lanes a) { return _mm256_testz_si256(a.v, a.v) == 0; }

inline Lanes IfLess(Lanes a, Lanes b, Lanes then, Lanes otherwise) {
  return _mm256_blendv_epi8(otherwise.v, then.v, _mm256_cmpgt_epi32(b.v, a.v));
}
inline Lanes IfLessU(Lanes a, Lanes b, Lanes then, Lanes otherwise) {
  return _mm256_blendv_epi8(then.v, otherwise.v, _mm256_cmpeq_epi32(MaxU(a, b).v, a.v));
}

inline Lanes MultiplyHigh(Lanes a, Lanes b) {
  const __m256i even = _mm256_mul_epu32(a.v, b.v);
  const __m256i odd =
      _mm256_mul_epu32(_mm256_shuffle_epi32(a.v, 0xf5), _mm256_shuffle_epi32(b.v, 0xf5));
  return _mm256_blend_epi32(_mm256_shuffle_epi32(even, 0xf5), odd, 0xaa);
}
inline Lanes DotHalves(Lanes a, Lanes b) { return _mm256_madd_epi16(a.v, b.v); }
inline Lanes SumHalves(Lanes a, Lanes b) {
  return (a & 65535) + (a >> 16) + (b & 65535) + (b >> 16);
}
inline Lanes Quarters(Lanes a, Lanes b) {
  return _mm256_permute4x64_epi64(_mm256_packus_epi32(((a + 2) >> 2).v, ((b + 2) >> 2).v), 0xd8);
}
inline LanePair Unzip(Lanes a, Lanes b) {
  const __m256 first = _mm256_castsi256_ps(a.v);
  const __m256 second = _mm256_castsi256_ps(b.v);
  const __m256i even = _mm256_castps_si256(_mm256_shuffle_ps(first, second, 0x88));
  const __m256i odd = _mm256_castps_si256(_mm256_shuffle_ps(first, second, 0xdd));
  return {_mm256_permute4x64_epi64(even, 0xd8), _mm256_permute4x64_epi64(odd, 0xd8)};
}

inline Lanes SquareAsFloat(Lanes a) {
  return _mm256_castps_si256(_mm256_mul_ps(_mm256_cvtepi32_ps(a.v), _mm256_cvtepi32_ps(a.v)));
}
inline Lanes RootOfSum(Lanes a, Lanes b) {
  const __m256 sum = _mm256_add_ps(_mm256_castsi256_ps(a.v), _mm256_castsi256_ps(b.v));
  return _mm256_cvtps_epi32(_mm256_sqrt_ps(sum));
}

inline __m256i FirstLanes(int count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}
inline Lanes Load(const void* from, int count = kLanes) {
  if (count >= kLanes) return _mm256_loadu_si256(static_cast<const __m256i*>(from));
  return _mm256_maskload_epi32(static_cast<const int*>(from), FirstLanes(count));
}
inline void Store(void* to, Lanes a, int count = kLanes) {
  if (count >= kLanes) return _mm256_storeu_si256(static_cast<__m256i*>(to), a.v);
  _mm256_maskstore_epi32(static_cast<int*>(to), FirstLanes(count), a.v);
}

// Plain loads are quicker than the gather instruction, and some processors join them more quickly
// half a vector at a time.
inline Lanes Gather(const std::uint16_t* texels, const std::uint32_t* index) {
  const auto at = [=](int i) { return ReadUnaligned<int>(texels + index[i]); };
  __m128i halves[2];
  TSBM_UNROLL
  for (int i = 0; i < 2; ++i) {
    halves[i] = _mm_blend_epi32(
        _mm_blend_epi32(_mm_cvtsi32_si128(at(4 * i)), _mm_set1_epi32(at(4 * i + 1)), 2),
        _mm_blend_epi32(_mm_set1_epi32(at(4 * i + 2)), _mm_set1_epi32(at(4 * i + 3)), 8), 12);
  }
  return _mm256_set_m128i(halves[1], halves[0]);
}
inline LanePair GatherPairs(const std::uint16_t* texels, const std::uint32_t* index) {
  const auto at = [=](int i) { return ReadUnaligned<double>(texels + index[i]); };
  const __m256 first = _mm256_castpd_ps(_mm256_setr_pd(at(0), at(1), at(4), at(5)));
  const __m256 second = _mm256_castpd_ps(_mm256_setr_pd(at(2), at(3), at(6), at(7)));
  return {_mm256_castps_si256(_mm256_shuffle_ps(first, second, 0x88)),
          _mm256_castps_si256(_mm256_shuffle_ps(first, second, 0xdd))};
}

}  // namespace tsbm::detail::avx2
TSBM_END_TARGET

TSBM_BEGIN_AVX512
namespace tsbm::detail::avx512 {

inline constexpr int kLanes = 16;

struct Lanes {
  Lanes() = default;
  Lanes(__m512i bits) : v(bits) {}
  Lanes(std::uint32_t value) : v(_mm512_set1_epi32(static_cast<int>(value))) {}
  __m512i v;
};

struct LanePair {
  Lanes even, odd;
};

inline Lanes operator+(Lanes a, Lanes b) { return _mm512_add_epi32(a.v, b.v); }
inline Lanes operator-(Lanes a, Lanes b) { return _mm512_sub_epi32(a.v, b.v); }
inline Lanes operator*(Lanes a, Lanes b) { return _mm512_mullo_epi32(a.v, b.v); }
inline Lanes operator&(Lanes a, Lanes b) { return _mm512_and_si512(a.v, b.v); }
inline Lanes operator^(Lanes a, Lanes b) { return _mm512_xor_si512(a.v, b.v); }
inline Lanes operator<<(Lanes a, int bits) { return _mm512_slli_epi32(a.v, bits); }
inline Lanes operator>>(Lanes a, int bits) { return _mm512_srli_epi32(a.v, bits); }
inline Lanes ShiftSigned(Lanes a, int bits) { return _mm512_srai_epi32(a.v, bits); }
inline Lanes Min(Lanes a, Lanes b) { return _mm512_min_epi32(a.v, b.v); }
inline Lanes Max(Lanes a, Lanes b) { return _mm512_max_epi32(a.v, b.v); }
inline Lanes MinU(Lanes a, Lanes b) { return _mm512_min_epu32(a.v, b.v); }
inline Lanes MaxU(Lanes a, Lanes b) { return _mm512_max_epu32(a.v, b.v); }
inline bool Any(Lanes a) { return _mm512_test_epi32_mask(a.v, a.v) != 0; }

inline Lanes IfLess(Lanes a, Lanes b, Lanes then, Lanes otherwise) {
  return _mm512_mask_mov_epi32(otherwise.v, _mm512_cmplt_epi32_mask(a.v, b.v), then.v);
}
inline Lanes IfLessU(Lanes a, Lanes b, Lanes then, Lanes otherwise) {
  return _mm512_mask_mov_epi32(otherwise.v, _mm512_cmplt_epu32_mask(a.v, b.v), then.v);
}

inline Lanes MultiplyHigh(Lanes a, Lanes b) {
  const __m512i odd = _mm512_mul_epu32(_mm512_shuffle_epi32(a.v, _MM_PERM_DDBB),
                                       _mm512_shuffle_epi32(b.v, _MM_PERM_DDBB));
  return _mm512_mask_shuffle_epi32(odd, 0x5555, _mm512_mul_epu32(a.v, b.v), _MM_PERM_DDBB);
}
inline Lanes DotHalves(Lanes a, Lanes b) { return _mm512_madd_epi16(a.v, b.v); }
inline Lanes SumHalves(Lanes a, Lanes b) {
  return (a & 65535) + (a >> 16) + (b & 65535) + (b >> 16);
}
inline Lanes Quarters(Lanes a, Lanes b) {
  const __m512i order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
  return _mm512_permutexvar_epi64(order, _mm512_packus_epi32(((a + 2) >> 2).v, ((b + 2) >> 2).v));
}
inline LanePair Unzip(Lanes a, Lanes b) {
  const Lanes even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  return {_mm512_permutex2var_epi32(a.v, even.v, b.v),
          _mm512_permutex2var_epi32(a.v, (even + 1).v, b.v)};
}

inline Lanes SquareAsFloat(Lanes a) {
  return _mm512_castps_si512(_mm512_mul_ps(_mm512_cvtepi32_ps(a.v), _mm512_cvtepi32_ps(a.v)));
}
inline Lanes RootOfSum(Lanes a, Lanes b) {
  const __m512 sum = _mm512_add_ps(_mm512_castsi512_ps(a.v), _mm512_castsi512_ps(b.v));
  return _mm512_cvtps_epi32(_mm512_sqrt_ps(sum));
}

inline __mmask16 FirstLanes(int count) {
  return static_cast<__mmask16>(count > 0 ? (1U << count) - 1 : 0);
}
inline Lanes Load(const void* from, int count = kLanes) {
  if (count >= kLanes) return _mm512_loadu_si512(from);
  return _mm512_maskz_loadu_epi32(FirstLanes(count), from);
}
inline void Store(void* to, Lanes a, int count = kLanes) {
  if (count >= kLanes) return _mm512_storeu_si512(to, a.v);
  _mm512_mask_storeu_epi32(to, FirstLanes(count), a.v);
}

template <typename T = std::uint32_t, int kBytes = sizeof(Lanes)>
inline Lanes Gather(const std::uint16_t* texels, const std::uint32_t* index) {
  if constexpr (kBytes > sizeof(T)) {
    constexpr __mmask16 kSecond = 65535 - 65535 / ((1 << kBytes / 8) + 1);  // 0xaaaa to 0xff00.
    const Lanes first = Gather<T, kBytes / 2>(texels, index);
    const Lanes second = Gather<T, kBytes / 2>(texels, index + kBytes / 2 / sizeof(T));
    return _mm512_mask_mov_epi32(first.v, kSecond, second.v);
  } else if constexpr (sizeof(T) == 4) {
    return ReadUnaligned<T>(texels + *index);
  } else {
    return _mm512_set1_epi64(ReadUnaligned<long long>(texels + *index));
  }
}

inline LanePair GatherPairs(const std::uint16_t* texels, const std::uint32_t* index) {
  return Unzip(Gather<std::uint64_t>(texels, index),
               Gather<std::uint64_t>(texels, index + kLanes / 2));
}

}  // namespace tsbm::detail::avx512
TSBM_END_TARGET

#elif TSBM_HAS_LANES128
// NEON and WebAssembly, mostly in the vector types that g++ and clang share.
namespace tsbm::detail::lanes128 {

inline constexpr int kLanes = 4;

using Unsigned = std::uint32_t __attribute__((vector_size(16)));
using Signed = std::int32_t __attribute__((vector_size(16)));
using Floats = float __attribute__((vector_size(16)));

struct Lanes {
  Lanes() = default;
  Lanes(Unsigned bits) : v(bits) {}
  Lanes(std::uint32_t value) : v(Unsigned{} + value) {}
  Unsigned v;
};

struct LanePair {
  Lanes even, odd;
};

inline Lanes operator+(Lanes a, Lanes b) { return a.v + b.v; }
inline Lanes operator-(Lanes a, Lanes b) { return a.v - b.v; }
inline Lanes operator*(Lanes a, Lanes b) { return a.v * b.v; }
inline Lanes operator&(Lanes a, Lanes b) { return a.v & b.v; }
inline Lanes operator^(Lanes a, Lanes b) { return a.v ^ b.v; }
inline Lanes operator<<(Lanes a, int bits) { return a.v << bits; }
inline Lanes operator>>(Lanes a, int bits) { return a.v >> bits; }
inline Lanes ShiftSigned(Lanes a, int bits) { return Unsigned(Signed(a.v) >> bits); }

inline Lanes IfLess(Lanes a, Lanes b, Lanes then, Lanes otherwise) {
  return Signed(a.v) < Signed(b.v) ? then.v : otherwise.v;
}
inline Lanes IfLessU(Lanes a, Lanes b, Lanes then, Lanes otherwise) {
  return a.v < b.v ? then.v : otherwise.v;
}

inline LanePair Unzip(Lanes a, Lanes b) {
  return {Unsigned{a.v[0], a.v[2], b.v[0], b.v[2]}, Unsigned{a.v[1], a.v[3], b.v[1], b.v[3]}};
}
inline Lanes SquareAsFloat(Lanes a) {
  const Floats value = __builtin_convertvector(Signed(a.v), Floats);
  return Unsigned(value * value);
}

#ifdef __aarch64__
inline Lanes Min(Lanes a, Lanes b) { return Unsigned(vminq_s32(Signed(a.v), Signed(b.v))); }
inline Lanes Max(Lanes a, Lanes b) { return Unsigned(vmaxq_s32(Signed(a.v), Signed(b.v))); }
inline Lanes MinU(Lanes a, Lanes b) { return vminq_u32(a.v, b.v); }
inline Lanes MaxU(Lanes a, Lanes b) { return vmaxq_u32(a.v, b.v); }
inline bool Any(Lanes a) { return vmaxvq_u32(a.v) != 0; }
inline Lanes MultiplyHigh(Lanes a, Lanes b) {
  const uint64x2_t first = vmull_u32(vget_low_u32(a.v), vget_low_u32(b.v));
  return vuzp2q_u32(Unsigned(first), Unsigned(vmull_high_u32(a.v, b.v)));
}
inline Lanes DotHalves(Lanes a, Lanes b) {
  const Signed first = vmull_s16(vget_low_s16(int16x8_t(a.v)), vget_low_s16(int16x8_t(b.v)));
  return Unsigned(vpaddq_s32(first, vmull_high_s16(int16x8_t(a.v), int16x8_t(b.v))));
}
inline Lanes SumHalves(Lanes a, Lanes b) {
  return vpadalq_u16(vpaddlq_u16(uint16x8_t(a.v)), uint16x8_t(b.v));
}
inline Lanes Quarters(Lanes a, Lanes b) {
  return Unsigned(vrshrn_high_n_u32(vrshrn_n_u32(a.v, 2), b.v, 2));
}
inline Lanes RootOfSum(Lanes a, Lanes b) {
  return vcvtnq_u32_f32(vsqrtq_f32(Floats(a.v) + Floats(b.v)));
}
#else
inline Lanes Min(Lanes a, Lanes b) { return IfLess(a, b, a, b); }
inline Lanes Max(Lanes a, Lanes b) { return IfLess(a, b, b, a); }
inline Lanes MinU(Lanes a, Lanes b) { return IfLessU(a, b, a, b); }
inline Lanes MaxU(Lanes a, Lanes b) { return IfLessU(a, b, b, a); }
inline bool Any(Lanes a) { return wasm_v128_any_true(v128_t(a.v)); }
inline Lanes MultiplyHigh(Lanes a, Lanes b) {
  return Unzip(Unsigned(wasm_u64x2_extmul_low_u32x4(v128_t(a.v), v128_t(b.v))),
               Unsigned(wasm_u64x2_extmul_high_u32x4(v128_t(a.v), v128_t(b.v))))
      .odd;
}
inline Lanes DotHalves(Lanes a, Lanes b) {
  return Unsigned(wasm_i32x4_dot_i16x8(v128_t(a.v), v128_t(b.v)));
}
inline Lanes SumHalves(Lanes a, Lanes b) {
  return Unsigned(wasm_u32x4_extadd_pairwise_u16x8(v128_t(a.v))) +
         Unsigned(wasm_u32x4_extadd_pairwise_u16x8(v128_t(b.v)));
}
inline Lanes Quarters(Lanes a, Lanes b) {
  return Unsigned(wasm_u16x8_narrow_i32x4(v128_t((a.v + 2) >> 2), v128_t((b.v + 2) >> 2)));
}
inline Lanes RootOfSum(Lanes a, Lanes b) {
  // Adding 2^23 rounds it, and leaves it in the low bits.
  const auto root = Floats(wasm_f32x4_sqrt(v128_t(Floats(a.v) + Floats(b.v))));
  return Unsigned(root + 0x1p23F) & 0x7fffff;
}
#endif

inline Lanes Load(const void* from, int count = kLanes) {
  if (count >= kLanes) return ReadUnaligned<Unsigned>(from);
  const auto lane = [=](int i) {
    return i < count ? ReadUnaligned<std::uint32_t>(static_cast<const char*>(from) + 4 * i) : 0;
  };
  return Unsigned{lane(0), lane(1), lane(2), 0};
}
inline void Store(void* to, Lanes a, int count = kLanes) {
  if (count >= kLanes) return void(std::memcpy(to, &a.v, sizeof(a.v)));
  auto* lanes = static_cast<std::uint32_t*>(to);
  if (count > 0) lanes[0] = a.v[0];
  if (count > 1) lanes[1] = a.v[1];
  if (count > 2) lanes[2] = a.v[2];
}

template <typename T = std::uint32_t>
inline Lanes Gather(const std::uint16_t* texels, const std::uint32_t* index) {
  const auto at = [=](int i) { return ReadUnaligned<T>(texels + index[i]); };
  if constexpr (sizeof(T) == 4) {
    return Unsigned{at(0), at(1), at(2), at(3)};
  } else {
    using Doubled = std::uint64_t __attribute__((vector_size(16)));
    return Unsigned(Doubled{at(0), at(1)});
  }
}

inline LanePair GatherPairs(const std::uint16_t* texels, const std::uint32_t* index) {
  return Unzip(Gather<std::uint64_t>(texels, index),
               Gather<std::uint64_t>(texels, index + kLanes / 2));
}

}  // namespace tsbm::detail::lanes128
#endif
