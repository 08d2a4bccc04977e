#include "scene.h"

#include "common/io/console.h"
#include "inputs/ground_cell.h"
#include "inputs/sets.h"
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

}  // namespace

std::vector<Option> SceneFlags::Around(std::vector<Option> own) {
  std::vector<Option> options = {
      {"--heightmap", "FILE", "Start from this picture or elevation file, at its own size",
       [this](std::string_view file) -> Status {
         if (!heightmap.empty()) {
           return Error{ErrorCode::kBadValue,
                        "a map starts from one heightmap; to join several, first run 'gdalwarp "
                        "A.tif B.tif joined.tif'"};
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

bool SceneFlags::IsBigEndian() const {
  return heightmap.empty() ? import.FromCommandLine().big_endian : import.For(heightmap).big_endian;
}

Scene::Scene(const std::string& path, const SceneFlags& flags, int jobs) {
  if (!flags.heightmap.empty() && flags.size) {
    throw UsageFailure("give either --heightmap FILE to start from, or --size WxH, and not both");
  }
  if (path == "-" && flags.heightmap == "-") {
    throw UsageFailure("the strokes and the heightmap cannot both come from standard input");
  }
  std::optional<GroundFile> heightmap;
  if (!flags.heightmap.empty()) heightmap.emplace(flags.heightmap, flags);
  const std::int64_t cell_mm = heightmap ? DefaultCell(*heightmap) : 0;
  try {
    strokes_.emplace(path, flags.mask_sources, /*salvage=*/false, cell_mm);
  } catch (Failure& failure) {
    const std::string choices = heightmap ? CellChoices(*heightmap) : "";
    if (!choices.empty() && failure.message.starts_with("no cell"))
      failure.message = fmt::format("no cell is set. As for {}, {}", flags.heightmap, choices);
    throw;
  }
  StrokeFile& strokes = *strokes_;
  WorldSpec& spec = strokes.list.spec;
  strokes.list.edits = Must(EditsInForce(std::move(strokes.list.edits)), path);
  if (const auto missing = strokes.FindMasksOf(strokes.list.edits)) throw Failure(*missing);

  floats_ = flags.import.FromCommandLine().import.range.value_or(MetresOf(spec));
  Ground ground;
  if (heightmap) {
    SettleCell(*heightmap, spec.cell_mm);
    ground = ReadGround(*heightmap, flags, spec, floats_);
    ground.bottom_up = flags.flip_y;
    heightmap.reset();
  }
  spec.bounds = BoundsOf(flags, ground, spec);
  terrain_.emplace(path, std::move(strokes.list), strokes.masks, std::move(ground),
                   StartThreads(std::min(jobs, 128)));
  files_ = strokes.mask_files;
  files_.merge(strokes.included_files);
  files_.insert({path, FileOf(flags.heightmap)});
}

}  // namespace tsbm::cli
