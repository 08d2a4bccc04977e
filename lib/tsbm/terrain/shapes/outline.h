// The outlines of a polygon: which places lie within them, and how far each post is from them.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "tsbm/terrain/shapes/box_tree.h"
#include "tsbm/terrain/shapes/noise.h"

namespace tsbm::detail {

/// For an edit whose points are the corners of a polygon.
Status CheckOutlines(const Edit& edit);

class Outline {
 public:
  static constexpr std::int32_t kFar = (1 << 24) + 1;

  /// One that is not closed has only distances.
  Outline(const Edit& edit, std::int64_t cell_mm, bool closed = true);

  /// The least and the greatest coordinates, before any warp.
  std::pair<WorldPoint, WorldPoint> Corners() const { return {least_, most_}; }
  /// The area, in posts, from above.
  double Posts() const { return area_ / Real(cell_) / Real(cell_); }
  /// Adds the work of tracing it, and returns how many tiles lie within `reach_mm` of an edge.
  double Measure(Estimate& estimate, std::int64_t reach_mm) const;
  double WorkOfAQuery() const;

  /// Comes before all that follows. With a sink, the answers hold only for the posts that it wants,
  /// and distances only up to `reach_mm`. The rest of the outline then costs nothing.
  void Trace(Sink* sink, std::int64_t reach_mm);

  bool Contains(WorldPoint place) const;
  bool ComesNear(const Region& box) const;
  /// For each column of a box in one tile, a bit for each row whose post lies within.
  void FindInside(const Region& box, std::uint64_t* columns) const;
  /// For each post of such a box, its distance from the nearest edge, with 2^24 to `unit_mm`, or
  /// kFar. The unit is at least a cell.
  void FindDistances(const Region& box, std::int64_t unit_mm, Scratch& scratch,
                     std::int32_t* distances) const;

 private:
  struct Edge {
    WorldPoint from;
    WorldPoint to;
    std::int64_t ring_y = 0;  // Where its outline starts.
    WorldPoint direction;     // In Q30, or 0 for an edge that only keeps the outline closed.
  };
  class Distances;

  template <typename Deal>
  void ForEachSegment(Deal deal) const;
  std::int64_t PiecesOf(const Segment& segment) const {
    return (segment.length >> 20) / piece_ + 1;
  }
  template <typename Left, typename Cross>
  void ForEachCrossing(const Region& box, Left left, Cross cross) const;

  const Edit& edit_;
  std::int64_t cell_;
  bool closed_;
  std::optional<Warp> warp_;
  std::int64_t piece_;
  WorldPoint least_{INT64_MAX, INT64_MAX};
  WorldPoint most_{INT64_MIN, INT64_MIN};
  double area_ = 0;
  std::int64_t reach_ = 0;  // In posts.
  std::vector<Edge> edges_;
  BoxTree tree_;
};

}  // namespace tsbm::detail
