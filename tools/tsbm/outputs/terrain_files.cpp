#include "terrain_files.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "common/io/console.h"
#include "render/hillshade.h"
#include "render/terrain_maps.h"
#include "tsbm/base/text.h"
#include "tsbm/image/write_image.h"
#include "tsbm/terrain/heightmap.h"

namespace tsbm::cli {
namespace {

// With no real heights, the relief is drawn as this share of the longer side.
constexpr float kRelief = 0.09F;

std::int64_t TilesAlong(std::int64_t posts, int tile_side) {
  return tile_side == 0 ? 1 : std::max<std::int64_t>((posts + tile_side - 3) / (tile_side - 1), 1);
}

// Gives pixels the size of their file. Padding repeats the last column, and the row that is
// farthest from the first tile.
Pixels Framed(Pixels pixels, const Layout& layout, std::int64_t tile) {
  const Size from = pixels.Dimensions();
  const Size to = layout.FileSize(tile);
  if (from == to && !layout.thinned) return pixels;
  const auto source = [&](int at, int file_side, int posts) {
    return std::min(at + (layout.thinned && at == file_side - 1 ? 1 : 0), posts - 1);
  };
  Pixels framed(to, pixels.Channels(), pixels.Type());
  const std::size_t pixel = pixels.Channels() * SampleBytes(pixels.Type());
  const int straight = std::min(from.width, to.width - 1);
  std::uint8_t* out = framed.Bytes().data();
  for (int y = 0; y < to.height; ++y) {
    const int from_y = layout.from_bottom
                           ? from.height - 1 - source(to.height - 1 - y, to.height, from.height)
                           : source(y, to.height, from.height);
    const std::uint8_t* row = &pixels.Bytes()[from_y * pixel * from.width];
    out = std::copy_n(row, pixel * straight, out);
    for (int x = straight; x < to.width; ++x) {
      out = std::copy_n(row + pixel * source(x, to.width, from.width), pixel, out);
    }
  }
  return framed;
}

Pixels Oriented(Pixels pixels, bool bottom_up) {
  const int height = pixels.Dimensions().height;
  const std::size_t pitch = pixels.Bytes().size() / height;
  for (int y = 0; bottom_up && y < height / 2; ++y) {
    std::ranges::swap_ranges(pixels.Bytes().subspan(y * pitch, pitch),
                             pixels.Bytes().subspan((height - 1 - y) * pitch, pitch));
  }
  return pixels;
}

// A pixel for each post of a layer, with `convert` of the post in each channel.
template <typename Sample, typename Convert>
Pixels Converted(World& world, std::string_view layer, int channels, Convert convert) {
  Pixels pixels(SizeOf(world.Spec().bounds), channels, static_cast<SampleType>(sizeof(Sample)));
  Sample* out = pixels.Samples<Sample>().data();
  ForEachBand(world.Spec().bounds, [&](const PostRegion& band) {
    for (const std::uint32_t post : PostsOf(world, layer, band))
      out = std::fill_n(out, channels, static_cast<Sample>(convert(post)));
  });
  return pixels;
}

std::uint32_t Rounded(std::uint32_t post) { return (post + 32768) >> 16; }

bool IsLit(const WorldSpec& spec) { return spec.HasHeights() || !spec.layers.empty() || spec.sea; }

Pixels Preview(const Terrain& terrain, World& world, Relief& relief, const Layout& layout,
               std::int64_t tile, bool bottom_up) {
  const WorldSpec& spec = world.Spec();
  if (!IsLit(spec)) {
    Pixels heights =
        Framed(Converted<std::uint16_t>(world, kHeightLayer, 1, Rounded), layout, tile);
    return Hillshade(Oriented(std::move(heights), bottom_up), kRelief);
  }
  Lighting lighting{bottom_up};
  if (!spec.HasHeights()) {
    const auto [lowest, highest] = std::ranges::minmax(relief.posts);
    relief.cells_a_post = kRelief *
                          static_cast<double>(std::max(spec.bounds.cols, spec.bounds.rows)) /
                          std::max<double>(highest - lowest, kPostUnit);
  }
  lighting.first_layer_is_base =
      !spec.layers.empty() && std::ranges::none_of(terrain.Edits(), [&](const Edit& edit) {
        return edit.brush.layer == spec.layers.front();
      });
  return Oriented(Framed(LitTerrain(relief, world, lighting, terrain.Threads()), layout, tile),
                  bottom_up);
}

Relief ReliefFor(const Terrain& terrain, World& world, const Layout& layout) {
  const auto has = [&](Output::Kind kind) {
    return std::ranges::count(layout.outputs, kind, &Output::kind) != 0;
  };
  if (IsLit(world.Spec()) && has(Output::kPreview)) return terrain.ReliefAround(world, kLightReach);
  return has(Output::kNormals) ? terrain.ReliefAround(world, 1) : Relief{};
}

void MakeMaps(const Terrain& terrain, World& world, const Layout& layout, std::int64_t tile,
              const TileSink& sink) {
  Relief relief = ReliefFor(terrain, world, layout);
  for (const Output& output : layout.outputs) {
    if (output.kind == Output::kLayer) continue;
    Pixels map;
    if (output.kind == Output::kPreview) {
      map = Preview(terrain, world, relief, layout, tile, output.bottom_up);
    } else {
      map = output.kind == Output::kNormals
                ? NormalMap(relief, world.Spec(), output.bottom_up == output.green_down)
            : output.kind == Output::kControl
                ? ControlMap(world)
                : SplatMap(world, output.layer, output.kind == Output::kSplat ? 4 : 1);
      map = Oriented(Framed(std::move(map), layout, tile), output.bottom_up);
    }
    const std::string name = layout.NameOf(output, tile);
    const auto write = output.kind == Output::kControl ? WriteExr : WritePng;
    sink(output, Must(write(map.View()), name));
  }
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

TileFacts MakeTile(const Terrain& terrain, const Layout& layout, std::int64_t tile,
                   const Replay::Progress& progress, const TileSink& sink) {
  const Output& last = layout.outputs.back();
  const PlaneFormat format = last.format;
  TileFacts facts;
  Pixels layer;
  {  // The world is freed before the layer is packed.
    ReplayedWindow replayed = terrain.Window(layout.PostsOfTile(tile), progress);
    World& world = replayed.world;
    facts = {.tile = tile,
             .exact_hash = Must(world.Hash(world.Spec().bounds)),
             .dabs = replayed.dabs,
             .saturated_low = replayed.saturated_low,
             .saturated_high = replayed.saturated_high,
             .paths = std::move(replayed.paths)};
    MakeMaps(terrain, world, layout, tile, sink);

    const auto measure = [&facts](std::uint32_t post) {
      facts.lowest = std::min(facts.lowest, post);
      facts.highest = std::max(facts.highest, post);
      return Rounded(post);
    };
    layer = Framed(Converted<std::uint16_t>(world, layout.layer, 1, measure), layout, tile);
    const auto [width, height] = layer.Dimensions();
    facts.hash = HeightmapHash(width, height, layer.Samples<std::uint16_t>());
    if (HoldsFloats(format) && world.Spec().HasHeights()) {
      const auto real = [range = layout.floats](double post) {
        return range.low + post / kPostMax * (range.high - range.low);
      };
      layer = {};
      layer = Framed(Converted<float>(world, layout.layer, last.rgb ? 3 : 1, real), layout, tile);
    }
  }
  if (last.kind == Output::kLayer) {
    sink(last, PlaneBytes(Oriented(std::move(layer), last.bottom_up), format, layout.floats));
  }
  return facts;
}

}  // namespace tsbm::cli
