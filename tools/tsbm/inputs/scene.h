// A stroke file with its masks and its heightmap, ready to replay. Everything throws Failure.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "inputs/load_strokes.h"
#include "inputs/terrain.h"

namespace tsbm::cli {

/// The flags that say what a map starts from.
struct SceneFlags : GroundFlags {
  std::vector<std::string> mask_sources;
  std::string heightmap;
  std::optional<PostRegion> size;
  bool flip_y = false;

  /// A command's own options, with these added.
  std::vector<Option> Around(std::vector<Option> own);
  bool IsBigEndian() const;
};

class Scene {
 public:
  Scene(const std::string& path, const SceneFlags& flags, int jobs);
  Scene(const Scene&) = delete;

  const Terrain& GetTerrain() const { return *terrain_; }
  /// The floats that stand for the lowest and highest post, in files that are read and written.
  Range Floats() const { return floats_; }
  /// Every file that was read.
  const std::set<std::string>& Files() const { return files_; }

 private:
  std::optional<StrokeFile> strokes_;  // Holds the masks that the terrain uses.
  std::optional<Terrain> terrain_;
  Range floats_;
  std::set<std::string> files_;
};

}  // namespace tsbm::cli
