#include "layout.h"

#include <fmt/format.h>

#include <algorithm>

namespace tsbm::cli {
namespace {

std::int64_t TilesAlong(std::int64_t posts, int tile_side) {
  return tile_side == 0 ? 1 : std::max<std::int64_t>((posts + tile_side - 3) / (tile_side - 1), 1);
}

}  // namespace

std::string_view Output::Maker() const {
  constexpr std::string_view kMakers[] = {"sculpt --preview", "sculpt --normals", "sculpt --splat",
                                          "sculpt --splat",   "sculpt --splat",   "sculpt"};
  return kMakers[kind];
}

std::int64_t Layout::TilesAcross() const { return TilesAlong(window.cols, tile_side); }
std::int64_t Layout::TilesDown() const { return TilesAlong(window.rows, tile_side); }

PostRegion Layout::PostsOfTile(std::int64_t tile) const {
  if (tile_side == 0) return window;
  const std::int64_t across = tile % TilesAcross() * (tile_side - 1);
  const std::int64_t down = tile / TilesAcross() * (tile_side - 1);
  const auto extent = [this](std::int64_t left) -> std::int64_t {
    return left <= tile_side ? left : tile_side - (block != 0 ? 1 : 0);
  };
  const std::int64_t rows = extent(window.rows - down);
  return {window.col0 + across, window.row0 + (from_bottom ? window.rows - down - rows : down),
          extent(window.cols - across), rows};
}

Size Layout::FileSize(std::int64_t tile) const {
  if (block != 0) {
    const Size posts = SizeOf(PostsOfTile(tile));
    return {(posts.width + block - 1) / block * block, (posts.height + block - 1) / block * block};
  }
  const int side = tile_side - (thinned ? 1 : 0);
  return tile_side == 0 ? padded.value_or(SizeOf(window)) : Size{side, side};
}

bool Layout::Has(Output::Kind kind) const {
  return std::ranges::count(outputs, kind, &Output::kind) != 0;
}

std::string Layout::NameOf(const Output& output, std::int64_t tile) const {
  return NameAt(output, tile % TilesAcross(), tile / TilesAcross());
}

std::string Layout::NameAt(const Output& output, std::int64_t x, std::int64_t y) const {
  if (tile_side == 0) return output.name;
  const auto number = [this](std::int64_t n) { return fmt::format("{:0{}}", n, digits); };
  return Replaced(Replaced(output.name, "{x}", number(x)), "{y}", number(y));
}

std::string Replaced(std::string text, std::string_view mark, std::string_view with) {
  for (std::size_t at = 0; (at = text.find(mark, at)) != text.npos; at += with.size()) {
    text.replace(at, mark.size(), with);
  }
  return text;
}

}  // namespace tsbm::cli
