// From a brush to its Shape.
#include "tsbm/brush/brush.h"

#include <bit>
#include <cassert>
#include <cmath>
#include <cstdlib>

#include "tsbm/brush/detail/checks.h"
#include "tsbm/brush/detail/exact_math.h"
#include "tsbm/brush/detail/sine.h"

namespace tsbm {
namespace {

using detail::Profile;
using detail::Shape;

constexpr std::uint16_t kWhite = 65535;

void SetFrame(const Brush& brush, Shape& shape) {
  const auto [cos, sin] = detail::DirectionOf(brush.MaskAngle);
  const int mirror = (brush.Flags & kBrushMaskMirror) != 0 ? -1 : 1;
  shape.x_by_dx = mirror * cos;
  shape.x_by_dy = mirror * sin;
  shape.y_by_dx = -sin;
  shape.y_by_dy = cos;
  shape.half_side_mm = brush.HalfSide_mm;
  shape.reach_mm = brush.Falloff != BrushFalloff::kNone
                       ? brush.HalfSide_mm
                       : detail::RoundRatio(brush.HalfSide_mm, std::abs(cos) + std::abs(sin),
                                            std::int64_t{1} << 31);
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

std::uint32_t MaskAngleFromDegrees(double degrees) {
  assert(std::isfinite(degrees));
  const double turns = std::fmod(degrees, 360) / 360;
  return static_cast<std::uint32_t>(std::llround(turns * 0x1p32));
}

Result<PreparedBrush> PreparedBrush::Make(const Brush& brush, std::int64_t cell_mm,
                                          const BrushMaskRegistry& masks) {
  if (const Status sound = detail::CheckBrush(brush, cell_mm); !sound) return sound.error();

  PreparedBrush prepared;
  Shape& shape = prepared.shape_;
  shape.cell_mm = cell_mm;
  SetFrame(brush, shape);
  SetProfile(brush, shape);
  shape.texels = &kWhite;
  if (brush.MaskHash == 0) return prepared;

  prepared.mask_ = masks.Find(brush.MaskHash);
  if (!prepared.mask_) {
    return Error{ErrorCode::kUnknownHash, "no mask has the hash " + HashText(brush.MaskHash)};
  }
  const BrushMask& mask = *prepared.mask_;
  prepared.level_ = mask.LevelFor(brush.HalfSide_mm, cell_mm);
  shape.texels = mask.LevelTexels(prepared.level_);
  shape.side_bits = mask.Levels() - 1 - prepared.level_;
  return prepared;
}

}  // namespace tsbm
