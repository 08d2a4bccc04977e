#include "geo/commands.h"

#include <cmath>
#include <memory>

#include "common/io/console.h"
#include "common/output/names.h"

namespace tsbm::geo {
namespace {

// A bare length counts millimetres, so "--cell 30" is surely a slip.
Result<std::int64_t> ParseGroundLength(std::string_view text) {
  Result<std::int64_t> length = ParsePositiveLength(text);
  if (!length || *length >= 1000 || Lower(text).ends_with('m')) return length;
  return Error{ErrorCode::kBadValue,
               fmt::format("{} has no unit; write {}m for metres", Quoted(text), *length)};
}

Result<std::pair<std::int64_t, std::int64_t>> ParseGroundSize(std::string_view text) {
  const std::size_t by = text.find_first_of("xX");
  const Result<std::int64_t> across = ParseGroundLength(text.substr(0, by));
  if (!across) return across.error();
  const Result<std::int64_t> down =
      by == text.npos ? across : ParseGroundLength(text.substr(by + 1));
  if (!down) return down.error();
  return std::pair(*across, *down);
}

// Such as "-33.9" or "33.9°S", if `sides` is "ns".
Result<double> ParseDegrees(std::string_view text, std::string_view sides) {
  const std::string lower = Lower(PlainMinus(Trim(text)));
  std::string_view number = lower;
  const std::size_t side =
      number.empty() || number[0] == '-' ? text.npos : sides.find(number.back());
  if (side != text.npos) number = Trim(number.substr(0, number.size() - 1));
  if (constexpr std::string_view kSign = "°"; number.ends_with(kSign))
    number.remove_suffix(kSign.size());
  Result<double> degrees = ParseReal(number);
  if (degrees && side == 1) *degrees = -*degrees;
  return degrees;
}

Result<Point> ParseCentre(std::string_view text) {
  std::string_view rest = text;
  const Result<double> latitude = ParseDegrees(cli::TakeUntil(rest, ','), "ns");
  const Result<double> longitude = ParseDegrees(rest, "ew");
  if (latitude && longitude && std::abs(*latitude) <= 90 && std::abs(*longitude) <= 360)
    return Point{std::remainder(*longitude, 360), *latitude};
  if (latitude && longitude && std::abs(*longitude) <= 90 && std::abs(*latitude) <= 360) {
    return Error{ErrorCode::kBadValue,
                 fmt::format("a latitude is at most 90, so these seem swapped; give {},{}",
                             *longitude, *latitude)};
  }
  return Error{ErrorCode::kBadValue,
               Quoted(text) + " is not a latitude and a longitude in degrees, as 46.56,7.98 is"};
}

void AddSharedOptions(cli::Command& command, SharedOptions& options, const char* output) {
  command.options.insert(
      command.options.end(),
      {cli::TextOption("--input-crs", "CRS", options.input_crs,
                       "The coordinate system of inputs that state none, such as EPSG:27700"),
       cli::Required(cli::TextOption("-o,--output", output, options.output, "The file to write")),
       cli::Flag("--force", options.force, "Replace whatever is in the way"),
       cli::Flag("--json", options.json, "Print JSON, one object a line")});
}

void CheckSharedOptions(const cli::Operands& files, const SharedOptions& options) {
  if (files.empty()) throw cli::UsageFailure("give the files to read");
  if (options.output == "-" && options.json)
    throw cli::UsageFailure("a file and --json cannot share standard output; give -o FILE");
}

}  // namespace

cli::Command GroundCommand(std::function<void(const cli::Operands&, const GroundOptions&)> run) {
  const auto options = std::make_shared<GroundOptions>();
  cli::Command command{
      .name = "ground",
      .summary = "Join elevation files into one heightmap in metres",
      .operands = "FILE...",
      .description =
          "Makes one grid of square cells, north up, from elevation in any format, projection and "
          "unit that GDAL reads, and fills its voids. A FILE may be a folder or an archive. "
          "Prints the lines that start a stroke file; give the grid to 'tsbm sculpt --heightmap'.",
      .options = {cli::Required(cli::ParsedOption("--cell", "LENGTH", options->cell_mm,
                                                  ParseGroundLength,
                                                  "The distance between posts, such as 10m")),
                  cli::ParsedOption("--centre", "LAT,LON", options->centre, ParseCentre,
                                    "The middle post, in degrees; by default the grid covers the "
                                    "inputs"),
                  cli::ParsedOption("--size", "LENGTH[xLENGTH]", options->size_mm, ParseGroundSize,
                                    "With --centre: west to east, and north to south"),
                  cli::TextOption("--crs", "CRS", options->crs,
                                  "The grid's projection; by default one that is true to scale"),
                  cli::Flag("--despike", options->despike, "Remove lone spikes and pits"),
                  options->HeightUnitOption(), options->VoidsOption()},
      .examples = {"tsbm ground places/*.hgt --cell 200m -o whole.tif",
                   "tsbm ground places --centre 46.5,8 --size 8km --cell 10m -o ground.tif"},
      .run = [options, run = std::move(run)](const cli::Operands& files) {
        CheckSharedOptions(files, *options);
        if (options->centre.has_value() != options->size_mm.has_value())
          throw cli::UsageFailure(
              "give --centre and --size together, or neither to cover the inputs");
        cli::RefuseOtherFormat(options->output, "a GeoTIFF", {".tif", ".tiff"});
        if (options->output == "-" && cli::OutputIsTerminal())
          throw cli::UsageFailure("the output is binary and this is a terminal; give -o FILE");
        run(files, *options);
        return cli::Exit::kDone;
      }};
  AddSharedOptions(command, *options, "OUT.tif");
  return command;
}

cli::Command ShapesCommand(std::function<void(const cli::Operands&, const ShapesOptions&)> run) {
  const auto options = std::make_shared<ShapesOptions>();
  cli::Command command{
      .name = "shapes",
      .summary = "Turn a map's roads, rivers and lakes into shapes",
      .operands = "FILE...",
      .description =
          "Writes the lines and polygons of GeoJSON, GPX, KML, Shapefile, GeoPackage or OSM files "
          "as shape lines in a heightmap's metres. Include the result in a stroke file, and use "
          "each shape as @NAME.",
      .options = {cli::Required(cli::TextOption("--on", "GROUND.tif", options->ground,
                                                "The heightmap, as 'tsbm ground' writes it")),
                  cli::TextOption("--name", "FIELD", options->name_field,
                                  "The field that names the shapes; 'name' by default"),
                  cli::Flag("--swap-axes", options->swap_axes,
                            "The files have latitude and longitude the wrong way round")},
      .examples = {"tsbm shapes places/map.geojson --on ground.tif -o map.strokes"},
      .run = [options, run = std::move(run)](const cli::Operands& files) {
        CheckSharedOptions(files, *options);
        cli::RefuseOtherFormat(options->output, "a stroke file", {".strokes"});
        run(files, *options);
        return cli::Exit::kDone;
      }};
  AddSharedOptions(command, *options, "OUT.strokes");
  return command;
}

}  // namespace tsbm::geo
