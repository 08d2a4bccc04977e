#include "commands.h"

namespace tsbm::cli {
namespace {

struct DecodeOptions : MaskOptions {
  std::optional<int> level;
};

// Mips have 16 bits, even those of an 8-bit mask.
Pixels TakeLevel(Pixels finest, int level) {
  if (level == 0) return finest;
  const BrushMask::Ptr mask = Must(MakeMask(finest));
  Pixels plane({mask->LevelSide(level), mask->LevelSide(level)}, 1, SampleType::kU16);
  std::copy_n(mask->LevelTexels(level), plane.Dimensions().Area(),
              plane.Samples<std::uint16_t>().begin());
  return plane;
}

Exit Decode(const DecodeOptions& options, const Operands& operands) {
  const std::string& path = OnlyOperand(operands, "a mask");
  const std::string& output = options.output;
  const PlaneFormat format = PlaneFormatOf(output);
  RequireRoomForJson(output, options.json);
  LoadedMask mask = LoadMask(path, options.import);
  Announce(mask.facts);
  const int level = options.level.value_or(0);
  RequireLevel(level, mask.facts.side);

  Pixels plane = TakeLevel(std::move(mask.plane), level);
  const MaskFacts exported = FactsOf(output, plane);
  const std::vector<std::uint8_t> bytes = PlaneBytes(std::move(plane), format);
  if (!options.force && !FileHolds(output, {bytes})) RefuseToOverwrite(FileOf(path), output);
  const bool changed = WriteOutput(output, {bytes}, {"decode", options.force});

  if (options.json) {
    Json record = RecordOf(exported);
    record.update({{"path", path}, {"output", output}, {"level", level}});
    PrintJson(record);
  } else if (output != "-") {
    Print("{}, level {}{}\n", Headline(exported), level, changed ? "" : " (unchanged)");
  }
  const bool widened = format == PlaneFormat::kRaw16 || format == PlaneFormat::kRawFloat ||
                       format == PlaneFormat::kExr;
  if (widened && exported.bits == 8) {
    NoteAbout(output, "this format is deeper; encode it with --bits 8 for the same hash");
  }
  return Exit::kDone;
}

}  // namespace

Command DecodeCommand() {
  const auto options = std::make_shared<DecodeOptions>();
  return {
      .name = "decode",
      .summary = "Export a mask, or one of its levels, as an image",
      .operands = "MASK",
      .description =
          "Writes the samples with nothing lost, so that encoding the export gives the same hash. "
          "Without --force it replaces only an earlier export that has not been edited.",
      .options = options->import.After({
          Required(TextOption(
              "-o,--output", "FILE", options->output,
              "A .png, .pgm or float .exr, or a raw .r8, .r16, .raw or .r32; '-' is a PNG")),
          LevelOption(options->level, "Export this mip, in 16 bits; 0 is the mask itself"),
          ForceFlag(options->force),
          JsonFlag(options->json),
      }),
      .examples = {"tsbm decode mask.tsbm -o exported.png",
                   "tsbm decode mask.tsbm --level 2 -o quarter.exr"},
      .run = [options](const Operands& operands) { return Decode(*options, operands); },
  };
}

}  // namespace tsbm::cli
