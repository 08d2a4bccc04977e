// Samples that have no height: finding those that a file does not declare, and filling them all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tsbm/import/options.h"
#include "tsbm/import/pixels.h"

namespace tsbm::detail {

/// Marks the samples that have no value. Each holds a valid one, and so counts for no range.
struct Voids {
  std::vector<std::uint8_t> marks;  ///< One a sample, or none if the count is 0.
  std::size_t count = 0;

  void Blacken(Pixels& plane) const;
};

/// Whether samples of this extent could hold a value that programs write for "no data".
bool MayHideVoids(Range extent);
/// Makes NaN of each such value that lies far from every other sample. Returns whether any did.
bool MarkUndeclaredVoids(std::span<float> samples);
/// The same for heights packed in RGB, where that value is black. `scale` is metres a step.
bool MarkBlackVoids(std::span<float> samples, double scale);

/// Gives each void of one channel the nearest valid sample: the leftmost, then the upper, on a tie.
void FillFromNearest(Pixels& samples, const Voids& voids);
/// The voids that are sea, as SeaFill defines it.
Voids FindSea(const Voids& voids, Size size);

}  // namespace tsbm::detail
