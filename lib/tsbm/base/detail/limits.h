#pragma once

#include <cstddef>
#include <cstdint>

namespace tsbm::detail {

inline constexpr int kMaxImageSide = 16385;  ///< Also of a heightmap and of a dab.
inline constexpr std::int64_t kMaxLengthMm = 1'000'000'000'000;
inline constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;

}  // namespace tsbm::detail
