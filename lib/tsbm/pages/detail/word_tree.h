// The ANY and ALL mips above the words of 64 pages.
#pragma once

#include <array>
#include <cstdint>

#include "tsbm/pages/detail/bits.h"
#include "tsbm/pages/mip_field.h"

namespace tsbm::detail {

/// A MipField with a leaf for each word. One load reads a *group* of 32 slots, which answers for
/// the four mips above them, so only every fifth mip, a *tier*, is written. Tier 0 is the leaves.
///
/// Marking a range writes its two ends in each tier and nothing between them: below a slot that
/// lies strictly inside one allocation, all stays zero. So a search must not start there.
class WordTree {
  using Field = MipField<SliceStorage, 2>;

 public:
  static constexpr std::uint64_t Bytes(std::uint64_t words) {
    return Field::StorageBytes(AlignUp(words, kGroup));
  }

  // A tier's last group may reach into the unwritten mips that follow it, which read as free.
  constexpr WordTree(std::uint8_t* bytes, std::uint64_t words)
      : field_(AlignUp(words, kGroup), {bytes}) {
    for (std::uint64_t levels = field_.NumLevels(); levels > 1; levels -= levels < 5 ? levels : 5) {
      tiers_[num_tiers_++] = field_.Elements() + field_.MipLevelOffsets()[levels - 1];
    }
  }

  /// Records that the words `low` to `high` are now wholly used, or wholly free, except that
  /// either end may be mixed.
  template <bool Used>
  TSBM_INLINE constexpr void Mark(std::uint64_t low, std::uint64_t high, bool low_mixed,
                                  bool high_mixed) {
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
  TSBM_INLINE constexpr void MarkAll(std::uint64_t slot, bool full) {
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
  std::uint64_t FreeFrom(std::uint64_t word) const {
    for (unsigned tier = num_tiers_; tier-- > 0;) {
      const std::uint64_t slot = word >> 5 * tier;
      if ((FreeSlots(Group(tier, slot)) & BitAt(2 * slot + 1)) == 0)
        return Next<FreeSlots>(tier, slot);
    }
    return word;
  }

 private:
  static constexpr unsigned kMostTiers = 6;
  static constexpr std::uint64_t kGroup = 32;
  static constexpr std::uint64_t kAnyBits = 0x5555555555555555;

  // Each leaves one bit in the slots that have such a page below them.
  static constexpr std::uint64_t UsedSlots(std::uint64_t group) { return group & kAnyBits; }
  static constexpr std::uint64_t FreeSlots(std::uint64_t group) { return ~group & kAnyBits << 1; }

  /// The group that holds a slot.
  TSBM_INLINE constexpr std::uint64_t Group(unsigned tier, std::uint64_t slot) const {
    return Load<std::uint64_t>(tiers_[tier] + slot / kGroup * 8);
  }

  /// Sets or clears bits of that group, and returns it.
  template <bool Set>
  TSBM_INLINE constexpr std::uint64_t Apply(unsigned tier, std::uint64_t slot, std::uint64_t bits) {
    const std::uint64_t group = Set ? Group(tier, slot) | bits : Group(tier, slot) & ~bits;
    Store(tiers_[tier] + slot / kGroup * 8, group);
    return group;
  }

  // The bits that Mark changes in a group, from a slot on or up to it. A mixed slot keeps its ALL
  // bit clear and its ANY bit set.
  template <bool Used>
  static constexpr std::uint64_t From(std::uint64_t slot, bool mixed) {
    return ~(std::uint64_t{mixed} << (Used ? 1 : 0)) << 2 * slot % 64;
  }
  template <bool Used>
  static constexpr std::uint64_t Through(std::uint64_t slot, bool mixed) {
    return ~(std::uint64_t{mixed} << (Used ? 63 : 62)) >> (62 - 2 * slot) % 64;
  }

  template <bool Used>
  TSBM_NOINLINE constexpr void MarkEachTier(std::uint64_t low, std::uint64_t high, bool low_mixed,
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
  Field field_;
};

}  // namespace tsbm::detail
