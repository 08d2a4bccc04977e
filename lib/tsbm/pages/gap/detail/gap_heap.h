// A node is an allocation together with the free gap after it. So allocating cuts one gap in two,
// and freeing gives a node's pages and gap to the node before it, with no cases to tell apart.
//
//     origin        node              node     node
//     |.....|#########|.....|######|###########|.................  to kHorizon
//                     end   limit
//
// Nodes form a ring by address, closed by the origin, which has no pages. Each is also in the list
// of its gap's size class, and a bit for each class says whether that list has any.
//
// The last gap runs far past the end of the heap. It is thus alone in the highest class: every
// search finds something, that gap is cut only when no other will do, and the heap's size is just
// a number to compare with.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "tsbm/pages/detail/bits.h"
#include "tsbm/pages/gap/allocation.h"
#include "tsbm/pages/storage.h"

namespace tsbm::detail {

/// Sizes under 16 have a class each, and from there on there are eight to an octave.
TSBM_ISA constexpr std::uint64_t GapClass(std::uint64_t size) {
  const std::uint64_t shift = Width(size | 8) - 4;
  return (size >> shift) + 8 * shift;
}

/// The calls take the bytes, which may have moved since the last.
class GapHeap {
 public:
  static constexpr std::uint64_t kMaxPages = std::uint64_t{1} << 48;
  /// A handle is a node's number, plus this many times a count of the allocations made.
  static constexpr std::uint64_t kMaxNodes = 1 << 26;

  TSBM_ISA static constexpr std::uint64_t Bytes(std::uint64_t nodes, std::size_t /*alignments*/) {
    return nodes - 1 < kMaxNodes ? 8 * NodeAt(nodes) : 0;
  }

  TSBM_ISA constexpr GapHeap(std::uint64_t pages, std::uint64_t nodes)
      : pages_(pages), max_nodes_(nodes) {}

  TSBM_ISA constexpr std::uint64_t Pages() const { return pages_; }
  TSBM_ISA constexpr std::uint64_t UsedPages() const { return used_; }
  TSBM_ISA constexpr std::uint64_t MaxNodes() const { return max_nodes_; }

  TSBM_INLINE GapAllocation Allocate(std::uint8_t* bytes, std::uint64_t count,
                                     std::uint64_t alignment) {
    if (((count - 1) | (alignment - 1)) < kMaxPages && spare_ != kNoSpare) [[likely]] {
      const std::uint64_t size_class = MarkedFrom(GapClass(count + alignment - 2) + 1);
      const std::uint64_t host = Get(bytes, size_class, kClassNext);
      const std::uint64_t first = AlignUp(Get(bytes, host, kEnd), alignment);
      if (size_class < kLastClass) [[likely]]
        return Cut(bytes, size_class, host, first, count);
    }
    return AllocateWithCare(bytes, count, alignment);
  }

  TSBM_ISA GapAllocation AllocateExhaustive(std::uint8_t* bytes, std::uint64_t count,
                                            std::uint64_t alignment) {
    const GapAllocation quick = AllocateWithCare(bytes, count, alignment);
    if (quick.refusal != GapRefusal::kNoQuickFit) return quick;
    for (std::uint64_t size_class = MarkedFrom(GapClass(count)); size_class < kLastClass;
         size_class = MarkedFrom(size_class + 1)) {
      for (std::uint64_t host = size_class; (host = Get(bytes, host, kClassNext)) != 0;) {
        if (Fits(bytes, host, count, alignment)) return CutAligned(bytes, host, count, alignment);
      }
    }
    return {.refusal = GapRefusal::kNoRoom};
  }

  TSBM_INLINE bool Free(std::uint8_t* bytes, GapHandle handle) {
    if (!IsLive(bytes, handle)) return false;
    const std::uint64_t node = NodeAt(NumberOf(handle));
    const std::uint64_t before = Get(bytes, node, kBefore);
    const std::uint64_t after = Get(bytes, node, kAfter);
    const std::uint64_t limit = Get(bytes, node, kLimit);
    const std::uint64_t gap = limit - Get(bytes, before, kEnd);
    used_ -= Get(bytes, node, kEnd) - Get(bytes, before, kLimit);
    Unfile(bytes, node);
    Unfile(bytes, before);
    File(bytes, before, gap);
    Set(bytes, before, kLimit, limit);
    Set(bytes, before, kAfter, after);
    Set(bytes, after, kBefore, before);
    Set(bytes, node, kHandle, ~NumberOf(handle));
    Set(bytes, node, kAfter, spare_);
    spare_ = NumberOf(handle);
    return true;
  }

  TSBM_ISA bool Resize(std::uint8_t* bytes, GapHandle handle, std::uint64_t count) {
    if (!IsLive(bytes, handle) || count - 1 >= pages_) return false;
    const std::uint64_t node = NodeAt(NumberOf(handle));
    const std::uint64_t end = FirstOf(bytes, node) + count;
    if (end > pages_ || end > Get(bytes, node, kLimit)) return false;
    used_ += end - Get(bytes, node, kEnd);
    Set(bytes, node, kEnd, end);
    Unfile(bytes, node);
    File(bytes, node, GapOf(bytes, node));
    return true;
  }

  TSBM_ISA void Reset(std::uint8_t* bytes) {
    if (nodes_ != 0) std::memset(bytes, 0, 8 * NodeAt(0));
    const std::uint64_t serial = serial_;
    *this = {pages_, max_nodes_};
    serial_ = serial;
  }

  TSBM_ISA bool SetPages(const std::uint8_t* bytes, std::uint64_t pages) {
    if (pages - 1 >= kMaxPages || pages < EndOfLast(bytes)) return false;
    pages_ = pages;
    return true;
  }

  template <typename Storage>
  TSBM_ISA bool GrowNodes(Block<Storage, &Bytes>& block, std::uint64_t nodes, Storage storage) {
    if (nodes < max_nodes_ || nodes > kMaxNodes) return false;
    if constexpr (std::is_same_v<Storage, BufferStorage>) {
      const auto from = reinterpret_cast<std::uintptr_t>(block.data());
      const auto to = reinterpret_cast<std::uintptr_t>(storage.bytes.data());
      if (to - from < Bytes(max_nodes_, 0) || from - to < Bytes(nodes, 0)) return false;
    }
    if constexpr (std::is_same_v<Storage, BufferStorage> || DynamicStorage<Storage>) {
      Block<Storage, &Bytes> larger(storage, Bytes(nodes, 0));
      if (!larger) return false;
      std::memcpy(larger.data(), block.data(), static_cast<std::size_t>(8 * NodeAt(nodes_)));
      block = std::move(larger);
    } else if (nodes > InlineNodes(storage)) {
      return false;
    }
    max_nodes_ = nodes;
    return true;
  }

  TSBM_ISA std::uint64_t SizeOf(const std::uint8_t* bytes, GapHandle handle) const {
    const std::uint64_t node = NodeAt(NumberOf(handle));
    return IsLive(bytes, handle) ? Get(bytes, node, kEnd) - FirstOf(bytes, node) : 0;
  }

  template <typename Visit>
  TSBM_ISA void ForEachAllocation(const std::uint8_t* bytes, Visit& visit) const {
    if (nodes_ == 0) return;
    for (std::uint64_t after = Get(bytes, kOrigin, kAfter); after != kOrigin;) {
      const std::uint64_t node = std::exchange(after, Get(bytes, after, kAfter));
      const std::uint64_t first = FirstOf(bytes, node);
      const std::uint64_t count = Get(bytes, node, kEnd) - first;
      if constexpr (std::is_invocable_v<Visit&, std::uint64_t, std::uint64_t>) {
        visit(first, count);
      } else {
        visit(first, count, GapHandle{Get(bytes, node, kHandle)});
      }
    }
  }

  template <typename Visit>
  TSBM_ISA void ForEachGap(const std::uint8_t* bytes, Visit& visit) const {
    std::uint64_t end = 0;
    const auto up_to = [&](std::uint64_t first, std::uint64_t count) {
      if (first != end) visit(end, first - end);
      end = first + count;
    };
    ForEachAllocation(bytes, up_to);
    up_to(pages_, 0);
  }

  TSBM_ISA std::uint64_t LargestGap(const std::uint8_t* bytes) const {
    std::uint64_t largest = pages_ - EndOfLast(bytes);
    const std::uint64_t size_class = MarkedBelow(kLastClass);
    if (size_class == 0) return largest;
    for (std::uint64_t node = size_class; (node = Get(bytes, node, kClassNext)) != 0;) {
      if (GapOf(bytes, node) > largest) largest = GapOf(bytes, node);
    }
    return largest;
  }

  TSBM_ISA bool Validate(const std::uint8_t* bytes) const {
    if (nodes_ == 0) return used_ == 0 && spare_ == kNoSpare;
    std::uint64_t live = 0;  // With the origin.
    std::uint64_t gaps = 0;
    std::uint64_t used = 0;
    for (std::uint64_t node = kOrigin; live == 0 || node != kOrigin; ++live) {
      const std::uint64_t after = Get(bytes, node, kAfter);
      const std::uint64_t limit = Get(bytes, node, kLimit);
      if (!IsNode(after) || Get(bytes, after, kBefore) != node) return false;
      if (Get(bytes, node, kEnd) > limit || Get(bytes, node, kEnd) > pages_) return false;
      if (after == kOrigin ? limit != kHorizon : limit >= Get(bytes, after, kEnd)) return false;
      if (after != kOrigin) {
        if (NodeAt(NumberOf(GapHandle{Get(bytes, after, kHandle)})) != after) return false;
        used += Get(bytes, after, kEnd) - limit;
      }
      if (GapOf(bytes, node) != 0) {
        ++gaps;
      } else if (Get(bytes, node, kClassNext) + Get(bytes, node, kClassPrevious) != 0) {
        return false;
      }
      node = after;
    }
    for (std::uint64_t size_class = 1; size_class < kOrigin; ++size_class) {
      const bool marked = (marks_[size_class / 64] & BitAt(size_class)) != 0;
      if (marked != (Get(bytes, size_class, kClassNext) != 0)) return false;
      for (std::uint64_t node = size_class, next; (next = Get(bytes, node, kClassNext)) != 0;) {
        if (gaps-- == 0 || !IsNode(next) || Get(bytes, next, kClassPrevious) != node) return false;
        if (GapClass(GapOf(bytes, next)) != size_class) return false;
        node = next;
      }
    }
    std::uint64_t spares = nodes_ + 1 - live;
    for (std::uint64_t spare = spare_; spare != kNoSpare;
         spare = Get(bytes, NodeAt(spare), kAfter)) {
      if (spares-- == 0 || spare >= nodes_ || Get(bytes, NodeAt(spare), kHandle) != ~spare)
        return false;
    }
    return Get(bytes, kOrigin, kEnd) == 0 && gaps == 0 && spares == 0 && used == used_;
  }

 private:
  // The bytes are cells of eight: the head of each class's list, then the origin and the other
  // nodes. A link is a cell's number, so a head's is its class. Cell 0 ends every list.
  static constexpr std::uint64_t kHorizon = 8 * kMaxPages;
  static constexpr std::uint64_t kLastClass = GapClass(kHorizon - kMaxPages);
  static constexpr std::uint64_t kOrigin = kLastClass + 9;
  static constexpr std::uint64_t kNodeCells = 5;
  static constexpr std::uint64_t kNoSpare = kMaxNodes;
  /// How many gaps that may not fit are tried before a refusal.
  static constexpr int kTries = 8;

  template <typename T>
  struct Field {
    std::size_t offset;
  };
  static constexpr Field<std::uint32_t> kClassNext{0};
  static constexpr Field<std::uint32_t> kClassPrevious{4};
  static constexpr Field<std::uint64_t> kEnd{8};     ///< Of the allocation, where the gap begins.
  static constexpr Field<std::uint64_t> kLimit{16};  ///< Of the gap, where the next node begins.
  static constexpr Field<std::uint32_t> kBefore{24};
  static constexpr Field<std::uint32_t> kAfter{28};   ///< In a spare, the next spare's number.
  static constexpr Field<std::uint64_t> kHandle{32};  ///< In a spare, no handle to it.

  template <typename T>
  TSBM_INLINE static std::uint64_t Get(const std::uint8_t* bytes, std::uint64_t cell,
                                       Field<T> field) {
    return Load<T>(bytes + 8 * cell + field.offset);
  }
  template <typename T>
  TSBM_INLINE static void Set(std::uint8_t* bytes, std::uint64_t cell, Field<T> field,
                              std::uint64_t value) {
    Store(bytes + 8 * cell + field.offset, static_cast<T>(value));
  }

  TSBM_ISA static constexpr std::uint64_t NodeAt(std::uint64_t number) {
    return kOrigin + kNodeCells * (number + 1);
  }
  TSBM_ISA static constexpr std::uint64_t NumberOf(GapHandle handle) {
    return static_cast<std::uint64_t>(handle) % kMaxNodes;
  }
  template <std::uint64_t Count, std::size_t Alignments>
  TSBM_ISA static constexpr std::uint64_t InlineNodes(InlineStorage<Count, Alignments>) {
    return Count;
  }
  TSBM_ISA bool IsNode(std::uint64_t cell) const {
    return cell >= kOrigin && cell < NodeAt(nodes_) && (cell - kOrigin) % kNodeCells == 0;
  }
  TSBM_INLINE bool IsLive(const std::uint8_t* bytes, GapHandle handle) const {
    return NumberOf(handle) < nodes_ &&
           GapHandle{Get(bytes, NodeAt(NumberOf(handle)), kHandle)} == handle;
  }
  TSBM_ISA static std::uint64_t FirstOf(const std::uint8_t* bytes, std::uint64_t node) {
    return Get(bytes, Get(bytes, node, kBefore), kLimit);
  }
  TSBM_ISA static std::uint64_t GapOf(const std::uint8_t* bytes, std::uint64_t node) {
    return Get(bytes, node, kLimit) - Get(bytes, node, kEnd);
  }
  TSBM_ISA std::uint64_t EndOfLast(const std::uint8_t* bytes) const {
    return nodes_ == 0 ? 0 : Get(bytes, Get(bytes, kOrigin, kBefore), kEnd);
  }

  TSBM_INLINE std::uint64_t MarkedFrom(std::uint64_t size_class) const {
    std::uint64_t word = size_class / 64;
    std::uint64_t marks = marks_[word] & BitsFrom(size_class);
    while (marks == 0) marks = marks_[++word];
    return 64 * word + Lowest(marks);
  }
  /// 0 if there is none.
  TSBM_ISA std::uint64_t MarkedBelow(std::uint64_t size_class) const {
    std::uint64_t word = size_class / 64;
    std::uint64_t marks = marks_[word] & BitsBelow(size_class);
    while (marks == 0 && word != 0) marks = marks_[--word];
    return 64 * word + Width(marks | 1) - 1;
  }

  TSBM_INLINE void File(std::uint8_t* bytes, std::uint64_t node, std::uint64_t gap) {
    const std::uint64_t size_class = GapClass(gap);
    const std::uint64_t next = Get(bytes, size_class, kClassNext) & Mask(gap != 0);
    Set(bytes, node, kClassNext, next);
    Set(bytes, node, kClassPrevious, size_class);
    Set(bytes, next, kClassPrevious, node);
    Set(bytes, size_class, kClassNext, node);
    marks_[size_class / 64] |= BitAt(size_class);
  }
  TSBM_INLINE void Unfile(std::uint8_t* bytes, std::uint64_t node) {
    const std::uint64_t next = Get(bytes, node, kClassNext);
    const std::uint64_t previous = Get(bytes, node, kClassPrevious);
    Set(bytes, previous, kClassNext, next);
    Set(bytes, next, kClassPrevious, previous);
    const std::uint64_t emptied = (previous + next) & Mask(previous + next < kOrigin);
    marks_[emptied / 64] &= ~BitAt(emptied);
  }

  TSBM_INLINE GapAllocation Cut(std::uint8_t* bytes, std::uint64_t, std::uint64_t host,
                                std::uint64_t first, std::uint64_t count) {
    const std::uint64_t number = spare_;
    const std::uint64_t node = NodeAt(number);
    const std::uint64_t after = Get(bytes, host, kAfter);
    const std::uint64_t limit = Get(bytes, host, kLimit);
    const std::uint64_t skipped = first - Get(bytes, host, kEnd);
    const std::uint64_t handle = (serial_ += kMaxNodes) + number;
    assert(first + count <= limit && first + count <= pages_);
    spare_ = Get(bytes, node, kAfter);
    used_ += count;
    Unfile(bytes, host);
    File(bytes, host, skipped);
    File(bytes, node, limit - first - count);
    Set(bytes, node, kEnd, first + count);
    Set(bytes, node, kLimit, limit);
    Set(bytes, node, kBefore, host);
    Set(bytes, node, kAfter, after);
    Set(bytes, node, kHandle, handle);
    Set(bytes, host, kLimit, first);
    Set(bytes, host, kAfter, node);
    Set(bytes, after, kBefore, node);
    return {first, GapHandle{handle}};
  }
  TSBM_ISA GapAllocation CutAligned(std::uint8_t* bytes, std::uint64_t host, std::uint64_t count,
                                    std::uint64_t alignment) {
    return Cut(bytes, 0, host, AlignUp(Get(bytes, host, kEnd), alignment), count);
  }
  TSBM_ISA bool Fits(const std::uint8_t* bytes, std::uint64_t host, std::uint64_t count,
                     std::uint64_t alignment) const {
    const std::uint64_t first = AlignUp(Get(bytes, host, kEnd), alignment);
    return first <= pages_ - count && first + count <= Get(bytes, host, kLimit);
  }

  TSBM_ISA bool AddSpare(std::uint8_t* bytes) {
    if (nodes_ == max_nodes_) return false;
    if (nodes_ == 0) {
      Set(bytes, kOrigin, kLimit, kHorizon);
      Set(bytes, kOrigin, kBefore, kOrigin);
      Set(bytes, kOrigin, kAfter, kOrigin);
      File(bytes, kOrigin, kHorizon);
    }
    Set(bytes, NodeAt(nodes_), kHandle, ~nodes_);
    Set(bytes, NodeAt(nodes_), kAfter, kNoSpare);
    spare_ = nodes_++;
    return true;
  }

  TSBM_NOINLINE GapAllocation AllocateWithCare(std::uint8_t* bytes, std::uint64_t count,
                                               std::uint64_t alignment) {
    if (count == 0 || alignment == 0) return {.refusal = GapRefusal::kBadRequest};
    if (count > pages_ - used_) return {.refusal = GapRefusal::kNoRoom};
    if (spare_ == kNoSpare && !AddSpare(bytes)) return {.refusal = GapRefusal::kNoNodes};
    if (alignment > kMaxPages) alignment = kMaxPages;  // Only page 0 has either.
    std::uint64_t size_class = MarkedFrom(GapClass(count + alignment - 2) + 1);
    bool tried_all = true;
    for (int tries = 0; size_class >= GapClass(count); size_class = MarkedBelow(size_class)) {
      if (tries++ > kTries) return {.refusal = GapRefusal::kNoQuickFit};
      const std::uint64_t host = Get(bytes, size_class, kClassNext);
      if (Fits(bytes, host, count, alignment)) return CutAligned(bytes, host, count, alignment);
      tried_all &= Get(bytes, host, kClassNext) == 0;
    }
    return {.refusal = tried_all ? GapRefusal::kNoRoom : GapRefusal::kNoQuickFit};
  }

  std::uint64_t pages_;
  std::uint64_t max_nodes_;
  std::uint64_t used_ = 0;
  std::uint64_t nodes_ = 0;
  std::uint64_t spare_ = kNoSpare;
  std::uint64_t serial_ = 0;
  std::array<std::uint64_t, kOrigin / 64 + 1> marks_{};
};

}  // namespace tsbm::detail
