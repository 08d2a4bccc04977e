#include "tsbm/base/buffer.h"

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

std::align_val_t HeapAlignment(std::size_t size) {
  return std::align_val_t{size >= kHugePage ? kHugePage : kCacheLine};
}

void* HeapAllocate(std::size_t size) {
  void* block = ::operator new(size, HeapAlignment(size));
#ifdef MADV_HUGEPAGE
  if (size >= kHugePage) madvise(block, size / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
  return block;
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
    ::operator delete(data_, HeapAlignment(size_));
  }
}

}  // namespace tsbm
