// First fit on a whole mip field, with no tricks. Read this before the default allocator, which
// gives the same placements faster.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tsbm/pages/mip_field.h"
#include "tsbm/pages/page_allocator.h"
#include "tsbm/pages/storage.h"

namespace tsbm {

/// The search, on anything with NumPages, Any and All. It descends from the root, lower half first,
/// and calls `visit(mip, slot)` for each slot that it reads. It takes nothing.
struct PlainSearch {
  std::uint64_t count;
  std::uint64_t alignment = 1;  ///< 1 or more.
  std::uint64_t first = 0;      ///< The lowest place not yet ruled out; in the end, the answer.

  /// Whether `count` pages from `first` prove free by the end of this slot.
  template <typename Tree, typename Visit>
  TSBM_ISA constexpr bool Descend(const Tree& tree, const Visit& visit, std::uint64_t mip = 0,
                                  std::uint64_t slot = 0) {
    const MipShape shape{tree.NumPages()};
    if (slot >= shape.Slots(mip)) return false;
    const std::uint64_t end = shape.PagesOf(mip, slot).end;
    if (end <= first) return false;
    visit(mip, slot);
    if (!tree.Any(mip, slot)) return end - first >= count;  // All free: the run reaches `end`.
    if (tree.All(mip, slot)) {                              // All used: start again after it.
      first = detail::AlignUp(end, alignment);
      return false;
    }
    return Descend(tree, visit, mip + 1, 2 * slot) || Descend(tree, visit, mip + 1, 2 * slot + 1);
  }
};

/// One MipField with an ANY and an ALL bit in every slot, and a bit for each page that starts an
/// allocation. Its calls mean what MipFieldAllocator's do. A change takes time in proportion to its
/// pages, and a search in proportion to the holes that it passes.
template <typename Storage>
class PlainAllocator {
 public:
  using Handle = std::uint64_t;

  /// The size of the buffer that BufferStorage needs, or 0 unless there are 1 to kMaxPages.
  TSBM_ISA static constexpr std::uint64_t StorageBytes(std::uint64_t pages) {
    return pages > kMaxPages ? 0 : Mips::StorageBytes(pages) + StartBytes(pages);
  }

  /// If the storage cannot hold the pages, there are none and it tests false.
  TSBM_ISA constexpr explicit PlainAllocator(std::uint64_t pages, Storage storage = {})
      : starts_(storage, pages > kMaxPages ? 0 : StartBytes(pages)),
        field_(starts_ ? pages : 0, detail::After(storage, StartBytes(pages))) {}
  TSBM_ISA constexpr PlainAllocator(PlainAllocator&&) noexcept = default;
  TSBM_ISA constexpr PlainAllocator& operator=(PlainAllocator&&) noexcept = default;
  TSBM_ISA ~PlainAllocator() = default;

  TSBM_ISA constexpr explicit operator bool() const { return NumPages() != 0; }

  [[nodiscard]] TSBM_ISA constexpr std::optional<std::uint64_t> Allocate(
      std::uint64_t count, std::uint64_t alignment = 1) {
    PlainSearch search{count, alignment};
    if (count == 0 || alignment == 0 || !search.Descend(*this, [](auto, auto) {})) return {};
    Mark(search.first, count, true);
    return search.first;
  }

  [[nodiscard]] TSBM_ISA constexpr PageGrant Place(std::uint64_t count, std::uint64_t alignment,
                                                   PageSearch search) {
    if (search == PageSearch::kTop) return {.refusal = PageRefusal::kUnsupported};
    return PageGrant::At(Allocate(count, alignment));
  }

  [[nodiscard]] TSBM_ISA constexpr bool Reserve(std::uint64_t first, std::uint64_t count) {
    if (count == 0 || first >= NumPages() || count > NumPages() - first) return false;
    for (std::uint64_t page = first; page < first + count; ++page) {
      if (IsUsed(page)) return false;
    }
    Mark(first, count, true);
    return true;
  }

  [[nodiscard]] TSBM_ISA constexpr bool Resize(std::uint64_t first, std::uint64_t count) {
    const std::uint64_t size = SizeOf(first);
    if (!Free(first)) return false;
    if (Reserve(first, count)) return true;
    Mark(first, size, true);
    return false;
  }

  TSBM_ISA constexpr bool Free(std::uint64_t first) {
    const std::uint64_t size = SizeOf(first);
    if (size != 0) Mark(first, size, false);
    return size != 0;
  }

  TSBM_ISA constexpr void Reset() {
    std::fill_n(field_.Elements(), field_.NumElements(), std::uint8_t{0});
    std::fill_n(starts_.data(), StartBytes(NumPages()), std::uint8_t{0});
    used_ = 0;
  }

  /// An allocation ends at a free page, or at the start of the next.
  TSBM_ISA constexpr std::uint64_t SizeOf(std::uint64_t first) const {
    if (first >= NumPages() || !IsStart(first)) return 0;
    std::uint64_t end = first + 1;
    while (end < NumPages() && IsUsed(end) && !IsStart(end)) ++end;
    return end - first;
  }

  template <typename Visit>
  TSBM_ISA constexpr void ForEachAllocation(Visit visit) const {
    for (std::uint64_t page = 0; page < NumPages(); ++page) {
      if (IsStart(page)) visit(page, SizeOf(page));
    }
  }

  TSBM_ISA constexpr std::uint64_t NumPages() const { return field_.NumSlots(); }
  TSBM_ISA constexpr std::uint64_t UsedPages() const { return *this ? used_ : 0; }
  TSBM_ISA constexpr std::uint64_t FreePages() const { return NumPages() - UsedPages(); }
  TSBM_ISA constexpr std::uint64_t LargestFreeRun() const {
    std::uint64_t largest = 0;
    for (std::uint64_t page = 0, run = 0; page < NumPages(); ++page) {
      run = IsUsed(page) ? 0 : run + 1;
      largest = (std::max)(largest, run);
    }
    return largest;
  }
  TSBM_ISA constexpr std::uint64_t MetadataBytes() const {
    return sizeof *this + (detail::kIsInline<Storage> ? 0 : StorageBytes(NumPages()));
  }

  TSBM_ISA constexpr const MipField<Storage, 2>& Field() const { return field_; }
  TSBM_ISA constexpr bool Any(std::uint64_t mip, std::uint64_t slot) const {
    return slot < field_.NumSlots(mip) && field_.GetMipBit(mip, slot, kAnyBit);
  }
  TSBM_ISA constexpr bool All(std::uint64_t mip, std::uint64_t slot) const {
    return slot < field_.NumSlots(mip) && field_.GetMipBit(mip, slot, kAllBit);
  }

  /// Whether each slot sums up its children, and the allocations are just the used pages.
  TSBM_ISA constexpr bool Validate() const {
    for (std::uint64_t mip = 0; mip + 1 < field_.NumLevels(); ++mip) {
      for (std::uint64_t slot = 0; slot < field_.NumSlots(mip); ++slot) {
        if (Any(mip, slot) != AnyChild(mip, slot)) return false;
        if (All(mip, slot) != AllChildren(mip, slot)) return false;
      }
    }
    std::uint64_t used = 0;
    for (std::uint64_t page = 0; page < NumPages(); ++page) {
      const bool owned = IsStart(page) || (page > 0 && IsUsed(page - 1) && IsUsed(page));
      if (IsUsed(page) != owned || All(LastMip(), page) != owned) return false;
      used += owned;
    }
    return used == UsedPages();
  }

 private:
  using Mips = MipField<Storage, 2>;

  TSBM_ISA static constexpr std::uint64_t StartBytes(std::uint64_t pages, std::size_t = 0) {
    return detail::DivideUp(pages, 8);
  }

  TSBM_ISA constexpr std::uint64_t LastMip() const { return field_.NumLevels() - 1; }
  TSBM_ISA constexpr bool IsUsed(std::uint64_t page) const { return Any(LastMip(), page); }
  TSBM_ISA constexpr bool IsStart(std::uint64_t page) const {
    return (starts_.data()[page / 8] >> page % 8 & 1) != 0;
  }

  // The last slot of a mip may have one child.
  TSBM_ISA constexpr bool AnyChild(std::uint64_t mip, std::uint64_t slot) const {
    return Any(mip + 1, 2 * slot) || Any(mip + 1, 2 * slot + 1);
  }
  TSBM_ISA constexpr bool AllChildren(std::uint64_t mip, std::uint64_t slot) const {
    return All(mip + 1, 2 * slot) &&
           All(mip + 1, (std::min)(2 * slot + 1, field_.NumSlots(mip + 1) - 1));
  }

  /// Writes the pages' slots, and then every slot above them, up to the root.
  TSBM_ISA constexpr void Mark(std::uint64_t first, std::uint64_t count, bool used) {
    starts_.data()[first / 8] ^= static_cast<std::uint8_t>(1U << first % 8);
    used_ = used ? used_ + count : used_ - count;
    std::uint64_t last = first + count - 1;
    for (std::uint64_t mip = field_.NumLevels(); mip-- > 0; first /= 2, last /= 2) {
      for (std::uint64_t slot = first; slot <= last; ++slot) {
        field_.SetMipBit(mip, slot, kAnyBit, mip == LastMip() ? used : AnyChild(mip, slot));
        field_.SetMipBit(mip, slot, kAllBit, mip == LastMip() ? used : AllChildren(mip, slot));
      }
    }
  }

  detail::Block<Storage, &StartBytes> starts_;
  Mips field_;
  std::uint64_t used_ = 0;
};

}  // namespace tsbm
