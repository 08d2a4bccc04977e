#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "tsbm/pages/storage.h"

namespace tsbm {

inline constexpr std::uint64_t kMaxPages = std::uint64_t{1} << 32;
/// The bits of a slot in an allocator's field: whether any page below it is used, and whether all.
inline constexpr std::uint64_t kAnyBit = 0;
inline constexpr std::uint64_t kAllBit = 1;

/// The pages from `begin` up to, but not including, `end`.
struct PageRun {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  TSBM_ISA constexpr std::uint64_t Length() const { return end - begin; }
};

namespace detail {
/// The pages of a run from its first aligned one on.
TSBM_INLINE constexpr std::uint64_t Room(PageRun run, std::uint64_t alignment) {
  return run.end - (std::min)(AlignUp(run.begin, alignment), run.end);
}
}  // namespace detail

/// The shape of a binary tree, apart from its bits. Mip 0 is the root, and the last mip has a slot
/// for each of `leaves`.
struct MipShape {
  std::uint64_t leaves;

  TSBM_ISA constexpr std::uint64_t Levels() const {
    return leaves == 0 ? 0 : detail::Width(leaves - 1) + 1;
  }
  /// The leaves below each slot of a mip, but for a ragged last one.
  TSBM_ISA constexpr std::uint64_t Span(std::uint64_t mip) const {
    return std::uint64_t{1} << (Levels() - 1 - mip);
  }
  /// 0 if there is no such mip.
  TSBM_ISA constexpr std::uint64_t Slots(std::uint64_t mip) const {
    return mip < Levels() ? ((leaves - 1) >> (Levels() - 1 - mip)) + 1 : 0;
  }
  /// The elements that the mips before `mip` take, each starting on one of its own.
  TSBM_ISA constexpr std::uint64_t Offset(std::uint64_t mip,
                                          std::uint64_t slots_per_element) const {
    std::uint64_t elements = 0;
    while (mip-- > 0) elements += detail::DivideUp(Slots(mip), slots_per_element);
    return elements;
  }
  /// The leaves below a slot that exists.
  TSBM_ISA constexpr PageRun PagesOf(std::uint64_t mip, std::uint64_t slot) const {
    const std::uint64_t end = (slot + 1) * Span(mip);
    return {slot * Span(mip), end < leaves ? end : leaves};
  }
};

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
  TSBM_ISA static constexpr std::uint64_t GetTotalNumElements(std::uint64_t slots) {
    const MipShape shape{slots};
    return shape.Offset(shape.Levels(), SlotsPerElement);
  }
  /// The size of the buffer that BufferStorage needs, or 0 unless there are 1 to 2^47 slots.
  TSBM_ISA static constexpr std::uint64_t StorageBytes(std::uint64_t slots) {
    return MipShape{slots}.Levels() <= kMaxLevels ? GetTotalNumElements(slots) : 0;
  }

  /// All bits start clear. If the storage cannot hold them, the field has no slots and tests false.
  TSBM_ISA constexpr explicit MipField(std::uint64_t slots, Storage storage = {})
      : block_(storage, StorageBytes(slots)), shape_{block_ ? slots : 0} {
    for (std::uint64_t mip = 0; mip < NumLevels(); ++mip) {
      offsets_[mip] = shape_.Offset(mip, SlotsPerElement);
    }
  }
  TSBM_ISA constexpr MipField(const MipField&) = default;
  TSBM_ISA constexpr MipField& operator=(const MipField&) = default;
  /// The field moved from has no slots, and tests false.
  TSBM_ISA constexpr MipField(MipField&& other) noexcept
      : block_(std::move(other.block_)),
        shape_{std::exchange(other.shape_.leaves, 0U)},
        offsets_(other.offsets_) {}
  TSBM_ISA constexpr MipField& operator=(MipField&& other) noexcept {
    block_ = std::move(other.block_);
    shape_.leaves = std::exchange(other.shape_.leaves, 0U);
    offsets_ = other.offsets_;
    return *this;
  }
  TSBM_ISA ~MipField() = default;

  TSBM_ISA constexpr explicit operator bool() const { return NumSlots() != 0; }

  /// In the last mip.
  TSBM_ISA constexpr std::uint64_t NumSlots() const { return shape_.leaves; }
  /// In any mip; 0 if there is no such mip.
  TSBM_ISA constexpr std::uint64_t NumSlots(std::uint64_t mip) const { return shape_.Slots(mip); }
  TSBM_ISA constexpr std::uint64_t NumLevels() const { return shape_.Levels(); }
  TSBM_ISA constexpr std::uint64_t NumElements() const { return GetTotalNumElements(NumSlots()); }
  /// NumElements of them, root first.
  TSBM_ISA constexpr FMipFieldElement* Elements() { return block_.data(); }
  TSBM_ISA constexpr const FMipFieldElement* Elements() const { return block_.data(); }
  /// The element that each mip starts on.
  TSBM_ISA constexpr std::span<const std::uint64_t> MipLevelOffsets() const {
    return {offsets_.data(), static_cast<std::size_t>(NumLevels())};
  }

  /// Finds a bit: it is `Elements()[element] & mask`.
  TSBM_ISA constexpr void AddressSingleMipBit(std::uint64_t mip, std::uint64_t slot,
                                              std::uint64_t bit, std::uint64_t& element,
                                              FMipFieldElement& mask) const {
    assert(slot < NumSlots(mip) && bit < BitsPerSlot);
    element = offsets_[mip] + slot / SlotsPerElement;
    mask = static_cast<FMipFieldElement>(1U << (slot % SlotsPerElement * BitsPerSlot + bit));
  }

  TSBM_ISA constexpr bool GetMipBit(std::uint64_t mip, std::uint64_t slot,
                                    std::uint64_t bit) const {
    std::uint64_t element = 0;
    FMipFieldElement mask = 0;
    AddressSingleMipBit(mip, slot, bit, element, mask);
    return (Elements()[element] & mask) != 0;
  }

  /// Changes that bit alone, and returns what it was.
  TSBM_ISA constexpr bool SetMipBit(std::uint64_t mip, std::uint64_t slot, std::uint64_t bit,
                                    bool value) {
    std::uint64_t element = 0;
    FMipFieldElement mask = 0;
    AddressSingleMipBit(mip, slot, bit, element, mask);
    const FMipFieldElement old = Elements()[element];
    Elements()[element] = static_cast<FMipFieldElement>(value ? old | mask : old & ~mask);
    return (old & mask) != 0;
  }

 private:
  static constexpr std::size_t kMaxLevels = 48;

  TSBM_ISA static constexpr std::uint64_t InlineBytes(std::uint64_t slots,
                                                      std::size_t /*alignments*/) {
    return StorageBytes(slots);
  }

  detail::Block<Storage, &InlineBytes> block_;
  MipShape shape_;
  std::array<std::uint64_t, kMaxLevels> offsets_{};
};

}  // namespace tsbm
