// What a World holds, and how it carries out edits whole or not at all.
#pragma once

#include <list>
#include <optional>

#include "tsbm/terrain/sculpt/sculptor.h"
#include "tsbm/terrain/shapes/stroke.h"
#include "tsbm/terrain/world/tiles.h"

namespace tsbm::detail {

class Editor {
 public:
  /// Checks both, for a world with the bounds of the spec.
  static Result<std::unique_ptr<Editor>> Make(WorldSpec spec, const BrushMaskRegistry& masks,
                                              WorldOptions options);
  Editor(WorldSpec checked_spec, const BrushMaskRegistry& registry, WorldOptions checked_options);
  ~Editor();

  Status Apply(const Edit& edit);
  Status Apply(std::span<const Edit> edits);
  /// Makes a change. If it crosses the strokes that are live or on offer, they are rolled back
  /// first and drawn again after. One that no longer fits the budget is cancelled.
  Status Beneath(bool crosses, const std::function<Status()>& change);
  /// Around the tiles that those strokes have read or written.
  Region Drawn() const {
    return offered_tiles_ | (live_ ? TilesAround(live_->estimate) : Region{});
  }
  bool CanStep(EditKind kind) const { return !(kind == EditKind::kUndo ? undo_ : redo_).empty(); }
  /// Makes every edit so far final.
  void DropHistory() { TrimHistory(0); }

  Status Begin(Edit stroke);
  Status Extend(const EditPoint& point);
  Status Rest(std::uint32_t dabs);
  Result<Edit> End();
  Result<Edit> Offer();
  /// The live stroke, or else the oldest on offer.
  void CancelOne();
  const Edit* Live() const { return live_ ? &live_->edit : nullptr; }

  WorldSpec spec;
  const WorldOptions options;
  MaskShelf masks;
  Tiles tiles;
  Sculptor sculptor;

 private:
  using History = std::list<Tiles::Journal>;  // The next to be used is last.

  struct LiveStroke {
    LiveStroke(Edit stroke, const WorldSpec& spec, std::int64_t most_work)
        : edit(std::move(stroke)),
          shape(edit, spec.cell_mm, true),
          estimate(edit, spec, most_work) {}

    Edit edit;
    Stroke shape;
    Estimate estimate;
  };

  Result<Estimate> Admit(const Edit& edit);
  Region TilesAround(const Estimate& estimate) const;
  void Cancel();
  Status Step(EditKind kind);
  Status Carve(const Edit& edit);
  Status Commit(const Edit& edit, std::size_t mark);
  void Discard(History& history);
  void TrimHistory(std::size_t most_bytes);
  template <typename Advance>
  Status Draw(Advance advance);

  const BrushMaskRegistry& registry_;
  const Wanted everything_;
  std::optional<LiveStroke> live_;
  // Oldest first. They share the open journal with the live stroke, so only the first is sure to
  // be exact: a later one takes the posts as they were before them all for its ground.
  std::list<Edit> offered_;
  Region offered_tiles_;
  History undo_;
  History redo_;
  std::size_t history_bytes_ = 0;
  // While several edits are applied as one: for each, what could have been redone before it.
  std::vector<History>* set_aside_ = nullptr;
  bool forgotten_ = false;  // Some history is gone.
};

}  // namespace tsbm::detail
