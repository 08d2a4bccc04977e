// A picture or an elevation file as ground to sculpt on, at its own size.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/base/result.h"
#include "tsbm/import/findings.h"
#include "tsbm/import/options.h"
#include "tsbm/import/pixels.h"

namespace tsbm {

struct Heights {
  Pixels samples;  ///< One channel, of 16 bits or floats, with no voids. Read it through At.
  double scale = 1;
  double offset = 0;
  /// Whether At gives real heights, as HasOwnUnits says. Otherwise it gives 0 to 65535.
  bool own_units = false;
  Range extent;                    ///< The lowest and highest of At, which may be equal.
  std::size_t voids = 0;           ///< How many were filled.
  std::vector<Finding> findings;   ///< voids and packed-rgb.
  std::vector<std::string> notes;  ///< For people, such as that the heights have only 8 bits.

  double At(int col, int row) const {
    const PixelView view = samples.View();
    const double sample = view.type == SampleType::kF32 ? double{view.Row<float>(row)[col]}
                                                        : view.Row<std::uint16_t>(row)[col];
    return sample * scale + offset;
  }
};

/// Metres in a unit such as "ft" or "US survey foot", or 0 for a name that is no length.
double MetresInUnit(std::string_view name);

/// Whether ReadHeights gives real heights: so for floats, elevation, packed RGB, and signed or
/// 32-bit integers.
bool HasOwnUnits(const PixelView& pixels, Channel channel = Channel::kAuto);

/// The heights, with nothing rounded to 16 bits, and in metres if their unit is known. Of the
/// options, `crop`, `channel`, `height_unit` and those of the sea count; kAuto is the colour, never
/// alpha. Refuses infinity, and a picture of voids. The cell is in the pixels' meaning.
Result<Heights> ReadHeights(const PixelView& pixels, const ImportOptions& options = {});

/// The same as a 16-bit plane, where `range` and `auto_range` count too. With neither, 8- and
/// 16-bit samples are taken as they are, and floats outside 0 to 1 are refused. The range is in the
/// file's own units, or in metres if `height_unit` is set.
Result<Heights> ReadHeightsAsPlane(const PixelView& pixels, const ImportOptions& options = {});

}  // namespace tsbm
