// Which picture each kind of output holds.
#pragma once

#include <utility>

#include "inputs/terrain.h"
#include "outputs/layout.h"
#include "render/terrain_maps.h"

namespace tsbm::cli {

/// Whether a preview is in colour, and casts shadows.
inline bool IsLit(const WorldSpec& spec) {
  return spec.HasHeights() || !spec.layers.empty() || spec.sea;
}

/// Draws parts of a view, with a pixel for each post. Any number of threads may use it.
class Painter {
 public:
  /// `relief` reaches as far around the view as the outputs look, and `tile` is the posts of the
  /// whole picture. With no real heights, it gives the relief a scale that suits the tile. It keeps
  /// references to the view, the relief and the layout.
  Painter(const Terrain& terrain, const WorldView& view, Relief& relief, const Layout& layout,
          const PostRegion& tile);

  Pixels Paint(const Output& output, const PostRegion& posts) const;
  /// The layout's layer in 16 bits.
  Pixels Rounded(const PostRegion& posts) const { return RoundedMap(view_, layer_, posts); }
  /// Its lowest and highest exact post.
  std::pair<std::uint32_t, std::uint32_t> Extremes(const PostRegion& posts) const {
    return ExtremesOf(view_, layer_, posts);
  }

 private:
  Pixels Preview(const Output& output, const PostRegion& posts) const;

  const WorldView& view_;
  const Relief& relief_;
  const Layout& layout_;
  PostRegion tile_;
  int layer_ = 0;
  int draft_;
  Lighting lighting_;
  Pixels gray_;  // The whole preview, if it is not lit.
};

}  // namespace tsbm::cli
