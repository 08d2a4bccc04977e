#include <fmt/ranges.h>

#include <numeric>
#include <set>
#include <utility>

#include "commands.h"
#include "inputs/scene.h"
#include "outputs/terrain_report.h"
#include "outputs/terrain_set.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm::cli {
namespace {

constexpr std::int64_t kMostTiles = 1 << 18;

struct SculptFlags {
  SceneFlags scene;
  std::optional<PostRegion> region;
  int tiles = 0;
  int draft = 1;
  Overlays overlays;
  std::set<std::pair<std::int64_t, std::int64_t>> only;  // Y and then X, in the order of tiles.
  std::string output;
  std::string layer = std::string(kHeightLayer);
  std::string preview;
  std::string splat;
  std::string normals;
  std::optional<Engine> engine;
  int jobs = 1;
  bool force = false;
  bool json = false;
};

// All that can be checked before any file is read.
void CheckUsage(const SculptFlags& flags) {
  if ((flags.output + flags.preview + flags.splat + flags.normals).empty()) {
    throw UsageFailure("give --output FILE, or one of --preview, --splat and --normals");
  }
  if (flags.engine && (flags.output.empty() || Lower(flags.layer) != kHeightLayer)) {
    throw UsageFailure(
        "--for writes the heights, and the layers beside them; give -o, not --layer");
  }
  if (flags.engine && flags.draft != 1) {
    throw UsageFailure(
        "a draft is only approximate, so it is not for an engine; leave out --draft or --for");
  }
  if (flags.preview.empty() && (flags.overlays.contours_mm != 0 || flags.overlays.grid_mm != 0)) {
    throw UsageFailure("--contours and --grid are drawn on the preview; give --preview FILE");
  }
  if (!flags.only.empty() && flags.tiles == 0) {
    throw UsageFailure("--only picks tiles of a grid; give --tiles too, as when they were made");
  }
  for (const std::string* name : {&flags.output, &flags.preview, &flags.splat, &flags.normals}) {
    if (name->empty()) continue;
    RequireRoomForJson(*name, flags.json);
    if (name != &flags.output) RequirePngName(*name);
    if (name == &flags.output && !flags.engine) HeightsFormatOf(*name);
    RequireBinaryOutput(*name);
    const bool marked = name->find("{x}") != name->npos && name->find("{y}") != name->npos;
    if (flags.tiles != 0 && (flags.engine ? IsStream(*name) : !marked)) {
      throw UsageFailure(Quoted(*name) +
                         " must name each tile; put {x} and {y} in it, as in 'tiles/{x}_{y}.png'");
    }
  }
}

// --region counts real posts, also in a draft.
PostRegion WindowOf(const SculptFlags& flags, const Terrain& terrain) {
  if (!flags.region) return terrain.Spec().bounds;
  if (!terrain.RealBounds().Contains(*flags.region)) {
    throw UsageFailure(fmt::format("--region {} must lie within the world, which is {}",
                                   RegionText(*flags.region), RegionText(terrain.RealBounds())));
  }
  return DraftRegion(*flags.region, terrain.Every()).ClampedTo(terrain.Spec().bounds);
}

void CheckSize(const Layout& layout) {
  const auto [col0, row0, cols, rows] = layout.window;
  if (layout.tile_side == 0 && std::max(cols, rows) > kMaxImageSide) {
    throw InputFailure(
        {ErrorCode::kPastLimit,
         fmt::format("{}x{} is past the limit of {} a side for one file; write a "
                     "part with --region, all with --tiles, or an overview with --draft",
                     cols, rows, kMaxImageSide)});
  }
}

// The tiles to make, in order.
std::vector<std::int64_t> ChooseTiles(const SculptFlags& flags, const Layout& layout) {
  if (layout.TileCount() > kMostTiles) {
    throw InputFailure({ErrorCode::kPastLimit,
                        fmt::format("{} tiles are past the limit of {}; give larger --tiles, or a "
                                    "--region",
                                    layout.TileCount(), kMostTiles)});
  }
  std::vector<std::int64_t> tiles(flags.only.empty() ? layout.TileCount() : 0);
  std::iota(tiles.begin(), tiles.end(), 0);
  for (const auto& [y, x] : flags.only) {
    if (x >= layout.TilesAcross() || y >= layout.TilesDown()) {
      throw UsageFailure(fmt::format("--only {},{} is no tile; they run from 0,0 to {},{}", x, y,
                                     layout.TilesAcross() - 1, layout.TilesDown() - 1));
    }
    tiles.push_back(y * layout.TilesAcross() + x);
  }
  return tiles;
}

Failure NeedsHeights(std::string_view flag, const std::string& path) {
  return InputFailure(
      {ErrorCode::kBadValue,
       fmt::format("{} needs real heights; add a line like 'heights 0m 500m' at the top", flag)},
      path);
}

void AddOutputs(const SculptFlags& flags, const WorldSpec& spec, const std::string& path,
                Layout& layout) {
  const auto add = [&](Output::Kind kind, const std::string& name, int layer = 0) {
    if (!name.empty()) layout.outputs.push_back({kind, name, layout.from_bottom, layer});
  };
  const auto layers = static_cast<int>(spec.DrawnLayers().size());
  if (layout.layer != kHeightLayer && std::ranges::count(spec.layers, layout.layer) == 0) {
    throw UsageFailure(fmt::format("the strokes have no layer {}; they have height{}{}",
                                   Quoted(flags.layer), layers == 0 ? "" : ", ",
                                   fmt::join(spec.layers, ", ")));
  }
  if (!flags.normals.empty() && !spec.HasHeights()) throw NeedsHeights("--normals", path);
  if (flags.overlays.contours_mm != 0 && !spec.HasHeights()) throw NeedsHeights("--contours", path);
  if (flags.overlays.grid_mm != 0 && flags.overlays.grid_mm / 4 < spec.cell_mm) {
    throw UsageFailure(
        fmt::format("a --grid under {}, which is four pixels, would cover the picture",
                    LengthText(4 * spec.cell_mm)));
  }
  if (flags.engine && !spec.HasHeights()) throw NeedsHeights("--for", path);
  if (!flags.splat.empty() && layers == 0) {
    throw UsageFailure("--splat needs layers; paint some, with brushes that have layer=NAME");
  }
  const bool splats = !flags.splat.empty() && flags.engine != Engine::kUnreal;
  if (splats && layers > 4 && flags.splat.find("{n}") == std::string::npos) {
    throw UsageFailure(fmt::format(
        "a splat map holds four layers, and there are {}; put {{n}} in its name to write several",
        layers));
  }
  add(Output::kPreview, flags.preview);
  add(Output::kNormals, flags.normals);
  for (int first = 0; splats && first < layers; first += 4) {
    add(Output::kSplat, Replaced(flags.splat, "{n}", std::to_string(first / 4)), first);
    layout.outputs.back().given = flags.splat;
  }
  add(Output::kLayer, flags.output);
  if (flags.engine) {
    LayOutFor(*flags.engine, spec, flags.splat, layout);
  } else if (!flags.output.empty()) {
    layout.outputs.back().format = HeightsFormatOf(flags.output);
  }
}

Exit Sculpt(const SculptFlags& flags, const Operands& operands) {
  const std::string& path = OnlyOperand(operands, "a stroke file");
  CheckUsage(flags);
  const Scene scene(path, flags.scene, flags.jobs);
  const Terrain terrain = scene.GetTerrain().Draft(flags.draft);

  Layout layout{.window = WindowOf(flags, terrain),
                .tile_side = flags.tiles,
                .from_bottom = flags.scene.flip_y && !flags.engine,
                .layer = Lower(flags.layer),
                .floats = scene.Floats(),
                .overlays = flags.overlays};
  if (layout.layer != kHeightLayer) layout.floats = {};
  if (flags.engine) layout.floats = MetresOf(terrain.Spec());
  CheckSize(layout);

  WorldSpec asked = terrain.Spec();
  asked.bounds = layout.window;
  AddOutputs(flags, asked, path, layout);
  const std::vector<std::int64_t> chosen = ChooseTiles(flags, layout);
  TerrainSet files(layout, terrain.Spec(), scene.Files(), !flags.only.empty(), flags.force);
  const EditCost cost = PointOutCost(path, terrain.Edits(), asked);

  const Sculpted sculpted{path,         terrain,        layout,
                          flags.engine, cost.sure_dabs, MakeTiles(terrain, layout, chosen, files)};
  files.Commit();

  if (flags.scene.IsBigEndian() && Extension(flags.output).starts_with(".r")) {
    NoteAbout(flags.output, "written little-endian; --big-endian is only for reading");
  }
  ReportSculpted(sculpted, flags.json);
  return Exit::kDone;
}

// A bare length counts millimetres in a stroke file, which nobody means here.
Result<std::int64_t> ParseSpacing(std::string_view text) {
  if (!Lower(text).ends_with('m')) return NotA(text, "a length with its unit, such as 50m");
  return ParsePositiveLength(text);
}

Option OnlyOption(SculptFlags& flags) {
  return {"--only", "X,Y", "Remake just this tile of the grid, and leave the rest; may be repeated",
          [&flags](std::string_view text) -> Status {
            const std::size_t comma = text.find(',');
            const auto x = ParseInteger(text.substr(0, comma), 0, kMostTiles);
            const auto y = ParseInteger(text.substr(comma + 1), 0, kMostTiles);
            if (comma == text.npos || !x || !y) {
              return Error{ErrorCode::kBadValue, Quoted(text) + " is not a tile, such as 2,0"};
            }
            flags.only.emplace(*y, *x);
            return {};
          }};
}

std::vector<Option> Options(SculptFlags& flags) {
  std::vector<Option> options = {
      TextOption("-o,--output", "FILE", flags.output,
                 "16-bit .png, .pgm, .r16 or .raw, or float .exr, .tif or .r32"),
      TextOption("--layer", "NAME", flags.layer, "The layer that -o writes, in place of height"),
      TextOption("--preview", "PNG", flags.preview, "Save a shaded picture, with the layers"),
      ParsedOption("--contours", "LENGTH", flags.overlays.contours_mm, ParseSpacing,
                   "Draw contours this far apart on the preview"),
      ParsedOption("--grid", "LENGTH", flags.overlays.grid_mm, ParseSpacing,
                   "Draw a grid of this size on the preview, labelled in metres"),
      TextOption("--splat", "PNG", flags.splat,
                 "Save the layers as RGBA that sums to 255; with {n} in the name, four to a file"),
      TextOption("--normals", "PNG", flags.normals, "Save a normal map, with green up"),
      ParsedOption("--region", "COL,ROW,WxH", flags.region, ParseRegion,
                   "Compute only these posts, just as they are in the whole"),
      ParsedOption("--draft", "N", flags.draft, IntegerFrom(1, 1 << 30),
                   "Compute every Nth post, approximately, in about 1/N^2 of the time"),
      ParsedOption("--tiles", "N", flags.tiles, IntegerFrom(2, kMaxImageSide),
                   "Write tiles of N by N posts that share their edges, with {x} and {y} in each "
                   "name"),
      OnlyOption(flags),
      Flag("--flip-y", flags.scene.flip_y, "Rows run from the bottom up, in and out"),
      ParsedOption("--for", "ENGINE", flags.engine, ParseEngine,
                   "Lay the files out for unity, unreal or terrain3d, and print what to type into "
                   "its importer"),
      JobsOption(flags.jobs),
      ForceFlag(flags.force),
      JsonFlag(flags.json),
  };
  return flags.scene.Around(std::move(options));
}

}  // namespace

Command SculptCommand() {
  const auto flags = std::make_shared<SculptFlags>();
  return {
      .name = "sculpt",
      .summary = "Replay strokes or an edit log into heights and maps",
      .operands = "STROKES",
      .description =
          "Prints the hash of the new heights, which is the same on every machine. Nothing is "
          "written unless the whole file replays. A stroke file, of which tsbm-strokes(5) has the "
          "rest, looks like this:\n"
          "\n"
          "  cell 1m\n"
          "  heights -50m 550m\n"
          "  base 20m\n"
          "  brush mask=masks/hill.tsbm half-side=90m amount=60m pile=no\n"
          "  stroke spacing=30m curve=yes 100m,100m 200m,80m 320m,200m\n"
          "  brush mode=erode size=40m\n"
          "  area all\n"
          "  brush layer=rock amount=100% slope=32:\n"
          "  area all",
      .options = Options(*flags),
      .examples = {"tsbm sculpt islet.strokes --size 769x513 -o islet.png --preview shade.png",
                   "tsbm sculpt island.strokes --draft 8 --preview map.png --grid 1km",
                   "tsbm sculpt islet.strokes --size 769x513 -o islet.exr --range 0:800",
                   "tsbm sculpt islet.strokes --size 769x513 --tiles 257 -o 'tiles/{x}_{y}.r16'"},
      .run = [flags](const Operands& operands) { return Sculpt(*flags, operands); },
  };
}

}  // namespace tsbm::cli
