// Whatever Decode accepts must encode back to the very same bytes.
#include <algorithm>
#include <cstdlib>

#include "tsbm/mask/brush_mask.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto mask = tsbm::BrushMask::Decode({data, size});
  if (!mask) return 0;
  std::vector<std::uint8_t> again;
  (*mask)->Encode(again);
  if (!std::ranges::equal(again, std::span(data, size))) std::abort();
  return 0;
}
