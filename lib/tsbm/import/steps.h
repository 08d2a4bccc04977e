// The steps of Import, in its order, for an editor that shows or reorders them. Pixels are 1 to
// 16385 wide and high, and the steps assert what Import would refuse.
#pragma once

#include <optional>

#include "tsbm/base/result.h"
#include "tsbm/import/options.h"
#include "tsbm/import/pixels.h"

namespace tsbm {

/// A window on the same pixels. Refuses one that does not lie inside them.
Result<PixelView> Crop(const PixelView& pixels, Region area);

/// Resolves kAuto and kGray. For kAuto, kMasked means that colour and alpha both hold a shape.
Channel ChooseChannel(const PixelView& pixels, Channel wanted = Channel::kAuto);

struct Extracted {
  Pixels plane;
  double top = 1;  ///< Above 1, the peak that floats were divided by for want of a range.
};
/// One channel as integers; voids are black. Refuses other NaN, infinity, and well negative floats
/// with no range.
Result<Extracted> ExtractPlane(const PixelView& pixels, Channel channel,
                               std::optional<Range> range = {});

void Invert(Pixels& plane);
/// Stretches the lowest sample to black and the highest to white. The plane becomes 16-bit.
void Normalize(Pixels& plane);
void FlipY(Pixels& plane);

/// The side that a picture gets by default. Refuses a sliver, which would be mostly padding.
Result<int> ChooseSide(Size size);
/// A 16-bit square: shrinking averages areas, enlarging is bilinear, and padding is the share
/// `zero` of white.
Pixels Fit(const PixelView& plane, int side, FitMode mode = FitMode::kPad, double zero = 0);
/// How many times Fit enlarges a picture, along the axis where that is most; 1 if it does not.
double Enlargement(Size picture, int side, FitMode mode = FitMode::kPad);
/// For previews: a 16-bit plane of any size, each sample the mean of the area it covers.
Pixels ResizeByArea(const PixelView& plane, Size size);

/// The samples of Fit's square that the picture covers wholly; along an axis with none, at all.
Region FittedRegion(Size picture, int side, FitMode mode = FitMode::kPad);
/// Sets the region's border, and all outside it, to the share `zero` of white, and eases in over
/// `percent` of the way to its centre. The plane becomes 16-bit.
void Fade(Pixels& plane, Region area, double percent, double zero = 0);

/// Changes a plane to 8 or 16 bits, rounding to the nearest.
void SetDepth(Pixels& plane, int bits);

}  // namespace tsbm
