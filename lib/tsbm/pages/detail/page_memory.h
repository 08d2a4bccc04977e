// What the page resources share: the caller's memory, seen as pages.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <stdexcept>

#include "tsbm/pages/detail/bits.h"

#if defined(__cpp_exceptions)
#define TSBM_THROW(error) throw error
#else
#define TSBM_THROW(error) std::abort()
#endif

namespace tsbm::detail {

class PageMemory {
 public:
  /// The pages of `memory` that start on a multiple of `page_size`.
  TSBM_ISA PageMemory(std::span<std::byte> memory, std::size_t page_size)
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

  TSBM_ISA std::uint64_t NumPages() const { return pages_; }
  TSBM_ISA std::size_t PageSize() const { return std::size_t{1} << shift_; }
  TSBM_ISA std::uint64_t PageOf(const void* address) const {
    return (Address(address) - Address(begin_)) >> shift_;
  }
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

  std::uint64_t shift_;
  std::uint64_t pages_;
  std::byte* begin_;
};

}  // namespace tsbm::detail
