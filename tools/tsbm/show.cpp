#include <algorithm>
#include <bit>
#include <memory>

#include "commands.h"
#include "common/io/console.h"
#include "common/io/files.h"
#include "io/batch.h"
#include "io/load.h"
#include "io/options.h"
#include "io/save.h"
#include "render/contact_sheet.h"
#include "render/preview.h"

namespace tsbm::cli {
namespace {

struct ShowOptions {
  bool mips = false;
  bool shade = false;
  std::string output;
  bool force = false;
  BatchOptions batch;
  ImportFlags import;
};

struct Portrait {
  Pixels picture;
  std::string caption;
};

// The levels that fit, side by side and to scale, each half the size of the last.
Portrait DrawChain(const BrushMask& mask, Size room, bool shade, std::uint8_t background) {
  constexpr int kGap = 1;
  const auto width_from = [](int side) { return 2 * side + kGap * std::bit_width(unsigned(side)); };
  auto size = static_cast<int>(std::bit_floor(static_cast<unsigned>(room.height)));
  while (size > 1 && static_cast<int>(width_from(size)) > room.width) size /= 2;
  int first = 0;
  while (mask.LevelSide(first) > size) ++first;

  Portrait portrait{Blank({static_cast<int>(width_from(size)), size}, background),
                    fmt::format(", levels {} to {}", first, mask.Levels() - 1)};
  for (int level = first, col = 0; level < mask.Levels(); ++level, col += size + kGap, size /= 2) {
    const int side = mask.LevelSide(level);
    const PixelView plane{mask.LevelTexels(level), {side, side}, 1, SampleType::kU16};
    Paste(Thumbnail(plane, {size, size}, shade).View(), portrait.picture, col, 0);
  }
  return portrait;
}

// Loads and draws each input, and gives the pictures to `use` in order.
Exit DrawAll(const ShowOptions& options, const std::vector<Input>& inputs, Size room,
             std::uint8_t background,
             const std::function<void(const MaskFacts&, const Portrait&)>& use) {
  return RunBatch(inputs, options.batch, [&](const Input& input, Ration& ration) {
    const LoadedMask mask = LoadMask(input.path, options.import, &ration);
    if (options.mips) ration.Take(MipBytes(mask.facts));
    const auto portrait = std::make_shared<Portrait>(
        options.mips ? DrawChain(*Must(MakeMask(mask.plane)), room, options.shade, background)
                     : Portrait{Thumbnail(mask.plane.View(), room, options.shade), ""});
    return [&use, facts = mask.facts, portrait] {
      Announce(facts);
      use(facts, *portrait);
      return Exit::kDone;
    };
  });
}

Exit SaveSheet(const ShowOptions& options, const Operands& operands) {
  const std::vector<Input> inputs = MaskInputs(operands);
  for (const Input& input : inputs) {
    if (!options.force) RefuseToOverwrite(input.path, options.output);
  }
  if (!options.force) RequireOwn(options.output, "show", operands);
  const auto room_for = [&](int side) { return Size{options.mips ? 2 * side + 16 : side, side}; };
  Size room = room_for(inputs.size() <= 2 ? 512 : inputs.size() <= 20 ? 256 : 128);
  if (inputs.size() > ContactSheet::Capacity(room)) room = room_for(64);
  if (const std::size_t most = ContactSheet::Capacity(room); inputs.size() > most) {
    throw InputFailure({ErrorCode::kPastLimit,
                        fmt::format("a sheet holds at most {} masks, not {}; show fewer at a time",
                                    most, inputs.size())});
  }
  ContactSheet sheet(inputs.size(), room);
  const Exit exit = DrawAll(options, inputs, room, ContactSheet::kBackground,
                            [&](const MaskFacts& facts, const Portrait& portrait) {
                              sheet.Add(portrait.picture.View(), facts);
                            });
  if (sheet.Count() == 0) return exit;
  SavePng(options.output, "show", sheet.View());
  if (options.output != "-") {
    Print("{}  {}, {}\n", Printable(options.output), SizeText(sheet.View().size),
          Count(sheet.Count(), "mask"));
  }
  return exit;
}

Exit Show(const ShowOptions& options, const Operands& operands) {
  if (!options.output.empty()) {
    RequirePngName(options.output);
    return SaveSheet(options, operands);
  }
  return DrawAll(options, MaskInputs(operands), PreviewRoom(2),
                 UseColour() ? ContactSheet::kBackground : 0,
                 [](const MaskFacts& facts, const Portrait& portrait) {
                   Print("{}{}\n", Headline(facts), portrait.caption);
                   PrintPreview(portrait.picture.View());
                 });
}

}  // namespace

Command ShowCommand() {
  const auto options = std::make_shared<ShowOptions>();
  return {
      .name = "show",
      .summary = "Preview masks in the terminal, or on a contact sheet",
      .operands = "[MASK|DIR...]",
      .description = std::string("Draws each mask with row 0 at the top: in half blocks on a "
                                 "terminal, or in ASCII when piped or under NO_COLOR. ") +
                     kWithNoPath,
      .options = options->import.After({
          Flag("--shade", options->shade, "Draw it as terrain, lit from the top left"),
          Flag("--mips", options->mips, "Draw the levels that fit, side by side"),
          TextOption("-o,--output", "PNG", options->output,
                     "Write a contact sheet, labelled with name, size and hash"),
          JobsOption(options->batch.jobs),
          ForceFlag(options->force),
      }),
      .examples = {"tsbm show mask.tsbm --shade", "tsbm show mask.tsbm --mips",
                   "tsbm show brushes/ --shade -o sheet.png"},
      .run = [options](const Operands& operands) { return Show(*options, operands); },
  };
}

}  // namespace tsbm::cli
