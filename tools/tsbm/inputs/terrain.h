// What `sculpt` replays: edits, and the ground that they start on. Everything throws Failure.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "inputs/ground.h"
#include "tsbm/base/units.h"
#include "tsbm/terrain/maps.h"
#include "tsbm/terrain/replay.h"

namespace tsbm::cli {

class Terrain {
 public:
  /// `path` is the stroke file's, for errors.
  Terrain(std::string path, EditList list, const BrushMaskRegistry& masks, Ground ground,
          Executor threads);

  const WorldSpec& Spec() const { return replay_.Spec(); }
  std::span<const Edit> Edits() const { return replay_.Edits(); }
  const Ground& Start() const { return ground_; }
  const Executor& Threads() const { return threads_; }

  const BrushMaskRegistry& Masks() const { return replay_.Masks(); }
  const Replay& Replayer() const { return replay_; }

  /// As Replay::Draft, with the heightmap's posts thinned to match.
  Terrain Draft(int every) const;
  /// 1, or for a draft, how many posts of the real terrain each of its own stands for along a side.
  int Every() const { return every_; }
  /// The posts of the real terrain, which the heightmap covers.
  const PostRegion& RealBounds() const { return real_bounds_; }

  /// For one world that starts on this ground. They must not outlive the terrain, or its move.
  WorldOptions Options() const;
  /// `progress` is called often, and may throw to stop the work.
  ReplayedWindow Window(const PostRegion& window, const Replay::Progress& progress = {},
                        const WindowExtras& extras = {}) const;
  WindowCost CostOf(const PostRegion& window, int margin) const;
  std::vector<std::size_t> EditsOf(const PostRegion& window, int margin = 0) const;

  /// For a terrain with real heights, some of which did not fit in these windows: how to change the
  /// file so that all do. It is found by replaying them under wider heights.
  std::string AdviceToFit(std::span<const PostRegion> windows) const;

 private:
  /// The same heights, in metres, under another `heights` line.
  Terrain Between(std::int64_t low_mm, std::int64_t high_mm) const;

  /// How many heights of the heightmap did not fit in a window: those too low, and those too high.
  std::pair<std::int64_t, std::int64_t> Clipped(const PostRegion& window) const;

  std::string path_;
  Replay replay_;
  Ground ground_;
  Executor threads_;
  int every_ = 1;
  PostRegion real_bounds_ = Spec().bounds;
};

/// A layer's exact posts.
std::vector<std::uint32_t> PostsOf(World& world, std::string_view layer, const PostRegion& region);

}  // namespace tsbm::cli
