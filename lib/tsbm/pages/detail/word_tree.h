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
    constexpr std::uint64_t kWhole = Used ? kOnes : 0;
    constexpr std::uint64_t kSparedIfMixed = Used ? 1 : 0;
    for (unsigned tier = 0; tier < num_tiers_; ++tier, low /= kGroup, high /= kGroup) {
      const std::uint64_t from = BitsFrom(2 * low) ^ std::uint64_t{low_mixed} << kSparedIfMixed
                                                                              << 2 * low % 64;
      const std::uint64_t through =
          BitsThrough(2 * high + 1) ^ std::uint64_t{high_mixed} << kSparedIfMixed << 2 * high % 64;
      if (low / kGroup == high / kGroup) [[likely]] {
        const bool was_mixed = Group(tier, low) != ~kWhole;
        low_mixed = high_mixed = Apply<Used>(tier, low, from & through) != kWhole;
        if (was_mixed && low_mixed) return;
      } else {
        low_mixed = Apply<Used>(tier, low, from) != kWhole;
        high_mixed = Apply<Used>(tier, high, through) != kWhole;
      }
    }
  }

  /// A quicker Mark for a mixed word that has gained a page, and may now be `full`.
  TSBM_INLINE void Gain(std::uint64_t word, bool full) {
    for (unsigned tier = 0; tier < num_tiers_; ++tier, word /= kGroup) {
      full = Apply<true>(tier, word, std::uint64_t{full} << (2 * word + 1) % 64) == kOnes;
    }
  }
  /// The same for a word that has lost a page, but not its last.
  TSBM_INLINE void Lose(std::uint64_t word) {
    for (unsigned tier = 0; tier < num_tiers_; ++tier, word /= kGroup) {
      Apply<false>(tier, word, BitAt(2 * word + 1));
    }
  }

  /// The first word after this one with a used page. There must be one.
  TSBM_INLINE std::uint64_t NextUsed(std::uint64_t word) const { return Next<UsedSlots>(0, word); }

  /// The last word before this one with a used page, or kNowhere.
  TSBM_INLINE std::uint64_t PreviousUsed(std::uint64_t word) const {
    std::uint64_t slot = word;
    for (unsigned tier = 0; tier < num_tiers_; ++tier, slot /= kGroup) {
      const std::uint64_t found = UsedSlots(Group(tier, slot)) & BitsBelow(2 * slot);
      if (found == 0) continue;
      slot = slot - slot % kGroup + Width(found) / 2;
      while (tier-- > 0) slot = slot * kGroup + Width(UsedSlots(Group(tier, slot * kGroup))) / 2;
      return slot;
    }
    return kNowhere;
  }

  /// The first word with a free page. There must be one.
  TSBM_INLINE std::uint64_t FirstFree() const { return Descend<FreeSlots>(num_tiers_, 0); }

  /// The first word from this one on with a free page. There must be one. This search alone may
  /// start anywhere, since it looks down from the root first.
  std::uint64_t FreeFrom(std::uint64_t word) const {
    for (unsigned tier = num_tiers_; tier-- > 0;) {
      const std::uint64_t slot = word >> 5 * tier;
      if ((FreeSlots(Group(tier, slot)) & BitAt(2 * slot)) == 0) return Next<FreeSlots>(tier, slot);
    }
    return word;
  }

 private:
  static constexpr std::uint64_t kGroup = 32;
  static constexpr std::uint64_t kAnyBits = 0x5555555555555555;

  // Each sets the low bit of the slots that have such a page below them.
  static constexpr std::uint64_t UsedSlots(std::uint64_t group) { return group & kAnyBits; }
  static constexpr std::uint64_t FreeSlots(std::uint64_t group) { return ~group >> 1 & kAnyBits; }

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

  /// The first wanted word below a slot.
  template <auto Wanted>
  TSBM_INLINE std::uint64_t Descend(unsigned tier, std::uint64_t slot) const {
    while (tier-- > 0) slot = slot * kGroup + Lowest(Wanted(Group(tier, slot * kGroup))) / 2;
    return slot;
  }

  /// The first wanted word after those below a slot.
  template <auto Wanted>
  TSBM_INLINE std::uint64_t Next(unsigned tier, std::uint64_t slot) const {
    for (;; ++tier, slot /= kGroup) {
      const std::uint64_t found = Wanted(Group(tier, slot)) & BitsAbove(2 * slot);
      if (found != 0) return Descend<Wanted>(tier, slot - slot % kGroup + Lowest(found) / 2);
    }
  }

  unsigned num_tiers_ = 0;
  std::array<std::uint8_t*, 6> tiers_{};
  Field field_;
};

}  // namespace tsbm::detail
