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
  /// For a command that takes a heightmap alone in place of strokes. If `file` is one, it becomes
  /// the `heightmap`, and the result is empty. Otherwise the result is `file`.
  std::string StrokesIn(const std::string& file);
  bool IsBigEndian() const;
};

class Scene {
 public:
  /// With no `path`, it is the heightmap alone. What is on the `shelf` is not decoded again.
  Scene(const std::string& path, const SceneFlags& flags, int jobs, Shelf* shelf = nullptr);
  Scene(const Scene&) = delete;

  const Terrain& GetTerrain() const { return *terrain_; }
  /// The floats that stand for the lowest and highest post, in files that are read and written.
  Range Floats() const { return floats_; }
  /// Every file that was read.
  const std::set<std::string>& Files() const { return files_; }
  /// What was noted of the lines of the stroke file, or of a heightmap alone.
  const std::vector<Error>& Notes() const { return notes_; }
  /// If so, the `line` of each edit is the number of its record.
  bool IsLog() const { return strokes_ && strokes_->is_log; }

 private:
  EditList ReadStrokes(const std::string& path, const SceneFlags& flags, Shelf& shelf,
                       Ground& ground);
  WorldSpec ReadAlone(const SceneFlags& flags, Ground& ground);

  std::optional<StrokeFile> strokes_;  // Holds the masks that the terrain uses.
  BrushMaskRegistry no_masks_;
  std::optional<Terrain> terrain_;
  Range floats_;
  std::set<std::string> files_;
  std::vector<Error> notes_;
};

}  // namespace tsbm::cli
