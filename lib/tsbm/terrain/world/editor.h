// What a World holds, and how it carries out edits whole or not at all.
#pragma once

#include <list>
#include <memory>
#include <optional>

#include "tsbm/terrain/shapes/stroke.h"
#include "tsbm/terrain/world/pyramid.h"
#include "tsbm/terrain/world/rework.h"

namespace tsbm::detail {

/// An edit in the history.
struct PastEdit {
  std::size_t Bytes() const { return Tiles::BytesOf(journal) + sizeof(PastEdit) + record.size(); }

  EditId id = 0;
  bool in_force = true;  ///< Otherwise it was taken back, and keeps its place.
  Region around;         ///< All that it reads or writes.
  std::vector<std::uint8_t> record;
  Tiles::Journal journal;
};
using History = std::list<PastEdit>;

class Editor {
 public:
  /// Checks both, for a world with the bounds of the spec.
  static Result<std::unique_ptr<Editor>> Make(WorldSpec spec, const BrushMaskRegistry& masks,
                                              WorldOptions options);
  Editor(WorldSpec checked_spec, const BrushMaskRegistry& its_registry,
         WorldOptions checked_options);
  ~Editor();

  // In editor.cpp: edits, undo and redo.

  /// Ends a stroke that is live or on offer if it is this very edit, and otherwise inserts it.
  Status Apply(const Edit& edit);
  /// Puts an edit, or an undo or redo, beneath the strokes.
  Status Insert(const Edit& edit);
  Status Apply(std::span<const Edit> edits);
  /// Checks an edit and its cost, and takes hold of its masks.
  Result<Estimate> Admit(const Edit& edit);
  static Region PostsAround(const Estimate& estimate);
  bool CanStep(EditKind kind) const;
  /// Makes every edit so far final.
  void DropHistory() { TrimHistory(0); }
  std::size_t HistoryRoom() const { return options.undo_bytes - history_bytes_; }
  /// Takes an edit that was saved, which is older or further undone than those so far.
  void AddPast(History& step, bool is_undone);

  // In revision.cpp.

  Result<History::iterator> Find(EditId id);
  /// Does another edit in the place of a past one. With none, it takes that one back, or if
  /// `in_force`, puts it back. Gives the work that this took.
  Result<double> Revise(EditId id, const Edit* other, bool in_force);

  // In strokes.cpp: those that are live or on offer.

  /// Makes a change beneath the strokes, and draws again what it reaches of them. They are
  /// cancelled if that does not fit the budget.
  Status Beneath(const std::function<Status()>& change);
  Status Begin(Edit stroke);
  Status Extend(const EditPoint& point);
  Status Rest(std::uint32_t dabs);
  Result<Edit> End();
  Result<Edit> Offer();
  /// Makes an edit count. If it is on offer, that offer and those before it end.
  Status Accept(const Edit& edit);
  /// Cancels the oldest offer of this stroke, if there is one.
  void Withdraw(const Edit& stroke);
  /// The live stroke, or else the oldest on offer.
  void CancelOne();
  const Edit* Live() const { return live_ ? &live_->edit : nullptr; }

  WorldSpec spec;
  const WorldOptions options;
  const std::shared_ptr<const BrushMaskRegistry> registry;
  MaskShelf masks;
  Tiles tiles;
  Sculptor sculptor;
  HeightPyramid pyramid;
  History done;    ///< Oldest first.
  History undone;  ///< The next to be redone is last.
  EditId next_id = 1;
  std::weak_ptr<void> guest;  ///< While that lives, edits come only from its host.

 private:
  struct LiveStroke {
    LiveStroke(Edit stroke, const WorldSpec& spec, std::int64_t most_work)
        : edit(std::move(stroke)),
          shape(edit, spec.cell_mm, true),
          estimate(edit, spec, most_work) {}

    Edit edit;
    Stroke shape;
    Estimate estimate;
  };
  // A list never moves a stroke, which its shape and its estimate point into.
  using Strokes = std::list<LiveStroke>;

  Status Trade(EditKind kind);
  Status Carve(const Edit& edit);
  Status Commit(const Edit& edit, const Estimate& estimate);
  void Discard(History& history);
  void TrimHistory(std::size_t most_bytes);

  template <typename Advance>
  Status Draw(Advance advance);
  Status Redraw();
  Strokes::iterator FindOffer(const Edit& stroke);
  void Remove(Strokes::iterator stroke);
  void CancelAll();

  const Wanted everything_;
  // Those on offer, oldest first, and then any that is live. They share the open journal, so only
  // the first is sure to be exact: a later one takes the posts beneath them all for its ground.
  Strokes strokes_;
  LiveStroke* live_ = nullptr;
  Strokes removed_;  // They still show, until Redraw.
  std::size_t history_bytes_ = 0;
  // While several edits are applied as one: for each, what could have been redone before it.
  std::vector<History>* set_aside_ = nullptr;
  bool forgotten_ = false;  // Some history is gone.
};

}  // namespace tsbm::detail
