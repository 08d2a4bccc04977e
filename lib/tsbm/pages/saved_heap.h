// An allocator's state as bytes. mipfield-heap(5) has the format.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tsbm/pages/mip_field.h"

namespace tsbm {

/// What became of a Restore. After any but the first, the allocator is as it was.
enum class RestoreResult {
  kRestored,
  kNotAHeap,
  kNewerVersion,
  kCutShort,
  kDamaged,
  kTooManyPages,
  kTooManyAllocations
};

/// For people. The wording may change.
TSBM_ISA constexpr const char* Describe(RestoreResult result) {
  switch (result) {
    case RestoreResult::kRestored:
      return "restored";
    case RestoreResult::kNotAHeap:
      return "this is not a saved heap, which starts with TSBH";
    case RestoreResult::kNewerVersion:
      return "the heap was saved by a later release, or is damaged";
    case RestoreResult::kCutShort:
      return "the saved heap is shorter than its header says";
    case RestoreResult::kDamaged:
      return "the saved heap is damaged, or other bytes follow it";
    case RestoreResult::kTooManyPages:
      return "the saved heap has more pages than most_pages allows, or than this allocator holds";
    case RestoreResult::kTooManyAllocations:
      return "the saved heap has more allocations than this allocator's storage holds";
  }
  return "";
}

namespace detail {

/// A view of saved bytes, which may be untrusted.
class SavedHeap {
 public:
  /// As an allocator's Save.
  template <typename Allocator>
  TSBM_ISA static std::uint64_t Write(const Allocator& heap, std::span<std::uint8_t> bytes) {
    std::uint64_t size = kHeaderBytes + kSumBytes;
    Encode(heap, [&](std::uint64_t) { ++size; });
    // The second test follows from the first, but g++ warns of an overflow without it.
    if (bytes.size() < size || bytes.size() < kHeaderBytes + kSumBytes) return size;

    std::uint8_t* next = bytes.data();
    const auto put = [&](std::uint64_t value, int count = 1) {
      for (; count > 0; --count, value >>= 8) *next++ = static_cast<std::uint8_t>(value);
    };
    put(kMagic, 4);
    put(VersionFor(heap.NumPages()), 4);
    put(size, 8);
    put(heap.NumPages(), 8);
    Encode(heap, put);
    put(Crc32({bytes.data(), next}), kSumBytes);
    return size;
  }

  TSBM_ISA explicit SavedHeap(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  /// kRestored if the bytes are just what Write gives for some heap. Call it first.
  TSBM_ISA RestoreResult Check() const {
    const std::size_t size = bytes_.size();
    if (size < 4 || Number(0, 4) != kMagic) return RestoreResult::kNotAHeap;
    if (size >= 8 && Number(4, 4) > VersionFor(kMostPages)) return RestoreResult::kNewerVersion;
    if (size < kHeaderBytes + kSumBytes || size < Number(8, 8)) return RestoreResult::kCutShort;
    const bool whole = Number(4, 4) == VersionFor(Pages()) && Number(8, 8) == size &&
                       Number(size - kSumBytes, kSumBytes) == Crc32(bytes_.first(size - kSumBytes));
    return whole && Pages() <= kMostPages && ForEachAllocation([](PageRun) {})
               ? RestoreResult::kRestored
               : RestoreResult::kDamaged;
  }

  TSBM_ISA std::uint64_t Pages() const { return Number(16, 8); }

  /// Lowest first. Returns false at one that is malformed, empty or past the end.
  template <typename Visit>
  TSBM_ISA bool ForEachAllocation(Visit visit) const {
    PageRun run{};
    for (std::size_t at = kHeaderBytes; at < bytes_.size() - kSumBytes;) {
      run.begin = run.end + TakeCount(at);
      run.end = run.begin + TakeCount(at);
      if (run.begin == run.end || run.end > Pages()) return false;
      visit(run);
    }
    return true;
  }

 private:
  static constexpr std::uint64_t kMagic = 0x48425354;  // "TSBH".
  static constexpr std::uint64_t kMostPages = std::uint64_t{1} << 48;
  static constexpr std::size_t kHeaderBytes = 24;
  static constexpr std::size_t kSumBytes = 4;

  /// Version 2 only has larger numbers, so what an earlier release could hold, it can still open.
  TSBM_ISA static constexpr std::uint64_t VersionFor(std::uint64_t pages) {
    return pages <= kMaxPages ? 1 : 2;
  }

  /// Calls `put` with each byte of the allocations.
  template <typename Allocator, typename Put>
  TSBM_ISA static void Encode(const Allocator& heap, Put put) {
    std::uint64_t end = 0;
    heap.ForEachAllocation([&](std::uint64_t first, std::uint64_t count) {
      for (std::uint64_t value : {first - end, count}) {
        for (; value >= 128; value /= 128) put(128 + value % 128);
        put(value);
      }
      end = first + count;
    });
  }

  /// Reads a LEB128 number. One that is cut off or padded comes out as more than any heap has.
  TSBM_ISA std::uint64_t TakeCount(std::size_t& at) const {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 49 && at < bytes_.size() - kSumBytes; shift += 7) {
      const std::uint64_t byte = bytes_[at++];
      if (byte == 0 && shift > 0) break;
      value |= byte % 128 << shift;
      if (byte < 128) return value;
    }
    return kMostPages + 1;
  }

  TSBM_ISA std::uint64_t Number(std::size_t at, std::size_t count) const {
    std::uint64_t value = 0;
    while (count-- > 0) value = value << 8 | bytes_[at + count];
    return value;
  }

  /// The checksum of zlib, which these headers cannot depend on.
  TSBM_ISA static std::uint32_t Crc32(std::span<const std::uint8_t> bytes) {
    static constexpr auto kTable = [] {
      std::array<std::uint32_t, 256> table{};
      for (std::uint32_t byte = 0; byte < 256; ++byte) {
        std::uint32_t crc = byte;
        for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ crc % 2 * 0xedb88320;
        table[byte] = crc;
      }
      return table;
    }();
    std::uint32_t crc = 0xffffffff;
    for (const std::uint8_t byte : bytes) crc = crc >> 8 ^ kTable[(crc ^ byte) % 256];
    return ~crc;
  }

  std::span<const std::uint8_t> bytes_;
};

}  // namespace detail
}  // namespace tsbm
