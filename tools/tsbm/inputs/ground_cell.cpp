#include "ground_cell.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "common/io/console.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

std::optional<GridCell> StatedCell(const GroundFile& file) {
  return file.image.pixels.View().meaning.cell;
}

bool AllowsCell(const GroundFile& file) { return file.settings.Allows(FindingCode::kCell); }

std::int64_t CellMillimetres(double metres) {
  return std::llround(std::clamp(1000 * metres, 1.0, static_cast<double>(kMaxLengthMm)));
}

bool NearlyEqualCells(double a, double stated) { return std::abs(a - stated) <= stated / 100; }

bool IsSquareLength(const GridCell& cell) {
  return cell.unit != GridCell::Unit::kDegrees && !cell.skewed &&
         NearlyEqualCells(cell.across, cell.down);
}

// The flags of `tsbm ground` for square cells, about as fine as the file's.
std::string GroundAdvice(const GroundFile& file, const GridCell& cell) {
  constexpr double kMetresInDegree = 111'000;
  const double metres = cell.unit == GridCell::Unit::kDegrees
                            ? cell.down * kMetresInDegree
                            : std::min(cell.across, cell.down) * cell.metres;
  std::string flags =
      "--cell " + LengthText(CellMillimetres(metres > 5 ? std::round(metres) : metres));
  const auto placement = file.image.pixels.View().meaning.placement;
  if (placement && !placement->system.keys.empty()) return flags;
  return flags + " --input-crs EPSG:" + (cell.unit == GridCell::Unit::kDegrees ? "4326" : "CODE");
}

}  // namespace

std::int64_t DefaultCell(const GroundFile& file) {
  const std::optional<GridCell> cell = StatedCell(file);
  if (!cell) return 0;
  if (IsSquareLength(*cell))
    return cell->unit == GridCell::Unit::kUnknown ? 0
                                                  : CellMillimetres(cell->across * cell->metres);
  if (AllowsCell(file)) return 0;
  const std::string cause =
      cell->unit == GridCell::Unit::kDegrees
          ? "its cells are in degrees"
          : fmt::format("its cells are not square: they are {:g} by {:g}{}", cell->across,
                        cell->down, cell->skewed ? ", and skewed" : "");
  const std::string message = fmt::format(
      "{}. Resample it, as 'tsbm ground {} {} -o square.tif' does, or give --allow cell "
      "and a cell line to take each sample as one post",
      cause, file.path, GroundAdvice(file, *cell));
  throw InputFailure({ErrorCode::kBadValue, message}, file.path);
}

std::string CellChoices(const GroundFile& file) {
  const std::optional<GridCell> cell = StatedCell(file);
  if (!cell || cell->unit != GridCell::Unit::kUnknown) return {};
  return fmt::format(
      "its cell is {:g} in a unit that it does not name; put 'cell {}' in the strokes if that is "
      "metres, or 'cell {}' if it is feet",
      cell->across, LengthText(CellMillimetres(cell->across)),
      LengthText(CellMillimetres(cell->across * kFoot)));
}

void SettleCell(GroundFile& file, std::int64_t cell_mm) {
  const std::optional<GridCell> cell = StatedCell(file);
  if (!cell || !IsSquareLength(*cell)) return;
  const auto matches = [&](double unit) {
    const std::int64_t stated = CellMillimetres(cell->across * unit);
    return NearlyEqualCells(static_cast<double>(cell_mm), static_cast<double>(stated));
  };
  if (matches(cell->metres)) return;
  const bool open = cell->unit == GridCell::Unit::kUnknown;
  if (open && matches(kFoot)) {
    SampleMeaning& meaning = file.image.pixels.Meaning();
    meaning.height_unit_from_cell = meaning.height_unit == 0;
    if (meaning.height_unit_from_cell) meaning.height_unit = kFoot;
    return;
  }
  if (AllowsCell(file)) return;
  const std::string stated = LengthText(CellMillimetres(cell->across * cell->metres));
  const std::string fix =
      open ? CellChoices(file)
           : fmt::format("its samples are {0} apart on the ground; put 'cell {0}' in the strokes",
                         stated);
  const std::string message = fmt::format(
      "{}. To keep their cell of {} and take each sample as one post, "
      "give --allow cell",
      fix, LengthText(cell_mm));
  throw InputFailure({ErrorCode::kBadValue, message}, file.path);
}

}  // namespace tsbm::cli
