#include "terrain.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/io/console.h"
#include "inputs/load.h"
#include "render/ground_tile.h"
#include "render/terrain_maps.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

constexpr std::int64_t kMostWork = 360 * kDefaultMostWork;  // About an hour, for one edit.

// Memory for one world's tiles. It comes in large blocks, which the system maps much more quickly.
class TilePool {
 public:
  void* Take() {
    if (free_ != nullptr) return std::exchange(free_, *static_cast<void**>(free_));
    if (blocks_.empty() || used_ + kStride > blocks_.back().size()) {
      blocks_.emplace_back(std::size_t{1} << std::min<std::size_t>(18 + 3 * blocks_.size(), 24));
      used_ = 0;
    }
    return blocks_.back().data() + std::exchange(used_, used_ + kStride);
  }
  void GiveBack(void* tile) { *static_cast<void**>(tile) = std::exchange(free_, tile); }

 private:
  // Staggered, so that the same post of several tiles does not share a line of the cache.
  static constexpr std::size_t kStride = kWorldTileBytes + 64;

  std::vector<ByteBuffer> blocks_;
  std::size_t used_ = 0;
  void* free_ = nullptr;
};

// The least step of 1, 2 or 5 times a power of ten that is a fiftieth of the span.
std::int64_t RoundStep(double span_mm) {
  for (std::int64_t power = 1;; power *= 10) {
    for (const std::int64_t step : {power, 2 * power, 5 * power}) {
      if (50 * static_cast<double>(step) >= span_mm) return step;
    }
  }
}

struct Fit {
  Range metres{INFINITY, -INFINITY};
  bool too_low = false;
  bool too_high = false;
};

Fit FitOf(const Terrain& terrain, std::span<const PostRegion> windows) {
  Fit fit;
  for (const PostRegion& window : windows) {
    ReplayedWindow replayed = terrain.Window(window);
    fit.too_low |= replayed.saturated_low > 0;
    fit.too_high |= replayed.saturated_high > 0;
    const auto [low, high] = ExtremesOf(Must(WorldView::Of(replayed.world, window)), 0, window);
    fit.metres = {std::min(fit.metres.low, terrain.Spec().Metres(low)),
                  std::max(fit.metres.high, terrain.Spec().Metres(high))};
  }
  return fit;
}

}  // namespace

Terrain::Terrain(std::string path, EditList list, const BrushMaskRegistry& masks, Ground ground,
                 Executor threads)
    : path_(std::move(path)),
      replay_(Must(Replay::Make(std::move(list), masks), path_)),
      ground_(std::move(ground)),
      threads_(std::move(threads)) {}

Terrain Terrain::Draft(int every) const {
  Terrain draft = *this;
  draft.replay_ = Must(replay_.Draft(every), path_);
  draft.every_ *= every;
  return draft;
}

WorldOptions Terrain::Options() const {
  WorldOptions options{.most_work = kMostWork, .executor = threads_, .most_edit_bytes = SIZE_MAX};
  const auto pool = std::make_shared<TilePool>();
  options.allocate_tile = [pool] { return pool->Take(); };
  options.free_tile = [pool](void* tile) { pool->GiveBack(tile); };
  if (ground_.heights) {
    options.load_tile = [this](const TileKey& key, std::span<std::uint32_t> posts) {
      const PostRegion tile{key.x * kWorldTileSide, key.y * kWorldTileSide, kWorldTileSide,
                            kWorldTileSide};
      if (key.layer == kHeightLayer) {
        LayGround({*ground_.heights, ground_.ends, ground_.bottom_up, real_bounds_, every_},
                  tile & Spec().bounds, posts);
      }
      return Status{};
    };
  }
  return options;
}

ReplayedWindow Terrain::Window(const PostRegion& window, const Replay::Progress& progress,
                               const WindowExtras& extras) const {
  Result<ReplayedWindow> replayed = replay_.Window(window, Options(), progress, extras);
  if (!replayed && replayed.error().code == ErrorCode::kOverBudget) throw std::bad_alloc();
  ReplayedWindow made = Must(std::move(replayed), path_);
  const auto [low, high] = Clipped(window);
  made.saturated_low += low;
  made.saturated_high += high;
  for (std::size_t i = 0; i < made.tallies.size(); ++i) {
    const auto [too_low, too_high] = Clipped(extras.tallied[i]);
    made.tallies[i] = {made.tallies[i][0] + too_low, made.tallies[i][1] + too_high};
  }
  return made;
}

WindowCost Terrain::CostOf(const PostRegion& window, int margin) const {
  return Must(replay_.CostOf(window, Options(), margin), path_);
}

std::vector<std::size_t> Terrain::EditsOf(const PostRegion& window, int margin) const {
  return Must(replay_.EditsOf(window, Options(), margin), path_);
}

std::pair<std::int64_t, std::int64_t> Terrain::Clipped(const PostRegion& window) const {
  const auto [col0, row0, cols, rows] = window;
  const PostRegion real{col0 * every_, row0 * every_, cols * every_, rows * every_};
  return ground_.Clipped(real_bounds_, real & real_bounds_);
}

Terrain Terrain::Between(std::int64_t low_mm, std::int64_t high_mm) const {
  const WorldSpec& was = Spec();
  EditList list = WithHeights({was, {Edits().begin(), Edits().end()}}, low_mm, high_mm);
  Terrain other = *this;
  other.replay_ = Must(Replay::Make(std::move(list), Masks()), path_);
  const auto value_at = [&](std::int64_t mm) {
    return std::lerp(ground_.ends.low, ground_.ends.high,
                     static_cast<double>(was.Level(mm)) / kPostMax);
  };
  other.ground_.ends = {value_at(low_mm), value_at(high_mm)};
  return other;
}

std::string Terrain::AdviceToFit(std::span<const PostRegion> windows) const {
  const WorldSpec& was = Spec();
  const std::int64_t range = was.high_mm - was.low_mm;
  const std::int64_t most = std::min(4096 * range, kMaxLengthMm);
  std::int64_t low = was.low_mm;
  std::int64_t high = was.high_mm;
  // Rounds outward, leaving a little room, but moves no end that held.
  const auto hold = [&](Range metres) {
    const double from = std::max(1000 * metres.low, static_cast<double>(was.low_mm - most));
    const double to = std::min(1000 * metres.high, static_cast<double>(was.high_mm + most));
    const std::int64_t step = RoundStep(std::max(to - from, static_cast<double>(range)));
    const auto steps = [step](double mm) { return mm / static_cast<double>(step); };
    const double slack = static_cast<double>(range) / 65535;
    if (from + slack < static_cast<double>(low))
      low = std::max<std::int64_t>(step * std::llround(steps(from) - 0.6), -kMaxLengthMm);
    if (to - slack > static_cast<double>(high))
      high = std::min<std::int64_t>(step * std::llround(steps(to) + 0.6), kMaxLengthMm);
  };
  if (ground_.heights) {
    const auto metres = [&](double value) {
      return std::lerp(was.Metres(0), was.Metres(kPostMax),
                       (value - ground_.ends.low) / (ground_.ends.high - ground_.ends.low));
    };
    hold({metres(ground_.heights->extent.low), metres(ground_.heights->extent.high)});
  }

  // An end that is passed moves far out, to see where the heights land, and then back to there. If
  // it is passed again, as when a later edit takes a peak down, it moves out in growing steps.
  for (int attempt = 0; attempt < 12; ++attempt) {
    Fit fit = FitOf(Between(low, high), windows);
    if (!fit.too_low && !fit.too_high) {
      std::string advice = fmt::format("'heights {} {}'", LengthText(low), LengthText(high));
      if (!ground_.heights && was.base == 0 && low != was.low_mm) {
        advice += fmt::format(" and 'base {}'", LengthText(was.low_mm));
      }
      advice += " would hold them, with amounts given as lengths";
      if (ground_.heights && !ground_.heights->own_units) {
        advice += " and a heightmap in metres, such as 'tsbm sculpt' writes to a .tif";
      }
      return advice;
    }
    const auto out = [&](std::int64_t by) {
      return std::pair(
          std::max({low - (fit.too_low ? by : 0), was.low_mm - most, -kMaxLengthMm}),
          std::min({high + (fit.too_high ? by : 0), was.high_mm + most, kMaxLengthMm}));
    };
    const std::pair before(low, high);
    const auto [far_low, far_high] = out(16 * (high - low));
    hold(FitOf(Between(far_low, far_high), windows).metres);
    if (before != std::pair(low, high)) continue;
    if (fit.too_low && fit.too_high) {  // Being cut off at one end may be why they pass the other.
      fit.too_low = FitOf(Between(low, far_high), windows).too_low;
      fit.too_high = !fit.too_low || FitOf(Between(far_low, high), windows).too_high;
    }
    const auto [near_low, near_high] = out((high - low) / 2 + 1);
    hold({1e-3 * static_cast<double>(near_low), 1e-3 * static_cast<double>(near_high)});
  }
  return "no heights line would hold them; use smaller amounts, or pile=no";
}

std::vector<std::uint32_t> PostsOf(World& world, std::string_view layer, const PostRegion& region) {
  std::vector<std::uint32_t> posts(region.cols * region.rows);
  Must(world.Read(layer, region, posts));
  return posts;
}

}  // namespace tsbm::cli
