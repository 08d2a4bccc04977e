#include "ground.h"

#include <algorithm>
#include <cmath>

#include "common/io/console.h"
#include "inputs/load.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

// An options file is there to make masks. Only what says how to read the heights counts.
ImportOptions OptionsForGround(const GroundFile& file, const GroundFlags& flags,
                               const WorldSpec& spec) {
  const ImportOptions& typed = flags.import.FromCommandLine().import;
  const ImportOptions& filed = file.settings.import;
  const ImportOptions& ranged = spec.HasHeights() ? typed : filed;
  const bool packed = filed.channel == Channel::kTerrarium || filed.channel == Channel::kMapbox;
  const bool in_path = !PartOf(file.path).empty();
  ImportOptions options{.channel = packed || in_path ? filed.channel : typed.channel,
                        .range = ranged.range,
                        .auto_range = ranged.auto_range,
                        .crop = filed.crop,
                        .height_unit = flags.height_unit,
                        .sea = flags.sea};
  const bool in_metres = spec.HasHeights() && !options.range && !options.auto_range;
  options.colour = filed.colour;
  const bool own_units = HasOwnUnits(file.image.pixels.View(), options.channel);
  if (flags.height_unit != 0 && !own_units) {
    throw UsageFailure(
        "--height-unit is for elevation and floats; the samples of this picture "
        "span the heights line, so leave it out");
  }
  if (!in_metres && options.height_unit == 0) options.height_unit = 1;  // A range is in its units.
  if (flags.sea != SeaFill::kLevel) return options;
  if (!in_metres) throw UsageFailure("--voids LEVEL needs a heights line, and no --range");
  options.sea_level =
      own_units ? static_cast<double>(flags.sea_level_mm) / 1000
                : 65535.0 * static_cast<double>(spec.Level(flags.sea_level_mm)) / kPostMax;
  return options;
}

// A line that holds these metres, in round numbers.
std::string HeightsLineFor(Range metres) {
  if (std::max(-metres.low, metres.high) > 1e8) return "a heights line";
  double step = 1;
  while (1000 * step < metres.high - metres.low) step *= 10;
  return fmt::format(
      "'heights {:.0f}m {:.0f}m'", std::floor(metres.low / step) * step + 0.0,
      std::max(std::ceil(metres.high / step), std::floor(metres.low / step) + 1) * step + 0.0);
}

std::string RangeToKeep(Range extent) {
  return fmt::format("heights saturated on reading; --range {}:{} would keep them all",
                     static_cast<float>(extent.low), static_cast<float>(extent.high));
}

// With no `heights` line, a heightmap is rounded to 16 bits.
Heights ReadUnits(const PixelView& pixels, const ImportOptions& options, const std::string& path,
                  Range& floats) {
  Result<Heights> plane = ReadHeightsAsPlane(pixels, options);
  if (!plane && plane.error().code == ErrorCode::kNeedsRange) {
    const ImportOptions stated{
        .channel = options.channel, .crop = options.crop, .colour = options.colour};
    throw InputFailure(
        {ErrorCode::kNeedsRange,
         fmt::format("{}. If they are real heights, put {} in the strokes instead",
                     plane.error().message,
                     HeightsLineFor(Must(ReadHeights(pixels, stated), path).extent))},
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
      plane->notes.push_back(RangeToKeep(source.extent));
    }
  }
  return std::move(*plane);
}

// Read in the wrong way, these would give noise.
void RefuseMisreading(const std::vector<Finding>& findings, const GroundFile& file,
                      const ImportOptions& options, const WorldSpec& spec) {
  for (const Finding& finding : findings) {
    const bool unsettled =
        (finding.code == FindingCode::kPackedRgb && options.channel == Channel::kAuto) ||
        (finding.code == FindingCode::kSwappedBytes && !file.settings.big_endian);
    if (!unsettled) continue;
    std::string seen = finding.message;
    if (spec.HasHeights()) seen = seen.substr(0, seen.find(" --range auto"));
    throw InputFailure(
        {ErrorCode::kBadValue,
         fmt::format("{1}: {0}, or to read it as it is, --allow {1}", seen, Name(finding.code))},
        file.path);
  }
}

// For heights that are taken as metres.
void RefuseDistortion(const Ground& ground, const GroundFile& file, const GroundFlags& flags) {
  const auto [low, high] = ground.heights->extent;
  const PixelView pixels = file.image.pixels.View();
  const bool plain_floats = pixels.type == SampleType::kF32 && !pixels.meaning.elevation &&
                            pixels.meaning.integer_white == 0;
  if (plain_floats && flags.height_unit == 0 && low >= 0 && high <= 1 && high - low > 0.5 &&
      ground.ends.high - ground.ends.low > 10) {
    throw InputFailure({ErrorCode::kNeedsRange,
                        "its floats run from 0 to 1, which as metres is flat ground; give --range "
                        "0:1 if they span the heights line, or --height-unit m if they are metres"},
                       file.path);
  }
  if (!ground.Overflows() || file.settings.Allows(FindingCode::kClipped)) return;
  throw InputFailure(
      {ErrorCode::kBadValue,
       fmt::format(
           "its heights run from {:.7g}m to {:.7g}m, and the strokes hold only {:.7g}m to "
           "{:.7g}m; put {} there, or give --allow clipped to flatten what lies beyond",
           low, high, ground.ends.low, ground.ends.high,
           HeightsLineFor({std::min(low, ground.ends.low), std::max(high, ground.ends.high)}))},
      file.path);
}

}  // namespace

std::optional<Placement> Ground::PlacementOfPosts(const PostRegion& bounds, int every) const {
  if (!placement) return std::nullopt;
  const std::int64_t row = bottom_up ? bounds.Bottom() - 1 : -bounds.row0;
  return placement->From(static_cast<double>(-bounds.col0), static_cast<double>(row), every,
                         bottom_up ? -every : every);
}

Range Ground::Held() const {
  const double step = (ends.high - ends.low) / 65535;
  // A float in a file may lie just beyond the end that it was rounded from.
  return {std::min<double>(ends.low - step, static_cast<float>(ends.low)),
          std::max<double>(ends.high + step, static_cast<float>(ends.high))};
}

bool Ground::Overflows() const {
  return heights && (heights->extent.low < Held().low || heights->extent.high > Held().high);
}

std::pair<std::int64_t, std::int64_t> Ground::Clipped(const PostRegion& bounds,
                                                      const PostRegion& window) const {
  std::pair<std::int64_t, std::int64_t> counts;
  if (!Overflows()) return counts;
  const Range held = Held();
  for (std::int64_t row = 0; row < window.rows; ++row) {
    const std::int64_t down = window.row0 - bounds.row0 + row;
    for (std::int64_t col = 0; col < window.cols; ++col) {
      const double height =
          heights->At(static_cast<int>(window.col0 - bounds.col0 + col),
                      static_cast<int>(bottom_up ? bounds.rows - 1 - down : down));
      counts.first += height < held.low;
      counts.second += height > held.high;
    }
  }
  return counts;
}

std::vector<Option> GroundFlags::Options() {
  std::vector<Option> options =
      import.Only({"--crop", "--channel", "--range", "--raw-size", "--big-endian", "--allow"});
  for (Option& option : options) {
    if (option.names == "--range")
      option.help = "The floats that stand for 0 and 65535, in and out, if they are not metres";
    if (option.names == "--allow") {
      option.help =
          "Go on though the heightmap would be clipped, has another cell, or has one of "
          "these findings: clipped, cell, packed-rgb, swapped-bytes";
    }
  }
  options.insert(options.end(), {HeightUnitOption(), VoidsOption()});
  for (Option& option : options) option.group = "Heightmap options";
  return options;
}

GroundFile::GroundFile(std::string file, const GroundFlags& flags) : path(std::move(file)) {
  const Input input = OneInput(path);
  if (input.failure) throw Failure(*input.failure);
  settings = flags.import.For(path);
  image = ReadPicture(input, settings);
}

Range MetresOf(const WorldSpec& spec) { return {spec.Metres(0), spec.Metres(kPostMax)}; }

Ground ReadGround(const GroundFile& file, const GroundFlags& flags, const WorldSpec& spec,
                  Range& floats) {
  const std::string& path = file.path;
  const ImportOptions options = OptionsForGround(file, flags, spec);
  if (!file.settings.options_file.empty()) {
    NoteAbout(path, fmt::format("using any {}--raw-size or --big-endian in {}",
                                spec.HasHeights() ? "" : "--range, ", file.settings.options_file));
  }
  if (options.range) floats = *options.range;
  MaskFacts facts{.path = path, .findings = file.image.findings};
  DropAllowed(facts.findings, file.settings);
  RefuseMisreading(facts.findings, file, options, spec);

  const PixelView pixels = file.image.pixels.View();
  Heights read = spec.HasHeights() ? Must(ReadHeights(pixels, options), path)
                                   : ReadUnits(pixels, options, path, floats);
  DropAllowed(read.findings, file.settings);
  RefuseMisreading(read.findings, file, options, spec);
  facts.findings.insert(facts.findings.end(), read.findings.begin(), read.findings.end());
  facts.notes = read.notes;

  Ground ground{std::make_shared<const Heights>(std::move(read))};
  if (const auto& whole = pixels.meaning.placement) {
    const Region crop = options.crop.value_or(Region{});
    ground.placement = std::make_shared<const Placement>(
        whole->From(static_cast<double>(crop.col0), static_cast<double>(crop.row0)));
  }
  const Heights& heights = *ground.heights;
  const bool stretched = spec.HasHeights() && options.auto_range;
  if (stretched && heights.extent.low < heights.extent.high) {
    ground.ends = heights.extent;
    if (heights.own_units) {
      floats = heights.extent;
      facts.notes.push_back(fmt::format(
          "--range auto stretches {:g} to {:g} over the whole heights line; leave it out if those "
          "are metres",
          floats.low, floats.high));
    }
  } else if (heights.own_units) {
    ground.ends = floats;
    if (!options.range) RefuseDistortion(ground, file, flags);
    if (options.range && ground.Overflows()) facts.notes.push_back(RangeToKeep(heights.extent));
  }
  if (const double unit = pixels.meaning.height_unit;
      heights.own_units && options.height_unit == 0 && unit != 0 && unit != 1) {
    facts.notes.push_back(
        pixels.meaning.height_unit_from_cell
            ? fmt::format("only its cells have a unit, so its heights were taken as {} too, and "
                          "became metres; if they are not, give --height-unit m",
                          UnitText(unit))
            : fmt::format("its heights are in {}, and became metres", UnitText(unit)));
  }
  Announce(facts);
  return ground;
}

}  // namespace tsbm::cli
