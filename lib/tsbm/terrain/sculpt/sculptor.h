// The one engine. It cuts dabs and sweeps into pieces, a tile each, and does a batch of them tile
// by tile: a post meets its dabs in order, on whichever thread, while it is in the cache.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "tsbm/terrain/sculpt/blend.h"
#include "tsbm/terrain/sculpt/filters.h"
#include "tsbm/terrain/sculpt/wanted.h"
#include "tsbm/terrain/shapes/shape.h"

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

class Sculptor final : Sink {
 public:
  /// It keeps references to all four.
  Sculptor(const WorldSpec& spec, Canvas& canvas, const MaskShelf& masks, const Executor& executor);
  ~Sculptor();

  /// Takes on a sound edit, for the posts that are wanted. Some of the work may wait for Flush, and
  /// the edit and `wanted` must last until then.
  Status Apply(const Edit& edit, int layer, const Wanted& wanted) {
    return Apply(edit, *ShapeOf(edit, spec_), layer, wanted);
  }
  /// The same for a shape of that edit, such as the latest dabs of a live stroke.
  Status Apply(const Edit& edit, Shape& shape, int layer, const Wanted& wanted);
  Status Flush();
  /// Drops the work that is waiting, after a failure.
  void Abandon();

  /// Tiles are fetched, and nothing is done to them.
  bool rehearsing = false;
  /// Called after each batch, on the caller's thread.
  std::function<void()> on_batch;
  std::int64_t dabs = 0;  ///< Those that touched a wanted post.
  Saturation saturation;  ///< Of heights, within the wanted window.

 private:
  struct Stamp;
  struct Piece;
  struct Group;
  struct Bench;

  bool Wants(const Bunch& bunch) override { return wanted_->Meets(layer_, bunch.box); }
  std::int64_t Ground(WorldPoint at) override;
  void Add(const Dab& dab) override;
  void Cover(const Region& box) override;

  bool AddPiece(TileId tile, const Region& box);
  Status FindAllLevels();
  void InParallel(std::size_t count, const std::function<void(std::size_t, Bench&)>& work);
  void WeighDab(const Stamp& stamp, const Region& box, Bench& bench) const;
  void Work(const Group& group, Bench& bench) const;

  const WorldSpec& spec_;
  Canvas& canvas_;
  const MaskShelf& masks_;
  const Executor& executor_;

  // The edit under way.
  const Edit* edit_ = nullptr;
  const Wanted* wanted_ = nullptr;
  int layer_ = 0;
  bool alone_ = false;  // It reads what other edits write, or is a sweep, so shares no batch.
  Reads reads_;
  Filters filters_;
  std::map<TileId, Region> covered_;  // By a sweep.
  Brush last_brush_;
  Footprint last_footprint_;

  // The batch.
  std::vector<Stamp> stamps_;
  std::vector<Piece> pieces_;
  std::vector<Group> groups_;
  std::int64_t posts_ = 0;
  std::vector<const std::uint32_t*> viewed_;
  std::vector<std::uint32_t> levels_;
  std::unique_ptr<Bench[]> benches_;  // One a worker.
};

}  // namespace tsbm::detail
