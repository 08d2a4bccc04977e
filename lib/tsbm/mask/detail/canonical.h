// The canonical bytes of a mask: an 8-byte header, then the samples.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tsbm/base/result.h"

namespace tsbm::detail {

inline constexpr std::size_t kMaskHeaderBytes = 8;

struct MaskShape {
  int side;
  int bits;

  std::size_t SampleBytes() const { return static_cast<std::size_t>(side) * side * (bits / 8); }
};

std::array<std::uint8_t, kMaskHeaderBytes> CanonicalHeader(MaskShape shape);

bool HasMaskMagic(std::span<const std::uint8_t> bytes);
Status CheckSide(std::int64_t side);
/// Refuses a shape that no mask has, and samples too few or too many for it.
Status CheckShape(MaskShape shape, std::size_t sample_bytes);
/// Checks all of a mask's bytes, without reading the samples.
Result<MaskShape> ParseCanonical(std::span<const std::uint8_t> bytes);

}  // namespace tsbm::detail
