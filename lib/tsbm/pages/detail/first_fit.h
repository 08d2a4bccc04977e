// The policy: address-ordered first fit, with free runs merged at once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "tsbm/pages/detail/bits.h"
#include "tsbm/pages/detail/page_map.h"
#include "tsbm/pages/detail/run_index.h"

namespace tsbm::detail {

/// Keeps a PageMap and its RunIndex in step. Arguments have been checked to lie in the heap.
///
/// One free run, the *open* one, is kept out of the index, so that working through a large run, or
/// freeing into it, touches only the map. It is at first the whole heap, and then the large run
/// that was last changed. It may shrink to nothing, and grow again from there.
class FirstFit {
 public:
  static constexpr std::uint64_t Bytes(std::uint64_t pages, std::size_t alignments) {
    return kNodeBytes - 1 + RunIndex::Bytes(pages, alignments) + PageMap::Bytes(pages);
  }

  /// A heap of no pages.
  constexpr FirstFit() = default;
  /// Over clear bytes.
  constexpr FirstFit(std::uint8_t* bytes, std::uint64_t pages,
                     std::span<const std::uint64_t> alignments)
      : pages_(pages),
        free_(pages),
        open_{0, pages},
        index_(Aligned(bytes), pages, alignments),
        map_(Aligned(bytes) + RunIndex::Bytes(pages, alignments.size()), pages) {}

  constexpr std::uint64_t Pages() const { return pages_; }
  constexpr std::uint64_t FreePages() const { return free_; }
  const PageMap& Map() const { return map_; }

  std::uint64_t LargestFreeRun() const {
    return free_ == 0 ? 0 : (std::max)({index_.Longest(), open_.Length(), std::uint64_t{1}});
  }

  /// Returns the first page, or kNowhere. The count is 1 to FreePages.
  TSBM_INLINE std::uint64_t Allocate(std::uint64_t count, std::uint64_t alignment) {
    if (index_.HasDeclared()) return AllocateAligned<true>(count, alignment);
    if (alignment != 1) return AllocateAligned<false>(count, alignment);
    if (count >= none_before_open_ && count <= open_.Length()) return Bump(count);
    return count == 1 ? AllocatePage() : AllocateRun(count);
  }

  /// Allocates exactly these pages, if they are free.
  bool Reserve(Run wanted) {
    if (map_.FreeFrom(wanted.begin) != wanted.begin) return false;
    const Run run = map_.FreeAround(wanted.begin);
    if (run.end < wanted.end) return false;
    Take<true>(run, wanted);
    return true;
  }

  /// Frees the allocation that starts here.
  TSBM_INLINE void Free(std::uint64_t first) {
    if (index_.HasDeclared()) return Release<true>(first);
    if (!map_.IsWedged(first) || open_.begin - first <= 1) return Release<false>(first);
    map_.MarkPage<false>(first);
    ++free_;
    Filed({first, first + 1});
  }

 private:
  /// The length from which a run takes over as the open one.
  static constexpr std::uint64_t kLarge = 1024;

  static constexpr std::uint8_t* Aligned(std::uint8_t* bytes) {
    if (std::is_constant_evaluated()) return bytes;
    return bytes + (0 - reinterpret_cast<std::uintptr_t>(bytes)) % kNodeBytes;
  }

  TSBM_NOINLINE std::uint64_t Bump(std::uint64_t count) {
    const std::uint64_t first = open_.begin;
    open_.begin += count;
    free_ -= count;
    map_.Mark<true>({first, first + count});
    return first;
  }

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
    Take<false>({page, map_.EndOfFree(page)}, {page, page + 1});
    return page;
  }

  TSBM_NOINLINE std::uint64_t AllocateRun(std::uint64_t count) {
    return Place<false>(index_.Find(map_, count, 1), count, 1);
  }

  template <bool Declared>
  TSBM_NOINLINE std::uint64_t AllocateAligned(std::uint64_t count, std::uint64_t alignment) {
    const bool unfiled = count == 1 && index_.TreeFor(alignment) == 0;
    const Run run = unfiled ? FindPage(alignment) : index_.Find(map_, count, alignment);
    return Place<Declared>(run, count, alignment);
  }

  /// The first free run with an aligned page, or kNoRun.
  Run FindPage(std::uint64_t alignment) const {
    for (std::uint64_t page = map_.FirstFree(); page < pages_;) {
      const std::uint64_t aligned = AlignUp(page, alignment);
      if (aligned == page) return map_.FreeAround(page);
      if (aligned >= pages_) break;
      page = map_.FreeFrom(aligned);
    }
    return RunIndex::kNoRun;
  }

  /// Allocates from the run that a search found, or from the open run if that comes first.
  template <bool Declared>
  TSBM_INLINE std::uint64_t Place(Run run, std::uint64_t count, std::uint64_t alignment) {
    if (open_.begin <= run.begin) {
      if (alignment == 1) none_before_open_ = (std::min)(none_before_open_, count);
      if (Room(open_, alignment) >= count) run = open_;
      if (run.begin == kNowhere) return kNowhere;
    }
    const std::uint64_t first = AlignUp(run.begin, alignment);
    Take<Declared>(run, {first, first + count});
    return first;
  }

  /// Allocates a part of a free run.
  template <bool Declared>
  TSBM_INLINE void Take(Run run, Run part) {
    if (run.Length() >= kLarge && run.end != open_.end) [[unlikely]] {
      Open(run);
      Forget(run);
    }
    free_ -= part.Length();
    map_.Mark<true>(part);
    if (run.end == open_.end) {
      open_.begin = part.end;
    } else {
      index_.Shrink<Declared>(map_, run, run.end - part.end, open_.end);
    }
    if (part.begin != run.begin) File<Declared>({run.begin, part.begin});
  }

  template <bool Declared>
  TSBM_NOINLINE void Release(std::uint64_t first) {
    const std::uint64_t end = map_.EndOfAllocation(first);
    const bool follows_open = first == open_.end;
    const bool precedes_open = end == open_.begin;
    const Run merged{follows_open ? open_.begin : map_.BeginOfFree(first),
                     precedes_open ? open_.end : map_.EndOfFree(end)};
    free_ += end - first;
    map_.Mark<false>({first, end});
    if (follows_open || precedes_open) {
      open_ = merged;
    } else if (merged.Length() >= kLarge) {
      Open(merged);
    } else {
      if (first - merged.begin > (Declared ? 0 : 1)) {
        index_.Shrink<Declared>(map_, {merged.begin, first}, 0, open_.end);
      }
      return File<Declared>(merged);
    }
    if (!follows_open && merged.begin != first) Forget({merged.begin, first});
    if (!precedes_open && merged.end != end) Forget({end, merged.end});
  }

  template <bool Declared>
  TSBM_INLINE void File(Run run) {
    index_.Add<Declared>(run);
    Filed(run);
  }

  TSBM_INLINE void Filed(Run run) {
    const std::uint64_t too_long = Select(run.begin < open_.begin, run.Length() + 1, 0);
    none_before_open_ = (std::max)(none_before_open_, too_long);
  }

  TSBM_NOINLINE void Forget(Run run) { index_.Shrink<true>(map_, run, 0, open_.end); }

  /// Files the open run, and puts another in its place.
  TSBM_NOINLINE void Open(Run run) {
    index_.Add<true>(open_);
    open_ = run;
    none_before_open_ = kNowhere;
  }

  std::uint64_t pages_ = 0;
  std::uint64_t free_ = 0;
  Run open_;
  std::uint64_t none_before_open_ = 1;  // No run before the open one is this long, or longer.
  RunIndex index_;
  PageMap map_;
};

}  // namespace tsbm::detail
