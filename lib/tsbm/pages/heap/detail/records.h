// What a ByteHeap keeps for each allocation, and how it finds that by id and by first page.
//
// An id is a slot's number, plus kHeapSlots times a serial number, as a GapHandle is.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include "tsbm/pages/gap/allocator.h"
#include "tsbm/pages/heap/detail/by_copy.h"
#include "tsbm/pages/heap/detail/table.h"

namespace tsbm::detail {

inline constexpr std::uint64_t kHeapSlots = kMaxGapAllocations;

template <typename Value>
struct HeapRecord {
  alignas(8) std::uint64_t size;  ///< In bytes.
  std::uint64_t alignment;        ///< In pages.
  Value value;
};

struct HeapTotals {
  std::uint64_t bytes = 0;
  std::uint64_t allocations = 0;
};

/// For an allocator that names an allocation by its first page. That changes when it moves and is
/// soon used again, so each gets a slot with an id of its own, and a hash table leads to the slots.
///
/// Over the lock-free allocator, no two threads touch the same slot or bucket: there is a bucket
/// for each page and as many slots, and a second such allocator hands the slots out.
template <typename Pages, typename Record, typename Storage>
class HeapRecords {
 public:
  TSBM_ISA explicit HeapRecords(Storage storage)
      : slots_(storage), buckets_(storage), numbers_(0, storage), storage_(storage) {}
  TSBM_ISA HeapRecords(HeapRecords&&) noexcept = default;
  TSBM_ISA HeapRecords& operator=(HeapRecords&&) noexcept = default;
  TSBM_ISA ~HeapRecords() = default;

  /// Before the heap has this many pages. False if there is no room.
  TSBM_ISA bool Prepare(std::uint64_t pages) {
    if (!kShared || pages <= buckets_.size()) return true;
    const std::uint64_t slots = (std::min)(pages, kHeapSlots);
    return pages <= kMaxPages && slots_.Grow(slots) && SetPagesByCopy(numbers_, slots, storage_) &&
           buckets_.Grow(pages);
  }

  /// The id of a new allocation. If it cannot be kept, it is freed, and the id is 0.
  TSBM_INLINE std::uint64_t Add(Pages& pages, PageGrant got, const Record& record) {
    const std::uint64_t number = TakeSlot();
    if (number == kNowhere) [[unlikely]]
      return pages.Free(got.first), 0;
    Slot& slot = slots_[number];
    AtomicCell(slot.record.size).store(record.size, kRelaxed);  // Any thread's Totals reads it.
    slot.record.alignment = record.alignment;
    slot.record.value = record.value;
    File(number, got.first);
    const std::uint64_t id = (IdIn(slot).load(kRelaxed) + kHeapSlots) | number;
    IdIn(slot).store(id, kRelaxed);
    if (!kShared) totals_ = {totals_.bytes + record.size, totals_.allocations + 1};
    return id;
  }

  TSBM_INLINE bool Free(Pages& pages, std::uint64_t id) {
    if (!IsLive(id)) return false;
    const std::uint64_t number = id % kHeapSlots;
    Slot& slot = slots_[number];
    if (!kShared) slot.id += kHeapSlots;
    if (kShared && !IdIn(slot).compare_exchange_strong(id, id + kHeapSlots)) return false;
    const std::uint64_t first = slot.first;
    Unfile(number);
    if constexpr (kShared) {
      numbers_.Free(number);  // Before its pages, so that whoever gets pages finds a slot.
    } else {
      totals_ = {totals_.bytes - slot.record.size, totals_.allocations - 1};
      slot.next = std::exchange(spare_, Link(number + 1));
    }
    return pages.Free(first);
  }

  /// After a live allocation has moved.
  TSBM_ISA void Follow(std::uint64_t id, std::uint64_t first) {
    Unfile(id % kHeapSlots);
    File(id % kHeapSlots, first);
  }

  /// Of a live id.
  TSBM_ISA Record& operator[](std::uint64_t id) const { return slots_[id % kHeapSlots].record; }
  TSBM_ISA std::optional<std::uint64_t> FirstOf(const Pages& /*pages*/, std::uint64_t id) const {
    return IsLive(id) ? std::optional(slots_[id % kHeapSlots].first) : std::nullopt;
  }
  /// Of the allocation that starts here.
  TSBM_ISA std::uint64_t IdAt(std::uint64_t first) const { return slots_[LinkTo(first) - 1].id; }

  /// Threads would fight over running totals, so theirs are added up here.
  TSBM_ISA HeapTotals Totals() const {
    if (!kShared) return totals_;
    HeapTotals totals{};
    numbers_.ForEachAllocation([&](std::uint64_t number, std::uint64_t) {
      totals.bytes += AtomicCell(slots_[number].record.size).load(kRelaxed);
      ++totals.allocations;
    });
    return totals;
  }

 private:
  static constexpr bool kShared = kIsLockFree<Pages>;
  static constexpr std::memory_order kRelaxed = std::memory_order_relaxed;

  // A link is a slot's number plus 1, or 0 for none.
  struct Slot {
    alignas(8) std::uint64_t id;  ///< Its serial number is odd while it is live.
    std::uint64_t first;
    std::uint32_t next;  ///< In its bucket, or among the spare slots.
    Record record;
  };

  TSBM_INLINE static AtomicCell IdIn(Slot& slot) { return AtomicCell(slot.id); }
  TSBM_INLINE bool IsLive(std::uint64_t id) const {
    return (id & kHeapSlots) != 0 && id % kHeapSlots < slots_.size() &&
           IdIn(slots_[id % kHeapSlots]).load(kRelaxed) == id;
  }

  TSBM_INLINE std::uint32_t& BucketOf(std::uint64_t first) const {
    return buckets_[kShared ? first : (first * 0x9e3779b97f4a7c15 >> 32) * buckets_.size() >> 32];
  }
  TSBM_INLINE std::uint32_t& LinkTo(std::uint64_t first) const {
    std::uint32_t* link = &BucketOf(first);
    while (slots_[*link - 1].first != first) link = &slots_[*link - 1].next;
    return *link;
  }
  TSBM_INLINE void File(std::uint64_t number, std::uint64_t first) {
    slots_[number].first = first;
    slots_[number].next = std::exchange(BucketOf(first), Link(number + 1));
  }
  TSBM_INLINE void Unfile(std::uint64_t number) {
    LinkTo(slots_[number].first) = slots_[number].next;
  }

  /// A slot's number, or kNowhere.
  TSBM_INLINE std::uint64_t TakeSlot() {
    if constexpr (kShared) {
      // A search can miss a slot that other threads pass around, though there is one for each page.
      std::optional<std::uint64_t> number = numbers_.Allocate(1);
      while (!number && buckets_.size() <= kHeapSlots) number = numbers_.Allocate(1);
      return number.value_or(kNowhere);
    } else {
      if (spare_ == 0 && !Double()) return kNowhere;
      return std::exchange(spare_, slots_[spare_ - 1].next) - 1;
    }
  }

  /// When every slot is live.
  TSBM_NOINLINE bool Double() {
    const std::uint64_t live = slots_.size();
    const std::uint64_t slots = (std::max<std::uint64_t>)(2 * live, 64);
    ZeroedTable<std::uint32_t, Storage> buckets(storage_);
    if (slots > kHeapSlots || !buckets.Grow(2 * slots) || !slots_.Grow(slots)) return false;
    buckets_ = std::move(buckets);
    for (std::uint64_t number = 0; number < live; ++number) File(number, slots_[number].first);
    for (std::uint64_t number = slots; number-- > live;) {
      slots_[number].next = std::exchange(spare_, Link(number + 1));
    }
    return true;
  }

  ZeroedTable<Slot, Storage> slots_;
  ZeroedTable<std::uint32_t, Storage> buckets_;
  LockFreeAllocator<Storage> numbers_;  // Of the slots, where threads share them.
  Storage storage_;
  std::uint32_t spare_ = 0;
  HeapTotals totals_{};
};

/// The gap allocator's handles are already such ids, so the records just lie beside its nodes.
template <typename Record, typename Storage>
class HeapRecords<GapAllocator<Storage>, Record, Storage> {
 public:
  using Pages = GapAllocator<Storage>;

  TSBM_ISA explicit HeapRecords(Storage storage) : records_(storage) {}
  TSBM_ISA HeapRecords(HeapRecords&&) noexcept = default;
  TSBM_ISA HeapRecords& operator=(HeapRecords&&) noexcept = default;
  TSBM_ISA ~HeapRecords() = default;

  TSBM_ISA static bool Prepare(std::uint64_t /*pages*/) { return true; }
  TSBM_INLINE std::uint64_t Add(Pages& pages, PageGrant got, const Record& record) {
    if (got.id % kHeapSlots >= records_.size() && !records_.Grow(pages.MaxAllocations()))
        [[unlikely]] {
      return pages.Free(GapHandle{got.id}), 0;
    }
    (*this)[got.id] = record;
    totals_.bytes += record.size;
    ++totals_.allocations;
    return got.id;
  }
  TSBM_INLINE bool Free(Pages& pages, std::uint64_t id) {
    if (!pages.Free(GapHandle{id})) return false;
    totals_.bytes -= (*this)[id].size;
    --totals_.allocations;
    return true;
  }
  TSBM_ISA static void Follow(std::uint64_t /*id*/, std::uint64_t /*first*/) {}

  TSBM_INLINE Record& operator[](std::uint64_t id) const { return records_[id % kHeapSlots]; }
  TSBM_ISA static std::optional<std::uint64_t> FirstOf(const Pages& pages, std::uint64_t id) {
    return pages.FirstOf(GapHandle{id});
  }
  TSBM_ISA static std::uint64_t IdAt(std::uint64_t /*first*/, GapHandle handle) {
    return static_cast<std::uint64_t>(handle);
  }
  TSBM_ISA HeapTotals Totals() const { return totals_; }

 private:
  ZeroedTable<Record, Storage> records_;
  HeapTotals totals_{};
};

}  // namespace tsbm::detail
