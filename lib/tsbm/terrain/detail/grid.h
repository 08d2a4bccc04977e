// Boxes of posts, the tiles that they fall on, and the posts that someone wants.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "tsbm/terrain/world.h"

namespace tsbm::detail {

inline constexpr int kTileBits = 6;
static_assert(kWorldTileSide == 1 << kTileBits);

/// From (x0, y0) up to but not including (x1, y1).
struct Box {
  std::int64_t x0 = 0;
  std::int64_t y0 = 0;
  std::int64_t x1 = 0;
  std::int64_t y1 = 0;

  template <typename Rect>
  static Box Of(const Rect& rect) {
    return {rect.col0, rect.row0, rect.col0 + rect.cols, rect.row0 + rect.rows};
  }
  PostRegion AsRegion() const {
    return Empty() ? PostRegion{} : PostRegion{x0, y0, Cols(), Rows()};
  }

  bool Empty() const { return x0 >= x1 || y0 >= y1; }
  std::int64_t Cols() const { return x1 - x0; }
  std::int64_t Rows() const { return y1 - y0; }
  bool Contains(const Box& b) const { return x0 <= b.x0 && y0 <= b.y0 && b.x1 <= x1 && b.y1 <= y1; }
  bool Meets(const Box& b) const { return !(*this & b).Empty(); }
  Box Grown(std::int64_t by) const { return {x0 - by, y0 - by, x1 + by, y1 + by}; }

  /// The posts of `bounds` that are nearest to ours.
  Box ClampedTo(const Box& bounds) const {
    return {std::clamp(x0, bounds.x0, bounds.x1 - 1), std::clamp(y0, bounds.y0, bounds.y1 - 1),
            std::clamp(x1, bounds.x0 + 1, bounds.x1), std::clamp(y1, bounds.y0 + 1, bounds.y1)};
  }
  /// The numbers of the tiles that hold our posts.
  Box Tiles() const {
    if (Empty()) return {};
    return {x0 >> kTileBits, y0 >> kTileBits, ((x1 - 1) >> kTileBits) + 1,
            ((y1 - 1) >> kTileBits) + 1};
  }

  friend Box operator&(const Box& a, const Box& b) {
    return {(std::max)(a.x0, b.x0), (std::max)(a.y0, b.y0), (std::min)(a.x1, b.x1),
            (std::min)(a.y1, b.y1)};
  }
  /// The least box around both.
  friend Box operator|(const Box& a, const Box& b) {
    if (a.Empty() || b.Empty()) return a.Empty() ? b : a;
    return {(std::min)(a.x0, b.x0), (std::min)(a.y0, b.y0), (std::max)(a.x1, b.x1),
            (std::max)(a.y1, b.y1)};
  }
};

struct TileId {
  int layer = 0;  ///< Height is 0.
  std::int64_t y = 0;
  std::int64_t x = 0;

  Box Posts() const {
    return {x * kWorldTileSide, y * kWorldTileSide, (x + 1) * kWorldTileSide,
            (y + 1) * kWorldTileSide};
  }
  friend auto operator<=>(const TileId&, const TileId&) = default;
};

/// Where a post lies in its tile.
inline std::size_t OffsetInTile(std::int64_t x, std::int64_t y, std::size_t pitch) {
  return static_cast<std::size_t>(y & (kWorldTileSide - 1)) * pitch +
         static_cast<std::size_t>(x & (kWorldTileSide - 1));
}

// Here and below, a visitor returns whether to go on, and a walk whether it came to its end.

template <typename Visit>
bool ForEachTile(int layer, const Box& posts, Visit visit) {
  const Box tiles = posts.Tiles();
  for (std::int64_t y = tiles.y0; y < tiles.y1; ++y) {
    for (std::int64_t x = tiles.x0; x < tiles.x1; ++x) {
      if (!visit(TileId{layer, y, x})) return false;
    }
  }
  return true;
}

/// The same over only the tiles that `map` has, in time that does not grow with the box.
template <typename Map, typename Visit>
bool ForEachEntry(Map& map, int layer, const Box& posts, Visit visit) {
  const Box tiles = posts.Tiles();
  const TileId end{layer, tiles.y1, INT64_MIN};
  for (auto at = map.lower_bound({layer, tiles.y0, tiles.x0});
       at != map.end() && at->first < end;) {
    const TileId id = at->first;
    if (id.x < tiles.x0 || id.x >= tiles.x1) {
      at = map.lower_bound({layer, id.x < tiles.x0 ? id.y : id.y + 1, tiles.x0});
    } else if (!visit(id, (at++)->second)) {
      return false;
    }
  }
  return true;
}

/// The posts that must come out right: a window on every layer, and those that it will come to
/// depend on, as a box in each tile. It grows as edits are planned from last to first, and shrinks
/// again as they are carried out.
class Wanted {
 public:
  Wanted(const Box& world, const Box& inside) : bounds(world), window(inside), hull_(inside) {}

  const Box bounds;
  const Box window;

  /// Around all that has ever been wanted.
  const Box& Hull() const { return hull_; }

  /// Visits each wanted part of `box`, within one tile, once.
  template <typename Visit>
  bool ForEachPart(int layer, const Box& box, Visit visit) const {
    const auto part = [&](TileId id, const Box& wanted) {
      return !wanted.Meets(box) || visit(id, wanted & box);
    };
    if (!hull_.Meets(box)) return true;
    return ForEachTile(layer, box & window,
                       [&](TileId id) {
                         const bool grown = !window.Contains(id.Posts()) && extra_.contains(id);
                         return grown || part(id, id.Posts() & window);
                       }) &&
           ForEachEntry(extra_, layer, box, part);
  }

  bool Meets(int layer, const Box& box) const {
    return !ForEachPart(layer, box, [](TileId, const Box&) { return false; });
  }

  /// Stages count down from one call to the next.
  void Add(int layer, const Box& posts, std::size_t stage) {
    const Box box = posts.ClampedTo(bounds);
    if (window.Contains(box)) return;
    hull_ = hull_ | box;
    ForEachTile(layer, box, [&](TileId id) {
      const Box part = box & id.Posts();
      if (window.Contains(part)) return true;
      Box& wanted = extra_.try_emplace(id, id.Posts() & window).first->second;
      if (wanted.Contains(part)) return true;
      growth_.push_back({stage, &wanted, wanted});
      wanted = wanted | part;
      return true;
    });
  }

  /// Takes back what was added at this stage and below.
  void Shrink(std::size_t stage) {
    for (; !growth_.empty() && growth_.back().stage <= stage; growth_.pop_back()) {
      *growth_.back().wanted = growth_.back().before;
    }
  }

 private:
  struct Growth {
    std::size_t stage;
    Box* wanted;
    Box before;
  };

  Box hull_;
  std::map<TileId, Box> extra_;
  std::vector<Growth> growth_;
};

/// The posts that edits work on. Pointers are to a tile's first post, and last until Release.
class Canvas {
 public:
  struct Target {
    std::uint32_t* posts = nullptr;
    /// If set, `posts` is new memory, which the caller fills from this tile before any other use.
    const std::uint32_t* unfilled = nullptr;
  };

  virtual Result<Target> Write(TileId id, const Box& posts) = 0;
  /// As the tile is now, or as it was before the edit under way.
  virtual Result<const std::uint32_t*> Read(TileId id, bool before) = 0;
  virtual void Release() {}
  virtual std::size_t Pitch() const = 0;

 protected:
  ~Canvas() = default;
};

}  // namespace tsbm::detail
