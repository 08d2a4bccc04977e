// Pictures of a window on a terrain, with a pixel for each post and the first row at the top.
#pragma once

#include "inputs/terrain.h"

namespace tsbm::cli {

/// The rise of one step of an exact post, in cells.
double CellsAPost(const WorldSpec& spec);

/// The rise to the right and downward, in exact posts a cell. It comes from central differences,
/// which are one-sided at the relief's edge.
struct Gradient {
  double right = 0;
  double down = 0;
};
Gradient GradientAt(const Relief& relief, std::int64_t col, std::int64_t row);

/// 8-bit RGB. Red points to the right, and green to the first row or else to the last.
Pixels NormalMap(const Relief& relief, const WorldSpec& window, bool green_to_first_row);

/// The 8-bit shares of `channels` layers, from `first`. Later layers cover earlier ones and the
/// very first takes what is left, so that the shares of all sum to 255.
Pixels SplatMap(World& window, int first, int channels);

/// Terrain3D's control map: the two strongest layers and their blend, as the bits of a float that
/// is in each of three channels.
Pixels ControlMap(World& window);

/// The margin that LitTerrain needs, for its shadows.
inline constexpr int kLightReach = 128;
struct Lighting {
  double cells_a_post = 0;
  bool from_last_row = false;        ///< For a picture that will be turned over.
  bool first_layer_is_base = false;  ///< It lies under all the others, in place of bare ground.
};
/// 8-bit RGB: the layers in their colours, lit from the top left.
Pixels LitTerrain(const Relief& relief, World& window, const Lighting& lighting,
                  const Executor& threads);

}  // namespace tsbm::cli
