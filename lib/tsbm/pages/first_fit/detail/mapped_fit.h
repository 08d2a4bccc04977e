// Address-ordered first fit on a map of every page, with free runs merged at once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "tsbm/pages/first_fit/detail/page_map.h"
#include "tsbm/pages/first_fit/detail/run_index.h"

namespace tsbm::detail {

/// The bytes that first fit may use.
struct FirstFitBytes {
  std::uint8_t* bytes;
  std::uint64_t size;
  bool all_clear;  ///< Whether those past what it needs at first are zeros too.
};

/// Keeps a PageMap and its RunIndex in step. Arguments have been checked to lie in the heap.
///
/// One free run, the *open* one, is kept out of the index, so that working through a long run, or
/// freeing into it, touches only the map. It is at first the whole heap, and then the last long
/// run to be changed twice running. It may shrink to nothing, and grow again from there.
///
/// An alignment whose searches keep stepping over misaligned runs is declared there and then, if
/// the metadata has room for its trees.
class MappedFit {
 public:
  using Alignments = std::span<const std::uint64_t>;

  TSBM_ISA static constexpr std::uint64_t Bytes(std::uint64_t pages, std::size_t alignments) {
    return kNodeBytes - 1 + IndexOffset(pages) + RunIndex::Bytes(pages, alignments);
  }

  /// A heap of no pages.
  TSBM_ISA constexpr MappedFit() = default;
  /// Over bytes that are clear as far as Bytes says.
  TSBM_ISA MappedFit(FirstFitBytes metadata, std::uint64_t pages, Alignments alignments)
      : pages_(pages) {
    LayOut(metadata, pages, alignments);
    Begin();
  }

  /// Follows the bytes to another place, which is aligned as the old one was.
  TSBM_ISA void Attach(std::uint8_t* bytes) {
    metadata_.bytes = bytes;
    map_ = PageMap(Words(bytes), Words(bytes) + PageMap::WordBytes(capacity_), capacity_);
    index_.Attach(IndexBytes(), capacity_);
  }

  /// Lays the same heap out for more pages, over more of the same bytes. The map's words come
  /// first and stay put, and the rest is made again from them.
  TSBM_ISA void Spread(std::uint64_t capacity, Alignments alignments) {
    std::fill(Words(metadata_.bytes) + PageMap::WordBytes(capacity_),
              metadata_.bytes + Bytes(capacity, alignments.size()), std::uint8_t{0});
    LayOut(metadata_, capacity, alignments);
    map_.Summarize(pages_);
    FileEveryRun();
  }

  /// Moves the end of the heap, over free pages and within the capacity.
  TSBM_ISA void SetPages(std::uint64_t pages) {
    const PageRun last = map_.FreeAround(pages_);
    assert(last.begin <= pages && pages <= capacity_);
    if (last.end != open_.end) index_.HasDeclared() ? Swap<true>(last) : Swap<false>(last);
    map_.Mark<false>({pages_, pages_ + 1});
    map_.Mark<true>({pages, pages + 1});
    free_ += pages - pages_;
    open_.end = pages_ = pages;
  }

  TSBM_ISA void Reset() {
    index_.Clear();
    map_.Clear(capacity_);
    Begin();
  }

  /// The most pages that the layout has room for; 0 if there is none.
  TSBM_ISA constexpr std::uint64_t Capacity() const { return capacity_; }
  TSBM_ISA constexpr std::uint64_t Pages() const { return pages_; }
  TSBM_ISA constexpr std::uint64_t FreePages() const { return free_; }
  TSBM_ISA constexpr std::size_t NumDeclared() const { return index_.NumDeclared(); }
  TSBM_ISA std::uint8_t* IndexBytes() const {
    return Words(metadata_.bytes) + IndexOffset(capacity_);
  }
  TSBM_ISA const PageMap& Map() const { return map_; }

  TSBM_ISA std::uint64_t LargestFreeRun() const {
    return free_ == 0 ? 0 : (std::max)({index_.Longest(), open_.Length(), std::uint64_t{1}});
  }

  /// Returns the first page, or kNowhere. The count is 1 to FreePages.
  TSBM_INLINE std::uint64_t Allocate(std::uint64_t count, std::uint64_t alignment) {
    assert(count != 0 && count <= free_);
    // Where alignments are mixed, a branch on the alignment is hard to predict, so it comes last.
    if (count >= none_before_open_ && count <= open_.Length() && alignment == 1) return Bump(count);
    if (index_.HasDeclared()) return AllocateAligned<true>(count, alignment);
    if (alignment != 1) return AllocateAligned<false>(count, alignment);
    return count == 1 ? AllocatePage() : AllocateRun(count);
  }

  /// From the first run of `count + alignment - 1` pages, which is 2 to FreePages.
  TSBM_INLINE std::uint64_t AllocatePadded(std::uint64_t count, std::uint64_t alignment) {
    assert(count != 0 && alignment > 1 && count + alignment - 1 <= free_);
    return index_.HasDeclared() ? AllocateRoomy<true>(count, alignment)
                                : AllocateRoomy<false>(count, alignment);
  }

  /// The first page of the lowest free run that holds `count`, which is 1 to LargestFreeRun.
  TSBM_ISA std::uint64_t LowestPlace(std::uint64_t count) const {
    std::uint64_t steps = 0;
    const PageRun run =
        index_.HasDeclared() ? Find<true>(count, 1, steps).run : Find<false>(count, 1, steps).run;
    return open_.begin < run.begin && open_.Length() >= count ? open_.begin : run.begin;
  }

  /// Allocates at the highest aligned place, or returns kNowhere. The count is at most Pages.
  TSBM_ISA std::uint64_t AllocateTop(std::uint64_t count, std::uint64_t alignment) {
    alignment = (std::min)(alignment, pages_ + 1);
    std::uint64_t steps = 0;
    const std::uint64_t first = HighestPlace(count, alignment, steps);
    if (first != kNowhere) Reserve({first, first + count});
    if (TakesTooManySteps(steps)) DeclareIfRoom(alignment);
    return first;
  }

  /// Allocates exactly these pages, if they are free.
  TSBM_ISA bool Reserve(PageRun wanted) {
    if (map_.FreeFrom(wanted.begin) != wanted.begin) return false;
    const PageRun run = map_.FreeAround(wanted.begin);
    if (run.end < wanted.end) return false;
    index_.HasDeclared() ? Take<true>({run}, wanted) : Take<false>({run}, wanted);
    return true;
  }

  /// Allocates pages of the open run, which is the last, and leaves the index to FileEveryRun.
  TSBM_ISA void Append(PageRun run) {
    open_.begin = run.begin;
    Bump(run.Length());
  }
  /// Adds each run but the open one to the index, which may have some of them already.
  TSBM_ISA void FileEveryRun() {
    for (std::uint64_t page = map_.FirstFree(); page < pages_;) {
      const PageRun run{page, map_.EndOfFree(page)};
      if (run.end != open_.end) index_.HasDeclared() ? File<true>(run) : File<false>(run);
      page = map_.FreeFrom(run.end);
    }
  }

  /// Counts a search that stepped over so many misaligned runs. If true, the count starts again.
  TSBM_INLINE bool TakesTooManySteps(std::uint64_t steps) {
    if ((steps | excess_steps_) == 0) return false;
    excess_steps_ = (std::max)(excess_steps_ + steps, kFairSteps) - kFairSteps;
    if (excess_steps_ <= kMostExcessSteps) [[likely]]
      return false;
    excess_steps_ = 0;
    return true;
  }

  /// Frees the allocation that starts here.
  TSBM_INLINE void Free(std::uint64_t first) {
    if (index_.HasDeclared()) return Release<true>(first);
    // A hole of one page needs no filing, but may meet an open run that has shrunk to nothing.
    if (!map_.IsWedged(first) || open_.begin - first <= 1) return Release<false>(first);
    map_.MarkPage<false>(first);
    ++free_;
    Notice({first, first + 1});
  }

  TSBM_ISA bool Validate() const {
    if (pages_ == 0) return free_ == 0;
    if (!map_.Validate(capacity_)) return false;
    std::uint64_t free = 0;
    bool met_open = false;
    PageRun run{};  // The free pages before each allocation, and before the one past the end.
    for (; run.begin <= pages_; run.begin = map_.EndOfAllocation(run.end)) {
      run.end = map_.EndOfFree(run.begin);
      if (!map_.StartsAllocation(run.end) || map_.BeginOfFree(run.end) != run.begin) return false;
      if (run.begin < open_.begin && run.Length() >= none_before_open_) return false;
      met_open |= run.begin == open_.begin && run.end == open_.end;
      free += run.Length();
    }
    return run.end == pages_ && met_open && free == free_ &&
           index_.Validate(map_, pages_, open_.end);
  }

 private:
  using Found = RunIndex::Found;

  /// Keeping up an alignment's trees costs about as much as this many steps in each search.
  static constexpr std::uint64_t kFairSteps = 8;
  /// An alignment is declared once searches have taken this many steps more than is fair.
  static constexpr std::uint64_t kMostExcessSteps = 4096;

  TSBM_ISA static constexpr std::uint64_t IndexOffset(std::uint64_t pages) {
    return AlignUp(PageMap::WordBytes(pages) + PageMap::TreeBytes(pages), kNodeBytes);
  }

  TSBM_ISA static std::uint8_t* Words(std::uint8_t* bytes) {
    return bytes + (0 - reinterpret_cast<std::uintptr_t>(bytes)) % kNodeBytes;
  }

  TSBM_ISA void LayOut(FirstFitBytes metadata, std::uint64_t capacity, Alignments alignments) {
    metadata_ = metadata;
    capacity_ = capacity;
    index_ = {};
    for (const std::uint64_t alignment : alignments) {
      if (alignment > 1) index_.Declare(alignment);
    }
    Attach(metadata.bytes);
  }

  TSBM_NOINLINE void DeclareIfRoom(std::uint64_t alignment) {
    const std::size_t declared = index_.NumDeclared();
    if (declared == RunIndex::kMaxAlignments || index_.IsDeclared(alignment)) return;
    if (Bytes(capacity_, declared + 1) > metadata_.size) return;
    if (!metadata_.all_clear) {
      std::fill(IndexBytes() + RunIndex::Bytes(capacity_, declared),
                IndexBytes() + RunIndex::Bytes(capacity_, declared + 1), std::uint8_t{0});
    }
    index_.Declare(alignment);
    FileEveryRun();
  }

  /// With the map and the index clear.
  TSBM_ISA void Begin() {
    open_ = {0, pages_};
    last_large_ = kNowhere;
    none_before_open_ = 1;
    free_ = pages_;
    map_.Mark<true>({pages_, pages_ + 1});
  }

  /// Allocates the front of the open run.
  TSBM_INLINE std::uint64_t Bump(std::uint64_t count) {
    const std::uint64_t first = open_.begin;
    open_.begin += count;
    free_ -= count;
    map_.Mark<true>({first, first + count});
    return first;
  }

  /// Finds one page by the ALL bits. If that fills its hole, the index is not concerned.
  TSBM_INLINE std::uint64_t AllocatePage() {
    const std::uint64_t page = map_.FirstFree();
    if (page == open_.begin || !map_.IsLastOfRun(page)) return AllocateFront(page);
    map_.MarkPage<true>(page);
    --free_;
    return page;
  }

  TSBM_NOINLINE std::uint64_t AllocateFront(std::uint64_t page) {
    if (page == open_.begin) {
      none_before_open_ = 1;
      return Bump(1);
    }
    Take<false>({{page, map_.EndOfFree(page)}}, {page, page + 1});
    return page;
  }

  TSBM_NOINLINE std::uint64_t AllocateRun(std::uint64_t count) {
    std::uint64_t steps = 0;
    return Place<false>(index_.Find<false>(map_, count, 1, steps), count, 1);
  }

  template <bool Declared>
  TSBM_NOINLINE std::uint64_t AllocateAligned(std::uint64_t count, std::uint64_t alignment) {
    if (alignment == 0) return kNowhere;
    alignment = (std::min)(alignment, pages_ + 1);  // Beyond this, only page 0 will do.
    std::uint64_t steps = 0;
    const Found found = Find<Declared>(count, alignment, steps);
    const std::uint64_t first = Place<Declared>(found, count, alignment);
    if (TakesTooManySteps(steps)) DeclareIfRoom(alignment);
    return first;
  }

  template <bool Declared>
  TSBM_NOINLINE std::uint64_t AllocateRoomy(std::uint64_t count, std::uint64_t alignment) {
    const std::uint64_t padded = count + alignment - 1;
    std::uint64_t steps = 0;
    Found found = index_.Find<Declared>(map_, padded, 1, steps);
    if (open_.begin <= found.run.begin) [[unlikely]] {
      if (open_.Length() >= padded) found = {open_};
      if (found.run.begin == kNowhere) return kNowhere;
    }
    const std::uint64_t first = AlignUp(found.run.begin, alignment);
    Take<Declared>(found, {first, first + count});
    return first;
  }

  /// The first free run with room, though it may pass over the open one.
  template <bool Declared>
  TSBM_INLINE Found Find(std::uint64_t count, std::uint64_t alignment, std::uint64_t& steps) const {
    return count < RunIndex::kShortest<Declared>
               ? FindPage(alignment, steps)
               : index_.Find<Declared>(map_, count, alignment, steps);
  }

  /// The first free run with an aligned page.
  TSBM_ISA Found FindPage(std::uint64_t alignment, std::uint64_t& steps) const {
    for (std::uint64_t page = map_.FirstFree(); page < pages_; ++steps) {
      const std::uint64_t aligned = AlignUp(page, alignment);
      if (aligned == page) return {map_.FreeAround(page)};
      if (aligned >= pages_) break;
      page = map_.FreeFrom(aligned);
    }
    return {};
  }

  TSBM_ISA std::uint64_t HighestPlace(std::uint64_t count, std::uint64_t alignment,
                                      std::uint64_t& steps) const {
    if (count == 1 && !index_.HasDeclared()) {
      std::uint64_t page = map_.FreeThrough(pages_ - 1);
      for (; page != kNowhere && page % alignment != 0; ++steps) {
        page = map_.FreeThrough(AlignDown(page, alignment));
      }
      return page;
    }
    PageRun run = index_.HasDeclared() ? index_.FindLast<true>(map_, count, alignment, steps)
                                       : index_.FindLast<false>(map_, count, alignment, steps);
    if (open_.end > run.end && Room(open_, alignment) >= count) run = open_;
    return run.end == 0 ? kNowhere : AlignDown(run.end - count, alignment);
  }

  /// Allocates from the run that a search found, or from the open run if that comes first.
  template <bool Declared>
  TSBM_INLINE std::uint64_t Place(Found found, std::uint64_t count, std::uint64_t alignment) {
    if (open_.begin <= found.run.begin) [[unlikely]] {
      if (alignment == 1) none_before_open_ = (std::min)(none_before_open_, count);
      if (Room(open_, alignment) >= count) found = {open_};
      if (found.run.begin == kNowhere) return kNowhere;
    }
    const std::uint64_t first = AlignUp(found.run.begin, alignment);
    Take<Declared>(found, {first, first + count});
    return first;
  }

  /// Allocates a part of a free run.
  template <bool Declared>
  TSBM_INLINE void Take(Found found, PageRun part) {
    const PageRun run = found.run;
    assert(run.begin <= part.begin && part.end <= run.end && map_.IsUsed(run.end));
    if (run.end != open_.end && IsInDemand(run, run.end - 1)) Swap<Declared>(run);
    free_ -= part.Length();
    map_.Mark<true>(part);
    if (run.end == open_.end) {
      open_.begin = part.end;
    } else {
      index_.Shrink<Declared>(map_, found, run.end - part.end, open_.end);
    }
    if (part.begin != run.begin) File<Declared>({run.begin, part.begin});
  }

  template <bool Declared>
  TSBM_INLINE void Release(std::uint64_t first) {
    const PageRun freed{first, map_.EndOfAllocation(first)};
    free_ += freed.Length();
    if (first == open_.end || freed.end == open_.begin) return JoinOpen<Declared>(freed);
    Merge<Declared>(freed);
  }

  /// Frees pages, and files them with the free runs on either side.
  template <bool Declared>
  TSBM_NOINLINE void Merge(PageRun freed) {
    const std::uint64_t first = freed.begin;
    const PageRun merged{map_.BeginOfFree(first), map_.EndOfFree(freed.end)};
    map_.Mark<false>(freed);
    if (IsInDemand(merged, first)) {
      Open<Declared>(merged);
      Forget<Declared>({freed.end, merged.end});
      return Forget<Declared>({merged.begin, first});
    }
    // The run after keeps its end, and so its place. So does a short one before, in the same word.
    const std::uint64_t least =
        Select(first / 64 == merged.end / 64, RunIndex::kLong, RunIndex::kShortest<Declared>);
    if (first - merged.begin >= least) Forget<Declared>({merged.begin, first});
    File<Declared>(merged);
  }

  /// Frees pages that touch the open run.
  template <bool Declared>
  TSBM_NOINLINE void JoinOpen(PageRun freed) {
    assert(freed.begin == open_.end || freed.end == open_.begin);
    // As in a queue or a stack, the page on their other side is mostly used.
    const bool above = freed.begin == open_.end;
    const bool walled = above ? map_.IsUsed(freed.end) : map_.FollowsUsed(freed.begin);
    above ? open_.end = freed.end : open_.begin = freed.begin;
    map_.Mark<false>(freed);
    if (!walled) Widen<Declared>(above);
  }

  /// Adds to the open run the free pages above it, or below.
  template <bool Declared>
  TSBM_NOINLINE void Widen(bool above) {
    const PageRun beyond = above ? PageRun{open_.end, map_.EndOfFree(open_.end)}
                                 : PageRun{map_.BeginOfFree(open_.begin), open_.begin};
    above ? open_.end = beyond.end : open_.begin = beyond.begin;
    if (beyond.Length() >= RunIndex::kShortest<Declared>) Forget<Declared>(beyond);
  }

  /// Whether a run is long, and was also the last long one to change. `page` is to know it by.
  TSBM_INLINE bool IsInDemand(PageRun run, std::uint64_t page) {
    return run.Length() >= RunIndex::kLong &&
           std::exchange(last_large_, page) - run.begin < run.Length();
  }

  template <bool Declared>
  TSBM_INLINE void File(PageRun run) {
    index_.Add<Declared>(run);
    Notice(run);
  }

  /// Keeps none_before_open_ true of a run that has appeared or grown.
  TSBM_INLINE void Notice(PageRun run) {
    if (run.Length() >= none_before_open_ && run.begin < open_.begin) {
      none_before_open_ = run.Length() + 1;
    }
  }

  template <bool Declared>
  TSBM_INLINE void Forget(PageRun run) {
    index_.Shrink<Declared>(map_, {run}, 0, open_.end);
  }

  /// Files the open run, and puts another in its place.
  template <bool Declared>
  TSBM_NOINLINE void Open(PageRun run) {
    index_.Add<Declared>(open_);
    open_ = run;
    none_before_open_ = kNowhere;
  }

  /// The same, for one that is filed.
  template <bool Declared>
  TSBM_NOINLINE void Swap(PageRun run) {
    Open<Declared>(run);
    Forget<Declared>(run);
  }

  std::uint64_t pages_ = 0;
  PageRun open_{};
  std::uint64_t last_large_ = kNowhere;  // A page of the long run that last changed.
  std::uint64_t none_before_open_ = 1;   // No run before the open one is this long, or longer.
  std::uint64_t free_ = 0;
  RunIndex index_;
  PageMap map_;
  std::uint64_t excess_steps_ = 0;
  std::uint64_t capacity_ = 0;
  FirstFitBytes metadata_{};
};

}  // namespace tsbm::detail
