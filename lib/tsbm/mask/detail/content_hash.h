#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace tsbm::detail {

/// The hash that names masks and heightmaps: XXH3-64 with seed 0 over `header` and then `body`,
/// with 0 replaced by 1.
std::uint64_t ContentHash(std::span<const std::uint8_t> header, std::span<const std::uint8_t> body);
/// The same, with the body's samples taken as little-endian on every processor.
std::uint64_t ContentHash(std::span<const std::uint8_t> header,
                          std::span<const std::uint16_t> body);

using SampleSink = std::function<void(std::span<const std::uint16_t>)>;
/// The same, for a body that `produce` hands to the sink a piece at a time.
std::uint64_t ContentHash(std::span<const std::uint8_t> header,
                          const std::function<void(const SampleSink&)>& produce);

}  // namespace tsbm::detail
