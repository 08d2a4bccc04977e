// Brushes, and the weights that a dab of one gives to a grid of posts. The weights are the same on
// every processor and in every release; tsbm-dab(5) has the arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tsbm/base/region.h"
#include "tsbm/base/result.h"
#include "tsbm/brush/detail/dab.h"
#include "tsbm/mask/brush_mask_registry.h"

namespace tsbm {

inline constexpr std::uint32_t kBrushMaskMirror = 1;  ///< Reverse the mask's columns, then turn it.
inline constexpr std::uint32_t kBrushHardnessOne = 1 << 24;
inline constexpr int kBrushMaxHalfSideCells = 8192;

enum class BrushFalloff : std::uint8_t {
  kNone,    ///< Full weight over the whole turned square.
  kLinear,  ///< Full weight in the core, falling to 0 at the circle inside the square.
  kSmooth,  ///< The same, eased at both ends.
};

struct Brush {
  std::uint64_t MaskHash = 0;    ///< 0 for no mask, which acts as a white one.
  std::int64_t HalfSide_mm = 0;  ///< From the centre to the middle of an edge of the mask.
  std::uint32_t MaskAngle = 0;   ///< From +X toward +Y, with 2^32 to a turn.
  std::uint32_t Flags = 0;       ///< kBrushMaskMirror or 0.
  BrushFalloff Falloff = BrushFalloff::kSmooth;
  std::uint32_t Hardness = kBrushHardnessOne / 2;  ///< The core's share of the half-side, in Q24.

  friend bool operator==(const Brush&, const Brush&) = default;
};

/// The MaskAngle nearest to any finite number of degrees.
std::uint32_t MaskAngleFromDegrees(double degrees);

/// A place in the world. Post (col, row) stands at (col * cell, row * cell).
struct WorldPoint {
  std::int64_t x_mm = 0;
  std::int64_t y_mm = 0;

  friend bool operator==(WorldPoint, WorldPoint) = default;
};

/// A brush that has been checked and fitted to a grid. It keeps its mask alive, and never changes,
/// so any thread may dab with it. Nothing here allocates, except for the text of an error.
class PreparedBrush {
 public:
  /// The brush may be untrusted. Refuses a mask that `masks` does not hold (kUnknownHash), a length
  /// over 10^12 mm or a half-side over 8192 cells (kPastLimit), and a field that has no meaning
  /// (kBadValue).
  static Result<PreparedBrush> Make(const Brush& brush, std::int64_t cell_mm,
                                    const BrushMaskRegistry& masks);

  /// The level of the mask that dabs read.
  int Level() const { return shape_.level; }

  /// The posts outside which a dab at `centre` has no weight. It has no area if the brush falls
  /// between posts, or if Dab would refuse the centre.
  PostRect Bounds(WorldPoint centre) const;

  /// Writes a weight, 0 to kBrushMaskOne, for each post of `rect`, which may lie anywhere. A post's
  /// weight does not depend on the rectangle, so tiles join without a seam. Rows start `pitch`
  /// weights apart; 0 means rect.cols. Refuses a coordinate of the centre beyond 10^12 mm
  /// (kPastLimit), and a rectangle that `weights` cannot hold (kBadValue).
  Result<void> Dab(WorldPoint centre, const PostRect& rect, std::span<std::uint32_t> weights,
                   std::size_t pitch = 0) const;

 private:
  PreparedBrush() = default;

  BrushMask::Ptr mask_;
  detail::Footprint shape_;
};

}  // namespace tsbm
