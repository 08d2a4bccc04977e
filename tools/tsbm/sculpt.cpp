#include "commands.h"
#include "io/load_strokes.h"
#include "render/hillshade.h"
#include "tsbm/brush/heightmap.h"
#include "tsbm/import/steps.h"

namespace tsbm::cli {
namespace {

// Whole landscapes are flatter than the brushes that Hillshade expects.
constexpr float kRelief = 0.09F;

struct SculptFlags {
  std::vector<std::string> mask_folders;
  std::string heightmap;
  std::optional<Size> size;
  std::string output;
  std::string preview;
  int jobs = 1;
  bool force = false;
  bool json = false;
  ImportFlags import;
};

void CheckUsage(const SculptFlags& flags, const std::string& strokes) {
  if (flags.heightmap.empty() != flags.size.has_value()) {
    throw UsageFailure("give either --heightmap FILE to start from, or --size WxH to start at 0");
  }
  if (strokes == "-" && flags.heightmap == "-") {
    throw UsageFailure("the strokes and the heightmap cannot both come from standard input");
  }
  RequireRoomForJson(flags.output, flags.json);
  if (flags.preview.empty()) return;
  RequirePngName(flags.preview);
  RequireRoomForJson(flags.preview, flags.json);
  if (Identity(flags.preview) == Identity(flags.output)) {
    throw UsageFailure("the preview would replace the heights; give each a file of its own");
  }
}

void ProtectInputs(const SculptFlags& flags, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    for (const std::string& output : {flags.output, flags.preview}) {
      if (!flags.force && !input.empty() && !output.empty()) RefuseToOverwrite(input, output);
    }
  }
}

Pixels ReadHeights(const std::string& path, const Settings& settings) {
  if (!settings.options_file.empty()) {
    NoteAbout(path, "using any --range, --raw-size or --big-endian in " + settings.options_file);
  }
  const Image image = ReadPicture(path, settings);
  Announce({.path = path, .findings = image.findings});
  const std::optional<Range> range = settings.import.range;
  Pixels heights = Must(ImportHeights(image.pixels.View(), range), path);
  if (range && image.pixels.Type() == SampleType::kF32) {
    const Channel colour = ChooseChannel(image.pixels.View(), Channel::kGray);
    const std::span<const float> floats = image.pixels.Samples<float>();
    const std::size_t first = colour == Channel::kBlue ? 2 : colour == Channel::kGreen ? 1 : 0;
    float low = floats[first];
    float high = low;
    for (std::size_t i = first; i < floats.size(); i += image.pixels.Channels()) {
      low = std::min(low, floats[i]);
      high = std::max(high, floats[i]);
    }
    if (low < static_cast<float>(range->low) || high > static_cast<float>(range->high)) {
      NoteAbout(path, fmt::format("heights saturated on reading; --range {}:{} would keep them all",
                                  low, high));
    }
  }
  return heights;
}

// The starting heights are freed as soon as the heightmap has them.
Heightmap Start(const SculptFlags& flags, const Settings& settings) {
  if (flags.size) return Must(Heightmap::Make(flags.size->width, flags.size->height));
  const Pixels plane = ReadHeights(flags.heightmap, settings);
  const auto [width, height] = plane.Dimensions();
  return Must(Heightmap::Make(width, height, plane.Samples<std::uint16_t>()), flags.heightmap);
}

struct Sculpted {
  Pixels plane;
  SculptReport report;
};

Sculpted Replay(Heightmap map, const StrokeList& strokes, const BrushMaskRegistry& masks,
                int threads) {
  Progress bar("Sculpting");
  const auto progress = [&](std::int64_t done, std::int64_t total) { bar.Update(done, total); };
  const SculptReport report = Must(map.Sculpt(strokes, masks, {threads, progress}));
  Pixels plane({map.Width(), map.Height()}, 1, SampleType::kU16);
  map.Round(plane.Samples<std::uint16_t>());
  return {std::move(plane), report};
}

void NoteSurprises(const SculptReport& report, Size size, std::int64_t cell_mm) {
  if (report.saturated_high > 0) {
    Note(fmt::format("heights saturated at 65535, {}; smaller amounts would keep the peaks",
                     Count(report.saturated_high, "time")));
  }
  if (report.saturated_low > 0) {
    Note(fmt::format("heights saturated at 0, {}; higher ground would keep the hollows",
                     Count(report.saturated_low, "time")));
  }
  if (report.dabs_outside > 0) {
    const auto metres = [cell_mm](int posts) {
      return 1e-3 * (posts - 1) * static_cast<double>(cell_mm);
    };
    Note(fmt::format("{} touched no post; the heightmap runs from 0,0 to {:.12g}m,{:.12g}m",
                     Count(report.dabs_outside, "dab"), metres(size.width), metres(size.height)));
  }
}

Exit Sculpt(const SculptFlags& flags, const Operands& operands) {
  const std::string& path = OnlyOperand(operands, "a stroke file");
  CheckUsage(flags, path);
  const PlaneFormat format = PlaneFormatOf(flags.output);
  if (format == PlaneFormat::kRaw8) throw UsageFailure("heights need 16 bits; write .r16, not .r8");
  BrushMaskRegistry masks;
  const LoadedStrokes strokes = LoadStrokes(path, flags.mask_folders, masks);
  ProtectInputs(flags, {path, flags.heightmap});
  ProtectInputs(flags, strokes.mask_files);
  if (!flags.force) {
    RequireOwn(flags.output, "sculpt", operands);
    RequireOwn(flags.preview, "sculpt --preview", operands);
  }

  const Settings settings =
      flags.size ? flags.import.FromCommandLine() : flags.import.For(flags.heightmap);
  auto [plane, report] = Replay(Start(flags, settings), strokes.list, masks, flags.jobs);
  const Size size = plane.Dimensions();
  const std::span<const std::uint16_t> heights = plane.Samples<std::uint16_t>();
  const std::string hash = HashText(HeightmapHash(size.width, size.height, heights));
  const auto [lowest, highest] = std::ranges::minmax(heights);

  // The heights go last: if they replace the input, a failed run must be safe to repeat.
  if (!flags.preview.empty())
    SavePng(flags.preview, "sculpt --preview", Hillshade(plane, kRelief).View());
  const Range range = settings.import.range.value_or(Range{});
  WriteOwn(flags.output, "sculpt", PlaneBytes(std::move(plane), format, range));

  NoteSurprises(report, size, strokes.list.cell_mm);
  if (settings.big_endian && (format == PlaneFormat::kRaw16 || format == PlaneFormat::kRawFloat)) {
    NoteAbout(flags.output, "written little-endian; --big-endian is only for reading");
  }
  const std::string summary =
      fmt::format("{}  {}  {}, {}, heights {} to {}", hash, Printable(flags.output), SizeText(size),
                  Count(report.dabs, "dab"), lowest, highest);
  if (flags.json) {
    PrintJson({{"path", path},
               {"output", flags.output},
               {"hash", hash},
               {"dabs", report.dabs},
               {"width", size.width},
               {"height", size.height},
               {"min", lowest},
               {"max", highest},
               {"dabs_outside", report.dabs_outside},
               {"saturated_low", report.saturated_low},
               {"saturated_high", report.saturated_high}});
  } else if (flags.output == "-" || flags.preview == "-") {
    Note(summary);
  } else {
    Print("{}\n", summary);
  }
  return Exit::kDone;
}

std::vector<Option> Options(SculptFlags& flags) {
  std::vector<Option> options = {
      TextOption("--heightmap", "FILE", flags.heightmap,
                 "Start from this picture's colour, at its own size"),
      ParsedOption("--size", "WxH", flags.size, ParseSize, "Or start from this many posts at 0"),
      {"--masks", "DIR", "Look below this folder for masks named by hash; may be repeated",
       [&folders = flags.mask_folders](std::string_view folder) -> Status {
         folders.emplace_back(folder);
         return {};
       }},
      Required(TextOption("-o,--output", "FILE", flags.output,
                          "16-bit .png, .pgm, .r16 or .raw, or float .exr or .r32")),
      TextOption("--preview", "PNG", flags.preview, "Also save a hillshade of the result"),
      JobsOption(flags.jobs),
      ForceFlag(flags.force),
      JsonFlag(flags.json),
  };
  for (Option& option : flags.import.Only({"--range", "--raw-size", "--big-endian"})) {
    if (option.names == "--range")
      option.help = "The floats that stand for 0 and 65535, in and out";
    option.group = "Heightmap options";
    options.push_back(std::move(option));
  }
  return options;
}

}  // namespace

Command SculptCommand() {
  const auto flags = std::make_shared<SculptFlags>();
  return {
      .name = "sculpt",
      .summary = "Replay a file of strokes on a heightmap",
      .operands = "STROKES",
      .description =
          "Prints the hash of the new heights, which is the same on every machine. Nothing is "
          "written unless the whole file replays. A stroke file, of which tsbm-strokes(5) has the "
          "rest, looks like this:\n"
          "\n"
          "  cell 1m\n"
          "  brush mask=masks/hill.tsbm half-side=40m angle=30 mode=raise amount=2000\n"
          "  dab 100m,120m\n"
          "  stroke spacing=10m 10m,10m 200m,80m 220m,200m",
      .options = Options(*flags),
      .examples = {"tsbm sculpt island.strokes --size 769x513 -o island.png --preview shade.png",
                   "tsbm sculpt island.strokes --size 769x513 -o island.exr --range 0:800"},
      .run = [flags](const Operands& operands) { return Sculpt(*flags, operands); },
  };
}

}  // namespace tsbm::cli
