#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/random.h"
#include "tsbm/import/findings.h"
#include "tsbm/import/steps.h"

namespace tsbm::test {

using Unorms = std::vector<std::uint16_t>;

template <typename Sample>
Pixels Picture(Size size, int channels, const std::vector<Sample>& samples) {
  Pixels pixels(size, channels, static_cast<SampleType>(sizeof(Sample)));
  std::ranges::copy(samples, pixels.Samples<Sample>().begin());
  return pixels;
}

template <typename Sample>
Pixels Noise(Size size, int channels = 1) {
  return Picture(size, channels, Random(size.Area()).Samples<Sample>(size.Area() * channels));
}

inline Unorms UnormsOf(Pixels plane) {
  SetDepth(plane, 16);
  return {plane.Samples<std::uint16_t>().begin(), plane.Samples<std::uint16_t>().end()};
}

inline std::string Codes(const std::vector<Finding>& findings) {
  std::string codes;
  for (const Finding& finding : findings)
    codes.append(codes.empty() ? "" : " ").append(Name(finding.code));
  return codes;
}

}  // namespace tsbm::test
