// Where a MipField or an allocator keeps its bits.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <type_traits>
#include <utility>

#include "tsbm/pages/detail/bits.h"

namespace tsbm {

/// Inside the object. There is room for `MaxCount` slots or pages, and for an allocator's
/// `MaxAlignments` declared alignments.
template <std::uint64_t MaxCount, std::size_t MaxAlignments = 0>
struct InlineStorage {};

/// In the caller's bytes, which need no alignment, are cleared, and must outlive the object.
/// The object's static StorageBytes says how many it takes. For a `constinit` object, leave them as
/// a static array starts: zeros.
struct BufferStorage {
  std::span<std::uint8_t> bytes;
};

/// In blocks from an allocator of your own, to which the storage is a handle. Acquire gives `size`
/// bytes of zeros at any alignment, or null; Release takes them back.
template <typename Storage>
concept DynamicStorage =
    std::copyable<Storage> && requires(Storage storage, std::uint8_t* bytes, std::size_t size) {
      { storage.Acquire(size) } -> std::same_as<std::uint8_t*>;
      storage.Release(bytes, size);
    };

/// In one block from calloc, of which the system commits only the parts that get written.
struct HeapStorage {
  TSBM_ISA static std::uint8_t* Acquire(std::size_t size) {
    return static_cast<std::uint8_t*>(std::calloc(size, 1));
  }
  TSBM_ISA static void Release(std::uint8_t* bytes, std::size_t /*size*/) { std::free(bytes); }
};

namespace detail {

template <typename Storage>
inline constexpr bool kIsInline = !DynamicStorage<Storage> && !std::same_as<Storage, BufferStorage>;

/// The storage for an object's second block, once the first has taken `size` bytes.
template <typename Storage>
static constexpr Storage After(Storage storage, std::uint64_t size) {
  if constexpr (std::same_as<Storage, BufferStorage>) {
    const std::uint64_t taken = (std::min<std::uint64_t>)(size, storage.bytes.size());
    storage.bytes = storage.bytes.subspan(static_cast<std::size_t>(taken));
  }
  return storage;
}

/// `size` bytes of zeros. It tests false if the size is 0 or the storage cannot hold it.
/// Its `size()` is all the room there is, of which only that much was cleared.
template <typename Storage, std::uint64_t InlineBytes>
class BlockOf {
  static_assert(DynamicStorage<Storage>, "see tsbm/pages/storage.h for the kinds of storage");

 public:
  static constexpr bool kGrows = true;

  TSBM_ISA BlockOf(Storage storage, std::uint64_t size)
      : storage_(storage),
        size_(static_cast<std::size_t>(size)),
        bytes_(size == 0 || size > SIZE_MAX / 2 ? nullptr : storage_.Acquire(size_)) {}
  TSBM_ISA BlockOf(BlockOf&& other) noexcept
      : storage_(other.storage_), size_(other.size_), bytes_(std::exchange(other.bytes_, {})) {}
  TSBM_ISA BlockOf& operator=(BlockOf other) noexcept {
    std::swap(storage_, other.storage_);
    std::swap(size_, other.size_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  TSBM_ISA ~BlockOf() {
    if (bytes_ != nullptr) storage_.Release(bytes_, size_);
  }

  TSBM_ISA explicit operator bool() const { return bytes_ != nullptr; }
  TSBM_ISA std::uint8_t* data() const { return bytes_; }
  TSBM_ISA std::size_t size() const { return bytes_ == nullptr ? 0 : size_; }
  TSBM_ISA Storage Source() const { return storage_; }

 private:
  Storage storage_;
  std::size_t size_;
  std::uint8_t* bytes_;
};

template <std::uint64_t MaxCount, std::size_t MaxAlignments, std::uint64_t InlineBytes>
class BlockOf<InlineStorage<MaxCount, MaxAlignments>, InlineBytes> {
 public:
  static constexpr bool kGrows = false;

  TSBM_ISA constexpr BlockOf(InlineStorage<MaxCount, MaxAlignments>, std::uint64_t size)
      : fits_(size != 0 && size <= kCapacity) {}

  TSBM_ISA constexpr explicit operator bool() const { return fits_; }
  TSBM_ISA constexpr std::uint8_t* data() { return bytes_.data(); }
  TSBM_ISA constexpr const std::uint8_t* data() const { return bytes_.data(); }
  TSBM_ISA constexpr std::size_t size() const { return kCapacity; }

 private:
  static constexpr std::size_t kCapacity = InlineBytes;
  static_assert(kCapacity != 0, "InlineStorage: the count is 0, or an argument is past its limit");

  alignas(32) std::array<std::uint8_t, kCapacity> bytes_{};
  bool fits_;
};

template <std::uint64_t InlineBytes>
class BlockOf<BufferStorage, InlineBytes> {
 public:
  static constexpr bool kGrows = false;

  TSBM_ISA constexpr BlockOf(BufferStorage storage, std::uint64_t size)
      : bytes_(storage.bytes), fits_(size != 0 && size <= storage.bytes.size()) {
    if (!fits_) return;
    if (!std::is_constant_evaluated()) std::memset(data(), 0, static_cast<std::size_t>(size));
#if defined(__GNUC__)  // A compiler may clear a constexpr function's array, but not a static one.
    else if (__builtin_constant_p(*storage.bytes.data()))
      std::fill_n(data(), size, std::uint8_t{0});
#endif
  }

  TSBM_ISA constexpr explicit operator bool() const { return fits_; }
  TSBM_ISA constexpr std::uint8_t* data() const { return bytes_.data(); }
  TSBM_ISA constexpr std::size_t size() const { return bytes_.size(); }

 private:
  std::span<std::uint8_t> bytes_;
  bool fits_;
};

template <typename Storage, auto BytesFor>
inline constexpr std::uint64_t kInlineBytes = 0;
template <std::uint64_t MaxCount, std::size_t MaxAlignments, auto BytesFor>
inline constexpr std::uint64_t kInlineBytes<InlineStorage<MaxCount, MaxAlignments>, BytesFor> =
    BytesFor(MaxCount, MaxAlignments);

/// `BytesFor(count, alignments)` is how much room InlineStorage sets aside. It is kept out of the
/// type, which -fvisibility-inlines-hidden would otherwise hide with it.
template <typename Storage, auto BytesFor>
using Block = BlockOf<Storage, kInlineBytes<Storage, BytesFor>>;

}  // namespace detail
}  // namespace tsbm
