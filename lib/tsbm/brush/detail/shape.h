#pragma once

#include <cstdint>

namespace tsbm::detail {

enum class Profile { kSquare, kDisc, kLinear, kSmooth };

/// All that the dabs of one brush on one grid have in common, as the arithmetic wants it.
struct Shape {
  std::int64_t cell_mm = 0;
  std::int64_t half_side_mm = 0;
  std::int64_t reach_mm = 0;  ///< No post further than this along either axis has weight.

  /// The brush's own axes in the world, in Q31.
  std::int64_t x_by_dx = 0, x_by_dy = 0;
  std::int64_t y_by_dx = 0, y_by_dy = 0;

  Profile profile = Profile::kSquare;
  /// Radii are scaled so that the soft ring is 2^ring_bits wide, which saves a division at each
  /// post. The half-side is then `rim`, at most 2^22.
  int ring_bits = 0;
  std::int32_t rim = 0;

  int level = 0;
  const std::uint16_t* texels = nullptr;
  int side_bits = 0;  ///< The level is 2^side_bits wide.
};

}  // namespace tsbm::detail
