#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "tsbm/pages/lock_free/detail/word_heap.h"
#include "tsbm/pages/page_allocator.h"
#include "tsbm/pages/storage.h"

namespace tsbm {

inline constexpr std::uint64_t kMaxLockFreeRun = detail::WordHeap::kMaxRun;  ///< 32 pages.

/// Hands out short runs of pages to any number of threads, none of which ever waits for another.
/// What a thread wrote to its pages before it freed them is visible to whichever gets them next.
/// It takes no memory after construction, and whatever it refuses changes no page, in any build.
/// All calls may run side by side, but for moves and Validate.
template <typename Storage>
class LockFreeAllocator {
  static_assert(detail::AtomicCell::is_always_lock_free, "this needs 64-bit atomics");

 public:
  using Handle = std::uint64_t;

  /// The size of the buffer that BufferStorage needs; 0 for no pages, or more than 2^32.
  TSBM_ISA static constexpr std::uint64_t StorageBytes(std::uint64_t pages) {
    return detail::WordHeap::Bytes(pages, 0);
  }

  /// All pages start free. If StorageBytes is 0 or more than the storage holds, there are no pages
  /// and it tests false.
  TSBM_ISA constexpr explicit LockFreeAllocator(std::uint64_t pages, Storage storage = {})
      : block_(storage, StorageBytes(pages)), heap_(block_ ? pages : 0) {}
  /// `other` is left with no pages.
  TSBM_ISA LockFreeAllocator(LockFreeAllocator&& other) noexcept
      : block_(std::move(other.block_)), heap_(std::exchange(other.heap_, detail::WordHeap(0))) {}
  TSBM_ISA LockFreeAllocator& operator=(LockFreeAllocator&& other) noexcept {
    block_ = std::move(other.block_);
    heap_ = std::exchange(other.heap_, detail::WordHeap(0));
    return *this;
  }
  TSBM_ISA ~LockFreeAllocator() = default;

  TSBM_ISA constexpr explicit operator bool() const { return NumPages() != 0; }

  /// The first page of exactly `count`, at a multiple of `alignment`. A run never crosses a
  /// multiple of 32 pages. Nothing if either is 0, or if no such place stayed free during the call.
  [[nodiscard]] TSBM_INLINE std::optional<std::uint64_t> Allocate(std::uint64_t count,
                                                                  std::uint64_t alignment = 1) {
    const std::uint64_t first = heap_.Allocate(block_.data(), {count, alignment});
    return first == detail::kNowhere ? std::nullopt : std::optional(first);
  }

  /// Allocate, as a PageAllocator.
  [[nodiscard]] TSBM_INLINE PageGrant Place(std::uint64_t count, std::uint64_t alignment,
                                            PageSearch search) {
    if (search == PageSearch::kTop || count > kMaxLockFreeRun)
      return {.refusal = PageRefusal::kUnsupported};
    return PageGrant::At(Allocate(count, alignment));
  }

  /// Allocates `count` pages from `first`. Refuses none, any that is used or past the end, and a
  /// run that crosses a multiple of 32.
  [[nodiscard]] TSBM_ISA bool Reserve(std::uint64_t first, std::uint64_t count) {
    return heap_.Reserve(block_.data(), first, count);
  }

  /// Frees a whole allocation, from any thread. Refuses a page that is not the first of one.
  TSBM_INLINE bool Free(std::uint64_t first) { return heap_.Free(block_.data(), first); }
  /// Frees everything, one allocation at a time.
  TSBM_ISA void Reset() {
    ForEachAllocation([this](std::uint64_t first, std::uint64_t) { Free(first); });
  }

  /// The pages of the allocation that starts at `first`, or 0 if none does.
  TSBM_ISA std::uint64_t SizeOf(std::uint64_t first) const {
    return heap_.SizeOf(block_.data(), first);
  }
  TSBM_ISA constexpr std::uint64_t NumPages() const { return heap_.Pages(); }
  TSBM_ISA constexpr std::uint64_t MetadataBytes() const {
    return sizeof(heap_) + StorageBytes(NumPages());
  }

  // These read the whole heap, and may or may not see what other threads change meanwhile.

  /// Calls `visit(first, count)` for each allocation, lowest first.
  template <typename Visit>
  TSBM_ISA void ForEachAllocation(Visit visit) const {
    heap_.ForEachAllocation(block_.data(), visit);
  }
  TSBM_ISA std::uint64_t UsedPages() const { return heap_.UsedPages(block_.data()); }
  TSBM_ISA std::uint64_t FreePages() const { return NumPages() - UsedPages(); }
  /// The largest count that Allocate would grant with no alignment, so at most 32.
  TSBM_ISA std::uint64_t LargestFreeRun() const {
    std::uint64_t largest = 0;
    std::uint64_t begin = 0;
    const auto up_to = [&](std::uint64_t first, std::uint64_t count) {
      const std::uint64_t split = (std::min)(detail::AlignUp(begin, kMaxLockFreeRun), first);
      largest = (std::max)({largest, split - begin, first - split});
      begin = first + count;
    };
    ForEachAllocation(up_to);
    up_to(NumPages(), 0);
    return (std::min)(largest, kMaxLockFreeRun);
  }

  /// Whether all of the metadata agrees with itself. No other call may be under way.
  TSBM_ISA bool Validate() const { return heap_.Validate(block_.data()); }

 private:
  friend class LockFreePageResource;

  detail::Block<Storage, &detail::WordHeap::Bytes> block_;
  detail::WordHeap heap_;
};

}  // namespace tsbm
