#include "view/whole_level.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tsbm::cli {
namespace {

constexpr std::size_t kMostUndoBytes = std::size_t{1} << 30;
// A world keeps every mask that it has met, so one that has met many is made anew.
constexpr std::size_t kMostOldMaskBytes = std::size_t{256} << 20;

}  // namespace

const ViewTiles& WholeLevel::Follow(const std::shared_ptr<const Save>& save, int level,
                                    const OnWork& on_work) {
  const Terrain terrain = save->At(level);
  if (!Rewind(*save, terrain)) Restart(save, level);
  const std::span<const Edit> edits = terrain.Edits();
  const std::size_t kept = applied_.size();
  for (std::size_t i = kept; i < edits.size(); ++i) {
    const double share = static_cast<double>(i - kept) / static_cast<double>(edits.size() - kept);
    Apply(terrain, edits[i], [&] { on_work(0.9 * share, edits[i].line); });
  }

  const Region& bounds = terrain.Spec().bounds;
  if (std::exchange(look_, save->look) != look_) tiles_.clear();
  for (const WorldChange& change : world_->TakeChanges()) {
    for (const ViewTileId& id : ViewTilesIn(level, ViewTilesOver(change.posts, bounds))) {
      tiles_.erase(id);
    }
  }
  std::vector<ViewTileId> missing = ViewTilesIn(level, ViewTilesOver(bounds, bounds));
  std::erase_if(missing, [&](const ViewTileId& id) { return tiles_.contains(id); });
  tiles_.merge(
      ReadViewTiles(*world_, bounds, missing, look_, terrain.Threads(), [&] { on_work(0.9, 0); }));
  return tiles_;
}

// Undoes back to the first edit that differs, or returns false if this world cannot serve.
bool WholeLevel::Rewind(const Save& save, const Terrain& terrain) {
  if (!world_ || !save.StartsAs(*origin_)) return false;
  if (masks_->Bytes() > terrain.Masks().Bytes() + kMostOldMaskBytes) return false;
  std::set<std::string> layers(save.look.layers.begin(), save.look.layers.end());
  layers.insert(world_->Spec().layers.begin(), world_->Spec().layers.end());
  if (layers.size() > kMaxLayers) return false;
  for (const std::size_t common = CommonEdits(applied_, terrain.Edits()); applied_.size() > common;
       applied_.pop_back()) {
    if (!world_->Undo()) return false;
  }
  return true;
}

void WholeLevel::Restart(const std::shared_ptr<const Save>& save, int level) {
  world_.reset();
  applied_.clear();
  tiles_.clear();
  start_.emplace(save->At(level));
  origin_ = save;
  WorldOptions options = start_->Options();
  options.undo_bytes = kMostUndoBytes;
  options.on_work = [this]() -> Status {
    try {
      if (between_) between_();
      return {};
    } catch (...) {
      cancelled_ = std::current_exception();
      return Error{ErrorCode::kBadValue, "cancelled"};
    }
  };
  world_ = Must(World::Make(start_->Spec(), masks_.emplace(), std::move(options)));
}

void WholeLevel::Apply(const Terrain& terrain, const Edit& edit,
                       const std::function<void()>& between) {
  between();
  for (const std::uint64_t hash : edit.Masks()) Must(masks_->Add(terrain.Masks().Find(hash)));
  between_ = between;
  const Status done = world_->Apply(edit);
  between_ = nullptr;
  if (cancelled_) std::rethrow_exception(std::exchange(cancelled_, nullptr));
  if (!done) throw InputFailure({done.error().code, done.error().message, edit.line});
  applied_.push_back(edit);
  ++edits_run_;
}

}  // namespace tsbm::cli
