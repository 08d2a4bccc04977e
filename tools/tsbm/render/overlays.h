// What is drawn over a preview: contours, a grid, their labels, and the mark of a draft.
#pragma once

#include <cstdint>

#include "tsbm/import/pixels.h"
#include "tsbm/terrain/maps.h"

namespace tsbm::cli {

struct Overlays {
  std::int64_t contours_mm = 0;  ///< Or 0 for none. They need real heights.
  std::int64_t grid_mm = 0;
};

/// The picture that they go on.
struct PreviewSheet {
  const WorldSpec& spec;
  const Relief& relief;  ///< For contours, with the margin of a lit preview.
  Region posts;
  bool bottom_up = false;  ///< It will be turned over.
  int draft = 1;
};

/// `part` is the posts of the sheet that these 8-bit pixels show.
void DrawOverlays(const Overlays& overlays, const PreviewSheet& sheet, const Region& part,
                  Pixels& pixels);

}  // namespace tsbm::cli
