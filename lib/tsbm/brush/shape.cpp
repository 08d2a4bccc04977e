#include <bit>
#include <cstdlib>

#include "tsbm/brush/detail/dab.h"
#include "tsbm/brush/detail/exact_math.h"
#include "tsbm/brush/detail/sine.h"

namespace tsbm::detail {
namespace {

constexpr std::uint16_t kWhite = 65535;

void SetFrame(const Brush& brush, Shape& shape) {
  const auto [cos, sin] = DirectionOf(brush.MaskAngle);
  const int mirror = (brush.Flags & kBrushMaskMirror) != 0 ? -1 : 1;
  shape.x_by_dx = mirror * cos;
  shape.x_by_dy = mirror * sin;
  shape.y_by_dx = -sin;
  shape.y_by_dy = cos;
  shape.half_side_mm = brush.HalfSide_mm;
  shape.reach_mm =
      brush.Falloff != BrushFalloff::kNone
          ? brush.HalfSide_mm
          : RoundRatio(brush.HalfSide_mm, std::abs(cos) + std::abs(sin), std::int64_t{1} << 31);
}

void SetProfile(const Brush& brush, Shape& shape) {
  const std::uint32_t ring = kBrushHardnessOne - brush.Hardness;
  if (brush.Falloff == BrushFalloff::kNone) {
    shape.profile = Profile::kSquare;
  } else if (ring < 4) {  // Thinner than a radius of 22 bits can tell.
    shape.profile = Profile::kDisc;
  } else {
    shape.profile = brush.Falloff == BrushFalloff::kLinear ? Profile::kLinear : Profile::kSmooth;
    shape.ring_bits = static_cast<int>(std::bit_width(ring)) - 3;
    // Rounded up, so that no post of the core falls in the ring.
    const std::int64_t scaled_one = std::int64_t{kBrushHardnessOne} << shape.ring_bits;
    shape.rim = static_cast<std::int32_t>((scaled_one + ring - 1) / ring);
  }
}

}  // namespace

Shape ShapeOf(const Brush& brush, std::int64_t cell_mm, const BrushMask* mask) {
  Shape shape;
  shape.cell_mm = cell_mm;
  SetFrame(brush, shape);
  SetProfile(brush, shape);
  shape.texels = &kWhite;
  if (mask != nullptr) {
    shape.level = mask->LevelFor(brush.HalfSide_mm, cell_mm);
    shape.texels = mask->LevelTexels(shape.level);
    shape.side_bits = mask->Levels() - 1 - shape.level;
  }
  return shape;
}

}  // namespace tsbm::detail
