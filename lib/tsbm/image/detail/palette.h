#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tsbm/image/detail/reader.h"

namespace tsbm::detail {

/// Red, green, blue and alpha, each from 0 to 65535.
using Colour = std::array<std::uint16_t, 4>;

constexpr Colour Colour8(unsigned red, unsigned green, unsigned blue, unsigned alpha = 255) {
  const auto widen = [](unsigned value) { return static_cast<std::uint16_t>(257 * value); };
  return {widen(red), widen(green), widen(blue), widen(alpha)};
}

/// Looks a plane of indices up in a palette whose first colour has index `first`. The pixels get no
/// more channels or bits than the palette needs. An index with no colour is an error.
Result<Pixels> ApplyPalette(std::string_view format, const Pixels& indices,
                            std::span<const Colour> palette, unsigned first = 0);

}  // namespace tsbm::detail
