#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>
#include "tsbm/base/buffer.h"
#include "tsbm/image/detail/codec.h"

namespace tsbm::detail {

/// While one lives, it owns all that stb allocates on its thread. So std::bad_alloc can pass
/// through stb without a leak, and a decoded picture can be kept without a copy.
class StbHeap {
 public:
  StbHeap() { current_ = this; }
  StbHeap(const StbHeap&) = delete;
  StbHeap& operator=(const StbHeap&) = delete;
  ~StbHeap() { current_ = nullptr; }

  static StbHeap& Current() { return *current_; }

  void* Allocate(std::size_t size) {
    return blocks_.emplace_back(std::max<std::size_t>(size, 1)).data();
  }

  void* Reallocate(void* block, std::size_t size) {
    const ByteBuffer old = Release(block);
    void* moved = Allocate(size);
    if (old.size() != 0) std::memcpy(moved, old.data(), std::min(size, old.size()));
    return moved;
  }

  /// Hands a block over, or an empty buffer for null.
  ByteBuffer Release(const void* block) {
    const auto found =
        std::ranges::find_if(blocks_, [&](const ByteBuffer& held) { return held.data() == block; });
    if (found == blocks_.end()) return {};
    ByteBuffer released = std::move(*found);
    blocks_.erase(found);
    return released;
  }

 private:
  static inline thread_local StbHeap* current_ = nullptr;
  std::vector<ByteBuffer> blocks_;
};

/// Has stb_image decode the PNG, JPEG, TGA or BMP that the pieces make when joined, with the file's
/// own channels. stb_image believes what it is told and makes up what is missing, so a reader
/// checks the file first; pieces let it put a plain header in front of data that stays in place.
Pixels DecodeWithStb(std::string_view format, const std::vector<Bytes>& pieces,
                     SampleType type = SampleType::kU8);

}  // namespace tsbm::detail
