#include "lettering.h"

#include <stb_easy_font.h>

namespace tsbm::cli {

int WidthOfText(std::string text) { return stb_easy_font_width(text.data()); }

std::vector<Region> InkOfText(std::string text, int scale) {
  // The font gives each letter as rectangles, of four corners each, clockwise from the top left.
  struct Corner {
    float x, y, z;
    std::uint32_t colour;
  };
  constexpr std::size_t kMostCornersInALetter = 64;
  std::vector<Corner> corners(text.size() * kMostCornersInALetter);
  std::vector<Region> ink(stb_easy_font_print(0, 0, text.data(), nullptr, corners.data(),
                                              static_cast<int>(corners.size() * sizeof(Corner))));
  const auto scaled = [scale](float length) { return static_cast<std::int64_t>(length) * scale; };
  for (std::size_t i = 0; i < ink.size(); ++i) {
    const Corner& from = corners[4 * i];
    const Corner& to = corners[4 * i + 2];
    ink[i] = Region::Between(scaled(from.x), scaled(from.y), scaled(to.x), scaled(to.y));
  }
  return ink;
}

}  // namespace tsbm::cli
