// A rectangle of values in memory.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "tsbm/base/region.h"

namespace tsbm::geo {

template <typename T>
struct Plane {
  Plane() = default;
  Plane(std::int64_t columns, std::int64_t lines, T value)
      : cols(columns), rows(lines), values(static_cast<std::size_t>(cols * rows), value) {}

  std::size_t size() const { return values.size(); }
  Region Bounds() const { return {0, 0, cols, rows}; }
  T& operator[](std::size_t at) { return values[at]; }
  T operator[](std::size_t at) const { return values[at]; }
  T& operator()(std::int64_t col, std::int64_t row) { return values[row * cols + col]; }
  T operator()(std::int64_t col, std::int64_t row) const { return values[row * cols + col]; }

  /// Calls `visit` with the index of each of up to four neighbours. Returns how many there are.
  int ForNeighbours(std::size_t at, auto visit) const {
    const auto width = static_cast<std::size_t>(cols);
    const std::size_t col = at % width;
    int count = 0;
    if (col != 0) visit(at - 1), ++count;
    if (col != width - 1) visit(at + 1), ++count;
    if (at >= width) visit(at - width), ++count;
    if (at + width < size()) visit(at + width), ++count;
    return count;
  }

  std::int64_t cols = 0;
  std::int64_t rows = 0;
  std::vector<T> values;
};

/// In metres. NaN is a void.
using Heights = Plane<float>;
/// 0 or 1.
using Marks = Plane<std::uint8_t>;

/// Marks each index of a plane of this size for which `test` holds.
template <typename T>
Marks MarksWhere(const Plane<T>& like, auto test) {
  Marks marks(like.cols, like.rows, 0);
  for (std::size_t at = 0; at < marks.size(); ++at) marks[at] = test(at) ? 1 : 0;
  return marks;
}

/// Also marks what lies within `reach` of a mark, along both axes.
Marks Dilated(Marks marks, std::int64_t reach);
/// Also marks what is joined to a mark through `passable`.
Marks Flooded(Marks marks, const Marks& passable);
/// Gives each void the mean of its neighbours, as a stretched membrane would, so that a slope runs
/// on through a hole. `tick` is called now and then with the share that is done.
void FillSmoothly(Heights& heights, const std::function<void(double)>& tick = {});

}  // namespace tsbm::geo
