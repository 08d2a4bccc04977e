// The allocators on HeapStorage, for a program that chooses one at run time.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>
#include <variant>

#include "tsbm/pages/gap/allocator.h"
#include "tsbm/pages/lock_free/allocator.h"
#include "tsbm/pages/mip_field_allocator.h"
#include "tsbm/pages/plain/allocator.h"

namespace tsbm {

using FirstFitHeap = MipFieldAllocator<HeapStorage>;
using PlainHeap = PlainAllocator<HeapStorage>;
using GapHeap = GapAllocator<HeapStorage>;
using LockFreeHeap = LockFreeAllocator<HeapStorage>;

enum class AllocatorKind : std::uint8_t { kFirstFit, kPlain, kGap, kLockFree };
using AnyAllocator = std::variant<FirstFitHeap, PlainHeap, GapHeap, LockFreeHeap>;

/// Enough to make any allocator. Each ignores what it has no use for.
struct HeapPlan {
  std::uint64_t pages;
  std::span<const std::uint64_t> alignments{};  ///< For first fit to index.
  std::uint64_t allocations = 256;              ///< How many gap has nodes for at first.

  template <typename Heap, typename Storage = HeapStorage>
  TSBM_ISA Heap Make(Storage storage = {}) const {
    if constexpr (std::is_same_v<Heap, MipFieldAllocator<Storage>>) {
      return Heap(pages, alignments, storage);
    } else if constexpr (std::is_same_v<Heap, GapAllocator<Storage>>) {
      return Heap(pages, allocations, storage);
    } else {
      return Heap(pages, storage);
    }
  }
  TSBM_ISA AnyAllocator Make(AllocatorKind kind) const {
    if (kind == AllocatorKind::kPlain) return Make<PlainHeap>();
    if (kind == AllocatorKind::kGap) return Make<GapHeap>();
    if (kind == AllocatorKind::kLockFree) return Make<LockFreeHeap>();
    return Make<FirstFitHeap>();
  }
};

}  // namespace tsbm
