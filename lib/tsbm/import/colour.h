// One colour or one channel of a picture, as FILE#RRGGBB and FILE#red name them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tsbm/base/result.h"
#include "tsbm/import/options.h"
#include "tsbm/import/pixels.h"

namespace tsbm {

/// 0xRRGGBB from six hex digits, which may follow a '#'.
Result<std::uint32_t> ParseColour(std::string_view text);
/// Such as "#ff8000".
std::string ColourText(std::uint32_t colour);

/// Takes what follows the '#' of a picture's path: RRGGBB, red, green, blue or alpha. For anything
/// else it returns false, and leaves the options alone.
bool ChoosePart(std::string_view part, ImportOptions& options);

/// An 8-bit plane of how much of each pixel has the colour; tsbm(5) has the arithmetic. Refuses a
/// colour that the picture lacks, and names the commonest that it has.
Result<Pixels> ExtractColour(const PixelView& pixels, std::uint32_t colour);

}  // namespace tsbm
