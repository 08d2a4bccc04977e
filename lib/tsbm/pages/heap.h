// A heap of bytes, such as a GPU's, over any of the page allocators.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "tsbm/pages/any_allocator.h"
#include "tsbm/pages/heap/detail/by_copy.h"
#include "tsbm/pages/heap/detail/records.h"

namespace tsbm {

/// The handle of an allocation. It tests false if the request was refused. The heap reads only
/// `id`, so a handle stays good when defragmenting moves its bytes; `offset` is then out of date.
struct HeapAllocation {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;  ///< As it was asked for.
  std::uint64_t id = 0;

  TSBM_ISA constexpr explicit operator bool() const { return id != 0; }
};

/// In bytes, but for `allocations`. The capacity is `used + rounding + free`.
struct HeapStats {
  std::uint64_t capacity = 0;
  std::uint64_t used = 0;      ///< The sum of the sizes asked for.
  std::uint64_t rounding = 0;  ///< Lost because each allocation takes whole pages.
  std::uint64_t free = 0;
  std::uint64_t largest_free = 0;  ///< The largest size that fits at the alignment of a page.
  std::uint64_t allocations = 0;
};

/// Hands out ranges of bytes, which it never touches, and keeps a Value of yours with each.
/// `Allocator` is GapAllocator, MipFieldAllocator, PlainAllocator or LockFreeAllocator, and every
/// call means the same on each. Whatever it refuses changes no allocation, in any build.
///
/// Const calls may run side by side, and any other needs the caller's lock. On LockFreeAllocator,
/// threads may also call Allocate, Free and Stats side by side, and look up their own allocations.
/// There, an allocation has at most kMaxLockFreeRun pages.
template <template <typename> class Allocator, typename Value = std::uint64_t,
          DynamicStorage Storage = HeapStorage>
class ByteHeap {
  static_assert(PageAllocator<Allocator<Storage>>);
  static_assert(std::is_trivially_copyable_v<Value>, "keep a pointer or an index as the value");

 public:
  /// The capacity is `bytes`, rounded down to whole pages. The heap tests false, and refuses
  /// everything, if `page_bytes` is no power of two, or the allocator cannot have that many pages.
  TSBM_ISA explicit ByteHeap(std::uint64_t bytes, std::uint64_t page_bytes = 256,
                             Storage storage = {})
      : shift_(detail::Lowest(page_bytes) % 64),
        pages_(MakePages(std::has_single_bit(page_bytes) ? bytes >> shift_ : 0, storage)),
        records_(storage),
        storage_(storage) {
    if (!records_.Prepare(pages_.NumPages())) pages_ = MakePages(0, storage);
  }
  /// Handles follow the move, and the heap moved from tests false.
  TSBM_ISA ByteHeap(ByteHeap&&) noexcept = default;
  TSBM_ISA ByteHeap& operator=(ByteHeap&&) noexcept = default;
  TSBM_ISA ~ByteHeap() = default;

  TSBM_ISA explicit operator bool() const { return pages_.NumPages() != 0; }

  /// `size` bytes at a multiple of `alignment`, which need not be a power of two. A size of 0 takes
  /// one page, and an alignment of 0 means 1. It is refused only if there is no such place, or no
  /// room to keep track of it: past 2^26 allocations, or when the storage runs out.
  [[nodiscard]] TSBM_INLINE HeapAllocation Allocate(std::uint64_t size, std::uint64_t alignment = 1,
                                                    const Value& value = Value()) {
    alignment += alignment == 0;
    // Every page has the factors of two that the page size has.
    const Record record{size, alignment >> detail::Lowest(alignment | PageBytes()), value};
    const std::uint64_t count = ((size - (size != 0)) >> shift_) + 1;
    const PageGrant got = pages_.Place(count, record.alignment, PageSearch::kAny);
    const std::uint64_t id = got ? records_.Add(pages_, got, record) : 0;
    if (id == 0) [[unlikely]]
      return {};
    return {got.first << shift_, size, id};
  }

  /// Refuses a handle that was freed, even if its bytes are in use again. It cannot tell another
  /// heap's handle from its own.
  TSBM_INLINE bool Free(const HeapAllocation& allocation) {
    return records_.Free(pages_, allocation.id);
  }
  /// Frees everything, one allocation at a time.
  TSBM_ISA void Reset() {
    ForEachAllocation([this](const HeapAllocation& allocation, const Value&) { Free(allocation); });
  }

  /// The same handle with its present offset, or a false one if it was freed.
  TSBM_ISA HeapAllocation Find(const HeapAllocation& allocation) const {
    const std::optional<std::uint64_t> first = records_.FirstOf(pages_, allocation.id);
    return first ? At(*first, allocation.id) : HeapAllocation{};
  }
  /// Null if the handle was freed. The pointer is good until the next Allocate or SetCapacity.
  TSBM_ISA Value* ValueOf(const HeapAllocation& allocation) {
    return Find(allocation) ? &records_[allocation.id].value : nullptr;
  }
  TSBM_ISA const Value* ValueOf(const HeapAllocation& allocation) const {
    return Find(allocation) ? &records_[allocation.id].value : nullptr;
  }

  /// Calls `visit(allocation, value)` for each, lowest first. It may free the one it is given, and
  /// must change nothing else.
  template <typename Visit>
  TSBM_ISA void ForEachAllocation(Visit visit) const {
    pages_.ForEachAllocation([&](std::uint64_t first, std::uint64_t, auto... handle) {
      const std::uint64_t id = records_.IdAt(first, handle...);
      visit(At(first, id), static_cast<const Value&>(records_[id].value));
    });
  }

  /// Grows or shrinks the heap at its end, to `bytes` rounded down to whole pages. Refuses no
  /// pages, more than the allocator can have, and to cut off an allocation.
  [[nodiscard]] TSBM_ISA bool SetCapacity(std::uint64_t bytes) {
    const std::uint64_t pages = bytes >> shift_;
    if (!*this || pages == 0) return false;
    if constexpr (requires { pages_.SetNumPages(pages); }) {
      return pages_.SetNumPages(pages);
    } else {
      return records_.Prepare(pages) && detail::SetPagesByCopy(pages_, pages, storage_);
    }
  }

  /// Moves allocations whose pages come to at most `budget` bytes, to gather the free bytes into
  /// one run, and returns how many bytes that was. Each call goes on from the last, and 0 means
  /// that it has finished. The largest free run gets shorter only by the padding of aligned
  /// allocations that it passes, and by at most a sixteenth of the free bytes.
  ///
  /// `moved(value, from, to)` tells of each move: copy `to.size` bytes from the offset `from` to
  /// `to.offset`. Every destination was free before the call, so its copies may run in any order.
  /// An allocation stays if `may_move(value)` is false. Neither function may use the heap.
  template <typename Moved, typename MayMove>
  TSBM_ISA std::uint64_t Defragment(std::uint64_t budget, Moved moved, MayMove may_move) {
    const auto ask = [&](std::uint64_t first, auto... handle) {
      const Record& record = records_[records_.IdAt(first, handle...)];
      return may_move(record.value) ? record.alignment : 0;
    };
    const auto tell = [&](std::uint64_t from, std::uint64_t to, std::uint64_t, auto... handle) {
      const std::uint64_t id = records_.IdAt(from, handle...);
      records_.Follow(id, to);
      moved(records_[id].value, from << shift_, At(to, id));
    };
    budget >>= shift_;
    if constexpr (requires { pages_.Defragment(budget, ask, tell); }) {
      return pages_.Defragment(budget, ask, tell) << shift_;
    } else {
      return detail::DefragmentByCopy(pages_, storage_, defrag_, budget, ask, tell) << shift_;
    }
  }
  template <typename Moved>
  TSBM_ISA std::uint64_t Defragment(std::uint64_t budget, Moved moved) {
    return Defragment(budget, moved, [](const Value&) { return true; });
  }

  TSBM_ISA std::uint64_t Capacity() const { return pages_.NumPages() << shift_; }
  TSBM_ISA std::uint64_t PageBytes() const { return std::uint64_t{1} << shift_; }
  TSBM_ISA HeapStats Stats() const {
    if (!*this) return {};
    const detail::HeapTotals totals = records_.Totals();
    // Other threads may change the heap between the two readings.
    const std::uint64_t taken = pages_.UsedPages() << shift_;
    const std::uint64_t used = (std::min)(totals.bytes, taken);
    return {.capacity = Capacity(),
            .used = used,
            .rounding = taken - used,
            .free = Capacity() - taken,
            .largest_free = pages_.LargestFreeRun() << shift_,
            .allocations = totals.allocations};
  }

  /// The allocator underneath, to measure, check or save.
  TSBM_ISA const Allocator<Storage>& Pages() const { return pages_; }

 private:
  using Record = detail::HeapRecord<Value>;

  /// First fit gets room to index the alignments that turn out to need it.
  TSBM_ISA static Allocator<Storage> MakePages(std::uint64_t pages, Storage storage) {
    const std::array<std::uint64_t, kMaxDeclaredAlignments> room{};
    return HeapPlan{pages, room}.Make<Allocator<Storage>>(storage);
  }
  TSBM_ISA HeapAllocation At(std::uint64_t first, std::uint64_t id) const {
    return {first << shift_, records_[id].size, id};
  }

  std::uint64_t shift_;
  Allocator<Storage> pages_;
  detail::HeapRecords<Allocator<Storage>, Record, Storage> records_;
  Storage storage_;
  detail::DefragState defrag_{};  // For an allocator that keeps none.
};

}  // namespace tsbm
