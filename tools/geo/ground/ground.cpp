#include "geo/ground/ground.h"

#include <cpl_vsi.h>

#include "common/io/console.h"
#include "common/io/json.h"
#include "geo/ground/voids.h"
#include "geo/ground/warp.h"

namespace tsbm::geo {
namespace {

void SaveGeoTiff(Heights& heights, const Grid& grid, const GroundOptions& options) {
  constexpr const char* kPath = "/vsimem/ground.tif";
  const Dataset plain = AsDataset(heights, heights.Bounds(), grid.crs, grid.ToCrs());
  GDALSetRasterUnitType(GDALGetRasterBand(plain.get(), 1), "metre");
  const char* how[] = {"COMPRESS=DEFLATE", "PREDICTOR=3", "ZLEVEL=1", "BLOCKYSIZE=16", nullptr};
  cli::Progress progress("writing");
  ClearGdalError();
  const bool made =
      Dataset(GDALCreateCopy(GDALGetDriverByName("GTiff"), kPath, plain.get(), TRUE,
                             const_cast<char**>(how), ShowProgress, &progress)) != nullptr;
  CheckGdal(made, "make the GeoTIFF", options.output);
  // GDAL writes what the tags cannot hold into a second file.
  if (VSIStatBufL status; VSIStatL("/vsimem/ground.tif.aux.xml", &status) == 0)
    throw Refusal("a GeoTIFF cannot hold the projection " + grid.crs.Name() +
                  "; give another --crs");
  vsi_l_offset size = 0;
  const Owned<GByte*, VSIFree> bytes(VSIGetMemFileBuffer(kPath, &size, TRUE));
  SaveOutput({bytes.get(), static_cast<std::size_t>(size)}, "ground", options);
}

void NoteFilling(const FilledGround& ground, const GroundOptions& options) {
  if (ground.voids != ground.sea) {
    cli::NoteAbout(options.output,
                   fmt::format("{} with no data, filled smoothly from the ground around",
                               cli::Count(ground.voids - ground.sea, "post")));
  }
  if (ground.sea == 0) return;
  cli::NoteAbout(
      options.output,
      fmt::format(
          "{} {}, taken for sea at {:.6g}m{}", cli::Count(ground.sea, "post"),
          ground.missing_ocean ? "in ocean tiles that were not given" : "with no data at the edge",
          ground.sea_level,
          options.sea == SeaFill::kLowest ? "; --voids nearest or LEVEL fills them otherwise"
                                          : ""));
}

// Round numbers, with room to dig and to build.
std::string HeightsLine(double low, double high) {
  const double room = std::max(50.0, (high - low) / 10);
  const double step = high - low > 500 ? 100 : 10;
  return fmt::format("heights {:.0f}m {:.0f}m", std::floor((low - room) / step) * step + 0.0,
                     std::ceil((high + room) / step) * step + 0.0);
}

}  // namespace

void MakeGround(const cli::Operands& files, const GroundOptions& options) {
  const std::vector<Tile> tiles = FindTiles(files, options);
  const Grid grid = PlanGrid(tiles, options);
  std::optional<Resampled> resampled = Resample(tiles, grid, options.despike);
  const std::size_t spikes = resampled ? resampled->spikes : 0;
  FilledGround ground = FillVoids(std::move(resampled), tiles, grid, options);
  SaveGeoTiff(ground.heights, grid, options);

  if (options.despike) cli::NoteAbout(options.output, "removed " + cli::Count(spikes, "spike"));
  NoteFilling(ground, options);
  const auto [low, high] = std::ranges::minmax(ground.heights.values);
  if (options.json) {
    const auto rounded = [](double metres) { return std::round(metres * 1000) / 1000; };
    return cli::PrintJson({{"output", options.output},
                           {"width", grid.cols},
                           {"height", grid.rows},
                           {"cell_m", grid.cell},
                           {"min_m", rounded(low)},
                           {"max_m", rounded(high)},
                           {"voids", ground.voids},
                           {"crs", grid.crs.Name()}});
  }
  // All of it can start a stroke file.
  const std::string lines[] = {
      fmt::format("# {}  {}x{}, heights {:.1f}m to {:.1f}m", cli::Printable(options.output),
                  grid.cols, grid.rows, low, high),
      "cell " + LengthText(options.cell_mm), HeightsLine(low, high)};
  for (const std::string& line : lines)
    options.output == "-" ? cli::Note(line) : cli::Write(line + '\n');
}

}  // namespace tsbm::geo
