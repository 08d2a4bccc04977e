// Labels on pictures, in a font that has printable ASCII alone.
#pragma once

#include <string>
#include <vector>

#include "tsbm/base/region.h"

namespace tsbm::cli {

inline constexpr int kLetterHeight = 8;  ///< Of a capital, with a pixel above it.

int WidthOfText(std::string text);
/// The rectangles to fill, for text whose top left corner is at 0,0.
std::vector<Region> InkOfText(std::string text, int scale);

}  // namespace tsbm::cli
