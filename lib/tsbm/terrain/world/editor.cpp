#include "tsbm/terrain/world/editor.h"

#include <algorithm>
#include <utility>

namespace tsbm::detail {

Result<std::unique_ptr<Editor>> Editor::Make(WorldSpec spec, const BrushMaskRegistry& masks,
                                             WorldOptions options) {
  if (Status sound = CheckSpec(spec); !sound) return sound.error();
  if (spec.bounds == Region{}) return Error{ErrorCode::kBadValue, "a world needs bounds"};
  if (!options.allocate_tile != !options.free_tile) {
    return Error{ErrorCode::kBadValue, "give both allocate_tile and free_tile, or neither"};
  }
  if (options.store_tile && !options.load_tile) {
    return Error{ErrorCode::kBadValue, "store_tile needs a load_tile, to get the tiles back"};
  }
  options.undo_bytes = std::min(options.undo_bytes, options.budget_bytes / 2);
  return std::make_unique<Editor>(std::move(spec), masks, std::move(options));
}

Editor::Editor(WorldSpec checked_spec, const BrushMaskRegistry& its_registry,
               WorldOptions checked_options)
    : spec(std::move(checked_spec)),
      options(std::move(checked_options)),
      registry(its_registry.Shared()),
      tiles(spec, options),
      sculptor(spec, tiles, masks, options.executor),
      pyramid(spec.bounds, tiles, options.budget_bytes / 8),
      everything_(spec.bounds, spec.bounds) {}

Editor::~Editor() { DropHistory(); }

Result<Estimate> Editor::Admit(const Edit& edit) {
  if (Status sound = CheckEdit(edit, spec); !sound) return sound.error();
  const Estimate estimate = EstimateOf(edit, spec, options.most_work);
  if (Status cheap = estimate.Check(options.most_edit_bytes); !cheap) return cheap.error();
  if (Status stocked = masks.Stock(edit, *registry); !stocked) return stocked.error();
  return estimate;
}

Region Editor::PostsAround(const Estimate& estimate) {
  if (estimate.extent.Empty()) return {};
  return estimate.extent.Grown(estimate.reads.reach + 1).ClampedTo(estimate.spec->bounds);
}

Status Editor::Apply(const Edit& edit) {
  if (live_ == nullptr || strokes_.size() > 1 || live_->edit != edit) return Accept(edit);
  const auto ended = End();
  return ended ? Status{} : ended.error();
}

Status Editor::Insert(const Edit& edit) {
  return Beneath([&] { return IsUndoOrRedo(edit) ? Trade(edit.kind) : Carve(edit); });
}

// No tile is dropped and no history is trimmed until the end, so going back cannot fail.
Status Editor::Apply(std::span<const Edit> edits) {
  if (edits.size() == 1) return Apply(edits.front());
  return Beneath([&]() -> Status {
    std::vector<std::string> layers = spec.layers;
    std::vector<History> set_aside;
    set_aside.reserve(edits.size());
    std::size_t count = 0;
    tiles.Release();
    tiles.holding = true;
    set_aside_ = &set_aside;
    const Unless finally([&] {
      if (count < edits.size()) spec.layers.swap(layers);
      for (std::size_t i = count < edits.size() ? count : 0; i-- > 0;) {
        static_cast<void>(
            Trade(edits[i].kind == EditKind::kUndo ? EditKind::kRedo : EditKind::kUndo));
        if (IsUndoOrRedo(edits[i])) continue;
        undone.swap(set_aside[i]);
        --next_id;
      }
      for (History& history : set_aside) Discard(history);
      set_aside_ = nullptr;
      tiles.holding = false;
      TrimHistory(options.undo_bytes);
    });
    for (const Edit& edit : edits) {
      set_aside.emplace_back();
      const Status status = IsUndoOrRedo(edit) ? Trade(edit.kind) : Carve(edit);
      if (!status) return AtLine(status.error(), edit.line);
      ++count;
    }
    return {};
  });
}

Status Editor::Carve(const Edit& edit) {
  const auto estimate = Admit(edit);
  if (!estimate) return estimate.error();
  Unless committed([&] {
    sculptor.Abandon();
    tiles.RollBack(0);
  });
  if (options.on_work) sculptor.on_work = std::cref(options.on_work);
  const Unless finally([&] { sculptor.on_work = nullptr; });  // A live stroke cannot stop half way.
  tiles.Release();
  Status status = sculptor.Apply(edit, everything_);
  if (status) status = sculptor.Flush();
  if (status) status = Commit(edit, *estimate);
  committed.dismissed = static_cast<bool>(status);
  return status;
}

Status Editor::Commit(const Edit& edit, const Estimate& estimate) {
  // What can fail comes first.
  History fresh{{next_id, true, PostsAround(estimate), EncodeEdit(edit)}};
  fresh.back().journal.reserve(tiles.Mark());
  if (Status named = NameLayers(edit.brush, spec); !named) return named;
  tiles.Commit(fresh.back().journal);
  ++next_id;
  history_bytes_ += fresh.back().Bytes();
  done.splice(done.end(), fresh);
  if (set_aside_ != nullptr) set_aside_->back().swap(undone);
  Discard(undone);
  TrimHistory(options.undo_bytes);
  return {};
}

bool Editor::CanStep(EditKind kind) const {
  if (kind == EditKind::kRedo) return !undone.empty();
  return std::any_of(done.rbegin(), done.rend(),
                     [](const PastEdit& step) { return step.in_force; });
}

// Steps that were taken back stay where they are, in the order of their numbers.
Status Editor::Trade(EditKind kind) {
  const bool undo = kind == EditKind::kUndo;
  if (!CanStep(kind)) {
    return Error{ErrorCode::kCannotUndo,
                 std::string("there is nothing to ") + (undo ? "undo" : "redo") +
                     (forgotten_ ? "; any earlier edits have become final" : "")};
  }
  auto step = std::prev(undo ? done.end() : undone.end());
  while (!step->in_force) --step;
  const std::size_t bytes = step->Bytes();
  tiles.Release();
  if (Status traded = tiles.Exchange(step->journal); !traded) return traded;
  history_bytes_ += step->Bytes() - bytes;
  if (undo) {
    undone.splice(undone.end(), done, step);
  } else {
    auto place = done.end();
    while (place != done.begin() && std::prev(place)->id > step->id) --place;
    done.splice(place, undone, step);
  }
  TrimHistory(options.undo_bytes);
  return {};
}

void Editor::AddPast(History& step, bool is_undone) {
  history_bytes_ += step.front().Bytes();
  History& history = is_undone ? undone : done;
  history.splice(history.begin(), step);
}

void Editor::Discard(History& history) {
  for (; !history.empty(); history.pop_back()) {
    history_bytes_ -= history.back().Bytes();
    tiles.Discard(history.back().journal);
  }
}

void Editor::TrimHistory(std::size_t most_bytes) {
  if (set_aside_ != nullptr) return;
  forgotten_ = forgotten_ || most_bytes == 0;
  while (history_bytes_ > most_bytes) {
    History& history = done.empty() ? undone : done;
    history_bytes_ -= history.front().Bytes();
    tiles.Discard(history.front().journal);
    history.pop_front();
    forgotten_ = true;
  }
}

}  // namespace tsbm::detail
