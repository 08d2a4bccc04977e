// What the page resources share: the caller's memory, seen as pages.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory_resource>
#include <span>
#include <stdexcept>
#include <vector>

#include "tsbm/pages/detail/bits.h"
#include "tsbm/pages/storage.h"

#if defined(__cpp_exceptions)
#define TSBM_THROW(error) throw error
#else
#define TSBM_THROW(error) std::abort()
#endif

namespace tsbm::detail {

class PageMemoryResource : public std::pmr::memory_resource {
 public:
  PageMemoryResource(const PageMemoryResource&) = delete;
  PageMemoryResource& operator=(const PageMemoryResource&) = delete;

  TSBM_ISA std::size_t PageSize() const { return std::size_t{1} << shift_; }
  /// The page that holds an address within the memory.
  TSBM_ISA std::uint64_t PageOf(const void* address) const {
    return (Address(address) - Address(begin_)) >> shift_;
  }

 protected:
  /// The pages of `memory` that start on a multiple of `page_size`.
  TSBM_ISA PageMemoryResource(std::span<std::byte> memory, std::size_t page_size)
      : shift_(Lowest(page_size)) {
    if (!std::has_single_bit(page_size)) {
      TSBM_THROW(std::invalid_argument("PageResource: the page size must be a power of two"));
    }
    const std::size_t skip = (0 - Address(memory.data())) % page_size;
    pages_ = skip < memory.size() ? (memory.size() - skip) / page_size : 0;
    if (pages_ - 1 >= std::uint64_t{1} << 32) {
      TSBM_THROW(
          std::invalid_argument("PageResource: the memory must hold 1 to 2^32 aligned pages"));
    }
    begin_ = memory.data() + skip;
  }

  /// An allocator of these pages. If `storage` is empty, its metadata goes on the heap.
  template <typename Allocator>
  TSBM_ISA Allocator MakeAllocator(BufferStorage storage) {
    if (storage.bytes.empty()) {
      storage.bytes = own_storage_ = std::vector<std::uint8_t>(Allocator::StorageBytes(pages_));
    }
    Allocator allocator(pages_, storage);
    if (!allocator) TSBM_THROW(std::invalid_argument("PageResource: the storage is too small"));
    return allocator;
  }

  TSBM_ISA std::uint64_t NumPages() const { return pages_; }
  TSBM_ISA void* AddressOf(std::uint64_t page) const { return begin_ + (page << shift_); }
  /// The pages that hold this many bytes: at least one.
  TSBM_ISA std::uint64_t PagesFor(std::size_t bytes) const {
    return bytes == 0 ? 1 : ((bytes - 1) >> shift_) + 1;
  }
  /// The first page whose address is a multiple of `alignment`, a power of two.
  TSBM_ISA std::uint64_t FirstAligned(std::size_t alignment) const {
    return ((0 - Address(begin_)) & (alignment - 1)) >> shift_;
  }

 private:
  TSBM_ISA static std::uintptr_t Address(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
  }

  bool do_is_equal(const std::pmr::memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::vector<std::uint8_t> own_storage_;
  std::uint64_t shift_;
  std::uint64_t pages_;
  std::byte* begin_;
};

}  // namespace tsbm::detail
