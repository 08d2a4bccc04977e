// A TIFF's strips or tiles.
#pragma once

#include <span>

#include "tsbm/image/detail/tiff_file.h"
#include "tsbm/image/detail/tiff_samples.h"

namespace tsbm::detail {

/// Checks that each lies within the file and is large enough to hold its pixels.
Status CheckTiffBlocks(TiffFile& file, Size size);

/// Checks the checksum and the length of each, if they are deflated: libtiff stops inflating when
/// it has enough, and so may never reach the checksum.
Status CheckTiffDeflate(TiffFile& file, Size size);

/// Decodes them into pixels whose channels are the given samples of each of the file's pixels.
Result<Pixels> ReadTiffBlocks(TiffFile& file, Size size, std::span<const int> samples,
                              const TiffSampleKind& kind);

}  // namespace tsbm::detail
