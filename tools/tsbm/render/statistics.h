#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace tsbm::cli {

struct Statistics {
  std::uint32_t min = UINT32_MAX;
  std::uint32_t max = 0;
  double mean = 0;
};

/// Of `value(u)` over one or more samples.
template <typename Value>
Statistics Measure(std::span<const std::uint16_t> samples, Value value) {
  Statistics statistics;
  std::uint64_t sum = 0;
  for (const std::uint16_t u : samples) {
    const std::uint32_t measured = value(u);
    statistics.min = std::min(statistics.min, measured);
    statistics.max = std::max(statistics.max, measured);
    sum += measured;
  }
  statistics.mean = static_cast<double>(sum) / static_cast<double>(samples.size());
  return statistics;
}

}  // namespace tsbm::cli
