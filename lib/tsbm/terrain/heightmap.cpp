#include "tsbm/terrain/heightmap.h"

#include <algorithm>
#include <cassert>
#include <string>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/base/units.h"
#include "tsbm/mask/detail/content_hash.h"

namespace tsbm {

Heightmap::Heightmap(int width, int height)
    : width_(width), height_(height), posts_(sizeof(std::uint32_t) * width * height) {}

Result<Heightmap> Heightmap::Make(int width, int height, std::span<const std::uint16_t> heights) {
  const auto refuse = [&](ErrorCode code, const std::string& cause) {
    return Error{code, "a heightmap of " + std::to_string(width) + "x" + std::to_string(height) +
                           " " + cause};
  };
  if (width < 1 || height < 1) return refuse(ErrorCode::kBadValue, "has no posts");
  if (std::max(width, height) > kMaxImageSide) {
    return refuse(ErrorCode::kPastLimit,
                  "is past the limit of " + std::to_string(kMaxImageSide) + " a side");
  }
  const std::size_t count = static_cast<std::size_t>(width) * height;
  if (!heights.empty() && heights.size() != count) {
    return refuse(ErrorCode::kBadValue, "was given " + std::to_string(heights.size()) + " heights");
  }

  Heightmap map(width, height);
  if (heights.empty()) std::fill_n(map.Exact().begin(), count, 0);
  std::transform(heights.begin(), heights.end(), map.Exact().begin(),
                 [](std::uint32_t whole) { return whole << 16; });
  return map;
}

std::span<std::uint32_t> Heightmap::Exact() {
  return {reinterpret_cast<std::uint32_t*>(posts_.data()), posts_.size() / sizeof(std::uint32_t)};
}

std::span<const std::uint32_t> Heightmap::Exact() const {
  return {reinterpret_cast<const std::uint32_t*>(posts_.data()),
          posts_.size() / sizeof(std::uint32_t)};
}

void Heightmap::Round(std::span<std::uint16_t> heights) const {
  const std::span<const std::uint32_t> exact = Exact();
  assert(heights.size() == exact.size());
  std::transform(exact.begin(), exact.end(), heights.begin(), [](std::uint32_t height) {
    return static_cast<std::uint16_t>((height + 32768) >> 16);
  });
}

std::uint64_t HeightmapHash(int width, int height, std::span<const std::uint16_t> heights) {
  assert(heights.size() == static_cast<std::size_t>(width) * height);
  std::uint8_t header[8];
  detail::StoreLittle<std::uint32_t>(header, width);
  detail::StoreLittle<std::uint32_t>(header + 4, height);
  return detail::ContentHash(header, heights);
}

}  // namespace tsbm
