// Where the nodes of a GapAllocator lie, and how their gaps are filed by size.
//
// The bytes are cells of eight: the head of each size class's list, then the nodes. A link is a
// cell's number, so a head's is its class. Cell 0 ends every list, and takes the writes that would
// otherwise need a branch. Zeros are empty lists.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "tsbm/pages/detail/bits.h"

namespace tsbm::detail {

// Packed, and free to alias, so that it may lie anywhere in the caller's bytes.
#pragma pack(push, 1)
struct
#if defined(__GNUC__)
    [[gnu::may_alias]]
#endif
    GapNode {
  std::uint32_t next;  ///< In the list of its class. A head has only this and the one after.
  std::uint32_t previous;
  std::uint64_t end;    ///< Of the allocation, where the gap begins.
  std::uint64_t limit;  ///< Of the gap, where the node above begins.
  std::uint32_t below;
  std::uint32_t above;   ///< In a spare node, the number of the next spare.
  std::uint64_t handle;  ///< In a spare node, no handle to it.
};
#pragma pack(pop)

TSBM_ISA constexpr std::uint32_t Link(std::uint64_t cell) {
  return static_cast<std::uint32_t>(cell);
}

class GapCells {
 public:
  /// Const calls make one too, and only read through it.
  TSBM_INLINE GapCells(const std::uint8_t* bytes) : bytes_(const_cast<std::uint8_t*>(bytes)) {}

  TSBM_INLINE std::uint8_t* At(std::uint64_t cell) const { return bytes_ + 8 * cell; }
  TSBM_INLINE GapNode& operator[](std::uint64_t cell) const {
    return *reinterpret_cast<GapNode*>(At(cell));
  }
  TSBM_INLINE std::uint64_t GapOf(std::uint64_t node) const {
    return (*this)[node].limit - (*this)[node].end;
  }

 private:
  std::uint8_t* bytes_;
};

/// A list of nodes for each class of gap, newest first, and a mark for each list that has any.
/// A node with no gap is in no list, and both its links are 0.
class SizeClasses {
 public:
  /// Enough for gaps of up to 2^53.
  static constexpr std::uint64_t kCount = 408;

  TSBM_ISA constexpr SizeClasses() = default;

  /// Sizes under 16 have a class each, and from there on there are eight to an octave.
  TSBM_ISA static constexpr std::uint64_t Of(std::uint64_t size) {
    const std::uint64_t shift = Width(size | 8) - 4;
    return (size >> shift) + 8 * shift;
  }

  /// The first class whose gaps are all at least this long.
  TSBM_ISA static constexpr std::uint64_t Holding(std::uint64_t size) { return Of(size - 1) + 1; }

  /// The first marked class from this one on. There must be one.
  TSBM_INLINE std::uint64_t MarkedFrom(std::uint64_t size_class) const {
    std::uint64_t word = size_class / 64;
    const std::uint64_t marks = marks_[word] >> size_class % 64;
    if (marks != 0) [[likely]]
      return size_class + Lowest(marks);
    while (marks_[++word] == 0) assert(word + 1 < marks_.size());
    return 64 * word + Lowest(marks_[word]);
  }
  /// The first marked class that is sure to hold this size. It remembers the question.
  TSBM_INLINE std::uint64_t Seek(std::uint64_t size) {
    sought_ = size;
    return found_ = MarkedFrom(Holding(size));
  }
  TSBM_INLINE std::uint64_t LastSought() const { return sought_; }
  /// The answer to that, or 0 if a mark has changed since.
  TSBM_INLINE std::uint64_t LastFound() const { return found_; }

  /// The last marked class under this one, or 0.
  TSBM_INLINE std::uint64_t MarkedBelow(std::uint64_t size_class) const {
    std::uint64_t word = size_class / 64;
    std::uint64_t marks = marks_[word] & BitsBelow(size_class);
    while (marks == 0 && word != 0) marks = marks_[--word];
    return 64 * word + Width(marks | 1) - 1;
  }

  TSBM_INLINE void File(GapCells cells, std::uint64_t node, std::uint64_t gap) {
    const std::uint64_t size_class = Of(gap);
    const std::uint64_t next = cells[size_class].next & Mask(gap != 0);
    cells[node].next = Link(next);
    cells[next].previous = Link(node);
    cells[node].previous = Link(size_class);
    cells[size_class].next = Link(node);
    if ((next | std::uint64_t{gap == 0}) == 0) [[unlikely]]
      Toggle(size_class);
  }

  /// The marks are kept exact, so that no search has a run of stale ones to clear.
  TSBM_INLINE void Unfile(GapCells cells, std::uint64_t node) {
    const std::uint64_t next = cells[node].next;
    const std::uint64_t previous = cells[node].previous;
    cells[previous].next = Link(next);
    cells[next].previous = Link(previous);
    // The sum is a class only if the node was alone in it.
    if (previous + next - 1 < kCount - 1) Toggle(previous);
  }

  /// Puts `node` in place of the only one of a class.
  TSBM_INLINE static void HandOver(GapCells cells, std::uint64_t size_class, std::uint64_t node) {
    cells[size_class].next = Link(node);
    cells[node].next = 0;
    cells[node].previous = Link(size_class);
  }

  /// After a node's gap has changed.
  TSBM_INLINE void Refile(GapCells cells, std::uint64_t node, std::uint64_t gap) {
    if (std::uint64_t{cells[node].previous} + cells[node].next == Of(gap)) return;  // Alone there.
    Unfile(cells, node);
    File(cells, node, gap);
  }

  /// Whether the lists hold `gaps` nodes in all, each in its class, and the marks are true.
  template <typename IsLive>
  TSBM_ISA bool Validate(GapCells cells, std::uint64_t gaps, IsLive is_live) const {
    for (std::uint64_t size_class = 1; size_class < kCount; ++size_class) {
      const bool marked = (marks_[size_class / 64] & BitAt(size_class)) != 0;
      if (marked != (cells[size_class].next != 0)) return false;
      for (std::uint64_t node = size_class, next; (next = cells[node].next) != 0; node = next) {
        if (gaps-- == 0 || !is_live(next) || cells[next].previous != node) return false;
        if (Of(cells.GapOf(next)) != size_class) return false;
      }
    }
    return gaps == 0;
  }

 private:
  /// Always behind a branch: a write on every call would make each search wait for the last one.
  TSBM_INLINE void Toggle(std::uint64_t size_class) {
    marks_[size_class / 64] ^= BitAt(size_class);
    found_ = 0;
  }

  std::array<std::uint64_t, kCount / 64 + 1> marks_{};
  std::uint64_t sought_ = 0;
  std::uint64_t found_ = 0;
};

}  // namespace tsbm::detail
