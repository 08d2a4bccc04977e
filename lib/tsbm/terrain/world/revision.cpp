// Changing a past edit. The history holds each tile as it was before each edit, so the walk to the
// present carries only the tiles that now differ, and does again only what they reach.
#include <algorithm>
#include <utility>

#include "tsbm/terrain/world/editor.h"

namespace tsbm::detail {
namespace {

constexpr double kWorkATile = 12'288;

class Revision {
 public:
  Revision(Editor& editor, History::iterator first)
      : editor_(editor),
        tiles_(editor.tiles),
        first_(first),
        rework_(editor.spec, tiles_, editor.masks, editor.options.executor,
                [this](TileId id) { return Revised(id); }) {
    if (editor.options.on_work) rework_.sculptor.on_work = std::cref(editor.options.on_work);
    for (auto step = editor.done.end(); step != first;) {
      for (Tiles::Entry& entry : (--step)->journal)
        entry.next_change = std::exchange(entry.slot->next_change, &entry);
    }
  }
  Revision(const Revision&) = delete;
  Revision& operator=(const Revision&) = delete;
  ~Revision() {
    for (; first_ != editor_.done.end(); ++first_) Leave(*first_);
  }

  // Finds the new history and the new tiles, and changes neither. `pass` is the first step's.
  Status Walk(const Pass* pass) {
    if (Status drawn = pass ? rework_.Draw({pass, 1}, nullptr) : Status{}; !drawn) return drawn;
    Boxes reached;
    for (const auto& [id, drawn] : rework_.drawn) reached[id] = id.Posts();
    for (const Tiles::Entry& entry : first_->journal)
      reached[entry.slot->id] = entry.slot->id.Posts();
    Status status = Merge(*first_, reached);
    while (status) {
      Leave(*first_);
      if (++first_ == editor_.done.end()) break;
      if (first_->in_force && TilesOf(hull_).Meets(TilesOf(first_->around))) status = Redo(*first_);
    }
    return status;
  }

  // It cannot fail. Gives what the history's bytes grow by, modulo their width.
  std::size_t Keep() {
    std::size_t growth = 0;
    for (Rewritten& rewritten : rewritten_) {
      growth -= rewritten.step->Bytes();
      for (std::uint32_t* posts : rewritten.replaced) tiles_.Free(posts);
      for (Tiles::Spare& spare : rewritten.fresh) spare.release();  // NOLINT: the journal has it.
      rewritten.step->journal.swap(rewritten.journal);
      growth += rewritten.step->Bytes();
    }
    for (auto& [id, tile] : differing_)
      tiles_.Replace(*tile.slot, {tile.posts.release(), tile.hash}, changed_[id]);
    return growth;
  }

  double Work() const { return rework_.sculptor.worked + merged_ * kWorkATile; }

 private:
  struct Differing {
    Tiles::Slot* slot;
    Tiles::Spare posts;  // Null at its base, as in Tiles::Version.
    std::uint64_t hash;
  };

  struct Rewritten {
    PastEdit* step;
    Tiles::Journal journal = {};
    std::vector<Tiles::Spare> fresh = {};
    std::vector<std::uint32_t*> replaced = {};
  };

  static void Leave(const PastEdit& step) {
    for (const Tiles::Entry& entry : step.journal) entry.slot->next_change = entry.next_change;
  }

  // A tile before the step under way, in the revised history.
  Result<const std::uint32_t*> Revised(TileId id) {
    if (const auto found = differing_.find(id); found != differing_.end())
      return tiles_.OrBase(id.layer, found->second.posts.get());
    const Tiles::Slot* slot = tiles_.Find(id);
    if (slot == nullptr || slot->next_change == nullptr) return tiles_.Read(id, false);
    return tiles_.OrBase(id.layer, slot->next_change->other.posts);
  }

  Status Redo(PastEdit& step) {
    bool shares_a_tile = false;
    bool meets = false;
    for (int layer = 0; !changed_.empty() && layer <= changed_.rbegin()->first.layer; ++layer) {
      meets = meets || !ForEachEntry(changed_, layer, step.around, [&](TileId, const Region& box) {
                shares_a_tile = true;
                return !box.Meets(step.around);
              });
    }
    if (!shares_a_tile) return {};
    Boxes reached;
    if (!meets) return Merge(step, reached);
    const auto edit = DecodeEdit(step.record);
    const auto estimate = edit ? editor_.Admit(*edit) : edit.error();
    if (!estimate) return estimate.error();
    const Pass pass{*edit, *estimate};
    rework_.Spread(pass, changed_, reached);
    for (auto& [id, box] : reached) {
      if (const auto found = changed_.find(id); found != changed_.end()) box = box | found->second;
    }
    const Status drawn = reached.empty() ? Status{} : rework_.Draw({&pass, 1}, &reached);
    return drawn ? Merge(step, reached) : drawn;
  }

  // Gives the step a new journal, and carries the tiles that differ past it.
  Status Merge(PastEdit& step, const Boxes& reached) {
    Rewritten rewritten{&step};
    for (const Tiles::Entry& entry : step.journal) {
      const TileId id = entry.slot->id;
      if (!reached.contains(id) && !changed_.contains(id)) {
        rewritten.journal.push_back(entry);
        continue;
      }
      // An edit that does not reach what differs leaves it as it is.
      if (!reached.contains(id)) rework_.drawn.erase(id);
      rewritten.replaced.push_back(entry.other.posts);
      const Region box = (reached.contains(id) ? reached : changed_).find(id)->second;
      if (Status merged = MergeTile(id, &entry, box, rewritten); !merged) return merged;
    }
    for (const auto& [id, box] : reached) {
      if (!rework_.drawn.contains(id)) continue;
      if (Status merged = MergeTile(id, nullptr, box, rewritten); !merged) return merged;
    }
    rework_.drawn.clear();
    rewritten_.push_back(std::move(rewritten));
    return {};
  }

  // After the step, a tile is as it was in the old history, except within `box`.
  Status MergeTile(TileId id, const Tiles::Entry* old, const Region& box, Rewritten& rewritten) {
    ++merged_;
    tiles_.Release();
    const auto claimed = tiles_.Claim(id);
    if (!claimed) return claimed.error();
    Tiles::Slot* slot = *claimed;
    const auto before = [&](const Tiles::Entry* next) { return next ? next->other : slot->now; };
    const Tiles::Version old_before = before(slot->next_change);
    const Tiles::Version old_after = old != nullptr ? before(old->next_change) : old_before;

    auto carried = differing_.extract(id);
    auto new_before = carried ? std::move(carried.mapped()) : Copy(slot, old_before);
    auto after = new_before ? tiles_.MakeSpare() : new_before.error();
    if (!after) return after.error();
    const auto drawn = rework_.drawn.extract(id);
    const std::uint32_t* old_posts = tiles_.OrBase(id.layer, old_after.posts);
    std::copy_n(old_posts, kWorldTilePosts, after->get());
    CopyBox(box, tiles_.OrBase(id.layer, (drawn ? drawn.mapped().posts : new_before->posts).get()),
            after->get());
    const std::uint64_t hash = tiles_.HashOf(id, after->get());

    if (hash != new_before->hash) {
      const Region written = (old ? old->box : Region{}) | (drawn ? drawn.mapped().box : Region{});
      rewritten.journal.push_back({slot, {new_before->posts.get(), new_before->hash}, written});
      rewritten.fresh.push_back(std::move(new_before->posts));
    }
    changed_.erase(id);
    if (hash == old_after.hash) return {};
    hull_ = hull_ | (changed_[id] = BoxOfDifferences(box, after->get(), old_posts));
    if (hash == 0 && !tiles_.Streams()) after->reset();
    differing_.emplace(id, Differing{slot, std::move(*after), hash});
    return {};
  }

  Result<Differing> Copy(Tiles::Slot* slot, Tiles::Version version) {
    if (version.posts == nullptr) return Differing{slot, {nullptr, {&tiles_}}, version.hash};
    auto spare = tiles_.MakeSpare();
    if (!spare) return spare.error();
    std::copy_n(version.posts, kWorldTilePosts, spare->get());
    return Differing{slot, std::move(*spare), version.hash};
  }

  Editor& editor_;
  Tiles& tiles_;
  History::iterator first_;  // Of the steps still to be passed.
  Rework rework_;
  // The tiles that differ from the old history's before that step, and where they do.
  std::map<TileId, Differing> differing_;
  Boxes changed_;
  Region hull_;
  std::vector<Rewritten> rewritten_;
  double merged_ = 0;
};

}  // namespace

Result<History::iterator> Editor::Find(EditId id) {
  const auto found = std::find_if(done.rbegin(), done.rend(),
                                  [id](const PastEdit& step) { return step.id <= id; });
  if (found != done.rend() && found->id == id) return std::prev(found.base());
  const std::string name = "edit " + std::to_string(id);
  if (found != done.rend() || id == 0 || id >= next_id || !forgotten_)
    return Error{ErrorCode::kCannotUndo, "the history has no " + name};
  return Error{ErrorCode::kCannotUndo,
               name + " is final: later edits have filled the history, or tiles were restored"};
}

Result<double> Editor::Revise(EditId id, const Edit* other, bool in_force) {
  const auto found = Find(id);
  if (!found) return found.error();
  PastEdit& step = **found;
  if (other == nullptr && step.in_force == in_force) {
    return Error{ErrorCode::kCannotUndo,
                 "edit " + std::to_string(id) +
                     (in_force ? " has not been taken back" : " has been taken back already")};
  }
  if (other != nullptr && IsUndoOrRedo(*other))
    return Error{ErrorCode::kBadValue, "an undo or a redo cannot stand in for an edit"};

  const Result<Edit> edit = other != nullptr ? *other : DecodeEdit(step.record);
  if (!edit) return edit.error();
  const Result<Estimate> estimate = in_force ? Admit(*edit) : Estimate(*edit, spec, 0);
  if (!estimate) return estimate.error();
  WorldSpec named = spec;
  if (Status room = NameLayers(edit->brush, named); !room) return room.error();
  std::vector<std::uint8_t> record = EncodeEdit(*edit);

  double work = 0;
  const Status revised = Beneath([&] {
    Revision revision(*this, *found);
    const Pass pass{*edit, *estimate};
    Status walked = revision.Walk(in_force ? &pass : nullptr);
    if (!walked) return walked;
    history_bytes_ += revision.Keep() + record.size() - step.record.size();
    work = revision.Work();
    step.record.swap(record);
    step.in_force = in_force;
    if (in_force) step.around = PostsAround(*estimate);
    spec.layers.swap(named.layers);
    Discard(undone);
    return walked;
  });
  if (!revised) return revised.error();
  TrimHistory(options.undo_bytes);
  return work;
}

}  // namespace tsbm::detail
