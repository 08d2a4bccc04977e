// Every product and sum here is a whole number below 2^48, which a double holds exactly. So this
// is integer arithmetic that every processor can vectorise, and the order of the sums is free.
#include "tsbm/import/detail/resample.h"

#include <algorithm>
#include <array>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/import/detail/dispatch.h"

namespace tsbm::detail {
namespace {

// Output rows are made a few at a time, so that the pass along them has a vector to work on.
constexpr int kRowsAtOnce = 4;

template <typename Sample>
void FilterDown(const PixelView& plane, const AxisFilter& down, int y, std::span<double> sums) {
  constexpr double kToUnorm = Unorm(Sample{1});
  const double* weights = &down.weights[y * down.taps];
  // Two taps a pass halve the traffic to `sums`, and two are all that enlarging has.
  for (std::size_t t = 0; t < down.taps; t += 2) {
    const bool pair = t + 1 < down.taps;
    const int row = down.first[y] + static_cast<int>(t);
    const Sample* upper = plane.Row<Sample>(row);
    const Sample* lower = plane.Row<Sample>(pair ? row + 1 : row);
    const double upper_weight = weights[t] * kToUnorm;
    const double lower_weight = pair ? weights[t + 1] * kToUnorm : 0;
    const auto term = [&](std::size_t x) {
      return upper[x] * upper_weight + lower[x] * lower_weight;
    };
    if (t == 0) {
      for (std::size_t x = 0; x < sums.size(); ++x) sums[x] = term(x);
    } else {
      for (std::size_t x = 0; x < sums.size(); ++x) sums[x] += term(x);
    }
  }
}

// kTaps is the filter's, or 0 if that is not known until run time.
template <std::size_t kTaps>
void FilterAcross(const double* columns, const AxisFilter& across, double unit, std::int32_t* out) {
  const std::size_t taps = kTaps != 0 ? kTaps : across.taps;
  // The extra half keeps each quotient far enough from a whole number that multiplying by the
  // reciprocal, and cutting off the fraction, is exact division.
  const double bias = unit / 2 + 0.5;
  const double reciprocal = 1 / unit;
  const double* weight = across.weights.data();
  for (const int first : across.first) {
    std::array<double, kRowsAtOnce> sums;
    sums.fill(bias);
    const double* column = columns + first * kRowsAtOnce;
    for (std::size_t t = 0; t < taps; ++t, ++weight, column += kRowsAtOnce) {
      for (int r = 0; r < kRowsAtOnce; ++r) sums[r] += column[r] * *weight;
    }
    for (const double sum : sums) *out++ = static_cast<std::int32_t>(sum * reciprocal);
  }
}

template <typename Sample>
void ResampleInto(const PixelView& plane, const AxisFilter& across, const AxisFilter& down,
                  Pixels& result) {
  const std::size_t width = plane.size.width;
  const std::size_t new_width = across.first.size();
  const auto unit = static_cast<double>(across.unit * down.unit);
  std::vector<double> rows(kRowsAtOnce * width);
  // In these two, the rows' samples of one column lie together.
  std::vector<double> columns(kRowsAtOnce * width);
  std::vector<std::int32_t> new_columns(kRowsAtOnce * new_width);

  const int new_height = result.Dimensions().height;
  for (int top = 0; top < new_height; top += kRowsAtOnce) {
    const int count = std::min(kRowsAtOnce, new_height - top);
    Vectorised([&] {
      for (int r = 0; r < count; ++r)
        FilterDown<Sample>(plane, down, top + r, {&rows[r * width], width});
      for (std::size_t x = 0; x < width; ++x) {
        for (int r = 0; r < kRowsAtOnce; ++r) columns[x * kRowsAtOnce + r] = rows[r * width + x];
      }
      if (across.taps == 2) {
        FilterAcross<2>(columns.data(), across, unit, new_columns.data());
      } else {
        FilterAcross<0>(columns.data(), across, unit, new_columns.data());
      }
      for (int r = 0; r < count; ++r) {
        std::uint16_t* out = &result.Samples<std::uint16_t>()[(top + r) * new_width];
        for (std::size_t x = 0; x < new_width; ++x) {
          out[x] = static_cast<std::uint16_t>(new_columns[x * kRowsAtOnce + r]);
        }
      }
    });
  }
}

}  // namespace

Pixels Resample(const PixelView& plane, const AxisFilter& across, const AxisFilter& down) {
  const Size size{static_cast<int>(across.first.size()), static_cast<int>(down.first.size())};
  Pixels result(size, 1, SampleType::kU16);
  WithPlaneLayout(
      plane, [&]<typename L>(L) { ResampleInto<typename L::Sample>(plane, across, down, result); });
  return result;
}

}  // namespace tsbm::detail
