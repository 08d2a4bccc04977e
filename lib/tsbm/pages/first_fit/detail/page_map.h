// Which pages are used, and where each allocation starts and ends.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "tsbm/pages/first_fit/detail/word_tree.h"
#include "tsbm/pages/mip_field.h"

namespace tsbm::detail {

/// Two bits a page, *used* and *starts*, in words of 64 pages under a WordTree.
///
/// An allocation writes only its first and last words, so its cost does not grow with its length.
/// The *inner* words between them stay clear, and the tree speaks for them; the first of them
/// lends its starts to hold the allocation's end. An *edge* is a page that is free, or that starts
/// an allocation: the words at and just before it are never inner.
///
/// Past the last page lie one used page and then free ones, which stop every search.
class PageMap {
 public:
  TSBM_ISA static constexpr std::uint64_t Words(std::uint64_t pages) { return pages / 64 + 2; }
  TSBM_ISA static constexpr std::uint64_t WordBytes(std::uint64_t pages) {
    return Words(pages) * kWordBytes;
  }
  TSBM_ISA static constexpr std::uint64_t TreeBytes(std::uint64_t pages) {
    return WordTree::Bytes(Words(pages));
  }

  /// A map of no pages, which must not be used.
  TSBM_ISA constexpr PageMap() = default;
  TSBM_ISA PageMap(std::uint8_t* words, std::uint8_t* tree, std::uint64_t pages)
      : words_(words), tree_(tree, Words(pages)) {}

  /// Records a new allocation on free pages, or forgets a whole allocation.
  template <bool Used>
  TSBM_INLINE void Mark(PageRun run) {
    assert(run.begin < run.end && StartsAllocation(run.begin) != Used);
    const std::uint64_t low = run.begin / 64;
    const std::uint64_t high = (run.end - 1) / 64;
    std::uint8_t* const words = words_;
    Flip(words + low * kWordBytes + 8, BitAt(run.begin));
    Flip(words + (low + 1) * kWordBytes + 8, run.end & Mask(high > low + 1));
    const std::uint64_t from = BitsFrom(run.begin);
    const std::uint64_t through = BitsThrough(run.end - 1);
    const std::uint64_t apart = Mask(low != high);
    const std::uint64_t low_used = UsedBits(low) ^ (from & (through | apart));
    const std::uint64_t high_used = UsedBits(high) ^ (through & (from | apart));
    Store(words + low * kWordBytes, low_used);
    Store(words + high * kWordBytes, high_used);
    constexpr std::uint64_t kWhole = Used ? kOnes : 0;
    tree_.Mark<Used>(low, high, low_used != kWhole, high_used != kWhole);
  }

  /// A quicker Mark for one page, in a word that has another used page.
  template <bool Used>
  TSBM_INLINE void MarkPage(std::uint64_t page) {
    std::uint8_t* const word = words_ + page / 64 * kWordBytes;
    const std::uint64_t used = Flip(word, BitAt(page));
    assert(((used & BitAt(page)) != 0) == Used && (used & ~BitAt(page)) != 0);
    tree_.MarkAll<Used>(page / 64, used == kOnes);
    Flip(word + 8, BitAt(page));
  }

  /// Of an edge.
  TSBM_INLINE bool IsUsed(std::uint64_t edge) const {
    return (UsedBits(edge / 64) & BitAt(edge)) != 0;
  }

  TSBM_INLINE bool StartsAllocation(std::uint64_t page) const {
    return (UsedBits(page / 64) & StartBits(page / 64) & BitAt(page)) != 0;
  }

  /// Whether the page before this edge is used, and in the same word.
  TSBM_INLINE bool FollowsUsed(std::uint64_t edge) const {
    return (UsedBits(edge / 64) << 1 & BitAt(edge)) != 0;
  }

  /// Whether an allocation follows this page at once, in the same word.
  TSBM_INLINE bool IsLastOfRun(std::uint64_t page) const {
    return (UsedBits(page / 64) >> 1 & StartBits(page / 64) >> 1 & BitAt(page)) != 0;
  }

  /// Whether this page is a whole allocation, between two others in its word.
  TSBM_INLINE bool IsWedged(std::uint64_t page) const {
    const std::uint64_t used = UsedBits(page / 64);
    const std::uint64_t starts = StartBits(page / 64);
    return (used << 1 & starts & starts >> 1 & BitAt(page)) != 0;
  }

  /// The end of the allocation that starts at `first`.
  TSBM_INLINE std::uint64_t EndOfAllocation(std::uint64_t first) const {
    assert(StartsAllocation(first));
    const std::uint64_t word = first / 64;
    const std::uint64_t here = (StartBits(word) | ~UsedBits(word)) & BitsAbove(first);
    const std::uint64_t next_used = UsedBits(word + 1);
    const std::uint64_t next_starts = StartBits(word + 1);
    const std::uint64_t nearby =
        word * 64 + Lowest(here) + Select(here == 0, Lowest(next_starts | ~next_used), 0);
    const bool next_is_inner = (next_used == 0) & (next_starts != 0);
    return Select((here == 0) & next_is_inner, next_starts, nearby);
  }

  /// The first page of the allocation that ends at `end`.
  TSBM_ISA std::uint64_t BeginOfAllocation(std::uint64_t end) const {
    std::uint64_t word = (end - 1) / 64;
    const std::uint64_t here = StartBits(word) & BitsThrough(end - 1);
    if (here != 0) return word * 64 + Width(here) - 1;
    word = tree_.PreviousWritten(word, [this](std::uint64_t at) { return UsedBits(at); });
    return word * 64 + Width(StartBits(word)) - 1;
  }

  /// The first used page from an edge on.
  TSBM_INLINE std::uint64_t EndOfFree(std::uint64_t edge) const {
    const std::uint64_t here = UsedBits(edge / 64) & BitsFrom(edge);
    const std::uint64_t word = tree_.NextUsed(edge / 64, here == 0);
    return word * 64 + Lowest(UsedBits(word) & (BitsFrom(edge) | Mask(here == 0)));
  }

  /// The page after the last used one before an edge, or 0.
  TSBM_INLINE std::uint64_t BeginOfFree(std::uint64_t edge) const {
    const std::uint64_t here = UsedBits(edge / 64) & BitsBelow(edge);
    const std::uint64_t word = tree_.PreviousUsed(edge / 64, here == 0);
    return word * 64 + Width(UsedBits(word) & (BitsBelow(edge) | Mask(word != edge / 64)));
  }

  /// The free pages on both sides of an edge.
  TSBM_ISA PageRun FreeAround(std::uint64_t edge) const {
    return {BeginOfFree(edge), EndOfFree(edge)};
  }

  /// The bits of a word's allocations that follow at least `shortest` free pages, 1 or 2. Those
  /// too near the start of the word to tell are included.
  TSBM_INLINE std::uint64_t RunEnds(std::uint64_t word, std::uint64_t shortest) const {
    const std::uint64_t used = UsedBits(word);
    return StartBits(word) & used & ~(used << 1 | used << shortest);
  }

  /// Calls `test` with the free run before each of these RunEnds, of which there is at least one,
  /// until it returns true. Returns whether it did.
  template <typename Test>
  TSBM_INLINE bool AnyRun(std::uint64_t word, std::uint64_t ends, Test test) const {
    assert(ends != 0);
    const std::uint64_t used = UsedBits(word);
    PageRun run{BeginOfFree(word * 64 + Lowest(ends)), word * 64 + Lowest(ends)};
    while (!test(run)) {
      ends &= ends - 1;
      if (ends == 0) return false;
      run = {word * 64 + Width(used & BitsBelow(Lowest(ends))), word * 64 + Lowest(ends)};
    }
    return true;
  }

  /// The lowest free page, which is past the heap if that is full.
  TSBM_INLINE std::uint64_t FirstFree() const {
    const std::uint64_t word = tree_.FirstFree();
    return word * 64 + Lowest(~UsedBits(word));
  }

  /// The same, from any page of the heap on.
  TSBM_ISA std::uint64_t FreeFrom(std::uint64_t page) const {
    std::uint64_t word = tree_.FreeFrom(page / 64);
    if (word == page / 64) {
      const std::uint64_t free = ~UsedBits(word) & BitsFrom(page);
      if (free != 0) return word * 64 + Lowest(free);
      word = tree_.FreeFrom(word + 1);
    }
    return word * 64 + Lowest(~UsedBits(word));
  }

  /// The last free page up to this one, or kNowhere.
  TSBM_ISA std::uint64_t FreeThrough(std::uint64_t page) const {
    std::uint64_t word = tree_.FreeThrough(page / 64);
    std::uint64_t free = ~UsedBits(word) & (BitsThrough(page) | Mask(word != page / 64));
    if (free == 0 && word != 0) {
      word = tree_.FreeThrough(word - 1);
      free = ~UsedBits(word);
    }
    return word * 64 + Width(free) - 1;
  }

  /// Clears a map with room for `pages`, writing only where something is set.
  TSBM_ISA void Clear(std::uint64_t pages) {
    tree_.Clear([&](std::uint64_t begin, std::uint64_t end) {
      end = (std::min)(end + 1, Words(pages));  // The next word may hold an allocation's end.
      std::memset(words_ + begin * kWordBytes, 0,
                  static_cast<std::size_t>((end - begin) * kWordBytes));
    });
  }

  /// Fills a clear tree from the words of `pages`.
  TSBM_ISA void Summarize(std::uint64_t pages) {
    for (std::uint64_t word = 0; word < Words(pages); ++word) {
      const auto mixed = [this](std::uint64_t at) { return UsedBits(at) != kOnes; };
      if (UsedBits(word) != 0) {
        tree_.Mark<true>(word, word, mixed(word), mixed(word));
      } else if (StartBits(word) != 0) {
        const std::uint64_t last = (StartBits(word) - 1) / 64;
        tree_.Mark<true>(word - 1, last, mixed(word - 1), mixed(last));
      }
    }
  }

  TSBM_ISA bool Validate(std::uint64_t pages) const {
    return tree_.Validate(Words(pages), [this](std::uint64_t word) { return UsedBits(word); });
  }

 private:
  static constexpr std::uint64_t kWordBytes = 16;

  TSBM_INLINE std::uint64_t UsedBits(std::uint64_t word) const {
    return Load<std::uint64_t>(words_ + word * kWordBytes);
  }
  TSBM_INLINE std::uint64_t StartBits(std::uint64_t word) const {
    return Load<std::uint64_t>(words_ + word * kWordBytes + 8);
  }
  TSBM_INLINE static std::uint64_t Flip(std::uint8_t* bytes, std::uint64_t bits) {
    const std::uint64_t flipped = Load<std::uint64_t>(bytes) ^ bits;
    Store(bytes, flipped);
    return flipped;
  }

  std::uint8_t* words_ = nullptr;
  WordTree tree_;
};

}  // namespace tsbm::detail
