// What must hold for any list of edits, whether it was read from text or from bytes.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <span>
#include <vector>

#include "tsbm/terrain/edit/records.h"
#include "tsbm/terrain/edit_formats.h"
#include "tsbm/terrain/replay.h"

namespace tsbm::fuzz {

inline void Require(bool holds) {
  if (!holds) std::abort();
}

/// With a length and a checksum that are right, which a fuzzer would never hit on.
inline std::vector<std::uint8_t> Framed(std::span<const std::uint8_t> body) {
  return detail::RecordWriter{{body.begin(), body.end()}}.Record();
}

/// The world that takes the cheap edits one by one must be what a replay of them gives, over the
/// whole and over a window, and what their text gives.
inline void CheckEdits(const EditList& list, const BrushMaskRegistry& masks) {
  const auto decoded = DecodeLog(EncodeLog(list));
  Require(decoded && !decoded->damage && decoded->list == list);

  // Large bounds stay as they are, to try their limits, and the cost keeps the edits small.
  EditList taken{list.spec};
  if (taken.spec.bounds.cols == 0) taken.spec.bounds = {-5, -70, 90, 140};
  const Region bounds = taken.spec.bounds;
  auto world = World::Make(taken.spec, masks, {.most_work = 200'000});
  Require(static_cast<bool>(world));
  Region window{bounds.col0, bounds.row0, 1, 1};
  for (const Edit& edit :
       std::span(list.edits).first(std::min<std::size_t>(list.edits.size(), 12))) {
    const std::uint64_t before = world->Hash();
    if (!world->Apply(edit)) {
      Require(world->Hash() == before && world->TakeChanges().empty());
      continue;
    }
    taken.edits.push_back(edit);
    const Region promised = CostOf(edit, taken.spec)->bounds;
    for (const auto& [layer, posts] : world->TakeChanges()) {
      Require(edit.points.empty() || promised.Contains(posts));
      window = {posts.col0, posts.row0, (posts.cols + 1) / 2, (posts.rows + 1) / 2};
    }
  }

  const auto hash_of = [&](const EditList& edits, const Region& region) {
    return (*(*Replay::Make(edits, masks)).Window(region)).world.Hash();
  };
  Require(hash_of(taken, window) == *world->Hash(window));
  const auto text = WriteEdits(taken);
  Require(text ? hash_of(*ParseEdits(*text), bounds) == world->Hash()
               : text.error().code == ErrorCode::kBadText);
}

}  // namespace tsbm::fuzz
