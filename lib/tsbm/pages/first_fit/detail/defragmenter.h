// Gathers the free pages into one run, a few moves at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "tsbm/pages/first_fit/detail/policy.h"

namespace tsbm::detail {

/// Two kinds of pass take turns, and each moves an allocation to the lowest place that fits.
///
/// - *Sinking* goes from the highest allocation down. It is cheap, but leaves the holes that are
///   smaller than everything above them.
/// - *Sweeping* goes up, if such holes have over a tenth of the free pages. Each allocation after a
///   hole moves down, so the hole travels and takes in those it meets. One that would overlap
///   itself is first *lifted* to a higher place, if there is one.
///
/// Every allocation that moves ends lower than it was, so the moves come to an end. Only a move
/// changes the state, so a step's budget can be cut to what it spent and give the same results.
struct DefragState {
  enum class Phase : std::uint8_t { kSinking, kSweeping, kLifted };

  Phase phase = Phase::kSweeping;
  std::uint64_t page = kNowhere;  ///< Where the last move came from, or was lifted to.
};

/// A part of one pass, in which no move lands on the source of another.
template <typename AlignmentOf, typename Moved>
class DefragStep {
 public:
  TSBM_ISA DefragStep(FirstFit& heap, DefragState& state, std::uint64_t budget,
                      AlignmentOf& alignment_of, Moved& moved)
      : heap_(heap), state_(state), budget_(budget), alignment_of_(alignment_of), moved_(moved) {}

  /// Returns the pages moved.
  TSBM_ISA std::uint64_t Run() {
    const auto [phase, page] = state_;
    const bool sinking = phase == Phase::kSinking;
    if (page < heap_.Pages()) {
      if (phase == Phase::kLifted) Lower(page);
      if (phase == Phase::kSweeping) Sweep(page);
      if (sinking) Sink((std::min)(Map().FreeFrom(page), heap_.Pages()));
    }
    if (spent_ == 0 && sinking) Sweep(SweepStart());
    if (spent_ == 0) Sink(heap_.Pages());
    if (spent_ == 0 && !sinking) Sweep(SweepStart());
    return spent_;
  }

 private:
  using Phase = DefragState::Phase;

  TSBM_ISA const PageMap& Map() const { return heap_.Map(); }

  /// 0 if the allocation cannot move in this step.
  TSBM_ISA std::uint64_t Alignment(PageRun run) const {
    return run.Length() > budget_ ? 0 : static_cast<std::uint64_t>(alignment_of_(run.begin));
  }

  /// Returns false, and moves nothing, if this has to wait for the next step.
  TSBM_ISA bool Move(PageRun run, std::uint64_t to, DefragState next) {
    if (run.Length() > budget_ - spent_ || to + run.Length() > lowest_source_) return false;
    [[maybe_unused]] const bool was_free = heap_.Reserve({to, to + run.Length()});
    assert(was_free);
    heap_.Free(run.begin);
    spent_ += run.Length();
    lowest_source_ = (std::min)(lowest_source_, run.begin);
    state_ = next;
    moved_(run.begin, to, run.Length());
    return true;
  }

  TSBM_ISA void Sink(std::uint64_t edge) {
    // By the power of two in an alignment: a count that fits nowhere lower.
    std::array<std::uint64_t, 64> too_many;
    too_many.fill(kNowhere);
    while (spent_ < budget_ && Map().FirstFree() < edge) {
      const std::uint64_t end = Map().BeginOfFree(edge);
      if (end == 0) return;
      edge = Map().BeginOfAllocation(end);
      const std::uint64_t alignment = Alignment({edge, end});
      if (alignment == 0 || end - edge >= too_many[Lowest(alignment)]) continue;
      const std::uint64_t to = heap_.LowestPlace(end - edge, alignment);
      if (to < edge) {
        if (!Move({edge, end}, to, {Phase::kSinking, edge})) return;
      } else if (alignment == BitAt(Lowest(alignment))) {
        too_many[Lowest(alignment)] = end - edge;
      }
    }
  }

  /// The first hole from `page` on that has an allocation after it. Past the heap if there is none.
  TSBM_ISA PageRun NextHole(std::uint64_t page) const {
    page = page < heap_.Pages() ? Map().FreeFrom(page) : page;
    return page < heap_.Pages() ? Map().FreeAround(page) : PageRun{kNowhere, kNowhere};
  }

  /// Whether an allocation could start lower, in the hole before it.
  TSBM_ISA static bool CanSlide(PageRun hole, std::uint64_t alignment) {
    return alignment != 0 && Room(hole, (std::min)(alignment, hole.end + 1)) != 0;
  }

  /// The hole to sweep from, which leaves a sixteenth of the free pages behind; or kNowhere.
  TSBM_ISA std::uint64_t SweepStart() const {
    const std::uint64_t free = heap_.FreePages();
    if (free - heap_.LargestFreeRun() <= free / 10) return kNowhere;
    std::uint64_t start = kNowhere;
    std::uint64_t scattered = 0;
    for (PageRun hole = NextHole(0); hole.end < heap_.Pages(); hole = NextHole(hole.end)) {
      if (!CanSlide(hole, alignment_of_(hole.end))) continue;
      scattered += hole.Length();
      if (scattered > free / 16) start = (std::min)(start, hole.begin);
      if (scattered > free / 10) return start;
    }
    return kNowhere;
  }

  TSBM_ISA void Sweep(std::uint64_t page) {
    for (PageRun hole = NextHole(page); hole.end < heap_.Pages() && spent_ < budget_;
         hole = NextHole(hole.end)) {
      const PageRun run{hole.end, Map().EndOfAllocation(hole.end)};
      const std::uint64_t alignment = Alignment(run);
      if (!CanSlide(hole, alignment)) continue;
      const std::uint64_t to = heap_.LowestPlace(run.Length(), alignment);
      if (to == kNowhere) continue;
      if (to > run.begin) return void(Move(run, to, {Phase::kLifted, to}));
      if (!Move(run, to, {Phase::kSweeping, run.begin})) return;
    }
  }

  /// Brings back what was lifted, unless the caller has since freed it or taken its place.
  TSBM_ISA void Lower(std::uint64_t first) {
    if (!Map().StartsAllocation(first)) return;
    const PageRun run{first, Map().EndOfAllocation(first)};
    const std::uint64_t alignment = Alignment(run);
    const std::uint64_t to = alignment == 0 ? kNowhere : heap_.LowestPlace(run.Length(), alignment);
    if (to < first) Move(run, to, {Phase::kSweeping, to});
  }

  FirstFit& heap_;
  DefragState& state_;
  const std::uint64_t budget_;
  AlignmentOf& alignment_of_;
  Moved& moved_;
  std::uint64_t spent_ = 0;
  std::uint64_t lowest_source_ = kNowhere;
};

}  // namespace tsbm::detail
