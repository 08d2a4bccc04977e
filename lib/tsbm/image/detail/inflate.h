#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tsbm/image/detail/reader.h"

namespace tsbm::detail {

/// No byte of a deflate stream stands for more bytes than this.
inline constexpr std::uint64_t kMaxDeflateRatio = 1032;

/// Inflates a zlib stream and verifies its checksum. It must give at least `least` bytes and fit in
/// `out`, so the work is bounded whatever the stream holds. `format` is for the message.
Status Inflate(std::string_view format, Bytes stream, std::span<std::uint8_t> out,
               std::size_t least);

}  // namespace tsbm::detail
