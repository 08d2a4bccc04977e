#pragma once

#include <string>

#include "tsbm/base/result.h"
#include "tsbm/import/options.h"
#include "tsbm/import/pixels.h"

namespace tsbm::detail {

/// The lowest and highest value of a channel of float pixels. Refuses NaN and infinity.
Result<Range> FloatExtent(const PixelView& pixels, Channel channel);
/// Says what was found, and how to map it.
Error NeedsRange(Range found);
/// The fewest digits that name the nearest float.
std::string FloatText(double value);

}  // namespace tsbm::detail
