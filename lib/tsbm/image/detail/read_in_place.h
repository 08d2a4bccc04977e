#pragma once

#include <cstdint>
#include <span>

#include "tsbm/image/read_image.h"

namespace tsbm::detail {

/// ReadImage for a caller that has no more use for the file, beyond its signature. A PNG's chunks
/// of data are then joined where they lie, which saves as much memory again as the file takes.
Result<Image> ReadImageInPlace(std::span<std::uint8_t> bytes, const ReadOptions& options);

}  // namespace tsbm::detail
