// Pages of memory for the standard containers, with no lock. Without exceptions, what would throw
// aborts.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <stdexcept>
#include <vector>

#include "tsbm/pages/detail/page_memory.h"
#include "tsbm/pages/lock_free/allocator.h"

namespace tsbm {

/// As PageResource, but no thread waits for another. A request for more than 32 pages, or for which
/// there is no room, goes to `upstream`. The default one throws std::bad_alloc.
class LockFreePageResource : public std::pmr::memory_resource {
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
      : memory_(memory, page_size),
        upstream_(upstream),
        own_storage_(storage.bytes.empty() ? Allocator::StorageBytes(memory_.NumPages()) : 0),
        allocator_(memory_.NumPages(),
                   storage.bytes.empty() ? BufferStorage{own_storage_} : storage) {
    if (!allocator_) TSBM_THROW(std::invalid_argument("PageResource: the storage is too small"));
  }
  LockFreePageResource(const LockFreePageResource&) = delete;
  LockFreePageResource& operator=(const LockFreePageResource&) = delete;

  TSBM_ISA std::size_t PageSize() const { return memory_.PageSize(); }
  /// The page that holds an address within the memory.
  TSBM_ISA std::uint64_t PageOf(const void* address) const { return memory_.PageOf(address); }

  /// As `allocate`, but null where that would go upstream.
  TSBM_ISA void* TryAllocate(std::size_t bytes, std::size_t alignment) noexcept {
    const std::uint64_t first = allocator_.heap_.Allocate(
        allocator_.block_.data(),
        {memory_.PagesFor(bytes), memory_.PagesFor(alignment), memory_.FirstAligned(alignment)});
    return first == detail::kNowhere ? nullptr : memory_.AddressOf(first);
  }

  /// Returns `look(allocator)`. Other threads go on meanwhile.
  template <typename Look>
  TSBM_ISA auto Inspect(Look look) const {
    return look(allocator_);
  }

 private:
  TSBM_ISA void Deallocate(void* address, std::size_t bytes, std::size_t alignment) {
    if (PageOf(address) >= memory_.NumPages())
      return upstream_->deallocate(address, bytes, alignment);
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
  bool do_is_equal(const std::pmr::memory_resource& other) const noexcept override {
    return this == &other;
  }

  const detail::PageMemory memory_;
  std::pmr::memory_resource* const upstream_;
  std::vector<std::uint8_t> own_storage_;
  Allocator allocator_;
  // As in PageResource, these are of the file that made the object, and so of its -m flags.
  decltype(&LockFreePageResource::TryAllocate) allocate_ = &LockFreePageResource::TryAllocate;
  decltype(&LockFreePageResource::Deallocate) deallocate_ = &LockFreePageResource::Deallocate;
};

}  // namespace tsbm
