#include "engines.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>
#include <vector>

#include "common/io/console.h"
#include "common/io/system.h"
#include "engines/importers.h"
#include "inputs/operands.h"
#include "inputs/options.h"
#include "tsbm/base/text.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

// The name without its extension, or its marks and what leads up to them.
std::string StemOf(const std::string& name) {
  std::string stem = TextOf(fs::path(name).replace_extension());
  for (const char* mark : {"{x}", "{y}", "{n}"}) {
    for (const char* lead : {"_x", "_y", "_z", "_X", "_Y", "_Z", "_", "-", ""}) {
      stem = Replaced(stem, std::string(lead).append(mark), "");
    }
  }
  // The root stays as it is, since it may be the two slashes before a server's name.
  const fs::path below = fs::path(stem).relative_path();
  const fs::path path = below.lexically_normal();
  return stem.substr(0, stem.size() - TextOf(below).size()) +
         TextOf(path.has_filename() ? path : path / "terrain");
}

// Returns the extension of the heights. The engine prefers the first of
// `taken`. A stream gets that format, and so do tiles, which are renamed anyway.
std::string ChooseFormat(std::string_view engine, const std::vector<std::string>& taken,
                         const Layout& layout) {
  const Output& heights = layout.outputs.back();
  std::string extension = Extension(heights.name);
  if (std::ranges::count(taken, extension) != 0) return extension;
  if (layout.tile_side != 0 || IsStream(heights.name)) {
    return taken.front();
  }
  if (extension == ".r16" || extension == ".raw") {  // One format, which every engine reads.
    NoteAbout(heights.name, fmt::format("the file dialog of {} lists this format as {}", engine,
                                        extension == ".raw" ? ".r16" : ".raw"));
  } else {
    throw UsageFailure(fmt::format("{} does not import heights from {}; end its name in {}", engine,
                                   Quoted(heights.name), taken.front()));
  }
  return extension;
}

}  // namespace

Json DialogNumber(double value) {
  const double rounded = std::round(value * 1e5) / 1e5;
  return rounded == std::round(rounded) ? Json(std::llround(rounded)) : Json(rounded);
}

double CellsInMetres(const WorldSpec& spec, std::int64_t cells) {
  return 1e-3 * static_cast<double>(cells) * static_cast<double>(spec.cell_mm);
}

std::string RegionWithin(const Layout& layout, std::int64_t side) {
  const auto [col0, row0, cols, rows] = layout.window;
  return "--region " + RegionText({col0, row0, std::min(cols, side), std::min(rows, side)});
}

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
  const bool has_place = !IsStream(heights);  // For files beside it.
  const auto layers = static_cast<int>(has_place || !splat.empty() ? spec.DrawnLayers().size() : 0);
  const auto add = [&](Output::Kind kind, const std::string& given, const std::string& ending,
                       int layer) {
    outputs.insert(outputs.end() - 1,
                   {.kind = kind,
                    .name = StemOf(given) + ending,
                    .layer = layer,
                    .format = kind == Output::kControl ? PlaneFormat::kExr : PlaneFormat::kPng,
                    .given = given});
  };
  std::string extension;
  if (engine == Engine::kUnity) {
    extension = ChooseFormat("Unity", {".raw"}, layout);
    FitToUnity(spec, layout);
    for (int first = 0; splat.empty() && first < layers; first += 4) {
      add(Output::kSplat, heights, fmt::format("_splat{}.png", first / 4), first);
    }
  } else if (engine == Engine::kUnreal) {
    extension = ChooseFormat("Unreal", {".png", ".r16"}, layout);
    FitToUnreal(layout);
    if (IsStream(splat))
      throw UsageFailure("Unreal takes a file for each layer; give --splat FILE");
    for (int layer = 0; layer < layers; ++layer) {
      add(Output::kWeight, splat.empty() ? heights : splat,
          fmt::format("_{}.png", spec.layers[layer]), layer);
    }
  } else {
    extension = ChooseFormat("Terrain3D", {".exr", ".r16", ".raw"}, layout);
    FitToTerrain3d(spec, layout);
    outputs.back().rgb = extension == ".exr";
    if (layers > 0 && has_place) add(Output::kControl, heights, "_control.exr", 0);
  }
  outputs.back().format = HeightsFormatOf("heights" + extension);
  if (const Size posts = SizeOf(layout.window);
      layout.tile_side == 0 && posts != layout.FileSize()) {
    Note(fmt::format(
        "{} is padded to {}, a size that the engine takes, by repeating its {} and "
        "right edges",
        SizeText(posts), SizeText(layout.FileSize()), layout.from_bottom ? "top" : "bottom"));
  }

  for (Output& output : outputs) {
    output.green_down = engine == Engine::kUnreal;
    if (layout.tile_side == 0) continue;
    output.name = StemOf(output.name) + (engine == Engine::kUnreal ? "_x{x}_y{y}" : "_{x}_{y}") +
                  (output.kind == Output::kLayer ? extension : Extension(output.name));
  }
}

Dialog DialogFor(Engine engine, const WorldSpec& spec, const Layout& layout, std::int64_t tile) {
  if (engine == Engine::kUnity) return UnityDialog(spec, layout, tile);
  if (engine == Engine::kUnreal) return UnrealDialog(spec, layout);
  return Terrain3dDialog(spec, layout, tile);
}

}  // namespace tsbm::cli
