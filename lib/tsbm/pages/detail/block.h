// The bytes behind each kind of storage.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <memory>

#include "tsbm/pages/storage.h"

namespace tsbm::detail {

/// `size` bytes of zeros. It tests false if the size is 0 or the storage cannot hold it.
/// `BytesFor(count, alignments)` is how much room InlineStorage sets aside.
template <typename Storage, auto BytesFor>
class Block;

template <std::uint64_t MaxCount, std::size_t MaxAlignments, auto BytesFor>
class Block<InlineStorage<MaxCount, MaxAlignments>, BytesFor> {
 public:
  constexpr Block(InlineStorage<MaxCount, MaxAlignments>, std::uint64_t size)
      : fits_(size != 0 && size <= kCapacity) {}

  constexpr explicit operator bool() const { return fits_; }
  constexpr std::uint8_t* data() { return bytes_.data(); }
  constexpr const std::uint8_t* data() const { return bytes_.data(); }

 private:
  static constexpr std::size_t kCapacity = BytesFor(MaxCount, MaxAlignments);
  static_assert(kCapacity != 0, "InlineStorage: the count is 0, or an argument is past its limit");

  alignas(32) std::array<std::uint8_t, kCapacity> bytes_{};
  bool fits_;
};

template <auto BytesFor>
class Block<BufferStorage, BytesFor> {
 public:
  constexpr Block(BufferStorage storage, std::uint64_t size) {
    if (size == 0 || size > storage.bytes.size()) return;
    bytes_ = storage.bytes.data();
    std::fill_n(bytes_, size, std::uint8_t{0});
  }

  constexpr explicit operator bool() const { return bytes_ != nullptr; }
  constexpr std::uint8_t* data() const { return bytes_; }

 private:
  std::uint8_t* bytes_ = nullptr;
};

template <auto BytesFor>
class Block<HeapStorage, BytesFor> {
 public:
  // With calloc the system commits only those parts of a large block that get written.
  Block(HeapStorage, std::uint64_t size) {
    if (size == 0 || size > std::numeric_limits<std::size_t>::max() / 2) return;
    bytes_.reset(static_cast<std::uint8_t*>(std::calloc(static_cast<std::size_t>(size), 1)));
  }

  explicit operator bool() const { return bytes_ != nullptr; }
  std::uint8_t* data() const { return bytes_.get(); }

 private:
  struct Release {
    void operator()(std::uint8_t* bytes) const { std::free(bytes); }
  };

  std::unique_ptr<std::uint8_t, Release> bytes_;
};

/// Storage in a part of another Block, which is known to be clear and large enough.
struct SliceStorage {
  std::uint8_t* bytes;
};

template <auto BytesFor>
class Block<SliceStorage, BytesFor> {
 public:
  constexpr Block(SliceStorage storage, std::uint64_t size)
      : bytes_(storage.bytes), fits_(size != 0) {}

  constexpr explicit operator bool() const { return fits_; }
  constexpr std::uint8_t* data() const { return bytes_; }

 private:
  std::uint8_t* bytes_;
  bool fits_;
};

}  // namespace tsbm::detail
