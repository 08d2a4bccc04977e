#include "tsbm/mask/detail/mip_chain.h"

#include <bit>

#include "tsbm/base/detail/cpu.h"

namespace tsbm::detail {

std::size_t LevelOffset(int side, int level) {
  std::size_t offset = 0;
  for (std::size_t across = side; level > 0; --level, across /= 2) offset += across * across;
  return offset;
}

void ExtendMips(std::uint16_t* chain, int side, int first_row, int end_row) {
  const auto halve_rows = TSBM_BEST_TWIN(HalveRows);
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

int LevelFor(int side, std::int64_t half_side_mm, std::int64_t cell_mm) {
  const int last = std::countr_zero(static_cast<unsigned>(side));
  if (cell_mm <= 0) return 0;
  if (half_side_mm <= 0) return last;
  // The level needs a sample for every cell across the brush, a part of one included.
  const std::uint64_t cells = (2 * static_cast<std::uint64_t>(half_side_mm) - 1) / cell_mm + 1;
  const int doublings = static_cast<int>(std::bit_width(cells - 1));
  return doublings < last ? last - doublings : 0;
}

void HalveRowsScalar(const std::uint16_t* rows, std::uint16_t* out, std::size_t count) {
  const std::uint16_t* below = rows + 2 * count;
  for (std::size_t i = 0; i < count; ++i) {
    const int sum = rows[2 * i] + rows[2 * i + 1] + below[2 * i] + below[2 * i + 1];
    out[i] = static_cast<std::uint16_t>((sum + 2) >> 2);
  }
}

}  // namespace tsbm::detail
