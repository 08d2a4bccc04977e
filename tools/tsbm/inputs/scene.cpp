#include "scene.h"

#include <cmath>
#include <tuple>

#include "common/io/console.h"
#include "inputs/ground_cell.h"
#include "inputs/operands.h"
#include "inputs/sets.h"
#include "tsbm/base/text.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm::cli {
namespace {

Result<PostRegion> ParseWorldSize(std::string_view text) {
  const Result<Size> size = ParseSize(text);
  if (size) return PostRegion{0, 0, size->width, size->height};
  if (size.error().code != ErrorCode::kPastLimit) return size.error();
  Result<PostRegion> large = ParseRegion("0,0," + std::string(text));
  if (large || large.error().code == ErrorCode::kPastLimit) return large;
  return size.error();
}

PostRegion BoundsOf(const SceneFlags& flags, const Ground& ground, const WorldSpec& spec) {
  std::optional<PostRegion> given = flags.size;
  if (ground.heights) {
    const auto [width, height] = ground.heights->samples.Dimensions();
    given = PostRegion{0, 0, width, height};
  }
  if (spec.bounds.cols == 0) {
    if (given) return *given;
    throw UsageFailure(
        "give either --heightmap FILE to start from or --size WxH, or put a line like "
        "'bounds 0,0,1025x1025' in the strokes");
  }
  if (!given || (given->cols == spec.bounds.cols && given->rows == spec.bounds.rows)) {
    return spec.bounds;
  }
  const std::string clash = fmt::format("is {}x{}, and the strokes have 'bounds {}'", given->cols,
                                        given->rows, RegionText(spec.bounds));
  if (flags.size) {
    throw UsageFailure("--size " + clash + "; leave it out, and for a part give --region");
  }
  throw InputFailure({ErrorCode::kBadValue, "the heightmap " + clash +
                                                "; each sample is one post, so remove that line, "
                                                "and make the cell the distance between samples"},
                     flags.heightmap);
}

// What a heightmap has to say if the strokes have no `cell` line.
struct OfferedCell {
  std::int64_t mm = 0;
  std::string choices;
};

// The cell to draw a heightmap with, and why that may be wrong.
std::pair<std::int64_t, std::string> LikelyCell(const std::optional<GridCell>& cell) {
  constexpr double kDegreeMetres = 111'000;
  if (!cell) return {1000, "it does not say how far apart its samples are, so 1m is assumed"};
  const bool degrees = cell->unit == GridCell::Unit::kDegrees;
  const double metres = cell->down * (degrees ? kDegreeMetres : cell->metres);
  const std::int64_t mm = std::llround(std::clamp(1000 * metres, 1.0, 1e9));
  const bool square = !cell->skewed && std::abs(cell->across - cell->down) <= cell->down / 100;
  if (degrees || !square) {
    return {mm, fmt::format("its cells are {} but are drawn as squares of {}, so distances and "
                            "slopes are not true; 'tsbm ground' makes a grid where they are",
                            degrees ? "in degrees" : "not square", LengthText(mm))};
  }
  const bool unnamed = cell->unit == GridCell::Unit::kUnknown;
  return {mm, unnamed ? "it does not name the unit of its cells, so metres are assumed" : ""};
}

}  // namespace

std::vector<Option> SceneFlags::Around(std::vector<Option> own) {
  std::vector<Option> options = {
      {"--heightmap", "FILE", "Start from this picture or elevation file, at its own size",
       [this](std::string_view file) -> Status {
         if (!heightmap.empty()) {
           return Error{ErrorCode::kBadValue,
                        "a map starts from one heightmap; to join several, first run 'tsbm ground "
                        "A.tif B.tif --cell 10m -o joined.tif'"};
         }
         heightmap = file;
         return {};
       }},
      ParsedOption("--size", "WxH", size, ParseWorldSize,
                   "Or start from this many posts at the base, if the file has no bounds"),
      MasksOption(mask_sources),
  };
  options.insert(options.end(), own.begin(), own.end());
  for (Option& option : Options()) options.push_back(std::move(option));
  return options;
}

std::string SceneFlags::StrokesIn(const std::string& file) {
  if (!HasImageExtension(FileOf(file)) && !HasMaskExtension(FileOf(file))) return file;
  if (!heightmap.empty() || size) {
    throw UsageFailure(Quoted(file) + " is itself a heightmap; leave out --heightmap and --size");
  }
  heightmap = file;
  return {};
}

bool SceneFlags::IsBigEndian() const {
  return heightmap.empty() ? import.FromCommandLine().big_endian : import.For(heightmap).big_endian;
}

Scene::Scene(const std::string& path, const SceneFlags& flags, int jobs, Shelf* shelf) {
  if (!flags.heightmap.empty() && flags.size) {
    throw UsageFailure("give either --heightmap FILE to start from, or --size WxH, and not both");
  }
  if (path == "-" && flags.heightmap == "-") {
    throw UsageFailure("the strokes and the heightmap cannot both come from standard input");
  }
  Shelf own_shelf;
  if (shelf == nullptr) shelf = &own_shelf;
  if (!flags.heightmap.empty()) shelf->WatchPicture(flags.heightmap);
  Ground ground;
  EditList list =
      path.empty() ? EditList{ReadAlone(flags, ground)} : ReadStrokes(path, flags, *shelf, ground);
  ground.bottom_up = ground.heights && flags.flip_y;
  list.spec.bounds = BoundsOf(flags, ground, list.spec);
  terrain_.emplace(path, std::move(list), strokes_ ? strokes_->masks : no_masks_, std::move(ground),
                   StartThreads(std::min(jobs, 128)));
  files_.insert({path, FileOf(flags.heightmap)});
}

EditList Scene::ReadStrokes(const std::string& path, const SceneFlags& flags, Shelf& shelf,
                            Ground& ground) {
  std::optional<GroundFile> decoded;
  const auto heightmap = [&]() -> GroundFile& {
    return decoded ? *decoded : decoded.emplace(flags.heightmap, flags);
  };
  OfferedCell cell;
  if (const auto* kept = shelf.Find<OfferedCell>("cell")) {
    cell = *kept;
  } else if (!flags.heightmap.empty()) {
    cell = {DefaultCell(heightmap()), CellChoices(heightmap())};
    shelf.Keep("cell", flags.heightmap, cell);
  }
  try {
    strokes_.emplace(path, flags.mask_sources, /*salvage=*/false, cell.mm, &shelf);
  } catch (Failure& failure) {
    if (!cell.choices.empty() && failure.message.starts_with("no cell"))
      failure.message = fmt::format("no cell is set. As for {}, {}", flags.heightmap, cell.choices);
    throw;
  }
  StrokeFile& strokes = *strokes_;
  const WorldSpec& spec = strokes.list.spec;
  strokes.list.edits = Must(EditsInForce(std::move(strokes.list.edits)), path);
  if (const auto missing = strokes.FindMasksOf(strokes.list.edits)) throw Failure(*missing);
  files_ = strokes.mask_files;
  files_.merge(strokes.included_files);
  notes_ = strokes.slips;

  floats_ = flags.import.FromCommandLine().import.range.value_or(MetresOf(spec));
  const std::string key = fmt::format("ground {} {} {}", spec.cell_mm, spec.low_mm, spec.high_mm);
  if (const auto* kept = shelf.Find<std::pair<Ground, Range>>(key)) {
    std::tie(ground, floats_) = *kept;
  } else if (!flags.heightmap.empty()) {
    SettleCell(heightmap(), spec.cell_mm);
    ground = ReadGround(heightmap(), flags, spec, floats_);
    shelf.Keep(key, flags.heightmap, std::pair(ground, floats_));
  }
  return std::move(strokes.list);
}

// Nothing is written from this, so it may guess where a stroke file would have to say.
WorldSpec Scene::ReadAlone(const SceneFlags& flags, Ground& ground) {
  constexpr std::int64_t kBeyondAnyPeak = 100'000'000;
  const GroundFile file(flags.heightmap, flags);
  const PixelView pixels = file.image.pixels.View();
  const ImportOptions& options = file.settings.import;
  const auto [cell_mm, doubt] = LikelyCell(pixels.meaning.cell);
  WorldSpec spec{.cell_mm = cell_mm};
  if (HasOwnUnits(pixels, options.channel) && !options.range && !options.auto_range) {
    const ImportOptions plain{.channel = options.channel, .crop = options.crop};
    const auto [low, high] = Must(ReadHeights(pixels, plain), file.path).extent;
    if (pixels.meaning.elevation || flags.height_unit != 0 || low < 0 || high > 1) {
      spec.low_mm = -kBeyondAnyPeak;
      spec.high_mm = kBeyondAnyPeak;
    }
  }
  floats_ = options.range.value_or(MetresOf(spec));
  ground = ReadGround(file, flags, spec, floats_);
  if (!doubt.empty()) {
    NoteAbout(file.path, doubt);
    notes_.push_back({ErrorCode::kBadValue, doubt});
  }
  return spec;
}

}  // namespace tsbm::cli
