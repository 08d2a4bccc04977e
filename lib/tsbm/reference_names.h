// The names that an engine's own documentation gives these types. Each needs its own part linked.
#pragma once

#include <cstdint>

#include "tsbm/brush/brush.h"
#include "tsbm/mask/brush_mask.h"
#include "tsbm/mask/brush_mask_registry.h"
#include "tsbm/pages/mip_field.h"
#include "tsbm/pages/mip_field_allocator.h"

namespace tsbm {

using FBrushMask = BrushMask;
using FBrushMaskRegistry = BrushMaskRegistry;
using FBrush = Brush;

template <typename Storage, std::uint64_t BitsPerSlot>
using TMipField = MipField<Storage, BitsPerSlot>;
template <typename Storage>
using TMipFieldAllocator = MipFieldAllocator<Storage>;

}  // namespace tsbm
