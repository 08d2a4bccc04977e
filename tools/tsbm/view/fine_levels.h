// The levels of detail that are too large to hold, and are computed by windows where the page
// looks.
#pragma once

#include <list>
#include <map>

#include "view/save.h"

namespace tsbm::cli {

class FineLevels {
 public:
  /// From now on, tiles are of this save.
  void Follow(const std::shared_ptr<const Save>& save);
  /// Makes a rectangle of tiles ready. Those that the last saves could not reach cost nothing.
  void Make(int level, const Region& tiles, const OnWork& on_work);
  ViewTiles Ready() const;
  std::int64_t EditsRun() const { return edits_run_; }

 private:
  struct Cached {
    std::shared_ptr<const ViewTile> tile;
    std::vector<std::size_t> edits;  // The hashes of those that it depends on.
    bool ready = false;              // Whether it is known to suit this save.
    std::uint64_t used = 0;
  };
  /// A window as the first edits left it, from which later ones can be run again.
  struct Checkpoint {
    int every;
    Region posts;
    std::vector<Edit> edits;
    std::map<std::string, std::vector<std::uint32_t>> layers{};  // Height too.

    Status LoadTile(const TileKey& key, const Region& bounds, std::span<std::uint32_t> into) const;
  };

  World Compute(const Terrain& terrain, const Region& window, const OnWork& on_work);
  void Trim();

  std::shared_ptr<const Save> save_;
  std::size_t unchanged_ = 0;  // How many edits came before the first that the last save changed.
  std::map<ViewTileId, Cached> cache_;
  std::uint64_t clock_ = 0;
  std::int64_t edits_run_ = 0;
  std::list<Checkpoint> checkpoints_;  // Newest first.
};

}  // namespace tsbm::cli
