#include "bench/terrain_png.h"

#include <png.h>

#include <algorithm>
#include <utility>

namespace tsbm::bench {
namespace {

// From 0 to 1.
float Noise(std::uint32_t x, std::uint32_t y) {
  std::uint32_t mixed = x * 0x9e3779b1U + y * 0x85ebca77U;
  mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6dU;
  mixed = (mixed ^ mixed >> 13) * 0x297a2d39U;
  return static_cast<float>(mixed >> 8) * 0x1p-24F;
}

float Blend(float from, float to, int step, int steps) {
  const float t = static_cast<float>(step) / static_cast<float>(steps);
  return from + (to - from) * t * t * (3 - 2 * t);
}

// Octaves of value noise, each as high as it is wide, fading to zero at the rim.
std::vector<float> Heights(int side, int y) {
  constexpr int kWidest = 256;
  std::vector<float> row(side);
  for (int cell = kWidest; cell >= 2; cell /= 2) {
    const float height = static_cast<float>(cell) / (2 * kWidest);
    const auto post = [&](int x) {
      return height *
             Blend(Noise(x + cell, y / cell), Noise(x + cell, y / cell + 1), y % cell, cell);
    };
    float right = post(0);
    for (int x = 0; x < side; x += cell) {
      const float left = std::exchange(right, post(x + cell));
      for (int i = 0; i < std::min(cell, side - x); ++i) row[x + i] += Blend(left, right, i, cell);
    }
  }
  const auto offset = [&](int at) {
    return static_cast<float>(2 * at + 1 - side) / static_cast<float>(side);
  };
  for (int x = 0; x < side; ++x) {
    row[x] *= std::clamp(3 * (1 - offset(x) * offset(x) - offset(y) * offset(y)), 0.0F, 1.0F);
  }
  return row;
}

}  // namespace

std::vector<std::uint8_t> MakeTerrainPng(const TerrainPng& picture) {
  std::vector<std::uint8_t> file;
  const auto append = [](png_structp png, png_bytep bytes, std::size_t size) {
    auto& out = *static_cast<std::vector<std::uint8_t>*>(png_get_io_ptr(png));
    out.insert(out.end(), bytes, bytes + size);
  };
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_set_write_fn(png, &file, append, [](png_structp) {});
  png_set_compression_level(png, picture.zlib_level);
  png_set_IHDR(png, info, picture.side, picture.side, picture.bits,
               picture.channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGBA,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(png, info);
  std::vector<png_byte> row(picture.side * picture.channels * picture.bits / 8);
  for (int y = 0; y < picture.side; ++y) {
    png_byte* out = row.data();
    for (const float height : Heights(picture.side, y)) {
      const auto sample = static_cast<std::uint16_t>(height * 65535);
      for (int c = 0; c < picture.channels; ++c) {
        *out++ = static_cast<png_byte>(sample >> 8);
        if (picture.bits == 16) *out++ = static_cast<png_byte>(sample);
      }
    }
    png_write_row(png, row.data());
  }
  png_write_end(png, info);
  png_destroy_write_struct(&png, &info);
  return file;
}

}  // namespace tsbm::bench
