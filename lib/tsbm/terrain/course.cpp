#include "tsbm/terrain/detail/course.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace tsbm::detail {
namespace {

using std::int64_t;
using std::uint64_t;

WorldPoint operator+(WorldPoint a, WorldPoint b) { return {a.x_mm + b.x_mm, a.y_mm + b.y_mm}; }
WorldPoint operator-(WorldPoint a, WorldPoint b) { return {a.x_mm - b.x_mm, a.y_mm - b.y_mm}; }
int64_t Length(WorldPoint way) { return LengthOf(way.x_mm, way.y_mm); }
WorldPoint Scaled(WorldPoint way, int64_t times, int64_t over) {
  return {RoundRatio(way.x_mm, times, over), RoundRatio(way.y_mm, times, over)};
}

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

class Chance {
 public:
  enum Draw { kAcross, kDown, kMask, kDistance, kBearing, kAngle, kSize, kAmount };

  Chance(uint64_t seed, WorldPoint origin, uint64_t number)
      : key_(Mix(Mix(Mix(Mix(seed) + origin.x_mm) + origin.y_mm) + number)) {}

  // From 0 to 2^32 - 1.
  int64_t operator()(Draw draw) const { return static_cast<int64_t>(Mix(key_ + draw) >> 32); }
  // From 0 up to but not including `count`.
  int64_t Below(int64_t count, Draw draw) const {
    return static_cast<int64_t>(Multiply(count, static_cast<uint64_t>((*this)(draw)) << 32).high);
  }

 private:
  static uint64_t Mix(uint64_t z) {
    z += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  uint64_t key_;
};

Dab Jittered(const EditBrush& brush, const Chance& chance, WorldPoint centre, const Span& span,
             int64_t along) {
  Dab dab{centre, brush.shape, 0, &span, along};
  const int64_t half_side = span.Between(span.from.half_side, span.to.half_side, along);
  const int64_t strength = span.Between(span.from.strength, span.to.strength, along);
  const auto less = [&](int64_t value, int64_t share, Chance::Draw draw) {
    return share == 0 ? value : value - (value * chance.Below(share, draw) >> 16);
  };
  dab.brush.HalfSide_mm = less(half_side, brush.jitter_size, Chance::kSize);
  dab.strength = static_cast<std::uint32_t>(less(strength, brush.jitter_amount, Chance::kAmount));
  if (!brush.more_masks.empty()) {
    const int64_t pick = chance.Below(std::ssize(brush.more_masks) + 1, Chance::kMask);
    if (pick > 0) dab.brush.MaskHash = brush.more_masks[pick - 1];
  }
  if (brush.jitter_angle != 0) {
    const int64_t turn = chance.Below(2 * int64_t{brush.jitter_angle}, Chance::kAngle);
    dab.brush.MaskAngle += static_cast<std::uint32_t>(turn - brush.jitter_angle);
  }
  if (brush.jitter_position_mm != 0) {
    const int64_t distance = brush.jitter_position_mm * FloorRoot(chance(Chance::kDistance)) >> 16;
    const auto [cos, sin] = DirectionOf(static_cast<std::uint32_t>(chance(Chance::kBearing)));
    dab.centre = centre + Scaled({cos, sin}, distance, int64_t{1} << 31);
  }
  return dab;
}

// The share of the way from `a` to `b`, along one axis, that lies between two places.
struct Shares {
  double first = 0;
  double last = 1;

  void Clip(double a, double b, double low, double high) {
    if (a == b) {
      if (a < low || a > high) last = -1;
      return;
    }
    const double enter = (low - a) / (b - a);
    const double leave = (high - a) / (b - a);
    first = std::max(first, std::min(enter, leave));
    last = std::min(last, std::max(enter, leave));
  }
};

// Beside a plain dab's, as the benchmark has them.
double WorkOfAPost(const EditBrush& brush) {
  return 1.0 + (brush.cubic ? 12 : 0) + (brush.zero != 0 ? 3 : 0) + (brush.amount.ground ? 1 : 0) +
         (brush.mode == EditMode::kTerrace ? 10 : 0) + (brush.height.IsSet() ? 4 : 0) +
         (brush.slope.IsSet() ? 16 : 0);
}

}  // namespace

void Course::Start(const Edit& edit, int64_t cell_mm) {
  edit_ = &edit;
  cell_ = cell_mm;
  pen = {};
  squares_ = {};
  Clear();
}

void Course::Clear() {
  spans.clear();
  runs.clear();
}

Knot Course::KnotOf(const EditPoint& point) const {
  const EditBrush& brush = edit_->brush;
  const bool own_ground = point.amount || edit_->kind != EditKind::kStroke;
  return {point.at, point.half_side_mm.value_or(brush.shape.HalfSide_mm),
          point.strength.value_or(brush.strength), point.amount.value_or(brush.amount),
          own_ground ? point.at : edit_->points.front().at};
}

void Course::Add(const EditPoint& point) {
  if (edit_->kind == EditKind::kScatter) return;
  const Knot knot = KnotOf(point);
  const bool first = !pen.down;
  if (!first && knot.at != pen.tip.at) {
    const WorldPoint way = knot.at - pen.tip.at;
    if (pen.waiting) Bend(knot.at);
    pen.earlier = pen.moved ? pen.span.from.at : pen.tip.at;
    pen.span = {pen.tip, knot};
    pen.moved = true;
    pen.waiting = edit_->curve;
    if (!pen.waiting) {
      spans.push_back(pen.span);
      Straight(pen.tip.at, knot.at);
    }
    if (edit_->brush.follow) pen.heading = AngleOf(way.x_mm, way.y_mm);
  }
  pen.down = true;
  pen.tip = knot;
  if (edit_->kind != EditKind::kStroke) return;
  // A first dab that follows the way must wait to see it.
  if (first && !edit_->brush.follow) {
    Spot(1, pen.dabs++, false);
    pen.next_dab = edit_->spacing_mm << 20;
  }
  Rest(point.dabs);
}

void Course::Rest(std::uint32_t dabs) {
  if (dabs > 0) Spot(dabs, ~pen.rests, true);
  pen.rests += dabs;
}

void Course::Finish() {
  if (edit_->kind == EditKind::kScatter) {
    const WorldPoint size = edit_->points[1].at - edit_->points[0].at;
    const auto count = [&](int64_t side) { return (std::abs(side) - 1) / edit_->spacing_mm + 1; };
    squares_ = {0, 0, count(size.x_mm), count(size.y_mm)};
  } else if (pen.waiting) {
    Bend(pen.span.to.at);
  } else if (!pen.moved && pen.dabs == 0) {
    Spot(edit_->kind == EditKind::kStroke ? 1 : 0, 0, false);
  }
}

void Course::Spot(int64_t dabs, uint64_t number, bool resting) {
  spans.push_back({pen.tip, pen.tip});
  runs.push_back(
      {spans.size() - 1, pen.tip.at, pen.tip.at, 0, 0, pen.heading, dabs, 0, number, resting});
}

// Extends the last span.
void Course::Straight(WorldPoint from, WorldPoint to) {
  if (from == to) return;
  const WorldPoint way = to - from;
  Run run{spans.size() - 1, from, to, spans.back().length, Length(way)};
  spans.back().length += run.length;
  if (edit_->kind == EditKind::kStroke) {
    const int64_t spacing = edit_->spacing_mm << 20;
    if (edit_->brush.follow) run.heading = AngleOf(way.x_mm, way.y_mm);
    run.dabs = pen.next_dab > run.length ? 0 : (run.length - pen.next_dab) / spacing + 1;
    run.first_dab = pen.next_dab;
    run.number = pen.dabs;
    pen.dabs += run.dabs;
    pen.next_dab += run.dabs * spacing - run.length;
  }
  runs.push_back(run);
}

// Lays the waiting span as a cubic Bezier curve, in pieces that turn by under a degree.
void Course::Bend(WorldPoint later) {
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

int64_t Course::Widest(const Run& run) const {
  const Span& span = spans[run.span];
  const auto at = [&](int64_t along) {
    return span.Between(span.from.half_side, span.to.half_side, along);
  };
  return std::max(at(run.start), at(run.start + run.length));
}

WorldPoint Course::PointOn(const Run& run, int64_t along, int64_t length) {
  return along == 0 ? run.from : run.from + Scaled(run.to - run.from, along, length);
}

int64_t Course::Along(const Run& run, int64_t index) const {
  return run.resting ? 0 : run.first_dab + index * (edit_->spacing_mm << 20);
}

WorldPoint Course::Place(const Run& run, int64_t index) const {
  return PointOn(run, Along(run, index), run.length);
}

Dab Course::DabOn(const Run& run, int64_t index) const {
  const Chance chance(edit_->brush.seed, edit_->points.front().at,
                      run.number + (run.resting ? -index : index));
  Dab dab = Jittered(edit_->brush, chance, Place(run, index), spans[run.span],
                     run.start + Along(run, index));
  dab.brush.MaskAngle += run.heading;
  return dab;
}

WorldPoint Course::Corner(int64_t x, int64_t y) const {
  const WorldPoint origin = edit_->points[0].at;
  const WorldPoint size = edit_->points[1].at - origin;
  const int64_t side = edit_->spacing_mm;
  return origin +
         WorldPoint{x * (size.x_mm < 0 ? -side : side), y * (size.y_mm < 0 ? -side : side)};
}

std::optional<Dab> Course::DabIn(int64_t x, int64_t y, Span& spot) const {
  const WorldPoint origin = edit_->points[0].at;
  const WorldPoint size = edit_->points[1].at - origin;
  const int64_t side = edit_->spacing_mm;
  const Chance chance(edit_->brush.seed, Corner(x, y), 0);
  const int64_t across = x * side + chance.Below(side, Chance::kAcross);
  const int64_t down = y * side + chance.Below(side, Chance::kDown);
  if (across > std::abs(size.x_mm) || down > std::abs(size.y_mm)) return std::nullopt;
  const WorldPoint at =
      origin + WorldPoint{size.x_mm < 0 ? -across : across, size.y_mm < 0 ? -down : down};
  spot.from = KnotOf({at});
  Dab dab = Jittered(edit_->brush, chance, at, spot = {spot.from, spot.from}, 0);
  spot.from.ground_at = spot.to.ground_at = dab.centre;
  return dab;
}

Box Course::Around(WorldPoint a, WorldPoint b, int64_t half_side, bool jittered) const {
  const EditBrush& brush = edit_->brush;
  int64_t reach = half_side + 1;  // Points along a run are rounded.
  if (edit_->kind != EditKind::kPath) {
    const bool may_turn =
        brush.follow || brush.jitter_angle != 0 || brush.shape.MaskAngle << 2 != 0;
    if (brush.shape.Falloff == BrushFalloff::kNone && may_turn) reach += half_side * 27 / 64 + 1;
    if (jittered) reach += brush.jitter_position_mm;
  }
  // Rounded outward, so that the box holds the post nearest to each point.
  return {FloorDivide(std::min(a.x_mm, b.x_mm) - reach, cell_),
          FloorDivide(std::min(a.y_mm, b.y_mm) - reach, cell_),
          FloorDivide(std::max(a.x_mm, b.x_mm) + reach, cell_) + 2,
          FloorDivide(std::max(a.y_mm, b.y_mm) + reach, cell_) + 2};
}

Box Course::NearestPost(WorldPoint point) const {
  const int64_t x = FloorDivide(2 * point.x_mm + cell_, 2 * cell_);
  const int64_t y = FloorDivide(2 * point.y_mm + cell_, 2 * cell_);
  return {x, y, x + 1, y + 1};
}

void Course::AddTo(Estimate& estimate, const Box& bounds) const {
  constexpr double kPerRun = 128;
  constexpr double kPerDab = 512;
  constexpr double kPerTile = 8192;  // To fetch, copy and hash it.
  const auto real = [](int64_t value) { return static_cast<double>(value); };
  const double per_post = WorkOfAPost(edit_->brush);
  const double radius = real(SmoothingRadius(edit_->brush, cell_));
  const auto posts = [&](double side) {
    return std::min(side, real(bounds.Cols())) * std::min(side, real(bounds.Rows()));
  };
  const auto tiles_across = [](double side) { return side / kWorldTileSide + 1; };
  const double all_tiles = tiles_across(real(bounds.Cols())) * tiles_across(real(bounds.Rows()));
  // Of `dabs` of one size, that lie on at most so many tiles.
  const auto work = [&](double dabs, double side, double tiles) {
    const double means = radius == 0 ? 0 : posts(side) + (side + 2 * radius) * (side + 2 * radius);
    tiles = std::min({tiles, dabs * tiles_across(side) * tiles_across(side), all_tiles});
    estimate.tiles = std::min(estimate.tiles + tiles, all_tiles);
    return dabs * (kPerDab + posts(side) * per_post + means) + kPerTile * tiles;
  };

  if (!squares_.Empty()) {
    const int64_t half_side = edit_->brush.shape.HalfSide_mm;
    const Box box = Around(edit_->points[0].at, edit_->points[1].at, half_side);
    const Box one = Around({}, {}, half_side);
    const Box reached = box & bounds.Grown(one.x1);
    estimate.extent = estimate.extent | box;
    estimate.dabs += real(squares_.x1) * real(squares_.y1);
    if (!box.Meets(bounds)) return;
    const auto squares = [&](int64_t all, int64_t side) {
      return std::min(real(all), real(side) * real(cell_) / real(edit_->spacing_mm) + 2);
    };
    const double dabs = squares(squares_.x1, reached.Cols()) * squares(squares_.y1, reached.Rows());
    estimate.dabs_inside += dabs;
    estimate.work += work(dabs, real(Around({}, {}, half_side, false).Cols()),
                          tiles_across(real(reached.Cols())) * tiles_across(real(reached.Rows())));
  }
  double path_tiles = 0;
  for (const Run& run : runs) {
    estimate.extent = estimate.extent | Around(run.from, run.to, Widest(run));
    estimate.dabs += real(run.dabs);
    estimate.work += kPerRun;
    const Box one = Around({}, {}, Widest(run));
    const Box reached = bounds.Grown(one.x1);
    const double cell = real(cell_);
    Shares inside;
    inside.Clip(real(run.from.x_mm) / cell, real(run.to.x_mm) / cell, real(reached.x0),
                real(reached.x1));
    inside.Clip(real(run.from.y_mm) / cell, real(run.to.y_mm) / cell, real(reached.y0),
                real(reached.y1));
    if (inside.first > inside.last) continue;
    const double share = inside.last - inside.first;
    const double length = real(run.length >> 20) / cell * share;
    const double side = real(Around({}, {}, Widest(run), false).Cols());
    const double tiles = tiles_across(length + real(one.Cols())) * tiles_across(real(one.Cols()));
    if (edit_->kind == EditKind::kPath) {
      // Finding the nearest segment takes several times the work of a dab.
      estimate.work +=
          (1 + length / side) * (8 * posts(side) + work(1, side, 0)) + kPerTile * tiles;
      path_tiles += tiles;
      estimate.tiles = std::min(estimate.tiles + tiles, all_tiles);
    } else {
      const double dabs = std::min(real(run.dabs), real(run.dabs) * share + 1);
      estimate.dabs_inside += dabs;
      estimate.work += work(dabs, side, tiles);
    }
  }
  // Each tile of a path looks at every group of segments, and into those whose box it meets.
  path_tiles = std::min(path_tiles, all_tiles);
  for (std::size_t i = 0; path_tiles > 0 && i < runs.size(); ++i) {
    const Box met = (Around(runs[i].from, runs[i].to, Widest(runs[i])) & bounds).Tiles();
    estimate.work +=
        path_tiles / 8 + 32 * std::min(path_tiles, real(met.Cols()) * real(met.Rows()));
  }
}

}  // namespace tsbm::detail
