// Changes to a plane in place.
#include <algorithm>
#include <cmath>
#include <vector>

#include "tsbm/import/detail/stages.h"

namespace tsbm {
namespace {

// In Q16 for each of `count` samples: 0 up to the first and from the last of the `length` that
// start at `start`, and a smooth step up to 1 over `band` samples inward.
std::vector<std::uint64_t> FadeWeights(int count, int start, int length, std::uint64_t band) {
  std::vector<std::uint64_t> weights(count);
  for (int i = 0; i < length; ++i) {
    const auto depth = std::min<std::uint64_t>(std::min(i, length - 1 - i), band);
    const std::uint64_t cube = band * band * band;
    weights[start + i] = (depth * depth * (3 * band - 2 * depth) * 65536 + cube / 2) / cube;
  }
  return weights;
}

}  // namespace

void SetDepth(Pixels& plane, int bits) {
  assert(bits == 8 || bits == 16);
  const SampleType type = bits == 8 ? SampleType::kU8 : SampleType::kU16;
  if (plane.Type() == type) return;
  Pixels changed(plane.Dimensions(), 1, type);
  if (bits == 8) {
    std::ranges::transform(plane.Samples<std::uint16_t>(), changed.Samples<std::uint8_t>().begin(),
                           [](unsigned u) { return static_cast<std::uint8_t>((u + 128) / 257); });
  } else {
    std::ranges::transform(plane.Samples<std::uint8_t>(), changed.Samples<std::uint16_t>().begin(),
                           [](unsigned s) { return static_cast<std::uint16_t>(257 * s); });
  }
  plane = std::move(changed);
}

void Invert(Pixels& plane) {
  for (std::uint8_t& byte : plane.Bytes()) byte = static_cast<std::uint8_t>(~byte);
}

void Normalize(Pixels& plane) {
  SetDepth(plane, 16);
  const std::span<std::uint16_t> samples = plane.Samples<std::uint16_t>();
  const auto [low, high] = std::ranges::minmax(samples);
  if (low == high) return;
  const std::uint32_t span = high - low;
  for (std::uint16_t& u : samples) {
    u = static_cast<std::uint16_t>((65535U * static_cast<std::uint32_t>(u - low) + span / 2) /
                                   span);
  }
}

void FlipY(Pixels& plane) {
  const std::span<std::uint8_t> bytes = plane.Bytes();
  const std::size_t pitch = bytes.size() / plane.Dimensions().height;
  for (std::size_t top = 0, bottom = bytes.size() - pitch; top < bottom;
       top += pitch, bottom -= pitch) {
    std::ranges::swap_ranges(bytes.subspan(top, pitch), bytes.subspan(bottom, pitch));
  }
}

void Fade(Pixels& plane, Region area, double percent, double zero) {
  const Size size = plane.Dimensions();
  assert(percent >= 0 && percent <= 100);
  assert(Region({0, 0, size.width, size.height}).Contains(area));
  const auto [width, height] = SizeOf(area);
  SetDepth(plane, 16);
  const int to_centre = (std::min(width, height) - 1) / 2;
  const auto band =
      static_cast<std::uint64_t>(std::max(1.0, std::floor(percent * to_centre / 100 + 0.5)));
  const auto across = FadeWeights(size.width, static_cast<int>(area.col0), width, band);
  const std::uint64_t level = detail::LevelOf(zero);
  std::uint16_t* u = plane.Samples<std::uint16_t>().data();
  for (const std::uint64_t down :
       FadeWeights(size.height, static_cast<int>(area.row0), height, band)) {
    for (const std::uint64_t weight : across) {
      constexpr std::uint64_t kWhole = std::uint64_t{1} << 32;
      const std::uint64_t kept = weight * down;
      *u = static_cast<std::uint16_t>((*u * kept + level * (kWhole - kept) + kWhole / 2) >> 32);
      ++u;
    }
  }
}

}  // namespace tsbm
