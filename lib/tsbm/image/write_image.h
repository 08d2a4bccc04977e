// Lossless files, as bytes in memory.
#pragma once

#include <cstdint>
#include <vector>

#include "tsbm/base/result.h"
#include "tsbm/import/pixels.h"

namespace tsbm {

/// From 8-bit pixels of any channels, or a 16-bit plane.
Result<std::vector<std::uint8_t>> WritePng(const PixelView& pixels);
/// From a plane.
Result<std::vector<std::uint8_t>> WritePgm(const PixelView& plane);
/// From one channel of any type: the samples alone, little-endian.
Result<std::vector<std::uint8_t>> WriteRaw(const PixelView& pixels);
/// From one channel of any type, uncompressed. It needs no libtiff.
Result<std::vector<std::uint8_t>> WriteTiff(const PixelView& pixels);
/// What comes before the little-endian rows of such a TIFF, for sides of up to kMaxImageSide. With
/// a placement it is a GeoTIFF. `in_metres` marks the samples as heights in metres.
std::vector<std::uint8_t> TiffHeader(Size size, SampleType type, const Placement* placement,
                                     bool in_metres = false);
/// From floats: gray, or red, green and blue.
Result<std::vector<std::uint8_t>> WriteExr(const PixelView& pixels);

}  // namespace tsbm
