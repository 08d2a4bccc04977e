#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tsbm/import/pixels.h"

namespace tsbm::detail {

/// One axis of a separable filter. Output sample i is the sum, over t below `taps`, of source
/// sample first[i] + t times weights[i * taps + t], divided by `unit`, which is even.
struct AxisFilter {
  std::size_t taps = 0;
  std::int64_t unit = 0;
  std::vector<int> first;
  std::vector<double> weights;  ///< Whole numbers.
};

/// A 16-bit plane of the exact weighted sums, each rounded once, half up.
Pixels Resample(const PixelView& plane, const AxisFilter& across, const AxisFilter& down);

}  // namespace tsbm::detail
