// Which pages are used, and where each allocation starts and ends.
#pragma once

#include <array>
#include <cstdint>

#include "tsbm/pages/mip_field.h"

namespace tsbm::detail {

/// The ANY and ALL mips of a mip field with a leaf for each word of 64 pages. One load reads a
/// *group* of 32 slots, which answers for the four mips above them, so only every fifth mip, a
/// *tier*, is kept. Tier 0 is the leaves.
///
/// Marking a range writes its two ends in each tier and nothing between them: below a slot that
/// lies strictly inside one allocation, all stays zero. So a search must not start there.
class WordTree {
 public:
  TSBM_ISA static constexpr std::uint64_t Bytes(std::uint64_t slots) {
    return DivideUp(slots, kGroup) * 8 + (slots > kGroup ? Bytes(DivideUp(slots, kGroup)) : 0);
  }

  TSBM_ISA constexpr WordTree() = default;
  TSBM_ISA WordTree(std::uint8_t* bytes, std::uint64_t slots) {
    do {
      tiers_[num_tiers_++] = bytes;
      slots = DivideUp(slots, kGroup);
      bytes += slots * 8;
    } while (slots > 1);
  }

  /// Records that the words `low` to `high` are now wholly used, or wholly free, except that
  /// either end may be mixed.
  template <bool Used>
  TSBM_INLINE void Mark(std::uint64_t low, std::uint64_t high, bool low_mixed, bool high_mixed) {
    const std::uint64_t old = Group(0, low);
    const std::uint64_t bits = From<Used>(low, low_mixed) & Through<Used>(high, high_mixed);
    const std::uint64_t group = Used ? old | bits : old & ~bits;
    // Nearly always the words share a group, and no ANY bit above it changes.
    if (low / kGroup != high / kGroup || (Used ? old : group) == 0) [[unlikely]] {
      return MarkEachTier<Used>(low, high, low_mixed, high_mixed);
    }
    Store(tiers_[0] + low / kGroup * 8, group);
    if ((Used ? group : old) == kOnes) MarkAll<Used, 1>(low / kGroup, Used);
  }

  /// A quicker Mark where no ANY bit changes: a slot has gained pages and may now be `full`, or has
  /// lost some. Here and in FirstFree, the recursion unrolls the walk.
  template <bool Used, unsigned Tier = 0>
  TSBM_INLINE void MarkAll(std::uint64_t slot, bool full) {
    if constexpr (Tier < kMostTiers) {
      if (Tier > 0 && Tier == num_tiers_) return;
      const std::uint64_t all_bit = BitAt(2 * slot + 1) & Mask(!Used || full);
      MarkAll<Used, Tier + 1>(slot / kGroup, Apply<Used>(Tier, slot, all_bit) == kOnes);
    }
  }

  /// The first word with a used page, from this one on or else after it. There must be one.
  TSBM_INLINE std::uint64_t NextUsed(std::uint64_t word, bool skip) const {
    const std::uint64_t found = UsedSlots(Group(0, word)) >> 2 * word % 64 & ~std::uint64_t{skip};
    if (found == 0) [[unlikely]]
      return Next<UsedSlots>(1, word / kGroup);
    return word + Lowest(found) / 2;
  }

  /// The same, downwards. If there is none, 0.
  TSBM_INLINE std::uint64_t PreviousUsed(std::uint64_t word, bool skip) const {
    const std::uint64_t found =
        UsedSlots(Group(0, word)) << (62 - 2 * word) % 64 & kOnes >> 2 * skip;
    if (found == 0) [[unlikely]]
      return UsedBeforeGroup(word / kGroup);
    return word - (64 - Width(found)) / 2;
  }

  /// The first word with a free page. There must be one.
  /// With a `Tier`, the first slot there.
  template <unsigned Tier = 0>
  TSBM_INLINE std::uint64_t FirstFree() const {
    std::uint64_t parent = 0;
    if constexpr (Tier + 1 < kMostTiers) {
      if (Tier + 1 < num_tiers_) parent = FirstFree<Tier + 1>();
    }
    return FirstChild<FreeSlots>(Tier, parent);
  }

  /// The first word from this one on with a free page. There must be one. This search alone may
  /// start anywhere, since it looks down from the root first.
  TSBM_ISA std::uint64_t FreeFrom(std::uint64_t word) const {
    for (unsigned tier = num_tiers_; tier-- > 0;) {
      const std::uint64_t slot = word >> 5 * tier;
      if ((FreeSlots(Group(tier, slot)) & BitAt(2 * slot + 1)) == 0)
        return Next<FreeSlots>(tier, slot);
    }
    return word;
  }

  /// Whether each slot sums up what is below it, or else is full over zeros.
  template <typename UsedBitsOf>
  TSBM_ISA bool Validate(std::uint64_t slots, UsedBitsOf used_bits) const {
    for (unsigned tier = 0; tier < num_tiers_; ++tier, slots = DivideUp(slots, kGroup)) {
      for (std::uint64_t slot = 0; slot < slots; ++slot) {
        const std::uint64_t below = tier == 0 ? used_bits(slot) : Group(tier - 1, slot * kGroup);
        const std::uint64_t bits = Group(tier, slot) >> 2 * slot % 64 & 3;
        if (below == 0 ? bits % 3 != 0 : bits != (below == kOnes ? 3U : 1U)) return false;
      }
    }
    return true;
  }

 private:
  static constexpr unsigned kMostTiers = 6;
  static constexpr std::uint64_t kGroup = 32;
  static constexpr std::uint64_t kAnyBits = 0x5555555555555555;

  // Each leaves one bit in the slots that have such a page below them.
  TSBM_ISA static constexpr std::uint64_t UsedSlots(std::uint64_t group) {
    return group & kAnyBits;
  }
  TSBM_ISA static constexpr std::uint64_t FreeSlots(std::uint64_t group) {
    return ~group & kAnyBits << 1;
  }

  /// The group that holds a slot.
  TSBM_INLINE std::uint64_t Group(unsigned tier, std::uint64_t slot) const {
    return Load<std::uint64_t>(tiers_[tier] + slot / kGroup * 8);
  }

  /// Sets or clears bits of that group, and returns it.
  template <bool Set>
  TSBM_INLINE std::uint64_t Apply(unsigned tier, std::uint64_t slot, std::uint64_t bits) {
    const std::uint64_t group = Set ? Group(tier, slot) | bits : Group(tier, slot) & ~bits;
    Store(tiers_[tier] + slot / kGroup * 8, group);
    return group;
  }

  // The bits that Mark changes in a group, from a slot on or up to it. A mixed slot keeps its ALL
  // bit clear and its ANY bit set.
  template <bool Used>
  TSBM_ISA constexpr std::uint64_t From(std::uint64_t slot, bool mixed) {
    return ~(std::uint64_t{mixed} << (Used ? 1 : 0)) << 2 * slot % 64;
  }
  template <bool Used>
  TSBM_ISA constexpr std::uint64_t Through(std::uint64_t slot, bool mixed) {
    return ~(std::uint64_t{mixed} << (Used ? 63 : 62)) >> (62 - 2 * slot) % 64;
  }

  template <bool Used>
  TSBM_NOINLINE void MarkEachTier(std::uint64_t low, std::uint64_t high, bool low_mixed,
                                  bool high_mixed) {
    constexpr std::uint64_t kWhole = Used ? kOnes : 0;
    for (unsigned tier = 0; tier < num_tiers_; ++tier, low /= kGroup, high /= kGroup) {
      const std::uint64_t from = From<Used>(low, low_mixed);
      const std::uint64_t through = Through<Used>(high, high_mixed);
      if (low / kGroup == high / kGroup) {
        low_mixed = high_mixed = Apply<Used>(tier, low, from & through) != kWhole;
      } else {
        low_mixed = Apply<Used>(tier, low, from) != kWhole;
        high_mixed = Apply<Used>(tier, high, through) != kWhole;
      }
    }
  }

  /// The first wanted slot of `tier` below a slot of the next.
  template <auto Wanted>
  TSBM_INLINE std::uint64_t FirstChild(unsigned tier, std::uint64_t parent) const {
    return parent * kGroup + Lowest(Wanted(Load<std::uint64_t>(tiers_[tier] + parent * 8))) / 2;
  }

  /// The first wanted word after those below a slot.
  template <auto Wanted>
  TSBM_NOINLINE std::uint64_t Next(unsigned tier, std::uint64_t slot) const {
    for (;; ++tier, slot /= kGroup) {
      assert(tier < num_tiers_);
      const std::uint64_t found = Wanted(Group(tier, slot)) & BitsAbove(2 * slot + 1);
      if (found == 0) continue;
      slot = slot - slot % kGroup + Lowest(found) / 2;
      while (tier-- > 0) slot = FirstChild<Wanted>(tier, slot);
      return slot;
    }
  }

  /// The last used word before those below a slot of tier 1, or 0.
  TSBM_NOINLINE std::uint64_t UsedBeforeGroup(std::uint64_t slot) const {
    for (unsigned tier = 1; tier < num_tiers_; ++tier, slot /= kGroup) {
      const std::uint64_t found = UsedSlots(Group(tier, slot)) & BitsBelow(2 * slot);
      if (found == 0) continue;
      slot = slot - slot % kGroup + Width(found) / 2;
      while (tier-- > 0) slot = slot * kGroup + Width(UsedSlots(Group(tier, slot * kGroup))) / 2;
      return slot;
    }
    return 0;
  }

  unsigned num_tiers_ = 0;
  std::array<std::uint8_t*, kMostTiers> tiers_{};
};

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
    const std::uint64_t from = BitsFrom(run.begin);
    const std::uint64_t through = BitsThrough(run.end - 1);
    const std::uint64_t apart = Mask(low != high);
    const std::uint64_t low_used = UsedBits(low) ^ (from & (through | apart));
    const std::uint64_t high_used = UsedBits(high) ^ (through & (from | apart));
    std::uint8_t* const words = words_;
    Store(words + low * kWordBytes, low_used);
    Store(words + high * kWordBytes, high_used);
    Flip(words + low * kWordBytes + 8, BitAt(run.begin));
    Flip(words + (low + 1) * kWordBytes + 8, Select(high > low + 1, run.end, 0));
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
