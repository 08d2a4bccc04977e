// A path's weights. Each segment offers itself to the posts beside it and in the wedge at its end,
// and a post keeps the offer with the least r. Doubles only narrow down which posts are asked.
#include <algorithm>
#include <cmath>

#include "tsbm/terrain/detail/posts.h"

namespace tsbm::detail {
namespace {

constexpr std::int32_t kRim = 1 << 24;
constexpr std::int64_t kWholeWay = 1 << 30;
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

}  // namespace

void Sweep::Build(const Course& course, std::int64_t cell_mm) {
  cell_ = cell_mm;
  shape_ = course.Source().brush.shape;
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
    if (!segments_.empty()) {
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
  const Band ahead(ux, uy, s.cap[0] ? -widest - slack : 0,
                   real(s.length) * 0x1p-30 + widest * (whole_end ? 1 : turn) + slack);
  const Band aside(uy, -ux, -widest, widest);
  const double per_mm = 1 / real(cell_);
  const std::int64_t left = part.x0 * cell_ - s.from.x_mm;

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
      if (forward >= 0 && forward <= s.length) {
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
