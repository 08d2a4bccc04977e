// The one engine. It cuts dabs and paths into pieces, a tile each, and does a batch of them tile by
// tile: a post meets its dabs in order, on whichever thread, while it is in the cache.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "tsbm/terrain/detail/posts.h"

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

/// Whether the edit reads the ground, at any of its points.
bool ReadsGround(const Edit& edit);
/// Whether it reads posts of its own layer that it may already have changed, as they were before.
bool ReadsBefore(const Edit& edit);

class Sculptor {
 public:
  /// It keeps references to all four.
  Sculptor(const WorldSpec& spec, Canvas& canvas, const MaskShelf& masks, const Executor& executor);
  ~Sculptor();

  /// Turns to a sound edit, and to the posts that matter, which both outlive the work on it.
  Status Begin(const Edit& edit, int layer, const Wanted& wanted);
  /// Takes on the runs of that edit's course. Some of the work may wait for Flush.
  Status Lay(const Course& course);
  /// Begin, and Lay for the whole course.
  Status Apply(const Edit& edit, int layer, const Wanted& wanted);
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

  Result<std::int64_t> AmountAt(const Course& course, const Span& span, std::int64_t along);
  Status LayDab(const Course& course, const Dab& dab);
  Status LayPath(const Course& course);
  Status AddPiece(TileId tile, const Box& box);
  Status FindAllMeans();
  void Share(std::size_t count, const std::function<void(std::size_t, Bench&)>& work);
  void Weigh(const Stamp& stamp, const Box& box, Bench& bench) const;
  void Work(const Group& group, Bench& bench) const;

  const WorldSpec& spec_;
  Canvas& canvas_;
  const MaskShelf& masks_;
  const Executor& executor_;

  // The edit under way.
  const Edit* edit_ = nullptr;
  const Wanted* wanted_ = nullptr;
  int layer_ = 0;
  bool alone_ = false;  // It reads what other edits write, so shares no batch with them.
  int radius_ = 0;
  Rule rule_;
  Filters filters_;
  Course course_;
  Sweep sweep_;
  Brush last_brush_;
  Shape last_shape_;

  // The batch.
  std::vector<Stamp> stamps_;
  std::vector<Piece> pieces_;
  std::vector<Group> groups_;
  std::int64_t posts_ = 0;
  std::vector<const std::uint32_t*> viewed_;
  std::vector<std::uint32_t> means_;
  std::unique_ptr<Bench[]> benches_;  // One a worker.
};

}  // namespace tsbm::detail
