// Pages of memory for the standard containers. Without exceptions, what would throw aborts.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <mutex>
#include <new>
#include <optional>
#include <span>

#include "tsbm/pages/detail/page_memory.h"
#include "tsbm/pages/mip_field_allocator.h"

namespace tsbm {

/// A memory resource that gives out whole pages of the caller's memory, to any thread. It throws
/// std::bad_alloc when it has no room. Put a pool resource on top for small objects.
class PageResource : public detail::PageMemoryResource {
 public:
  using Allocator = MipFieldAllocator<BufferStorage>;

  /// The pages are those of `memory` that start on a multiple of `page_size`, a power of two. It
  /// is never read or written here, and must outlive the resource. The bookkeeping goes in
  /// `storage`, of Allocator::StorageBytes(pages), or on the heap if that is empty.
  /// Throws std::invalid_argument for another page size, no pages or too many, or too little
  /// storage.
  TSBM_ISA PageResource(std::span<std::byte> memory, std::size_t page_size,
                        BufferStorage storage = {})
      : PageMemoryResource(memory, page_size), allocator_(MakeAllocator<Allocator>(storage)) {}

  /// As `allocate`, but null if there is no room.
  TSBM_ISA void* TryAllocate(std::size_t bytes, std::size_t alignment) noexcept {
    const std::uint64_t count = PagesFor(bytes);
    const std::uint64_t step = PagesFor(alignment);
    const std::uint64_t first_aligned = FirstAligned(alignment);
    const std::lock_guard lock(mutex_);
    const auto first = first_aligned == 0 ? allocator_.Allocate(count, step)
                                          : AllocateOffset(count, step, first_aligned);
    return first ? AddressOf(*first) : nullptr;
  }

  /// Returns `look(allocator)`, called under the lock, so `look` must not use the resource.
  template <typename Look>
  TSBM_ISA auto Inspect(Look look) const {
    const std::lock_guard lock(mutex_);
    return look(allocator_);
  }

 private:
  /// For an alignment that page 0 lacks: tries in turn each page that has it.
  TSBM_ISA std::optional<std::uint64_t> AllocateOffset(std::uint64_t count, std::uint64_t step,
                                                       std::uint64_t first) {
    for (; first < NumPages(); first += step) {
      if (allocator_.Reserve(first, count)) return first;
    }
    return std::nullopt;
  }

  TSBM_ISA void Deallocate(void* address) {
    const std::lock_guard lock(mutex_);
    [[maybe_unused]] const bool freed = allocator_.Free(PageOf(address));
    assert(freed);
  }

  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    void* const address = (this->*allocate_)(bytes, alignment);
    if (address == nullptr) TSBM_THROW(std::bad_alloc());
    return address;
  }
  void do_deallocate(void* address, std::size_t /*bytes*/, std::size_t /*alignment*/) override {
    (this->*deallocate_)(address);
  }

  mutable std::mutex mutex_;
  Allocator allocator_;
  // A program has one table of virtual functions, from any of its files. These are of the file that
  // made the object, and so of its -m flags.
  decltype(&PageResource::TryAllocate) allocate_ = &PageResource::TryAllocate;
  decltype(&PageResource::Deallocate) deallocate_ = &PageResource::Deallocate;
};

}  // namespace tsbm
