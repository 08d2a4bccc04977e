// The mip field inside the default allocator.
#pragma once

#include <array>
#include <cassert>
#include <cstdint>

#include "tsbm/pages/detail/bits.h"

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
      return Previous<UsedSlots>(1, word / kGroup);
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

  /// The first word from this one on with a free page. There must be one. This search may start
  /// anywhere, since it looks down from the root first.
  TSBM_ISA std::uint64_t FreeFrom(std::uint64_t word) const {
    for (unsigned tier = num_tiers_; tier-- > 0;) {
      const std::uint64_t slot = word >> 5 * tier;
      if ((FreeSlots(Group(tier, slot)) & BitAt(2 * slot + 1)) == 0)
        return Next<FreeSlots>(tier, slot);
    }
    return word;
  }

  /// The same, downwards. If there is none, 0.
  TSBM_ISA std::uint64_t FreeThrough(std::uint64_t word) const {
    for (unsigned tier = num_tiers_; tier-- > 0;) {
      const std::uint64_t slot = word >> 5 * tier;
      if ((FreeSlots(Group(tier, slot)) & BitAt(2 * slot + 1)) == 0)
        return Previous<FreeSlots>(tier, slot);
    }
    return word;
  }

  /// The last word before this one whose `used_bits` are not zero, which is where an allocation
  /// that reaches into this one starts. It passes over at most two groups in each tier.
  template <typename UsedBitsOf>
  TSBM_ISA std::uint64_t PreviousWritten(std::uint64_t slot, UsedBitsOf used_bits) const {
    for (unsigned tier = 0;;) {
      for (; slot % kGroup == 0; slot /= kGroup) ++tier;
      --slot;
      while (Children(tier, slot, used_bits) != 0) {
        if (tier-- == 0) return slot;
        slot = slot * kGroup + kGroup - 1;
      }
    }
  }

  /// Clears what is set, and calls `clear_words(begin, end)` for each group of leaves that was.
  template <typename ClearWords>
  TSBM_ISA void Clear(ClearWords clear_words) {
    Clear(num_tiers_ - 1, 0, clear_words);
  }

  /// Whether each slot sums up what is below it, or else is full over zeros.
  template <typename UsedBitsOf>
  TSBM_ISA bool Validate(std::uint64_t slots, UsedBitsOf used_bits) const {
    for (unsigned tier = 0; tier < num_tiers_; ++tier, slots = DivideUp(slots, kGroup)) {
      for (std::uint64_t slot = 0; slot < slots; ++slot) {
        const std::uint64_t below = Children(tier, slot, used_bits);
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

  /// The bits that a slot sums up.
  template <typename UsedBitsOf>
  TSBM_ISA std::uint64_t Children(unsigned tier, std::uint64_t slot, UsedBitsOf used_bits) const {
    return tier == 0 ? used_bits(slot) : Group(tier - 1, slot * kGroup);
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

  /// The last wanted word before those below a slot, or 0.
  template <auto Wanted>
  TSBM_NOINLINE std::uint64_t Previous(unsigned tier, std::uint64_t slot) const {
    for (; tier < num_tiers_; ++tier, slot /= kGroup) {
      const std::uint64_t found = Wanted(Group(tier, slot)) & BitsBelow(2 * slot);
      if (found == 0) continue;
      slot = slot - slot % kGroup + (Width(found) - 1) / 2;
      while (tier-- > 0) slot = slot * kGroup + (Width(Wanted(Group(tier, slot * kGroup))) - 1) / 2;
      return slot;
    }
    return 0;
  }

  /// Clears the group of `tier` below a slot of the next, and all below that.
  template <typename ClearWords>
  TSBM_ISA void Clear(unsigned tier, std::uint64_t parent, ClearWords& clear_words) {
    std::uint64_t used = UsedSlots(Group(tier, parent * kGroup));
    if (used == 0) return;
    Store(tiers_[tier] + parent * 8, std::uint64_t{0});
    if (tier == 0) return clear_words(parent * kGroup, parent * kGroup + kGroup);
    for (; used != 0; used &= used - 1) {
      Clear(tier - 1, parent * kGroup + Lowest(used) / 2, clear_words);
    }
  }

  unsigned num_tiers_ = 0;
  std::array<std::uint8_t*, kMostTiers> tiers_{};
};

}  // namespace tsbm::detail
