#include "tsbm/terrain/maps.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tsbm/base/units.h"

namespace tsbm {

double CellsAPost(const WorldSpec& spec) {
  return static_cast<double>(spec.high_mm - spec.low_mm) / kPostMax /
         static_cast<double>(spec.cell_mm);
}

Result<Relief> Relief::Of(World& world, const Region& region, int margin) {
  if (Status sound = CheckRegion(region); !sound) return sound.error();
  const Region all = region.Grown(std::max(margin, 0)).ClampedTo(world.Spec().bounds);
  Relief relief{all, std::vector<std::uint32_t>(all.Area()), CellsAPost(world.Spec())};
  const Status read = world.Read(kHeightLayer, all, std::span(relief.posts));
  return read ? Result<Relief>(std::move(relief)) : read.error();
}

std::array<double, 2> Relief::GradientAt(std::int64_t col, std::int64_t row) const {
  const auto slope = [&](double from, double to, std::int64_t at, std::int64_t count) {
    return (to - from) * (at == 0 || at == count - 1 ? 1 : 0.5) * cells_a_post;
  };
  return {slope(At(col - 1, row), At(col + 1, row), col - region.col0, region.cols),
          slope(At(col, row - 1), At(col, row + 1), row - region.row0, region.rows)};
}

std::array<double, 3> Relief::NormalAt(std::int64_t col, std::int64_t row) const {
  const auto [right, down] = GradientAt(col, row);
  const double unit = 1 / std::sqrt(right * right + down * down + 1);
  return {-right * unit, -down * unit, unit};
}

// What is left uncovered is rounded, and not each weight, so that no rounding adds up.
Status ReadSplat(World& world, const Region& region, int first, int channels,
                 std::span<std::uint8_t> weights) {
  if (Status sound = CheckRegion(region); !sound) return sound;
  if (first < 0 || channels < 1 ||
      std::cmp_less(weights.size() / channels, region.cols * region.rows)) {
    return Error{ErrorCode::kBadValue, "the buffer cannot hold every weight asked for"};
  }
  std::fill_n(weights.begin(), region.Area() * channels, 0);
  const std::span<const std::string> layers = world.Spec().DrawnLayers();
  const bool blended = world.Spec().blended != 0;
  const auto byte = [](std::uint64_t share) { return (255 * share + kPostMax / 2) / kPostMax; };
  for (std::int64_t top = region.row0; top < region.Bottom(); top += kWorldTileSide) {
    const Region band = region & Region{region.col0, top, region.cols, kWorldTileSide};
    std::uint8_t* out = &weights[(top - region.row0) * band.cols * channels];
    std::vector<std::uint64_t> left(band.Area(), kPostMax);
    std::vector<std::uint32_t> posts(band.Area());
    for (int layer = static_cast<int>(layers.size()) - 1; layer >= first; --layer) {
      if (Status read = world.Read(layers[layer], band, std::span(posts)); !read) return read;
      for (std::size_t i = 0; i < left.size(); ++i) {
        const std::uint64_t under = layer == 0 ? 0
                                    : blended ? left[i] - std::min<std::uint64_t>(left[i], posts[i])
                                              : left[i] * (kPostMax - posts[i]) / kPostMax;
        if (layer - first < channels) {
          out[i * channels + (layer - first)] =
              static_cast<std::uint8_t>(byte(left[i]) - byte(under));
        }
        left[i] = under;
      }
    }
  }
  return {};
}

}  // namespace tsbm
