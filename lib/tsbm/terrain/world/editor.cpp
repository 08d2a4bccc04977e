#include "tsbm/terrain/world/editor.h"

#include <algorithm>
#include <utility>

namespace tsbm::detail {
namespace {

Error NoLiveStroke() { return {ErrorCode::kBadValue, "no stroke has been begun"}; }

}  // namespace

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

Editor::Editor(WorldSpec checked_spec, const BrushMaskRegistry& registry,
               WorldOptions checked_options)
    : spec(std::move(checked_spec)),
      options(std::move(checked_options)),
      tiles(spec, options),
      sculptor(spec, tiles, masks, options.executor),
      registry_(registry),
      everything_(spec.bounds, spec.bounds) {}

Editor::~Editor() { DropHistory(); }

Result<Estimate> Editor::Admit(const Edit& edit) {
  if (Status sound = CheckEdit(edit, spec); !sound) return sound.error();
  const Estimate estimate = EstimateOf(edit, spec, options.most_work);
  if (Status cheap = estimate.Check(options.most_edit_bytes); !cheap) return cheap.error();
  if (Status stocked = masks.Stock(edit, registry_); !stocked) return stocked.error();
  return estimate;
}

// All that an edit reads or writes.
Region Editor::TilesAround(const Estimate& estimate) const {
  if (estimate.extent.Empty()) return {};
  const Region read = estimate.extent.Grown(estimate.reads.reach + 1);
  return TilesOf(read.ClampedTo(spec.bounds));
}

Status Editor::Apply(const Edit& edit) {
  if (live_ && live_->edit == edit && offered_.empty()) {
    const auto ended = End();
    return ended ? Status{} : ended.error();
  }
  const auto returned = std::ranges::find(offered_, edit);
  if (returned != offered_.end() && offered_.size() == 1 && !live_) {
    Status done = Commit(edit, 0);
    if (done) Cancel();
    return done;
  }
  if (returned != offered_.end()) {
    return Beneath(true, [&] {
      Status done = Carve(edit);
      if (done) offered_.erase(offered_.begin(), std::next(returned));  // The rest were refused.
      return done;
    });
  }
  const Region drawn = Drawn();
  bool crosses = false;
  if (!IsUndoOrRedo(edit)) {
    const auto estimate = Admit(edit);
    if (!estimate) return estimate.error();
    crosses = drawn.Meets(TilesAround(*estimate));
  } else if (CanStep(edit.kind)) {
    for (const Tiles::Entry& entry : (edit.kind == EditKind::kUndo ? undo_ : redo_).back()) {
      crosses = crosses || drawn.Meets(TilesOf(entry.box));
    }
  }
  return Beneath(crosses, [&] { return IsUndoOrRedo(edit) ? Step(edit.kind) : Carve(edit); });
}

// No tile is dropped and no history is trimmed until the end, so going back cannot fail.
Status Editor::Apply(std::span<const Edit> edits) {
  if (edits.size() == 1) return Apply(edits.front());
  return Beneath(!Drawn().Empty(), [&]() -> Status {
    std::vector<std::string> layers = spec.layers;
    std::vector<History> set_aside;
    set_aside.reserve(edits.size());
    std::size_t done = 0;
    tiles.Release();
    tiles.holding = true;
    set_aside_ = &set_aside;
    const Unless finally([&] {
      if (done < edits.size()) spec.layers.swap(layers);
      for (std::size_t i = done < edits.size() ? done : 0; i-- > 0;) {
        static_cast<void>(
            Step(edits[i].kind == EditKind::kUndo ? EditKind::kRedo : EditKind::kUndo));
        if (!IsUndoOrRedo(edits[i])) redo_.swap(set_aside[i]);
      }
      for (History& history : set_aside) Discard(history);
      set_aside_ = nullptr;
      tiles.holding = false;
      TrimHistory(options.undo_bytes);
    });
    for (const Edit& edit : edits) {
      set_aside.emplace_back();
      const auto admitted = IsUndoOrRedo(edit) ? std::nullopt : std::optional(Admit(edit));
      const Status status = !admitted   ? Step(edit.kind)
                            : *admitted ? Carve(edit)
                                        : admitted->error();
      if (!status) return AtLine(status.error(), edit.line);
      ++done;
    }
    return {};
  });
}

Status Editor::Beneath(bool crosses, const std::function<Status()>& change) {
  sculptor.ForgetErosion();  // The live stroke may go on to ground that this changes.
  if (!crosses) return change();
  std::optional<Edit> stroke;
  if (live_) stroke = std::move(live_->edit);
  live_.reset();
  tiles.RollBack(0);
  offered_tiles_ = {};
  Unless drawn([&] { Cancel(); });
  Status done = change();
  for (Edit& offered : std::exchange(offered_, {})) {
    if (Begin(std::move(offered)) && !Offer()) Cancel();
  }
  if (stroke) static_cast<void>(Begin(std::move(*stroke)));
  drawn.dismissed = true;
  return done;
}

Status Editor::Carve(const Edit& edit) {
  const std::size_t mark = tiles.Mark();
  Unless committed([&] {
    sculptor.Abandon();
    tiles.RollBack(mark);
  });
  if (options.on_work) sculptor.on_work = std::cref(options.on_work);
  const Unless finally([&] { sculptor.on_work = nullptr; });  // A live stroke cannot stop half way.
  tiles.Release();
  Status status = sculptor.Apply(edit, everything_);
  if (status) status = sculptor.Flush();
  if (status) status = Commit(edit, mark);
  committed.dismissed = static_cast<bool>(status);
  return status;
}

Status Editor::Commit(const Edit& edit, std::size_t mark) {
  // What can fail comes first.
  History fresh(1);
  fresh.back().reserve(tiles.Mark() - mark);
  if (Status named = NameLayers(edit.brush, spec); !named) return named;
  tiles.Commit(mark, fresh.back());
  history_bytes_ += Tiles::BytesOf(fresh.back());
  undo_.splice(undo_.end(), fresh);
  if (set_aside_ != nullptr) set_aside_->back().swap(redo_);
  Discard(redo_);
  TrimHistory(options.undo_bytes);
  return {};
}

Status Editor::Step(EditKind kind) {
  History& from = kind == EditKind::kUndo ? undo_ : redo_;
  History& to = kind == EditKind::kUndo ? redo_ : undo_;
  if (from.empty()) {
    return Error{
        ErrorCode::kCannotUndo,
        std::string("there is nothing to ") + (kind == EditKind::kUndo ? "undo" : "redo") +
            (forgotten_ ? " in what is left of the history; resync by sending tiles" : "")};
  }
  const std::size_t bytes = Tiles::BytesOf(from.back());
  tiles.Release();
  if (Status done = tiles.Exchange(from.back()); !done) return done;
  history_bytes_ += Tiles::BytesOf(from.back()) - bytes;
  to.splice(to.end(), from, std::prev(from.end()));
  TrimHistory(options.undo_bytes);
  return {};
}

void Editor::Discard(History& history) {
  for (; !history.empty(); history.pop_back()) {
    history_bytes_ -= Tiles::BytesOf(history.back());
    tiles.Discard(history.back());
  }
}

void Editor::TrimHistory(std::size_t most_bytes) {
  if (set_aside_ != nullptr) return;
  forgotten_ = forgotten_ || most_bytes == 0;
  while (history_bytes_ > most_bytes) {
    History& history = undo_.empty() ? redo_ : undo_;
    history_bytes_ -= Tiles::BytesOf(history.front());
    tiles.Discard(history.front());
    history.pop_front();
    forgotten_ = true;
  }
}

// One step of the live stroke. A rehearsal fetches every tile, so that the real thing cannot stop
// half way. If it throws all the same, the stroke is cancelled.
template <typename Advance>
Status Editor::Draw(Advance advance) {
  LiveStroke& live = *live_;
  const std::pair pens(live.shape.way.pen, live.shape.pen);
  const std::size_t mark = tiles.Mark();
  bool spoiled = false;
  tiles.Release();
  Unless drawn([&] {
    sculptor.Abandon();
    sculptor.rehearsing = tiles.holding = false;
    std::tie(live.shape.way.pen, live.shape.pen) = pens;
    if (spoiled) tiles.Rehash();
    spoiled ? Cancel() : tiles.RollBack(mark);
  });

  live.shape.Clear();
  advance(live.shape);
  Estimate estimate = live.estimate;
  live.shape.Measure(estimate);
  Status status = estimate.Check(options.most_edit_bytes);
  tiles.holding = true;
  for (const bool rehearsal : {true, false}) {
    if (!status) return status;
    sculptor.rehearsing = rehearsal;
    spoiled = !rehearsal;
    status = sculptor.Apply(live.edit, live.shape, everything_);
    if (status) status = sculptor.Flush();
  }
  assert(status);
  tiles.holding = false;
  tiles.Rehash();
  live.estimate = estimate;
  drawn.dismissed = true;
  return {};
}

Status Editor::Begin(Edit stroke) {
  if (live_)
    return Error{ErrorCode::kBadValue, "a stroke is under way; end, offer or cancel it first"};
  if (stroke.kind != EditKind::kStroke || stroke.closed)
    return Error{ErrorCode::kBadValue, "only a stroke that is not closed can be live"};
  if (Status spacing = CheckLength("the spacing", stroke.spacing_mm); !spacing) return spacing;
  if (const auto estimate = Admit(stroke); !estimate) return estimate.error();
  sculptor.ForgetErosion();
  live_.emplace(std::move(stroke), spec, options.most_work);
  Unless begun([&] { live_.reset(); });
  Status status = Draw([&](Stroke& shape) {
    for (const EditPoint& point : live_->edit.points) shape.Add(point);
  });
  begun.dismissed = static_cast<bool>(status);
  return status;
}

Status Editor::Extend(const EditPoint& point) {
  if (!live_) return NoLiveStroke();
  std::vector<EditPoint>& points = live_->edit.points;
  Status status = CheckEditPoint(point, points.back().at, live_->edit, spec);
  if (!status) return status;
  points.push_back(point);
  Unless drawn([&] {
    if (live_) points.pop_back();
  });
  status = Draw([&](Stroke& shape) { shape.Add(points.back()); });
  drawn.dismissed = static_cast<bool>(status);
  return status;
}

Status Editor::Rest(std::uint32_t dabs) {
  if (!live_) return NoLiveStroke();
  Status status = Draw([&](Stroke& shape) { shape.Rest(dabs); });
  if (status) live_->edit.points.back().dabs += dabs;
  return status;
}

Result<Edit> Editor::End() {
  if (!live_) return NoLiveStroke();
  if (!offered_.empty()) {
    return Error{ErrorCode::kBadValue, "an earlier stroke is on offer, so offer this one too"};
  }
  WorldSpec named = spec;
  if (Status room = NameLayers(live_->edit.brush, named); !room) return room.error();
  if (Status drawn = Draw([](Stroke& shape) { shape.Finish(); }); !drawn) return drawn.error();
  Unless ended([&] { Cancel(); });
  if (Status done = Commit(live_->edit, 0); !done) return done.error();
  return std::move(live_->edit);
}

Result<Edit> Editor::Offer() {
  if (!live_) return NoLiveStroke();
  std::list<Edit> copy{live_->edit};
  if (Status drawn = Draw([](Stroke& shape) { shape.Finish(); }); !drawn) return drawn.error();
  offered_tiles_ = Drawn();
  offered_.splice(offered_.end(), copy);
  Edit stroke = std::move(live_->edit);
  live_.reset();
  return stroke;
}

void Editor::CancelOne() {
  if (live_) {
    live_.reset();
  } else if (!offered_.empty()) {
    offered_.pop_front();
  }
  static_cast<void>(Beneath(true, [] { return Status{}; }));
}

void Editor::Cancel() {
  sculptor.ForgetErosion();
  tiles.RollBack(0);
  offered_.clear();
  offered_tiles_ = {};
  live_.reset();
}

}  // namespace tsbm::detail
