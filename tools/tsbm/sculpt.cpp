#include <fmt/ranges.h>

#include "commands.h"
#include "io/load_strokes.h"
#include "io/terrain_files.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm::cli {
namespace {

constexpr std::int64_t kMostTiles = 1 << 18;

struct SculptFlags {
  std::vector<std::string> mask_sources;
  std::string heightmap;
  std::optional<PostRegion> size;
  std::optional<PostRegion> region;
  int tiles = 0;
  std::string output;
  std::string layer = std::string(kHeightLayer);
  std::string preview;
  std::string splat;
  std::string normals;
  bool flip_y = false;
  int jobs = 1;
  bool force = false;
  bool json = false;
  ImportFlags import;
};

Result<PostRegion> ParseWorldSize(std::string_view text) {
  const Result<Size> size = ParseSize(text);
  if (size) return PostRegion{0, 0, size->width, size->height};
  if (size.error().code != ErrorCode::kPastLimit) return size.error();
  Result<PostRegion> large = ParseRegion("0,0," + std::string(text));
  if (large || large.error().code == ErrorCode::kPastLimit) return large;
  return size.error();
}

// All that can be checked before any file is read.
void CheckUsage(const SculptFlags& flags, const std::string& strokes) {
  if (!flags.heightmap.empty() && flags.size) {
    throw UsageFailure("give either --heightmap FILE to start from, or --size WxH, and not both");
  }
  if (strokes == "-" && flags.heightmap == "-") {
    throw UsageFailure("the strokes and the heightmap cannot both come from standard input");
  }
  if ((flags.output + flags.preview + flags.splat + flags.normals).empty()) {
    throw UsageFailure("give --output FILE, or one of --preview, --splat and --normals");
  }
  for (const std::string* name : {&flags.output, &flags.preview, &flags.splat, &flags.normals}) {
    if (name->empty()) continue;
    RequireRoomForJson(*name, flags.json);
    if (name != &flags.output) RequirePngName(*name);
    if (name == &flags.output) HeightsFormatOf(*name);
    if (flags.tiles != 0 && (name->find("{x}") == name->npos || name->find("{y}") == name->npos)) {
      throw UsageFailure(Quoted(*name) +
                         " must name each tile; put {x} and {y} in it, as in 'tiles/{x}_{y}.png'");
    }
  }
}

PostRegion BoundsOf(const SculptFlags& flags, const Ground& ground, const WorldSpec& spec) {
  std::optional<PostRegion> given = flags.size;
  if (ground.heights) {
    const auto [width, height] = ground.heights->samples.Dimensions();
    given = PostRegion{0, 0, width, height};
  }
  if (spec.bounds.cols == 0) {
    if (given) return *given;
    throw UsageFailure(
        "give either --heightmap FILE to start from or --size WxH, or put a line like "
        "'bounds 0,0,1025x1025' in the strokes");
  }
  if (!given || (given->cols == spec.bounds.cols && given->rows == spec.bounds.rows)) {
    return spec.bounds;
  }
  const std::string clash = fmt::format("is {}x{}, and the strokes have 'bounds {}'", given->cols,
                                        given->rows, RegionText(spec.bounds));
  if (flags.size) {
    throw UsageFailure("--size " + clash + "; leave it out, and for a part give --region");
  }
  throw InputFailure({ErrorCode::kBadValue, "the heightmap " + clash + "; make them agree"},
                     flags.heightmap);
}

void CheckWindow(const Layout& layout, const PostRegion& bounds) {
  const auto [col0, row0, cols, rows] = layout.window;
  if (col0 < bounds.col0 || col0 + cols > bounds.col0 + bounds.cols || row0 < bounds.row0 ||
      row0 + rows > bounds.row0 + bounds.rows) {
    throw UsageFailure(fmt::format("--region {} must lie within the world, which is {}",
                                   RegionText(layout.window), RegionText(bounds)));
  }
  if (layout.tile_side == 0 && std::max(cols, rows) > kMaxImageSide) {
    throw InputFailure({ErrorCode::kPastLimit,
                        fmt::format("{}x{} is past the limit of {} a side for one file; write a "
                                    "part with --region, or all with --tiles",
                                    cols, rows, kMaxImageSide)});
  }
  if (layout.TileCount() > kMostTiles) {
    throw InputFailure({ErrorCode::kPastLimit,
                        fmt::format("{} tiles are past the limit of {}; give larger --tiles, or a "
                                    "--region",
                                    layout.TileCount(), kMostTiles)});
  }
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
    if (!name.empty()) layout.outputs.push_back({kind, name, flags.flip_y, layer});
  };
  const auto layers = static_cast<int>(spec.layers.size());
  if (layout.layer != kHeightLayer && std::ranges::count(spec.layers, layout.layer) == 0) {
    throw UsageFailure(fmt::format("the strokes have no layer {}; they have height{}{}",
                                   Quoted(flags.layer), layers == 0 ? "" : ", ",
                                   fmt::join(spec.layers, ", ")));
  }
  if (!flags.normals.empty() && !spec.HasHeights()) throw NeedsHeights("--normals", path);
  if (!flags.splat.empty() && layers == 0) {
    throw UsageFailure("--splat needs layers; paint some, with brushes that have layer=NAME");
  }
  if (!flags.splat.empty() && layers > 4 && flags.splat.find("{n}") == std::string::npos) {
    throw UsageFailure(fmt::format(
        "a splat map holds four layers, and there are {}; put {{n}} in its name to write several",
        layers));
  }
  add(Output::kPreview, flags.preview);
  add(Output::kNormals, flags.normals);
  for (int first = 0; first < layers; first += 4) {
    add(Output::kSplat, Replaced(flags.splat, "{n}", std::to_string(first / 4)), first);
  }
  // The heights go last: if they replace the input, a failed run must be safe to repeat.
  add(Output::kLayer, flags.output);
}

// Those of a scatter's last row and column may be dropped, and are not counted.
std::int64_t SureDabs(const Terrain& terrain, std::int64_t all) {
  for (const Edit& edit : terrain.Edits()) {
    if (edit.kind != EditKind::kScatter) continue;
    const std::int64_t across = std::abs(edit.points[1].at.x_mm - edit.points[0].at.x_mm);
    const std::int64_t down = std::abs(edit.points[1].at.y_mm - edit.points[0].at.y_mm);
    const std::int64_t side = edit.spacing_mm;
    all -= std::min(all, (across + side - 1) / side * ((down + side - 1) / side) -
                             across / side * (down / side));
  }
  return all;
}

void NoteSaturation(const Terrain& terrain, const Layout& layout,
                    const std::vector<TileFacts>& tiles, bool on_reading) {
  std::int64_t low = 0;
  std::int64_t high = 0;
  std::vector<PostRegion> windows;
  for (std::int64_t tile = 0; tile < std::ssize(tiles); ++tile) {
    low += tiles[tile].saturated_low;
    high += tiles[tile].saturated_high;
    if (on_reading || tiles[tile].saturated_low + tiles[tile].saturated_high > 0)
      windows.push_back(layout.PostsOfTile(tile));
  }
  const WorldSpec& spec = terrain.Spec();
  if (spec.HasHeights()) {
    if (windows.empty()) return;
    std::vector<std::string> where;
    if (on_reading) where.emplace_back("on reading the heightmap");
    if (low > 0)
      where.push_back(fmt::format("at {}, {}", LengthText(spec.low_mm), Count(low, "time")));
    if (high > 0)
      where.push_back(fmt::format("at {}, {}", LengthText(spec.high_mm), Count(high, "time")));
    Note(fmt::format("heights saturated {}; {}", fmt::join(where, ", and "),
                     terrain.AdviceToFit(windows)));
    return;
  }
  if (high > 0) {
    Note(fmt::format("heights saturated at 65535, {}; smaller amounts would keep the peaks",
                     Count(high, "time")));
  }
  if (low > 0) {
    Note(fmt::format("heights saturated at 0, {}; higher ground would keep the hollows",
                     Count(low, "time")));
  }
}

void NoteMisses(std::int64_t dabs, const WorldSpec& spec) {
  const auto corner = [&](std::int64_t col, std::int64_t row) {
    const double cell = static_cast<double>(spec.cell_mm);
    return col == 0 && row == 0
               ? "0,0"
               : fmt::format("{:.12g}m,{:.12g}m", 1e-3 * static_cast<double>(col) * cell,
                             1e-3 * static_cast<double>(row) * cell);
  };
  const auto [col0, row0, cols, rows] = spec.bounds;
  Note(fmt::format("{} touched no post; the heightmap runs from {} to {}", Count(dabs, "dab"),
                   corner(col0, row0), corner(col0 + cols - 1, row0 + rows - 1)));
}

int Units(std::uint32_t post) { return static_cast<int>((post + 32768) >> 16); }

Json TileRecord(const std::string& path, const WorldSpec& spec, const Layout& layout,
                std::int64_t tile, const TileFacts& facts, std::int64_t outside) {
  Json record = {{"path", path},
                 {"output", layout.NameOf(layout.outputs.back(), tile)},
                 {"hash", HashText(facts.hash)},
                 {"dabs", facts.dabs + outside},
                 {"width", layout.FileSize().width},
                 {"height", layout.FileSize().height},
                 {"min", Units(facts.lowest)},
                 {"max", Units(facts.highest)},
                 {"dabs_outside", outside},
                 {"saturated_low", facts.saturated_low},
                 {"saturated_high", facts.saturated_high},
                 {"exact_hash", HashText(facts.exact_hash)},
                 {"layers", spec.layers},
                 {"outputs", Json::array()},
                 {"region", RegionText(layout.PostsOfTile(tile))}};
  for (const Output& output : layout.outputs) {
    record["outputs"].push_back(layout.NameOf(output, tile));
    if (output.kind == Output::kNormals) record["green"] = output.green_down ? "down" : "up";
  }
  if (spec.HasHeights() && layout.layer == kHeightLayer) {
    record["min_m"] = spec.Metres(facts.lowest);
    record["max_m"] = spec.Metres(facts.highest);
  }
  if (layout.tile_side != 0) {
    record["x"] = tile % layout.TilesAcross();
    record["y"] = tile / layout.TilesAcross();
  }
  return record;
}

std::string TileLine(const WorldSpec& spec, const Layout& layout, std::int64_t tile,
                     const TileFacts& facts, std::int64_t outside) {
  const bool heights = layout.layer == kHeightLayer;
  const auto value = [&](std::uint32_t post) {
    if (!heights) return fmt::format("{:.0f}%", 100.0 * post / kPostMax);
    if (!spec.HasHeights()) return std::to_string(Units(post));
    return fmt::format("{:.2f}m", std::round(100 * spec.Metres(post)) / 100 + 0.0);
  };
  return fmt::format("{}  {}  {}, {}, {} {} to {}", HashText(facts.hash),
                     Printable(layout.NameOf(layout.outputs.back(), tile)),
                     SizeText(layout.FileSize()), Count(facts.dabs + outside, "dab"),
                     heights ? "heights" : Printable(layout.layer), value(facts.lowest),
                     value(facts.highest));
}

// What a map's channels mean, which its file cannot say.
std::string Legend(const Output& output, const WorldSpec& spec) {
  if (output.kind == Output::kNormals) {
    return output.green_down ? "normals with green down, as DirectX has them"
                             : "normals with green up, as OpenGL has them";
  }
  if (output.kind == Output::kWeight) return "the weights of " + spec.layers[output.layer];
  std::vector<std::string> channels;
  for (const char* channel : {"red", "green", "blue", "alpha"}) {
    const std::size_t layer = output.layer + channels.size();
    if (output.kind == Output::kSplat && layer < spec.layers.size())
      channels.push_back(fmt::format("{} in {}", spec.layers[layer], channel));
  }
  return fmt::format("{}", fmt::join(channels, ", "));
}

Exit Sculpt(const SculptFlags& flags, const Operands& operands) {
  const std::string& path = OnlyOperand(operands, "a stroke file");
  CheckUsage(flags, path);
  StrokeFile strokes(path, flags.mask_sources);
  WorldSpec& spec = strokes.list.spec;
  strokes.list.edits = Must(EditsInForce(std::move(strokes.list.edits)), path);
  if (const auto missing = strokes.FindMasksOf(strokes.list.edits)) throw Failure(*missing);

  const Settings& typed = flags.import.FromCommandLine();
  Layout layout{.tile_side = flags.tiles, .from_bottom = flags.flip_y, .layer = Lower(flags.layer)};
  layout.floats = typed.import.range.value_or(MetresOf(spec));
  Ground ground;
  if (!flags.heightmap.empty()) {
    ground = ReadGround(flags.heightmap, flags.import, spec, layout.floats);
    ground.bottom_up = flags.flip_y;
  }
  if (layout.layer != kHeightLayer) layout.floats = {};
  const bool overflows = ground.Overflows();
  spec.bounds = BoundsOf(flags, ground, spec);
  layout.window = flags.region.value_or(spec.bounds);
  CheckWindow(layout, spec.bounds);
  const Terrain terrain(path, std::move(strokes.list), strokes.masks, std::move(ground),
                        StartThreads(std::min(flags.jobs, 128)));

  WorldSpec asked = terrain.Spec();
  asked.bounds = layout.window;
  AddOutputs(flags, asked, path, layout);
  std::set<std::string> inputs = strokes.mask_files;
  inputs.insert({path, flags.heightmap});
  CheckNames(layout, inputs, operands, flags.force);
  const EditCost cost = PointOutCost(path, terrain.Edits(), asked);

  std::vector<TileFacts> tiles;
  HeldFiles files(/*spill=*/layout.tile_side != 0);
  for (Progress bar("Sculpting"); std::ssize(tiles) < layout.TileCount();) {
    const auto progress = [&](std::int64_t done, std::int64_t total) {
      bar.Update(tiles.size() * total + done, layout.TileCount() * total);
    };
    progress(0, 1);
    tiles.push_back(MakeTile(terrain, layout, std::ssize(tiles), progress, files));
  }
  files.WriteAll();

  NoteSaturation(terrain, layout, tiles, overflows);
  const bool whole = layout.TileCount() == 1 && layout.window == terrain.Spec().bounds;
  const std::int64_t outside =
      whole ? std::max<std::int64_t>(SureDabs(terrain, cost.dabs) - tiles.front().dabs, 0) : 0;
  if (outside > 0) NoteMisses(outside, asked);
  const bool big_endian =
      flags.heightmap.empty() ? typed.big_endian : flags.import.For(flags.heightmap).big_endian;
  if (big_endian && Extension(flags.output).starts_with(".r")) {
    NoteAbout(flags.output, "written little-endian; --big-endian is only for reading");
  }

  const bool piped = std::ranges::count(layout.outputs, "-", &Output::name) != 0;
  const auto say = [&](const std::string& line) { piped ? Note(line) : Print("{}\n", line); };
  for (std::int64_t tile = 0; tile < std::ssize(tiles); ++tile) {
    if (flags.json) {
      PrintJson(TileRecord(path, asked, layout, tile, tiles[tile], outside));
    } else {
      say(TileLine(asked, layout, tile, tiles[tile], outside));
    }
  }
  for (const Output& output : layout.outputs) {
    const std::string legend = Legend(output, asked);
    if (!flags.json && !legend.empty()) say(Printable(output.name + " has " + legend));
  }
  return Exit::kDone;
}

std::vector<Option> Options(SculptFlags& flags) {
  std::vector<Option> options = {
      TextOption("--heightmap", "FILE", flags.heightmap,
                 "Start from this picture or elevation file, at its own size"),
      ParsedOption("--size", "WxH", flags.size, ParseWorldSize,
                   "Or start from this many posts at the base, if the file has no bounds"),
      MasksOption(flags.mask_sources),
      TextOption("-o,--output", "FILE", flags.output,
                 "16-bit .png, .pgm, .r16 or .raw, or float .exr, .tif or .r32"),
      TextOption("--layer", "NAME", flags.layer, "The layer that -o writes, in place of height"),
      TextOption("--preview", "PNG", flags.preview, "Save a shaded picture, with the layers"),
      TextOption("--splat", "PNG", flags.splat,
                 "Save the layers as RGBA that sums to 255; with {n} in the name, four to a file"),
      TextOption("--normals", "PNG", flags.normals, "Save a normal map, with green up"),
      ParsedOption("--region", "COL,ROW,WxH", flags.region, ParseRegion,
                   "Compute only these posts, just as they are in the whole"),
      ParsedOption("--tiles", "N", flags.tiles, IntegerFrom(2, kMaxImageSide),
                   "Write tiles of N by N posts that share their edges, with {x} and {y} in each "
                   "name"),
      Flag("--flip-y", flags.flip_y, "Rows run from the bottom up, in and out"),
      JobsOption(flags.jobs),
      ForceFlag(flags.force),
      JsonFlag(flags.json),
  };
  for (Option& option : flags.import.Only(
           {"--crop", "--channel", "--range", "--raw-size", "--big-endian", "--allow"})) {
    if (option.names == "--range") {
      option.help = "The floats that stand for 0 and 65535, in and out, if they are not metres";
    }
    option.group = "Heightmap options";
    options.push_back(std::move(option));
  }
  return options;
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
          "  brush half-side=500m layer=rock mode=set amount=100% slope=32:\n"
          "  dab 256m,256m",
      .options = Options(*flags),
      .examples = {"tsbm sculpt island.strokes --size 769x513 -o island.png --preview shade.png",
                   "tsbm sculpt island.strokes --size 769x513 -o island.exr --range 0:800",
                   "tsbm sculpt island.strokes --size 769x513 --tiles 257 -o 'tiles/{x}_{y}.r16'"},
      .run = [flags](const Operands& operands) { return Sculpt(*flags, operands); },
  };
}

}  // namespace tsbm::cli
