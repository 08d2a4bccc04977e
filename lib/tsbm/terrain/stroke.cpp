#include "tsbm/terrain/stroke.h"

#include <cassert>

#include "tsbm/brush/detail/checks.h"
#include "tsbm/brush/detail/exact_math.h"

namespace tsbm {
namespace {

// The longest segment just fits 62 bits, and a million segments lose under a millimetre.
constexpr int kFractionBits = 20;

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
  length_ = detail::LengthOf(to_.x_mm - from_.x_mm, to_.y_mm - from_.y_mm);
  return passed;
}

}  // namespace tsbm
