// The modes' vector code, against the arithmetic of tsbm-strokes(5) done one post at a time.
#include <cstdlib>

#include "brush/studio.h"
#include "tsbm/terrain/detail/posts.h"

namespace tsbm::test {
namespace {

using detail::kRow;
constexpr std::int64_t kTop = kPostMax;

// Half of them are at an end of the range, or next to it.
std::int64_t AnyLevel(Random& random, std::int64_t least, std::int64_t most) {
  const std::int64_t levels[] = {least + random.Between(0, 1), most - random.Between(0, 1),
                                 random.Between(least, most), random.Between(least, most)};
  return levels[random.Between(0, 3)];
}

std::int64_t ByTheManual(const detail::Rule& rule, std::int64_t h, std::int64_t w, std::int64_t a) {
  const auto times = [w](std::int64_t value) { return (value * w + 32768) >> 16; };
  if (rule.mode == EditMode::kTerrace) {
    const std::int64_t m = (h * 65536 + rule.phase) % rule.step;
    const std::int64_t rise =
        std::clamp<std::int64_t>(m - (rule.step - rule.riser) / 2, 0, rule.riser);
    const std::int64_t t = detail::RoundRatio(rise, 1 << 30, rule.riser);
    const std::int64_t s = (t * t >> 30) * ((std::int64_t{3} << 30) - 2 * t) >> 30;
    a = h - (m >> 16) + ((rule.step >> 16) * s >> 30);
  }
  if (rule.mode == EditMode::kRaise) return h + times(a);
  if (rule.mode == EditMode::kLower) return h - times(a);
  if (rule.mode == EditMode::kMax) return std::max(h, times(a));
  if (rule.mode == EditMode::kFill) a = std::max(a, h);
  if (rule.mode == EditMode::kCut) a = std::min(a, h);
  return h + times(a - h);
}

TEST_CASE("twins: blends follow the manual, and touch nothing outside their part") {
  constexpr int kPosts = 11 * kRow;
  Random random(6);
  for (int i = 0; i < 1000; ++i) {
    const auto one_in = [&](int n) { return random.Between(1, n) == 1; };
    detail::Rule rule;
    rule.mode = static_cast<EditMode>(i % 8);
    rule.is_signed = rule.mode != EditMode::kSmooth && one_in(3);
    rule.step = 65535 + AnyMagnitude(random, (kTop - 1) << 16);
    rule.riser = AnyLevel(random, 1, rule.step);
    rule.phase = AnyLevel(random, 0, rule.step - 1);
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
      const std::int64_t least = !rule.is_signed ? 0 : one_in(40) ? -(1 << 24) : -65536;
      weights[at] = static_cast<std::int32_t>(AnyLevel(random, least, 65536));
      amounts[at] = any_amount(40);
    }
    const detail::Patch patch{.posts = posts.data(),
                              .before = one_in(2) ? before.data() : nullptr,
                              .pitch = kRow,
                              .weights = weights.data(),
                              .amount = any_amount(8),
                              .amounts = one_in(2) ? amounts.data() : nullptr,
                              .means = means.data(),
                              .means_pitch = kRow};
    const int left = random.Between(0, kRow - 1);
    const detail::Box part{left, 1, random.Between(left + 1, kRow), 11};

    std::vector<std::uint32_t> expected = posts;
    detail::Saturation saturated;
    for (int at = kRow; at < kPosts; ++at) {
      if (at % kRow < part.x0 || at % kRow >= part.x1) continue;
      const std::int64_t was = patch.before != nullptr ? before[at] : posts[at];
      std::int64_t amount = patch.amounts != nullptr ? amounts[at] : patch.amount;
      if (rule.mode == EditMode::kSmooth) amount = means[at];
      const std::int64_t wanted = ByTheManual(rule, was, weights[at], amount);
      const std::int64_t result = std::clamp<std::int64_t>(wanted, 0, kTop);
      saturated.low += wanted < result ? 1 : 0;
      saturated.high += wanted > result ? 1 : 0;
      if (std::abs(result - was) > std::abs(posts[at] - was)) {
        expected[at] = static_cast<std::uint32_t>(result);
      }
    }
    const detail::Saturation counted = detail::Blend(rule, patch, part);
    CAPTURE(i);
    REQUIRE(posts == expected);
    REQUIRE(counted.low == saturated.low);
    REQUIRE(counted.high == saturated.high);
  }
}

}  // namespace
}  // namespace tsbm::test
