// All of a mask's levels lie in one array, finest first.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tsbm::detail {

/// The samples that come before `level`. For one past the last level, all of them.
std::size_t LevelOffset(int side, int level);

/// Derives what the rows of level 0 from `first_row` (even) up to `end_row` complete, on every
/// coarser level. Going down the rows once keeps each one in cache until it has been used.
void ExtendMips(std::uint16_t* chain, int side, int first_row, int end_row);

}  // namespace tsbm::detail
