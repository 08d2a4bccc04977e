#include "geo/shapes/clip.h"

#include <utility>

namespace tsbm::geo {
namespace {

// One side of a box.
struct Side {
  double Point::* axis;
  double limit;
  double inward;

  bool Keeps(Point point) const { return (point.*axis - limit) * inward >= 0; }
  Point Crossing(Point a, Point b) const {
    const double share = (limit - a.*axis) / (b.*axis - a.*axis);
    Point crossing{std::lerp(a.x, b.x, share), std::lerp(a.y, b.y, share)};
    crossing.*axis = limit;
    return crossing;
  }

  // Adds the stretches of a line that lie inside.
  void Cut(const Points& line, std::vector<Points>& kept) const {
    for (std::size_t i = 0; i < line.size(); ++i) {
      const bool inside = Keeps(line[i]);
      const bool was_inside = i > 0 && Keeps(line[i - 1]);
      if (inside && !was_inside) kept.emplace_back();
      if (i > 0 && inside != was_inside) kept.back().push_back(Crossing(line[i - 1], line[i]));
      if (inside) kept.back().push_back(line[i]);
    }
  }
};

std::array<Side, 4> SidesOf(const Box& box) {
  return {{{&Point::x, box.low.x, 1},
           {&Point::x, box.high.x, -1},
           {&Point::y, box.low.y, 1},
           {&Point::y, box.high.y, -1}}};
}

}  // namespace

std::vector<Points> ClipLine(const Points& line, const Box& box) {
  std::vector<Points> kept{line};
  for (const Side& side : SidesOf(box)) {
    for (const Points& stretch : std::exchange(kept, {})) side.Cut(stretch, kept);
  }
  return kept;
}

Points ClipRing(Points ring, const Box& box) {
  for (const Side& side : SidesOf(box)) {
    if (ring.empty()) break;
    if (ring.front() != ring.back()) ring.push_back(ring.front());
    std::vector<Points> stretches;
    side.Cut(std::exchange(ring, {}), stretches);
    for (const Points& stretch : stretches) ring.insert(ring.end(), stretch.begin(), stretch.end());
  }
  if (!ring.empty() && ring.front() != ring.back()) ring.push_back(ring.front());
  return ring.size() >= 4 ? ring : Points{};
}

}  // namespace tsbm::geo
