#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <type_traits>

#include "tsbm/pages/first_fit/detail/policy.h"
#include "tsbm/pages/mip_field.h"
#include "tsbm/pages/storage.h"

namespace tsbm {

inline constexpr std::size_t kMaxDeclaredAlignments = detail::RunIndex::kMaxAlignments;

/// Hands out runs of pages by address-ordered first fit. It never touches the pages themselves,
/// and takes no memory after construction. Whatever it refuses changes nothing, in any build.
/// Unless it says otherwise, a call takes time logarithmic in the heap, whatever the run's length.
/// Const calls may run side by side; any other needs the caller's lock.
template <typename Storage>
class MipFieldAllocator {
 public:
  /// The size of the buffer that BufferStorage needs; 0 for no pages, or past either limit above.
  TSBM_ISA static constexpr std::uint64_t StorageBytes(std::uint64_t pages,
                                                       std::size_t alignments = 0) {
    if (pages == 0 || pages > kMaxPages || alignments > kMaxDeclaredAlignments) return 0;
    return detail::FirstFit::Bytes(pages, alignments);
  }

  /// All pages start free. Each of `alignments` gets an index, which every change then keeps up.
  /// If StorageBytes is 0 or more than the storage holds, there are no pages and it tests false.
  TSBM_ISA constexpr MipFieldAllocator(std::uint64_t pages,
                                       std::span<const std::uint64_t> alignments,
                                       Storage storage = {})
      : block_(storage, StorageBytes(pages, alignments.size())), pages_(block_ ? pages : 0) {
    if (!block_) return;
    for (const std::uint64_t alignment : alignments) declared_[num_declared_++] = alignment;
    if (!std::is_constant_evaluated()) Start();
  }
  TSBM_ISA constexpr MipFieldAllocator(std::uint64_t pages,
                                       std::initializer_list<std::uint64_t> alignments,
                                       Storage storage = {})
      : MipFieldAllocator(pages, std::span(alignments.begin(), alignments.size()), storage) {}
  TSBM_ISA constexpr explicit MipFieldAllocator(std::uint64_t pages, Storage storage = {})
      : MipFieldAllocator(pages, std::span<const std::uint64_t>(), storage) {}
  MipFieldAllocator(const MipFieldAllocator&) = delete;
  MipFieldAllocator& operator=(const MipFieldAllocator&) = delete;
  TSBM_ISA ~MipFieldAllocator() = default;

  TSBM_ISA constexpr explicit operator bool() const { return NumPages() != 0; }

  /// The first page of exactly `count`, at the lowest multiple of `alignment` where they fit.
  /// Nothing if there is no such place, or if either is 0. An alignment that was not declared costs
  /// a step for each lower run that is long enough but misaligned.
  [[nodiscard]] TSBM_INLINE std::optional<std::uint64_t> Allocate(std::uint64_t count,
                                                                  std::uint64_t alignment = 1) {
    if (count == 0 || (count > heap_.FreePages() && !StartFor(count))) return std::nullopt;
    const std::uint64_t first = heap_.Allocate(count, alignment);
    return first == detail::kNowhere ? std::nullopt : std::optional(first);
  }

  /// As Allocate, but from the lowest free run of `count + alignment - 1` pages or more. Any such
  /// run has room, so no alignment slows the search; a tighter one that would do is passed over.
  [[nodiscard]] TSBM_INLINE std::optional<std::uint64_t> AllocatePadded(std::uint64_t count,
                                                                        std::uint64_t alignment) {
    if (alignment <= 1) return Allocate(count, alignment);
    if (count == 0 || (count | alignment) > 2 * kMaxPages) return std::nullopt;
    const std::uint64_t padded = count + alignment - 1;
    if (padded > heap_.FreePages() && !StartFor(padded)) return std::nullopt;
    const std::uint64_t first = heap_.AllocatePadded(count, alignment);
    return first == detail::kNowhere ? std::nullopt : std::optional(first);
  }

  /// Allocates `count` pages from `first`. Refuses none, and any that is used or past the end.
  [[nodiscard]] TSBM_ISA bool Reserve(std::uint64_t first, std::uint64_t count) {
    return InHeap(first, count) && StartFor(count) && heap_.Reserve({first, first + count});
  }

  /// Gives the allocation at `first` a new size without moving it. Refuses as Free and Reserve do.
  [[nodiscard]] TSBM_ISA bool Resize(std::uint64_t first, std::uint64_t count) {
    const std::uint64_t size = SizeOf(first);
    if (size == 0 || !InHeap(first, count)) return false;
    if (first + count > heap_.Map().EndOfFree(first + size)) return false;
    return Free(first) && Reserve(first, count);
  }

  /// Frees a whole allocation. Refuses a page that is not the first of one.
  TSBM_INLINE bool Free(std::uint64_t first) {
    if (!StartsAllocation(first)) return false;
    heap_.Free(first);
    return true;
  }

  /// Frees everything, one allocation at a time.
  TSBM_ISA void Reset() {
    ForEachAllocation([this](std::uint64_t first, std::uint64_t) { Free(first); });
  }

  /// Replaces the allocations of `larger` with these, one at a time. Refuses one with fewer pages.
  template <typename OtherStorage>
  [[nodiscard]] TSBM_ISA bool CopyTo(MipFieldAllocator<OtherStorage>& larger) const {
    if (larger.NumPages() < NumPages()) return false;
    if (static_cast<const void*>(&larger) == this) return true;
    larger.Reset();
    ForEachAllocation([&](std::uint64_t first, std::uint64_t count) {
      static_cast<void>(larger.Reserve(first, count));
    });
    return true;
  }

  /// The pages of the allocation that starts at `first`, or 0 if none does.
  TSBM_ISA std::uint64_t SizeOf(std::uint64_t first) const {
    return StartsAllocation(first) ? heap_.Map().EndOfAllocation(first) - first : 0;
  }

  /// Calls `visit(first, count)` for each allocation, lowest first. It may free the one it is
  /// given, and must change nothing else.
  template <typename Visit>
  TSBM_ISA void ForEachAllocation(Visit visit) const {
    for (std::uint64_t page = 0; page < heap_.Pages();) {
      const std::uint64_t first = heap_.Map().EndOfFree(page);
      if (first == NumPages()) break;
      page = heap_.Map().EndOfAllocation(first);
      visit(first, page - first);
    }
  }

  TSBM_ISA constexpr std::uint64_t NumPages() const { return pages_; }
  TSBM_ISA constexpr std::uint64_t UsedPages() const { return heap_.Pages() - heap_.FreePages(); }
  TSBM_ISA constexpr std::uint64_t FreePages() const { return NumPages() - UsedPages(); }
  /// The largest count that Allocate would grant with no alignment.
  TSBM_ISA std::uint64_t LargestFreeRun() const {
    return UsedPages() == 0 ? pages_ : heap_.LargestFreeRun();
  }

  /// The mips of the tree, whose last has a slot for each page.
  TSBM_ISA constexpr std::uint64_t NumLevels() const { return Shape().Levels(); }
  /// Whether any page below a slot is used. False if there is no such slot.
  TSBM_ISA bool Any(std::uint64_t mip, std::uint64_t slot) const {
    if (UsedPages() == 0 || slot >= Shape().Slots(mip)) return false;
    const auto [begin, end] = Shape().PagesOf(mip, slot);
    return heap_.Map().FreeFrom(begin) != begin || heap_.Map().EndOfFree(begin) < end;
  }
  /// Whether all the pages that exist below a slot are used. False if there is no such slot.
  TSBM_ISA bool All(std::uint64_t mip, std::uint64_t slot) const {
    if (UsedPages() == 0 || slot >= Shape().Slots(mip)) return false;
    const auto [begin, end] = Shape().PagesOf(mip, slot);
    return heap_.Map().FreeFrom(begin) >= end;
  }

  /// Writes Any and All of every slot, one at a time. Refuses a field without a slot for each page.
  template <typename FieldStorage>
  [[nodiscard]] TSBM_ISA bool Snapshot(MipField<FieldStorage, 2>& field) const {
    if (field.NumSlots() != NumPages()) return false;
    for (std::uint64_t mip = 0; mip < NumLevels(); ++mip) {
      for (std::uint64_t slot = 0; slot < field.NumSlots(mip); ++slot) {
        field.SetMipBit(mip, slot, kAnyBit, Any(mip, slot));
        field.SetMipBit(mip, slot, kAllBit, All(mip, slot));
      }
    }
    return true;
  }

  /// Whether all of the metadata agrees with itself. It reads all of it.
  TSBM_ISA bool Validate() const { return heap_.Validate(); }

 private:
  /// A compiler cannot write to a static buffer, so a constinit allocator starts at its first
  /// request. Until then heap_ has no pages, which sends that request this way at no cost to
  /// others.
  TSBM_NOINLINE bool StartFor(std::uint64_t count) {
    if (heap_.Pages() != pages_) Start();
    return count <= heap_.FreePages();
  }
  TSBM_ISA void Start() {
    heap_ = detail::FirstFit(block_.data(), pages_, {declared_.data(), num_declared_});
  }

  TSBM_ISA constexpr MipShape Shape() const { return {NumPages()}; }
  TSBM_ISA bool InHeap(std::uint64_t first, std::uint64_t count) const {
    return first < NumPages() && count != 0 && count <= NumPages() - first;
  }
  TSBM_INLINE bool StartsAllocation(std::uint64_t page) const {
    return page < heap_.Pages() && heap_.Map().StartsAllocation(page);
  }

  detail::Block<Storage, &StorageBytes> block_;
  std::uint64_t pages_;
  std::array<std::uint64_t, kMaxDeclaredAlignments> declared_{};
  std::size_t num_declared_ = 0;
  detail::FirstFit heap_;
};

}  // namespace tsbm
