// Brush masks under the include path and the global names of their reference page.
#pragma once

#include "tsbm/brush/brush.h"
#include "tsbm/mask/brush_mask.h"
#include "tsbm/mask/brush_mask_registry.h"
#include "tsbm/reference/types.h"

using FBrushMask = tsbm::BrushMask;
using FBrushMaskRegistry = tsbm::BrushMaskRegistry;
using FBrush = tsbm::Brush;

using tsbm::kBrushMaskFormatVersion;
using tsbm::kBrushMaskMirror;
using tsbm::kBrushMaskOne;

/// Of a mask's canonical bytes, this is its Hash(). It is XXH3-64, with 0 replaced by 1.
uint64 HashBytesV5(TConstArrayView<uint8> bytes);
