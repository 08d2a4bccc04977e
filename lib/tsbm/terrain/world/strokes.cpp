// The strokes that are live or on offer. They lie over the world, in its open journal.
#include <algorithm>
#include <utility>

#include "tsbm/terrain/world/editor.h"

namespace tsbm::detail {
namespace {

Error NoLiveStroke() { return {ErrorCode::kBadValue, "no stroke has been begun"}; }

}  // namespace

Status Editor::Beneath(const std::function<Status()>& change) {
  sculptor.ForgetErosion();  // The live stroke may go on to ground that this changes.
  if (strokes_.empty()) {
    CancelAll();
    return change();
  }
  Unless drawn([&] { CancelAll(); });
  Status changed = [&] {
    tiles.Lift();
    const Unless finally([&] { tiles.Lower(); });
    return change();
  }();
  drawn.dismissed = !strokes_.empty() && (!changed || Redraw());
  return changed;
}

Status Editor::Redraw() {
  Boxes changed;
  tiles.TellAll(Tiles::kLiftedStrokes, [&](TileId id, const Region& box) { changed[id] = box; });
  for (const LiveStroke& gone : removed_) {
    for (const Tiles::Entry& entry : tiles.Open()) {
      const Region part = entry.box & gone.estimate.extent;
      if (!part.Empty()) changed[entry.slot->id] = changed[entry.slot->id] | part;
    }
  }
  removed_.clear();

  // The strokes keep a copy of each tile that they touch, so a change there must show through.
  Boxes reached;
  for (const auto& [id, box] : changed) {
    if (tiles.Find(id)->entry != SIZE_MAX) reached[id] = box;
  }
  const auto beneath = [this](TileId id) { return tiles.Read(id, true); };
  Rework rework(spec, tiles, masks, options.executor, beneath);
  std::vector<Pass> passes;
  for (const LiveStroke& stroke : strokes_) {
    passes.push_back({stroke.edit, stroke.estimate, &stroke == live_});
    rework.Spread(passes.back(), changed, reached);
    if (&stroke == &strokes_.back()) break;
    for (const auto& [id, box] : reached) changed[id] = changed[id] | box;
  }
  if (reached.empty()) return {};
  if (Status drawn = rework.Draw(passes, &reached); !drawn) return drawn;

  for (const auto& [id, box] : reached) {
    const auto drawn = rework.drawn.extract(id);
    const Tiles::Slot* slot = tiles.Find(id);
    if (!drawn && (slot == nullptr || slot->entry == SIZE_MAX)) continue;
    const auto target = tiles.Write(id, box);
    if (!target) return target.error();
    target->Fill();
    CopyBox(box, drawn ? drawn.mapped().posts.get() : *beneath(id), target->posts);
  }
  tiles.Rehash();
  tiles.Tidy();
  return {};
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
    spoiled ? CancelAll() : tiles.RollBack(mark);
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
  live_ = &strokes_.emplace_back(std::move(stroke), spec, options.most_work);
  Unless begun([&] {
    if (std::exchange(live_, nullptr) != nullptr) strokes_.pop_back();
  });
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
  if (strokes_.size() > 1) {
    return Error{ErrorCode::kBadValue, "an earlier stroke is on offer, so offer this one too"};
  }
  WorldSpec named = spec;
  if (Status room = NameLayers(live_->edit.brush, named); !room) return room.error();
  if (Status drawn = Draw([](Stroke& shape) { shape.Finish(); }); !drawn) return drawn.error();
  const Unless ended([&] { CancelAll(); });
  if (Status kept = Commit(live_->edit, live_->estimate); !kept) return kept.error();
  return std::move(live_->edit);
}

Result<Edit> Editor::Offer() {
  if (!live_) return NoLiveStroke();
  Edit stroke = live_->edit;
  if (Status drawn = Draw([](Stroke& shape) { shape.Finish(); }); !drawn) return drawn.error();
  live_ = nullptr;
  return stroke;
}

Editor::Strokes::iterator Editor::FindOffer(const Edit& stroke) {
  return std::ranges::find_if(
      strokes_, [&](const LiveStroke& its) { return &its != live_ && its.edit == stroke; });
}

Status Editor::Accept(const Edit& edit) {
  const auto offer = FindOffer(edit);
  if (offer == strokes_.end()) return Insert(edit);
  if (strokes_.size() == 1) {
    Status kept = Commit(edit, offer->estimate);
    if (kept) CancelAll();
    return kept;
  }
  return Beneath([&] {
    Status carved = Carve(edit);
    if (carved) removed_.splice(removed_.end(), strokes_, strokes_.begin(), std::next(offer));
    return carved;
  });
}

void Editor::Withdraw(const Edit& stroke) {
  if (const auto offer = FindOffer(stroke); offer != strokes_.end()) Remove(offer);
}

void Editor::CancelOne() {
  if (strokes_.empty()) return;
  Remove(std::exchange(live_, nullptr) ? std::prev(strokes_.end()) : strokes_.begin());
}

void Editor::Remove(Strokes::iterator stroke) {
  removed_.splice(removed_.end(), strokes_, stroke);
  static_cast<void>(Beneath([] { return Status{}; }));
}

void Editor::CancelAll() {
  sculptor.ForgetErosion();
  tiles.RollBack(0);
  tiles.TellAll(Tiles::kLiftedStrokes, [](TileId, const Region&) {});
  strokes_.clear();
  removed_.clear();
  live_ = nullptr;
}

}  // namespace tsbm::detail
