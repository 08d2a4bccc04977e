#include "tsbm/brush/detail/checks.h"

#include <string>

#include "tsbm/base/units.h"

namespace tsbm::detail {

Status CheckPoint(WorldPoint point) {
  if (InWorld(point)) return {};
  return Error{ErrorCode::kPastLimit, "a coordinate is past the limit of 10^12 mm"};
}

Status CheckLength(std::string_view what, std::int64_t length_mm) {
  if (length_mm <= 0) return Error{ErrorCode::kBadValue, std::string(what) + " must be above 0"};
  if (length_mm > kMaxLengthMm) {
    return Error{ErrorCode::kPastLimit, std::string(what) + " is past the limit of 10^12 mm"};
  }
  return {};
}

Status CheckBrush(const Brush& brush, std::int64_t cell_mm) {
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

Status CheckStroke(const Stroke& stroke, std::int64_t& dabs) {
  if (stroke.path.empty()) return Error{ErrorCode::kBadValue, "a stroke needs at least one point"};
  for (const WorldPoint point : stroke.path) {
    if (Status sound = CheckPoint(point); !sound) return sound;
  }
  if (stroke.path.size() == 1) {
    ++dabs;
  } else {
    if (Status spacing = CheckLength("the spacing", stroke.spacing_mm); !spacing) return spacing;
    DabSpacer spacer(stroke.path.front(), stroke.spacing_mm);
    for (const WorldPoint point : stroke.path) {
      if (dabs <= kStrokeListMaxDabs) dabs += spacer.LineTo(point);
    }
    dabs += spacer.LineTo(stroke.path.back());
  }
  if (dabs <= kStrokeListMaxDabs) return {};
  return Error{ErrorCode::kPastLimit, "the strokes pass the limit of " +
                                          std::to_string(kStrokeListMaxDabs) +
                                          " dabs; widen the spacing, or split the work"};
}

}  // namespace tsbm::detail
