// The stroke file as it was at one save, with its levels of detail.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/io/json.h"
#include "inputs/scene.h"
#include "view/tiles/tile.h"

namespace tsbm::cli {

/// Called often during long work, with how much is done and the line at work, or 0. It throws to
/// cancel.
using OnWork = std::function<void(double share, std::int64_t line)>;

/// It never changes, so any thread may read it.
struct Save {
  /// Throws Failure. With no `path`, it is the heightmap alone.
  Save(const std::string& path, const SceneFlags& flags, int jobs, Shelf& shelf);

  const Terrain& Exact() const { return scene.GetTerrain(); }
  Terrain At(int level) const;
  /// Whether the two start from the same posts, and differ at most in their edits, zones and sea.
  bool StartsAs(const Save& other) const;
  /// All that the page needs to know besides tiles.
  Json Describe() const;

  Scene scene;
  Look look;
  std::vector<std::string> lines;  ///< Of the stroke file. A log has none.
  /// The cell and bounds of each level. The last is the quick draft, if there is need of one.
  std::vector<WorldSpec> levels;
  int whole = 0;  ///< The finest level that is held whole. Finer ones are made by windows.
};

/// The lines of a text file, or none if it cannot be read as one.
std::vector<std::string> LinesOfFile(const std::string& path);
/// A line by its number from 1, cut short if it is long. Empty if there is none.
std::string LineText(const std::vector<std::string>& lines, std::int64_t number);
/// How many edits the two lists begin with in common.
std::size_t CommonEdits(std::span<const Edit> a, std::span<const Edit> b);

}  // namespace tsbm::cli
