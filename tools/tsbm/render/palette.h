// The colours of a terrain, which previews and the viewer share.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tsbm/terrain/edit.h"

namespace tsbm::cli {

/// Red, green and blue in linear light.
using Colour = std::array<float, 3>;

/// From 0xRRGGBB, with a gamma of 2.2.
Colour Linear(std::uint32_t srgb);

inline constexpr std::uint32_t kBareGround = 0xb5ab98;
inline constexpr std::uint32_t kShallowSea = 0x4a9fa6;
inline constexpr std::uint32_t kDeepSea = 0x1f4a70;

struct Paint {
  Colour colour;
  bool level = false;  ///< It is lit as a level surface, whatever lies under it.
};

/// One for each layer, by its name.
std::vector<Paint> PaintsOf(std::span<const std::string> layers);

/// What shows where no layer is painted: bare ground, or the first layer if no edit paints that.
Colour BaseColour(const WorldSpec& spec, std::span<const Edit> edits);

}  // namespace tsbm::cli
