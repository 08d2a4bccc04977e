// The one switch between each scalar reference and its vector twin. No file needs a compiler flag.
#pragma once

#include "tsbm/base/vectors.h"

#if (defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC)
#define TSBM_HAS_AVX2 1
#include <immintrin.h>
#else
#define TSBM_HAS_AVX2 0
#endif

// NEON, which every 64-bit ARM has, or WebAssembly's vectors, which -msimd128 asks for.
#if defined(__AARCH64EL__) || defined(__wasm_simd128__)
#define TSBM_HAS_LANES128 1
#else
#define TSBM_HAS_LANES128 0
#endif

// Functions defined from TSBM_BEGIN_AVX2 to TSBM_END_TARGET may use AVX2. Headers are included
// before it: an inline function defined within would reach plain callers through the linker.
#define TSBM_PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#define TSBM_BEGIN_TARGET(features) \
  TSBM_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define TSBM_END_TARGET TSBM_PRAGMA(clang attribute pop)
#elif defined(__GNUC__)  // g++ 12 takes its own intrinsics to read what was never set.
#define TSBM_BEGIN_TARGET(features)                     \
  TSBM_PRAGMA(GCC push_options)                         \
  TSBM_PRAGMA(GCC target(features))                     \
  TSBM_PRAGMA(GCC diagnostic push)                      \
  TSBM_PRAGMA(GCC diagnostic ignored "-Wuninitialized") \
  TSBM_PRAGMA(GCC diagnostic ignored "-Wmaybe-uninitialized")
#define TSBM_END_TARGET TSBM_PRAGMA(GCC diagnostic pop) TSBM_PRAGMA(GCC pop_options)
#else  // MSVC takes any intrinsic anywhere.
#define TSBM_BEGIN_TARGET(features)
#define TSBM_END_TARGET
#endif
#define TSBM_BEGIN_AVX2 TSBM_BEGIN_TARGET("avx2")
#define TSBM_AVX512 "avx2,avx512f,avx512bw,avx512dq,avx512vl"
#define TSBM_BEGIN_AVX512 TSBM_BEGIN_TARGET(TSBM_AVX512)

// For a short loop over vectors, which should stay in registers.
#if defined(__GNUC__) || defined(__clang__)
#define TSBM_UNROLL TSBM_PRAGMA(GCC unroll 4)
// For a short loop that is to be vectorised, which it is not once it has been unrolled.
#define TSBM_KEEP_LOOP TSBM_PRAGMA(GCC unroll 1)
#else
#define TSBM_UNROLL
#define TSBM_KEEP_LOOP
#endif

namespace tsbm::detail {

inline bool UseAvx2() { return VectorBits() >= 256; }

inline void Prefetch(const void* address) {
#if defined(__GNUC__) || defined(__clang__)
  __builtin_prefetch(address);
#elif TSBM_HAS_AVX2
  _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#endif
}

#if TSBM_HAS_AVX2 && defined(__GNUC__)
template <typename Loop>
[[gnu::target(TSBM_AVX512)]] TSBM_VECTORISE void RunAsAvx512(Loop loop) {
  loop();
}
#endif

/// As Vectorised, and a third time for AVX-512, which alone multiplies and converts lanes of 64
/// bits.
template <typename Loop>
void Vectorised64(Loop loop) {
#if TSBM_HAS_AVX2 && defined(__GNUC__)
  if (VectorBits() == 512) return RunAsAvx512(loop);
#endif
  Vectorised(loop);
}

}  // namespace tsbm::detail

/// The function `name##Avx2` where that can run, else `name##Scalar`.
#if TSBM_HAS_AVX2
#define TSBM_BEST_TWIN(name) (::tsbm::detail::UseAvx2() ? name##Avx2 : name##Scalar)
#else
#define TSBM_BEST_TWIN(name) (name##Scalar)
#endif

/// The function `name` of the widest instruction set in lanes.h that can run, else `scalar`.
#if TSBM_HAS_AVX2
#define TSBM_WIDEST(name, scalar) \
  (VectorBits() == 512 ? avx512::name : VectorBits() == 256 ? avx2::name : (scalar))
#elif TSBM_HAS_LANES128
#define TSBM_WIDEST(name, scalar) (VectorBits() == 128 ? lanes128::name : (scalar))
#else
#define TSBM_WIDEST(name, scalar) (scalar)
#endif
