#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tsbm::test {

/// Seeded numbers that are the same with every standard library, unlike std's distributions.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// SplitMix64.
  std::uint64_t Next() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }

  /// From `low` to `high`, both included.
  template <typename T>
  T Between(T low, T high) {
    return static_cast<T>(low + Next() % (static_cast<std::uint64_t>(high - low) + 1));
  }

  template <typename Sample>
  std::vector<Sample> Samples(std::size_t count) {
    std::vector<Sample> samples(count);
    for (Sample& sample : samples) sample = static_cast<Sample>(Next());
    return samples;
  }

 private:
  std::uint64_t state_;
};

}  // namespace tsbm::test
