// The ground before erosion, at the spacing of any level.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tsbm/terrain/sculpt/erosion.h"

namespace tsbm::detail::erosion {

inline constexpr std::size_t kMostPostsRead = 1 << 16;

struct GroundReader {
  Region world;
  const Erosion::Reader& read;
  std::span<std::uint32_t> buffer;  // Of kMostPostsRead.

  /// Writes `samples` of a level, each of which meets the world. A sample is the mean of at most
  /// 4 x 4 of its posts, so a coarse level reads only a few of the rows.
  Status Read(int level, const Region& samples, std::uint32_t* out, std::int64_t pitch) const;
};

}  // namespace tsbm::detail::erosion
