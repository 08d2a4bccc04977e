// Gathers the free pages into one run, a few moves at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tsbm/pages/mip_field.h"

namespace tsbm::detail {

/// An allocation or a hole.
struct Extent : PageRun {
  std::uint64_t node = 0;  ///< By which an allocator that cannot look up a page finds it again.
};

struct Movable : Extent {
  std::uint64_t alignment = 0;  ///< 0 if it is pinned, is over the budget, or does not exist.

  TSBM_ISA constexpr bool Fits(PageRun hole) const {
    return alignment != 0 && Room(hole, alignment) >= Length();
  }
};

/// How many holes that are long enough, but may be misaligned, a tight search tries.
inline constexpr std::size_t kTightTries = 8;

struct HoleSearch {
  bool lower;  ///< Whether only a hole below the allocation is of use.
  bool tight;
  PageRun avoid{};
};

/// Four passes take turns until none moves anything. Only one kind of move may shorten the largest
/// free run: the allocation above it slides to its bottom, and leaves some padding. Without that,
/// one aligned allocation could keep the run from ever reaching the top.
///
/// - *Trim* moves the highest allocation to a lower place, for as long as there is one.
/// - *Sweep* goes up the heap and moves each allocation to a lower place, so that the holes
///   travel upward and merge.
/// - *Widen* moves the neighbours of the largest run to other holes, higher or lower.
/// - *Descend* moves the allocation below the largest run to that run's top, again and again. The
///   run travels down and takes in holes too small for any allocation. A sweep then brings it back.
///
/// The moves come to an end. A slide leaves the run within a sixteenth of the free pages of the
/// longest it has been. An allocation goes up only on the way to a run that is longer still, so a
/// descent is never given up half way. Every other move lowers one.
enum class DefragPass : std::uint8_t { kTrim, kSweep, kWiden, kDescend };

/// Where the next call goes on. Only a move changes it.
struct DefragState {
  DefragPass pass = DefragPass::kTrim;
  std::uint64_t page = kNowhere;  ///< How far a sweep has come, or where a descent ends.
  std::uint64_t node = 0;         ///< Of the allocation that a sweep moved last.
  // The view's Stamp and LargestLength when the last sweep began.
  std::uint64_t swept_stamp = 0;
  std::uint64_t swept_largest = 0;
  std::uint64_t longest = 0;  ///< The most that LargestLength has been,
  std::uint64_t lost = 0;     ///< and how much of that slides have given up.
};

/// One call of Defragment: a part of one pass, in which no two copies touch the same page. The heap
/// has both used and free pages, and is seen through a View, which has:
///
/// - `FreePages()`, `Largest()`, the lowest of the largest holes, and `LargestLength()`.
/// - `End()`, an empty allocation just past the last page.
/// - `HoleFrom(page, node)`, the first hole with a page from there on, or else an empty one at End.
/// - `RunAfter(extent)`, the first allocation from the end of an extent on, or else End.
/// - `RunBefore(hole)` and `HoleBefore(run)`, which touch it. The hole may be empty.
/// - `HoleFor(run, search)`, a good hole to move it to, or one that it does not fit.
/// - `Move(run, hole, target, least)`, which refuses to make the largest hole shorter than `least`.
/// - `IdOf(run)`, which both callbacks get as a last argument.
/// - `Stamp()`, which changes when the user changes the heap, if HoleFor may miss a lower hole.
template <typename View, typename AlignmentOf, typename Moved>
class DefragStep {
 public:
  TSBM_ISA DefragStep(View view, DefragState& state, std::uint64_t budget, AlignmentOf alignment_of,
                      Moved moved)
      : view_(view),
        state_(state),
        budget_(budget),
        pages_(view.End().end),
        alignment_of_(alignment_of),
        moved_(moved) {}

  /// Finishes the pass that is under way, and then tries each afresh. Returns the pages moved.
  TSBM_ISA std::uint64_t Run() {
    const DefragState last = state_;
    const std::uint64_t now = view_.LargestLength();  // The user may have changed it.
    next_.longest = std::clamp(last.longest, now, now + last.lost);
    for (int turn = 0; turn <= 4 && spent_ == 0; ++turn) {
      const bool resumes = turn == 0 && last.page < pages_;
      next_.pass = static_cast<DefragPass>((static_cast<int>(last.pass) + turn) % 4);
      next_.swept_stamp = last.swept_stamp;
      next_.swept_largest = last.swept_largest;
      if (next_.pass == DefragPass::kTrim) Trim();
      if (next_.pass == DefragPass::kSweep) {
        if (resumes) Sweep(view_.HoleFrom(last.page, last.node));
        if (!resumes && BeginSweep()) Sweep(SweepStart());
      }
      if (next_.pass == DefragPass::kWiden) Widen();
      if (next_.pass == DefragPass::kDescend && (resumes || IsScattered())) {
        Descend(resumes ? last.page : DescentEnd());
      }
    }
    // The holes that a sweep passes over may be the only ones that anything fits.
    if (spent_ == 0 && view_.LargestLength() < view_.FreePages() / 16 && BeginSweep()) {
      next_.pass = DefragPass::kSweep;
      Sweep(view_.HoleFrom(0, 0));
    }
    return spent_;
  }

 private:
  TSBM_ISA void Trim() {
    while (Lower(Before(view_.HoleBefore(view_.End())), /*tight=*/true)) continue;
  }

  /// Where a search may miss holes, every sweep finds a few more, and then slides all that lies
  /// above. So another is made only after the user's next change or a good gain, or if the largest
  /// run can go higher, as when a pin has been lifted.
  TSBM_ISA bool BeginSweep() {
    if constexpr (requires { view_.Stamp(); }) {
      const std::uint64_t good_gain = (std::min)(state_.swept_largest, view_.FreePages() / 16);
      const bool gained = view_.LargestLength() > state_.swept_largest + good_gain;
      const bool unchanged = view_.Stamp() == state_.swept_stamp && !gained;
      if (unchanged && !MaySlide(After(view_.Largest()), view_.Largest())) return false;
      next_.swept_stamp = view_.Stamp();
      next_.swept_largest = view_.LargestLength();
    }
    return true;
  }

  // It asks for no tight places. Which of those are tried changes as holes fill, so that each sweep
  // would leave a little for another to do.
  TSBM_ISA void Sweep(Extent from) {
    for (Movable run = After(from); run.begin < pages_; run = After(run)) {
      next_.page = run.begin;
      next_.node = run.node;
      const Extent hole = view_.HoleBefore(run);
      const bool follows_largest = hole.Length() == view_.LargestLength();
      if (!Lower(run, /*tight=*/false) && follows_largest && !Evict(run, hole) &&
          MaySlide(run, hole)) {
        Move(run, hole, BottomOf(hole, run), LeastAfterSlide());
      }
      if (ended_) return;
    }
  }

  TSBM_ISA void Widen() {
    while (IsScattered()) {
      const Extent largest = view_.Largest();
      if (!Evict(After(largest), largest) && !Evict(Before(largest), largest)) return;
    }
  }

  TSBM_ISA void Descend(std::uint64_t end) {
    next_.page = end;
    for (Extent largest = view_.Largest(); largest.begin > end; largest = view_.Largest()) {
      const Movable run = Before(largest);
      if (!run.Fits(largest) || !Move(run, largest, TopOf(largest, run))) return;
    }
  }

  /// Whether over a tenth of the free pages lie outside the largest run.
  TSBM_ISA bool IsScattered() const {
    return view_.FreePages() - view_.LargestLength() > view_.FreePages() / 10;
  }

  /// A run that gets shorter must keep over half of the free pages, so that it stays the largest.
  TSBM_ISA std::uint64_t LeastAfterSlide() const {
    const std::uint64_t free = view_.FreePages();
    const std::uint64_t least = (std::max)(next_.longest, free / 2 + free / 16 + 1) - free / 16;
    return (std::min)(least, view_.LargestLength());
  }
  /// Whether the allocation above the largest run may move to that run's bottom.
  TSBM_ISA bool MaySlide(const Movable& run, PageRun largest) const {
    return run.Fits(largest) &&
           view_.RunAfter(run).begin - BottomOf(largest, run) - run.Length() >= LeastAfterSlide();
  }

  /// To save copying, a sweep leaves the lowest sixteenth of the free pages where they are.
  TSBM_ISA Extent SweepStart() const {
    const Extent largest = view_.Largest();
    if (!IsScattered()) return largest;
    std::uint64_t passed = 0;
    for (Extent hole = view_.HoleFrom(0, 0); hole.begin < largest.begin;
         hole = view_.HoleFrom(hole.end, hole.node)) {
      passed += hole.Length();
      if (passed > view_.FreePages() / 16) return hole;
    }
    return largest;
  }

  /// Works out a descent without making it. Gives the page where the largest run would then begin,
  /// or kNowhere if it would gain less than a sixteenth of the free pages.
  TSBM_ISA std::uint64_t DescentEnd() {
    const std::uint64_t sixteenth = view_.FreePages() / 16;
    Extent best = view_.Largest();
    for (Extent hole = best; view_.FreePages() - best.Length() > sixteenth;) {
      const Movable run = Before(hole);
      if (!run.Fits(hole)) break;
      const std::uint64_t to = TopOf(hole, run);
      hole = view_.HoleBefore(run);
      hole.end = to;
      if (hole.Length() < best.Length()) break;
      if (hole.Length() > best.Length()) best = hole;
    }
    return best.Length() - view_.LargestLength() > sixteenth ? best.begin : kNowhere;
  }

  /// Moves an allocation to a lower place: the best, or else the best outside the largest run.
  TSBM_ISA bool Lower(const Movable& run, bool tight) {
    const auto suits = [&](Extent hole) { return run.Fits(hole) && hole.begin < run.begin; };
    Extent hole = HoleFor(run, {true, tight});
    if (!suits(hole)) return false;
    if (Move(run, hole, BottomOf(hole, run))) return true;
    hole = HoleFor(run, {true, tight, view_.Largest()});
    return suits(hole) && Move(run, hole, BottomOf(hole, run));
  }

  /// Moves a neighbour of a free run to any other hole.
  TSBM_ISA bool Evict(const Movable& run, PageRun beside) {
    const Extent hole = HoleFor(run, {false, true, beside});
    const bool progress = hole.begin < run.begin || beside.Length() + run.Length() > next_.longest;
    return run.Fits(hole) && progress && Move(run, hole, BottomOf(hole, run));
  }

  TSBM_ISA Extent HoleFor(const Movable& run, HoleSearch search) {
    return run.alignment == 0 || ended_ ? Extent{} : view_.HoleFor(run, search);
  }

  // The lowest and the highest place for an allocation in a hole that it fits.
  TSBM_ISA static std::uint64_t BottomOf(PageRun hole, const Movable& run) {
    return AlignUp(hole.begin, run.alignment);
  }
  TSBM_ISA static std::uint64_t TopOf(PageRun hole, const Movable& run) {
    return AlignDown(hole.end - run.Length(), run.alignment);
  }

  TSBM_ISA bool Move(Extent from, Extent hole, std::uint64_t to) {
    return Move(from, hole, to, view_.LargestLength());
  }
  /// Refuses a move that makes the largest run shorter than `least`. One that must wait for the
  /// next call, because of the budget or of an earlier copy, ends this call.
  TSBM_ISA bool Move(Extent from, Extent hole, std::uint64_t to, std::uint64_t least) {
    const PageRun target{to, to + from.Length()};
    const bool reads_a_target = from.begin < untouched_.begin || from.end > untouched_.end;
    const bool writes_a_source = target.begin < sources_.end && target.end > sources_.begin;
    ended_ |= from.Length() > budget_ - spent_ || reads_a_target || writes_a_source;
    const std::uint64_t id = view_.IdOf(from);
    if (ended_ || !view_.Move(from, hole, target, least)) return false;

    spent_ += from.Length();
    sources_ = {(std::min)(sources_.begin, from.begin), (std::max)(sources_.end, from.end)};
    if (to < from.begin) untouched_.begin = (std::max)(untouched_.begin, target.end);
    if (to > from.begin) untouched_.end = (std::min)(untouched_.end, to);
    next_.longest = (std::max)(next_.longest, view_.LargestLength());
    next_.lost = next_.longest - view_.LargestLength();
    state_ = next_;
    moved_(from.begin, to, from.Length(), id);
    return true;
  }

  TSBM_ISA Movable After(Extent extent) { return WithAlignment(view_.RunAfter(extent)); }
  TSBM_ISA Movable Before(Extent hole) {
    return hole.begin == 0 ? Movable{} : WithAlignment(view_.RunBefore(hole));
  }
  TSBM_ISA Movable WithAlignment(Extent run) {
    if (run.Length() == 0 || run.Length() > budget_) return {run};
    const auto alignment = static_cast<std::uint64_t>(alignment_of_(run.begin, view_.IdOf(run)));
    return {run, (std::min)(alignment, pages_ + 1)};
  }

  View view_;
  DefragState& state_;
  const std::uint64_t budget_;
  const std::uint64_t pages_;
  AlignmentOf alignment_of_;
  Moved moved_;
  DefragState next_{};  // The state after the next move.
  std::uint64_t spent_ = 0;
  bool ended_ = false;
  PageRun sources_{kNowhere, 0};    // Covers every page that this call has moved from.
  PageRun untouched_{0, kNowhere};  // Holds no page that this call has moved to.
};

}  // namespace tsbm::detail
