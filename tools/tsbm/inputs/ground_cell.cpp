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

// gdalwarp's options for square cells, as fine as the file's. Degrees go to their UTM zone.
std::string WarpOptions(const GridCell& cell) {
  if (cell.unit != GridCell::Unit::kDegrees)
    return fmt::format("-tr {0:.4g} {0:.4g}", std::min(cell.across, cell.down));
  std::string zone = "UTM-ZONE";
  if (cell.centre && std::abs(cell.centre->first) <= 360) {
    const int number = static_cast<int>((cell.centre->first + 540) / 6) % 60 + 1;
    zone = std::to_string((cell.centre->second < 0 ? 32700 : 32600) + number);
  }
  constexpr double kMetresInDegree = 111'000;
  return fmt::format("-t_srs EPSG:{0} -tr {1:.3g} {1:.3g}", zone, cell.down * kMetresInDegree);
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
      "{}. Resample it, as 'gdalwarp {} -r bilinear -ot Float32 -dstnodata nan {} "
      "square.tif' does, or give --allow cell and a cell line to take each sample "
      "as one post",
      cause, WarpOptions(*cell), file.path);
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
