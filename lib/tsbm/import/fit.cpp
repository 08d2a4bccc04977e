// Where a picture lies in its square, and the weights that take it there.
#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "tsbm/import/detail/resample.h"
#include "tsbm/import/steps.h"
#include "tsbm/mask/brush_mask.h"

namespace tsbm {
namespace {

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

detail::AxisFilter AreaFilter(const Axis& axis) {
  const std::int64_t width = axis.SourceWidth();
  const auto source_at = [&](std::int64_t position) {
    return std::clamp<std::int64_t>(position / width, 0, axis.length - 1);
  };
  std::int64_t taps = 1;
  for (std::int64_t i = 0; i < axis.side; ++i) {
    taps = std::max(taps, source_at(axis.Start(i + 1) - 1) - source_at(axis.Start(i)) + 1);
  }
  detail::AxisFilter filter{static_cast<std::size_t>(taps), axis.OutputWidth(), {}, {}};
  for (std::int64_t i = 0; i < axis.side; ++i) {
    const std::int64_t first = std::min(source_at(axis.Start(i)), axis.length - taps);
    filter.first.push_back(static_cast<int>(first));
    for (std::int64_t j = first; j < first + taps; ++j) {
      filter.weights.push_back(static_cast<double>(axis.Overlap(i, j * width, (j + 1) * width)));
    }
  }
  return filter;
}

detail::AxisFilter BilinearFilter(const Axis& axis) {
  constexpr std::int64_t kUnit = 32768;  // A multiple of every SourceWidth.
  const std::int64_t width = axis.SourceWidth();
  const std::int64_t taps = std::min<std::int64_t>(2, axis.length);
  detail::AxisFilter filter{static_cast<std::size_t>(taps), kUnit, {}, {}};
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

detail::AxisFilter Filter(const Axis& axis) {
  return axis.span >= axis.side ? AreaFilter(axis) : BilinearFilter(axis);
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
  if (side > 1024 && side * side > 64 * size.Area()) {
    return Error{ErrorCode::kNeedsSide, "a sliver of " + std::to_string(size.width) + "x" +
                                            std::to_string(size.height) +
                                            " would become a mask of side " + std::to_string(side) +
                                            "; choose the side with --side N"};
  }
  return static_cast<int>(side);
}

Pixels Fit(const PixelView& plane, int side, FitMode mode) {
  const auto [across, down] = Axes(plane.size, side, mode);
  return detail::Resample(plane, Filter(across), Filter(down));
}

Pixels ResizeByArea(const PixelView& plane, Size size) {
  const auto [width, height] = plane.size;
  return detail::Resample(plane, AreaFilter({width, width, size.width}),
                          AreaFilter({height, height, size.height}));
}

Region FittedRegion(Size picture, int side, FitMode mode) {
  const auto [across, down] = Axes(picture, side, mode);
  const int col = Margin(across);
  const int row = Margin(down);
  return {col, row, {side - 2 * col, side - 2 * row}};
}

}  // namespace tsbm
