#include "tsbm/terrain/shapes/outline.h"

#include <algorithm>
#include <cmath>

namespace tsbm::detail {
namespace {

// Where an edge crosses a height between those of its ends.
std::int64_t CrossingOf(WorldPoint from, WorldPoint to, std::int64_t y) {
  if (from.y_mm > to.y_mm) std::swap(from, to);
  return from.x_mm + RoundRatio(to.x_mm - from.x_mm, y - from.y_mm, to.y_mm - from.y_mm);
}

template <typename Visit>
void ForEachRing(const Edit& edit, Visit visit) {
  if (edit.parts.empty()) return visit(std::span(edit.points), edit.curve);
  for (std::span rest = edit.points; const EditPart& part : edit.parts) {
    visit(rest.first(part.points), part.curve);
    rest = rest.subspan(part.points);
  }
}

}  // namespace

Status CheckOutlines(const Edit& edit) {
  Status status;
  ForEachRing(edit, [&](std::span<const EditPoint> ring, bool curve) {
    if (ring.size() < 3) status = Meaningless("an outline needs at least three corners");
    for (std::size_t i = 0; status && i < ring.size(); ++i) {
      if (curve) status = CheckGap(ring[i].at, ring[(i + 1) % ring.size()].at);
      if (ring[i] != EditPoint{ring[i].at})
        status = Meaningless("an outline's corners have no values of their own");
    }
  });
  return status;
}

// Calls `deal` with each segment, and the first place of its outline.
template <typename Deal>
void Outline::ForEachSegment(Deal deal) const {
  ForEachRing(edit_, [&](std::span<const EditPoint> ring, bool curve) {
    Way way(curve, cell_);
    way.Start(ring, closed_);
    const std::size_t count = ring.size() + (closed_ ? 1 : 0);
    for (std::size_t i = 0; i <= count; ++i) {
      i < count ? way.Add({ring[i % ring.size()].at}) : way.Finish();
      for (const Segment& segment : way.segments) deal(segment, ring.front().at);
      way.Clear();
    }
  });
}

Outline::Outline(const Edit& edit, std::int64_t cell_mm, bool closed)
    : edit_(edit), cell_(cell_mm), closed_(closed), piece_(1024 * cell_mm) {
  if (edit.brush.warp_mm != 0)
    piece_ = std::min(piece_, warp_.emplace(edit, cell_mm).PieceLength());
  const auto include = [&](WorldPoint at) {
    least_ = {std::min(least_.x_mm, at.x_mm), std::min(least_.y_mm, at.y_mm)};
    most_ = {std::max(most_.x_mm, at.x_mm), std::max(most_.y_mm, at.y_mm)};
  };
  include(edit.points.front().at);
  ForEachSegment([&](const Segment& segment, WorldPoint first) {
    include(segment.to);
    const WorldPoint a = segment.from - first;
    const WorldPoint b = segment.to - first;
    area_ += std::abs(Real(a.x_mm) * Real(b.y_mm) - Real(a.y_mm) * Real(b.x_mm)) / 2;
  });
}

double Outline::Measure(Estimate& estimate, std::int64_t reach_mm) const {
  const Region swept = Around({}, {}, reach_mm + edit_.brush.warp_mm, cell_);
  const double width = estimate.TilesUnder(Real(swept.cols), Real(swept.cols)) /
                       estimate.TilesUnder(0, Real(swept.cols));
  double tiles = 0;
  ForEachSegment([&](const Segment& segment, WorldPoint) {
    const double share = ShareWithin(segment, estimate.bounds.Grown(swept.Right()), cell_);
    const double pieces =
        1 + (ShapeKindOf(edit_)->has_dabs ? 0 : std::max(share, 0.0) * Real(PiecesOf(segment)));
    estimate.segments += pieces;
    // Each piece is traced, and then weighed up by each tile near it.
    estimate.work += pieces * (1024 + (warp_ ? 2 * Warp::kWorkOfAMove : 0) +
                               (share < 0 ? 0 : 256 * width * width));
    if (share >= 0)
      tiles +=
          1.5 * share * Real(segment.length >> 20) / Real(cell_) / kWorldTileSide * (width + 1);
  });
  return tiles +
         (width + 1) * (width + 1) * Real(std::max<std::int64_t>(std::ssize(edit_.parts), 1));
}

// A query looks at the segments that lie level with its place.
double Outline::WorkOfAQuery() const {
  double boxes = 0;
  const WorldPoint size = most_ - least_;
  ForEachSegment([&](const Segment& segment, WorldPoint) {
    boxes += Real(std::abs(segment.to.y_mm - segment.from.y_mm) + 2 * cell_) /
             Real(size.y_mm + 2 * cell_);
  });
  return 256 + 32 * boxes;
}

void Outline::Trace(Sink* sink, std::int64_t reach_mm) {
  reach_ = reach_mm / cell_ + 1;
  edges_.clear();
  const auto move = [&](WorldPoint at) { return warp_ ? warp_->Move(at) : at; };
  WorldPoint ring{INT64_MAX, 0};
  WorldPoint start;  // Of the outline, once it has been moved.
  WorldPoint pen;
  const auto draw = [&](WorldPoint to, bool counts) {
    const WorldPoint way = to - pen;
    if (to == pen) return;
    edges_.push_back({pen, to, start.y_mm,
                      counts ? Scaled(way, std::int64_t{1} << 50, Length(way)) : WorldPoint{}});
    pen = to;
  };
  ForEachSegment([&](const Segment& segment, WorldPoint first) {
    if (std::exchange(ring, first) != first) pen = start = move(first);
    const std::int64_t pieces = PiecesOf(segment);
    const auto at = [&](std::int64_t i) {
      return segment.from + Scaled(segment.to - segment.from, i, pieces);
    };
    std::int64_t drawn = 0;
    if (sink != nullptr) {
      const bool backward = std::exchange(sink->backward, false);
      const auto stretch = [&](std::int64_t a, std::int64_t b) {
        return Bunch{Around(at(a), at(b + 1), reach_mm + edit_.brush.warp_mm + cell_, cell_)};
      };
      sink->Bisect(0, pieces, stretch, [&](std::int64_t i) {
        if (i > drawn) draw(move(at(i)), false);
        drawn = i + 1;
        draw(move(at(drawn)), true);
      });
      sink->backward = backward;
    }
    if (drawn < pieces) draw(move(segment.to), false);
  });
  std::vector<Region> boxes;
  boxes.reserve(edges_.size());
  for (const Edge& edge : edges_) boxes.push_back(Around(edge.from, edge.to, 0, cell_));
  tree_ = BoxTree(std::move(boxes));
}

// A run of edges that lies wholly to the left of the box crosses just the rows between its ends.
// `left` gets the heights of those ends, and `cross` each edge that may pass through the box.
template <typename Left, typename Cross>
void Outline::ForEachCrossing(const Region& box, Left left, Cross cross) const {
  const auto enter = [&](const Region& around, std::size_t first, std::size_t last) {
    if (around.row0 >= box.Bottom() || around.Bottom() <= box.row0 || around.col0 >= box.Right())
      return false;
    if (around.Right() > box.col0) return true;
    for (const std::int64_t y :
         {edges_[first].from.y_mm, edges_[first].ring_y, edges_[last].ring_y, edges_[last].to.y_mm})
      left(y);
    return false;
  };
  tree_.Walk(enter, [&](std::size_t i) { cross(edges_[i]); });
}

bool Outline::Contains(WorldPoint place) const {
  bool inside = false;
  ForEachCrossing(
      Around(place, place, 0, cell_), [&](std::int64_t y) { inside ^= y <= place.y_mm; },
      [&](const Edge& edge) {
        const bool spans = (edge.from.y_mm <= place.y_mm) != (edge.to.y_mm <= place.y_mm);
        inside ^= spans && CrossingOf(edge.from, edge.to, place.y_mm) <= place.x_mm;
      });
  return inside;
}

bool Outline::ComesNear(const Region& box) const {
  bool near = false;
  tree_.Walk([&, grown = box.Grown(reach_)](const Region& around, auto,
                                            auto) { return !near && around.Meets(grown); },
             [&](std::size_t) { near = true; });
  return near;
}

void Outline::FindInside(const Region& box, std::uint64_t* columns) const {
  const auto first_at = [&](std::int64_t mm, std::int64_t origin, std::int64_t count) {
    return std::clamp<std::int64_t>(-FloorDivide(-mm, cell_) - origin, 0, count);
  };
  const auto row_at = [&](std::int64_t y) { return first_at(y, box.row0, box.rows); };
  std::fill_n(columns, box.cols, 0);
  ForEachCrossing(
      box,
      [&](std::int64_t y) { columns[0] ^= row_at(y) == 64 ? 0 : ~std::uint64_t{0} << row_at(y); },
      [&](const Edge& edge) {
        const auto [top, bottom] = std::minmax({row_at(edge.from.y_mm), row_at(edge.to.y_mm)});
        for (std::int64_t row = top; row < bottom; ++row) {
          const std::int64_t col = first_at(
              CrossingOf(edge.from, edge.to, (box.row0 + row) * cell_), box.col0, box.cols);
          if (col < box.cols) columns[col] ^= std::uint64_t{1} << row;
        }
      });
  for (std::int64_t col = 1; col < box.cols; ++col) columns[col] ^= columns[col - 1];
}

}  // namespace tsbm::detail
