// The preview: a warm sun that casts shadows, and a blue sky that hollows see less of. Colours are
// mixed and lit in linear light. Each step is a plain loop along a row, so that it is vectorised.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "render/terrain_maps.h"
#include "tsbm/base/vectors.h"

namespace tsbm::cli {
namespace {

constexpr Colour kSunlight = {1.30F, 1.18F, 0.98F};
constexpr Colour kSkylight = {0.42F, 0.48F, 0.60F};
constexpr float kSunTangent = 0.84F;  // 40 degrees up.
constexpr float kPenumbra = 0.45F;  // The range of the horizon's tangent over which the sun fades.
// How many posts toward the sun the horizon is looked for.
constexpr int kSunSteps[] = {1,  2,  3,  4,  5,  6,  8,  10, 12, 14, 17,  20,
                             24, 28, 33, 39, 46, 54, 63, 73, 85, 98, 112, kLightReach};
constexpr int kStretch =
    256;  // Of a row, which is taken through every step while it is in the cache.

using Floats = std::array<float, kStretch>;

// Unlike std::min and std::max, these become one vector instruction.
float AtMost(float value, float most) { return value < most ? value : most; }
float AtLeast(float value, float least) { return value > least ? value : least; }

// About exp(-x), for x from 0.
float Fade(float x) {
  const float root = 1 + x * (0.25F + x * (1 / 32.0F + x * (1 / 384.0F)));
  return 1 / (root * root * (root * root));
}

// Vectors convert only signed integers, so posts are halved.
std::int32_t HalfPost(std::uint32_t post) { return static_cast<std::int32_t>(post >> 1); }

const std::uint32_t* PostIn(const Relief& relief, std::int64_t col, std::int64_t row) {
  return &relief.posts[(row - relief.region.row0) * relief.region.cols + col - relief.region.col0];
}

// Bright colours roll off, so that sunlit snow keeps its shape.
[[gnu::noinline]] std::array<std::uint8_t, 8192> ToneCurve() {
  std::array<std::uint8_t, 8192> curve{};
  for (std::size_t i = 0; i < curve.size(); ++i) {
    const float light = static_cast<float>(i) / 4096;
    const float rolled = light < 0.6F ? light : 0.6F + 0.4F * std::tanh((light - 0.6F) / 0.55F);
    curve[i] = static_cast<std::uint8_t>(std::lround(255 * std::pow(rolled, 1 / 2.2F)));
  }
  return curve;
}

// For each post of a stretch, its share of the sun, from the highest ground that it sees that way.
// None of that ground is above `peak`.
Floats SunOn(const Relief& relief, const Region& stretch, const Lighting& lighting,
             std::uint32_t peak) {
  const auto count = static_cast<int>(stretch.cols);
  const std::uint32_t* posts = PostIn(relief, stretch.col0, stretch.row0);
  std::array<std::int32_t, kStretch> here{};
  std::transform(posts, posts + count, here.begin(), HalfPost);
  std::int32_t lowest = INT32_MAX;
  for (int x = 0; x < count; ++x) lowest = std::min(lowest, here[x]);
  const auto most_rise = static_cast<float>(HalfPost(peak) - lowest);
  Floats sun{};  // At first, the tangent of that horizon.
  for (const int step : kSunSteps) {
    const std::int64_t row = stretch.row0 + (lighting.from_last_row ? step : -step);
    const auto first = static_cast<int>(
        std::clamp<std::int64_t>(relief.region.col0 + step - stretch.col0, 0, count));
    if (row < relief.region.row0 || row >= relief.region.Bottom() || first == count) break;
    const std::uint32_t* there = PostIn(relief, stretch.col0 + first - step, row);
    const auto tangent = static_cast<float>(std::sqrt(2.0) * relief.cells_a_post / step);
    if (most_rise * tangent < kSunTangent - 0.51F * kPenumbra) break;
    for (int x = first; x < count; ++x)
      sun[x] = AtLeast(static_cast<float>(HalfPost(there[x - first]) - here[x]) * tangent, sun[x]);
  }
  for (float& share : sun)
    share = AtMost(AtLeast(0.5F + (kSunTangent - share) * (1 / kPenumbra), 0), 1);
  return sun;
}

// The highest ground that may shade these posts.
std::uint32_t PeakNear(const Relief& relief, const Region& posts, const Lighting& lighting) {
  const Region seen =
      relief.region &
      (posts | Region{posts.col0 - kLightReach,
                      posts.row0 + (lighting.from_last_row ? kLightReach : -kLightReach),
                      posts.cols, posts.rows});
  std::uint32_t peak = 0;
  for (std::int64_t row = seen.row0; row < seen.Bottom(); ++row) {
    for (const std::uint32_t post : std::span(PostIn(relief, seen.col0, row), seen.cols))
      peak = std::max(peak, post);
  }
  return peak;
}

// Darkens the posts that lie below the mean of a square around them. Sums of its columns slide down
// from row to row, and a running sum goes along them.
class Hollows {
 public:
  // Dropping `shift` bits keeps the sum of a square under 2^31.
  Hollows(const Relief& relief, const Region& posts, int radius, int shift)
      : relief_(relief),
        posts_(posts),
        read_(posts.Grown(radius) & relief.region),
        radius_(radius),
        shift_(shift),
        top_(read_.row0),
        bottom_(read_.row0),
        columns_(read_.cols),
        running_(read_.cols + 1) {}

  // Rows come in order.
  void Darken(std::int64_t row, float* sky) {
    // The square stays centred at the world's edge, or a plain slope would darken there.
    const Region& world = relief_.region;
    const std::int64_t down =
        std::min<std::int64_t>({radius_, row - world.row0, world.Bottom() - 1 - row});
    for (; bottom_ <= row + down; ++bottom_) Slide(bottom_, std::plus<>());
    for (; top_ < row - down; ++top_) Slide(top_, std::minus<>());
    std::partial_sum(columns_.begin(), columns_.end(), running_.begin() + 1);

    const std::uint32_t* here = PostIn(relief_, posts_.col0, row);
    const std::uint32_t* sums = &running_[posts_.col0 - read_.col0];
    const auto steepness = static_cast<float>(6 * relief_.cells_a_post / radius_);
    const auto darken = [&](std::int64_t from, std::int64_t to, std::int64_t across) {
      const float to_mean = static_cast<float>(1 << (shift_ - 1)) /
                            static_cast<float>((2 * across + 1) * (2 * down + 1));
      for (std::int64_t x = from; x < to; ++x) {
        const auto sum = static_cast<std::int32_t>(sums[x + across + 1] - sums[x - across]);
        const float depth =
            static_cast<float>(sum) * to_mean - static_cast<float>(HalfPost(here[x]));
        const float tangent = AtLeast(depth * steepness, 0);
        sky[x] -= 0.3F * tangent / (1 + tangent);
      }
    };
    for (std::int64_t x = 0, end = 0; x < posts_.cols; x = end) {
      const std::int64_t to_right = world.Right() - 1 - (posts_.col0 + x);
      const std::int64_t across =
          std::min<std::int64_t>({radius_, posts_.col0 + x - world.col0, to_right});
      end = across < radius_ ? x + 1 : std::min(x + to_right - radius_ + 1, posts_.cols);
      darken(x, end, across);
    }
  }

 private:
  template <typename Change>
  void Slide(std::int64_t row, Change change) {
    std::transform(columns_.begin(), columns_.end(), PostIn(relief_, read_.col0, row),
                   columns_.begin(),
                   [change, shift = shift_](std::uint32_t sum, std::uint32_t post) {
                     return change(sum, post >> shift);
                   });
  }

  const Relief& relief_;
  Region posts_;
  Region read_;
  int radius_;
  int shift_;
  std::int64_t top_;  // The rows from here up to the bottom are in the sums.
  std::int64_t bottom_;
  std::vector<std::uint32_t> columns_;
  std::vector<std::uint32_t> running_;  // It may wrap round.
};

// Red, green and blue, and how far each post is lit as if it were level.
using Surface = std::array<Floats, 4>;

Surface SurfaceOf(const WorldView& view, const Region& stretch, const Lighting& lighting) {
  // Blended layers add up to the whole. Others each cover what lies under them.
  const float covers = view.Spec().blended != 0 ? 0 : 1;
  Surface surface{};
  for (int c = 0; c < 3; ++c) surface[c].fill(covers * lighting.base[c]);
  for (int layer = 1; layer <= std::ssize(lighting.paints); ++layer) {
    const Paint& paint = lighting.paints[layer - 1];
    const std::array<float, 4> own = {paint.colour[0], paint.colour[1], paint.colour[2],
                                      paint.level ? 1.0F : 0.0F};
    for (std::int64_t first = 0, count = 0; first < stretch.cols; first += count) {
      const std::span<const std::uint32_t> run =
          view.Run(layer, stretch.col0 + first, stretch.row0);
      count = std::min(std::ssize(run), stretch.cols - first);
      if (view.IsBlank(layer, stretch.col0 + first, stretch.row0)) continue;

      for (std::int64_t x = 0; x < count; ++x) {
        const float weight = static_cast<float>(HalfPost(run[x])) * (2.0F / float{kPostMax});
        const float kept = 1 - covers * weight;
        for (int c = 0; c < 4; ++c)
          surface[c][first + x] = surface[c][first + x] * kept + own[c] * weight;
      }
    }
  }
  return surface;
}

void Flood(const std::uint32_t* posts, int count, std::int64_t sea, float metres_a_post,
           Surface& surface) {
  static const Colour shallows = Linear(kShallowSea);
  static const Colour deeps = Linear(kDeepSea);
  const auto level = static_cast<std::uint32_t>(std::clamp<std::int64_t>(sea, 0, kPostMax));
  if (std::none_of(posts, posts + count, [level](std::uint32_t post) { return post < level; }))
    return;
  const Colour near = shallows;
  const Colour far = deeps;
  for (int x = 0; x < count; ++x) {
    const float metres =
        AtLeast(static_cast<float>(HalfPost(level) - HalfPost(posts[x])), 0) * 2 * metres_a_post;
    const float wet = posts[x] < level ? 1 : 0;
    const float deep = 1 - Fade(AtMost(metres, 1000) * (1 / 16.0F));
    const float hidden = wet * (1 - 0.55F * Fade(AtMost(metres, 1000) * (1 / 3.0F)));
    for (int c = 0; c < 3; ++c)
      surface[c][x] += (near[c] + (far[c] - near[c]) * deep - surface[c][x]) * hidden;
    surface[3][x] += (1.25F * hidden - surface[3][x]) * wet;
  }
}

// Lights a stretch, given the share of the sky that each of its posts sees.
void LightStretch(const WorldView& view, const Relief& relief, const Lighting& lighting,
                  const Region& stretch, std::uint32_t peak, const float* skies,
                  std::uint8_t* out) {
  static const auto tones = ToneCurve();
  const WorldSpec& spec = view.Spec();
  const auto count = static_cast<int>(stretch.cols);
  Surface surface = SurfaceOf(view, stretch, lighting);
  if (spec.sea) {
    const double metres_a_post = static_cast<double>(spec.cell_mm) * relief.cells_a_post / 1000;
    Flood(PostIn(relief, stretch.col0, stretch.row0), count, *spec.sea,
          static_cast<float>(metres_a_post), surface);
  }

  const float sun_above = kSunTangent / std::hypot(1.0F, kSunTangent);
  const float sun_aside = sun_above / kSunTangent / std::sqrt(2.0F);
  const float sun_down = lighting.from_last_row ? -sun_aside : sun_aside;
  double across[kStretch];
  double along[kStretch];
  relief.GradientsAlong(stretch.col0, stretch.row0, std::span(across, count),
                        std::span(along, count));
  float facing[kStretch];
  for (int x = 0; x < count; ++x) {
    const float scale = 1 - 0.8F * surface[3][x];
    const float right = static_cast<float>(across[x]) * scale;
    const float down = static_cast<float>(along[x]) * scale;
    facing[x] = (sun_aside * right + sun_down * down + sun_above) /
                std::sqrt(right * right + down * down + 1);
  }
  // The sky is brightest toward the sun, so that ground in shadow keeps its shape.
  float sky[kStretch];
  for (int x = 0; x < count; ++x)
    sky[x] = skies[x] * (0.12F + 0.88F * Fade(AtLeast(2.2F * (0.3F - facing[x]), 0)));

  const Floats suns = SunOn(relief, stretch, lighting, peak);
  std::int32_t lit[3][kStretch];
  for (int x = 0; x < count; ++x) {
    const float sun = suns[x] * AtLeast(facing[x], 0) * (0.6F + 0.4F * skies[x]);
    for (int c = 0; c < 3; ++c) {
      const float light =
          surface[c][x] * (4096 * kSunlight[c] * sun + 4096 * kSkylight[c] * sky[x]);
      lit[c][x] = static_cast<std::int32_t>(AtMost(AtLeast(light, 0), 8191));
    }
  }
  for (int x = 0; x < count; ++x) {
    for (const std::int32_t* channel : lit) *out++ = tones[channel[x]];
  }
}

}  // namespace

Pixels LitTerrain(const WorldView& view, const Relief& relief, const Lighting& lighting,
                  const Region& posts) {
  Pixels picture(SizeOf(posts), 3, SampleType::kU8);
  std::array hollows = {Hollows(relief, posts, 4, 8), Hollows(relief, posts, 16, 12),
                        Hollows(relief, posts, 64, 16)};
  std::vector<float> skies(posts.Area(), 1.0F);
  for (std::int64_t y = 0; y < posts.rows; ++y) {
    for (Hollows& each : hollows)
      Vectorised([&] { each.Darken(posts.row0 + y, &skies[y * posts.cols]); });
  }
  // Going down a stretch keeps the ground that shades it in the cache, and reads each tile in
  // order.
  for (std::int64_t x = 0; x < posts.cols; x += kStretch) {
    const Region column = posts & Region{posts.col0 + x, posts.row0, kStretch, posts.rows};
    Vectorised([&] {
      const std::uint32_t peak = PeakNear(relief, column, lighting);
      for (std::int64_t y = 0, at = x; y < posts.rows; ++y, at += posts.cols) {
        LightStretch(view, relief, lighting, {column.col0, posts.row0 + y, column.cols, 1}, peak,
                     &skies[at], &picture.Bytes()[3 * at]);
      }
    });
  }
  return picture;
}

}  // namespace tsbm::cli
