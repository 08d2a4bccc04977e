#include "tsbm/terrain/shapes/way.h"

#include "tsbm/terrain/edit/checks.h"

namespace tsbm::detail {
namespace {

using std::int64_t;

// From a point of a curve to its control point. It lies along the mean of the directions in and
// out, so it never points backward; and it is shortened next to a short span, so as not to bulge.
WorldPoint Handle(WorldPoint in, WorldPoint out, int64_t own_length) {
  const auto unit = [](WorldPoint way) { return Scaled(way, int64_t{1} << 50, Length(way)); };
  WorldPoint mean = unit(in) + unit(out);
  if (Length(mean) < int64_t{1} << 34) mean = {-unit(in).y_mm, unit(in).x_mm};  // A turn about.
  const int64_t shorter = std::min(Length(in), Length(out));
  const int64_t reach = FloorRootOfProduct(own_length >> 10, shorter >> 10);
  return Scaled(mean, reach << 10, 3 * Length(mean));
}

}  // namespace

void Way::Start(std::span<const EditPoint> points, bool closed) {
  Clear();
  pen = {};
  for (const EditPoint& point : points.first(closed ? points.size() : 0)) {
    if (point.at == points.front().at) continue;
    pen.second = pen.second.value_or(point.at);
    pen.last = point.at;
  }
}

void Way::Add(const Knot& knot) {
  if (pen.down && knot.at != pen.tip.at) {
    if (pen.waiting) Bend(knot.at);
    pen.earlier = pen.moved ? pen.span.from.at : pen.last.value_or(pen.tip.at);
    pen.span = {pen.tip, knot};
    pen.moved = true;
    pen.waiting = curve_;
    if (!pen.waiting) {
      spans.push_back(pen.span);
      Straight(pen.tip.at, knot.at);
    }
  }
  pen.down = true;
  pen.tip = knot;
}

void Way::Finish() {
  if (pen.waiting) Bend(pen.second.value_or(pen.span.to.at));
}

void Way::AddSpot() {
  spans.push_back({pen.tip, pen.tip});
  segments.push_back({spans.size() - 1, pen.tip.at, pen.tip.at});
}

void Way::Clear() {
  spans.clear();
  segments.clear();
}

// Extends the last span.
void Way::Straight(WorldPoint from, WorldPoint to) {
  if (from == to) return;
  segments.push_back({spans.size() - 1, from, to, spans.back().length, Length(to - from)});
  spans.back().length += segments.back().length;
}

// Lays the waiting span as a cubic Bezier curve, in pieces that turn by under a degree.
void Way::Bend(WorldPoint later) {
  const WorldPoint from = pen.span.from.at;
  const WorldPoint to = pen.span.to.at;
  const WorldPoint way = to - from;
  const int64_t length = Length(way);
  const bool opens = pen.earlier == from;
  const bool closes = later == to;
  spans.push_back(pen.span);
  if (opens && closes) return Straight(from, to);

  // At an end of the curve, it straightens out.
  WorldPoint first = opens ? WorldPoint{} : Handle(from - pen.earlier, way, length);
  WorldPoint second = closes ? way : way - Handle(way, later - to, length);
  if (opens) first = Scaled(second, 1, 2);
  if (closes) second = Scaled(first + way, 1, 2);

  const int64_t bend = Length(second - first - first) + Length(way + first - second - second);
  const int64_t n = 1 + std::min({bend * 256 / length,
                                  (length >> 20) / std::max<int64_t>(cell_, 32), int64_t{511}});
  WorldPoint last = from;
  for (int64_t i = 1; i <= n; ++i) {
    const auto axis = [&](int64_t WorldPoint::* a) {
      return 3 * i * (n - i) * ((n - i) * first.*a + i * second.*a) + i * i * i * way.*a;
    };
    const WorldPoint next =
        from + Scaled({axis(&WorldPoint::x_mm), axis(&WorldPoint::y_mm)}, 1, n * n * n);
    Straight(last, next);
    last = next;
  }
}

Status GradeEvenly(Edit& edit, int64_t cell_mm) {
  std::vector<EditPoint>& points = edit.points;
  Way way(edit.curve, cell_mm);
  // A closed way ends on its first point, whose amount is then the last.
  way.Start(points, edit.closed);
  if (edit.closed) points.push_back(points.front());
  for (const EditPoint& point : points) {
    way.Add(Knot::Of(point, edit.brush));
    way.segments.clear();
  }
  way.Finish();
  std::vector<int64_t> along(points.size());
  for (std::size_t i = 1, span = 0; i < points.size(); ++i) {
    const bool moves = points[i].at != points[i - 1].at;
    along[i] = along[i - 1] + (moves ? way.spans[span++].length >> 20 : 0);
  }
  for (std::size_t from = 0, to = 1; to < points.size(); ++to) {
    if (!points[to].amount && to + 1 < points.size()) continue;
    const EditAmount a = points[from].amount.value_or(edit.brush.amount);
    const EditAmount b = points[to].amount.value_or(edit.brush.amount);
    if (to > from + 1 && (a.ground || b.ground)) {
      return Misworded("grade=even needs levels to run between; give one, such as 96m, for ground");
    }
    const Span whole{.length = along[to] - along[from]};
    for (std::size_t i = from + 1; i < to; ++i) {
      points[i].amount = {Height::Exact(whole.Between(a.value, b.value, along[i] - along[from]))};
    }
    from = to;
  }
  if (edit.closed) points.pop_back();
  return {};
}

}  // namespace tsbm::detail
