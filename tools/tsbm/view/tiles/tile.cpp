#include "tile.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/cli/failure.h"
#include "render/palette.h"

namespace tsbm::cli {
namespace {

constexpr int kLinearSteps = 4096;
constexpr int kTilesAtOnce = 8;

// A tile as the world gives it. Only one thread may read a world, but any may encode this.
struct RawTile {
  std::vector<std::uint32_t> heights;
  std::vector<std::vector<std::uint16_t>> layers;
};

int StepOf(float light) {
  return std::min(static_cast<int>(light * kLinearSteps), kLinearSteps - 1);
}

std::array<std::uint8_t, kLinearSteps> SrgbOfLinear() {
  std::array<std::uint8_t, kLinearSteps> table{};
  for (int i = 0; i < kLinearSteps; ++i) {
    const double light = (i + 0.5) / kLinearSteps;
    const double value =
        light < 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
    table[i] = static_cast<std::uint8_t>(std::lround(255 * value));
  }
  return table;
}

template <typename Value>
Plane PlaneOf(const std::vector<Value>& values) {
  std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value));
  const auto hash = static_cast<std::uint32_t>(std::hash<std::string>()(bytes));
  return {std::move(bytes), std::max(hash, 1U)};
}

bool AnyWeight(std::span<const std::uint16_t> weights) {
  std::uint16_t any = 0;
  for (const std::uint16_t weight : weights) any |= weight;
  return any != 0;
}

Plane HeightsPlane(const RawTile& raw, const WorldSpec& spec) {
  const double lowest = spec.Metres(0) - DatumOf(spec);
  const double step = (spec.Metres(kPostMax) - spec.Metres(0)) / kPostMax;
  std::vector<float> metres(raw.heights.size());
  std::ranges::transform(raw.heights, metres.begin(), [=](std::uint32_t post) {
    return static_cast<float>(lowest + step * post);
  });
  return PlaneOf(metres);
}

// Most layers are absent from most short runs of posts, so it mixes a run at a time.
Plane PaintPlane(const RawTile& raw, const Look& look) {
  constexpr std::size_t kRun = 128;
  static const auto srgb = SrgbOfLinear();
  const float covers = look.blended ? 0 : 1;

  std::vector<std::uint8_t> paint(4 * raw.heights.size());
  for (std::size_t first = 0; first < raw.heights.size(); first += kRun) {
    const std::size_t count = std::min(kRun, raw.heights.size() - first);
    float mixed[4][kRun];
    for (int c = 0; c < 4; ++c) std::ranges::fill(mixed[c], look.ground[c]);
    for (std::size_t layer = 0; layer < look.coats.size(); ++layer) {
      const std::span weights = std::span(raw.layers[layer]).subspan(first, count);
      if (!AnyWeight(weights)) continue;
      const Look::Coat coat = look.coats[layer];
      for (std::size_t i = 0; i < count; ++i) {
        const float weight = static_cast<float>(weights[i]) * (1.0F / 65535);
        for (int c = 0; c < 4; ++c) mixed[c][i] += (coat[c] - covers * mixed[c][i]) * weight;
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      std::uint8_t* out = &paint[4 * (first + i)];
      for (int c = 0; c < 3; ++c) out[c] = srgb[StepOf(mixed[c][i])];
      out[3] = static_cast<std::uint8_t>(StepOf(mixed[3][i]) >> 4);
    }
  }
  return PlaneOf(paint);
}

ViewTile EncodeTile(const RawTile& raw, const WorldSpec& spec, const Look& look) {
  ViewTile tile{HeightsPlane(raw, spec), PaintPlane(raw, look)};
  std::vector<std::uint8_t> bytes(raw.heights.size());
  for (std::size_t layer = 0; layer < raw.layers.size(); ++layer) {
    if (!AnyWeight(raw.layers[layer])) continue;
    std::ranges::transform(raw.layers[layer], bytes.begin(),
                           [](std::uint16_t weight) { return weight >> 8; });
    tile.layers[look.layers[layer]] = PlaneOf(bytes);
  }
  return tile;
}

void ReadRawTile(World& world, const Region& posts, const Look& look, RawTile& raw) {
  raw.heights.resize(posts.Area());
  Must(world.Read(kHeightLayer, posts, std::span(raw.heights)));
  raw.layers.resize(look.layers.size());
  for (std::size_t layer = 0; layer < look.layers.size(); ++layer) {
    std::vector<std::uint16_t>& weights = raw.layers[layer];
    weights.resize(posts.Area());
    // A world that has outlived a save knows a new layer only once an edit has changed it.
    const bool known = std::ranges::count(world.Spec().layers, look.layers[layer]) != 0;
    if (known) Must(world.Read(look.layers[layer], posts, std::span(weights)));
    if (!known) std::ranges::fill(weights, 0);
  }
}

}  // namespace

Region ViewTilesOver(const Region& posts, const Region& bounds) {
  const Region part = posts & bounds;
  if (part.Empty()) return {};
  return Region::Between((part.col0 - bounds.col0) / kViewTileSide,
                         (part.row0 - bounds.row0) / kViewTileSide,
                         (part.Right() - 1 - bounds.col0) / kViewTileSide + 1,
                         (part.Bottom() - 1 - bounds.row0) / kViewTileSide + 1);
}

std::vector<ViewTileId> ViewTilesIn(int level, const Region& tiles) {
  std::vector<ViewTileId> ids;
  for (std::int64_t y = tiles.row0; y < tiles.Bottom(); ++y) {
    for (std::int64_t x = tiles.col0; x < tiles.Right(); ++x) ids.push_back({level, y, x});
  }
  return ids;
}

std::size_t ViewTile::Bytes() const {
  std::size_t bytes = heights.bytes.size() + paint.bytes.size();
  for (const auto& [name, plane] : layers) bytes += plane.bytes.size();
  return bytes;
}

double DatumOf(const WorldSpec& spec) {
  return static_cast<double>(std::clamp<std::int64_t>(0, spec.low_mm, spec.high_mm)) / 1000;
}

Look Look::Of(const WorldSpec& spec, std::span<const Edit> edits) {
  Look look{.layers = spec.layers, .blended = spec.blended != 0};
  for (const auto& [colour, level] : PaintsOf(spec.DrawnLayers())) {
    look.coats.push_back({colour[0], colour[1], colour[2], level ? 1.0F : 0.0F});
  }
  if (!look.blended) std::ranges::copy(BaseColour(spec, edits), look.ground.begin());
  return look;
}

std::uint32_t Look::Srgb(std::size_t layer) const {
  static const auto srgb = SrgbOfLinear();
  std::uint32_t packed = 0;
  for (int c = 0; c < 3; ++c) packed = packed << 8 | srgb[StepOf(coats[layer][c])];
  return packed;
}

ViewTiles ReadViewTiles(World& world, const Region& bounds, std::span<const ViewTileId> ids,
                        const Look& look, const Executor& threads,
                        const std::function<void()>& between) {
  ViewTiles tiles;
  std::array<RawTile, kTilesAtOnce> raw;
  std::array<ViewTile, kTilesAtOnce> made;
  for (std::size_t first = 0; first < ids.size(); first += kTilesAtOnce) {
    between();
    const int count = static_cast<int>(std::min<std::size_t>(kTilesAtOnce, ids.size() - first));
    for (int i = 0; i < count; ++i) ReadRawTile(world, ids[first + i].Posts(bounds), look, raw[i]);
    const int workers = std::min(threads.workers, count);
    threads.Run(workers, [&](int worker) {
      for (int i = worker; i < count; i += workers)
        made[i] = EncodeTile(raw[i], world.Spec(), look);
    });
    for (int i = 0; i < count; ++i) {
      tiles[ids[first + i]] = std::make_shared<const ViewTile>(std::move(made[i]));
    }
  }
  return tiles;
}

}  // namespace tsbm::cli
