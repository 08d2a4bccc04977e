// The simulation for each width of vector. No value leaves 16 bits, so an int serves as one lane.
#include "tsbm/terrain/sculpt/erosion_flow.h"

#include <cstring>

#include "tsbm/base/detail/cpu.h"

namespace tsbm::detail::erosion {
namespace {

namespace one_lane {
using Shorts = int;
using Stored = std::int16_t;
Shorts Part(Shorts value, Shorts of_65536) { return value * of_65536 >> 16; }
#include "tsbm/terrain/sculpt/erosion_flow_lanes.h"
}  // namespace one_lane

#if TSBM_HAS_AVX2 && defined(__GNUC__)
TSBM_BEGIN_AVX2
namespace many_lanes {
using Shorts = std::int16_t __attribute__((vector_size(32)));
using Stored = Shorts;
Shorts Part(Shorts value, Shorts of_65536) {
  return Shorts(_mm256_mulhi_epi16(__m256i(value), __m256i(of_65536)));
}
#include "tsbm/terrain/sculpt/erosion_flow_lanes.h"
}  // namespace many_lanes
TSBM_END_TARGET
#elif TSBM_HAS_LANES128
namespace many_lanes {
using Shorts = std::int16_t __attribute__((vector_size(16)));
using Stored = Shorts;
Shorts Part(Shorts value, Shorts of_65536) {
  using Ints = std::int32_t __attribute__((vector_size(32)));
  const Ints product =
      __builtin_convertvector(value, Ints) * __builtin_convertvector(of_65536, Ints);
  return __builtin_convertvector(product >> 16, Shorts);
}
#include "tsbm/terrain/sculpt/erosion_flow_lanes.h"
}  // namespace many_lanes
#else
namespace many_lanes = one_lane;
#endif

}  // namespace

void Roughen(const Level& level, const Region& area, Bedrock& rock, Surface& surface) {
  const auto run = VectorBits() > 0 ? many_lanes::RoughenArea : one_lane::RoughenArea;
  run(level, area, rock, surface);
}

void Step(const Level& level, int step, const Region& area, const Bedrock& rock,
          const Surface& before, Surface& after) {
  // The finest level's chances stop changing, so that its streams settle into unbroken lines.
  const int phase = 633 * (level.index == 0 && step > 8 ? 8 : step) % 1024;
  const auto run = VectorBits() > 0 ? many_lanes::StepArea : one_lane::StepArea;
  run(level, phase, area, rock, before, after);
}

}  // namespace tsbm::detail::erosion
