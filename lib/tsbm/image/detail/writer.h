// What the writers share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tsbm/base/result.h"
#include "tsbm/import/pixels.h"

namespace tsbm::detail {

/// Refuses a size past the limit, or pixels that are not `suitable`; `needs` says which are.
Status CheckWritable(std::string_view format, const PixelView& pixels, bool suitable,
                     std::string_view needs);

/// The bytes from one row to the next.
std::size_t RowPitch(const PixelView& pixels);

/// Appends the samples, with no padding between rows.
void AppendSamples(const PixelView& pixels, bool big_endian, std::vector<std::uint8_t>& out);

}  // namespace tsbm::detail
