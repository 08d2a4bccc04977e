// What GIS files say of a grid of samples, in the file itself or in others beside it.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "tsbm/image/detail/codec.h"
#include "tsbm/import/heights.h"

namespace tsbm::detail {

/// What a coordinate system says of units.
struct GridSystem {
  GridCell::Unit unit = GridCell::Unit::kLength;
  double metres = 1;         ///< In its horizontal unit.
  double height_metres = 0;  ///< In its vertical unit, or 0 if it has none.
  bool web_mercator = false;
  GeoKeyTags tags{};  ///< The system itself, less any vertical part that is not in metres.
};

/// Each part is empty, or 0, unless it is stated.
struct GridFacts {
  std::optional<double> no_data{};
  std::optional<double> scale{};
  std::optional<double> offset{};
  double height_metres = 0;  ///< In the band's own unit, which outranks the system's.
  /// In GDAL's order: x is [0] + column * [1] + row * [2], and y is [3] + column * [4] + row * [5].
  std::optional<std::array<double, 6>> transform{};
  bool placed = true;  ///< If not, the transform gives only the cell.
  std::optional<GridSystem> system{};

  bool DescribesSamples() const {
    return no_data || scale || offset || height_metres != 0 || system;
  }
};

/// A declared void: a number, or infinity or NaN in any spelling. Nothing for no text.
std::optional<double> ParseNoData(std::string_view text);

/// How GeoTIFF's citation of a projection starts, if the rest of it is well-known text.
inline constexpr std::string_view kWktCitation = "ESRI PE String = ";
/// From well-known text of either version, or ArcInfo's lines of keys and values.
std::optional<GridSystem> ParseGridSystem(std::string_view text);

/// Adds what is stated beside the file. As in GDAL, NAME.aux.xml outranks the file itself, while a
/// world file and a .prj only supply what it lacks.
void AddSidecars(const ReadOptions& options, GridFacts& facts);
/// Records the cell, the place and the heights' unit, and turns the grid to start in the
/// north-west.
Pixels PlaceGrid(Pixels pixels, const GridFacts& facts);
/// Makes voids of the pixels where a mask band, which has their size, is 0.
Pixels WithMaskBand(Pixels pixels, const Pixels& mask);
/// The same with any mask band in NAME.msk.
Pixels WithMaskBeside(Pixels pixels, const ReadOptions& options);
/// All of the above, for a format with no tags of its own.
Pixels FinishGrid(Pixels pixels, GridFacts facts, const ReadOptions& options);

}  // namespace tsbm::detail
