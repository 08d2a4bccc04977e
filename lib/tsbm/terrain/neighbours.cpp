// What a post learns from those around it: the mean for smoothing, and the slope for filters.
#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <limits>
#include <numbers>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/terrain/detail/posts.h"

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

// The nearest whole number to sum / count, for a sum under 2^52 and an odd count up to 513^2. The
// product is within 2^-20 of that ratio, which is never within 2^-19.1 of a half.
std::uint32_t RoundedMean(std::uint64_t sum, double one_over_count) {
  constexpr double kWhole = 0x1p52;  // From here up, a double's low bits are a whole number.
  const double real = std::bit_cast<double>(sum | std::bit_cast<std::uint64_t>(kWhole)) - kWhole;
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(real * one_over_count + kWhole));
}

}  // namespace

Result<View> View::Of(Canvas& canvas, int layer, bool before, const Box& box, const Box& bounds,
                      std::vector<const std::uint32_t*>& pool) {
  View view;
  view.box_ = box.ClampedTo(bounds);
  view.pitch_ = canvas.Pitch();
  view.pool_ = &pool;
  view.first_ = pool.size();
  Status status;
  ForEachTile(layer, view.box_, [&](TileId id) {
    const auto posts = canvas.Read(id, before);
    if (!posts) status = posts.error();
    if (posts) pool.push_back(*posts);
    return static_cast<bool>(posts);
  });
  if (!status) return status.error();
  return view;
}

void View::CopyRow(std::int64_t y, std::int64_t x0, std::int64_t x1, std::uint32_t* row) const {
  const Box part = Box{x0, y, x1, y + 1}.ClampedTo(box_);
  const Box tiles = box_.Tiles();
  const auto post = [&](std::int64_t x) {
    const auto tile =
        ((part.y0 >> kTileBits) - tiles.y0) * tiles.Cols() + (x >> kTileBits) - tiles.x0;
    return (*pool_)[first_ + tile] + OffsetInTile(x, part.y0, pitch_);
  };
  std::int64_t x = std::clamp(part.x0, x0, x1);
  row = std::fill_n(row, x - x0, *post(part.x0));
  for (const std::int64_t end = std::min(part.x1, x1); x < end;) {
    const std::int64_t count = std::min(end, (x | (kWorldTileSide - 1)) + 1) - x;
    row = std::copy_n(post(x), count, row);
    x += count;
  }
  std::fill_n(row, x1 - x, *post(part.x1 - 1));
}

// Column sums slide down the box, and a running sum goes along them, so that each post costs the
// same whatever the radius.
void FindMeans(const View& view, const Box& box, int radius, MeansScratch& scratch,
               std::uint32_t* means) {
  assert(box.Cols() <= kMostMeansAcross && radius <= kMostRadius);
  Vectorised64([&] {
    const int side = 2 * radius + 1;
    const auto cols = static_cast<int>(box.Cols());
    const int wide = cols + 2 * radius;
    const double one_over_count = 1.0 / (side * side);
    std::fill_n(scratch.columns, wide, 0);
    std::fill_n(scratch.leaving, wide, 0);
    for (std::int64_t y = box.y0 - 2 * radius; y < box.y1; ++y) {
      view.CopyRow(y + radius, box.x0 - radius, box.x1 + radius, scratch.entering);
      if (y > box.y0)
        view.CopyRow(y - radius - 1, box.x0 - radius, box.x1 + radius, scratch.leaving);
      for (int i = 0; i < wide; ++i) {
        scratch.columns[i] += std::uint64_t{scratch.entering[i]} - scratch.leaving[i];
      }
      if (y < box.y0) continue;
      std::uint64_t sum = scratch.running[0] = 0;
      for (int i = 0; i < wide; ++i) scratch.running[i + 1] = sum += scratch.columns[i];
      const std::uint64_t* running = scratch.running;
      std::uint32_t* row = means + (y - box.y0) * cols;
      for (int i = 0; i < cols; ++i) {
        row[i] = RoundedMean(running[i + side] - running[i], one_over_count);
      }
    }
  });
}

Filters::Filters(const EditBrush& brush, const WorldSpec& spec)
    : height_(brush.height), slope_(brush.slope) {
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

void Filters::Find(const View& heights, const Box& box, std::int32_t* shares) const {
  const auto half_gap = [](std::uint64_t a, std::uint64_t b) {
    return (a > b ? a - b : b - a) / 2;
  };
  const int margin = Margin();
  std::uint32_t above[kRow];
  std::uint32_t here[kRow + 2];
  std::uint32_t below[kRow];
  for (std::int64_t y = box.y0; y < box.y1; ++y, shares += kRow) {
    heights.CopyRow(y, box.x0 - margin, box.x1 + margin, here);
    if (margin != 0) {
      heights.CopyRow(y - 1, box.x0, box.x1, above);
      heights.CopyRow(y + 1, box.x0, box.x1, below);
    }
    for (int i = 0; i < box.Cols(); ++i) {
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
