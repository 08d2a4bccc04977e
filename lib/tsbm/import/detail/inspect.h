// What Import learns of samples between its steps.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tsbm/import/findings.h"
#include "tsbm/import/steps.h"

namespace tsbm::detail {

/// Adds blank, inverted and hard-border. The border is that of `picture`: padding would hide it.
void InspectShape(const PixelView& plane, Region picture, std::vector<Finding>& findings);
/// Adds few-levels.
void InspectLevels(const PixelView& plane, std::vector<Finding>& findings);

/// The lowest and highest value of a channel of float pixels. Refuses NaN and infinity.
Result<Range> FloatExtent(const PixelView& pixels, Channel channel);
/// Says what was found, and how to map it.
Error NeedsRange(Range found);
/// The fewest digits that name the nearest float.
std::string FloatText(double value);

}  // namespace tsbm::detail
