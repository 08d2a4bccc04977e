// The mip field under the include path and the global names of its reference page.
#pragma once

#include "tsbm/pages/mip_field.h"
#include "tsbm/pages/mip_field_allocator.h"
#include "tsbm/reference/types.h"

/// A MipField whose shape and bits are public variables. Two of them point into the object, so it
/// can be neither copied nor moved. TAllocator is one of the kinds in tsbm/pages/storage.h.
template <typename TAllocator, uint64 InBitsPerSlot>
struct TMipField : tsbm::MipField<TAllocator, InBitsPerSlot> {
 private:
  using Field = tsbm::MipField<TAllocator, InBitsPerSlot>;

 public:
  TSBM_ISA constexpr explicit TMipField(uint64 slots, TAllocator storage = {})
      : Field(slots, storage) {}
  TMipField(const TMipField&) = delete;
  TMipField& operator=(const TMipField&) = delete;
  TSBM_ISA ~TMipField() = default;

  typename Field::FMipFieldElement* Elements = Field::Elements();
  uint64* MipLevelOffsets = const_cast<uint64*>(Field::MipLevelOffsets().data());
  const uint64 NumElements = Field::NumElements();
  const uint64 NumLevels = Field::NumLevels();
  const uint64 NumSlots = Field::NumSlots();
};

template <typename TAllocator>
using TMipFieldAllocator = tsbm::MipFieldAllocator<TAllocator>;
