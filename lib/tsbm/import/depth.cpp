#include <algorithm>

#include "tsbm/import/steps.h"

namespace tsbm {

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

}  // namespace tsbm
