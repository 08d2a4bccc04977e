#include "engines.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>

#include "common/io/console.h"
#include "inputs/operands.h"
#include "tsbm/base/text.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kUnityLeastCells = 32;
constexpr int kUnityMostCells = 4096;

bool IsPowerOfTwo(std::int64_t n) { return std::has_single_bit(static_cast<std::uint64_t>(n)); }
int PowerOfTwoFrom(std::int64_t n) {
  return static_cast<int>(std::bit_ceil(static_cast<std::uint64_t>(n)));
}

// The name without its extension, or its marks and what leads up to them.
std::string StemOf(const std::string& name) {
  std::string stem = fs::path(name).replace_extension();
  for (const char* mark : {"{x}", "{y}", "{n}"}) {
    for (const char* lead : {"_x", "_y", "_z", "_X", "_Y", "_Z", "_", "-", ""}) {
      stem = Replaced(stem, std::string(lead).append(mark), "");
    }
  }
  const fs::path path = fs::path(stem).lexically_normal();
  return path.has_filename() ? path : path / "terrain";
}

// Returns the extension of the heights.
std::string ChooseFormat(const std::string& name, std::string_view engine,
                         const std::vector<std::string>& taken, const Layout& layout) {
  std::string extension = Extension(name);
  if (std::ranges::count(taken, extension) != 0) return extension;
  if (layout.tile_side != 0) return taken.front();
  NoteAbout(name, fmt::format("{} wants heights in a file that ends in {}", engine, taken.front()));
  return extension;
}

void FitToUnity(Layout& layout) {
  layout.from_bottom = true;
  layout.outputs.back().bottom_up = true;
  if (const int side = layout.tile_side; side != 0) {
    const int cells = side - side % 2;
    if (!IsPowerOfTwo(cells) || cells < kUnityLeastCells || cells > kUnityMostCells) {
      throw UsageFailure(
          "Unity takes tiles of 33, 65 and so on to 4097 posts, or for its batch import, 32, 64 "
          "and so on to 4096; try --tiles 1025");
    }
    // The batch import sorts the names as text.
    layout.digits = std::to_string(std::max(layout.TilesAcross(), layout.TilesDown()) - 1).size();
    return;
  }
  const Size size = SizeOf(layout.window);
  const int side =
      1 + PowerOfTwoFrom(std::max({size.width - 1, size.height - 1, kUnityLeastCells}));
  if (side - 1 > kUnityMostCells) {
    throw UsageFailure("a Unity terrain has at most 4097 posts a side; add --tiles 4097");
  }
  if (size == Size{side, side}) return;
  layout.padded = {side, side};
  Note(fmt::format("{} is padded to {}, a size that Unity takes, by repeating its top and right",
                   SizeText(size), SizeText(*layout.padded)));
}

struct Components {
  int quads = 0;     // Along a section.
  int sections = 0;  // Along a component.
};

// The largest components that fill the picture exactly, as Epic's table chooses them.
std::optional<Components> UnrealComponents(Size size) {
  constexpr Components kChoices[] = {{63, 2}, {127, 2}, {255, 2}, {63, 1}, {127, 1}, {255, 1},
                                     {31, 2}, {31, 1},  {15, 2},  {15, 1}, {7, 2},   {7, 1}};
  for (const Components choice : kChoices) {
    const int quads = choice.quads * choice.sections;
    const int across = (size.width - 1) / quads;
    const int down = (size.height - 1) / quads;
    const bool fills = across * quads == size.width - 1 && down * quads == size.height - 1;
    if (fills && across * down > 0 && (choice.quads == 255 || across * down <= 1024)) return choice;
  }
  return std::nullopt;
}

void NoteUnrealSize(const Layout& layout) {
  const Size size = layout.FileSize();
  if (UnrealComponents(size)) return;
  const int quads = std::max(size.width, size.height) > 4158 ? 254 : 126;
  const auto fit = [quads](int posts) { return (posts - 1) / quads * quads + 1; };
  const PostRegion part{layout.window.col0, layout.window.row0, fit(size.width), fit(size.height)};
  const std::string fix = std::min(part.cols, part.rows) == 1 ? "127x127 does"
                          : layout.tile_side != 0 ? fmt::format("--tiles {} does", part.cols)
                                                  : "--region " + RegionText(part) + " does";
  Note(fmt::format("{} fills no whole number of Unreal's components, so it will pad or crop; {}",
                   SizeText(size), fix));
}

// It has 16 regions each way from the origin.
int Terrain3dRegionSize(const Layout& layout) {
  const std::int64_t posts = std::max(layout.window.cols, layout.window.rows);
  const int usual = layout.tile_side == 0 ? 256 : std::min(layout.tile_side - 1, 256);
  return std::max({PowerOfTwoFrom((posts + 15) / 16), usual, 64});
}

void CheckTerrain3dSize(const Layout& layout) {
  if (std::max(layout.window.cols, layout.window.rows) > 32768) {
    throw UsageFailure("Terrain3D reaches 32768 posts from its origin; give a smaller --region");
  }
  const int region = Terrain3dRegionSize(layout);
  if (layout.tile_side != 0 && (!IsPowerOfTwo(region) || (layout.tile_side - 1) % region != 0)) {
    throw UsageFailure(fmt::format("tiles must start where Terrain3D's regions do; try --tiles {}",
                                   std::max(PowerOfTwoFrom(region), 1024) + 1));
  }
  const auto [col0, row0, cols, rows] = layout.window;
  if (cols > region && rows > region && (cols % region != 0 || rows % region != 0)) {
    Note(fmt::format(
        "Terrain3D will fill the last regions out with ground at 0m; --region {} needs none",
        RegionText({col0, row0, cols - cols % region, rows - rows % region})));
  }
}

// Whole numbers have no point, and no other has more digits than a dialog keeps.
Json Number(double value) {
  const double rounded = std::round(value * 1e5) / 1e5;
  return rounded == std::round(rounded) ? Json(std::llround(rounded)) : Json(rounded);
}

}  // namespace

Result<Engine> ParseEngine(std::string_view text) {
  const std::string name = Lower(text);
  if (name == "unity") return Engine::kUnity;
  if (name == "unreal") return Engine::kUnreal;
  if (name == "terrain3d") return Engine::kTerrain3d;
  return Error{ErrorCode::kBadValue, Quoted(text) + " is not unity, unreal or terrain3d"};
}

void LayOutFor(Engine engine, const WorldSpec& spec, const std::string& splat, Layout& layout) {
  std::vector<Output>& outputs = layout.outputs;
  const std::string heights = outputs.back().name;
  const auto layers = static_cast<int>(heights == "-" && splat.empty() ? 0 : spec.layers.size());
  const auto add = [&](Output::Kind kind, std::string name, int layer) {
    outputs.insert(outputs.end() - 1, {.kind = kind, .name = std::move(name), .layer = layer});
  };
  std::string extension;
  if (engine == Engine::kUnity) {
    FitToUnity(layout);
    extension = ChooseFormat(heights, "Unity", {".raw"}, layout);
    for (int first = 0; splat.empty() && first < layers; first += 4) {
      add(Output::kSplat, fmt::format("{}_splat{}.png", StemOf(heights), first / 4), first);
    }
  } else if (engine == Engine::kUnreal) {
    NoteUnrealSize(layout);
    extension = ChooseFormat(heights, "Unreal", {".png", ".r16"}, layout);
    const std::string stem = StemOf(splat.empty() ? heights : splat);
    for (int layer = 0; layer < layers; ++layer) {
      add(Output::kWeight, fmt::format("{}_{}.png", stem, spec.layers[layer]), layer);
    }
  } else {
    CheckTerrain3dSize(layout);
    extension = ChooseFormat(heights, "Terrain3D", {".exr", ".r16", ".raw"}, layout);
    outputs.back().rgb = extension == ".exr";
    if (layers > 0 && heights != "-") add(Output::kControl, StemOf(heights) + "_control.exr", 0);
  }

  for (Output& output : outputs) {
    output.green_down = engine == Engine::kUnreal;
    if (layout.tile_side == 0) continue;
    output.name = StemOf(output.name) + (engine == Engine::kUnreal ? "_x{x}_y{y}" : "_{x}_{y}") +
                  (output.kind == Output::kLayer ? extension : Extension(output.name));
  }
}

Dialog DialogFor(Engine engine, const WorldSpec& spec, const Layout& layout, std::int64_t tile) {
  const auto [low, high] = MetresOf(spec);
  const Size size = layout.FileSize();
  const auto metres = [&](std::int64_t cells) {
    return 1e-3 * static_cast<double>(cells) * static_cast<double>(spec.cell_mm);
  };
  const PostRegion posts = layout.PostsOfTile(tile);
  const PostRegion& all = layout.window;

  if (engine == Engine::kUnity) {
    const auto corner = [&](const PostRegion& of) {
      return Json{Number(metres(of.col0)), Number(MetresOf(spec).low),
                  Number(-metres(of.row0 + of.rows - 1))};
    };
    if (size.width % 2 == 1) {
      const Json side = Number(metres(size.width - 1));
      return {"Unity, under Terrain Settings > Import Raw",
              {{"Depth", "Bit 16"},
               {"Resolution", size.width},
               {"Byte Order", "Windows"},
               {"Flip Vertically", false},
               {"Terrain Size", {side, Number(high - low), side}},
               {"Transform Position", corner(posts)}}};
    }
    // The toolbox adds a post to each tile by repeating its last.
    return {"Unity, under Terrain Toolbox > Create New Terrain",
            {{"Total Terrain Width", Number(metres(layout.TilesAcross() * size.width))},
             {"Total Terrain Length", Number(metres(layout.TilesDown() * size.width))},
             {"Terrain Height", Number(high - low)},
             {"Start Position", corner(all)},
             {"Tiles X Axis", layout.TilesAcross()},
             {"Tiles Z Axis", layout.TilesDown()},
             {"Heightmap Resolution", size.width + 1},
             {"Heightmap Mode", "Batch"},
             {"Flip Axis", "None"}}};
  }

  if (engine == Engine::kUnreal) {
    // In centimetres. A height is (unit - 32768) / 128 times the scale.
    const double unit = 100 * (high - low) / 65535;
    const Json cell = Number(100 * metres(1));
    Dialog dialog{"Unreal, under Landscape > Import from File",
                  {{"Scale", {cell, cell, Number(128 * unit)}},
                   {"Location",
                    {Number(100 * metres(all.col0)), Number(100 * metres(all.row0)),
                     Number(100 * low + 32768 * unit)}},
                   {"Flip Y Axis", false}}};
    if (const auto components = UnrealComponents(size)) {
      dialog.fields["Section Size"] = fmt::format("{0}x{0} Quads", components->quads);
      dialog.fields["Sections Per Component"] = fmt::format("{0}x{0}", components->sections);
    }
    return dialog;
  }

  Dialog dialog{"Terrain3D, in importer.tscn",
                {{"Region Size", Terrain3dRegionSize(layout)},
                 {"Vertex Spacing", Number(metres(1))},
                 {"Import Position",
                  {Number(metres(posts.col0 - all.col0)), Number(metres(posts.row0 - all.row0))}},
                 {"Import Scale", 1},
                 {"Height Offset", 0}}};
  if (!layout.outputs.back().rgb) {
    dialog.fields["R16 Range"] = {Number(low), Number(high)};
    dialog.fields["R16 Size"] = {size.width, size.height};
  }
  return dialog;
}

}  // namespace tsbm::cli
