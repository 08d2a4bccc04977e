// Pages of memory for the standard containers, with no lock. Without exceptions, what would throw
// aborts.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>

#include "tsbm/pages/detail/page_memory.h"
#include "tsbm/pages/lock_free/allocator.h"

namespace tsbm {

/// As PageResource, but no thread waits for another. A request for more than 32 pages, or for which
/// there is no room, goes to `upstream`. The default one throws std::bad_alloc.
class LockFreePageResource : public detail::PageMemoryResource {
 public:
  using Allocator = LockFreeAllocator<BufferStorage>;

  /// The pages are those of `memory` that start on a multiple of `page_size`, a power of two. It
  /// is never read or written here, and must outlive the resource. The bookkeeping goes in
  /// `storage`, of Allocator::StorageBytes(pages), or on the heap if that is empty.
  /// Throws std::invalid_argument for another page size, no pages or too many, or too little
  /// storage.
  TSBM_ISA LockFreePageResource(
      std::span<std::byte> memory, std::size_t page_size, BufferStorage storage = {},
      std::pmr::memory_resource* upstream = std::pmr::null_memory_resource())
      : PageMemoryResource(memory, page_size),
        upstream_(upstream),
        allocator_(MakeAllocator<Allocator>(storage)) {}

  /// As `allocate`, but null where that would go upstream.
  TSBM_ISA void* TryAllocate(std::size_t bytes, std::size_t alignment) noexcept {
    const std::uint64_t first = allocator_.heap_.Allocate(
        allocator_.block_.data(), {PagesFor(bytes), PagesFor(alignment), FirstAligned(alignment)});
    return first == detail::kNowhere ? nullptr : AddressOf(first);
  }

  /// Returns `look(allocator)`. Other threads go on meanwhile.
  template <typename Look>
  TSBM_ISA auto Inspect(Look look) const {
    return look(allocator_);
  }

 private:
  TSBM_ISA void Deallocate(void* address, std::size_t bytes, std::size_t alignment) {
    if (PageOf(address) >= NumPages()) return upstream_->deallocate(address, bytes, alignment);
    [[maybe_unused]] const bool freed = allocator_.Free(PageOf(address));
    assert(freed);
  }

  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    void* const address = (this->*allocate_)(bytes, alignment);
    return address != nullptr ? address : upstream_->allocate(bytes, alignment);
  }
  void do_deallocate(void* address, std::size_t bytes, std::size_t alignment) override {
    (this->*deallocate_)(address, bytes, alignment);
  }

  std::pmr::memory_resource* const upstream_;
  Allocator allocator_;
  // As in PageResource, these are of the file that made the object, and so of its -m flags.
  decltype(&LockFreePageResource::TryAllocate) allocate_ = &LockFreePageResource::TryAllocate;
  decltype(&LockFreePageResource::Deallocate) deallocate_ = &LockFreePageResource::Deallocate;
};

}  // namespace tsbm
