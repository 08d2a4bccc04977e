// What PreparedBrush does once its arguments are known to be sound.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tsbm/brush/brush.h"
#include "tsbm/brush/detail/weigh.h"

namespace tsbm::detail {

/// `mask` is null for none, and otherwise must outlive the shape.
Shape ShapeOf(const Brush& brush, std::int64_t cell_mm, const BrushMask* mask);

PostRect BoundsOf(const Shape& shape, WorldPoint centre);

/// Fills a rectangle that has some area, with one twin or the other.
void WeighRect(decltype(&WeighScalar) weigh, const Shape& shape, WorldPoint centre,
               const PostRect& rect, std::uint32_t* weights, std::size_t pitch);

}  // namespace tsbm::detail
