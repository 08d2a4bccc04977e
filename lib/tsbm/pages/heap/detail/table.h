// An array that grows, in an allocator's kind of storage.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "tsbm/pages/storage.h"

namespace tsbm::detail {

/// Its items can be copied as bytes, and start as zeros.
template <typename Item, DynamicStorage Storage>
class ZeroedTable {
 public:
  TSBM_ISA explicit ZeroedTable(Storage storage) : block_(storage, 0) {}
  TSBM_ISA ZeroedTable(ZeroedTable&& other) noexcept
      : block_(std::move(other.block_)),
        items_(other.items_),
        size_(std::exchange(other.size_, 0U)) {}
  TSBM_ISA ZeroedTable& operator=(ZeroedTable&& other) noexcept {
    block_ = std::move(other.block_);
    items_ = other.items_;
    size_ = std::exchange(other.size_, 0U);
    return *this;
  }
  TSBM_ISA ~ZeroedTable() = default;

  TSBM_ISA std::uint64_t size() const { return size_; }
  TSBM_INLINE Item& operator[](std::uint64_t index) const { return items_[index]; }

  /// To at least `size` items. False if the storage has no room.
  TSBM_NOINLINE bool Grow(std::uint64_t size) {
    if (size <= size_) return true;
    BlockOf<Storage, 0> block(block_.Source(), size * sizeof(Item) + alignof(Item) - 1);
    if (!block) return false;
    void* const items =
        block.data() + (0 - reinterpret_cast<std::uintptr_t>(block.data())) % alignof(Item);
    if (size_ != 0) std::memcpy(items, items_, static_cast<std::size_t>(size_ * sizeof(Item)));
    block_ = std::move(block);
    items_ = static_cast<Item*>(items);
    size_ = size;
    return true;
  }

 private:
  BlockOf<Storage, 0> block_;
  Item* items_ = nullptr;
  std::uint64_t size_ = 0;
};

}  // namespace tsbm::detail
