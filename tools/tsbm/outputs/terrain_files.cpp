#include "terrain_files.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "common/io/console.h"
#include "inputs/operands.h"
#include "render/hillshade.h"
#include "render/terrain_maps.h"
#include "tsbm/base/text.h"
#include "tsbm/image/write_image.h"
#include "tsbm/terrain/heightmap.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

// With no real heights, the relief is drawn as this share of the longer side.
constexpr float kRelief = 0.09F;

std::int64_t TilesAlong(std::int64_t posts, int tile_side) {
  return tile_side == 0 ? 1 : std::max<std::int64_t>((posts + tile_side - 3) / (tile_side - 1), 1);
}

// A ragged tile repeats its last column, and the row that is farthest from the first tile.
Pixels Padded(Pixels pixels, const Layout& layout) {
  const Size from = pixels.Dimensions();
  const Size to = layout.FileSize();
  if (from == to) return pixels;
  Pixels padded(to, pixels.Channels(), pixels.Type());
  const std::size_t pixel = pixels.Channels() * SampleBytes(pixels.Type());
  const int above = layout.from_bottom ? to.height - from.height : 0;
  std::uint8_t* out = padded.Bytes().data();
  for (int y = 0; y < to.height; ++y) {
    const std::uint8_t* row =
        &pixels.Bytes()[std::clamp(y - above, 0, from.height - 1) * pixel * from.width];
    out = std::copy_n(row, pixel * from.width, out);
    for (int x = from.width; x < to.width; ++x) out = std::copy_n(out - pixel, pixel, out);
  }
  return padded;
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

Pixels Preview(const Terrain& terrain, World& world, const Relief& relief, const Layout& layout,
               bool bottom_up) {
  const WorldSpec& spec = world.Spec();
  if (!spec.HasHeights() && spec.layers.empty()) {
    Pixels heights = Padded(Converted<std::uint16_t>(world, kHeightLayer, 1, Rounded), layout);
    return Hillshade(Oriented(std::move(heights), bottom_up), kRelief);
  }
  Lighting lighting{CellsAPost(spec), bottom_up};
  if (!spec.HasHeights()) {
    const auto [lowest, highest] = std::ranges::minmax(relief.posts);
    lighting.cells_a_post = kRelief *
                            static_cast<double>(std::max(spec.bounds.cols, spec.bounds.rows)) /
                            std::max<double>(highest - lowest, kPostUnit);
  }
  lighting.first_layer_is_base =
      !spec.layers.empty() && std::ranges::none_of(terrain.Edits(), [&](const Edit& edit) {
        return edit.brush.layer == spec.layers.front();
      });
  return Oriented(Padded(LitTerrain(relief, world, lighting, terrain.Threads()), layout),
                  bottom_up);
}

Relief ReliefFor(const Terrain& terrain, World& world, const Layout& layout) {
  const auto has = [&](Output::Kind kind) {
    return std::ranges::count(layout.outputs, kind, &Output::kind) != 0;
  };
  const bool lit = world.Spec().HasHeights() || !world.Spec().layers.empty();
  if (lit && has(Output::kPreview)) return terrain.ReliefAround(world, kLightReach);
  return has(Output::kNormals) ? terrain.ReliefAround(world, 1) : Relief{};
}

void MakeMaps(const Terrain& terrain, World& world, const Layout& layout, std::int64_t tile,
              HeldFiles& files) {
  const Relief relief = ReliefFor(terrain, world, layout);
  for (const Output& output : layout.outputs) {
    if (output.kind == Output::kLayer) continue;
    Pixels map;
    if (output.kind == Output::kPreview) {
      map = Preview(terrain, world, relief, layout, output.bottom_up);
    } else {
      map = output.kind == Output::kNormals
                ? NormalMap(relief, world.Spec(), output.bottom_up == output.green_down)
            : output.kind == Output::kControl
                ? ControlMap(world)
                : SplatMap(world, output.layer, output.kind == Output::kSplat ? 4 : 1);
      map = Oriented(Padded(std::move(map), layout), output.bottom_up);
    }
    const std::string name = layout.NameOf(output, tile);
    const auto write = output.kind == Output::kControl ? WriteExr : WritePng;
    files.Add(name, output.Maker(), Must(write(map.View()), name));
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
  const std::int64_t rows = std::min<std::int64_t>(tile_side, window.rows - down);
  return {window.col0 + across, window.row0 + (from_bottom ? window.rows - down - rows : down),
          std::min<std::int64_t>(tile_side, window.cols - across), rows};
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

void CheckNames(const Layout& layout, const std::set<std::string>& inputs, const Operands& operands,
                bool force) {
  std::set<std::string> taken;
  for (std::int64_t tile = 0; tile < layout.TileCount(); ++tile) {
    for (const Output& output : layout.outputs) {
      const std::string name = layout.NameOf(output, tile);
      if (!taken.insert(Identity(name)).second) {
        throw UsageFailure(fmt::format("two outputs would be {}; give each a file of its own{}",
                                       Quoted(name),
                                       tile == 0 ? "" : ", with something between {x} and {y}"));
      }
      std::error_code missing;
      if (fs::is_directory(name, missing)) throw SystemFailure("write", name, EISDIR);
      if (layout.tile_side == 0 && !fs::exists(fs::path(name).parent_path() / ".", missing)) {
        throw SystemFailure("write into", fs::path(name).parent_path(),
                            missing ? missing.value() : ENOENT);
      }
      if (force || name == "-" || !fs::exists(name, missing)) continue;
      for (const std::string& input : inputs) RefuseToOverwrite(input, name);
      // No TIFF was written without a mark, so none gets the benefit of the doubt.
      RequireOwn(name, output.Maker(),
                 Extension(name).starts_with(".tif") ? Operands{name} : operands);
    }
  }
}

void HeldFiles::Add(std::string path, std::string_view maker, std::vector<std::uint8_t> bytes) {
  if (spill_ && !spilled_) {
    fs::path folder = fs::absolute(path).parent_path();
    for (std::error_code missing; !fs::exists(folder, missing);) folder = folder.parent_path();
    std::string name = folder / ".tsbm-XXXXXX";
    const int number = mkstemp(name.data());
    if (number < 0) throw SystemFailure("write", path, errno);
    unlink(name.c_str());
    spilled_.reset(fdopen(number, "w+b"));
    if (!spilled_) throw SystemFailure("write", path, errno);
  }
  if (spill_ && (std::fwrite(bytes.data(), 1, bytes.size(), spilled_.get()) != bytes.size() ||
                 std::fflush(spilled_.get()) != 0)) {
    throw SystemFailure("write", path, errno);
  }
  files_.push_back({std::move(path), maker, bytes.size()});
  if (!spill_) files_.back().bytes = std::move(bytes);
}

void HeldFiles::WriteAll() {
  if (!spill_) {
    for (const File& file : files_) WriteOwn(file.path, file.maker, file.bytes);
    return;
  }
  // From the last, so that the disk is given back as fast as it is taken.
  Progress bar("Writing");
  off_t end = ftello(spilled_.get());
  std::vector<std::uint8_t> bytes;
  for (std::size_t done = 0; done < files_.size(); bar.Update(++done, files_.size())) {
    const File& file = files_[files_.size() - 1 - done];
    bytes.resize(file.size);
    end -= static_cast<off_t>(file.size);
    const int number = fileno(spilled_.get());
    if (pread(number, bytes.data(), file.size, end) != std::ssize(bytes) ||
        ftruncate(number, end) != 0) {
      throw SystemFailure("write", file.path, errno);
    }
    std::error_code left_to_the_write;
    fs::create_directories(fs::path(file.path).parent_path(), left_to_the_write);
    WriteOwn(file.path, file.maker, bytes);
  }
}

TileFacts MakeTile(const Terrain& terrain, const Layout& layout, std::int64_t tile,
                   const Replay::Progress& progress, HeldFiles& files) {
  const Output& last = layout.outputs.back();
  const PlaneFormat format =
      last.kind == Output::kLayer ? HeightsFormatOf(last.name) : PlaneFormat::kPng;
  TileFacts facts;
  Pixels layer;
  {  // The world is freed before the layer is packed.
    ReplayedWindow replayed = terrain.Window(layout.PostsOfTile(tile), progress);
    World& world = replayed.world;
    facts = {.exact_hash = Must(world.Hash(world.Spec().bounds)),
             .dabs = replayed.dabs,
             .saturated_low = replayed.saturated_low,
             .saturated_high = replayed.saturated_high};
    MakeMaps(terrain, world, layout, tile, files);

    const auto measure = [&facts](std::uint32_t post) {
      facts.lowest = std::min(facts.lowest, post);
      facts.highest = std::max(facts.highest, post);
      return Rounded(post);
    };
    layer = Padded(Converted<std::uint16_t>(world, layout.layer, 1, measure), layout);
    const auto [width, height] = layer.Dimensions();
    facts.hash = HeightmapHash(width, height, layer.Samples<std::uint16_t>());
    if (HoldsFloats(format) && world.Spec().HasHeights()) {
      const auto real = [range = layout.floats](double post) {
        return range.low + post / kPostMax * (range.high - range.low);
      };
      layer = {};
      layer = Padded(Converted<float>(world, layout.layer, last.rgb ? 3 : 1, real), layout);
    }
  }
  if (last.kind == Output::kLayer) {
    files.Add(layout.NameOf(last, tile), last.Maker(),
              PlaneBytes(Oriented(std::move(layer), last.bottom_up), format, layout.floats));
  }
  return facts;
}

}  // namespace tsbm::cli
