#pragma once

#include <cstdint>
#include <vector>

namespace tsbm::bench {

struct TerrainPng {
  int side;
  int bits;
  int channels;  ///< 1, or 4 for RGBA with the heights in every channel.
  int zlib_level = 6;
};

/// A round, rough hill as libpng saves it by default, with a filter chosen for each row. It is as
/// rough from pixel to pixel at any size.
std::vector<std::uint8_t> MakeTerrainPng(const TerrainPng& picture);

}  // namespace tsbm::bench
