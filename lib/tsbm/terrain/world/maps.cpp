#include "tsbm/terrain/maps.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/base/units.h"
#include "tsbm/terrain/world/editor.h"

namespace tsbm {
namespace {

// value / kPostMax, for a quotient of up to kPostMax, in steps that compilers vectorise.
std::uint32_t OverPostMax(std::uint64_t value) {
  const std::uint64_t next = (value >> 16) + 1;
  return static_cast<std::uint32_t>((next + ((next + (next >> 16)) >> 16)) >> 16);
}

// (255 * share + kPostMax / 2) / kPostMax, likewise, in 32 bits.
std::uint32_t ByteOfShare(std::uint32_t share) {
  const std::uint32_t next =
      255 * (share >> 16) + ((255 * (share & 65535) + kPostMax / 2) >> 16) + 1;
  return (next + (next >> 16)) >> 16;
}

// For a part of a row of one tile. What is left uncovered is rounded, and not each weight, so that
// no rounding adds up.
void ReadSplatRun(const WorldView& view, const Region& run, int first, int channels,
                  std::uint8_t* out) {
  const auto count = static_cast<int>(run.cols);
  std::uint32_t left[kWorldTileSide];
  std::uint32_t left_byte[kWorldTileSide];
  std::fill_n(left, count, kPostMax);
  std::fill_n(left_byte, count, 255);
  for (int layer = static_cast<int>(view.Spec().DrawnLayers().size()) - 1; layer >= first;
       --layer) {
    if (layer != 0 && view.IsBlank(layer + 1, run.col0, run.row0)) continue;
    const std::uint32_t* posts = view.Run(layer + 1, run.col0, run.row0).data();
    if (layer == 0) {
      std::fill_n(left, count, 0);
    } else if (view.Spec().blended != 0) {
      for (int i = 0; i < count; ++i) left[i] -= std::min(left[i], posts[i]);
    } else {
      for (int i = 0; i < count; ++i)
        left[i] = OverPostMax(std::uint64_t{left[i]} * (kPostMax - posts[i]));
    }
    std::uint32_t weight[kWorldTileSide];
    for (int i = 0; i < count; ++i) {
      const std::uint32_t under = ByteOfShare(left[i]);
      weight[i] = std::exchange(left_byte[i], under) - under;
    }
    for (int i = 0; layer - first < channels && i < count; ++i)
      out[i * channels + (layer - first)] = static_cast<std::uint8_t>(weight[i]);
  }
}

}  // namespace

double CellsAPost(const WorldSpec& spec) {
  return static_cast<double>(spec.high_mm - spec.low_mm) / kPostMax /
         static_cast<double>(spec.cell_mm);
}

Result<Relief> Relief::Of(World& world, const Region& region, int margin) {
  if (Status sound = CheckRegion(region); !sound) return sound.error();
  const Region all = region.Grown(std::max(margin, 0)).ClampedTo(world.Spec().bounds);
  ByteBuffer memory(all.Area() * sizeof(std::uint32_t));
  const std::span posts(reinterpret_cast<std::uint32_t*>(memory.data()), all.Area());
  if (Status read = world.Read(kHeightLayer, all, posts); !read) return read.error();
  return Relief{all, posts, CellsAPost(world.Spec()), std::move(memory)};
}

std::array<double, 2> Relief::GradientAt(std::int64_t col, std::int64_t row) const {
  const auto slope = [&](double from, double to, std::int64_t at, std::int64_t count) {
    return (to - from) * (at == 0 || at == count - 1 ? 1 : 0.5) * cells_a_post;
  };
  return {slope(At(col - 1, row), At(col + 1, row), col - region.col0, region.cols),
          slope(At(col, row - 1), At(col, row + 1), row - region.row0, region.rows)};
}

void Relief::GradientsAlong(std::int64_t col0, std::int64_t row, std::span<double> right,
                            std::span<double> down) const {
  const std::int64_t y = row - region.row0;
  const std::int64_t last = std::ssize(right) - 1;
  const std::uint32_t* here = &posts[y * region.cols + col0 - region.col0];
  const std::uint32_t* above = here - (y > 0 ? region.cols : 0);
  const std::uint32_t* below = here + (y < region.rows - 1 ? region.cols : 0);
  const double across = 0.5 * cells_a_post;
  const double along = y == 0 || y == region.rows - 1 ? cells_a_post : across;
  Vectorised([=, to_right = right.data(), to_down = down.data()] {
    // Vectors convert only signed integers.
    const auto real = [](std::uint32_t post) -> double {
      return static_cast<std::int32_t>(post ^ 1U << 31);
    };
    for (std::int64_t x = 1; x < last; ++x) {
      to_right[x] = (real(here[x + 1]) - real(here[x - 1])) * across;
      to_down[x] = (real(below[x]) - real(above[x])) * along;
    }
  });
  for (const std::int64_t x : {std::int64_t{0}, last}) {
    const auto gradient = GradientAt(col0 + x, row);
    right[x] = gradient[0];
    down[x] = gradient[1];
  }
}

std::array<double, 3> Relief::NormalAt(std::int64_t col, std::int64_t row) const {
  const auto [right, down] = GradientAt(col, row);
  const double unit = 1 / std::sqrt(right * right + down * down + 1);
  return {-right * unit, -down * unit, unit};
}

Status ReadNormals(World& world, const Region& region, std::span<float> normals) {
  if (Status sound = CheckRegion(region); !sound) return sound;
  if (!world.Spec().bounds.Contains(region))
    return Error{ErrorCode::kBadValue, "the region does not lie within the world's bounds"};
  if (std::cmp_less(normals.size() / 3, region.cols * region.rows))
    return Error{ErrorCode::kBadValue, "the buffer cannot hold three numbers for each post"};
  const auto relief = Relief::Of(world, region);
  if (!relief) return relief.error();
  auto out = normals.begin();
  for (std::int64_t row = region.row0; row < region.Bottom(); ++row) {
    for (std::int64_t col = region.col0; col < region.Right(); ++col) {
      for (const double part : relief->NormalAt(col, row)) *out++ = static_cast<float>(part);
    }
  }
  return {};
}

Result<WorldView> WorldView::Of(World& world, const Region& region) {
  if (Status sound = CheckRegion(region); !sound) return sound.error();
  if (!world.Spec().bounds.Contains(region))
    return Error{ErrorCode::kBadValue, "the region does not lie within the world's bounds"};
  WorldView view;
  view.spec_ = &world.Spec();
  view.region_ = region;
  view.grid_ = detail::TilesOf(region);
  detail::Tiles& tiles = detail::EditorOf(world).tiles;
  tiles.Release();
  Status status;
  for (std::size_t i = 0; status && i <= world.Spec().layers.size(); ++i) {
    const int layer = i == 0 ? 0 : tiles.FindLayer(world.Spec().layers[i - 1]);
    detail::ForEachTile(layer, region, [&](detail::TileId id) {
      const auto posts = tiles.Read(id, false);
      if (!posts) return static_cast<bool>(status = posts.error());
      view.tiles_.push_back({*posts, tiles.BaseOf(layer) == 0 && tiles.IsAtBase(id)});
      return true;
    });
  }
  return status ? Result<WorldView>(std::move(view)) : status.error();
}

Status ReadSplat(const WorldView& view, const Region& region, int first, int channels,
                 std::span<std::uint8_t> weights) {
  if (Status sound = CheckRegion(region); !sound) return sound;
  if (!view.Bounds().Contains(region))
    return Error{ErrorCode::kBadValue, "the region does not lie within the view"};
  if (first < 0 || channels < 1 ||
      std::cmp_less(weights.size() / channels, region.cols * region.rows)) {
    return Error{ErrorCode::kBadValue, "the buffer cannot hold every weight asked for"};
  }
  std::fill_n(weights.begin(), region.Area() * channels, 0);
  detail::ForEachTile(0, region, [&](detail::TileId tile) {
    const Region part = region & tile.Posts();
    Vectorised([&] {
      for (std::int64_t row = part.row0; row < part.Bottom(); ++row) {
        const std::int64_t at = (row - region.row0) * region.cols + (part.col0 - region.col0);
        ReadSplatRun(view, {part.col0, row, part.cols, 1}, first, channels,
                     &weights[at * channels]);
      }
    });
    return true;
  });
  return {};
}

}  // namespace tsbm
