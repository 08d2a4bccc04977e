#include "terrain_report.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/io/console.h"
#include "inputs/operands.h"
#include "outputs/probe.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

void NoteSaturation(const Terrain& terrain, const MadeTiles& made) {
  const bool on_reading = terrain.Start().Overflows();
  std::int64_t low = 0;
  std::int64_t high = 0;
  for (const TileFacts& facts : made.tiles) {
    low += facts.saturated_low;
    high += facts.saturated_high;
  }
  const WorldSpec& spec = terrain.Spec();
  if (spec.HasHeights()) {
    if (!on_reading && low + high == 0) return;
    std::vector<std::string> where;
    if (on_reading) where.emplace_back("on reading the heightmap");
    if (low > 0)
      where.push_back(fmt::format("at {}, {}", LengthText(spec.low_mm), Count(low, "time")));
    if (high > 0)
      where.push_back(fmt::format("at {}, {}", LengthText(spec.high_mm), Count(high, "time")));
    Note(fmt::format("heights saturated {}; {}", fmt::join(where, ", and "),
                     terrain.AdviceToFit(made.saturated)));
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
  const auto [col0, row0, cols, rows] = spec.bounds;
  Note(fmt::format("{} touched no post; the heightmap runs from {} to {}", Count(dabs, "dab"),
                   PlaceText(spec, col0, row0), PlaceText(spec, col0 + cols - 1, row0 + rows - 1)));
}

// Tiles that no ledger lists are not ours to remove, but an engine would import them too.
void NoteOlderTiles(const Layout& layout) {
  const Output& output = layout.outputs.back();
  for (const std::string& name : {layout.NameAt(output, layout.TilesAcross(), 0),
                                  layout.NameAt(output, 0, layout.TilesDown())}) {
    if (layout.tile_side == 0 || !NamesAFile(name)) continue;
    return NoteAbout(name, fmt::format("this and any others past the {}x{} tiles just written are "
                                       "not of this map; remove them before importing",
                                       layout.TilesAcross(), layout.TilesDown()));
  }
}

int Units(std::uint32_t post) { return static_cast<int>((post + 32768) >> 16); }

Json TileRecord(const std::string& path, const Terrain& terrain, const Layout& layout,
                std::int64_t tile, const TileFacts& facts, std::int64_t outside) {
  const WorldSpec& spec = terrain.Spec();
  const std::int64_t every = terrain.Every();
  const auto [col0, row0, cols, rows] = layout.PostsOfTile(tile);
  const PostRegion real{col0 * every, row0 * every, (cols - 1) * every + 1, (rows - 1) * every + 1};

  Json record = {{"path", path},
                 {"output", layout.NameOf(layout.outputs.back(), tile)},
                 {"hash", HashText(facts.hash)},
                 {"dabs", facts.dabs + outside},
                 {"width", layout.FileSize(tile).width},
                 {"height", layout.FileSize(tile).height},
                 {"min", Units(facts.lowest)},
                 {"max", Units(facts.highest)},
                 {"dabs_outside", outside},
                 {"saturated_low", facts.saturated_low},
                 {"saturated_high", facts.saturated_high},
                 {"exact_hash", HashText(facts.exact_hash)},
                 {"layers", spec.layers},
                 {"outputs", Json::array()},
                 {"region", RegionText(real)},
                 {"paths", Json::array()}};
  for (const auto& [line, length_m, grade, cut_m, fill_m] : facts.paths) {
    record["paths"].push_back({{"line", line},
                               {"length_m", length_m},
                               {"grade", grade},
                               {"cut_m", cut_m},
                               {"fill_m", fill_m}});
  }
  for (const Output& output : layout.outputs) {
    record["outputs"].push_back(layout.NameOf(output, tile));
    if (output.kind == Output::kNormals) record["green"] = output.green_down ? "down" : "up";
  }
  if (spec.HasHeights() && layout.layer == kHeightLayer) {
    record["min_m"] = spec.Metres(facts.lowest);
    record["max_m"] = spec.Metres(facts.highest);
  }
  if (every != 1) record["draft"] = every;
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
                     SizeText(layout.FileSize(tile)), Count(facts.dabs + outside, "dab"),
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
  if (output.kind == Output::kControl) {
    return fmt::format("texture ids from 0: {}", fmt::join(spec.DrawnLayers(), ", "));
  }
  std::vector<std::string> channels;
  for (const char* channel : {"red", "green", "blue", "alpha"}) {
    const std::size_t layer = output.layer + channels.size();
    if (output.kind == Output::kSplat && layer < spec.DrawnLayers().size())
      channels.push_back(fmt::format("{} in {}", spec.layers[layer], channel));
  }
  return fmt::format("{}", fmt::join(channels, ", "));
}

std::string FieldText(const Json& value) {
  if (value.is_boolean()) return value.get<bool>() ? "on" : "off";
  if (!value.is_array()) return value.is_string() ? value.get<std::string>() : value.dump();
  std::string text;
  for (const Json& part : value) text += (text.empty() ? "" : ", ") + part.dump();
  return text;
}

// The first tile's, and then for each other, the fields that differ.
std::vector<std::string> DialogLines(const Sculpted& sculpted) {
  const Layout& layout = sculpted.layout;
  const auto dialog = [&](std::int64_t tile) {
    return DialogFor(*sculpted.engine, sculpted.terrain.Spec(), layout, tile);
  };
  const std::int64_t first_tile = sculpted.made.tiles.front().tile;
  const Dialog first = dialog(first_tile);
  std::vector<std::string> lines = {"In " + first.title + ":"};
  for (const TileFacts& facts : sculpted.made.tiles) {
    const std::int64_t tile = facts.tile;
    const Json fields = dialog(tile).fields;
    for (const auto& field : fields.items()) {
      if (tile != first_tile && field.value() == first.fields[field.key()]) continue;
      lines.push_back(fmt::format("  {:<23} {}", field.key(), FieldText(field.value())));
      if (tile != first_tile) lines.back() += "  for " + layout.NameOf(layout.outputs.back(), tile);
    }
  }
  return lines;
}

}  // namespace

void ReportSculpted(const Sculpted& sculpted, bool json) {
  const auto& [path, terrain, layout, engine, all_dabs, made] = sculpted;
  const std::vector<TileFacts>& tiles = made.tiles;
  const WorldSpec& spec = terrain.Spec();
  NoteSaturation(terrain, made);
  NoteOlderTiles(layout);
  const bool whole =
      layout.TileCount() == 1 && layout.window == spec.bounds && terrain.Every() == 1;
  const std::int64_t outside = whole ? std::max<std::int64_t>(all_dabs - tiles.front().dabs, 0) : 0;
  if (outside > 0) NoteMisses(outside, spec);

  const bool piped = std::ranges::count(layout.outputs, "-", &Output::name) != 0;
  const auto say = [piped](const std::string& line) { piped ? Note(line) : Print("{}\n", line); };
  for (const TileFacts& facts : tiles) {
    const std::int64_t tile = facts.tile;
    if (!json) {
      say(TileLine(spec, layout, tile, facts, outside) +
          (terrain.Every() == 1
               ? ""
               : fmt::format(", a draft with a cell of {}", LengthText(spec.cell_mm))));
      continue;
    }
    Json record = TileRecord(path, terrain, layout, tile, facts, outside);
    if (engine) record["import"] = DialogFor(*engine, spec, layout, tile).fields;
    PrintJson(std::move(record));
  }
  if (json) return;
  std::set<std::pair<std::int64_t, std::string>>
      paths;  // Each tile that a path crosses reports all of it.
  for (const TileFacts& facts : tiles) {
    for (const auto& [line, length_m, grade, cut_m, fill_m] : facts.paths) {
      paths.emplace(
          line,
          fmt::format(
              "a path of {:.0f}m, with up to {:.1f}% of grade, {:.1f}m of cut and {:.1f}m of fill",
              length_m, 100 * grade, cut_m, fill_m));
    }
  }
  for (const auto& [line, text] : paths) say(fmt::format("{}:{}  {}", Printable(path), line, text));
  for (const Output& output : layout.outputs) {
    const std::string legend = Legend(output, spec);
    if (!legend.empty()) say(Printable(output.name + " has " + legend));
  }
  if (!engine) return;
  for (const std::string& line : DialogLines(sculpted)) say(Printable(line));
}

}  // namespace tsbm::cli
