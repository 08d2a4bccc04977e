// Pictures of a part of a terrain, with a pixel for each post and the first row at the top. Layers
// are numbered as in a WorldView.
#pragma once

#include <utility>
#include <vector>

#include "render/palette.h"
#include "tsbm/import/options.h"
#include "tsbm/import/pixels.h"
#include "tsbm/terrain/maps.h"

namespace tsbm::cli {

/// The lowest and the highest exact post.
std::pair<std::uint32_t, std::uint32_t> ExtremesOf(const WorldView& view, int layer,
                                                   const Region& posts);

Pixels RoundedMap(const WorldView& view, int layer, const Region& posts);
/// `range` stands for the lowest and highest post. Each channel holds the same.
Pixels FloatMap(const WorldView& view, int layer, const Region& posts, Range range, bool rounded,
                int channels);

/// 8-bit RGB. Red points to the right, and green to the first row or else to the last.
Pixels NormalMap(const Relief& relief, const Region& posts, bool green_to_first_row);

/// What ReadSplat gives.
Pixels SplatMap(const WorldView& view, const Region& posts, int first, int channels);

/// Terrain3D's control map: the two strongest layers and their blend, as the bits of a float that
/// is in each of three channels.
Pixels ControlMap(const WorldView& view, const Region& posts);

/// The margin that LitTerrain needs, for its shadows.
inline constexpr int kLightReach = 128;
struct Lighting {
  bool from_last_row = false;  ///< For a picture that will be turned over.

  Colour base{};
  std::vector<Paint> paints{};  ///< Of the drawn layers.
};
/// 8-bit RGB: the layers in their colours, lit from the top left.
Pixels LitTerrain(const WorldView& view, const Relief& relief, const Lighting& lighting,
                  const Region& posts);

}  // namespace tsbm::cli
