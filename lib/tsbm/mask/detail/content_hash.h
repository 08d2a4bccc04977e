#pragma once

#include <cstdint>
#include <span>

namespace tsbm::detail {

/// The hash that names masks and heightmaps: XXH3-64 with seed 0 over `header` and then `body`,
/// with 0 replaced by 1.
std::uint64_t ContentHash(std::span<const std::uint8_t> header, std::span<const std::uint8_t> body);
/// The same, with the body's samples taken as little-endian on every processor.
std::uint64_t ContentHash(std::span<const std::uint8_t> header,
                          std::span<const std::uint16_t> body);

}  // namespace tsbm::detail
