// The reference for the weights, in the steps of tsbm-dab(5). Each step is a loop over a row of the
// tile, in 32 bits where they suffice, so that compilers can vectorise it for any processor.
#include "tsbm/brush/detail/dab.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "tsbm/base/detail/lanes.h"

namespace tsbm::detail {
namespace {

using std::int32_t;
using std::uint32_t;

constexpr int32_t kOne = 1 << 30;
constexpr uint32_t kWhiteSample = 65535U << 16;

// A coordinate in the brush's frame. Far outside the square it wraps round, but never into it.
uint32_t Sum(uint32_t by_col, uint32_t by_row) { return by_col + by_row; }

// From 0 at the rim to 1 at the core, in Q30.
int32_t Ramp(const Footprint& shape, double across, double down) {
  // The sum is exact, and too small for its root to round up to the next whole number.
  const auto radius = static_cast<int32_t>(std::sqrt(across * across + down * down));
  return std::min(std::max(shape.rim - radius, 0), 1 << shape.ring_bits) << (30 - shape.ring_bits);
}

// 3t^2 - 2t^3, as t + t(1 - t)(2t - 1), whose products fit in 32 bits.
int32_t Smooth(int32_t t_q30) {
  const int32_t t = (t_q30 + (1 << 13)) >> 14;
  return (t << 14) + ((t * (65536 - t) >> 13) * (t - 32768) >> 4);
}

void FindFalloff(const Footprint shape, const Tile& tile, int row, int32_t* falloff) {
  const Terms& cols = tile.cols;
  const int count = cols.count;
  if (shape.profile == Profile::kSquare) {
    for (int col = 0; col < count; ++col) {
      const uint32_t x = Sum(cols.x[col], tile.rows.x[row]) + kOne;
      const uint32_t y = Sum(cols.y[col], tile.rows.y[row]) + kOne;
      falloff[col] = x <= 2U * kOne && y <= 2U * kOne ? kOne : 0;
    }
  } else if (shape.profile == Profile::kDisc) {
    for (int col = 0; col < count; ++col) {
      falloff[col] = row >= tile.top[col] && row < tile.bottom[col] ? kOne : 0;
    }
  } else {
    for (int col = 0; col < count; ++col) {
      falloff[col] = Ramp(shape, cols.radial[col], tile.rows.radial[row]);
    }
    if (shape.profile == Profile::kSmooth)
      std::transform(falloff, falloff + count, falloff, Smooth);
  }
}

// Where a coordinate falls among the texels, with `bits` bits of fraction.
int32_t Place(uint32_t coordinate, int side_bits, int bits) {
  const int dropped = 31 - side_bits - bits;
  const int32_t from_middle = static_cast<int32_t>(coordinate + (1U << (dropped - 1))) >> dropped;
  const int32_t last = ((1 << side_bits) - 1) << bits;
  return std::min(std::max(from_middle + last / 2, 0), last);
}

// The mask between its texels: 0 to 65535, with 16 bits of fraction.
void FindSamples(const Footprint shape, const Tile& tile, int row, int begin, int end,
                 uint32_t* samples) {
  const int32_t side = 1 << shape.side_bits;
  int32_t index[kTileSide];
  int32_t across[kTileSide];
  int32_t down[kTileSide];
  for (int col = begin; col < end; ++col) {
    const int32_t x = Place(Sum(tile.cols.x[col], tile.rows.x[row]), shape.side_bits, 15);
    const int32_t y = Place(Sum(tile.cols.y[col], tile.rows.y[row]), shape.side_bits, 16);
    // The last texel is taken as all the way from the one before, so that each has a neighbour.
    const int32_t left = std::min(x >> 15, side - 2);
    const int32_t top = std::min(y >> 16, side - 2);
    index[col] = (top << shape.side_bits) + left;
    across[col] = x - (left << 15);
    down[col] = y - (top << 16);
  }

  std::uint16_t upper[kTileSide][2];
  std::uint16_t lower[kTileSide][2];
  for (int col = begin; col < end; ++col) {
    std::copy_n(shape.texels + index[col], 2, upper[col]);
    std::copy_n(shape.texels + index[col] + side, 2, lower[col]);
  }

  for (int col = begin; col < end; ++col) {
    const auto along = [&](const std::uint16_t* pair) -> uint32_t {
      return pair[0] + (((pair[1] - pair[0]) * across[col] + (1 << 14)) >> 15);
    };
    samples[col] = (along(upper[col]) << 16) + (along(lower[col]) - along(upper[col])) * down[col];
  }
}

// For each post along one axis, the four texels around it and their shares, which sum to 65536.
struct Taps {
  int32_t index[4][kTileSide];
  uint32_t share[4][kTileSide];
};

void FindTaps(const int32_t* by_col, int32_t by_row, int side_bits, int begin, int end,
              Taps& taps) {
  const int dropped = 15 - side_bits;
  const int32_t last = (1 << side_bits) - 1;
  const auto sixth_of_cube = [](uint32_t f) {
    return (static_cast<uint32_t>(std::uint64_t{f} * f * f >> 32) + 3) / 6;
  };
  for (int col = begin; col < end; ++col) {
    const auto from_middle = static_cast<int32_t>(Sum(by_col[col], by_row) + (1U << (dropped - 1)));
    const int32_t place = (from_middle >> dropped) + (last << 15);
    const uint32_t f = place & 65535;
    const auto dip = static_cast<uint32_t>(std::uint64_t{f * f} * (131072 - f) >> 32);
    taps.share[0][col] = sixth_of_cube(65536 - f);
    taps.share[1][col] = (262147 - 3 * dip) / 6;
    taps.share[3][col] = sixth_of_cube(f);
    taps.share[2][col] = 65536 - taps.share[0][col] - taps.share[1][col] - taps.share[3][col];
    for (int k = 0; k < 4; ++k) {
      taps.index[k][col] = std::min(std::max((place >> 16) + k - 1, 0), last);
    }
  }
}

void FindCubicSamples(const Footprint shape, const Tile& tile, int row, int begin, int end,
                      uint32_t* samples) {
  Taps across;
  Taps down;
  FindTaps(tile.cols.x, tile.rows.x[row], shape.side_bits, begin, end, across);
  FindTaps(tile.cols.y, tile.rows.y[row], shape.side_bits, begin, end, down);
  std::fill(samples + begin, samples + end, 0);
  for (int j = 0; j < 4; ++j) {
    for (int col = begin; col < end; ++col) {
      const std::uint16_t* texels = shape.texels + (down.index[j][col] << shape.side_bits);
      uint32_t along = 32768;
      for (int i = 0; i < 4; ++i) along += texels[across.index[i][col]] * across.share[i][col];
      samples[col] += (along >> 16) * down.share[j][col];
    }
  }
}

// The product in Q16, stretched by one part in 65536 so that white is exactly one.
uint32_t Weight(uint32_t falloff, uint32_t sample) {
  const auto product = static_cast<uint32_t>(std::uint64_t{falloff} * sample >> 32);
  return (product + (product >> 16) + (1 << 13)) >> 14;
}

template <auto Sample>
void WeighRows(const Footprint& shape, const Tile& tile, uint32_t* weights, std::size_t pitch) {
  int32_t falloff[kTileSide];
  uint32_t samples[kTileSide];
  std::fill_n(samples, tile.cols.count, uint32_t{*shape.texels} << 16);  // All, for a side of 1.
  for (int row = 0; row < tile.rows.count; ++row) {
    FindFalloff(shape, tile, row, falloff);
    int begin = 0;
    int end = tile.cols.count;
    while (begin < end && falloff[begin] == 0) ++begin;
    while (begin < end && falloff[end - 1] == 0) --end;
    if (shape.side_bits > 0) Sample(shape, tile, row, begin, end, samples);
    std::transform(falloff, falloff + tile.cols.count, samples, weights + row * pitch, Weight);
    for (int col = 0; shape.bare_offset != 0 && col < tile.cols.count; ++col)
      (weights + shape.bare_offset)[row * pitch + col] = Weight(falloff[col], kWhiteSample);
  }
}

void WeighPlainly(bool cubic, const Footprint& shape, const Tile& tile, uint32_t* weights,
                  std::size_t pitch) {
  (cubic ? WeighRows<FindCubicSamples> : WeighRows<FindSamples>)(shape, tile, weights, pitch);
}

#if TSBM_HAS_AVX2 || TSBM_HAS_LANES128
struct RowRange {
  int begin;
  int end;
};

double RowsByTerm(const Footprint& shape) {
  return static_cast<double>(shape.half_side_mm) /
         (static_cast<double>(shape.cell_mm) * std::max(shape.rim, 1));
}

// The rows within `radius` of the centre, in a column `across` from it. It takes the terms to rise
// evenly, which misplaces them by less than 2.
inline RowRange RowsWithin(const Terms& rows, double rows_by_term, double radius, double across) {
  if (radius < std::abs(across)) return {0, 0};
  const double half = std::sqrt(radius * radius - across * across);
  const auto first_after = [&](double term) {
    const double row = (term - rows.radial[0]) * rows_by_term + 1;
    return static_cast<int>(std::clamp<double>(row, 0, rows.count));
  };
  return {first_after(-half), first_after(half)};
}
#endif

}  // namespace

#if TSBM_HAS_AVX2
TSBM_BEGIN_AVX2
namespace avx2 {
#include "tsbm/brush/detail/weigh_lanes.h"
namespace {
Sampler BilinearSampler(const Footprint&) { return WeighBilinear; }
}  // namespace
}  // namespace avx2
TSBM_END_TARGET
TSBM_BEGIN_AVX512
namespace avx512 {
#include "tsbm/brush/detail/weigh_lanes.h"
// It builds on the header above.
#include "tsbm/brush/detail/weigh_blocks.h"
}  // namespace avx512
TSBM_END_TARGET
#elif TSBM_HAS_LANES128
namespace lanes128 {
#include "tsbm/brush/detail/weigh_lanes.h"
namespace {
Sampler BilinearSampler(const Footprint&) { return WeighBilinear; }
}  // namespace
}  // namespace lanes128
#endif

void WeighScalar(const Footprint& shape, const Tile& tile, uint32_t* weights, std::size_t pitch) {
  WeighPlainly(false, shape, tile, weights, pitch);
}

void WeighCubicScalar(const Footprint& shape, const Tile& tile, uint32_t* weights,
                      std::size_t pitch) {
  WeighPlainly(true, shape, tile, weights, pitch);
}

void WeighLinear(const Footprint& shape, const Tile& tile, uint32_t* weights, std::size_t pitch) {
  // The vectors read a row past a level, and a level of side 2 has only one texel after it.
  std::uint16_t padded[7] = {};
  Footprint roomy = shape;
  if (shape.side_bits == 1) {
    std::copy_n(shape.texels, 4, padded);
    roomy.texels = padded;
  }
  TSBM_WIDEST(WeighStrips, WeighPlainly)(false, roomy, tile, weights, pitch);
}

void WeighCubic(const Footprint& shape, const Tile& tile, uint32_t* weights, std::size_t pitch) {
  if (shape.side_bits == 1) return WeighCubicScalar(shape, tile, weights, pitch);
  TSBM_WIDEST(WeighStrips, WeighPlainly)(true, shape, tile, weights, pitch);
}

}  // namespace tsbm::detail
