// The one engine. It cuts dabs and sweeps into pieces, a tile each, and does a batch of them tile
// by tile: a post meets its dabs in order, on whichever thread, while it is in the cache.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "tsbm/terrain/sculpt/blend.h"
#include "tsbm/terrain/sculpt/erosion.h"
#include "tsbm/terrain/sculpt/filters.h"
#include "tsbm/terrain/sculpt/wanted.h"
#include "tsbm/terrain/shapes/noise.h"

namespace tsbm::detail {

/// Masks that are kept alive.
class MaskShelf {
 public:
  /// Takes those that the edit needs. Refuses one that the registry lacks.
  Status Stock(const Edit& edit, const BrushMaskRegistry& registry);
  /// One that has been stocked, or null for 0.
  const BrushMask* Find(std::uint64_t hash) const;

 private:
  std::map<std::uint64_t, BrushMask::Ptr> masks_;
};

/// Counts saturation apart for several parts of a window, which may overlap.
struct SaturationTally {
  explicit SaturationTally(std::span<const Region> all)
      : parts(all), low(all.size()), high(all.size()) {}

  std::span<const Region> parts;
  std::vector<std::atomic<std::int64_t>> low;
  std::vector<std::atomic<std::int64_t>> high;
};

class Sculptor final : Sink {
 public:
  /// It keeps references to all four.
  Sculptor(const WorldSpec& spec, Canvas& canvas, const MaskShelf& masks, const Executor& executor);

  /// Takes on a sound edit, for the posts that are wanted. Some of the work may wait for Flush, and
  /// the edit and `wanted` must last until then.
  Status Apply(const Edit& edit, const Wanted& wanted);
  /// The same for the latest dabs of a live stroke. What it has eroded is kept for the next call,
  /// until ForgetErosion or another edit.
  Status Apply(const Edit& edit, Shape& shape, const Wanted& wanted);
  void ForgetErosion() { erosion_.reset(); }
  Status Flush();
  /// Drops the work that is waiting, after a failure.
  void Abandon();

  /// Tiles are fetched, and nothing is done to them.
  bool rehearsing = false;
  /// Called after each batch and during erosion, on the caller's thread. An error stops the work.
  std::function<Status()> on_work;
  SaturationTally* tally = nullptr;          ///< Only for a canvas whose pitch is kRow.
  double worked = 0;                         ///< So far, as an Estimate counts it.
  std::int64_t dabs = 0;                     ///< Those that touched a wanted post.
  Saturation saturation;                     ///< Of heights, within the wanted window.
  std::vector<PathReport>* paths = nullptr;  ///< If set, it gains the reports of paths.

 private:
  // A dab, or a sweep.
  struct Stamp {
    const EditBrush* brush = nullptr;
    bool on_height = false;
    const Shape* sweep = nullptr;
    Footprint footprint;
    WorldPoint centre;
    std::int64_t amount = 0;
    std::uint32_t strength = kShareOne;
  };

  // What a stamp does to one tile.
  struct Piece {
    TileId tile;
    std::size_t stamp = 0;
    Region box;
    std::size_t levels = 0;  // Where those of its first post are.
    std::size_t levels_pitch = 0;
  };

  // Pieces that one worker does together: those of a tile, or those whose levels it finds.
  struct Group {
    std::size_t begin = 0;
    std::size_t end = 0;
    Region box;
    std::size_t views = 0;  // Where its own start.
    std::size_t levels = 0;
    std::int64_t posts = 0;
    std::int32_t* shares = nullptr;  // From the filters, for a whole tile. Null if all posts pass.
    Canvas::Target target = {};
    const std::uint32_t* before = nullptr;
    std::size_t blended = 0;  // Where the tiles of the other blended layers are.
  };

  // A worker's own memory.
  struct alignas(64) Bench {
    std::int32_t
        weights[2 * kWorldTilePosts];  // Then a dab's without its mask, if it has a `zero`.

    std::int32_t grain[kWorldTilePosts];
    std::int64_t amounts[kWorldTilePosts];
    Scratch scratch;
    Saturation saturation;
  };

  // In sculptor.cpp, on the caller's thread: from a shape to a batch of pieces.
  bool Wants(const Bunch& bunch) override { return wanted_->Meets(layer_, bunch.box); }
  std::int64_t Ground(WorldPoint at) override;
  void Add(const Dab& dab) override;
  void Cover(const Region& box) override;
  const Region& WorldBounds() const override { return wanted_->bounds; }
  void Report(const PathReport& report) override;
  Status AddPiece(TileId tile, const Region& box);
  bool IsFull() const;
  Status Filter(std::span<Group> groups);
  Status Fetch(Group& group);
  Status AddView(int layer, bool before, const Region& box);
  Status FindAllLevels();
  Status Erode();
  void InParallel(std::size_t count, const std::function<void(std::size_t, Bench&)>& work);
  bool IsBlended() const { return layer_ >= 1 && layer_ <= spec_.blended; }

  // In pieces.cpp, on any thread: from a piece to its posts.
  void FindShares(Group& group) const;
  void Work(const Group& group, Bench& bench) const;
  void WeighDab(const Stamp& stamp, const Region& box, Bench& bench) const;
  void WeighSweep(const Stamp& stamp, const Region& box, Patch& patch, Bench& bench) const;
  Saturation BlendHeights(Blending blending, const Patch& patch, const Region& box,
                          std::uint32_t* spare) const;
  void Rebalance(const Group& group, const Region& box, const std::uint32_t* was) const;

  const WorldSpec& spec_;
  Canvas& canvas_;
  const MaskShelf& masks_;
  const Executor& executor_;

  // The edit under way.
  const Edit* edit_ = nullptr;
  const Wanted* wanted_ = nullptr;
  int layer_ = 0;
  bool alone_ = false;  // It needs more than its stamps hold, so shares no batch.
  Reads reads_;
  double work_a_post_ = 0;
  Filters filters_;
  std::optional<Noise> noise_;
  std::optional<Erosion> erosion_;
  std::optional<Erosion::Field> field_;  // Which of erosion's results this layer takes.
  std::map<TileId, Region> covered_;     // By a sweep.
  Brush last_brush_;
  Footprint last_footprint_;

  // The batch.
  std::vector<Stamp> stamps_;
  std::vector<Piece> pieces_;
  std::vector<Group> groups_;
  std::int64_t posts_ = 0;
  std::vector<View> views_;
  std::vector<const std::uint32_t*> viewed_;
  std::vector<Canvas::Target> blended_;  // Null for a tile that stays at zero.
  std::vector<std::int32_t> shares_;
  std::vector<std::uint32_t> levels_;
  std::unique_ptr<Bench[]> benches_;  // One a worker.
};

}  // namespace tsbm::detail
