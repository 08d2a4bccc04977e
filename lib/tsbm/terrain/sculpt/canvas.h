// The posts that edits work on, tile by tile, and a view across several tiles.
#pragma once

#include <algorithm>
#include <vector>

#include "tsbm/terrain/shapes/grid.h"

namespace tsbm::detail {

/// Pointers are to a tile's first post, and last until Release.
class Canvas {
 public:
  struct Target {
    std::uint32_t* posts = nullptr;
    /// If set, `posts` is new memory, which the caller fills from this tile before any other use.
    const std::uint32_t* unfilled = nullptr;

    void Fill() const {
      if (unfilled != nullptr) std::copy_n(unfilled, kWorldTilePosts, posts);
    }
  };

  virtual Result<Target> Write(TileId id, const Region& posts) = 0;
  /// As the tile is now, or as it was before the edit under way.
  virtual Result<const std::uint32_t*> Read(TileId id, bool before) = 0;
  /// The number of a layer that has been named. Those that are blended run from 1.
  virtual int LayerOf(std::string_view name) = 0;
  /// Whether the tile is known to be all zeros, without fetching it.
  virtual bool IsZero(TileId) const { return false; }
  virtual void Release() {}
  virtual std::size_t Pitch() const = 0;

 protected:
  ~Canvas() = default;
};

/// Posts from several tiles. Past the edge of the world lie the edge's.
class View {
 public:
  /// Fetches the tiles under `box`, and keeps their addresses at the end of `pool`.
  static Result<View> Of(Canvas& canvas, int layer, bool before, const Region& box,
                         const Region& bounds, std::vector<const std::uint32_t*>& pool);
  void CopyRow(std::int64_t y, std::int64_t x0, std::int64_t x1, std::uint32_t* row) const;
  /// The same for a rectangle, into rows `pitch` apart.
  void Copy(const Region& posts, std::uint32_t* out, std::size_t pitch) const;

 private:
  Region box_;
  std::size_t pitch_ = 0;
  const std::vector<const std::uint32_t*>* pool_ = nullptr;
  std::size_t first_ = 0;
};

}  // namespace tsbm::detail
