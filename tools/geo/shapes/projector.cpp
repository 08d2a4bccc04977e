#include "geo/shapes/projector.h"

#include "geo/shapes/clip.h"
#include "geo/shapes/geometry.h"

namespace tsbm::geo {
namespace {

std::vector<Points> Clipped(const Points& points, const Box& box, bool is_ring) {
  std::vector<Points> parts =
      is_ring ? std::vector<Points>{ClipRing(points, box)} : ClipLine(points, box);
  std::erase_if(parts, [](const Points& part) {
    const Box extent = Box::Around(part);
    return part.empty() || extent.low == extent.high;
  });
  return parts;
}

// Takes each step the short way round the globe, so that longitudes run on past the date line.
void UnwrapLongitudes(Points& points, double turn, bool is_ring) {
  double shift = 0;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const double step = points[i].x + shift - points[i - 1].x;
    // A ring may really span the whole map.
    if (!is_ring || std::abs(step) != turn) shift += Unwrapped(step, 0, turn) - step;
    points[i].x += shift;
  }
}

}  // namespace

Projector::Projector(const Crs& crs, const Frame& frame, bool swapped)
    : frame_(frame), swapped_(swapped), turn_(crs.Turn()), to_ground_(crs, frame.crs) {
  const Box kept = frame.InCrs(frame.kept);
  near_ = Transform(frame.crs, crs)(kept);
  near_ = near_.Empty() ? near_ : near_.Grown(near_.Width() / 20, near_.Height() / 20);
  for (const double pole : {turn_ / 4, -turn_ / 4}) {
    if (turn_ == 0 || !kept.Holds(to_ground_(Point{0, pole}))) continue;
    near_ = Box::Around({{-turn_ / 2, pole}, {turn_ / 2, pole > 0 ? near_.low.y : near_.high.y}});
  }
}

std::vector<Points> Projector::operator()(Points points, bool is_ring) const {
  const auto is_nowhere = [](Point point) {
    return !(std::abs(point.x) + std::abs(point.y) < 1e12);
  };
  std::erase_if(points, is_nowhere);
  for (Point& point : points) point = swapped_ ? Point{point.y, point.x} : point;
  if (turn_ != 0) UnwrapLongitudes(points, turn_, is_ring);

  // A projection fails far from its middle, so this first cuts roughly in the layer's own system.
  std::vector<Points> kept;
  const Box extent = Box::Around(points);
  for (const double shift : turn_ != 0 ? std::vector{-turn_, 0.0, turn_} : std::vector{0.0}) {
    const Box box{{near_.low.x + shift, near_.low.y}, {near_.high.x + shift, near_.high.y}};
    if (!extent.Meets(box)) continue;
    for (const Points& rough : Clipped(points, box, is_ring)) {
      // A line that is straight in one system bends in another.
      const double step = std::max(near_.Width(), near_.Height()) / 256;
      Points metres = frame_.to_metres(to_ground_(Densified(rough, step)));
      std::erase_if(metres, is_nowhere);
      for (Points& part : Clipped(metres, frame_.kept, is_ring)) kept.push_back(std::move(part));
    }
  }
  return kept;
}

bool Projector::Reaches(Box box) const {
  if (swapped_) box = box.Transposed();
  if (turn_ != 0 && box.Width() > turn_ / 2) box = box.Grown(turn_, 0);  // Over the date line.
  const double shift = Unwrapped(box.Middle().x, near_.Middle().x, turn_) - box.Middle().x;
  return near_.Meets({{box.low.x + shift, box.low.y}, {box.high.x + shift, box.high.y}});
}

}  // namespace tsbm::geo
