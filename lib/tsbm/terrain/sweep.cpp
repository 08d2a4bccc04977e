// A path's weights. Each segment offers itself to the posts beside it and in the wedge at its end,
// and a post keeps the offer with the least r. Doubles only narrow down which posts are asked.
#include <algorithm>
#include <cmath>

#include "tsbm/terrain/detail/posts.h"

namespace tsbm::detail {
namespace {

constexpr std::int32_t kRim = 1 << 24;
constexpr std::int64_t kWholeWay = 1 << 30;
constexpr std::int64_t kMostFlare = 4 << 16;
constexpr std::size_t kGroup = 32;

// The x of a row for which low <= x * by_x + y * by_y <= high, and a little more.
class Band {
 public:
  Band(double by_x, double by_y, double low, double high) {
    if (std::abs(by_x) < 1e-6) return;
    first_ = (by_x > 0 ? low - 1 : high + 1) / by_x;
    last_ = (by_x > 0 ? high + 1 : low - 1) / by_x;
    slope_ = -by_y / by_x;
  }

  double First(double y) const { return first_ + y * slope_; }
  double Last(double y) const { return last_ + y * slope_; }

 private:
  double first_ = -1e18;
  double last_ = 1e18;
  double slope_ = 0;
};

std::int64_t PathFalloff(const Brush& shape, std::int64_t r) {
  const std::int64_t ring = kBrushHardnessOne - shape.Hardness;
  if (shape.Falloff == BrushFalloff::kNone || kRim - r >= ring) return kShareOne;
  const std::int64_t t = RoundRatio(kRim - r, kShareOne, ring);
  if (shape.Falloff == BrushFalloff::kLinear) return t;
  return (t * t * (3 * 65536 - 2 * t) + (std::int64_t{1} << 31)) >> 32;
}

std::int64_t Partway(const std::int64_t (&ends)[2], std::int64_t along) {
  return ends[0] + (((ends[1] - ends[0]) * (along >> 2) + (1 << 27)) >> 28);
}

std::int64_t TimesShare(std::int64_t value, std::int64_t share) {
  return (value * share + 32768) >> 16;
}

}  // namespace

// Where a post stands beside a segment of a curve, in millimetres with 16 bits of fraction.
struct Sweep::Foot {
  Foot(const Segment& s, std::int64_t px, std::int64_t py)
      : forward((px * s.ux + py * s.uy) >> 14), side((py * s.ux - px * s.uy) >> 14), at(forward) {}

  // Where the half-side grows, r is least some way on from the projection.
  void Lean(const Segment& s) {
    if (s.flare == 0) return;
    const std::int64_t pull = TimesShare(std::abs(side), s.flare);
    const std::int64_t half = (s.half_side[0] << 16) + TimesShare(forward, s.flare);
    constexpr std::int64_t kAllTheWay = std::int64_t{1} << 50;
    at += half > std::abs(pull) >> 4 ? RoundRatio(pull, std::abs(side), half)
          : s.flare > 0              ? kAllTheWay
                                     : -kAllTheWay;
  }
  std::int64_t PastStart(const Segment& s) const { return at - TimesShare(side, s.mitre[0]); }
  std::int64_t PastEnd(const Segment& s) const {
    return at + TimesShare(side, s.mitre[1]) - (s.length >> 14);
  }

  // The most that Lean moves the foot of a post that is within `reach` of the segment.
  static double MostLean(const Segment& s, double reach) {
    const double flare = std::abs(static_cast<double>(s.flare)) * 0x1p-16;
    const double half = static_cast<double>(std::ranges::min(s.half_side)) - flare * reach - 2 -
                        static_cast<double>(s.length) * 0x1p-46;
    return half > flare * reach ? reach * flare * reach / half : reach;
  }

  std::int64_t forward;
  std::int64_t side;
  std::int64_t at;
};

// Neighbours meet along mitres, and `along` runs from one mitre to the next. A plain projection
// would stall or jump at each corner, and leave ribs across a graded road.
Sweep::Claim Sweep::ClaimOnCurve(const Segment& s, const Segment& next, std::int64_t px,
                                 std::int64_t py) {
  Foot foot(s, px, py);
  const std::int64_t length = s.length >> 14;
  // Posts that are surely too far are left early, which keeps the products within 64 bits.
  const std::int64_t reach = std::max(s.half_side[0], s.half_side[1]) * 65537;
  if (std::max({std::abs(foot.side), -foot.forward, foot.forward - length}) > reach) return {};
  foot.Lean(s);
  const std::int64_t at = std::clamp<std::int64_t>(foot.at, 0, length);
  const std::int64_t ahead = foot.forward - at;
  if (std::abs(ahead) > reach) return {};

  const std::int64_t start = foot.PastStart(s);
  const std::int64_t end = foot.PastEnd(s);
  const auto before_next = [&] {
    Foot beyond(next, px - (s.to.x_mm - s.from.x_mm), py - (s.to.y_mm - s.from.y_mm));
    beyond.Lean(next);
    return beyond.PastStart(next) < 0;
  };
  std::int64_t along = 0;
  if (start >= 0 && end < 0) {
    along = RoundRatio(start, kWholeWay, start - end);
  } else if (end >= 0 && (s.cap[1] || before_next())) {
    along = kWholeWay;
  } else if (start >= 0 || !s.cap[0]) {
    return {};
  }

  std::int64_t half = s.half_side[0] << 30;
  if (s.half_side[1] != s.half_side[0]) {
    half += (s.half_side[1] - s.half_side[0]) * RoundRatio(at, kWholeWay, length);
    if (std::max(std::abs(ahead), std::abs(foot.side)) > half >> 13) return {};
  }
  const std::int64_t y = RoundRatio(std::abs(foot.side), std::int64_t{kRim} << 14, half);
  if (ahead == 0) return {y, along};
  const std::int64_t x = RoundRatio(ahead, std::int64_t{kRim} << 14, half);
  return {FloorRoot(x * x + y * y), along};
}

void Sweep::Build(const Course& course, std::int64_t cell_mm) {
  cell_ = cell_mm;
  shape_ = course.Source().brush.shape;
  curved_ = course.Source().curve && course.spans.size() > 1;
  segments_.clear();
  groups_.clear();
  for (const Run& run : course.runs) {
    const Span& span = course.spans[run.span];
    const std::int64_t dx = run.to.x_mm - run.from.x_mm;
    const std::int64_t dy = run.to.y_mm - run.from.y_mm;
    Segment segment{.from = run.from, .to = run.to, .ux = kWholeWay};
    if (run.length != 0) {
      segment.ux = RoundRatio(dx, kWholeWay << 20, run.length);
      segment.uy = RoundRatio(dy, kWholeWay << 20, run.length);
      segment.length = dx * segment.ux + dy * segment.uy;
    }
    for (const int end : {0, 1}) {
      const std::int64_t along = run.start + end * run.length;
      segment.half_side[end] = span.Between(span.from.half_side, span.to.half_side, along);
      segment.strength[end] = span.Between(span.from.strength, span.to.strength, along);
    }
    segment.box = course.Around(run.from, run.to, std::ranges::max(segment.half_side));
    if (curved_) {
      const std::int64_t growth = span.to.half_side - span.from.half_side;
      segment.flare = std::clamp(RoundRatio(growth, std::int64_t{1} << 36, span.length),
                                 -kMostFlare, kMostFlare);
    }
    if (curved_ && !segments_.empty()) {
      Segment& previous = segments_.back();
      previous.cap[1] = segment.cap[0] = previous.half_side[1] != segment.half_side[0];
      previous.mitre[1] = segment.mitre[0] =
          RoundShift(previous.ux * segment.uy - previous.uy * segment.ux, 45);
    } else if (!segments_.empty()) {
      Segment& previous = segments_.back();
      previous.cap[1] = std::ranges::min(segment.half_side) < previous.half_side[1];
      segment.cap[0] = std::ranges::min(previous.half_side) < segment.half_side[0];
    }
    if (segments_.size() % kGroup == 0) groups_.emplace_back();
    groups_.back() = groups_.back() | segment.box;
    segments_.push_back(segment);
  }
}

void Sweep::SetAmounts(std::size_t run, std::int64_t start, std::int64_t end) {
  segments_[run].amount[0] = start;
  segments_[run].amount[1] = end;
}

void Sweep::Offer(std::size_t index, const Box& box, Scratch& scratch) const {
  const Segment& s = segments_[index];
  const Box part = box & s.box;
  if (part.Empty()) return;
  const Segment& next = segments_[std::min(index + 1, segments_.size() - 1)];

  const auto real = [](std::int64_t value) { return static_cast<double>(value); };
  const double widest = real(std::ranges::max(s.half_side));
  const double turn = std::abs(real(s.ux * next.uy - s.uy * next.ux)) * 0x1p-60;
  const bool whole_end = s.cap[1] || s.ux * next.ux + s.uy * next.uy <= 0;
  const double ux = real(s.ux) * 0x1p-30;
  const double uy = real(s.uy) * 0x1p-30;
  const double slack =
      1 + widest * 1e-5;  // A tiny segment's direction is not quite of unit length.
  double before = 0;
  double beyond = widest * turn;
  if (curved_) {
    const double reach = widest * (1 + turn) + slack;
    const auto lean = [&](const Segment& of, std::int64_t way) {
      return of.flare * way > 0 ? Foot::MostLean(of, reach) : 0;
    };
    before = reach * real(std::abs(s.mitre[0])) * 0x1p-16 + lean(s, 1) + slack;
    beyond = reach * (1.5 * turn + 0x1p-16) + std::max(lean(s, -1), lean(next, -1));
  }
  const Band ahead(ux, uy, s.cap[0] ? -widest - slack : -before,
                   real(s.length) * 0x1p-30 + (whole_end ? widest : beyond) + slack);
  const Band aside(uy, -ux, -widest - slack, widest + slack);
  const double per_mm = 1 / real(cell_);
  const std::int64_t left = part.x0 * cell_ - s.from.x_mm;
  // Most of a long slanting segment's box is far from it.
  const double across = real((part.Cols() - 1) * cell_) / 2;
  const double down = real((part.Rows() - 1) * cell_) / 2;
  const double off = (real(left) + across) * uy - (real(part.y0 * cell_ - s.from.y_mm) + down) * ux;
  if (std::abs(off) > std::abs(across * uy) + std::abs(down * ux) + widest + slack) return;

  for (std::int64_t y = part.y0; y < part.y1; ++y) {
    const std::int64_t py = y * cell_ - s.from.y_mm;
    const auto column = [&](double x) {
      return std::clamp((x - real(left)) * per_mm, -1.0, real(part.Cols() - 1) + 0.5);
    };
    const double first = column(std::max(ahead.First(real(py)), aside.First(real(py))));
    const double last = column(std::min(ahead.Last(real(py)), aside.Last(real(py))));
    const std::size_t row = (y - box.y0) * kRow + (part.x0 - box.x0);
    for (int i = std::max(static_cast<int>(first + 2 - 1e-9) - 1, 0); i <= last; ++i) {
      const std::int64_t px = left + i * cell_;
      if (std::max(std::abs(px), std::abs(py)) > INT32_MAX) continue;  // The cell is huge.
      const std::int64_t forward = px * s.ux + py * s.uy;
      std::int32_t& nearest = scratch.nearest[row + i];
      std::int64_t r = 0;
      std::int64_t along = 0;
      if (curved_) {
        const Claim claim = ClaimOnCurve(s, next, px, py);
        r = claim.r;
        along = claim.along;
      } else if (forward >= 0 && forward <= s.length) {
        along = forward == 0 ? 0 : RoundRatio(forward, kWholeWay, s.length);
        const std::int64_t half =
            (s.half_side[0] << 30) + (s.half_side[1] - s.half_side[0]) * along;
        const std::int64_t sideways = std::abs(px * s.uy - py * s.ux);
        if (sideways > 2 * half) continue;
        r = RoundRatio(sideways, kRim, half);
      } else {
        const int end = forward < 0 ? 0 : 1;
        const std::int64_t dx = px - end * (s.to.x_mm - s.from.x_mm);
        const std::int64_t dy = py - end * (s.to.y_mm - s.from.y_mm);
        const std::int64_t half = s.half_side[end];
        if (std::max(std::abs(dx), std::abs(dy)) > half) continue;
        if (!s.cap[end] && (end == 0 || dx * next.ux + dy * next.uy >= 0)) continue;
        const std::int64_t square = dx * dx + dy * dy;
        const double bar = real(nearest + 1) * real(half) * 0x1p-24;
        if (square > half * half || real(square) > bar * bar) continue;
        r = FloorRoot(RoundRatio(square, std::int64_t{kRim} * kRim, half * half));
        along = end * kWholeWay;
      }
      if (r >= nearest) continue;
      nearest = static_cast<std::int32_t>(r);
      scratch.along[row + i] = static_cast<std::int32_t>(along);
      scratch.segment[row + i] = static_cast<std::uint32_t>(index);
    }
  }
}

void Sweep::Weigh(const Box& box, Scratch& scratch, std::int32_t* weights,
                  std::int64_t* amounts) const {
  std::fill_n(scratch.nearest, box.Rows() * kRow, kRim + 1);
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    if (!groups_[group].Meets(box)) continue;
    const std::size_t end = std::min((group + 1) * kGroup, segments_.size());
    for (std::size_t index = group * kGroup; index < end; ++index) Offer(index, box, scratch);
  }
  std::fill_n(weights, box.Rows() * kRow, 0);
  for (std::int64_t row = 0; row < box.Rows(); ++row) {
    for (std::int64_t at = row * kRow; at < row * kRow + box.Cols(); ++at) {
      if (scratch.nearest[at] > kRim) continue;
      const Segment& segment = segments_[scratch.segment[at]];
      const std::int64_t strength = Partway(segment.strength, scratch.along[at]);
      const std::int64_t falloff = PathFalloff(shape_, scratch.nearest[at]);
      weights[at] = static_cast<std::int32_t>((falloff * strength + 32768) >> 16);
      amounts[at] = Partway(segment.amount, scratch.along[at]);
    }
  }
}

}  // namespace tsbm::detail
