// A summary of which words are full, that any thread may read and change without a lock.
//
// It is a tree of cells, 32 children to a cell. A child has a FULL bit in the low half, and a
// CLAIMED bit in the high half. A search skips a child that is FULL and not CLAIMED.
//
// Searches do the marking, so a heap with plenty of room never writes here. One that finds a child
// full sets both bits, looks at the child again, and then clears CLAIMED, or both if there is room
// after all. A free clears FULL at every level, after it has changed its word. All of this is
// sequentially consistent, so either the second look sees the free, or the free sees the bit. Once
// a free has returned, no search skips its word, not even for a moment. Nobody waits for a claim:
// a thread that stalls while it holds one only keeps that child from being skipped.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "tsbm/pages/detail/bits.h"

namespace tsbm::detail {

using AtomicCell = std::atomic_ref<std::uint64_t>;
inline constexpr std::uint64_t kLowHalf = 0xffff'ffff;

class FullWords {
 public:
  TSBM_ISA constexpr explicit FullWords(std::uint64_t words) {
    for (counts_[0] = words; counts_[top_] > 1; ++top_) {
      counts_[top_ + 1] = DivideUp(counts_[top_], 32);
      offsets_[top_ + 1] = cells_;
      cells_ += counts_[top_ + 1];
    }
  }

  TSBM_ISA constexpr std::uint64_t Cells() const { return cells_; }

  /// To be called after pages of `word` are freed.
  TSBM_INLINE void Unmark(std::uint64_t* cells, std::uint64_t word) const {
    for (std::size_t level = 1, top = top_; level <= top; ++level, word /= 32) {
      const AtomicCell cell(cells[offsets_[level] + word / 32]);
      if ((cell.load() & BitAt(word % 32)) != 0) [[unlikely]] {
        cell.fetch_and(~BitAt(word % 32));
      }
    }
  }

  /// Calls `take(word)` for each word that may have room, from `from` all the way round, until it
  /// returns other than kNowhere, and returns that. Marks the words for which `is_full(word)`
  /// holds.
  template <typename Take, typename IsFull>
  TSBM_ISA std::uint64_t Search(std::uint64_t* cells, std::uint64_t from, Take take,
                                IsFull is_full) const {
    if (top_ == 0) return take(0);
    const std::uint64_t found = SearchBelow(cells, top_, 0, {from, counts_[0] - 1}, take, is_full);
    if (found != kNowhere || from == 0) return found;
    return SearchBelow(cells, top_, 0, {0, from - 1}, take, is_full);
  }

  /// Whether nothing is claimed, and all that is marked is full.
  template <typename IsFull>
  TSBM_ISA bool Validate(std::uint64_t* cells, IsFull is_full) const {
    for (std::size_t level = 1; level <= top_; ++level) {
      for (std::uint64_t child = 0; child < 32 * counts_[level]; ++child) {
        const std::uint64_t bits = AtomicCell(cells[offsets_[level] + child / 32]).load();
        if (bits > kLowHalf) return false;
        if ((bits & BitAt(child % 32)) == 0) continue;
        if (child >= counts_[level - 1] || !Full(cells, level - 1, child, is_full)) return false;
      }
    }
    return true;
  }

 private:
  struct Range {
    std::uint64_t first;
    std::uint64_t last;
  };

  /// A bit for each child of a cell that a search must enter.
  TSBM_ISA std::uint64_t Open(std::uint64_t* cells, std::size_t level, std::uint64_t index) const {
    const std::uint64_t bits = AtomicCell(cells[offsets_[level] + index]).load();
    const std::uint64_t children = counts_[level - 1] - 32 * index;
    return (~bits | bits >> 32) & (children < 32 ? BitsBelow(children) : kLowHalf);
  }

  template <typename IsFull>
  TSBM_ISA bool Full(std::uint64_t* cells, std::size_t level, std::uint64_t index,
                     IsFull& is_full) const {
    return level == 0 ? is_full(index) : Open(cells, level, index) == 0;
  }

  template <typename Take, typename IsFull>
  TSBM_ISA std::uint64_t SearchBelow(std::uint64_t* cells, std::size_t level, std::uint64_t index,
                                     Range words, Take& take, IsFull& is_full) const {
    const std::uint64_t first = words.first >> 5 * (level - 1);
    const std::uint64_t last = words.last >> 5 * (level - 1);
    std::uint64_t open = Open(cells, level, index);
    if (first / 32 == index) open &= BitsFrom(first % 32);
    if (last / 32 == index) open &= BitsThrough(last % 32);
    std::uint64_t found = kNowhere;
    std::uint64_t full = 0;
    for (; open != 0 && found == kNowhere; open &= open - 1) {
      const std::uint64_t child = 32 * index + Lowest(open);
      found = level == 1 ? take(child) : SearchBelow(cells, level - 1, child, words, take, is_full);
      full |= std::uint64_t{Full(cells, level - 1, child, is_full)} << Lowest(open);
    }
    if (full != 0) Mark(cells, level, index, full, is_full);
    return found;
  }

  template <typename IsFull>
  TSBM_ISA void Mark(std::uint64_t* cells, std::size_t level, std::uint64_t index,
                     std::uint64_t children, IsFull& is_full) const {
    const AtomicCell cell(cells[offsets_[level] + index]);
    std::uint64_t bits = cell.load();
    children &= ~(bits | bits >> 32);
    // Another thread is at this cell if that fails, and a later search can do the marking.
    if (children == 0 || !cell.compare_exchange_strong(bits, bits | children | children << 32))
      return;
    std::uint64_t clear = children << 32;
    for (; children != 0; children &= children - 1) {
      const std::uint64_t child = Lowest(children);
      if (!Full(cells, level - 1, 32 * index + child, is_full)) clear |= BitAt(child);
    }
    cell.fetch_and(~clear);
  }

  /// Level 0 is the words themselves, of which there are at most 2^27.
  std::array<std::uint64_t, 7> counts_{};
  std::array<std::uint64_t, 7> offsets_{};
  std::size_t top_ = 0;
  std::uint64_t cells_ = 0;
};

}  // namespace tsbm::detail
