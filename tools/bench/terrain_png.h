#pragma once

#include <string>

namespace tsbm::bench {

struct TerrainPng {
  int side;
  int bits;
  int channels;  ///< 1, or 4 for RGBA with the heights in every channel.
  int zlib_level = 6;
};

/// Saves a round, rough hill as libpng does by default, with a filter chosen for each row. It is as
/// rough from pixel to pixel at any size.
void SaveTerrainPng(const TerrainPng& picture, const std::string& path);

}  // namespace tsbm::bench
