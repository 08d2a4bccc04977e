#include "geo/ground/plane.h"

#include <algorithm>
#include <queue>

namespace tsbm::geo {
namespace {

// Each sample is the mean of those of four that are not voids.
Heights Halved(const Heights& heights) {
  Heights half((heights.cols + 1) / 2, (heights.rows + 1) / 2, 0);
  Marks counts(half.cols, half.rows, 0);
  for (std::int64_t row = 0; row < heights.rows; ++row) {
    for (std::int64_t col = 0; col < heights.cols; ++col) {
      if (std::isnan(heights(col, row))) continue;
      half(col / 2, row / 2) += heights(col, row);
      ++counts(col / 2, row / 2);
    }
  }
  for (std::size_t at = 0; at < half.size(); ++at)
    half[at] = counts[at] != 0 ? half[at] / static_cast<float>(counts[at]) : NAN;
  return half;
}

// Relaxing settles only short distances quickly, so it starts from the answer at half the size.
void Relax(Heights& heights, int sweeps, const std::function<void(double)>& tick) {
  struct Run {
    std::int64_t row, first, end;
  };
  std::vector<Run> voids;
  for (std::int64_t row = 0; row < heights.rows; ++row) {
    for (std::int64_t col = 0; col < heights.cols; ++col) {
      if (!std::isnan(heights(col, row))) continue;
      if (voids.empty() || voids.back().row != row || voids.back().end != col)
        voids.push_back({row, col, col});
      ++voids.back().end;
    }
  }
  if (voids.empty() || heights.size() == 1) return;
  Heights half = Halved(heights);
  Relax(half, std::min(2 * sweeps, 400), {});
  for (const auto [row, first, end] : voids) {
    for (std::int64_t col = first; col < end; ++col) heights(col, row) = half(col / 2, row / 2);
  }
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    // Overshooting settles faster, and the last sweeps smooth out its ripples.
    const float pull = sweep < sweeps - 4 ? 1.8F : 1;
    for (const auto [row, first, end] : voids) {
      float* here = &heights(0, row);
      const float* above = row > 0 ? here - heights.cols : here;
      const float* below = row < heights.rows - 1 ? here + heights.cols : here;
      for (std::int64_t col = first; col < end; ++col) {
        const float left = here[col > 0 ? col - 1 : col];
        const float right = here[col < heights.cols - 1 ? col + 1 : col];
        here[col] += pull / 4 * (above[col] + below[col] + right - 4 * here[col] + left);
      }
    }
    if (tick) tick((sweep + 1.0) / sweeps);
  }
}

}  // namespace

Marks Dilated(Marks marks, std::int64_t reach) {
  // `left` is how much farther the last mark in that row or column reaches.
  const auto carry = [reach](std::uint8_t mark, std::int64_t& left) -> std::uint8_t {
    left = mark != 0 ? reach + 1 : left - 1;
    return left > 0 ? 1 : 0;
  };
  for (int pass = 0; pass < 2; ++pass) {
    std::vector<std::int64_t> down(marks.cols);
    for (std::int64_t row = 0; row < marks.rows; ++row) {
      std::int64_t across = 0;
      std::uint8_t* line = &marks(0, row);
      for (std::int64_t col = 0; col < marks.cols; ++col)
        line[col] = carry(carry(line[col], across), down[col]);
    }
    std::ranges::reverse(marks.values);  // A half turn, for the other two directions.
  }
  return marks;
}

Marks Flooded(Marks marks, const Marks& passable) {
  std::queue<std::size_t> front;
  const auto enter = [&](std::size_t at) {
    if (marks[at] != 0 || passable[at] == 0) return;
    marks[at] = 2;
    front.push(at);
  };
  for (std::size_t start = 0; start < marks.size(); ++start) {
    if (marks[start] != 1) continue;
    for (front.push(start); !front.empty(); front.pop()) marks.ForNeighbours(front.front(), enter);
  }
  for (std::uint8_t& mark : marks.values) mark = mark != 0 ? 1 : 0;
  return marks;
}

void FillSmoothly(Heights& heights, const std::function<void(double)>& tick) {
  Relax(heights, 40, tick);
}

}  // namespace tsbm::geo
