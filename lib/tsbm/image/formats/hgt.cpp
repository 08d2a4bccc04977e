// SRTM tiles: signed big-endian metres, north first, with no header.

#include <algorithm>
#include <cmath>
#include <utility>

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/image/detail/grid.h"
#include "tsbm/image/detail/readers.h"

namespace tsbm::detail {
namespace {

// A tile spans one degree, and is named for its south-west corner, as N35E138.hgt is.
std::optional<std::pair<double, double>> HgtCentre(std::string_view path) {
  const std::string name = Lower(path.substr(path.find_last_of("/\\") + 1));
  if (name.size() < 7 || (name[0] != 'n' && name[0] != 's') || (name[3] != 'e' && name[3] != 'w'))
    return std::nullopt;
  const auto latitude = ParseInteger(name.substr(1, 2), 0, 90);
  const auto longitude = ParseInteger(name.substr(4, 3), 0, 180);
  if (!latitude || !longitude) return std::nullopt;
  return std::pair(static_cast<double>(name[3] == 'w' ? -*longitude : *longitude) + 0.5,
                   static_cast<double>(name[0] == 's' ? -*latitude : *latitude) + 0.5);
}

}  // namespace

Size HgtSize(std::uint64_t file_bytes) {
  constexpr std::uint64_t kNarrowTile = 2 * 1801 * 3601;  // Far from the equator.
  if (file_bytes == kNarrowTile) return Size{1801, 3601};
  const auto side = static_cast<std::int64_t>(std::sqrt(static_cast<double>(file_bytes) / 2));
  if (2 * static_cast<std::uint64_t>(side * side) != file_bytes) {
    throw Corrupt(
        "HGT", "its " + std::to_string(file_bytes) + " bytes are not a square of 16-bit heights");
  }
  return CheckSize("HGT", side, side);
}

Pixels ReadHgt(Bytes file, const ReadOptions& options) {
  constexpr int kVoid = -32768;
  const Size size = HgtSize(file.size());
  Announce(options, size, 2 * file.size());
  Pixels pixels(size, 1, SampleType::kF32);
  Cursor cursor(file);
  for (float& sample : pixels.Samples<float>()) {
    const auto height = static_cast<std::int16_t>(cursor.Big<std::uint16_t>());
    sample = height == kVoid ? NAN : static_cast<float>(height);
  }
  pixels.Meaning().elevation = true;
  const double across = 1.0 / std::max(size.width - 1, 1);
  const double down = 1.0 / std::max(size.height - 1, 1);
  const auto centre = HgtCentre(options.name);
  const auto [east, north] = centre.value_or(std::pair(0.0, 0.0));
  // A geographic model, whose pixels are areas, on WGS 84.
  const GeoKeyTags wgs84{{{1, 1, 0, 3}, {1024, 0, 1, 2}, {1025, 0, 1, 1}, {2048, 0, 1, 4326}}};
  // The outer samples are centred on the tile's edges.
  return FinishGrid(
      std::move(pixels),
      {.height_metres = 1,
       .transform = {{east - (1 + across) / 2, across, 0, north + (1 + down) / 2, 0, -down}},
       .placed = centre.has_value(),
       .system = GridSystem{.unit = GridCell::Unit::kDegrees, .tags = wgs84}},
      options);
}

}  // namespace tsbm::detail
