// A picture or an elevation file as ground to sculpt on, at its own size.
#pragma once

#include <cstddef>
#include <string>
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
  /// Whether At gives the file's own units, usually metres: so for floats, elevation, packed RGB,
  /// and signed or 32-bit integers. For other pictures it gives 0 to 65535.
  bool own_units = false;
  Range extent;                    ///< The lowest and highest of At, which may be equal.
  std::size_t voids = 0;           ///< How many took the nearest valid height.
  std::vector<Finding> findings;   ///< voids and packed-rgb.
  std::vector<std::string> notes;  ///< For people, such as that the heights have only 8 bits.

  double At(int col, int row) const {
    const PixelView view = samples.View();
    const double sample = view.type == SampleType::kF32 ? double{view.Row<float>(row)[col]}
                                                        : view.Row<std::uint16_t>(row)[col];
    return sample * scale + offset;
  }
};

/// The heights as the file has them, with nothing rounded to 16 bits. Of the options, only `crop`
/// and `channel` count; kAuto is the colour, never alpha. Refuses infinity, and a picture of voids.
Result<Heights> ReadHeights(const PixelView& pixels, const ImportOptions& options = {});

/// The same as a 16-bit plane, where `range` and `auto_range` count too. With neither, 8- and
/// 16-bit samples are taken as they are, and floats outside 0 to 1 are refused.
Result<Heights> ReadHeightsAsPlane(const PixelView& pixels, const ImportOptions& options = {});

}  // namespace tsbm
