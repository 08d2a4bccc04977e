// The modes' vector code, against tsbm-arithmetic(5) done one post at a time.
#include <cstdlib>

#include "brush/studio.h"
#include "tsbm/brush/detail/exact_math.h"
#include "tsbm/terrain/sculpt/blend.h"

namespace tsbm::test {
namespace {

using detail::Blending;
using detail::kRow;
constexpr std::int64_t kTop = kPostMax;

// Half of them are at an end of the range, or next to it.
std::int64_t AnyLevel(Random& random, std::int64_t least, std::int64_t most) {
  const std::int64_t levels[] = {least + random.Between(0, 1), most - random.Between(0, 1),
                                 random.Between(least, most), random.Between(least, most)};
  return levels[random.Between(0, 3)];
}

std::int64_t ByTheManual(Blending blending, std::int64_t h, std::int64_t w, std::int64_t a) {
  const auto times = [w](std::int64_t value) { return (value * w + 32768) >> 16; };
  if (blending == Blending::kAdd) return h + times(a);
  if (blending == Blending::kSubtract) return h - times(a);
  if (blending == Blending::kMax) return std::max(h, times(a));
  if (blending == Blending::kUpTo) a = std::max(a, h);
  if (blending == Blending::kDownTo) a = std::min(a, h);
  return h + times(a - h);
}

TEST_CASE("terraces follow the manual, for any step and riser") {
  Random random(7);
  for (int i = 0; i < 300; ++i) {
    const WorldSpec spec{.low_mm = -random.Between(0, 999), .high_mm = random.Between(1, 999)};
    const EditBrush brush{
        .mode = EditMode::kTerrace,
        .step = (kPostUnit << 16) - 1 + AnyMagnitude(random, (kTop - kPostUnit) << 16),
        .riser = FineShare::Exact(AnyLevel(random, 0, 1 << 24))};
    std::vector<std::uint32_t> posts(kRow);
    for (std::uint32_t& post : posts) post = static_cast<std::uint32_t>(AnyLevel(random, 0, kTop));
    const std::vector<std::int32_t> weights(kRow, 1);
    std::vector<std::int64_t> levels(kRow), expected;
    detail::ModeOf(brush).find_amounts(
        brush, spec, {.posts = posts.data(), .weights = weights.data(), .cols = kRow, .rows = 1},
        levels.data());
    const std::int64_t riser =
        std::max<std::int64_t>(detail::RoundRatio(brush.step, brush.riser, 1 << 24), 1);
    for (const std::int64_t h : posts) {
      const std::int64_t m = ((h - spec.Level(0)) * 65536 % brush.step + brush.step) % brush.step;
      const std::int64_t rise = std::clamp<std::int64_t>(m - (brush.step - riser) / 2, 0, riser);
      const std::int64_t t = detail::RoundRatio(rise, 1 << 30, riser);
      const std::int64_t s = (t * t >> 30) * ((std::int64_t{3} << 30) - 2 * t) >> 30;
      expected.push_back(h - (m >> 16) + ((brush.step >> 16) * s >> 30));
    }
    REQUIRE(levels == expected);
  }
}

TEST_CASE("twins: blends follow the manual, and touch nothing outside their part") {
  constexpr int kPosts = 11 * kRow;
  Random random(6);
  for (int i = 0; i < 1000; ++i) {
    const auto one_in = [&](int n) { return random.Between(1, n) == 1; };
    const auto blending = static_cast<Blending>(i % 7);
    const bool is_signed = blending != Blending::kTowardLevels && one_in(3);
    const auto any_amount = [&](int odds) {
      return one_in(odds) ? AnyLevel(random, -2 * kTop, 2 * kTop) : AnyLevel(random, 0, kTop);
    };

    std::vector<std::uint32_t> posts(kPosts), before(kPosts), means(kPosts);
    std::vector<std::int32_t> weights(kPosts);
    std::vector<std::int64_t> amounts(kPosts);
    for (int at = 0; at < kPosts; ++at) {
      for (auto* levels : {&posts, &before, &means}) {
        (*levels)[at] = static_cast<std::uint32_t>(AnyLevel(random, 0, kTop));
      }
      const std::int64_t least = !is_signed ? 0 : one_in(40) ? -(1 << 24) : -65536;
      weights[at] = static_cast<std::int32_t>(AnyLevel(random, least, 65536));
      amounts[at] = any_amount(40);
    }
    const detail::Patch patch{.posts = posts.data(),
                              .before = one_in(2) ? before.data() : nullptr,
                              .pitch = kRow,
                              .weights = weights.data(),
                              .amount = any_amount(8),
                              .amounts = one_in(2) ? amounts.data() : nullptr,
                              .levels = means.data(),
                              .levels_pitch = kRow,
                              .is_signed = is_signed};
    const int left = random.Between(0, kRow - 1);
    const Region part{left, 1, random.Between(1, kRow - left), 10};

    std::vector<std::uint32_t> expected = posts;
    detail::Saturation saturated;
    for (int at = kRow; at < kPosts; ++at) {
      if (at % kRow < part.col0 || at % kRow >= part.Right()) continue;
      const std::int64_t was = patch.before != nullptr ? before[at] : posts[at];
      std::int64_t amount = patch.amounts != nullptr ? amounts[at] : patch.amount;
      if (blending == Blending::kTowardLevels) amount = means[at];
      const std::int64_t wanted = ByTheManual(blending, was, weights[at], amount);
      const std::int64_t result = std::clamp<std::int64_t>(wanted, 0, kTop);
      saturated.low += wanted < result ? 1 : 0;
      saturated.high += wanted > result ? 1 : 0;
      if (std::abs(result - was) > std::abs(posts[at] - was)) {
        expected[at] = static_cast<std::uint32_t>(result);
      }
    }
    const detail::Saturation counted = detail::Blend(blending, patch, part);
    CAPTURE(i);
    REQUIRE(posts == expected);
    REQUIRE(counted.low == saturated.low);
    REQUIRE(counted.high == saturated.high);
  }
}

}  // namespace
}  // namespace tsbm::test
