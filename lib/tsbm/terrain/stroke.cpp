#include "tsbm/terrain/stroke.h"

#include <bit>
#include <cassert>
#include <cstdlib>

#include "tsbm/brush/detail/checks.h"
#include "tsbm/brush/detail/exact_math.h"
#include "tsbm/terrain/detail/sculpt.h"

namespace tsbm {
namespace {

// The longest segment just fits 62 bits, and a million segments lose under a millimetre.
constexpr int kFractionBits = 20;

// Rounded down.
std::int64_t Distance(WorldPoint a, WorldPoint b) {
  const std::uint64_t dx = std::abs(b.x_mm - a.x_mm) << kFractionBits;
  const std::uint64_t dy = std::abs(b.y_mm - a.y_mm) << kFractionBits;
  const detail::Wide square = detail::Multiply(dx, dx) + detail::Multiply(dy, dy);
  std::uint64_t root = 0;
  for (std::uint64_t bit = std::bit_floor(dx + dy); bit != 0; bit >>= 1) {
    if (detail::Multiply(root | bit, root | bit) <= square) root |= bit;
  }
  return static_cast<std::int64_t>(root);
}

}  // namespace

DabSpacer::DabSpacer(WorldPoint start, std::int64_t spacing_mm)
    : from_(start), to_(start), spacing_(spacing_mm << kFractionBits) {
  assert(detail::InWorld(start) && spacing_mm > 0 && spacing_mm <= kMaxLengthMm);
}

std::optional<WorldPoint> DabSpacer::Next() {
  if (next_ > length_) return std::nullopt;
  const std::int64_t along = next_;
  next_ += spacing_;
  if (along == 0) return from_;
  return WorldPoint{from_.x_mm + detail::RoundRatio(to_.x_mm - from_.x_mm, along, length_),
                    from_.y_mm + detail::RoundRatio(to_.y_mm - from_.y_mm, along, length_)};
}

std::int64_t DabSpacer::LineTo(WorldPoint point) {
  assert(detail::InWorld(point));
  const std::int64_t passed = next_ > length_ ? 0 : (length_ - next_) / spacing_ + 1;
  next_ += passed * spacing_ - length_;
  from_ = to_;
  to_ = point;
  length_ = Distance(from_, to_);
  return passed;
}

Status detail::CheckStroke(const Stroke& stroke, std::int64_t& dabs) {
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

}  // namespace tsbm
