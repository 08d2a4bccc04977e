// Pictures of a window on a terrain, with a pixel for each post and the first row at the top.
#pragma once

#include "inputs/terrain.h"

namespace tsbm::cli {

/// 8-bit RGB. Red points to the right, and green to the first row or else to the last.
Pixels NormalMap(const Relief& relief, const WorldSpec& window, bool green_to_first_row);

/// What ReadSplat gives for the whole window.
Pixels SplatMap(World& window, int first, int channels);

/// Terrain3D's control map: the two strongest layers and their blend, as the bits of a float that
/// is in each of three channels.
Pixels ControlMap(World& window);

/// The margin that LitTerrain needs, for its shadows.
inline constexpr int kLightReach = 128;
struct Lighting {
  bool from_last_row = false;        ///< For a picture that will be turned over.
  bool first_layer_is_base = false;  ///< It lies under all the others, in place of bare ground.
};
/// 8-bit RGB: the layers in their colours, lit from the top left.
Pixels LitTerrain(const Relief& relief, World& window, const Lighting& lighting,
                  const Executor& threads);

}  // namespace tsbm::cli
