// The modes: from a post, its weight and an amount, to the new post.
#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "tsbm/base/detail/lanes.h"
#include "tsbm/terrain/detail/posts.h"

namespace tsbm::detail {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint32_t;

// A terrace's level for each post. Reciprocals guess at its two quotients, and integers mend them.
class Terraces {
 public:
  explicit Terraces(const Rule& rule)
      : rule_(rule),
        by_step_(1 / static_cast<double>(std::max<int64_t>(rule.step, 1))),
        by_riser_(0x1p30 / static_cast<double>(std::max<int64_t>(rule.riser, 1))) {}

  int64_t Level(int64_t post) const {
    const int64_t step = rule_.step;
    const int64_t riser = rule_.riser;
    const int64_t height = (post << 16) + rule_.phase;
    const auto steps = static_cast<int64_t>(static_cast<double>(height) * by_step_ + 0.25);
    const int64_t into_step = height - steps * step + ((height - steps * step) >> 63 & step);
    const int64_t foot = post - (into_step >> 16);
    const int64_t rise = into_step - (step - riser) / 2;
    if (rise <= 0) return foot;
    if (rise >= riser) return foot + (step >> 16);
    auto t = static_cast<int64_t>(static_cast<double>(rise) * by_riser_);
    t += CrossDifference(rise, 1 << 30, t, riser) >= (riser + 1) / 2 ? 1 : 0;
    const int64_t eased = (t * t >> 30) * ((int64_t{3} << 30) - 2 * t) >> 30;
    return foot + ((step >> 16) * eased >> 30);
  }

 private:
  Rule rule_;
  double by_step_;
  double by_riser_;
};

// Every mode as tsbm-strokes(5) has it, for any weight and amount. Smoothing and terracing set
// a post toward their own level.
int64_t Blended(const Rule& rule, int64_t post, int64_t weight, int64_t amount) {
  const auto share = [weight](int64_t whole) { return (whole * weight + 32768) >> 16; };
  switch (rule.mode) {
    case EditMode::kRaise:
      return post + share(amount);
    case EditMode::kLower:
      return post - share(amount);
    case EditMode::kMax:
      return std::max(post, share(amount));
    case EditMode::kFill:
      return post + share(std::max<int64_t>(amount - post, 0));
    case EditMode::kCut:
      return post + share(std::min<int64_t>(amount - post, 0));
    default:
      return post + share(amount - post);
  }
}

Saturation BlendScalar(const Rule& rule, const Patch& patch, const Box& part) {
  const Terraces terraces(rule);
  Saturation saturation;
  for (auto row = static_cast<int>(part.y0); row < part.y1; ++row) {
    for (auto col = static_cast<int>(part.x0); col < part.x1; ++col) {
      const int32_t weight = patch.weights[row * kRow + col];
      if (weight == 0) continue;
      uint32_t& post = patch.posts[row * patch.pitch + col];
      const int64_t was = patch.before ? patch.before[row * patch.pitch + col] : post;
      int64_t amount = patch.amounts ? patch.amounts[row * kRow + col] : patch.amount;
      if (rule.mode == EditMode::kSmooth) amount = patch.means[row * patch.means_pitch + col];
      if (rule.mode == EditMode::kTerrace) amount = terraces.Level(was);
      const int64_t wanted = Blended(rule, was, weight, amount);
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
#include "tsbm/terrain/detail/blend_lanes.h"
}
TSBM_END_TARGET
TSBM_BEGIN_AVX512
namespace avx512 {
#include "tsbm/terrain/detail/blend_lanes.h"
}
TSBM_END_TARGET
#elif TSBM_HAS_LANES128
namespace lanes128 {
#include "tsbm/terrain/detail/blend_lanes.h"
}
#endif

Rule::Rule(const EditBrush& brush, const WorldSpec& spec)
    : mode(brush.mode), is_signed(brush.zero != 0) {
  if (mode != EditMode::kTerrace) return;
  step = brush.step;
  riser = std::max<int64_t>(RoundRatio(step, brush.riser, 1 << 24), 1);
  const int64_t above_zero = spec.HasHeights() ? -spec.Level(0) * 65536 : 0;
  phase = above_zero - FloorDivide(above_zero, step) * step;
}

Saturation Blend(const Rule& rule, const Patch& patch, const Box& part) {
  if (patch.amount < 0 || patch.amount > kPostMax) return BlendScalar(rule, patch, part);
  return TSBM_WIDEST(BlendLanes, BlendScalar)(rule, patch, part);
}

}  // namespace tsbm::detail
