// Where a picture lies in its square, and the resampler that takes it there.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/import/detail/dispatch.h"
#include "tsbm/import/detail/stages.h"
#include "tsbm/mask/brush_mask.h"

namespace tsbm {
namespace {

// One axis of a separable filter. Output sample i is the sum, over t below `taps`, of source
// sample first[i] + t times weights[i * taps + t], divided by `unit`, which is even.
struct AxisFilter {
  std::size_t taps = 0;
  std::int64_t unit = 0;
  std::vector<int> first;
  std::vector<double> weights;  // Whole numbers.
};

// Every product and sum here is a whole number below 2^48, which a double holds exactly. So this
// is integer arithmetic that every processor can vectorise, and the order of the sums is free.

// Output rows are made a few at a time, so that the pass along them has a vector to work on.
constexpr int kRowsAtOnce = 4;

template <typename Sample>
void FilterDown(const PixelView& plane, const AxisFilter& down, int y, std::span<double> sums) {
  constexpr double kToUnorm = detail::Unorm(Sample{1});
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
void FilterAcross(const double* columns, const AxisFilter& across, double unit, double zero,
                  std::int32_t* out) {
  const std::size_t taps = kTaps != 0 ? kTaps : across.taps;
  // The extra half keeps each quotient far enough from a whole number that multiplying by the
  // reciprocal, and cutting off the fraction, is exact division.
  const double bias = zero * unit + unit / 2 + 0.5;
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

// Fills `result` with the output's rows from `first_row` on.
template <typename Sample>
void ResampleInto(const PixelView& plane, const AxisFilter& across, const AxisFilter& down,
                  double zero, Pixels& result, int first_row = 0) {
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
      // Samples are weighed by how far they lie from `zero`, so padding weighs nothing.
      std::array<double, kRowsAtOnce> flat{};
      for (int r = 0; r < count; ++r) {
        FilterDown<Sample>(plane, down, first_row + top + r, {&rows[r * width], width});
        const double* weights = &down.weights[(first_row + top + r) * down.taps];
        flat[r] = zero * std::accumulate(weights, weights + down.taps, 0.0);
      }
      for (std::size_t x = 0; x < width; ++x) {
        for (int r = 0; r < kRowsAtOnce; ++r) {
          columns[x * kRowsAtOnce + r] = rows[r * width + x] - flat[r];
        }
      }
      if (across.taps == 2) {
        FilterAcross<2>(columns.data(), across, unit, zero, new_columns.data());
      } else {
        FilterAcross<0>(columns.data(), across, unit, zero, new_columns.data());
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

// A 16-bit plane of the exact weighted sums, each rounded once, half up. Weight that a filter lacks
// is padding, of level `zero`.
Pixels Resample(const PixelView& plane, const AxisFilter& across, const AxisFilter& down,
                double zero = 0) {
  const Size size{static_cast<int>(across.first.size()), static_cast<int>(down.first.size())};
  Pixels result(size, 1, SampleType::kU16);
  detail::WithPlaneLayout(plane, [&]<typename L>(L) {
    ResampleInto<typename L::Sample>(plane, across, down, zero, result);
  });
  return result;
}

// Along one axis, `span` source samples about the picture's centre become the `side` of the square.
// Positions count 1 / (2 * side) of a source sample from the picture's edge, so all are whole.
struct Axis {
  std::int64_t length;
  std::int64_t span;
  std::int64_t side;

  std::int64_t SourceWidth() const { return 2 * side; }
  std::int64_t OutputWidth() const { return 2 * span; }
  std::int64_t Start(std::int64_t output) const {
    return output * OutputWidth() + side * (length - span);
  }
  // How much of an output sample lies between two positions.
  std::int64_t Overlap(std::int64_t output, std::int64_t from, std::int64_t to) const {
    return std::max<std::int64_t>(0,
                                  std::min(Start(output + 1), to) - std::max(Start(output), from));
  }
  std::int64_t Covered(std::int64_t output) const {
    return Overlap(output, 0, length * SourceWidth());
  }
};

std::pair<Axis, Axis> Axes(Size picture, int side, FitMode mode) {
  assert(MaskShape{side}.Check());
  const auto [shorter, longer] = std::minmax(picture.width, picture.height);
  const auto axis = [&, span = mode == FitMode::kPad ? longer : shorter](int length) {
    return Axis{length, mode == FitMode::kStretch ? length : span, side};
  };
  return {axis(picture.width), axis(picture.height)};
}

AxisFilter AreaFilter(const Axis& axis) {
  const std::int64_t width = axis.SourceWidth();
  const auto source_at = [&](std::int64_t position) {
    return std::clamp<std::int64_t>(position / width, 0, axis.length - 1);
  };
  std::int64_t taps = 1;
  for (std::int64_t i = 0; i < axis.side; ++i) {
    taps = std::max(taps, source_at(axis.Start(i + 1) - 1) - source_at(axis.Start(i)) + 1);
  }
  AxisFilter filter{static_cast<std::size_t>(taps), axis.OutputWidth(), {}, {}};
  for (std::int64_t i = 0; i < axis.side; ++i) {
    const std::int64_t first = std::min(source_at(axis.Start(i)), axis.length - taps);
    filter.first.push_back(static_cast<int>(first));
    for (std::int64_t j = first; j < first + taps; ++j) {
      filter.weights.push_back(static_cast<double>(axis.Overlap(i, j * width, (j + 1) * width)));
    }
  }
  return filter;
}

AxisFilter BilinearFilter(const Axis& axis) {
  constexpr std::int64_t kUnit = 32768;  // A multiple of every SourceWidth.
  const std::int64_t width = axis.SourceWidth();
  const std::int64_t taps = std::min<std::int64_t>(2, axis.length);
  AxisFilter filter{static_cast<std::size_t>(taps), kUnit, {}, {}};
  for (std::int64_t i = 0; i < axis.side; ++i) {
    // From the first source sample's centre to this one's, held inside the picture.
    const auto centre = std::clamp<std::int64_t>(axis.Start(i) + axis.span - axis.side, 0,
                                                 (axis.length - 1) * width);
    const std::int64_t first = std::min(centre / width, axis.length - taps);
    // A sample that hangs over the picture's edge is dimmed by the part that is padding.
    const std::int64_t total = (kUnit * axis.Covered(i) + axis.span) / axis.OutputWidth();
    const std::int64_t second = total * (centre - first * width) / width;
    filter.first.push_back(static_cast<int>(first));
    filter.weights.push_back(static_cast<double>(total - second));
    if (taps == 2) filter.weights.push_back(static_cast<double>(second));
  }
  return filter;
}

AxisFilter Filter(const Axis& axis) {
  return axis.span >= axis.side ? AreaFilter(axis) : BilinearFilter(axis);
}

// The half-open range of output columns that these source rows can make brighter than black.
template <typename Sample>
std::pair<std::size_t, std::size_t> LitColumns(const PixelView& plane, const AxisFilter& across,
                                               int first_row, int end_row) {
  std::vector<Sample> lit(plane.size.width);
  for (int y = first_row; y < end_row; ++y) {
    Vectorised([row = plane.Row<Sample>(y), any = std::span(lit)] {
      for (std::size_t x = 0; x < any.size(); ++x) any[x] |= row[x];
    });
  }
  const auto is_lit = [](Sample sample) { return sample != 0; };
  const auto left = std::ranges::find_if(lit, is_lit) - lit.begin();
  const auto right = lit.rend() - std::find_if(lit.rbegin(), lit.rend(), is_lit);
  const auto output = [&](std::ptrdiff_t column) -> std::size_t {
    return std::ranges::lower_bound(across.first, column) - across.first.begin();
  };
  return {output(left + 1 - static_cast<std::ptrdiff_t>(across.taps)), output(right)};
}

// Fills a band with the square's rows from `top` on. Black margins cost next to nothing.
template <typename Sample>
void ResampleBand(const PixelView& plane, const AxisFilter& across, const AxisFilter& down,
                  double zero, int top, Pixels& band) {
  if (zero != 0) return ResampleInto<Sample>(plane, across, down, zero, band, top);
  const auto [side, rows] = band.Dimensions();
  const std::span<std::uint16_t> out = band.Samples<std::uint16_t>();
  std::ranges::fill(out, 0);
  const auto [from, to] = LitColumns<Sample>(
      plane, across, down.first[top], down.first[top + rows - 1] + static_cast<int>(down.taps));
  if (from >= to) return;
  AxisFilter part{across.taps, across.unit, {}, {}};
  const int left = across.first[from];
  for (std::size_t x = from; x < to; ++x) part.first.push_back(across.first[x] - left);
  part.weights.assign(across.weights.data() + from * part.taps,
                      across.weights.data() + to * part.taps);
  const Size source{part.first.back() + static_cast<int>(part.taps), plane.size.height};
  Pixels lit({static_cast<int>(to - from), rows}, 1, SampleType::kU16);
  ResampleInto<Sample>(*Crop(plane, {left, 0, source.width, source.height}), part, down, 0, lit,
                       top);
  for (std::size_t y = 0; y < static_cast<std::size_t>(rows); ++y)
    std::copy_n(&lit.Samples<std::uint16_t>()[y * (to - from)], to - from, &out[y * side + from]);
}

// The padding before the picture; that after it is the same.
int Margin(const Axis& axis) {
  for (const std::int64_t enough : {axis.OutputWidth(), std::int64_t{1}}) {
    for (int i = 0; i < axis.side; ++i) {
      if (axis.Covered(i) >= enough) return i;
    }
  }
  return 0;
}

}  // namespace

Result<int> ChooseSide(Size size) {
  const auto longer = static_cast<unsigned>(std::max(size.width, size.height));
  // Heightmaps have a post at both ends, so 2^n + 1 of them span 2^n cells.
  const bool fence_posts = longer >= 33 && std::has_single_bit(longer - 1);
  const std::size_t side = fence_posts ? longer - 1 : std::bit_ceil(longer);
  if (side > 1024 && side * side / 64 > size.Area()) {
    return Error{ErrorCode::kNeedsSide, "a sliver of " + std::to_string(size.width) + "x" +
                                            std::to_string(size.height) +
                                            " would become a mask of side " + std::to_string(side) +
                                            "; choose the side with --side N"};
  }
  return static_cast<int>(side);
}

Pixels Fit(const PixelView& plane, int side, FitMode mode, double zero) {
  const auto [across, down] = Axes(plane.size, side, mode);
  return Resample(plane, Filter(across), Filter(down), detail::LevelOf(zero));
}

void detail::FitInBands(const PixelView& plane, int side, FitMode mode, double zero,
                        const std::function<void(std::span<const std::uint16_t>)>& visit) {
  const auto [columns, rows] = Axes(plane.size, side, mode);
  const AxisFilter across = Filter(columns);
  const AxisFilter down = Filter(rows);
  Pixels band({side, std::min(side, 16)}, 1, SampleType::kU16);
  for (int top = 0; top < side; top += band.Dimensions().height) {
    WithPlaneLayout(plane, [&]<typename L>(L) {
      ResampleBand<typename L::Sample>(plane, across, down, LevelOf(zero), top, band);
    });
    visit(band.Samples<std::uint16_t>());
  }
}

double Enlargement(Size picture, int side, FitMode mode) {
  const auto [across, down] = Axes(picture, side, mode);
  return std::max(1.0, side / static_cast<double>(std::min(across.span, down.span)));
}

Pixels ResizeByArea(const PixelView& plane, Size size) {
  const auto [width, height] = plane.size;
  return Resample(plane, AreaFilter({width, width, size.width}),
                  AreaFilter({height, height, size.height}));
}

Region FittedRegion(Size picture, int side, FitMode mode) {
  const auto [across, down] = Axes(picture, side, mode);
  const int col = Margin(across);
  const int row = Margin(down);
  return {col, row, side - 2 * col, side - 2 * row};
}

}  // namespace tsbm
