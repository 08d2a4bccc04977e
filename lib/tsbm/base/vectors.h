// Plain loops that use the widest vectors which the processor has, with no compiler flag.
#pragma once

#if defined(__x86_64__) && defined(_WIN32) && defined(__GNUC__) && !defined(__clang__)
// On Windows g++ spills wide vectors to a stack that it aligns to 16, so no move may need more.
__asm__(R"(
.ifndef .Ltsbm_unaligned
.set .Ltsbm_unaligned, 1
.irp kind, ps, pd
.macro vmova\kind operands:vararg
  vmovu\kind \operands
.endm
.endr
.irp bits, , 32, 64
.macro vmovdqa\bits operands:vararg
  vmovdqu\bits \operands
.endm
.endr
.endif
)");
#endif

// At -O2 g++ vectorises only loops whose length it knows.
#if defined(__GNUC__) && !defined(__clang__)
#define TSBM_VECTORISE [[gnu::flatten, gnu::optimize("O3")]]
#else
#define TSBM_VECTORISE [[gnu::flatten]]
#endif

namespace tsbm {

/// The widest vectors, in bits, that this processor runs and the environment allows: 0 if it says
/// TSBM_SIMD=off, and at most 256 if it says TSBM_SIMD=avx2.
int VectorBits();

namespace detail {
#if defined(__GNUC__) && defined(__x86_64__)
template <typename Loop>
[[gnu::target("avx2")]] TSBM_VECTORISE void RunAsVectors(Loop loop) {
  loop();
}
#elif defined(__GNUC__)
template <typename Loop>
TSBM_VECTORISE void RunAsVectors(Loop loop) {
  loop();
}
#endif
}  // namespace detail

/// Calls `loop`. For plain loops that compilers vectorise well, and that so need no twin by hand:
/// on x86 it is compiled a second time for AVX2, with all that it calls.
template <typename Loop>
void Vectorised(Loop loop) {
#if defined(__GNUC__) && defined(__x86_64__)
  VectorBits() >= 256 ? detail::RunAsVectors(loop) : loop();
#elif defined(__GNUC__)
  detail::RunAsVectors(loop);
#else
  loop();
#endif
}

}  // namespace tsbm
