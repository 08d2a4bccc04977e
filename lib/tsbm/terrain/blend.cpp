// The modes: from a post, its weight and an amount, to the new post.
#include <algorithm>
#include <cstdlib>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/terrain/detail/posts.h"

namespace tsbm::detail {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint32_t;

int64_t TerraceLevel(const Rule& rule, int64_t post) {
  const int64_t into_step = ((post << 16) + rule.phase) % rule.step;
  const int64_t into_riser = into_step - (rule.step - rule.riser) / 2;
  const int64_t t = RoundRatio(std::clamp<int64_t>(into_riser, 0, rule.riser), 1 << 30, rule.riser);
  const int64_t eased = (t * t >> 30) * ((int64_t{3} << 30) - 2 * t) >> 30;
  return post - (into_step >> 16) + ((rule.step >> 16) * eased >> 30);
}

// Every mode as tsbm-strokes(5) has it, for any weight and amount.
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
    case EditMode::kTerrace:
      return post + share(TerraceLevel(rule, post) - post);
    default:
      return post + share(amount - post);
  }
}

// The same in 32 bits, which compilers vectorise well, for the usual weights and amounts. The whole
// part of a product and its fraction are taken apart.
uint32_t Share(uint32_t whole, uint32_t weight, uint32_t half = 32768) {
  return (whole >> 16) * weight + (((whole & 65535) * weight + half) >> 16);
}

uint32_t Toward(uint32_t level, uint32_t post, uint32_t weight) {
  const bool up = level >= post;
  const uint32_t change = Share(up ? level - post : post - level, weight, up ? 32768 : 32767);
  return up ? post + change : post - change;
}

// Calls `blend` with each post of the part, its weight, and its column and row.
template <typename Mode>
void EachPost(const Patch patch, const Box& part, Mode blend) {
  const auto begin = static_cast<int>(part.x0);
  const auto end = static_cast<int>(part.x1);
  for (auto row = static_cast<int>(part.y0); row < part.y1; ++row) {
    uint32_t* __restrict posts = patch.posts + row * patch.pitch;
    const int32_t* __restrict weights = patch.weights + row * kRow;
    if (patch.before == nullptr) {
      for (int col = begin; col < end; ++col)
        posts[col] = blend(posts[col], weights[col], col, row);
      continue;
    }
    const uint32_t* __restrict before = patch.before + row * patch.pitch;
    for (int col = begin; col < end; ++col) {
      const uint32_t was = before[col];
      const auto moved = [was](uint32_t post) { return std::max(post, was) - std::min(post, was); };
      const uint32_t result = blend(was, weights[col], col, row);
      posts[col] = moved(result) > moved(posts[col]) ? result : posts[col];
    }
  }
}

Saturation BlendAny(const Rule& rule, const Patch& patch, const Box& part) {
  Saturation saturation;
  EachPost(patch, part, [&](uint32_t post, int32_t weight, int col, int row) {
    if (weight == 0) return post;
    const int64_t amount = patch.amounts ? patch.amounts[row * kRow + col] : patch.amount;
    const int64_t result = Blended(rule, post, weight, amount);
    saturation.low += result < 0 ? 1 : 0;
    saturation.high += result > kPostMax ? 1 : 0;
    return static_cast<uint32_t>(std::clamp<int64_t>(result, 0, kPostMax));
  });
  return saturation;
}

Saturation BlendUsual(EditMode mode, const Patch patch, const Box& part) {
  const auto amount = static_cast<uint32_t>(patch.amount);
  uint32_t saturated = 0;
  const auto within = [&saturated](uint32_t room, uint32_t change) {
    saturated += change > room ? 1 : 0;
    return std::min(change, room);
  };
  const auto each = [&](auto blend) {
    EachPost(patch, part, [blend](uint32_t h, uint32_t w, int, int) { return blend(h, w); });
  };
  switch (mode) {
    case EditMode::kRaise:
      each([=](uint32_t h, uint32_t w) { return h + within(kPostMax - h, Share(amount, w)); });
      return {0, saturated};
    case EditMode::kLower:
      each([=](uint32_t h, uint32_t w) { return h - within(h, Share(amount, w)); });
      return {saturated, 0};
    case EditMode::kMax:
      each([=](uint32_t h, uint32_t w) { return std::max(h, Share(amount, w)); });
      return {};
    case EditMode::kSmooth:
      EachPost(patch, part, [patch](uint32_t h, uint32_t w, int col, int row) {
        return Toward(patch.means[row * patch.means_pitch + col], h, w);
      });
      return {};
    default:
      const uint32_t most = mode == EditMode::kFill ? kPostMax : amount;
      const uint32_t least = mode == EditMode::kCut ? 0 : amount;
      each(
          [=](uint32_t h, uint32_t w) { return Toward(std::min(std::max(h, least), most), h, w); });
      return {};
  }
}

}  // namespace

Rule::Rule(const EditBrush& brush, const WorldSpec& spec)
    : mode(brush.mode), is_signed(brush.zero != 0) {
  if (mode != EditMode::kTerrace) return;
  step = brush.step;
  riser = std::max<int64_t>(RoundRatio(step, brush.riser, 1 << 24), 1);
  const int64_t above_zero = spec.HasHeights() ? -spec.Level(0) * 65536 : 0;
  phase = above_zero - FloorDivide(above_zero, step) * step;
}

Saturation Blend(const Rule& rule, const Patch& patch, const Box& part) {
  const bool unusual = rule.is_signed || rule.mode == EditMode::kTerrace || patch.amounts ||
                       patch.amount < 0 || patch.amount > kPostMax;
  if (unusual && rule.mode != EditMode::kSmooth) return BlendAny(rule, patch, part);
  Saturation saturation;
  Vectorised([&] { saturation = BlendUsual(rule.mode, patch, part); });
  return saturation;
}

}  // namespace tsbm::detail
