#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "tsbm/pages/gap/allocation.h"
#include "tsbm/pages/gap/detail/defrag_view.h"
#include "tsbm/pages/gap/detail/gap_heap.h"
#include "tsbm/pages/page_allocator.h"
#include "tsbm/pages/saved_heap.h"
#include "tsbm/pages/storage.h"

namespace tsbm {

inline constexpr std::uint64_t kMaxGapPages = detail::GapHeap::kMaxPages;        ///< 2^48.
inline constexpr std::uint64_t kMaxGapAllocations = detail::GapHeap::kMaxNodes;  ///< 2^26.

/// Hands out runs of pages in constant time, from a free gap of about the right size. It keeps a
/// node for each allocation and nothing for each page, so a page may as well be a byte.
/// Whatever it refuses changes nothing, in any build. A call takes constant time unless it says
/// otherwise. Const calls may run side by side; any other needs the caller's lock.
template <typename Storage>
class GapAllocator {
 public:
  using Handle = GapHandle;

  /// The size of the buffer that BufferStorage needs; 0 for no allocations, or past the limit.
  TSBM_ISA static constexpr std::uint64_t StorageBytes(std::uint64_t max_allocations) {
    return detail::GapHeap::Bytes(max_allocations);
  }

  /// All pages start free. The count of an InlineStorage is of allocations. If either number is 0
  /// or past its limit, or the storage is too small, there are no pages and it tests false.
  TSBM_ISA constexpr GapAllocator(std::uint64_t pages, std::uint64_t max_allocations,
                                  Storage storage = {})
      : block_(storage, pages - 1 < kMaxGapPages ? StorageBytes(max_allocations) : 0),
        heap_(block_ ? pages : 0, block_ ? max_allocations : 0) {
    if (!std::is_constant_evaluated()) GrowInPlace(max_allocations);
  }
  /// Handles follow the move, and `other` is left with no pages.
  TSBM_ISA GapAllocator(GapAllocator&& other) noexcept
      : block_(std::move(other.block_)),
        heap_(std::exchange(other.heap_, {0, 0})),
        defrag_(other.defrag_) {}
  TSBM_ISA GapAllocator& operator=(GapAllocator&& other) noexcept {
    block_ = std::move(other.block_);
    heap_ = std::exchange(other.heap_, {0, 0});
    defrag_ = other.defrag_;
    return *this;
  }
  TSBM_ISA ~GapAllocator() = default;

  TSBM_ISA constexpr explicit operator bool() const { return NumPages() != 0; }

  /// Exactly `count` pages at a multiple of `alignment`. It finds room whenever some gap is an
  /// eighth longer than count + alignment - 1, and usually when there is less.
  [[nodiscard]] TSBM_INLINE GapAllocation Allocate(std::uint64_t count,
                                                   std::uint64_t alignment = 1) {
    return heap_.Allocate(block_.data(), count, alignment);
  }
  /// The same, but never says kNoQuickFit: it goes on to each gap that might fit, a step for each.
  [[nodiscard]] TSBM_ISA GapAllocation AllocateExhaustive(std::uint64_t count,
                                                          std::uint64_t alignment = 1) {
    return heap_.AllocateExhaustive(block_.data(), count, alignment);
  }

  /// AllocateExhaustive or Allocate, as a PageAllocator. It doubles the nodes when they run out.
  [[nodiscard]] TSBM_INLINE PageGrant Place(std::uint64_t count, std::uint64_t alignment,
                                            PageSearch search) {
    if (search == PageSearch::kTop) return {.refusal = PageRefusal::kUnsupported};
    const GapAllocation got = Allocate(count, alignment);
    if (got) [[likely]]
      return {got.first, static_cast<std::uint64_t>(got.handle)};
    return PlaceAfter(got.refusal, count, alignment, search);
  }

  /// Refuses a handle that was freed, even if its node or its pages are in use again. It cannot
  /// tell another allocator's handle from its own.
  TSBM_INLINE bool Free(GapHandle handle) { return heap_.Free(block_.data(), handle); }
  /// Gives an allocation a new size without moving it. Refuses 0, and pages that are not free.
  [[nodiscard]] TSBM_ISA bool Resize(GapHandle handle, std::uint64_t count) {
    return heap_.Resize(block_.data(), handle, count);
  }
  /// Moves the allocation at `from` to pages that are all free; its handle stays good. It takes a
  /// step for each allocation below either.
  [[nodiscard]] TSBM_ISA bool Move(std::uint64_t from, std::uint64_t to) {
    defrag_ = {};
    return heap_.Move(block_.data(), from, to);
  }
  /// Frees everything.
  TSBM_ISA void Reset() {
    heap_.Reset(block_.data());
    defrag_ = {};
  }

  /// As MipFieldAllocator::Defragment, though the moves differ. Handles stay good, and either
  /// function may take the allocation's handle as one more argument.
  template <typename AlignmentOf, typename Moved>
  TSBM_ISA std::uint64_t Defragment(std::uint64_t budget, AlignmentOf alignment_of, Moved moved) {
    if (UsedPages() == 0 || FreePages() == 0 || budget == 0) return 0;
    const auto ask = [&](std::uint64_t first, std::uint64_t id) {
      return detail::CallWithHandle(alignment_of, id, first);
    };
    const auto tell = [&](std::uint64_t from, std::uint64_t to, std::uint64_t count,
                          std::uint64_t id) { detail::CallWithHandle(moved, id, from, to, count); };
    const detail::GapView view(heap_, block_.data());
    return detail::DefragStep(view, defrag_, budget, ask, tell).Run();
  }

  /// As MipFieldAllocator::Save, and in the same format. Handles are not saved.
  TSBM_ISA std::uint64_t Save(std::span<std::uint8_t> bytes = {}) const {
    return detail::SavedHeap::Write(*this, bytes);
  }
  /// Replaces the number of pages and the allocations with what either allocator saved, and grows
  /// the nodes if it must. The bytes may be untrusted. Every earlier handle becomes stale, and
  /// ForEachAllocation gives the new ones. Pages take no memory, so by default any number will do.
  [[nodiscard]] TSBM_ISA RestoreResult Restore(std::span<const std::uint8_t> bytes,
                                               std::optional<std::uint64_t> most_pages = {}) {
    const detail::SavedHeap saved(bytes);
    if (const RestoreResult result = saved.Check(); result != RestoreResult::kRestored)
      return result;
    if (saved.Pages() > most_pages.value_or(kMaxGapPages) || MaxAllocations() == 0)
      return RestoreResult::kTooManyPages;
    std::uint64_t count = 0;
    saved.ForEachAllocation([&](PageRun) { ++count; });
    if (count > MaxAllocations() && !GrowNodes(count)) return RestoreResult::kTooManyAllocations;
    Reset();
    heap_.SetPages(block_.data(), saved.Pages());
    saved.ForEachAllocation(
        [this](PageRun run) { heap_.Append(block_.data(), run.begin, run.Length()); });
    return RestoreResult::kRestored;
  }

  /// Grows or shrinks the heap. Refuses 0, more than the limit, and to cut off an allocation.
  [[nodiscard]] TSBM_ISA bool SetNumPages(std::uint64_t pages) {
    return MaxAllocations() != 0 && pages != 0 && heap_.SetPages(block_.data(), pages);
  }
  /// Raises MaxAllocations, in time that grows with it; handles stay good. Refuses a lower number,
  /// and one for which the storage has no room and can get none.
  [[nodiscard]] TSBM_ISA bool GrowNodes(std::uint64_t max_allocations) {
    return GrowInPlace(max_allocations) || GrowInNewBlock(max_allocations);
  }
  /// The same, into another buffer, after which the old one is the caller's again.
  [[nodiscard]] TSBM_ISA bool GrowNodes(std::uint64_t max_allocations, BufferStorage buffer)
    requires std::same_as<Storage, BufferStorage>
  {
    // A block of one byte has all of the buffer, and clears no node if the two overlap.
    return MayGrowTo(max_allocations) && StorageBytes(max_allocations) <= buffer.bytes.size() &&
           MoveTo({buffer, 1}, max_allocations);
  }

  /// The pages of an allocation, or 0 if the handle names none.
  TSBM_ISA std::uint64_t SizeOf(GapHandle handle) const {
    return heap_.SizeOf(block_.data(), handle);
  }
  /// Where an allocation now starts, or nothing if the handle names none.
  TSBM_ISA std::optional<std::uint64_t> FirstOf(GapHandle handle) const {
    const std::uint64_t first = heap_.FirstOf(block_.data(), handle);
    return first == detail::kNowhere ? std::nullopt : std::optional(first);
  }
  /// Calls `visit(first, count)`, or `visit(first, count, handle)`, for each allocation, lowest
  /// first. It may free the one it is given, and must change nothing else.
  template <typename Visit>
  TSBM_ISA void ForEachAllocation(Visit visit) const {
    heap_.ForEachAllocation(block_.data(), visit);
  }
  /// Calls `visit(first, count)` for each gap, lowest first.
  template <typename Visit>
  TSBM_ISA void ForEachFreeRun(Visit visit) const {
    heap_.ForEachGap(block_.data(), visit);
  }

  TSBM_ISA constexpr std::uint64_t NumPages() const { return heap_.Pages(); }
  TSBM_ISA constexpr std::uint64_t UsedPages() const { return heap_.UsedPages(); }
  TSBM_ISA constexpr std::uint64_t FreePages() const { return NumPages() - UsedPages(); }
  TSBM_ISA constexpr std::uint64_t MaxAllocations() const { return heap_.MaxNodes(); }
  TSBM_ISA constexpr std::uint64_t MetadataBytes() const {
    return sizeof(heap_) + StorageBytes(MaxAllocations());
  }
  /// The longest gap. It takes a step for each gap within an eighth of the longest inner one.
  TSBM_ISA std::uint64_t LargestFreeRun() const { return heap_.LargestGap(block_.data()); }

  /// Whether all of the metadata agrees with itself. It reads all of it.
  TSBM_ISA bool Validate() const { return heap_.Validate(block_.data()); }

 private:
  using Block = detail::Block<Storage, &detail::GapHeap::Bytes>;

  /// The rest of Place, after a refusal.
  TSBM_NOINLINE PageGrant PlaceAfter(GapRefusal refusal, std::uint64_t count,
                                     std::uint64_t alignment, PageSearch search) {
    if (refusal == GapRefusal::kNoNodes) {
      const std::uint64_t nodes = (std::min)(2 * MaxAllocations(), kMaxGapAllocations);
      if (nodes == MaxAllocations() || !GrowNodes(nodes))
        return {.refusal = PageRefusal::kNoMetadata};
    }
    const GapAllocation got = search == PageSearch::kAny ? AllocateExhaustive(count, alignment)
                                                         : Allocate(count, alignment);
    if (!got) return {.refusal = PageRefusal::kNoRoom};
    return {got.first, static_cast<std::uint64_t>(got.handle)};
  }
  TSBM_ISA bool MayGrowTo(std::uint64_t nodes) const {
    return MaxAllocations() != 0 && nodes >= MaxAllocations() && nodes <= kMaxGapAllocations;
  }
  TSBM_ISA bool GrowInPlace(std::uint64_t nodes) {
    if (!MayGrowTo(nodes) || StorageBytes(nodes) > block_.size()) return false;
    heap_.MoveTo(block_.data(), block_.data(), nodes);
    return true;
  }
  TSBM_ISA bool GrowInNewBlock([[maybe_unused]] std::uint64_t nodes) {
    if constexpr (Block::kGrows) {
      return MayGrowTo(nodes) && MoveTo({block_.Source(), StorageBytes(nodes)}, nodes);
    }
    return false;
  }
  TSBM_ISA bool MoveTo(Block larger, std::uint64_t nodes) {
    if (!larger) return false;
    heap_.MoveTo(larger.data(), block_.data(), nodes);
    block_ = std::move(larger);
    return true;
  }

  Block block_;
  detail::GapHeap heap_;
  detail::DefragState defrag_{};
};

}  // namespace tsbm
