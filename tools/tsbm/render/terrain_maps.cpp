#include "terrain_maps.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/cli/failure.h"
#include "tsbm/base/vectors.h"

namespace tsbm::cli {
namespace {

// Calls `visit` with each run of a layer's posts, in the order of the picture.
template <typename Visit>
void ForEachRun(const WorldView& view, int layer, const Region& posts, Visit visit) {
  Vectorised([&] {
    for (std::int64_t row = posts.row0; row < posts.Bottom(); ++row) {
      for (std::int64_t col = posts.col0; col < posts.Right();) {
        const std::span<const std::uint32_t> run = view.Run(layer, col, row);
        const std::int64_t count = std::min(std::ssize(run), posts.Right() - col);
        visit(run.first(count));
        col += count;
      }
    }
  });
}

std::uint16_t RoundedPost(std::uint32_t post) {
  return static_cast<std::uint16_t>((post + 32768) >> 16);
}

}  // namespace

std::pair<std::uint32_t, std::uint32_t> ExtremesOf(const WorldView& view, int layer,
                                                   const Region& posts) {
  std::uint32_t lowest = kPostMax;
  std::uint32_t highest = 0;
  ForEachRun(view, layer, posts, [&](std::span<const std::uint32_t> run) {
    std::uint32_t low = lowest;
    std::uint32_t high = highest;
    for (const std::uint32_t post : run) {
      low = std::min(low, post);
      high = std::max(high, post);
    }
    lowest = low;
    highest = high;
  });
  return {lowest, highest};
}

Pixels RoundedMap(const WorldView& view, int layer, const Region& posts) {
  Pixels map(SizeOf(posts), 1, SampleType::kU16);
  std::uint16_t* out = map.Samples<std::uint16_t>().data();
  ForEachRun(view, layer, posts, [&](auto run) {
    out = std::transform(run.begin(), run.end(), out,
                         [](std::uint32_t post) { return RoundedPost(post); });
  });
  return map;
}

Pixels FloatMap(const WorldView& view, int layer, const Region& posts, Range range, bool rounded,
                int channels) {
  Pixels map(SizeOf(posts), channels, SampleType::kF32);
  float* out = map.Samples<float>().data();
  ForEachRun(view, layer, posts, [&](std::span<const std::uint32_t> run) {
    for (const std::uint32_t post : run) {
      const double share =
          rounded ? RoundedPost(post) / 65535.0 : static_cast<double>(post) / kPostMax;
      out = std::fill_n(out, channels,
                        static_cast<float>(range.low + share * (range.high - range.low)));
    }
  });
  return map;
}

// This is Relief::NormalAt, a row at a time so that it is vectorised.
Pixels NormalMap(const Relief& relief, const Region& posts, bool green_to_first_row) {
  Pixels normals(SizeOf(posts), 3, SampleType::kU8);
  std::uint8_t* out = normals.Bytes().data();
  const auto cols = static_cast<int>(posts.cols);
  const double green = green_to_first_row ? 1 : -1;
  std::vector<double> right(cols);
  std::vector<double> down(cols);
  std::vector<std::int32_t> packed(cols);
  for (std::int64_t row = posts.row0; row < posts.Bottom(); ++row) {
    relief.GradientsAlong(posts.col0, row, right, down);
    Vectorised([&] {
      for (int x = 0; x < cols; ++x) {
        const double up = 1 / std::sqrt(right[x] * right[x] + down[x] * down[x] + 1);
        const auto byte = [](double part) { return static_cast<std::int32_t>(128 + 127.5 * part); };
        packed[x] = byte(-right[x] * up) | byte(green * down[x] * up) << 8 | byte(up) << 16;
      }
    });
    for (const std::int32_t pixel : packed) {
      for (const int shift : {0, 8, 16}) *out++ = static_cast<std::uint8_t>(pixel >> shift);
    }
  }
  return normals;
}

Pixels SplatMap(const WorldView& view, const Region& posts, int first, int channels) {
  Pixels splat(SizeOf(posts), channels, SampleType::kU8);
  Must(ReadSplat(view, posts, first, channels, splat.Bytes()));
  return splat;
}

Pixels ControlMap(const WorldView& view, const Region& posts) {
  const auto layers = static_cast<int>(view.Spec().DrawnLayers().size());
  const Pixels splat = SplatMap(view, posts, 0, layers);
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
