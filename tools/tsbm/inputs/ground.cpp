#include "ground.h"

#include <cmath>

#include "common/io/console.h"
#include "inputs/load.h"
#include "outputs/terrain_files.h"

namespace tsbm::cli {
namespace {

// With no real heights, a heightmap is rounded to 16 bits, as it always was.
Heights ReadUnits(const PixelView& pixels, const ImportOptions& options, const std::string& path,
                  Range& floats) {
  Result<Heights> plane = ReadHeightsAsPlane(pixels, options);
  if (!plane && plane.error().code == ErrorCode::kNeedsRange) {
    const Range extent = Must(ReadHeights(pixels, options), path).extent;
    throw InputFailure(
        {ErrorCode::kNeedsRange,
         fmt::format("{}. If they are metres, put 'heights {:.0f}m {:.0f}m' in the strokes instead",
                     plane.error().message, std::floor(extent.low), std::floor(extent.high) + 1)},
        path);
  }
  if (!plane) throw InputFailure(plane.error(), path);
  if (!options.range && !options.auto_range) return std::move(*plane);

  const Heights source = Must(ReadHeights(pixels, options), path);
  const auto [low, high] = source.extent;
  if (options.auto_range) {
    if (source.own_units && low < high) floats = source.extent;
  } else if (source.own_units) {
    const bool shares = std::max(-floats.low, floats.high) <= 1.001;
    const double unit = shares ? std::max(pixels.meaning.integer_white, 1.0) : 1;
    if (static_cast<float>(low / unit) < static_cast<float>(floats.low) ||
        static_cast<float>(high / unit) > static_cast<float>(floats.high)) {
      plane->notes.push_back(
          fmt::format("heights saturated on reading; --range {}:{} would keep them all",
                      static_cast<float>(low), static_cast<float>(high)));
    }
  }
  return std::move(*plane);
}

}  // namespace

bool Ground::Overflows() const {
  return heights && (static_cast<float>(heights->extent.low) < static_cast<float>(ends.low) ||
                     static_cast<float>(heights->extent.high) > static_cast<float>(ends.high));
}

Range MetresOf(const WorldSpec& spec) { return {spec.Metres(0), spec.Metres(kPostMax)}; }

Ground ReadGround(const std::string& path, const ImportFlags& flags, const WorldSpec& spec,
                  Range& floats) {
  const Settings settings = flags.For(path);
  const ImportOptions& typed = flags.FromCommandLine().import;
  // An options file is there to make masks. Only what says how to read the heights counts.
  ImportOptions options = spec.HasHeights() ? typed : settings.import;
  const Channel channel = settings.import.channel;
  options = {.channel = channel == Channel::kTerrarium || channel == Channel::kMapbox
                            ? channel
                            : typed.channel,
             .range = options.range,
             .auto_range = options.auto_range,
             .crop = settings.import.crop};
  if (!settings.options_file.empty()) {
    NoteAbout(path, fmt::format("using any {}--raw-size or --big-endian in {}",
                                spec.HasHeights() ? "" : "--range, ", settings.options_file));
  }
  if (options.range) floats = *options.range;

  const Image image = ReadPicture(path, settings);
  const PixelView pixels = image.pixels.View();
  Heights heights = spec.HasHeights() ? Must(ReadHeights(pixels, options), path)
                                      : ReadUnits(pixels, options, path, floats);
  Ground ground;
  const bool stretched = spec.HasHeights() && options.auto_range;
  if (stretched && heights.extent.low < heights.extent.high) {
    ground.ends = heights.extent;
    if (heights.own_units) {
      floats = heights.extent;
      heights.notes.push_back(fmt::format(
          "--range auto stretches {:g} to {:g} over the whole heights line; leave it out if those "
          "are metres",
          floats.low, floats.high));
    }
  } else if (heights.own_units) {
    ground.ends = floats;
  }
  MaskFacts facts{.path = path, .findings = image.findings, .notes = heights.notes};
  facts.findings.insert(facts.findings.end(), heights.findings.begin(), heights.findings.end());
  for (Finding& finding : facts.findings) {
    if (spec.HasHeights() && finding.code == FindingCode::kPackedRgb)
      finding.message = Replaced(finding.message, " --range auto", "");
  }
  DropAllowed(facts.findings, settings);
  Announce(facts);
  ground.heights = std::make_shared<const Heights>(std::move(heights));
  return ground;
}

}  // namespace tsbm::cli
