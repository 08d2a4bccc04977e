// Every product and sum here is a whole number below 2^48, which a double holds exactly. So this
// is integer arithmetic that every processor can vectorise, and the order of the sums is free.
#include "tsbm/import/detail/resample.h"

#include <algorithm>
#include <array>

#include "tsbm/import/detail/dispatch.h"

namespace tsbm::detail {
namespace {

// Output rows are made a few at a time, so that the pass along them has a vector to work on.
constexpr int kRowsAtOnce = 4;
using Column = std::array<double, kRowsAtOnce>;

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
void FilterAcross(const Column* columns, const AxisFilter& across, double unit,
                  const std::array<std::uint16_t*, kRowsAtOnce>& out) {
  const std::size_t taps = kTaps != 0 ? kTaps : across.taps;
  // The extra half keeps each quotient far enough from a whole number that multiplying by the
  // reciprocal, and cutting off the fraction, is exact division.
  const double bias = unit / 2 + 0.5;
  const double reciprocal = 1 / unit;
  for (std::size_t x = 0; x < across.first.size(); ++x) {
    Column sums;
    sums.fill(bias);
    for (std::size_t t = 0; t < taps; ++t) {
      const double weight = across.weights[x * taps + t];
      const Column& column = columns[across.first[x] + t];
      for (int r = 0; r < kRowsAtOnce; ++r) sums[r] += column[r] * weight;
    }
    for (int r = 0; r < kRowsAtOnce; ++r)
      out[r][x] = static_cast<std::uint16_t>(sums[r] * reciprocal);
  }
}

}  // namespace

Pixels Resample(const PixelView& plane, const AxisFilter& across, const AxisFilter& down) {
  const Size size{static_cast<int>(across.first.size()), static_cast<int>(down.first.size())};
  Pixels result(size, 1, SampleType::kU16);
  const std::size_t width = plane.size.width;
  const auto filter_down =
      WithPlaneLayout(plane, []<typename L>(L) { return &FilterDown<typename L::Sample>; });
  const auto filter_across = across.taps == 2   ? FilterAcross<2>
                             : across.taps == 3 ? FilterAcross<3>
                                                : FilterAcross<0>;
  std::vector<double> rows(kRowsAtOnce * width);
  std::vector<Column> columns(width);
  for (int top = 0; top < size.height; top += kRowsAtOnce) {
    std::array<std::uint16_t*, kRowsAtOnce> out;
    for (int r = 0; r < kRowsAtOnce; ++r) {
      const int y = std::min(top + r, size.height - 1);
      filter_down(plane, down, y, {&rows[r * width], width});
      out[r] = &result.Samples<std::uint16_t>()[static_cast<std::size_t>(y) * size.width];
    }
    for (std::size_t x = 0; x < width; ++x) {
      for (int r = 0; r < kRowsAtOnce; ++r) columns[x][r] = rows[r * width + x];
    }
    filter_across(columns.data(), across, static_cast<double>(across.unit * down.unit), out);
  }
  return result;
}

}  // namespace tsbm::detail
