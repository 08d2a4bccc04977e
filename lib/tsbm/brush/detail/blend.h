// A dab's weights, applied to heights.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tsbm/brush/stroke.h"

namespace tsbm::detail {

/// A rectangle of heights in Q16, and its weights, which have no gaps between rows.
struct Patch {
  std::uint32_t* heights;
  std::size_t pitch;
  const std::uint32_t* weights;
  int cols;
  int rows;
};

/// Returns how many heights saturated.
std::uint32_t BlendScalar(StrokeMode mode, std::uint32_t amount, Patch patch);
std::uint32_t BlendAvx2(StrokeMode mode, std::uint32_t amount, Patch patch);

// Compilers vectorise these loops well, so both twins are this text. It is static so that each
// keeps its own copy.
static inline std::uint32_t BlendLoops(StrokeMode mode, std::uint32_t amount, Patch patch) {
  constexpr std::uint32_t kTop = 0xffff0000;
  std::uint32_t saturated = 0;
  const auto each = [patch](auto blend) {
    for (int row = 0; row < patch.rows; ++row) {
      std::uint32_t* heights = patch.heights + row * patch.pitch;
      const std::uint32_t* weights = patch.weights + row * patch.cols;
      for (int col = 0; col < patch.cols; ++col) heights[col] = blend(heights[col], weights[col]);
    }
  };
  const auto within = [&saturated](std::uint32_t room, std::uint32_t change) {
    saturated += change > room ? 1 : 0;
    return change > room ? room : change;
  };
  switch (mode) {
    case StrokeMode::kRaise:
      each([&](std::uint32_t h, std::uint32_t w) { return h + within(kTop - h, amount * w); });
      break;
    case StrokeMode::kLower:
      each([&](std::uint32_t h, std::uint32_t w) { return h - within(h, amount * w); });
      break;
    case StrokeMode::kSet:
      // The whole part of h and its fraction apart, so that no product needs 64 bits.
      each([&](std::uint32_t h, std::uint32_t w) {
        return h + (amount - (h >> 16)) * w - (((h & 65535) * w + 32767) >> 16);
      });
      break;
    case StrokeMode::kMax:
      each([&](std::uint32_t h, std::uint32_t w) { return h > amount * w ? h : amount * w; });
      break;
  }
  return saturated;
}

}  // namespace tsbm::detail
