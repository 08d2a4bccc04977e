// Each share is first bracketed in floating point, a row at a time in vectors. The few posts whose
// bracket holds two shares then get the exact arithmetic, so no rounding here reaches a result.
#include "tsbm/terrain/sculpt/filters.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/brush/detail/exact_math.h"
#include "tsbm/terrain/edit/checks.h"
#include "tsbm/terrain/shapes/shape.h"

namespace tsbm::detail {
namespace {

constexpr int kRimmedRow = kRow + 2;  // A tile's row, with a neighbour at each end.
constexpr std::int32_t kInDoubt = -1;

// Unlike std::min and std::max, these become one vector instruction.
double Lesser(double a, double b) { return a < b ? a : b; }
double Greater(double a, double b) { return a > b ? a : b; }

// From 65536 inside the filter to 0 beyond its feather.
template <typename Value>
std::int32_t FilterShare(const EditFilter<Value>& filter, std::int64_t value) {
  const std::int64_t outside =
      std::abs(value - std::clamp<std::int64_t>(value, filter.low, filter.high));
  if (outside == 0) return kShareOne;
  if (outside >= filter.feather) return 0;
  return static_cast<std::int32_t>(RoundRatio(filter.feather - outside, kShareOne, filter.feather));
}

// FilterShare of a value that is known only to within `error`, or kInDoubt.
class RoughShare {
 public:
  template <typename Value>
  RoughShare(const EditFilter<Value>& filter, double error)
      : low_(Real(filter.low)),
        high_(Real(filter.high)),
        gain_(kShareOne / Real(std::max<std::int64_t>(filter.feather, 1))),
        doubt_(error * gain_ + 0x1p-20) {}

  std::int32_t operator()(double value) const {
    const double share = (kShareOne + 0.5) - Greater(low_ - value, value - high_) * gain_;
    const std::int32_t least = Whole(share - doubt_);
    return least == Whole(share + doubt_) ? least : kInDoubt;
  }

 private:
  static std::int32_t Whole(double share) {
    return static_cast<std::int32_t>(Lesser(Greater(share, 0.0), double{kShareOne}));
  }

  double low_, high_, gain_, doubt_;
};

// AngleOf for a run above 0 and a rise from 0, without its roundings, which add up to under 10.
double RoughAngle(double run, double rise) {
  const double t = Lesser(run, rise) / Greater(run, rise);
  const double t2 = t * t;
  const double t4 = t2 * t2;
  const auto pair = [t2](int i) { return Real(kAngleFit[i]) * t2 + Real(kAngleFit[i + 1]); };
  const double angle = t * ((pair(0) * t4 + pair(2)) * (t4 * t4) + (pair(4) * t4 + pair(6)));
  return 0x1p29 + std::copysign(0x1p29 - angle, rise - run);
}

std::int32_t HalfGap(std::uint32_t a, std::uint32_t b) {
  return static_cast<std::int32_t>((std::max(a, b) - std::min(a, b)) / 2);
}

Filters::Passed PassedIn(const Region& box, const std::int32_t* shares) {
  std::int32_t columns[kRow] = {};
  std::int32_t all = kShareOne;
  std::uint64_t rows = 0;
  Vectorised([&, cols = static_cast<int>(box.cols)] {
    for (int row = 0; row < box.rows; ++row) {
      std::int32_t any = 0;
      std::int32_t every = kShareOne;
      for (int col = 0; col < cols; ++col) {
        const std::int32_t share = shares[row * kRow + col];
        columns[col] |= share;
        any |= share;
        every &= share;
      }
      all &= every;
      rows |= std::uint64_t{any != 0} << row;
    }
  });
  std::uint64_t cols = 0;
  for (int col = 0; col < box.cols; ++col) cols |= std::uint64_t{columns[col] != 0} << col;
  return {Region::Between(box.col0 + std::countr_zero(cols), box.row0 + std::countr_zero(rows),
                          box.col0 + static_cast<int>(std::bit_width(cols)),
                          box.row0 + static_cast<int>(std::bit_width(rows))),
          all != 0};
}

}  // namespace

Filters::Filters(const EditBrush& brush, const WorldSpec& spec, Canvas& canvas)
    : height_(brush.height), slope_(brush.slope) {
  if (height_.IsSet() || slope_.IsSet()) inputs_.push_back({0, slope_.IsSet() ? 1 : 0});
  for (std::string_view rest = brush.where; !rest.empty();) {
    const std::string_view word = TakeWord(rest);
    const bool inverted = word.starts_with('-');
    inputs_.push_back({canvas.LayerOf(word.substr(inverted ? 1 : 0)), 0, inverted});
  }
  if (!slope_.IsSet()) return;
  run_ = std::max<std::int64_t>(spec.Rise(spec.cell_mm), 1);
  // These only spare posts their angle, and err to the given side.
  const auto rise_squared = [this](std::int64_t end, std::int64_t beyond, double side) {
    const double turns = (Real(end) + Real(beyond) + side * 4096) / 0x1p32;
    if (turns >= 0.25) return std::numeric_limits<float>::infinity();
    const double rise =
        std::tan(std::max(turns, 0.0) * 2 * std::numbers::pi) * Real(run_) + side * 2;
    if (turns <= 0 || rise < 0) return -1.0F;
    return static_cast<float>(std::min(rise * rise * (1 + side * 1e-6), 0x1p100));
  };
  outer_low_ = rise_squared(slope_.low, -slope_.feather, -1);
  inner_low_ = rise_squared(slope_.low, 0, 1);
  inner_high_ = rise_squared(slope_.high, 0, -1);
  outer_high_ = rise_squared(slope_.high, slope_.feather, 1);
}

Filters::Passed Filters::Find(const View* views, const Region& box, std::int32_t* shares) const {
  for (int row = 0; row < box.rows; ++row) std::fill_n(shares + row * kRow, box.cols, kShareOne);
  for (const Input& input : inputs_) {
    const View& view = views[&input - inputs_.data()];
    if (input.layer == 0) {
      FilterByHeights(view, box, shares);
      continue;
    }
    std::uint32_t posts[kWorldTilePosts];
    view.Copy(box, posts, kRow);
    Vectorised([&, cols = static_cast<int>(box.cols), inverted = input.inverted] {
      for (int row = 0; row < box.rows; ++row) {
        for (int at = row * kRow; at < row * kRow + cols; ++at) {
          const std::uint32_t share = (posts[at] + 32767) / 65535;
          shares[at] = TimesUnit(shares[at], inverted ? kShareOne - share : share);
        }
      }
    });
  }
  return PassedIn(box, shares);
}

void Filters::FilterByHeights(const View& heights, const Region& box, std::int32_t* shares) const {
  const int margin = slope_.IsSet() ? 1 : 0;
  const auto cols = static_cast<int>(box.cols);
  std::uint32_t rimmed[kRimmedRow * kRimmedRow];
  heights.Copy(box.Grown(margin), rimmed, kRimmedRow);
  for (int row = 0; row < box.rows; ++row, shares += kRow) {
    const std::uint32_t* posts = rimmed + (row + margin) * kRimmedRow + margin;
    std::uint32_t lowest = kPostMax;
    std::uint32_t highest = 0;
    if (height_.IsSet()) {
      Vectorised([&, posts, cols] {
        std::uint32_t low = kPostMax;
        std::uint32_t high = 0;
        for (int i = 0; i < cols; ++i) {
          low = std::min(low, posts[i]);
          high = std::max(high, posts[i]);
        }
        lowest = low;
        highest = high;
      });
      const std::int64_t nearest = std::clamp<std::int64_t>(height_.low, lowest, highest);
      if (FilterShare(height_, nearest) == 0) {
        std::fill_n(shares, cols, 0);
        continue;
      }
    }
    if (height_.IsSet() && (lowest < height_.low || highest > height_.high)) {
      std::int32_t doubt = 0;
      Vectorised64([=, &doubt, rough = RoughShare(height_, 0)] {
        for (int i = 0; i < cols; ++i)
          shares[i] = rough(static_cast<std::int32_t>(posts[i] ^ 1U << 31) + 0x1p31);
        doubt = std::accumulate(shares, shares + cols, 0, std::bit_or());
      });
      for (int i = 0; doubt < 0 && i < cols; ++i) {
        if (shares[i] == kInDoubt) shares[i] = FilterShare(height_, posts[i]);
      }
    }
    if (margin != 0) FilterRowBySlope(posts, cols, shares);
  }
}

// The posts have their neighbours around them, in rows kRimmedRow apart.
void Filters::FilterRowBySlope(const std::uint32_t* posts, int cols, std::int32_t* shares) const {
  constexpr int kRun = 8;  // The angles of so many posts are found together, or not at all.
  std::int32_t across[kRow];
  std::int32_t down[kRow];
  std::int32_t passes[kRow];
  for (int i = cols; i < kRow; ++i) across[i] = down[i] = passes[i] = 0;
  std::int32_t doubt = 0;
  Vectorised64([&, posts, cols, outer_low = outer_low_, outer_high = outer_high_,
                inner_low = inner_low_, inner_high = inner_high_, run = Real(run_),
                rough = RoughShare(slope_, 12)] {
    for (int i = 0; i < cols; ++i) {
      across[i] = HalfGap(posts[i - 1], posts[i + 1]);
      down[i] = HalfGap(posts[i - kRimmedRow], posts[i + kRimmedRow]);
      const auto x = static_cast<float>(across[i]);
      const auto y = static_cast<float>(down[i]);
      const float square = x * x + y * y;
      const int inside = int{square > inner_low} & int{square < inner_high};
      const int outside = int{square < outer_low} | int{square > outer_high} | int{shares[i] == 0};
      passes[i] = (inside << 16) + (inside | outside) - 1;  // 65536, 0 or kInDoubt.
    }

    // Each step is a loop of its own, so that one run need not wait for the root of the last.
    int firsts[kRow / kRun + 1];
    int runs = 0;
    for (int first = 0; first < cols; first += kRun) {
      firsts[runs] = first;
      runs += std::accumulate(passes + first, passes + first + kRun, 0, std::bit_or()) < 0 ? 1 : 0;
    }
    double values[kRow];
    for (int k = 0; k < runs; ++k) {
      TSBM_KEEP_LOOP
      for (int i = 0; i < kRun; ++i) {
        const double x = across[firsts[k] + i];
        const double y = down[firsts[k] + i];
        // Below 2^52 the square is exact, and its root cannot round up to a whole number.
        values[k * kRun + i] = static_cast<std::int32_t>(std::sqrt(Lesser(x * x + y * y, 0x1p52)));
      }
    }
    std::int32_t found[kRow];
    for (int i = 0; i < runs * kRun; ++i)
      found[i] = static_cast<std::int32_t>(values[i]) >> 26 != 0 ? kInDoubt : 0;
    for (int i = 0; i < runs * kRun; ++i) values[i] = RoughAngle(run, values[i]);
    for (int i = 0; i < runs * kRun; ++i) found[i] |= rough(values[i]);
    for (int k = 0; k < runs; ++k) {
      TSBM_KEEP_LOOP
      for (int i = 0; i < kRun; ++i) {
        std::int32_t& pass = passes[firsts[k] + i];
        pass &= found[k * kRun + i] | ~(pass >> 31);
      }
    }
    doubt = std::accumulate(passes, passes + kRow, 0, std::bit_or());
  });

  for (int i = 0; doubt < 0 && i < cols; ++i) {
    if (passes[i] != kInDoubt) continue;
    const std::uint64_t x = across[i];
    const std::uint64_t y = down[i];
    passes[i] = FilterShare(slope_, AngleOf(run_, FloorRoot(x * x + y * y)));
  }
  Vectorised([&, cols, shares] {
    for (int i = 0; i < cols; ++i) shares[i] = TimesUnit(shares[i], passes[i]);
  });
}

}  // namespace tsbm::detail
