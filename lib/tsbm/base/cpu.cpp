#include "tsbm/base/detail/cpu.h"

#include <cstdlib>

#include "tsbm/base/text.h"

#if TSBM_HAS_AVX2 && defined(_MSC_VER)
#include <intrin.h>
#endif

namespace tsbm::detail {
namespace {

bool ProcessorHasAvx2() {
#if TSBM_HAS_AVX2 && defined(_MSC_VER)
  int basic[4];
  int extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  const bool system_saves_registers = (basic[2] >> 27 & 1) != 0 && (_xgetbv(0) & 6) == 6;
  return system_saves_registers && (extended[1] >> 5 & 1) != 0;
#elif TSBM_HAS_AVX2
  __builtin_cpu_init();  // We may be called from a static initialiser.
  return __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

bool SwitchedOff() {
  const char* setting = std::getenv("TSBM_SIMD");
  return setting != nullptr && Lower(setting) == "off";
}

}  // namespace

bool UseAvx2() {
  static const bool use = ProcessorHasAvx2() && !SwitchedOff();
  return use;
}

}  // namespace tsbm::detail
