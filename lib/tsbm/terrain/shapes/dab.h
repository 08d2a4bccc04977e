// What strokes and scatters share: chance, and what it does to a dab.
#pragma once

#include "tsbm/terrain/shapes/shape.h"

namespace tsbm::detail {

inline std::uint64_t Mix(std::uint64_t z) {
  z += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

class Chance {
 public:
  enum Draw { kAcross, kDown, kMask, kDistance, kBearing, kAngle, kSize, kAmount };

  Chance(std::uint64_t seed, WorldPoint origin, std::uint64_t number)
      : key_(Mix(Mix(Mix(Mix(seed) + origin.x_mm) + origin.y_mm) + number)) {}

  /// An edit with a seed of its own does not depend on where it is.
  static Chance Of(const Edit& edit, WorldPoint origin, std::uint64_t number) {
    return edit.seed ? Chance(*edit.seed, {}, number) : Chance(edit.brush.seed, origin, number);
  }

  // From 0 to 2^32 - 1.
  std::int64_t operator()(Draw draw) const {
    return static_cast<std::int64_t>(Mix(key_ + draw) >> 32);
  }
  // From 0 up to but not including `count`.
  std::int64_t Below(std::int64_t count, Draw draw) const {
    return static_cast<std::int64_t>(
        Multiply(count, static_cast<std::uint64_t>((*this)(draw)) << 32).high);
  }

 private:
  std::uint64_t key_;
};

inline Dab Jittered(const EditBrush& brush, const Chance& chance, WorldPoint centre,
                    const Span& span, std::int64_t along) {
  Dab dab{centre, brush.shape, 0, &span, along};
  const std::int64_t half_side = span.HalfSideAt(along);
  const std::int64_t strength = span.StrengthAt(along);
  const auto less = [&](std::int64_t value, std::int64_t share, Chance::Draw draw) {
    return share == 0 ? value : value - (value * chance.Below(share, draw) >> 16);
  };
  dab.brush.HalfSide_mm = less(half_side, brush.jitter_size, Chance::kSize);
  dab.strength = static_cast<std::uint32_t>(less(strength, brush.jitter_amount, Chance::kAmount));
  if (!brush.more_masks.empty()) {
    const std::int64_t pick = chance.Below(std::ssize(brush.more_masks) + 1, Chance::kMask);
    if (pick > 0) dab.brush.MaskHash = brush.more_masks[pick - 1];
  }
  if (brush.jitter_angle != 0) {
    const std::int64_t turn = chance.Below(2 * brush.jitter_angle, Chance::kAngle);
    dab.brush.MaskAngle += static_cast<std::uint32_t>(turn - brush.jitter_angle);
  }
  if (brush.jitter_position_mm != 0) {
    const std::int64_t distance =
        brush.jitter_position_mm * FloorRoot(chance(Chance::kDistance)) >> 16;
    const auto [cos, sin] = DirectionOf(static_cast<std::uint32_t>(chance(Chance::kBearing)));
    dab.centre = centre + Scaled({cos, sin}, distance, std::int64_t{1} << 31);
  }
  return dab;
}

/// How far from its centre a dab of this size reaches, along either axis.
inline std::int64_t DabReach(const EditBrush& brush, std::int64_t half_side) {
  const bool may_turn = brush.follow || brush.jitter_angle != 0 || brush.shape.MaskAngle << 2 != 0;
  const bool corners = brush.shape.Falloff == BrushFalloff::kNone && may_turn;
  return half_side + (corners ? half_side * 27 / 64 + 1 : 0);
}

}  // namespace tsbm::detail
