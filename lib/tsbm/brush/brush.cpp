#include "tsbm/brush/brush.h"

#include <cassert>
#include <cmath>

#include "tsbm/brush/detail/checks.h"

namespace tsbm {

Status detail::CheckBuffer(std::size_t size, const Region& rect, std::size_t& pitch) {
  const auto cols = static_cast<std::uint64_t>(rect.cols);
  if (pitch == 0) pitch = static_cast<std::size_t>(cols);
  if (rect.Empty() ? rect.cols >= 0 && rect.rows >= 0
                   : cols <= pitch && cols <= size &&
                         static_cast<std::uint64_t>(rect.rows - 1) <= (size - cols) / pitch) {
    return {};
  }
  return Error{ErrorCode::kBadValue, "the buffer cannot hold every post asked for"};
}

std::uint32_t MaskAngleFromDegrees(double degrees) {
  assert(std::isfinite(degrees));
  const double turns = std::fmod(degrees, 360) / 360;
  return static_cast<std::uint32_t>(std::llround(turns * 0x1p32));
}

Status detail::CheckPoint(WorldPoint point) {
  if (InWorld(point)) return {};
  return Error{ErrorCode::kPastLimit, "a coordinate is past the limit of 10^12 mm"};
}

Status detail::CheckLength(std::string_view what, std::int64_t length_mm) {
  if (length_mm <= 0) return Error{ErrorCode::kBadValue, std::string(what) + " must be above 0"};
  if (length_mm > kMaxLengthMm) {
    return Error{ErrorCode::kPastLimit, std::string(what) + " is past the limit of 10^12 mm"};
  }
  return {};
}

Status detail::CheckBrush(const Brush& brush, std::int64_t cell_mm) {
  if (Status cell = CheckLength("the cell", cell_mm); !cell) return cell;
  if (Status half = CheckLength("the half-side", brush.HalfSide_mm); !half) return half;
  if (brush.HalfSide_mm > kBrushMaxHalfSideCells * cell_mm) {
    return Error{ErrorCode::kPastLimit,
                 "a half-side of " + LengthText(brush.HalfSide_mm) + " is past the limit of " +
                     std::to_string(kBrushMaxHalfSideCells) + " cells of " + LengthText(cell_mm) +
                     "; use a smaller brush or a larger cell"};
  }
  if ((brush.Flags & ~kBrushMaskMirror) != 0) {
    return Error{ErrorCode::kBadValue, "the brush has a flag other than kBrushMaskMirror"};
  }
  if (brush.Falloff > BrushFalloff::kSmooth) {
    return Error{ErrorCode::kBadValue, "the falloff is not none, linear or smooth"};
  }
  if (brush.Hardness > kBrushHardnessOne) {
    return Error{ErrorCode::kBadValue, "the hardness is above kBrushHardnessOne"};
  }
  return {};
}

Result<PreparedBrush> PreparedBrush::Make(const Brush& brush, std::int64_t cell_mm,
                                          const BrushMaskRegistry& masks) {
  if (const Status sound = detail::CheckBrush(brush, cell_mm); !sound) return sound.error();
  PreparedBrush prepared;
  if (brush.MaskHash != 0) {
    prepared.mask_ = masks.Find(brush.MaskHash);
    if (!prepared.mask_) {
      return Error{ErrorCode::kUnknownHash, "no mask has the hash " + HashText(brush.MaskHash)};
    }
  }
  prepared.shape_ = detail::FootprintOf(brush, cell_mm, prepared.mask_.get());
  return prepared;
}

PostRect PreparedBrush::Bounds(WorldPoint centre) const {
  return detail::InWorld(centre) ? detail::BoundsOf(shape_, centre) : PostRect{};
}

Status PreparedBrush::Dab(WorldPoint centre, const PostRect& rect, std::span<std::uint32_t> weights,
                          std::size_t pitch) const {
  if (Status point = detail::CheckPoint(centre); !point) return point;
  if (Status room = detail::CheckBuffer(weights.size(), rect, pitch); !room) return room;
  if (!rect.Empty()) {
    detail::WeighRect(detail::WeighLinear, shape_, centre, rect, weights.data(), pitch);
  }
  return {};
}

}  // namespace tsbm
