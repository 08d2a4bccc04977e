#pragma once

#include "tsbm/import/pixels.h"

namespace tsbm::cli {

/// An 8-bit plane that shows a 16-bit one as terrain, lit from the top left. Heights have no unit,
/// so the relief from lowest to highest is drawn as `relief` times the longer side.
Pixels Hillshade(const Pixels& heights, float relief = 0.25F);

}  // namespace tsbm::cli
