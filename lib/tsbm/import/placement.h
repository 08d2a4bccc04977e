// Where a grid of samples lies on the earth.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace tsbm {

/// A coordinate system, as the three tags of GeoTIFF hold it. The library only carries it from one
/// file to another. It is empty if the file names none.
struct GeoKeyTags {
  std::vector<std::array<std::uint16_t, 4>> keys{};  ///< The directory, starting with its header.
  std::vector<double> reals{};
  std::string text{};
};

struct Placement {
  /// In GDAL's order: x is [0] + column * [1] + row * [2], and y is [3] + column * [4] + row * [5].
  /// Whole columns and rows are the corners of samples.
  std::array<double, 6> transform{};
  GeoKeyTags system{};

  /// The centre of a sample, east and then north, in the unit of the coordinate system.
  std::pair<double, double> At(double col, double row) const {
    return {transform[0] + (col + 0.5) * transform[1] + (row + 0.5) * transform[2],
            transform[3] + (col + 0.5) * transform[4] + (row + 0.5) * transform[5]};
  }

  /// For a grid whose first sample is centred on this one's (col, row), and whose samples are so
  /// many of these apart. A negative step flips it.
  Placement From(double col, double row, double col_step = 1, double row_step = 1) const {
    const auto [x, y] = At(col - col_step / 2, row - row_step / 2);
    return {{x, transform[1] * col_step, transform[2] * row_step, y, transform[4] * col_step,
             transform[5] * row_step},
            system};
  }
};

}  // namespace tsbm
