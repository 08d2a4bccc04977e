// Gathers the free pages into one run, a few moves at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "tsbm/pages/first_fit/detail/policy.h"

namespace tsbm::detail {

/// Four passes take turns until none moves anything. No single move shortens the largest free run.
///
/// - *Trim* moves the highest allocation to a lower place, for as long as there is one.
/// - *Sweep* goes up the heap and moves each allocation to the lowest place, so that the holes
///   travel upward and merge.
/// - *Widen* moves the neighbours of the largest run to other holes, higher or lower.
/// - *Descend* moves the allocation below the largest run to that run's top, again and again. The
///   run travels down and takes in holes too small for any allocation. A sweep then brings it back.
///
/// The moves come to an end, because the first two passes lower an allocation or lengthen the
/// largest run with each move, and the last two lengthen it.
enum class DefragPass : std::uint8_t { kTrim, kSweep, kWiden, kDescend };

/// Where the next call goes on. Only a move changes it.
struct DefragState {
  DefragPass pass = DefragPass::kTrim;
  std::uint64_t page = kNowhere;  ///< How far a sweep has come, or where a descent ends.
};

/// One call of Defragment: a part of one pass, in which no two copies touch the same page.
template <typename AlignmentOf, typename Moved>
class DefragStep {
 public:
  TSBM_ISA DefragStep(FirstFit& heap, DefragState& state, std::uint64_t budget,
                      AlignmentOf& alignment_of, Moved& moved)
      : heap_(heap), state_(state), budget_(budget), alignment_of_(alignment_of), moved_(moved) {}

  /// Finishes the pass that is under way, and then tries each afresh. Returns the pages moved.
  TSBM_ISA std::uint64_t Run() {
    const DefragState last = state_;
    for (int turn = 0; turn <= 4 && spent_ == 0; ++turn) {
      const bool resumes = turn == 0 && last.page < heap_.Pages();
      next_.pass = static_cast<DefragPass>((static_cast<int>(last.pass) + turn) % 4);
      if (next_.pass == DefragPass::kTrim) Trim();
      if (next_.pass == DefragPass::kSweep) Sweep(resumes ? last.page : SweepStart());
      if (next_.pass == DefragPass::kWiden) Widen();
      if (next_.pass == DefragPass::kDescend && IsScattered()) {
        Descend(resumes ? last.page : DescentEnd());
      }
    }
    // The holes that a sweep passes over may be the only ones that anything fits.
    if (spent_ == 0 && heap_.LargestFreeRun() < heap_.FreePages() / 16) {
      next_.pass = DefragPass::kSweep;
      Sweep(0);
    }
    return spent_;
  }

 private:
  /// How many holes that are long enough, but may be misaligned, are tried for an aligned run.
  static constexpr std::size_t kTightTries = 8;

  struct Allocation : PageRun {
    std::uint64_t alignment = 0;  ///< 0 if it is pinned, is over the budget, or does not exist.
  };

  TSBM_ISA void Trim() {
    while (Lower(Before(Map().BeginOfFree(heap_.Pages())), kTightTries)) continue;
  }

  // It tries no tight places. Which of those are tried changes as holes fill, so that each sweep
  // would leave a little for another to do.
  TSBM_ISA void Sweep(std::uint64_t page) {
    if (page >= heap_.Pages()) return;
    for (page = Map().FreeFrom(page); page < heap_.Pages() && !ended_;) {
      const Allocation run = At(Map().EndOfFree(page));
      next_.page = run.begin;
      const bool follows_largest =
          run.begin - Map().BeginOfFree(run.begin) == heap_.LargestFreeRun();
      if (!Lower(run, 0) && follows_largest) Evict(run, Map().FreeAround(run.begin));
      page = run.end;
    }
  }

  TSBM_ISA void Widen() {
    while (IsScattered()) {
      const PageRun largest = Largest();
      if (!Evict(At(largest.end), largest) && !Evict(Before(largest.begin), largest)) return;
    }
  }

  TSBM_ISA void Descend(std::uint64_t end) {
    next_.page = end;
    for (PageRun largest = Largest(); largest.begin > end; largest = Largest()) {
      const Allocation run = Before(largest.begin);
      if (!Move(run, TopOf(largest, run))) return;
    }
  }

  /// Whether over a tenth of the free pages lie outside the largest run.
  TSBM_ISA bool IsScattered() const {
    return heap_.FreePages() - heap_.LargestFreeRun() > heap_.FreePages() / 10;
  }

  /// To save copying, a sweep leaves the lowest sixteenth of the free pages where they are.
  TSBM_ISA std::uint64_t SweepStart() const {
    const std::uint64_t largest = Largest().begin;
    if (!IsScattered()) return largest;
    std::uint64_t passed = 0;
    for (std::uint64_t page = Map().FirstFree(); page < largest;) {
      const std::uint64_t end = Map().EndOfFree(page);
      passed += end - page;
      if (passed > heap_.FreePages() / 16) return page;
      page = Map().FreeFrom(end);
    }
    return largest;
  }

  /// Works out a descent without making it. Gives the page where the largest run would then begin,
  /// or kNowhere if it would gain less than a sixteenth of the free pages.
  TSBM_ISA std::uint64_t DescentEnd() const {
    const std::uint64_t sixteenth = heap_.FreePages() / 16;
    PageRun best = Largest();
    for (PageRun hole = best; heap_.FreePages() - best.Length() > sixteenth;) {
      const Allocation run = Before(hole.begin);
      const std::uint64_t to = TopOf(hole, run);
      if (to == kNowhere) break;
      hole = {Map().BeginOfFree(run.begin), to};
      if (hole.Length() < best.Length()) break;
      if (hole.Length() > best.Length()) best = hole;
    }
    return best.Length() - heap_.LargestFreeRun() > sixteenth ? best.begin : kNowhere;
  }

  /// Moves an allocation to a lower place: the lowest, or else the lowest outside the largest run.
  TSBM_ISA bool Lower(const Allocation& run, std::size_t tries) {
    std::uint64_t to = Place(run, tries, {});
    if (to >= run.begin) return false;
    if (Move(run, to)) return true;
    to = Place(run, tries, Largest());
    return to < run.begin && Move(run, to);
  }

  /// Moves a neighbour of a free run to any other hole.
  TSBM_ISA bool Evict(const Allocation& run, PageRun hole) {
    return Move(run, Place(run, kTightTries, hole));
  }

  /// A low place for an allocation outside `avoid`, or kNowhere. An exact aligned search could step
  /// over every hole. So this tries the first few that are long enough, and then takes the lower of
  /// the first that fits at any alignment and the one just below the allocation.
  TSBM_ISA std::uint64_t Place(const Allocation& run, std::size_t tries, PageRun avoid) {
    if (run.alignment == 0 || ended_) return kNowhere;
    // Holes are hidden from the search by reserving them for a moment.
    std::array<std::uint64_t, kTightTries + 1> hidden{};
    std::size_t count = 0;
    const auto hide = [&](PageRun hole) {
      if (hole.Length() != 0 && heap_.Reserve(hole)) hidden[count++] = hole.begin;
    };
    const auto fits = [&](PageRun hole) { return Room(hole, run.alignment) >= run.Length(); };
    hide(avoid);
    PageRun hole{};
    for (; tries > 0 && !fits(hole); --tries) {
      hide(hole);
      hole = FirstHole(run.Length());
    }
    if (!fits(hole)) {
      hole = FirstHole(run.Length() + run.alignment - 1);
      const PageRun below{Map().BeginOfFree(run.begin), run.begin};
      if (below.begin < hole.begin && fits(below)) hole = below;
    }
    while (count > 0) heap_.Free(hidden[--count]);
    return fits(hole) ? AlignUp(hole.begin, run.alignment) : kNowhere;
  }

  /// The highest place for an allocation in a hole, or kNowhere.
  TSBM_ISA static std::uint64_t TopOf(PageRun hole, const Allocation& run) {
    if (run.alignment == 0 || Room(hole, run.alignment) < run.Length()) return kNowhere;
    return AlignDown(hole.end - run.Length(), run.alignment);
  }

  /// Refuses a move that shortens the largest run. One that must wait for the next call, because of
  /// the budget or of an earlier copy, ends this call.
  TSBM_ISA bool Move(PageRun from, std::uint64_t to) {
    if (to == kNowhere) return false;
    const PageRun target{to, to + from.Length()};
    const bool reads_a_target = from.begin < untouched_.begin || from.end > untouched_.end;
    const bool writes_a_source = target.begin < sources_.end && target.end > sources_.begin;
    ended_ |= from.Length() > budget_ - spent_ || reads_a_target || writes_a_source;
    if (ended_) return false;

    const std::uint64_t largest = heap_.LargestFreeRun();
    Exchange(from, target);
    if (heap_.LargestFreeRun() < largest) {
      Exchange(target, from);
      return false;
    }
    spent_ += from.Length();
    sources_ = {(std::min)(sources_.begin, from.begin), (std::max)(sources_.end, from.end)};
    if (to < from.begin) untouched_.begin = (std::max)(untouched_.begin, target.end);
    if (to > from.begin) untouched_.end = (std::min)(untouched_.end, to);
    state_ = next_;
    moved_(from.begin, to, from.Length());
    return true;
  }

  TSBM_ISA void Exchange(PageRun used, PageRun unused) {
    [[maybe_unused]] const bool was_free = heap_.Reserve(unused);
    assert(was_free);
    heap_.Free(used.begin);
  }

  TSBM_ISA const PageMap& Map() const { return heap_.Map(); }
  TSBM_ISA PageRun Largest() const { return FirstHole(heap_.LargestFreeRun()); }
  /// The lowest free run of this length or more; or an empty one at the end of the heap.
  TSBM_ISA PageRun FirstHole(std::uint64_t length) const {
    if (length > heap_.LargestFreeRun()) return {heap_.Pages(), heap_.Pages()};
    const std::uint64_t first = heap_.LowestPlace(length);
    return {first, Map().EndOfFree(first)};
  }

  // The allocation that starts at a page, and the one that ends at it.
  TSBM_ISA Allocation At(std::uint64_t first) const {
    if (first == heap_.Pages()) return {{first, first}};
    return WithAlignment({first, Map().EndOfAllocation(first)});
  }
  TSBM_ISA Allocation Before(std::uint64_t end) const {
    return end == 0 ? Allocation{} : WithAlignment({Map().BeginOfAllocation(end), end});
  }
  TSBM_ISA Allocation WithAlignment(PageRun run) const {
    if (run.Length() > budget_) return {run};
    const auto alignment = static_cast<std::uint64_t>(alignment_of_(run.begin));
    return {run, (std::min)(alignment, heap_.Pages() + 1)};
  }

  FirstFit& heap_;
  DefragState& state_;
  const std::uint64_t budget_;
  AlignmentOf& alignment_of_;
  Moved& moved_;
  DefragState next_{};  // The state after the next move.
  std::uint64_t spent_ = 0;
  bool ended_ = false;
  PageRun sources_{kNowhere, 0};    // Covers every page that this call has moved from.
  PageRun untouched_{0, kNowhere};  // Holds no page that this call has moved to.
};

}  // namespace tsbm::detail
