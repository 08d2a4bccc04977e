#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tsbm/pages/detail/block.h"
#include "tsbm/pages/detail/mip_geometry.h"
#include "tsbm/pages/storage.h"

namespace tsbm {

/// A binary tree of bits, addressed by (mip, slot, bit). Mip 0 is the root, and each mip has half
/// the slots of the one below, rounded up. Slots fill an element from its low bits and never
/// straddle two; each mip starts on an element. An address that does not exist asserts.
template <typename Storage, std::uint64_t InBitsPerSlot>
class MipField {
  static_assert(InBitsPerSlot >= 1 && InBitsPerSlot <= 8, "a slot has 1 to 8 bits");

 public:
  using FMipFieldElement = std::uint8_t;

  static constexpr std::uint64_t BitsPerElement = 8;
  static constexpr std::uint64_t BitsPerSlot = InBitsPerSlot;
  static constexpr std::uint64_t SlotsPerElement = BitsPerElement / BitsPerSlot;

  /// The elements in all the mips of a field whose last mip has `slots`.
  static constexpr std::uint64_t GetTotalNumElements(std::uint64_t slots) {
    const detail::MipGeometry geometry{slots};
    return geometry.Offset(geometry.Levels(), SlotsPerElement);
  }
  /// The size of the buffer that BufferStorage needs, or 0 unless there are 1 to 2^47 slots.
  static constexpr std::uint64_t StorageBytes(std::uint64_t slots) {
    return detail::MipGeometry{slots}.Levels() <= kMaxLevels ? GetTotalNumElements(slots) : 0;
  }

  /// All bits start clear. If the storage cannot hold them, the field has no slots and tests false.
  constexpr explicit MipField(std::uint64_t slots, Storage storage = {})
      : block_(storage, StorageBytes(slots)), geometry_{block_ ? slots : 0} {
    for (std::uint64_t mip = 0; mip < NumLevels(); ++mip) {
      offsets_[mip] = geometry_.Offset(mip, SlotsPerElement);
    }
  }

  constexpr explicit operator bool() const { return NumSlots() != 0; }

  /// In the last mip.
  constexpr std::uint64_t NumSlots() const { return geometry_.leaves; }
  /// In any mip; 0 if there is no such mip.
  constexpr std::uint64_t NumSlots(std::uint64_t mip) const { return geometry_.Slots(mip); }
  constexpr std::uint64_t NumLevels() const { return geometry_.Levels(); }
  constexpr std::uint64_t NumElements() const { return GetTotalNumElements(NumSlots()); }
  /// NumElements of them, root first.
  constexpr FMipFieldElement* Elements() { return block_.data(); }
  constexpr const FMipFieldElement* Elements() const { return block_.data(); }
  /// The element that each mip starts on.
  constexpr std::span<const std::uint64_t> MipLevelOffsets() const {
    return {offsets_.data(), static_cast<std::size_t>(NumLevels())};
  }

  /// Finds a bit: it is `Elements()[element] & mask`.
  constexpr void AddressSingleMipBit(std::uint64_t mip, std::uint64_t slot, std::uint64_t bit,
                                     std::uint64_t& element, FMipFieldElement& mask) const {
    assert(slot < NumSlots(mip) && bit < BitsPerSlot);
    element = offsets_[mip] + slot / SlotsPerElement;
    mask = static_cast<FMipFieldElement>(1U << (slot % SlotsPerElement * BitsPerSlot + bit));
  }

  constexpr bool GetMipBit(std::uint64_t mip, std::uint64_t slot, std::uint64_t bit) const {
    std::uint64_t element = 0;
    FMipFieldElement mask = 0;
    AddressSingleMipBit(mip, slot, bit, element, mask);
    return (Elements()[element] & mask) != 0;
  }

  /// Changes that bit alone, and returns what it was.
  constexpr bool SetMipBit(std::uint64_t mip, std::uint64_t slot, std::uint64_t bit, bool value) {
    std::uint64_t element = 0;
    FMipFieldElement mask = 0;
    AddressSingleMipBit(mip, slot, bit, element, mask);
    const FMipFieldElement old = Elements()[element];
    Elements()[element] = static_cast<FMipFieldElement>(value ? old | mask : old & ~mask);
    return (old & mask) != 0;
  }

 private:
  static constexpr std::size_t kMaxLevels = 48;

  static constexpr std::uint64_t InlineBytes(std::uint64_t slots, std::size_t /*alignments*/) {
    return StorageBytes(slots);
  }

  detail::Block<Storage, &InlineBytes> block_;
  detail::MipGeometry geometry_;
  std::array<std::uint64_t, kMaxLevels> offsets_{};
};

}  // namespace tsbm
