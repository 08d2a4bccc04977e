// Edits done again, aside, on just the posts that a change beneath them can reach.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "tsbm/terrain/sculpt/sculptor.h"
#include "tsbm/terrain/world/planner.h"
#include "tsbm/terrain/world/tiles.h"

namespace tsbm::detail {

/// Some posts, as a box in each tile that has any.
using Boxes = std::map<TileId, Region>;

/// Copies a box of posts, which lies in one tile, between two versions of that tile.
void CopyBox(const Region& box, const std::uint32_t* from, std::uint32_t* to);
/// Around the posts of such a box that differ between two versions.
Region BoxOfDifferences(const Region& box, const std::uint32_t* a, const std::uint32_t* b);

class Rework final : Canvas {
 public:
  /// Gives a tile as it is beneath the edits. The pointer lasts as those of Tiles do.
  using Beneath = std::function<Result<const std::uint32_t*>(TileId)>;

  /// It keeps references to the first four.
  Rework(const WorldSpec& spec, Tiles& tiles, const MaskShelf& masks, const Executor& executor,
         Beneath beneath);

  /// Adds to `reached` the posts that the pass may now leave otherwise, given those that have
  /// changed beneath it.
  void Spread(const Pass& pass, const Boxes& changed, Boxes& reached);
  /// Does the passes in order, so that the posts of `reached` come out right, or for null, all.
  Status Draw(std::span<const Pass> passes, const Boxes* reached);

  struct Drawn {
    Tiles::Spare posts;
    Region box;  ///< Around what was written.
  };
  std::map<TileId, Drawn> drawn;  ///< By the last Draw.
  Sculptor sculptor;

 private:
  Result<Target> Write(TileId id, const Region& posts) override;
  Result<const std::uint32_t*> Read(TileId id, bool before) override;
  int LayerOf(std::string_view name) override { return tiles_.LayerOf(name); }
  bool IsZero(TileId id) const override;
  void Release() override { tiles_.Release(); }
  std::size_t Pitch() const override { return kWorldTileSide; }

  const WorldSpec& spec_;
  Tiles& tiles_;
  Beneath beneath_;
};

}  // namespace tsbm::detail
