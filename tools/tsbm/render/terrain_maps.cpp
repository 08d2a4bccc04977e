#include "terrain_maps.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tsbm::cli {

double CellsAPost(const WorldSpec& spec) {
  return static_cast<double>(spec.high_mm - spec.low_mm) / kPostMax /
         static_cast<double>(spec.cell_mm);
}

Gradient GradientAt(const Relief& relief, std::int64_t col, std::int64_t row) {
  const auto slope = [](double from, double to, std::int64_t at, std::int64_t count) {
    return (to - from) * (at == 0 || at == count - 1 ? 1 : 0.5);
  };
  const auto [col0, row0, cols, rows] = relief.region;
  return {slope(relief.At(col - 1, row), relief.At(col + 1, row), col - col0, cols),
          slope(relief.At(col, row - 1), relief.At(col, row + 1), row - row0, rows)};
}

Pixels NormalMap(const Relief& relief, const WorldSpec& window, bool green_to_first_row) {
  const auto [col0, row0, cols, rows] = window.bounds;
  const double scale = CellsAPost(window);
  Pixels normals(SizeOf(window.bounds), 3, SampleType::kU8);
  std::uint8_t* out = normals.Bytes().data();
  for (std::int64_t row = row0; row < row0 + rows; ++row) {
    for (std::int64_t col = col0; col < col0 + cols; ++col) {
      const Gradient gradient = GradientAt(relief, col, row);
      const double red = -gradient.right * scale;
      const double green = (green_to_first_row ? scale : -scale) * gradient.down;
      const double unit = 127.5 / std::sqrt(red * red + green * green + 1);
      for (const double part : {red, green, 1.0})
        *out++ = static_cast<std::uint8_t>(128 + part * unit);
    }
  }
  return normals;
}

// What is left uncovered is rounded, not each share, so that no rounding adds up.
Pixels SplatMap(World& window, int first, int channels) {
  const WorldSpec& spec = window.Spec();
  Pixels splat(SizeOf(spec.bounds), channels, SampleType::kU8);
  std::ranges::fill(splat.Bytes(), 0);
  const auto byte = [](std::uint64_t share) { return (255 * share + kPostMax / 2) / kPostMax; };
  ForEachBand(spec.bounds, [&](const PostRegion& band) {
    std::uint8_t* out = &splat.Bytes()[(band.row0 - spec.bounds.row0) * band.cols * channels];
    std::vector<std::uint64_t> left(band.cols * band.rows, kPostMax);
    for (int layer = static_cast<int>(spec.layers.size()) - 1; layer >= first; --layer) {
      const std::vector<std::uint32_t> posts = PostsOf(window, spec.layers[layer], band);
      for (std::size_t i = 0; i < left.size(); ++i) {
        const std::uint64_t under = layer == 0 ? 0 : left[i] * (kPostMax - posts[i]) / kPostMax;
        if (layer < first + channels) {
          out[i * channels + (layer - first)] =
              static_cast<std::uint8_t>(byte(left[i]) - byte(under));
        }
        left[i] = under;
      }
    }
  });
  return splat;
}

Pixels ControlMap(World& window) {
  const auto layers = static_cast<int>(window.Spec().layers.size());
  const Pixels splat = SplatMap(window, 0, layers);
  Pixels control(splat.Dimensions(), 3, SampleType::kF32);
  float* out = control.Samples<float>().data();
  for (std::size_t at = 0; at < splat.Bytes().size(); at += layers) {
    const std::span<const std::uint8_t> shares = splat.Bytes().subspan(at, layers);
    const auto base = static_cast<std::uint32_t>(std::ranges::max_element(shares) - shares.begin());
    std::uint32_t overlay = base;
    std::uint32_t second = 0;
    for (std::uint32_t layer = 0; layer < shares.size(); ++layer) {
      if (layer == base || shares[layer] <= second) continue;
      overlay = layer;
      second = shares[layer];
    }
    const std::uint32_t both = shares[base] + second;
    const std::uint32_t blend = (255 * second + both / 2) / both;
    out = std::fill_n(out, 3, std::bit_cast<float>(base << 27 | overlay << 22 | blend << 14));
  }
  return control;
}

}  // namespace tsbm::cli
