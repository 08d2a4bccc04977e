// The gap allocator as the defragmenter sees it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tsbm/pages/detail/defragmenter.h"
#include "tsbm/pages/gap/detail/gap_heap.h"

namespace tsbm::detail {

/// DefragStep says what each call does. A hole's node is the one that owns it, and an allocation's
/// is the one below it, which stays put when the allocation moves. The heap has an allocation.
class GapView {
 public:
  TSBM_ISA GapView(GapHeap& heap, GapCells cells) : heap_(heap), cells_(cells) {
    std::uint64_t& owner = heap.Known().owner_of_largest;
    if (owner == 0) owner = heap.OwnerOfLargestGap(cells);
    largest_ = HoleOf(owner);
  }

  TSBM_ISA std::uint64_t FreePages() const { return heap_.Pages() - heap_.UsedPages(); }
  TSBM_ISA std::uint64_t LargestLength() const { return largest_.Length(); }
  TSBM_ISA Extent Largest() const { return largest_; }
  TSBM_ISA Extent End() const { return RunAbove(cells_[GapHeap::kOrigin].below); }
  TSBM_ISA std::uint64_t Stamp() const { return heap_.Stamp(); }
  TSBM_ISA std::uint64_t IdOf(Extent run) const { return cells_[cells_[run.node].above].handle; }

  /// Walks up from `node` if that is still live and below the page, and otherwise from page 0.
  TSBM_ISA Extent HoleFrom(std::uint64_t page, std::uint64_t node) const {
    if (!heap_.IsLiveNode(cells_, node) || cells_[node].end > page) node = GapHeap::kOrigin;
    while (cells_[node].limit <= page || cells_.GapOf(node) == 0) node = cells_[node].above;
    return HoleOf(node);
  }
  TSBM_ISA Extent RunAfter(Extent extent) const {
    std::uint64_t node = extent.node;
    while (cells_[node].limit < extent.end) node = cells_[node].above;
    return RunAbove(node);
  }
  TSBM_ISA Extent RunBefore(Extent hole) const { return RunAbove(cells_[hole.node].below); }
  TSBM_ISA Extent HoleBefore(Extent run) const { return HoleOf(run.node); }

  /// Size classes know nothing of addresses. So this tries a few of the shortest holes that may
  /// fit, then a few that fit at any alignment, and then the one just below the allocation.
  /// Every search is tight, since a sweep would otherwise fill none of the holes behind it.
  TSBM_ISA Extent HoleFor(const Movable& run, HoleSearch search) const {
    const auto suits = [&](Extent hole) {
      return run.Fits(hole) && hole.end != search.avoid.end &&
             (!search.lower || hole.begin < run.begin);
    };
    const SizeClasses& classes = heap_.Classes();
    const std::uint64_t padded = run.Length() + run.alignment - 1;
    for (const std::uint64_t least :
         {SizeClasses::Of(run.Length()), SizeClasses::Holding(padded)}) {
      std::uint64_t size_class = classes.MarkedFrom(least);
      std::uint64_t node = cells_[size_class].next;
      for (std::size_t tries = kTightTries; tries > 0; --tries) {
        if (suits(HoleOf(node))) return HoleOf(node);
        if (size_class == GapHeap::kLastGapClass) break;
        node = cells_[node].next;
        if (node == 0) node = cells_[size_class = classes.MarkedFrom(size_class + 1)].next;
      }
    }
    return suits(HoleBefore(run)) ? HoleBefore(run) : Extent{};
  }

  /// It keeps track of one largest hole, and guards that even if another is as long.
  TSBM_ISA bool Move(Extent run, Extent hole, PageRun target, std::uint64_t least) {
    const std::uint64_t node = cells_[run.node].above;
    Extent vacated{{HoleBefore(run).begin, HoleOf(node).end}, run.node};
    if (hole.node == run.node) vacated = {{target.end, vacated.end}, node};
    if (hole.node == node) vacated.end = target.begin;
    if (hole.node == largest_.node && vacated.Length() < least) return false;
    heap_.Relocate(cells_, node, {hole.node, target.begin});
    if (hole.node == largest_.node || vacated.Length() >= largest_.Length()) largest_ = vacated;
    heap_.Known().owner_of_largest = largest_.node;
    return true;
  }

 private:
  TSBM_ISA Extent HoleOf(std::uint64_t node) const {
    const std::uint64_t limit = cells_[node].limit;
    return {{cells_[node].end, (std::min)(limit, heap_.Pages())}, node};
  }
  TSBM_ISA Extent RunAbove(std::uint64_t node) const {
    const std::uint64_t above = cells_[node].above;
    if (above == GapHeap::kOrigin) return {{heap_.Pages(), heap_.Pages()}, node};
    return {{cells_[node].limit, cells_[above].end}, node};
  }

  GapHeap& heap_;
  GapCells cells_;
  Extent largest_{};
};

}  // namespace tsbm::detail
