#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "tsbm/pages/first_fit/detail/defrag_view.h"
#include "tsbm/pages/first_fit/detail/first_fit.h"
#include "tsbm/pages/mip_field.h"
#include "tsbm/pages/page_allocator.h"
#include "tsbm/pages/saved_heap.h"
#include "tsbm/pages/storage.h"

namespace tsbm {

/// For the constructor. With HeapStorage, the allocator may index up to 12 by itself.
inline constexpr std::size_t kMaxDeclaredAlignments = 4;
/// What Restore accepts unless told otherwise: a terabyte of 4K pages, with 74 MiB of metadata.
inline constexpr std::uint64_t kDefaultRestorePages = 1 << 28;

/// Hands out runs of pages by address-ordered first fit. It never touches the pages themselves,
/// and takes no memory unless told to grow. Whatever it refuses changes nothing, in any build.
/// Unless it says otherwise, a call takes time logarithmic in the heap, whatever the run's length.
/// A large heap starts as a list of up to 32,768 long runs; the one call that outgrows that takes a
/// step for each.
/// Const calls may run side by side; any other needs the caller's lock.
template <typename Storage>
class MipFieldAllocator {
 public:
  using Handle = std::uint64_t;

  /// The size of the buffer that BufferStorage needs; 0 for no pages, or past either limit above.
  TSBM_ISA static constexpr std::uint64_t StorageBytes(std::uint64_t pages,
                                                       std::size_t alignments = 0) {
    if (pages == 0 || pages > kMaxPages || alignments > kMaxDeclaredAlignments) return 0;
    return detail::FirstFit::Bytes(pages, alignments);
  }

  /// All pages start free. Each of `alignments` gets an index, which every change then keeps up.
  /// A 0 among them keeps room for an alignment that turns out to need one: see Allocate.
  /// If StorageBytes is 0 or more than the storage holds, there are no pages and it tests false.
  TSBM_ISA constexpr MipFieldAllocator(std::uint64_t pages,
                                       std::span<const std::uint64_t> alignments,
                                       Storage storage = {})
      : block_(MakeBlock(storage, pages, alignments.size())),
        pages_(block_ ? pages : 0),
        num_declared_(alignments.size()) {
    if (num_declared_ > declared_.size()) return;
    for (std::size_t i = 0; i < num_declared_; ++i) declared_[i] = alignments[i];
    if (block_ && !std::is_constant_evaluated()) Start();
  }
  TSBM_ISA constexpr MipFieldAllocator(std::uint64_t pages,
                                       std::initializer_list<std::uint64_t> alignments,
                                       Storage storage = {})
      : MipFieldAllocator(pages, std::span(alignments.begin(), alignments.size()), storage) {}
  TSBM_ISA constexpr explicit MipFieldAllocator(std::uint64_t pages, Storage storage = {})
      : MipFieldAllocator(pages, std::span<const std::uint64_t>(), storage) {}
  /// With no pages, until SetNumPages or Restore.
  TSBM_ISA constexpr MipFieldAllocator() : MipFieldAllocator(0) {}
  /// The allocator moved from has no pages. InlineStorage is copied.
  TSBM_ISA MipFieldAllocator(MipFieldAllocator&& other) noexcept : block_(std::move(other.block_)) {
    Adopt(other);
  }
  TSBM_ISA MipFieldAllocator& operator=(MipFieldAllocator&& other) noexcept {
    if (&other == this) return *this;
    block_ = std::move(other.block_);
    Adopt(other);
    return *this;
  }
  TSBM_ISA ~MipFieldAllocator() = default;

  TSBM_ISA constexpr explicit operator bool() const { return NumPages() != 0; }

  /// The first page of exactly `count`, at the lowest multiple of `alignment` where they fit.
  /// Nothing if there is no such place, or if either is 0. An alignment that was not declared costs
  /// a step for each lower run that is long enough but misaligned. When such steps add up, one call
  /// declares it, if the storage has room for that; this takes a step for each free run.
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

  /// As Allocate, but at the highest multiple of `alignment` where they fit.
  [[nodiscard]] TSBM_ISA std::optional<std::uint64_t> AllocateTop(std::uint64_t count,
                                                                  std::uint64_t alignment = 1) {
    if (count == 0 || alignment == 0 || !StartFor(count)) return std::nullopt;
    const std::uint64_t first = heap_.AllocateTop(count, alignment);
    return first == detail::kNowhere ? std::nullopt : std::optional(first);
  }

  /// Allocate, AllocatePadded or AllocateTop, as a PageAllocator.
  [[nodiscard]] TSBM_INLINE PageGrant Place(std::uint64_t count, std::uint64_t alignment,
                                            PageSearch search) {
    if (search == PageSearch::kTop) return PageGrant::At(AllocateTop(count, alignment));
    if (search == PageSearch::kQuick) return PageGrant::At(AllocatePadded(count, alignment));
    return PageGrant::At(Allocate(count, alignment));
  }

  /// Allocates `count` pages from `first`. Refuses none, and any that is used or past the end.
  [[nodiscard]] TSBM_ISA bool Reserve(std::uint64_t first, std::uint64_t count) {
    return InHeap(first, count) && StartFor(count) && heap_.Reserve({first, first + count});
  }

  /// Gives the allocation at `first` a new size without moving it. Refuses as Free and Reserve do.
  [[nodiscard]] TSBM_ISA bool Resize(std::uint64_t first, std::uint64_t count) {
    const std::uint64_t size = SizeOf(first);
    if (size == 0 || !InHeap(first, count)) return false;
    if (first + count > heap_.EndOfFree(first + size)) return false;
    return Free(first) && Reserve(first, count);
  }

  /// Moves the allocation at `from` to pages that are all free. Refuses as Free and Reserve do.
  [[nodiscard]] TSBM_ISA bool Move(std::uint64_t from, std::uint64_t to) {
    return Reserve(to, SizeOf(from)) && Free(from);
  }

  /// Frees a whole allocation. Refuses a page that is not the first of one.
  TSBM_INLINE bool Free(std::uint64_t first) { return first < heap_.Pages() && heap_.Free(first); }

  /// Frees everything, by clearing the metadata of each 2048 pages where something starts or ends.
  TSBM_ISA void Reset() {
    if (heap_.Capacity() != 0) heap_.Reset();
    defrag_ = {};
  }

  /// Grows or shrinks the heap at its end. Refuses to cut off an allocation, and more pages than
  /// the storage can hold. Past the most that there has been room for, the metadata is built again
  /// with room for up to half as many more; it never shrinks.
  [[nodiscard]] TSBM_ISA bool SetNumPages(std::uint64_t pages) {
    if (!MakeRoom(pages)) return false;
    if (heap_.Capacity() == 0) return true;
    if (pages < heap_.BeginOfFree(pages_)) return false;
    heap_.SetPages(pages_ = pages);
    return true;
  }

  /// Moves allocations of at most `budget` pages in all, to gather the free pages into one run.
  /// Returns the pages moved. Each call goes on from the last, and 0 means that it has finished.
  /// The largest free run gets shorter only by the padding of aligned allocations that it passes,
  /// and by at most a sixteenth of the free pages.
  ///
  /// `alignment_of(first)` gives an allocation's alignment, or 0 if it must stay where it is.
  /// `moved(from, to, count)` tells of each move, and the copying is yours. Every `to` was free
  /// before the call, so its copies may run in any order. Neither may change the allocator.
  /// A call may look at every allocation, but all the calls together take near linear time.
  template <typename AlignmentOf, typename Moved>
  TSBM_ISA std::uint64_t Defragment(std::uint64_t budget, AlignmentOf alignment_of, Moved moved) {
    if (UsedPages() == 0 || FreePages() == 0 || budget == 0) return 0;
    const auto ask = [&](std::uint64_t first, std::uint64_t) { return alignment_of(first); };
    const auto tell = [&](std::uint64_t from, std::uint64_t to, std::uint64_t count,
                          std::uint64_t) { moved(from, to, count); };
    return detail::DefragStep(detail::FirstFitView(heap_), defrag_, budget, ask, tell).Run();
  }

  /// Writes the number of pages and every allocation, as mipfield-heap(5) describes, if `bytes` is
  /// large enough. Either way, returns the size needed: a few bytes for each allocation.
  TSBM_ISA std::uint64_t Save(std::span<std::uint8_t> bytes = {}) const {
    return detail::SavedHeap::Write(*this, bytes);
  }

  /// Replaces the number of pages and the allocations with what Save wrote. The bytes may be
  /// untrusted. They may ask for up to `most_pages`, which by default is kDefaultRestorePages or
  /// what this heap has now, whichever is more.
  [[nodiscard]] TSBM_ISA RestoreResult Restore(std::span<const std::uint8_t> bytes,
                                               std::optional<std::uint64_t> most_pages = {}) {
    const detail::SavedHeap saved(bytes);
    if (const RestoreResult result = saved.Check(); result != RestoreResult::kRestored)
      return result;
    const std::uint64_t limit = most_pages.value_or((std::max)(kDefaultRestorePages, pages_));
    if (saved.Pages() > limit || !MakeRoom(saved.Pages())) return RestoreResult::kTooManyPages;
    Reset();
    static_cast<void>(SetNumPages(saved.Pages()));
    saved.ForEachAllocation([this](PageRun run) { heap_.Reserve(run); });
    return RestoreResult::kRestored;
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
    return first < heap_.Pages() ? heap_.AllocationAt(first).Length() : 0;
  }

  /// Calls `visit(first, count)` for each allocation, lowest first. It may free the one it is
  /// given, and must change nothing else.
  template <typename Visit>
  TSBM_ISA void ForEachAllocation(Visit visit) const {
    for (std::uint64_t page = 0; page < heap_.Pages();) {
      const std::uint64_t first = heap_.EndOfFree(page);
      if (first == NumPages()) break;
      page = heap_.AllocationAt(first).end;
      visit(first, page - first);
    }
  }

  /// The same for each whole run of free pages. It must change nothing.
  template <typename Visit>
  TSBM_ISA void ForEachFreeRun(Visit visit) const {
    if (UsedPages() == 0) return pages_ == 0 ? void() : void(visit(std::uint64_t{0}, pages_));
    for (std::uint64_t page = heap_.FreeFrom(0); page < pages_;) {
      const std::uint64_t end = heap_.EndOfFree(page);
      visit(page, end - page);
      page = heap_.FreeFrom(end);
    }
  }

  /// The object, and what it uses of its storage.
  TSBM_ISA constexpr std::uint64_t MetadataBytes() const {
    const std::uint64_t room = (std::max)(pages_, heap_.Capacity());
    const std::size_t alignments = (std::max)(num_declared_, heap_.NumDeclared());
    const bool outside = !detail::kIsInline<Storage> && room != 0;
    return sizeof *this + (outside ? detail::FirstFit::Bytes(room, alignments) : 0);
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
    return heap_.FreeFrom(begin) != begin || heap_.EndOfFree(begin) < end;
  }
  /// Whether all the pages that exist below a slot are used. False if there is no such slot.
  TSBM_ISA bool All(std::uint64_t mip, std::uint64_t slot) const {
    if (UsedPages() == 0 || slot >= Shape().Slots(mip)) return false;
    const auto [begin, end] = Shape().PagesOf(mip, slot);
    return heap_.FreeFrom(begin) >= end;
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
  using Block = detail::Block<Storage, &StorageBytes>;

  /// What calloc gives costs nothing until it is written, so HeapStorage keeps room for every
  /// index.
  TSBM_ISA static constexpr Block MakeBlock(Storage storage, std::uint64_t pages,
                                            std::size_t alignments) {
    const std::uint64_t least = StorageBytes(pages, alignments);
    if constexpr (std::same_as<Storage, HeapStorage>) {
      const auto size =
          least == 0 ? 0 : detail::FirstFit::Bytes(pages, detail::RunIndex::kMaxAlignments);
      Block roomy(storage, size < SIZE_MAX / 16 ? size : 0);  // Unless addresses are scarce.
      if (roomy) return roomy;
    }
    return Block(storage, least);
  }
  TSBM_ISA detail::FirstFit HeapIn(Block& block, std::uint64_t pages) const {
    return {{block.data(), block.size(), /*all_clear=*/Block::kGrows}, pages, Declared()};
  }

  /// A compiler cannot write to a static buffer, so a constinit allocator starts at its first
  /// request. Until then heap_ has no pages, which sends that request this way at no cost to
  /// others.
  TSBM_NOINLINE bool StartFor(std::uint64_t count) {
    if (heap_.Pages() != pages_) Start();
    return count <= heap_.FreePages();
  }
  TSBM_ISA void Start() { heap_ = HeapIn(block_, pages_); }
  TSBM_ISA std::span<const std::uint64_t> Declared() const {
    return {declared_.data(), num_declared_};
  }

  /// The rest of a move, once the block is here.
  TSBM_ISA void Adopt(MipFieldAllocator& other) {
    if constexpr (std::same_as<Storage, BufferStorage>) other.block_ = {BufferStorage{}, 0};
    pages_ = std::exchange(other.pages_, 0U);
    declared_ = other.declared_;
    num_declared_ = other.num_declared_;
    heap_ = std::exchange(other.heap_, {});
    defrag_ = std::exchange(other.defrag_, {});
    if (heap_.Capacity() != 0) heap_.Attach(block_.data());
  }

  /// Gives heap_ the capacity for `pages`, with as much to spare as can be had, up to a half.
  TSBM_ISA bool MakeRoom(std::uint64_t pages) {
    StartFor(0);
    if (pages <= heap_.Capacity()) return true;
    if (StorageBytes(pages, num_declared_) == 0) return false;
    std::uint64_t spare = std::clamp(heap_.Capacity() * 3 / 2, pages, kMaxPages) - pages;
    for (; !LayOut(pages + spare); spare /= 2) {
      if (spare == 0) return false;
    }
    heap_.SetPages(pages_);
    return true;
  }

  TSBM_ISA bool LayOut(std::uint64_t capacity) {
    if constexpr (Block::kGrows) {
      Block block = MakeBlock(block_.Source(), capacity, num_declared_);
      if (!block) return false;
      detail::FirstFit heap = HeapIn(block, capacity);
      ForEachAllocation(
          [&](std::uint64_t first, std::uint64_t count) { heap.Reserve({first, first + count}); });
      heap_ = heap;
      block_ = std::move(block);
    } else if (const auto size = StorageBytes(capacity, num_declared_); size > block_.size()) {
      return false;
    } else if (heap_.Capacity() == 0) {
      std::fill_n(block_.data(), size, std::uint8_t{0});
      heap_ = HeapIn(block_, capacity);
    } else {
      heap_.Spread(capacity, Declared());
    }
    return true;
  }

  TSBM_ISA constexpr MipShape Shape() const { return {NumPages()}; }
  TSBM_ISA bool InHeap(std::uint64_t first, std::uint64_t count) const {
    return first < NumPages() && count != 0 && count <= NumPages() - first;
  }

  Block block_;
  std::uint64_t pages_ = 0;
  std::array<std::uint64_t, kMaxDeclaredAlignments> declared_{};
  std::size_t num_declared_ = 0;
  detail::FirstFit heap_;
  detail::DefragState defrag_{};
};

}  // namespace tsbm
