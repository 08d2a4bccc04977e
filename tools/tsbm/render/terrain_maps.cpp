#include "terrain_maps.h"

#include <algorithm>
#include <bit>

namespace tsbm::cli {

Pixels NormalMap(const Relief& relief, const WorldSpec& window, bool green_to_first_row) {
  const auto [col0, row0, cols, rows] = window.bounds;
  Pixels normals(SizeOf(window.bounds), 3, SampleType::kU8);
  std::uint8_t* out = normals.Bytes().data();
  for (std::int64_t row = row0; row < row0 + rows; ++row) {
    for (std::int64_t col = col0; col < col0 + cols; ++col) {
      const auto [right, down, up] = relief.NormalAt(col, row);
      for (const double part : {right, green_to_first_row ? -down : down, up})
        *out++ = static_cast<std::uint8_t>(128 + 127.5 * part);
    }
  }
  return normals;
}

Pixels SplatMap(World& window, int first, int channels) {
  Pixels splat(SizeOf(window.Spec().bounds), channels, SampleType::kU8);
  Must(ReadSplat(window, window.Spec().bounds, first, channels, splat.Bytes()));
  return splat;
}

Pixels ControlMap(World& window) {
  const auto layers = static_cast<int>(window.Spec().DrawnLayers().size());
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
