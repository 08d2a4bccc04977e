// First fit as the defragmenter sees it.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "tsbm/pages/detail/defragmenter.h"
#include "tsbm/pages/first_fit/detail/first_fit.h"

namespace tsbm::detail {

/// DefragStep says what each call does. First fit finds any page, so no Extent needs its node.
class FirstFitView {
 public:
  TSBM_ISA explicit FirstFitView(FirstFit& heap) : heap_(heap) {}

  TSBM_ISA std::uint64_t FreePages() const { return heap_.FreePages(); }
  TSBM_ISA std::uint64_t LargestLength() const { return heap_.LargestFreeRun(); }
  TSBM_ISA Extent Largest() const { return FirstHole(LargestLength()); }
  TSBM_ISA Extent End() const { return {{heap_.Pages(), heap_.Pages()}}; }
  TSBM_ISA static std::uint64_t IdOf(Extent run) { return run.begin; }

  TSBM_ISA Extent HoleFrom(std::uint64_t page, std::uint64_t /*node*/) const {
    page = heap_.FreeFrom(page);
    return page < heap_.Pages() ? Extent{{page, heap_.EndOfFree(page)}} : End();
  }
  TSBM_ISA Extent RunAfter(Extent extent) const {
    const std::uint64_t first = heap_.EndOfFree(extent.end);
    return first == heap_.Pages() ? End() : Extent{heap_.AllocationAt(first)};
  }
  TSBM_ISA Extent RunBefore(Extent hole) const {
    return {{heap_.BeginOfAllocation(hole.begin), hole.begin}};
  }
  TSBM_ISA Extent HoleBefore(Extent run) const {
    return {{heap_.BeginOfFree(run.begin), run.begin}};
  }

  /// An exact aligned search could step over every hole. So this tries the first few that are long
  /// enough, and then takes the lower of the first that fits at any alignment and the one just
  /// below the allocation.
  TSBM_ISA Extent HoleFor(const Movable& run, HoleSearch search) {
    // Holes are hidden from the search by reserving them for a moment.
    std::array<std::uint64_t, kTightTries + 1> hidden{};
    std::size_t count = 0;
    const auto hide = [&](PageRun hole) {
      if (hole.Length() != 0 && heap_.Reserve(hole)) hidden[count++] = hole.begin;
    };
    hide(search.avoid);
    Extent hole{};
    for (std::size_t tries = search.tight ? kTightTries : 0; tries > 0 && !run.Fits(hole);
         --tries) {
      hide(hole);
      hole = FirstHole(run.Length());
    }
    if (!run.Fits(hole)) {
      hole = FirstHole(run.Length() + run.alignment - 1);
      const Extent below = HoleBefore(run);
      if (below.begin < hole.begin && run.Fits(below)) hole = below;
    }
    while (count > 0) heap_.Free(hidden[--count]);
    return hole;
  }

  TSBM_ISA bool Move(Extent run, Extent /*hole*/, PageRun target, std::uint64_t least) {
    Exchange(run, target);
    if (LargestLength() >= least) return true;
    Exchange(target, run);
    return false;
  }

 private:
  /// The lowest free run of this length or more; or an empty one at the end of the heap.
  TSBM_ISA Extent FirstHole(std::uint64_t length) const {
    if (length > LargestLength()) return End();
    const std::uint64_t first = heap_.LowestPlace(length);
    return {{first, heap_.EndOfFree(first)}};
  }

  TSBM_ISA void Exchange(PageRun used, PageRun unused) {
    [[maybe_unused]] const bool was_free = heap_.Reserve(unused);
    assert(was_free);
    heap_.Free(used.begin);
  }

  FirstFit& heap_;
};

}  // namespace tsbm::detail
