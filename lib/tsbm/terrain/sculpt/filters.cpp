#include "tsbm/terrain/sculpt/filters.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "tsbm/brush/detail/exact_math.h"
#include "tsbm/terrain/edit/checks.h"

namespace tsbm::detail {
namespace {

// From 65536 inside the filter to 0 beyond its feather.
template <typename Value>
std::int64_t FilterShare(const EditFilter<Value>& filter, std::int64_t value) {
  const std::int64_t outside =
      std::abs(value - std::clamp<std::int64_t>(value, filter.low, filter.high));
  if (outside == 0) return kShareOne;
  if (outside >= filter.feather) return 0;
  return RoundRatio(filter.feather - outside, kShareOne, filter.feather);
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
  // These only spare posts the exact arithmetic, and err to the given side.
  const auto rise_squared = [this](std::int64_t end, std::int64_t beyond, double side) {
    const double turns =
        (static_cast<double>(end) + static_cast<double>(beyond) + side * 4096) / 0x1p32;
    if (turns >= 0.25) return std::numeric_limits<double>::infinity();
    const double rise =
        std::tan(std::max(turns, 0.0) * 2 * std::numbers::pi) * static_cast<double>(run_) +
        side * 2;
    return turns <= 0 || rise < 0 ? -1 : rise * rise;
  };
  outer_low_ = rise_squared(slope_.low, -slope_.feather, -1);
  inner_low_ = rise_squared(slope_.low, 0, 1);
  inner_high_ = rise_squared(slope_.high, 0, -1);
  outer_high_ = rise_squared(slope_.high, slope_.feather, 1);
}

std::int64_t Filters::SlopeShare(std::uint64_t rise_squared) const {
  const auto rough = static_cast<double>(rise_squared);
  if (rough < outer_low_ || rough > outer_high_) return 0;
  if (rough > inner_low_ && rough < inner_high_) return kShareOne;
  return FilterShare(slope_, AngleOf(run_, FloorRoot(rise_squared)));
}

void Filters::Find(const View* views, const Region& box, std::int32_t* shares) const {
  for (const Input& input : inputs_) {
    const View& view = views[&input - inputs_.data()];
    if (input.layer == 0) {
      FindByHeights(view, box, shares);
      continue;
    }
    if (&input == inputs_.data()) std::fill_n(shares, box.rows * kRow, kShareOne);
    std::uint32_t posts[kRow];
    for (int row = 0; row < box.rows; ++row) {
      view.CopyRow(box.row0 + row, box.col0, box.Right(), posts);
      for (int col = 0, at = row * kRow; col < box.cols; ++col, ++at) {
        const std::int64_t share = (posts[col] + 32767) / 65535;
        shares[at] = static_cast<std::int32_t>(
            (shares[at] * (input.inverted ? kShareOne - share : share) + 32768) >> 16);
      }
    }
  }
}

void Filters::FindByHeights(const View& heights, const Region& box, std::int32_t* shares) const {
  const auto half_gap = [](std::uint64_t a, std::uint64_t b) {
    return (a > b ? a - b : b - a) / 2;
  };
  const int margin = slope_.IsSet() ? 1 : 0;
  std::uint32_t above[kRow];
  std::uint32_t here[kRow + 2];
  std::uint32_t below[kRow];
  for (std::int64_t y = box.row0; y < box.Bottom(); ++y, shares += kRow) {
    heights.CopyRow(y, box.col0 - margin, box.Right() + margin, here);
    if (margin != 0) {
      heights.CopyRow(y - 1, box.col0, box.Right(), above);
      heights.CopyRow(y + 1, box.col0, box.Right(), below);
    }
    for (int i = 0; i < box.cols; ++i) {
      std::int64_t share = FilterShare(height_, here[i + margin]);
      if (margin != 0 && share != 0) {
        const std::uint64_t across = half_gap(here[i], here[i + 2]);
        const std::uint64_t down = half_gap(above[i], below[i]);
        share = (share * SlopeShare(across * across + down * down) + 32768) >> 16;
      }
      shares[i] = static_cast<std::int32_t>(share);
    }
  }
}

}  // namespace tsbm::detail
