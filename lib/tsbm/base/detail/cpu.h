// The one switch between each scalar reference and its vector twin.
#pragma once

// 1 where the *_avx2.cpp files are compiled in. They alone are built for AVX2, so they must not
// instantiate inline functions that other files use too: the linker may keep their copy.
#ifndef TSBM_HAS_AVX2
#define TSBM_HAS_AVX2 0
#endif

namespace tsbm::detail {

/// Whether this processor runs AVX2, and the environment does not say TSBM_SIMD=off.
bool UseAvx2();

}  // namespace tsbm::detail

/// The function `name##Avx2` where that can run, else `name##Scalar`.
#if TSBM_HAS_AVX2
#define TSBM_BEST_TWIN(name) (::tsbm::detail::UseAvx2() ? name##Avx2 : name##Scalar)
#else
#define TSBM_BEST_TWIN(name) (name##Scalar)
#endif
