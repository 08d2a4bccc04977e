// The preview: a warm sun that casts shadows, and a blue sky that hollows see less of. Colours are
// mixed and lit in linear light.
#include <algorithm>
#include <array>
#include <cmath>

#include "render/palette.h"
#include "render/terrain_maps.h"

namespace tsbm::cli {
namespace {

constexpr Colour kSunlight = {1.30F, 1.18F, 0.98F};
constexpr Colour kSkylight = {0.42F, 0.48F, 0.60F};
constexpr float kSunTangent = 0.84F;  // 40 degrees up.

// Bright colours roll off, so that sunlit snow keeps its shape.
std::array<std::uint8_t, 8192> ToneCurve() {
  std::array<std::uint8_t, 8192> curve{};
  for (std::size_t i = 0; i < curve.size(); ++i) {
    const float light = static_cast<float>(i) / 4096;
    const float rolled = light < 0.6F ? light : 0.6F + 0.4F * std::tanh((light - 0.6F) / 0.55F);
    curve[i] = static_cast<std::uint8_t>(std::lround(255 * std::pow(rolled, 1 / 2.2F)));
  }
  return curve;
}

// For each post of a row, its share of the sun, from the highest ground that it sees that way.
std::vector<float> SunOn(const Relief& relief, const PostRegion& row, const Lighting& lighting) {
  const auto [col0, row0, cols, rows] = relief.region;
  const std::int64_t x0 = row.col0 - col0;
  const std::uint32_t* here = &relief.posts[(row.row0 - row0) * cols];
  std::vector<float> sun(row.cols, 0);  // At first, the tangent of that horizon.
  for (std::int64_t step = 1; step <= kLightReach; ++step) {
    const std::int64_t y = row.row0 - row0 + (lighting.from_last_row ? step : -step);
    if (y < 0 || y >= rows) break;
    const std::uint32_t* there = &relief.posts[y * cols];
    const auto tangent =
        static_cast<float>(std::sqrt(2.0) * relief.cells_a_post / static_cast<double>(step));
    for (std::int64_t x = std::max(x0, step), end = x0 + row.cols; x < end; ++x) {
      const auto rise = static_cast<int>(there[x - step] >> 1) - static_cast<int>(here[x] >> 1);
      sun[x - x0] = std::max(sun[x - x0], static_cast<float>(rise) * tangent);
    }
  }
  for (float& share : sun) share = std::clamp(0.5F + (kSunTangent - share) / 0.45F, 0.0F, 1.0F);
  return sun;
}

// The share of the sky that the posts of a band see. A post sees less the farther it lies below
// the mean of the ground around it, near and far.
class Sky {
 public:
  Sky(const Relief& relief, const PostRegion& band)
      : relief_(relief),
        top_(std::max(band.row0 - kRadii.back(), relief.region.row0)),
        bottom_(std::min(band.row0 + band.rows + kRadii.back(),
                         relief.region.row0 + relief.region.rows)),
        pitch_(relief.region.cols + 1),
        sums_((bottom_ - top_ + 1) * pitch_) {
    for (std::int64_t y = 0; y < bottom_ - top_; ++y) {
      const std::uint32_t* posts = &relief.posts[(top_ + y - relief.region.row0) * (pitch_ - 1)];
      std::int64_t along = 0;
      for (std::int64_t x = 1; x < pitch_; ++x) {
        along += posts[x - 1];
        sums_[(y + 1) * pitch_ + x] = sums_[y * pitch_ + x] + along;
      }
    }
  }

  float At(std::int64_t col, std::int64_t row) const {
    const std::int64_t x = col - relief_.region.col0;
    const std::int64_t here = relief_.At(col, row);
    float sky = 1;
    for (const std::int64_t radius : kRadii) {
      // The square stays centred at the world's edge, or a plain slope would darken there.
      const std::int64_t across = std::min({radius, x, pitch_ - 2 - x});
      const std::int64_t down = std::min({radius, row - top_, bottom_ - 1 - row});
      const std::int64_t* above = &sums_[(row - down - top_) * pitch_ + x];
      const std::int64_t* below = above + (2 * down + 1) * pitch_;
      const std::int64_t count = (2 * across + 1) * (2 * down + 1);
      const std::int64_t depth =
          below[across + 1] - below[-across] - above[across + 1] + above[-across] - here * count;
      const auto tangent =
          static_cast<float>(static_cast<double>(depth) * 3 * relief_.cells_a_post /
                             static_cast<double>(count * radius));
      sky -= 0.3F * std::max(tangent, 0.0F) / (1 + std::abs(tangent));
    }
    return sky;
  }

 private:
  static constexpr std::array<std::int64_t, 3> kRadii = {4, 16, 64};

  const Relief& relief_;

  std::int64_t top_;
  std::int64_t bottom_;
  std::int64_t pitch_;
  std::vector<std::int64_t> sums_;  // Of the posts above and to the left.
};

}  // namespace

Pixels LitTerrain(const Relief& relief, World& window, const Lighting& lighting,
                  const Executor& threads) {
  const WorldSpec& spec = window.Spec();
  const std::span<const std::string> drawn = spec.DrawnLayers();
  std::vector<Colour> colours;
  std::vector<float> levels;
  for (const Paint& paint : PaintsOf(drawn)) {
    colours.push_back(paint.colour);
    levels.push_back(paint.level ? 1 : 0);
  }
  const Colour base = lighting.first_layer_is_base ? colours.front() : Linear(kBareGround);
  const Colour shallows = Linear(kShallowSea);
  const Colour deeps = Linear(kDeepSea);
  static const auto tones = ToneCurve();
  const float sun_above = kSunTangent / std::hypot(1.0F, kSunTangent);
  const float sun_aside = sun_above / kSunTangent / std::sqrt(2.0F);

  Pixels picture(SizeOf(spec.bounds), 3, SampleType::kU8);
  ForEachBand(spec.bounds, [&](const PostRegion& band) {
    std::vector<std::vector<std::uint32_t>> layers;
    layers.reserve(drawn.size());
    for (const std::string& layer : drawn) layers.push_back(PostsOf(window, layer, band));
    const Sky skies(relief, band);
    const auto draw_row = [&](std::int64_t y) {
      const std::int64_t row = band.row0 + y;
      const std::vector<float> suns = SunOn(relief, {band.col0, row, band.cols, 1}, lighting);
      std::uint8_t* out = &picture.Bytes()[(row - spec.bounds.row0) * band.cols * 3];
      for (std::int64_t x = 0; x < band.cols; ++x) {
        Colour colour = base;
        float level = 0;
        float so_far = 0;  // Blended layers take their shares of what has been laid so far.
        for (std::size_t i = 0; i < layers.size(); ++i) {
          const auto weight = static_cast<float>(layers[i][y * band.cols + x]);
          so_far += weight;
          const float cover =
              weight / (spec.blended != 0 ? std::max(so_far, 1.0F) : float{kPostMax});
          for (int c = 0; c < 3; ++c) colour[c] += (colours[i][c] - colour[c]) * cover;
          level += (levels[i] - level) * cover;
        }
        if (const std::int64_t under = spec.sea.value_or(0) - relief.At(band.col0 + x, row);
            under > 0) {
          const auto metres =
              static_cast<float>(static_cast<double>(under) * static_cast<double>(spec.cell_mm) *
                                 relief.cells_a_post / 1000);
          const float deep = 1 - std::exp(-metres / 16);
          const float hidden = 1 - 0.55F * std::exp(-metres / 3);
          for (int c = 0; c < 3; ++c)
            colour[c] = std::lerp(colour[c], std::lerp(shallows[c], deeps[c], deep), hidden);
          level = 1.25F * hidden;
        }
        const auto gradient = relief.GradientAt(band.col0 + x, row);
        const double scale = 1 - 0.8F * level;
        const auto right = static_cast<float>(gradient[0] * scale);
        const auto down = static_cast<float>(gradient[1] * scale);
        const float facing = sun_aside * (lighting.from_last_row ? right - down : right + down);
        const float lambert = (facing + sun_above) / std::sqrt(right * right + down * down + 1);
        const float open = skies.At(band.col0 + x, row);
        const float sun = suns[x] * std::max(lambert, 0.0F) * (0.6F + 0.4F * open);
        // The sky is brightest toward the sun, so that ground in shadow keeps its shape.
        const float sky =
            open * (0.12F + 0.88F * std::min(std::exp(2.2F * (lambert - 0.3F)), 1.0F));
        for (int c = 0; c < 3; ++c) {
          const float lit = colour[c] * (kSunlight[c] * sun + kSkylight[c] * sky);
          *out++ = tones[static_cast<std::size_t>(std::clamp(lit * 4096, 0.0F, 8191.0F))];
        }
      }
    };
    threads.Run(threads.workers, [&](int worker) {
      for (std::int64_t y = worker; y < band.rows; y += threads.workers) draw_row(y);
    });
  });
  return picture;
}

}  // namespace tsbm::cli
