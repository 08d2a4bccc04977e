// Where a stroke's dabs fall.
#pragma once

#include <cstdint>
#include <optional>

#include "tsbm/brush/brush.h"

namespace tsbm {

/// Places a stroke's dabs while its path is still being drawn. They fall where they would if the
/// whole path were replayed, however often the points arrive.
class DabSpacer {
 public:
  /// The spacing is above 0. It and all coordinates are within 10^12 mm.
  DabSpacer(WorldPoint start, std::int64_t spacing_mm) : DabSpacer(start, start, spacing_mm) {}
  /// The same, for a path whose first segment is known.
  DabSpacer(WorldPoint start, WorldPoint next, std::int64_t spacing_mm);

  /// The centre of the next dab, starting with `start`, or nothing until the path grows.
  std::optional<WorldPoint> Next();
  /// Extends the path. Dabs that Next has not yet given are passed over; returns how many.
  std::int64_t LineTo(WorldPoint point);

  /// How many dabs Next has still to give.
  std::int64_t Left() const { return next_ > length_ ? 0 : (length_ - next_) / spacing_ + 1; }
  /// The centre of one of those, counted from 0.
  WorldPoint Centre(std::int64_t index) const;
  /// How far along the last segment it lies, in millimetres with 20 bits of fraction.
  std::int64_t Along(std::int64_t index) const { return next_ + index * spacing_; }

 private:
  WorldPoint from_;
  WorldPoint to_;
  std::int64_t spacing_;  // These three are on the scale of Along.
  std::int64_t length_;
  std::int64_t next_ = 0;
};

}  // namespace tsbm
