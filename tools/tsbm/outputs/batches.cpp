#include "batches.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace tsbm::cli {
namespace {

constexpr double kBatchBytes = 320 << 20;
// How much more work than the whole its pieces may take. Between these, it grows with the need.
constexpr double kCheapCut = 1.1;
constexpr double kDearCut = 2;

class Cutter {
 public:
  Cutter(const Terrain& terrain, const Layout& layout, int margin, bool may_band)
      : terrain_(terrain), layout_(layout), margin_(margin), may_band_(may_band) {}

  // Limits hold for each tile. Tiles that pass one together, or are too many to plan, have no cost.
  struct Part {
    Batch batch;
    std::optional<WindowCost> cost;
  };

  Part Around(std::vector<std::int64_t> tiles) const {
    PostRegion posts;
    for (const std::int64_t tile : tiles) posts = posts | layout_.PostsOfTile(tile);
    return Costed({posts, std::move(tiles)});
  }

  // `least` is the part's share of the work of the whole.
  void Cut(Part part, double least, std::vector<Batch>& batches) const {
    const double need = part.cost ? part.cost->bytes / kBatchBytes : INFINITY;
    std::vector<Part> halves;
    if (need > 1 || part.batch.tiles.size() > 1) halves = Halves(part.batch);
    double work = 0;
    for (const Part& half : halves) work += half.batch.work;
    if (part.cost) least = std::min(least, part.batch.work);
    if (halves.empty() || (part.cost && work > least * std::clamp(need, kCheapCut, kDearCut))) {
      batches.push_back(std::move(part.batch));
      return;
    }
    for (Part& half : halves) {
      const double share = part.cost ? least * half.batch.work / work : INFINITY;
      Cut(std::move(half), share, batches);
    }
  }

 private:
  Part Costed(Batch batch) const {
    constexpr double kMostPosts = 0x1p32;
    const bool one = batch.tiles.size() == 1;
    if (!one &&
        static_cast<double>(batch.posts.cols) * static_cast<double>(batch.posts.rows) > kMostPosts)
      return {std::move(batch), {}};
    const Result<WindowCost> cost =
        one ? terrain_.CostOf(batch.posts, margin_)
            : terrain_.Replayer().CostOf(batch.posts, terrain_.Options(), margin_);
    batch.work = cost ? cost->work : 0;
    return {std::move(batch), cost ? std::optional(*cost) : std::nullopt};
  }

  std::pair<std::int64_t, std::int64_t> PlaceOf(std::int64_t tile) const {
    return {tile % layout_.TilesAcross(), tile / layout_.TilesAcross()};
  }

  Region GridOf(const Batch& batch) const {
    Region grid;
    for (const std::int64_t tile : batch.tiles)
      grid = grid | Region{PlaceOf(tile).first, PlaceOf(tile).second, 1, 1};
    return grid;
  }

  std::vector<Part> Halves(const Batch& batch) const {
    if (batch.tiles.size() == 1) {
      const auto [col0, row0, cols, rows] = batch.posts;
      const std::int64_t middle = (row0 + rows / 2) & -std::int64_t{kWorldTileSide};
      if (!may_band_ || middle <= row0) return {};
      return {Costed({{col0, row0, cols, middle - row0}, batch.tiles}),
              Costed({{col0, middle, cols, row0 + rows - middle}, batch.tiles})};
    }
    const Region grid = GridOf(batch);
    std::vector<std::int64_t> sides[2];
    for (const std::int64_t tile : batch.tiles) {
      const auto [x, y] = PlaceOf(tile);
      const bool second =
          grid.cols > grid.rows ? x >= grid.col0 + grid.cols / 2 : y >= grid.row0 + grid.rows / 2;
      sides[second ? 1 : 0].push_back(tile);
    }
    return {Around(std::move(sides[0])), Around(std::move(sides[1]))};
  }

  const Terrain& terrain_;
  const Layout& layout_;
  int margin_;
  bool may_band_;
};

}  // namespace

std::vector<Batch> PlanBatches(const Terrain& terrain, const Layout& layout,
                               std::vector<std::int64_t> tiles, int margin, bool may_band) {
  const Cutter cutter(terrain, layout, margin, may_band);
  std::vector<Batch> batches;
  cutter.Cut(cutter.Around(std::move(tiles)), INFINITY, batches);
  return batches;
}

}  // namespace tsbm::cli
