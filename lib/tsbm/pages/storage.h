// Where a MipField or a MipFieldAllocator keeps its bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tsbm {

/// Inside the object, which can then be a `constinit` global. There is room for `MaxCount` slots
/// or pages, and for an allocator's `MaxAlignments` declared alignments.
template <std::uint64_t MaxCount, std::size_t MaxAlignments = 0>
struct InlineStorage {};

/// In the caller's bytes, which need no alignment, are cleared, and must outlive the object.
/// The object's static StorageBytes says how many it takes.
struct BufferStorage {
  std::span<std::uint8_t> bytes;
};

/// In one block from calloc, taken on construction.
struct HeapStorage {};

}  // namespace tsbm
