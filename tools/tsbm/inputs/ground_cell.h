// A heightmap's cell against the stroke file's. Everything throws Failure.
#pragma once

#include <cstdint>
#include <string>

#include "inputs/ground.h"

namespace tsbm::cli {

/// What stands in for a missing `cell` line, or 0 if the file gives no cell to go by. Refuses cells
/// that are in degrees or not square, unless `--allow cell` was given.
std::int64_t DefaultCell(const GroundFile& file);
/// Refuses a cell that is not the file's, unless `--allow cell` was given. Where the file leaves
/// its unit open, the cell settles it, for the heights too.
void SettleCell(GroundFile& file, std::int64_t cell_mm);
/// What to put in the strokes, for a file whose unit is open. Otherwise empty.
std::string CellChoices(const GroundFile& file);

}  // namespace tsbm::cli
