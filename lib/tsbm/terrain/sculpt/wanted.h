#pragma once

#include <map>
#include <vector>

#include "tsbm/terrain/shapes/grid.h"

namespace tsbm::detail {

/// The posts that must come out right: a window on every layer, and those that it will come to
/// depend on, as a box in each tile. It grows as edits are planned from last to first, and shrinks
/// again as they are carried out.
class Wanted {
 public:
  /// The `blended` layers depend on one another, so a post is wanted on all of them or on none.
  Wanted(const Region& world, const Region& inside, int blended = 0)
      : bounds(world), window(inside), blended_(blended), hull_(inside) {}

  const Region bounds;
  const Region window;

  /// Around all that has ever been wanted.
  const Region& Hull() const { return hull_; }

  /// How many tiles have ever had a wanted post outside the window.
  std::size_t ExtraTiles() const { return extra_.size(); }

  /// Visits each wanted part of `box`, within one tile, once.
  template <typename Visit>
  bool ForEachPart(int own_layer, const Region& box, Visit visit) const {
    const int layer = KeptUnder(own_layer);
    const auto part = [&](TileId id, const Region& wanted) {
      return !wanted.Meets(box) || visit(TileId{own_layer, id.y, id.x}, wanted & box);
    };
    if (!hull_.Meets(box)) return true;
    return ForEachTile(layer, box & window,
                       [&](TileId id) {
                         const bool grown = !window.Contains(id.Posts()) && extra_.contains(id);
                         return grown || part(id, id.Posts() & window);
                       }) &&
           ForEachEntry(extra_, layer, box, part);
  }

  bool Meets(int layer, const Region& box) const {
    return !ForEachPart(layer, box, [](TileId, const Region&) { return false; });
  }

  /// Boxes that hold just the wanted posts of `box`. They are few, and some may overlap.
  void FindParts(int layer, const Region& box, std::vector<Region>& parts) const {
    parts.assign(box.Meets(window) ? 1 : 0, box & window);
    // Makes the last two one, if they lie side by side or one above the other.
    const auto join = [&parts] {
      if (parts.size() < 2) return;
      const Region b = parts.back();
      Region& a = parts[parts.size() - 2];
      if (a != Region::Between(a.col0, b.row0, b.col0, b.Bottom()) &&
          a != Region::Between(b.col0, a.row0, b.Right(), b.row0))
        return;
      a = a | b;
      parts.pop_back();
    };
    ForEachEntry(extra_, KeptUnder(layer), box, [&](TileId, const Region& wanted) {
      const Region part = wanted & box;
      if (part.Empty() || window.Contains(part)) return true;
      if (!parts.empty() && part.row0 >= parts.back().Bottom()) join();
      parts.push_back(part);
      join();
      return true;
    });
    join();
  }

  /// How many posts of `box` are wanted.
  double PostsIn(int layer, const Region& box) const {
    const auto count = [](const Region& posts) {
      return static_cast<double>(posts.cols) * static_cast<double>(posts.rows);
    };
    double posts = count(box & window);
    ForEachEntry(extra_, KeptUnder(layer), box, [&](TileId, const Region& wanted) {
      posts += count(wanted & box) - count(wanted & box & window);
      return true;
    });
    return posts;
  }

  /// Stages count down from one call to the next.
  void Add(int layer, const Region& posts, std::size_t stage) {
    const Region box = posts.ClampedTo(bounds);
    if (window.Contains(box)) return;
    hull_ = hull_ | box;
    ForEachTile(KeptUnder(layer), box, [&](TileId id) {
      const Region part = box & id.Posts();
      if (window.Contains(part)) return true;
      Region& wanted = extra_.try_emplace(id, id.Posts() & window).first->second;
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
    Region* wanted;
    Region before;
  };

  int KeptUnder(int layer) const { return layer >= 1 && layer <= blended_ ? 1 : layer; }

  int blended_;
  Region hull_;
  std::map<TileId, Region> extra_;
  std::vector<Growth> growth_;
};

}  // namespace tsbm::detail
