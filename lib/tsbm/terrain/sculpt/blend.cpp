#include "tsbm/terrain/sculpt/blend.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "tsbm/base/detail/lanes.h"

namespace tsbm::detail {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint32_t;

// As tsbm-arithmetic(5) has it, for any weight and amount.
int64_t Blended(Blending blending, int64_t post, int64_t weight, int64_t amount) {
  const auto share = [weight](int64_t whole) { return (whole * weight + 32768) >> 16; };
  switch (blending) {
    case Blending::kAdd:
      return post + share(amount);
    case Blending::kSubtract:
      return post - share(amount);
    case Blending::kMax:
      return std::max(post, share(amount));
    case Blending::kUpTo:
      return post + share(std::max<int64_t>(amount - post, 0));
    case Blending::kDownTo:
      return post + share(std::min<int64_t>(amount - post, 0));
    default:
      return post + share(amount - post);
  }
}

Saturation BlendScalar(Blending blending, const Patch& patch, const Region& part) {
  Saturation saturation;
  for (auto row = static_cast<int>(part.row0); row < part.Bottom(); ++row) {
    for (auto col = static_cast<int>(part.col0); col < part.Right(); ++col) {
      const int32_t weight = patch.weights[row * kRow + col];
      if (weight == 0) continue;
      uint32_t& post = patch.posts[row * patch.pitch + col];
      const int64_t was = patch.before ? patch.before[row * patch.pitch + col] : post;
      int64_t amount = patch.amounts ? patch.amounts[row * kRow + col] : patch.amount;
      if (blending == Blending::kTowardLevels)
        amount = patch.levels[row * patch.levels_pitch + col];
      const int64_t wanted = Blended(blending, was, weight, amount);
      saturation.low += wanted < 0 ? 1 : 0;
      saturation.high += wanted > kPostMax ? 1 : 0;
      const int64_t result = std::clamp<int64_t>(wanted, 0, kPostMax);
      if (std::abs(result - was) > std::abs(post - was)) post = static_cast<uint32_t>(result);
    }
  }
  return saturation;
}

}  // namespace

#if TSBM_HAS_AVX2
TSBM_BEGIN_AVX2
namespace avx2 {
#include "tsbm/terrain/sculpt/blend_lanes.h"
}
TSBM_END_TARGET
TSBM_BEGIN_AVX512
namespace avx512 {
#include "tsbm/terrain/sculpt/blend_lanes.h"
}
TSBM_END_TARGET
#elif TSBM_HAS_LANES128
namespace lanes128 {
#include "tsbm/terrain/sculpt/blend_lanes.h"
}
#endif

Saturation Blend(Blending blending, const Patch& patch, const Region& part) {
  if (patch.amount < 0 || patch.amount > kPostMax) return BlendScalar(blending, patch, part);
  return TSBM_WIDEST(BlendLanes, BlendScalar)(blending, patch, part);
}

}  // namespace tsbm::detail
