// From a post, its weight and an amount, to the new post.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tsbm/terrain/edit/kinds.h"
#include "tsbm/terrain/shapes/grid.h"

namespace tsbm::detail {

/// A part of a tile. Every pointer is to its first post.
struct Patch {
  std::uint32_t* posts = nullptr;
  const std::uint32_t* before = nullptr;  ///< Only where dabs do not pile up.
  std::size_t pitch = 0;
  const std::int32_t* weights = nullptr;
  std::int64_t amount = 0;
  const std::int64_t* amounts = nullptr;  ///< In its place, if each post has its own.
  const std::uint32_t* levels = nullptr;  ///< Or these, for Blending::kTowardLevels.
  std::size_t levels_pitch = 0;
  bool is_signed = false;  ///< Whether weights may be negative.
  int cols = 0;
  int rows = 0;
};

/// How many times a post would have gone below 0, or above kPostMax.
struct Saturation {
  std::int64_t low = 0;
  std::int64_t high = 0;

  Saturation& operator+=(Saturation more) { return *this = {low + more.low, high + more.high}; }
};

/// Applies the weights within `part`, which is counted from the patch's first post.
Saturation Blend(Blending blending, const Patch& patch, const Region& part);

}  // namespace tsbm::detail
