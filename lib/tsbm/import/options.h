#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tsbm/import/pixels.h"

namespace tsbm {

enum class Channel {
  kAuto,  ///< Whichever holds the shape.
  kGray,  ///< The colour: the first colour channel that is not constant.
  kRed,
  kGreen,
  kBlue,
  kAlpha,
  kLuma,       ///< Red, green and blue, with the weights of Rec. 709.
  kMasked,     ///< The colour times alpha.
  kTerrarium,  ///< Metres packed in RGB, as Terrarium tiles have them.
  kMapbox,     ///< The same, as Mapbox Terrain-RGB has them.
  kColour,     ///< Where the picture has ImportOptions::colour.
};

/// As --channel spells it.
std::string_view Name(Channel channel);

/// How a picture that is not square becomes so. Each keeps its centre in the centre.
enum class FitMode { kPad, kCrop, kStretch };

/// The values that become black and white. Both are finite, and `low` is below `high`.
struct Range {
  double low = 0;
  double high = 1;
};

/// What fills the sea: voids that reach the file's edge, and somewhere lie over 8 samples from any
/// valid one. Other voids always take the nearest valid height.
enum class SeaFill { kLowest, kNearest, kLevel };

struct ImportOptions {
  Channel channel = Channel::kAuto;
  std::optional<Range> range = {};  ///< For floats, elevation, and signed or 32-bit integers.
  bool invert = false;
  bool normalize = false;
  bool flip_y = false;
  double fade_percent = 0;  ///< How far the fade reaches toward the centre, 0 to 100.
  int side = 0;             ///< A power of two, or 0 to follow the picture.
  FitMode fit = FitMode::kPad;
  int bits = 0;             ///< 8 or 16, or 0 to follow the picture.
  bool auto_range = false;  ///< From the lowest valid sample to the highest, in place of `range`.
  std::optional<Region> crop{};  ///< Before every other step.
  bool auto_invert = false;  ///< Inverts just the pictures that `inverted` would report, unfaded.
  double zero = 0;           ///< What padding and the fade fall to, from 0 to 1.

  // These three are for heightmaps alone; see heights.h.
  double height_unit = 0;  ///< Metres in the unit of the file's heights, or 0 to follow the file.
  SeaFill sea = SeaFill::kLowest;
  double sea_level = 0;  ///< For SeaFill::kLevel, on the scale of Heights::At.

  std::uint32_t colour = 0;  ///< 0xRRGGBB, for Channel::kColour.
};

}  // namespace tsbm
