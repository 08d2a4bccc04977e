// No rounding of a double here reaches a result.
#include "tsbm/terrain/shapes/legs.h"

#include <algorithm>
#include <cmath>

#include "tsbm/base/vectors.h"

namespace tsbm::detail {
namespace {

constexpr std::int64_t kWholeWay = 1 << 30;
constexpr std::int64_t kMostFlare = 4 << 16;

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

struct Claim {
  std::int64_t r = INT64_MAX;
  std::int64_t along = 0;
};

// Where a post stands beside a segment of a curve, in millimetres with 16 bits of fraction.
struct Foot {
  Foot(const Leg& s, std::int64_t px, std::int64_t py)
      : forward((px * s.ux + py * s.uy) >> 14), side((py * s.ux - px * s.uy) >> 14), at(forward) {}

  // Where the half-side grows, r is least some way on from the projection.
  void Lean(const Leg& s) {
    if (s.flare == 0) return;
    const std::int64_t pull = TimesShare(std::abs(side), s.flare);
    const std::int64_t half = (s.half_side[0] << 16) + TimesShare(forward, s.flare);
    constexpr std::int64_t kAllTheWay = std::int64_t{1} << 50;
    at += half > std::abs(pull) >> 4 ? RoundRatio(pull, std::abs(side), half)
          : s.flare > 0              ? kAllTheWay
                                     : -kAllTheWay;
  }
  std::int64_t PastStart(const Leg& s) const { return at - TimesShare(side, s.mitre[0]); }
  std::int64_t PastEnd(const Leg& s) const {
    return at + TimesShare(side, s.mitre[1]) - (s.length >> 14);
  }

  // The most that Lean moves the foot of a post that is within `reach` of the segment.
  static double MostLean(const Leg& s, double reach) {
    const double flare = std::abs(static_cast<double>(s.flare)) * 0x1p-16;
    const double half = static_cast<double>(std::ranges::min(s.half_side)) - flare * reach - 2 -
                        static_cast<double>(s.length) * 0x1p-46;
    return half > flare * reach ? reach * flare * reach / half : reach;
  }

  std::int64_t forward;
  std::int64_t side;
  std::int64_t at;
};

// Of the post that lies so far from the segment's start.
inline Claim ClaimOnLine(const Leg& s, const Leg& next, std::int64_t px, std::int64_t py,
                         std::int64_t to_beat) {
  const std::int64_t forward = px * s.ux + py * s.uy;
  if (forward >= 0 && forward <= s.length) {
    const std::int64_t growth = s.half_side[1] - s.half_side[0];
    const bool varies = forward != 0 && (s.graded || growth != 0);
    const std::int64_t along = varies ? s.per_length.Of(forward) : 0;
    const std::int64_t half = (s.half_side[0] << 30) + growth * along;
    const std::int64_t sideways = std::abs(px * s.uy - py * s.ux);
    if (sideways > 2 * half) return {};
    return {(growth == 0 ? s.per_half : Ratio(kRim, half)).Of(sideways), along};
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

// ClaimOnLine for `count` posts of a row, where the half-side does not change. Both of a claim's
// numbers then grow evenly, and doubles find them in vectors. It offers nothing, and says so,
// unless all the posts lie beside the segment and no number is nearly a half.
bool OfferRun(const Leg& s, std::uint32_t index, std::int64_t px, std::int64_t py,
              std::int64_t cell, int count, std::int64_t start, Claims& claims) {
  const std::int64_t last_px = px + (count - 1) * cell;
  if (count < 8 || std::max(std::abs(px), std::abs(last_px)) > INT32_MAX) return false;
  const std::int64_t forward = px * s.ux + py * s.uy;
  const auto [least, most] = std::minmax({forward, last_px * s.ux + py * s.uy});
  const double to_r = kRim * 0x1p-30 / Real(s.half_side[0]);
  const double to_along = s.graded ? kWholeWay / Real(std::max<std::int64_t>(s.length, 1)) : 0;
  const double r = Real(px * s.uy - py * s.ux) * to_r;
  const double r_step = Real(cell) * Real(s.uy) * to_r;
  if (least < 0 || most > s.length || std::abs(r) + count * std::abs(r_step) > 0x1p30) return false;

  bool sure = false;
  Vectorised([=, &sure, &claims, along = Real(forward) * to_along,
              along_step = Real(cell) * Real(s.ux) * to_along] {
    std::int32_t rs[kRow];
    std::int32_t alongs[kRow];
    std::int32_t doubt = 0;
    const auto rounded = [&doubt](double value) {
      const auto whole = static_cast<std::int32_t>(value + (0.5 - 0x1p-16));
      doubt |= whole ^ static_cast<std::int32_t>(value + (0.5 + 0x1p-16));
      return whole;
    };
    for (int i = 0; i < count; ++i) {
      rs[i] = rounded(std::abs(r + i * r_step));
      alongs[i] = rounded(along + i * along_step);
    }
    sure = doubt == 0;
    if (doubt != 0) return;
    std::int32_t* nearest = claims.nearest + start;
    std::int32_t* best_along = claims.along + start;
    std::uint32_t* segment = claims.segment + start;
    for (int i = 0; i < count; ++i) {
      const std::int32_t wins = rs[i] < nearest[i] ? -1 : 0;
      best_along[i] = (alongs[i] & wins) | (best_along[i] & ~wins);
      segment[i] = (index & wins) | (segment[i] & ~wins);
      nearest[i] = std::min(nearest[i], rs[i]);
    }
  });
  return sure;
}

// Neighbours meet along mitres, and `along` runs from one mitre to the next. A plain projection
// would stall or jump at each corner, and leave ribs across a graded road.
inline Claim ClaimOnCurve(const Leg& s, const Leg& next, std::int64_t px, std::int64_t py) {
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

}  // namespace

Leg& Legs::Add(const Segment& run, const Span& span, std::int64_t length) {
  const std::int64_t dx = run.to.x_mm - run.from.x_mm;
  const std::int64_t dy = run.to.y_mm - run.from.y_mm;
  Leg segment{.from = run.from, .to = run.to, .ux = kWholeWay};
  if (length != 0) {
    segment.ux = RoundRatio(dx, kWholeWay << 20, length);
    segment.uy = RoundRatio(dy, kWholeWay << 20, length);
    segment.length = dx * segment.ux + dy * segment.uy;
  }
  for (const int end : {0, 1}) {
    const std::int64_t along = run.start + end * run.length;
    segment.half_side[end] = span.HalfSideAt(along);
    segment.strength[end] = span.StrengthAt(along);
  }
  segment.per_length = {kWholeWay, std::max<std::int64_t>(segment.length, 1)};
  segment.per_half = {kRim, segment.half_side[0] << 30};
  segment.box = Around(run.from, run.to, std::ranges::max(segment.half_side), cell_);
  if (curved_) {
    const std::int64_t growth = span.to.half_side - span.from.half_side;
    segment.flare =
        std::clamp(RoundRatio(growth, std::int64_t{1} << 36, span.length), -kMostFlare, kMostFlare);
  }
  if (curved_ && !legs_.empty()) {
    Leg& previous = legs_.back();
    previous.cap[1] = segment.cap[0] = previous.half_side[1] != segment.half_side[0];
    previous.mitre[1] = segment.mitre[0] =
        RoundShift(previous.ux * segment.uy - previous.uy * segment.ux, 45);
  } else if (!legs_.empty()) {
    Leg& previous = legs_.back();
    previous.cap[1] = std::ranges::min(segment.half_side) < previous.half_side[1];
    segment.cap[0] = std::ranges::min(previous.half_side) < segment.half_side[0];
  }
  return legs_.emplace_back(segment);
}

void Legs::Offer(std::size_t index, const Region& box, Claims& scratch) const {
  const Leg& s = legs_[index];
  const Region part = box & s.box;
  if (part.Empty()) return;
  const Leg& next = legs_[std::min(index + 1, legs_.size() - 1)];

  const double widest = Real(std::ranges::max(s.half_side));
  const double turn = std::abs(Real(s.ux * next.uy - s.uy * next.ux)) * 0x1p-60;
  const bool whole_end = s.cap[1] || s.ux * next.ux + s.uy * next.uy <= 0;
  const double ux = Real(s.ux) * 0x1p-30;
  const double uy = Real(s.uy) * 0x1p-30;
  // For rounding, and since a tiny segment's direction is not quite of unit length.
  const double slack = 2 + widest * 1e-5 + Real(cell_) * 1e-9;
  double before = 0;
  double beyond = widest * turn;
  if (curved_) {
    const double reach = widest * (1 + turn) + slack;
    const auto lean = [&](const Leg& of, std::int64_t way) {
      return of.flare * way > 0 ? Foot::MostLean(of, reach) : 0;
    };
    before = reach * Real(std::abs(s.mitre[0])) * 0x1p-16 + lean(s, 1);
    beyond = reach * (1.5 * turn + 0x1p-16) + std::max(lean(s, -1), lean(next, -1));
  }
  const std::int64_t left = part.col0 * cell_ - s.from.x_mm;
  const std::int64_t top = part.row0 * cell_ - s.from.y_mm;
  const double step_x = ux * Real(cell_);
  const double step_y = uy * Real(cell_);
  const double last_column = Real(part.cols - 1);
  const double last_row = Real(part.rows - 1);
  const double side = Real(left) * uy - Real(top) * ux;
  // Most of a long slanting segment's box is far from it.
  if (std::abs(side + (last_column * step_y - last_row * step_x) / 2) >
      (std::abs(last_column * step_y) + std::abs(last_row * step_x)) / 2 + widest + slack) {
    return;
  }
  const Band aside(side, step_y, -step_x, -widest - slack, widest + slack);
  const Band ahead(Real(left) * ux + Real(top) * uy, step_x, step_y,
                   (s.cap[0] ? -widest : -before) - slack,
                   Real(s.length) * 0x1p-30 + (whole_end ? widest : beyond) + slack);

  const bool even = !curved_ && s.half_side[0] == s.half_side[1];
  const auto offer = [&](auto claim_of) {
    for (std::int64_t row = 0; row < part.rows; ++row) {
      const double first = std::max({ahead.First(Real(row)), aside.First(Real(row)), 0.0});
      const double last = std::min({ahead.Last(Real(row)), aside.Last(Real(row)), last_column});
      const std::int64_t py = top + row * cell_;
      if (first > last || std::abs(py) > INT32_MAX) continue;  // The second, if the cell is huge.
      const std::int64_t start = (part.row0 + row - box.row0) * kRow + (part.col0 - box.col0);
      const auto begin = static_cast<std::int64_t>(first);
      if (even &&
          OfferRun(s, static_cast<std::uint32_t>(index), left + begin * cell_, py, cell_,
                   static_cast<int>(last) - static_cast<int>(begin) + 1, start + begin, scratch))
        continue;
      for (auto i = static_cast<std::int64_t>(last); Real(i) >= first; --i) {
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

}  // namespace tsbm::detail
