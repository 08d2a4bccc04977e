#include "geo/ground/tiles.h"

#include <filesystem>
#include <map>

#include "common/io/console.h"
#include "geo/ground/esri_check.h"
#include "tsbm/import/heights.h"

namespace tsbm::geo {
namespace {

// ASTER, Copernicus, ALOS and NASADEM ship these on the same grid as their heights.
bool IsQualityLayer(const std::string& name) {
  const std::filesystem::path path = Lower(name);
  const std::string stem = path.stem().string();
  return path.extension() == ".num" || path.extension() == ".swb" ||
         std::ranges::any_of(std::array{"_num", "_edm", "_flm", "_hem", "_wbm", "_msk", "_stk"},
                             [&](const char* ending) { return stem.ends_with(ending); });
}

// Why a dataset is not a grid of heights, or "" if it is one.
std::string WhyNotHeights(GDALDatasetH dataset) {
  if (GDALGetRasterCount(dataset) == 0) {
    const char* first = GDALGetMetadataItem(dataset, "SUBDATASET_1_NAME", "SUBDATASETS");
    if (first == nullptr) return "it holds no grid";
    return fmt::format("it holds several grids; take one out, as 'gdal_translate {} one.tif' does",
                       first);
  }
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  const GDALColorInterp colour = GDALGetRasterColorInterpretation(band);
  if (colour == GCI_RedBand ||
      (colour == GCI_PaletteIndex && GDALGetRasterDataType(band) == GDT_Byte))
    return "it is a colour picture, and not heights; download the elevation itself";
  if (!Affine::Of(dataset)) {
    return "it has no coordinate system and no place on the earth; to start from it as it is, give "
           "it to 'tsbm sculpt --heightmap'";
  }
  return {};
}

// Metres in the unit of its heights. `note` says what was assumed, if they are not metres.
double HeightUnit(GDALDatasetH dataset, const Crs& crs, std::string& note) {
  double unit = MetresInUnit(GDALGetRasterUnitType(GDALGetRasterBand(dataset, 1)));
  OGRSpatialReferenceH whole = GDALGetSpatialRef(dataset);
  if (unit == 0 && whole != nullptr && OSRIsVertical(whole) != 0)
    unit = OSRGetTargetLinearUnits(whole, "VERT_CS", nullptr);
  const auto is_feet = [](double metres) { return std::abs(metres - kFoot) < 1e-4; };
  if (unit == 0 && !crs.IsGeographic() && is_feet(crs.Unit())) {
    note =
        "only its cells have a unit, so its heights were taken as feet too, and became metres; "
        "if they are not, give --height-unit m";
    return crs.Unit();
  }
  if (unit == 0 || unit == 1) return 1;
  note = fmt::format("its heights are in {}, and became metres",
                     is_feet(unit) ? "feet" : fmt::format("units of {:g}m", unit));
  return unit;
}

Crs CrsOfTile(const Source& source, GDALDatasetH dataset, const std::optional<Crs>& given) {
  if (const std::optional<Crs> stated = Crs::Of(GDALGetSpatialRef(dataset))) return *stated;
  if (given) return *given;
  throw Refusal(
      "it has no coordinate system; put its .prj file beside it, or name the system, as in "
      "--input-crs EPSG:27700",
      source.name);
}

// The usual values for a void count as one, declared or not, if no other sample comes near them.
void MarkUndeclaredVoids(Heights& samples) {
  const auto is_marker = [](float sample) {
    return sample == -9999 || sample == -32767 || sample == -32768 || sample == -99999;
  };
  float lowest = HUGE_VALF;
  for (const float sample : samples.values) {
    if (sample < lowest && !is_marker(sample)) lowest = sample;
  }
  for (float& sample : samples.values) {
    if (sample < lowest - 1000) sample = NAN;
  }
}

}  // namespace

bool Tile::SpansWholeDegrees() const {
  const Box box = Extent();
  const double slack = std::min(0.05, 1.01 * std::max(box.Width() / cols, box.Height() / rows));
  const auto whole = [&](double edge) { return std::abs(edge - std::round(edge)) <= slack; };
  return crs.IsGeographic() && std::min(box.Width(), box.Height()) > 0.5 &&
         std::ranges::all_of(std::array{box.low.x, box.low.y, box.high.x, box.high.y}, whole);
}

Heights Tile::Read(GDALDatasetH open, const Region& window) const {
  const auto read = [&](GDALRasterBandH band, auto& plane, GDALDataType type) {
    const auto [width, height] = SizeOf(window);
    ClearGdalError();
    CheckGdal(
        GDALRasterIO(band, GF_Read, static_cast<int>(window.col0), static_cast<int>(window.row0),
                     width, height, plane.values.data(), width, height, type, 0, 0) == CE_None,
        "read it", source.name);
  };
  GDALRasterBandH band = GDALGetRasterBand(open, 1);
  Heights samples(window.cols, window.rows, 0);
  read(band, samples, GDT_Float32);

  constexpr double kHuge = 1e30;  // Such as the largest float, which many writers use for a void.
  int declared = 0;
  const double no_data = GDALGetRasterNoDataValue(band, &declared);
  const float none = declared != 0 && std::abs(no_data) < kHuge ? static_cast<float>(no_data) : NAN;
  for (float& sample : samples.values) {
    if (sample == none || std::abs(sample) > kHuge) sample = NAN;
  }
  // GDAL takes an alpha band for the mask only if it holds small integers.
  GDALRasterBandH last = GDALGetRasterBand(open, GDALGetRasterCount(open));
  const bool alpha = last != band && GDALGetRasterColorInterpretation(last) == GCI_AlphaBand;
  if (alpha || (GDALGetMaskFlags(band) & (GMF_ALL_VALID | GMF_NODATA)) == 0) {
    Marks valid(window.cols, window.rows, 0);
    read(alpha ? last : GDALGetMaskBand(band), valid, GDT_Byte);
    for (std::size_t at = 0; at < samples.size(); ++at) {
      if (valid[at] == 0) samples[at] = NAN;
    }
  }
  MarkUndeclaredVoids(samples);
  for (float& sample : samples.values) sample = static_cast<float>(sample * scale + offset);
  return samples;
}

std::vector<Tile> FindTiles(const cli::Operands& files, const GroundOptions& options) {
  const std::optional<Crs> given = Crs::Parse(options.input_crs, "--input-crs");
  std::vector<Tile> tiles;
  std::vector<Crs> systems;
  std::map<std::string, std::vector<std::string>> notes;  // The files that each holds for.
  cli::Progress progress("opening");
  ForEachDataset(files, Kind::kRaster, [&](const Source& source, const Dataset& dataset) {
    std::string unfit = WhyNotHeights(dataset.get());
    if (source.named && !unfit.empty()) throw Refusal(unfit, source.name);
    if (IsQualityLayer(source.name) && (!source.named || files.size() > 1))
      unfit = "its name marks it as a layer of quality, and not heights";
    std::error_code missing;
    if (!source.named && std::filesystem::equivalent(source.path, options.output, missing))
      unfit = "it is the output";
    if (!unfit.empty()) return notes["left out, since " + unfit].push_back(source.name);

    Crs crs = CrsOfTile(source, dataset.get(), given);
    const auto known = std::ranges::find(systems, crs);
    crs = known != systems.end() ? *known : systems.emplace_back(crs);
    std::string note;
    const double unit =
        options.height_unit != 0 ? options.height_unit : HeightUnit(dataset.get(), crs, note);
    if (!note.empty()) notes[note].push_back(source.name);
    GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
    if (DriverOf(dataset) == "AAIGrid")
      CheckEsriGrid(source, GDALGetRasterNoDataValue(band, nullptr));
    progress.Update(tiles.size(), std::max(files.size(), tiles.size() + 1));
    tiles.push_back({source, crs, *Affine::Of(dataset.get()), GDALGetRasterXSize(dataset.get()),
                     GDALGetRasterYSize(dataset.get()), unit * GDALGetRasterScale(band, nullptr),
                     unit * GDALGetRasterOffset(band, nullptr),
                     fmt::format("{} {}", DriverOf(dataset),
                                 GDALGetDataTypeName(GDALGetRasterDataType(band)))});
    if (crs.IsGeographic() && !CanBeDegrees(tiles.back().Extent()))
      throw Refusal("its coordinate system is in degrees, but its coordinates are not",
                    source.name);
  });
  for (const auto& [note, names] : notes) {
    const std::string others =
        names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "";
    cli::NoteAbout(names.front() + others, note);
  }
  if (tiles.empty()) throw Refusal("none of the inputs is a grid of heights");
  return tiles;
}

}  // namespace tsbm::geo
