#include "terrain_set.h"

#include <algorithm>
#include <cerrno>

#include "common/io/console.h"
#include "common/output/names.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {

namespace fs = std::filesystem;

TerrainSet::TerrainSet(const Layout& layout, const WorldSpec& spec,
                       const std::set<std::string>& inputs, bool only, bool force)
    : layout_(layout),
      only_(only),
      force_(force),
      part_(layout.window == spec.bounds ? "whole" : RegionText(layout.window)),
      files_(/*make_folders=*/layout.tile_side != 0) {
  if (layout.tile_side != 0) {
    grid_ =
        fmt::format("{} {} {} {} {} {} {} {}", part_, RegionText(layout.window), layout.tile_side,
                    layout.FileSize().width, layout.from_bottom ? "up" : "down", spec.cell_mm,
                    spec.low_mm, spec.high_mm);
  }
  CheckNames(inputs);
  for (const std::string& input : inputs) {
    if (!IsStream(input)) inputs_.insert(TargetOf(input));
  }
  for (const Output& output : layout.outputs) {
    if (IsStream(output.given)) continue;
    origins_.insert(PlaceOf(output.given));
    // Its files lie below the last folder whose name is the same for them all.
    fs::path folder = fs::path(output.given).parent_path();
    int depth = 0;
    for (; folder.string().find('{') != std::string::npos; ++depth) folder = folder.parent_path();
    files_.Search(folder, depth);
  }
  files_.Supersede([this](const EarlierOutput& file) { return IsSuperseded(file); });
  files_.Stale();  // For its refusals.
}

void TerrainSet::CheckNames(const std::set<std::string>& inputs) {
  for (std::int64_t tile = 0; tile < layout_.TileCount(); ++tile) {
    for (const Output& output : layout_.outputs) {
      const std::string name = layout_.NameOf(output, tile);
      if (name != "-" && IsStream(name)) continue;
      const fs::path target = name == "-" ? fs::path(name) : TargetOf(name);
      if (!targets_.insert(target).second) {
        Failure failure = SharedOutput(name);
        if (tile != 0) failure.message += ", with something between {x} and {y}";
        throw Failure(failure);
      }
      if (name == "-") continue;
      std::error_code missing;
      if (fs::is_directory(target, missing)) throw SystemFailure("write", name, EISDIR);
      if (layout_.tile_side == 0 && !fs::is_directory(target.parent_path(), missing)) {
        throw SystemFailure("write into", Shown(target.parent_path()),
                            missing ? missing.value() : ENOTDIR);
      }
      if (force_ || !fs::exists(target, missing)) continue;
      for (const std::string& input : inputs) RefuseToOverwrite(input, name);
    }
  }
}

bool TerrainSet::IsSuperseded(const EarlierOutput& file) const {
  if (!file.entry.maker.starts_with("sculpt")) return false;
  const bool same_name = origins_.contains(file.origin);
  if (!same_name && !targets_.contains(file.path)) return false;
  const std::string& grid = file.entry.grid;
  const std::string part = grid.substr(0, grid.find(' '));
  // A tile that is named on its own, as in -o 1_0.png, is still a tile of its place.
  const bool same_window = grid.find(" " + RegionText(layout_.window) + " ") == part.size();
  const bool elsewhere = (part != part_ && !same_window) || (grid_.empty() && !same_name);
  if (!grid.empty() && elsewhere && !force_) {
    throw Failure{
        Exit::kSystem, "would-overwrite",
        fmt::format("this is a tile of {}, and would be replaced by another place; to remake some "
                    "tiles, {} and give --only X,Y; otherwise name another output, or add --force "
                    "to replace them all",
                    part == "whole" ? "the whole world" : "--region " + part,
                    part == "whole" ? "leave out --region" : "keep that region"),
        Shown(file.path)};
  }
  if (only_ && !grid.empty() && grid != grid_) {
    throw Failure{Exit::kSystem, "would-overwrite",
                  "the tiles here have another size, extent, direction, cell or heights line, so "
                  "new ones would not fit among them; leave out --only to remake them all",
                  Shown(file.path)};
  }
  return same_name && !only_ && !inputs_.contains(file.path);
}

Author TerrainSet::AuthorOf(const Output& output) const {
  Author author = MarkedAuthor(output.Maker(), force_);
  if (!IsStream(output.given)) author.origin = PlaceOf(output.given);
  author.grid = grid_;
  if (!grid_.empty() && part_ != "whole") {
    // A mark does not say what place a tile is of.
    author.recognises = [marked = author.recognises](const std::string& path) {
      if (!marked(path)) return false;
      throw WouldOverwrite(path,
                           "this tile may be of another place; to remake some tiles of the whole "
                           "world, leave out --region and give --only X,Y");
    };
  }
  return author;
}

void TerrainSet::Commit() {
  files_.Commit();
  if (files_.Removed() == 0) return;
  Note(fmt::format("removed {} of an earlier run, which this one no longer makes",
                   Count(files_.Removed(), "file")));
}

}  // namespace tsbm::cli
