#include "tsbm/base/detail/cpu.h"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "tsbm/base/text.h"

#if TSBM_HAS_AVX2 && defined(_MSC_VER)
#include <intrin.h>
#endif

namespace tsbm {
namespace {

// AVX-512 counts only with VBMI2, which we do not use: the processors from before it lower their
// clock for wide vectors, and so would slow the rest of a game.
int ProcessorVectorBits() {
#if TSBM_HAS_AVX2 && defined(_MSC_VER)
  int basic[4];
  int extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  const auto saved = (basic[2] >> 27 & 1) != 0 ? _xgetbv(0) : 0;  // Registers, by the system.
  const auto has = [&](unsigned bits) { return (extended[1] & bits) == bits; };
  if ((saved & 6) != 6 || !has(1U << 5)) return 0;
  return (saved & 0xe0) == 0xe0 && has(3U << 16 | 3U << 30) && (extended[2] >> 6 & 1) != 0 ? 512
                                                                                           : 256;
#elif TSBM_HAS_AVX2
  __builtin_cpu_init();  // We may be called from a static initialiser.
  if (!__builtin_cpu_supports("avx2")) return 0;
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                 __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi2")
             ? 512
             : 256;
#else
  return TSBM_HAS_LANES128 ? 128 : 0;
#endif
}

int AllowedVectorBits() {
  const char* setting = std::getenv("TSBM_SIMD");
  const std::string name = Lower(setting != nullptr ? setting : "");
  return name == "off" ? 0 : name == "avx2" ? 256 : 512;
}

}  // namespace

int VectorBits() {
  static const int bits = std::min(ProcessorVectorBits(), AllowedVectorBits());
  return bits;
}

}  // namespace tsbm
