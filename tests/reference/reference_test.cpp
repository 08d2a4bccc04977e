// Code as someone would write it from the two reference pages, with no `tsbm::` but for storage.
#include <doctest/doctest.h>

#include <memory>
#include <vector>

#include "HAL/MipFieldPageAllocator.h"
#include "Native/BrushMask.h"

namespace {

using PageBits = TMipField<tsbm::InlineStorage<32>, 1>;
constinit PageBits early_bits(32);

TEST_CASE("a field's variables show the bit over pages 24 to 27") {
  static_assert(PageBits::BitsPerElement == 8 && PageBits::SlotsPerElement == 8);
  CHECK((early_bits.NumSlots == 32 && early_bits.NumLevels == 6));
  CHECK(early_bits.NumElements == PageBits::GetTotalNumElements(32));
  CHECK_FALSE(early_bits.SetMipBit(3, 6, 0, true));
  uint64 element = 0;
  PageBits::FMipFieldElement mask = 0;
  early_bits.AddressSingleMipBit(3, 6, 0, element, mask);
  CHECK((element == early_bits.MipLevelOffsets[3] && early_bits.Elements[element] == mask));

  TMipFieldAllocator<tsbm::HeapStorage> pages(32);
  TMipField<tsbm::HeapStorage, 2> field(32);
  REQUIRE((pages.Reserve(24, 4) && pages.Snapshot(field)));
  CHECK((field.GetMipBit(3, 6, 0) && field.GetMipBit(3, 6, 1) && !field.GetMipBit(2, 3, 1)));
}

TEST_CASE("a mask is named by HashBytesV5 of its bytes") {
  const uint8 samples[] = {0, 255, 255, 0};
  const auto made = FBrushMask::FromSamples8(2, TArrayView<const uint8>(samples, 4));
  REQUIRE(made);
  const std::shared_ptr<const FBrushMask>& mask = *made;
  std::vector<uint8> bytes;
  mask->Encode(bytes);
  CHECK((bytes[4] == kBrushMaskFormatVersion && mask->Texel(0, 1, 0) == kBrushMaskOne));
  CHECK(HashBytesV5(bytes) == mask->Hash());

  FBrushMaskRegistry masks;
  const FBrush brush{.MaskHash = HashBytesV5(bytes), .Flags = kBrushMaskMirror};
  CHECK((masks.Add(mask) && masks.Find(brush.MaskHash) == mask));
}

}  // namespace
