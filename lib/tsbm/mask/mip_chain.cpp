#include "tsbm/mask/detail/mip_chain.h"

#include "tsbm/base/detail/lanes.h"

namespace tsbm::detail {
namespace {

// Writes `count` rounded means of the 2 x 2 boxes of two adjacent rows, each 2 * count long.
void HalveRowsScalar(const std::uint16_t* rows, std::uint16_t* out, std::size_t count) {
  const std::uint16_t* below = rows + 2 * count;
  for (std::size_t i = 0; i < count; ++i) {
    const int sum = rows[2 * i] + rows[2 * i + 1] + below[2 * i] + below[2 * i + 1];
    out[i] = static_cast<std::uint16_t>((sum + 2) >> 2);
  }
}

}  // namespace

#if TSBM_HAS_AVX2
TSBM_BEGIN_AVX2
namespace avx2 {
#include "tsbm/mask/detail/mip_lanes.h"
}
TSBM_END_TARGET
TSBM_BEGIN_AVX512
namespace avx512 {
#include "tsbm/mask/detail/mip_lanes.h"
}
TSBM_END_TARGET
#elif TSBM_HAS_LANES128
namespace lanes128 {
#include "tsbm/mask/detail/mip_lanes.h"
}
#endif

std::size_t LevelOffset(int side, int level) {
  std::size_t offset = 0;
  for (std::size_t across = side; level > 0; --level, across /= 2) offset += across * across;
  return offset;
}

void ExtendMips(std::uint16_t* chain, int side, int first_row, int end_row) {
  const auto halve_rows = TSBM_WIDEST(HalveRows, HalveRowsScalar);
  for (int finest_row = first_row + 1; finest_row < end_row; finest_row += 2) {
    std::uint16_t* level = chain;
    std::size_t across = side;
    // An odd row completes a pair, and so a row of the next level.
    for (std::size_t row = finest_row; row % 2 == 1; row /= 2) {
      std::uint16_t* next = level + across * across;
      halve_rows(level + (row - 1) * across, next + row / 2 * (across / 2), across / 2);
      level = next;
      across /= 2;
    }
  }
}

}  // namespace tsbm::detail
