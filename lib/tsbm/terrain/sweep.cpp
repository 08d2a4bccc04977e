// A path's weights. Each segment offers itself to the posts beside it and in the wedge at its end,
// and a post keeps the offer with the least r. Doubles only narrow down which posts are asked.
#include <algorithm>
#include <cmath>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/terrain/detail/posts.h"

namespace tsbm::detail {
namespace {

constexpr std::int32_t kRim = 1 << 24;
constexpr std::int64_t kWholeWay = 1 << 30;
constexpr std::int64_t kMostFlare = 4 << 16;
constexpr std::size_t kGroup = 32;

// The columns of a row for which low <= at + column * by_column + row * by_row <= high.
class Band {
 public:
  Band(double at, double by_column, double by_row, double low, double high) {
    if (std::abs(by_column) <= 1e-6 * std::abs(by_row)) return;
    first_ = ((by_column > 0 ? low : high) - at) / by_column;
    last_ = ((by_column > 0 ? high : low) - at) / by_column;
    slope_ = -by_row / by_column;
  }

  double First(double row) const { return first_ + row * slope_; }
  double Last(double row) const { return last_ + row * slope_; }

 private:
  double first_ = -1e18;
  double last_ = 1e18;
  double slope_ = 0;
};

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

inline Sweep::Claim Sweep::ClaimOnLine(const Segment& s, const Segment& next, std::int64_t px,
                                       std::int64_t py, std::int64_t to_beat) {
  const std::int64_t forward = px * s.ux + py * s.uy;
  if (forward >= 0 && forward <= s.length) {
    const std::int64_t growth = s.half_side[1] - s.half_side[0];
    const bool varies = forward != 0 && (s.graded || growth != 0);
    const std::int64_t along = varies ? RoundRatio(forward, kWholeWay, s.length) : 0;
    const std::int64_t half = (s.half_side[0] << 30) + growth * along;
    const std::int64_t sideways = std::abs(px * s.uy - py * s.ux);
    return sideways > 2 * half ? Claim{} : Claim{RoundRatio(sideways, kRim, half), along};
  }
  const int end = forward < 0 ? 0 : 1;
  const std::int64_t dx = px - end * (s.to.x_mm - s.from.x_mm);
  const std::int64_t dy = py - end * (s.to.y_mm - s.from.y_mm);
  const std::int64_t half = s.half_side[end];
  if (std::max(std::abs(dx), std::abs(dy)) > half) return {};
  if (!s.cap[end] && (end == 0 || dx * next.ux + dy * next.uy >= 0)) return {};
  const std::int64_t square = dx * dx + dy * dy;
  const double bar = static_cast<double>((to_beat + 1) * half) * 0x1p-24;
  if (square > half * half || static_cast<double>(square) > bar * bar) return {};
  return {FloorRoot(RoundRatio(square, std::int64_t{kRim} * kRim, half * half)), end * kWholeWay};
}

// Neighbours meet along mitres, and `along` runs from one mitre to the next. A plain projection
// would stall or jump at each corner, and leave ribs across a graded road.
inline Sweep::Claim Sweep::ClaimOnCurve(const Segment& s, const Segment& next, std::int64_t px,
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
    if (s.graded) along = RoundRatio(start, kWholeWay, start - end);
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
  Segment& segment = segments_[run];
  segment.amount[0] = start;
  segment.amount[1] = end;
  segment.graded = start != end || segment.strength[0] != segment.strength[1];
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
  // For rounding, and since a tiny segment's direction is not quite of unit length.
  const double slack = 2 + widest * 1e-5 + real(cell_) * 1e-9;
  double before = 0;
  double beyond = widest * turn;
  if (curved_) {
    const double reach = widest * (1 + turn) + slack;
    const auto lean = [&](const Segment& of, std::int64_t way) {
      return of.flare * way > 0 ? Foot::MostLean(of, reach) : 0;
    };
    before = reach * real(std::abs(s.mitre[0])) * 0x1p-16 + lean(s, 1);
    beyond = reach * (1.5 * turn + 0x1p-16) + std::max(lean(s, -1), lean(next, -1));
  }
  const std::int64_t left = part.x0 * cell_ - s.from.x_mm;
  const std::int64_t top = part.y0 * cell_ - s.from.y_mm;
  const double step_x = ux * real(cell_);
  const double step_y = uy * real(cell_);
  const double last_column = real(part.Cols() - 1);
  const double last_row = real(part.Rows() - 1);
  const double side = real(left) * uy - real(top) * ux;
  // Most of a long slanting segment's box is far from it.
  if (std::abs(side + (last_column * step_y - last_row * step_x) / 2) >
      (std::abs(last_column * step_y) + std::abs(last_row * step_x)) / 2 + widest + slack) {
    return;
  }
  const Band aside(side, step_y, -step_x, -widest - slack, widest + slack);
  const Band ahead(real(left) * ux + real(top) * uy, step_x, step_y,
                   (s.cap[0] ? -widest : -before) - slack,
                   real(s.length) * 0x1p-30 + (whole_end ? widest : beyond) + slack);

  const auto offer = [&](auto claim_of) {
    for (std::int64_t row = 0; row < part.Rows(); ++row) {
      const double first = std::max({ahead.First(real(row)), aside.First(real(row)), 0.0});
      const double last = std::min({ahead.Last(real(row)), aside.Last(real(row)), last_column});
      const std::int64_t py = top + row * cell_;
      if (first > last || std::abs(py) > INT32_MAX) continue;  // The second, if the cell is huge.
      const std::int64_t start = (part.y0 + row - box.y0) * kRow + (part.x0 - box.x0);
      for (auto i = static_cast<std::int64_t>(last); real(i) >= first; --i) {
        const std::int64_t px = left + i * cell_;
        if (std::abs(px) > INT32_MAX) continue;
        std::int32_t& nearest = scratch.nearest[start + i];
        const Claim claim = claim_of(px, py, nearest);
        if (claim.r >= nearest) continue;
        nearest = static_cast<std::int32_t>(claim.r);
        scratch.along[start + i] = static_cast<std::int32_t>(claim.along);
        scratch.segment[start + i] = static_cast<std::uint32_t>(index);
      }
    }
  };
  if (curved_) {
    offer([&](auto px, auto py, auto) { return ClaimOnCurve(s, next, px, py); });
  } else {
    offer([&](auto px, auto py, auto nearest) { return ClaimOnLine(s, next, px, py, nearest); });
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

  // The falloff, in 32 bits and doubles so that it is vectorised. The quotient is never so near a
  // half, without being one, that the nudge or the product's error could carry it over.
  const std::int32_t ring = shape_.Falloff == BrushFalloff::kNone
                                ? 0
                                : static_cast<std::int32_t>(kBrushHardnessOne - shape_.Hardness);
  const double per_ring = static_cast<double>(kShareOne) / std::max(ring, 1);
  const std::int32_t bias = ring == 0 ? 1 : 0;
  Vectorised([=, nearest = scratch.nearest, count = box.Rows() * kRow] {
    for (std::int64_t at = 0; at < count; ++at) {
      const std::int32_t inside = std::min(std::max(kRim - nearest[at] + bias, 0), ring + bias);
      weights[at] = static_cast<std::int32_t>(inside * per_ring + (0.5 + 0x1p-30));
    }
  });
  const bool smooth = shape_.Falloff == BrushFalloff::kSmooth;
  for (std::int64_t row = 0; row < box.Rows(); ++row) {
    for (std::int64_t at = row * kRow, end = at + box.Cols(); at < end; ++at) {
      std::int64_t falloff = weights[at];
      if (scratch.nearest[at] > kRim) continue;
      if (smooth) falloff = (falloff * falloff * (3 * 65536 - 2 * falloff) + (1U << 31)) >> 32;
      const Segment& s = segments_[scratch.segment[at]];
      const std::int64_t along = scratch.along[at];
      weights[at] = static_cast<std::int32_t>(
          TimesShare(falloff, s.graded ? Partway(s.strength, along) : s.strength[0]));
      amounts[at] = s.graded ? Partway(s.amount, along) : s.amount[0];
    }
  }
}

}  // namespace tsbm::detail
