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

#if TSBM_HAS_AVX2 && defined(__GNUC__)
template <typename Loop>
[[gnu::target("avx2"), gnu::flatten]] void RunAsAvx2(Loop loop) {
  loop();
}
#endif

/// Calls `loop`. For plain loops that compilers vectorise well, and that so need no twin by hand:
/// it is compiled a second time for AVX2.
template <typename Loop>
void Vectorised(Loop loop) {
#if TSBM_HAS_AVX2 && defined(__GNUC__)
  if (UseAvx2()) return RunAsAvx2(loop);
#endif
  loop();
}

}  // namespace tsbm::detail

/// The function `name##Avx2` where that can run, else `name##Scalar`.
#if TSBM_HAS_AVX2
#define TSBM_BEST_TWIN(name) (::tsbm::detail::UseAvx2() ? name##Avx2 : name##Scalar)
#else
#define TSBM_BEST_TWIN(name) (name##Scalar)
#endif
