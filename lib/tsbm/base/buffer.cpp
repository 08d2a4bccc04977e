#include "tsbm/base/buffer.h"

#include <cstring>
#include <new>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace tsbm {
namespace {

constexpr std::size_t kSampleAlignment = alignof(std::max_align_t);
constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20;

// From this size, blocks are aligned by hand. glibc often cannot reuse a freed aligned block for
// the next of its size, so that a run over many masks would hold the memory of them all.
constexpr std::size_t kLargeBlock = std::size_t{1} << 14;

void* HeapAllocate(std::size_t size) {
  if (size < kLargeBlock) return ::operator new(size, std::align_val_t{kCacheLine});
  const std::size_t alignment = size >= kHugePage ? kHugePage : kCacheLine;
  const std::size_t padded = size + alignment > size ? size + alignment : size;
  void* whole = ::operator new(padded, std::align_val_t{kSampleAlignment});
  std::uint8_t* block = static_cast<std::uint8_t*>(whole) + alignment -
                        reinterpret_cast<std::uintptr_t>(whole) % alignment;
  std::memcpy(block - sizeof whole, static_cast<const void*>(&whole), sizeof whole);
#ifdef MADV_HUGEPAGE
  if (size >= kHugePage) madvise(block, size / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
  return block;
}

void HeapFree(std::uint8_t* block, std::size_t size) {
  if (size < kLargeBlock) return ::operator delete(block, std::align_val_t{kCacheLine});
  void* whole = nullptr;
  std::memcpy(static_cast<void*>(&whole), block - sizeof whole, sizeof whole);
  ::operator delete(whole, std::align_val_t{kSampleAlignment});
}

}  // namespace

ByteBuffer::ByteBuffer(std::size_t size, std::pmr::memory_resource* resource)
    : data_(static_cast<std::uint8_t*>(resource ? resource->allocate(size, kSampleAlignment)
                                                : HeapAllocate(size))),
      size_(size),
      resource_(resource) {}

ByteBuffer::ByteBuffer(ByteBuffer&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)),
      size_(std::exchange(other.size_, 0)),
      resource_(other.resource_) {}

ByteBuffer& ByteBuffer::operator=(ByteBuffer&& other) noexcept {
  ByteBuffer taken(std::move(other));
  std::swap(data_, taken.data_);
  std::swap(size_, taken.size_);
  std::swap(resource_, taken.resource_);
  return *this;
}

ByteBuffer::~ByteBuffer() {
  if (data_ == nullptr) return;
  if (resource_ != nullptr) {
    resource_->deallocate(data_, size_, kSampleAlignment);
  } else {
    HeapFree(data_, size_);
  }
}

}  // namespace tsbm
