#include "tsbm/brush/detail/blend.h"

namespace tsbm::detail {

std::uint32_t BlendAvx2(StrokeMode mode, std::uint32_t amount, Patch patch) {
  return BlendLoops(mode, amount, patch);
}

}  // namespace tsbm::detail
