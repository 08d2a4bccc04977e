// The two halves of Inspect, which Import applies at different steps.
#pragma once

#include <cstdint>
#include <vector>

#include "tsbm/import/findings.h"
#include "tsbm/import/steps.h"

namespace tsbm::detail {

/// The outermost ring of an area, on the scale of 0 to 65535.
std::vector<std::uint16_t> Border(const PixelView& plane, Region area);

/// Adds blank, inverted and hard-border. The border is that of `picture`: padding would hide it.
void InspectShape(const PixelView& plane, Region picture, std::vector<Finding>& findings);
/// Adds few-levels.
void InspectLevels(const PixelView& plane, std::vector<Finding>& findings);

}  // namespace tsbm::detail
