// What all the allocators have in common, for code that works with any of them.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "tsbm/pages/detail/bits.h"

namespace tsbm {

enum class PageSearch : std::uint8_t {
  kAny,    ///< Fails only if there is no place.
  kQuick,  ///< May pass over tight places that are slow to find.
  kTop,    ///< The highest place.
};

enum class PageRefusal : std::uint8_t {
  kNone,
  kNoRoom,       ///< The search found no place, or the count or the alignment is 0.
  kNoMetadata,   ///< The storage has no room to keep track of another allocation.
  kUnsupported,  ///< This allocator has no such search, or no runs so long.
};

/// The answer to Place. Tests true if granted.
struct PageGrant {
  std::uint64_t first = 0;
  std::uint64_t id = first;  ///< Names the allocation: `Handle{id}` frees it.
  PageRefusal refusal = PageRefusal::kNone;

  TSBM_ISA constexpr explicit operator bool() const { return refusal == PageRefusal::kNone; }
  /// For an allocator that names an allocation by its first page.
  TSBM_ISA static constexpr PageGrant At(std::optional<std::uint64_t> page) {
    return page ? PageGrant{*page} : PageGrant{.refusal = PageRefusal::kNoRoom};
  }
};

/// ForEachAllocation passes a third argument, the Handle, unless that is the first page.
/// Reserve, Resize, Move, SetNumPages, Defragment, Save and Restore mean the same wherever they
/// exist.
template <typename Allocator>
concept PageAllocator = requires(Allocator heap, const Allocator view, std::uint64_t number,
                                 typename Allocator::Handle handle) {
  { heap.Place(number, number, PageSearch::kAny) } -> std::same_as<PageGrant>;
  { heap.Free(handle) } -> std::same_as<bool>;
  heap.Reset();
  view.SizeOf(handle);
  view.ForEachAllocation([](auto...) {});
  view.NumPages() + view.UsedPages() + view.FreePages() + view.LargestFreeRun();
  view.MetadataBytes();
  view.Validate();
};

}  // namespace tsbm
