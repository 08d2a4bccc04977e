#include <fmt/ranges.h>

#include "commands.h"
#include "inputs/load_strokes.h"
#include "inputs/terrain.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm::cli {
namespace {

struct StrokesFlags {
  std::vector<std::string> mask_sources;
  std::string output;
  bool salvage = false;
  bool force = false;
  bool json = false;
};

struct Inventory {
  std::size_t edits = 0;
  std::size_t in_force = 0;
  std::vector<std::string> layers;
  std::set<std::string> masks;
  EditCost cost;
};

Inventory TakeInventory(const std::string& path, StrokeFile& file, bool needs_masks) {
  Inventory held;
  WorldSpec spec = file.list.spec;
  for (const Edit& edit : file.list.edits) {
    // A log has had only its checksums checked. Its header names no layer that came later.

    if (const auto cost = CostOf(edit, spec); !cost) {
      throw InputFailure({cost.error().code, cost.error().message, edit.line}, path);
    }
    if (edit.kind == EditKind::kUndo || edit.kind == EditKind::kRedo) continue;
    ++held.edits;
    for (const std::string_view layer : edit.brush.Layers()) {
      if (layer != kHeightLayer && std::ranges::count(spec.layers, layer) == 0)
        spec.layers.emplace_back(layer);
    }
    for (const std::uint64_t hash : edit.Masks()) held.masks.insert(HashText(hash));
  }
  const std::vector<Edit> in_force = Must(EditsInForce(file.list.edits), path);
  held.in_force = in_force.size();
  if (const auto missing = file.FindMasksOf(in_force)) {
    if (needs_masks) throw Failure(*missing);
    Note(Describe(*missing));
  }
  held.layers = spec.layers;
  held.cost = PointOutCost(path, in_force, spec);
  return held;
}

std::string InventoryText(const std::string& path, const Inventory& held, const WorldSpec& spec) {
  std::string text = fmt::format("{}  {}", Printable(path), Count(held.edits, "edit"));
  if (held.in_force != held.edits) text += fmt::format(" ({} undone)", held.edits - held.in_force);
  text += fmt::format(", {}, {}\n  cell     {}\n", Count(held.cost.dabs, "dab"),
                      Count(held.masks.size(), "mask"), LengthText(spec.cell_mm));
  if (spec.HasHeights()) {
    text += fmt::format("  heights  {} to {}\n", LengthText(spec.low_mm), LengthText(spec.high_mm));
  }
  if (spec.bounds.cols != 0) text += fmt::format("  bounds   {}\n", RegionText(spec.bounds));
  if (held.cost.bounds.cols != 0)
    text += fmt::format("  touches  {}\n", RegionText(held.cost.bounds));
  if (!held.layers.empty()) {
    text += "  layers   " + Printable(fmt::format("{}", fmt::join(held.layers, " "))) + "\n";
  }
  for (const std::string& mask : held.masks) text += fmt::format("  mask     {}\n", mask);
  return text +
         fmt::format("  time     up to about {}, on one core\n", DurationText(held.cost.work));
}

Exit Strokes(const StrokesFlags& flags, const Operands& operands) {
  const std::string& path = OnlyOperand(operands, "a stroke file or an edit log");
  const std::string& output = flags.output;
  RequireRoomForJson(output, flags.json);
  RefuseOtherFormat(output, "strokes or an edit log", {".strokes", ".edits"});
  StrokeFile file(path, flags.mask_sources, flags.salvage);
  const bool had_paths = !file.mask_files.empty();
  const Inventory held = TakeInventory(path, file, !flags.mask_sources.empty());

  if (!output.empty()) {
    if (!flags.force) {
      RefuseToOverwrite(path, output);
      for (const std::string& mask : file.mask_files) RefuseToOverwrite(mask, output);
      for (const std::string& included : file.included_files) RefuseToOverwrite(included, output);
    }
    const Author author = MarkedAuthor("strokes", flags.force);
    if (Extension(output) == ".edits") {
      WriteOutput(output, {EncodeLog(file.list)}, author);
    } else {
      WriteOutput(output, {AsBytes(Must(WriteEdits(file.list), path))}, author);
    }
    if (had_paths) NoteAbout(output, "masks are named by hash there; sculpt it with --masks");
    for (const auto& [hash, command] : file.mask_commands) {
      NoteAbout(
          output,
          fmt::format("--masks cannot find a colour or a channel in a folder; make this mask, "
                      "and keep it beside the file: {} -o {}.tsbm",
                      command, HashText(hash)));
    }
  }

  if (flags.json) {
    Json record = {
        {"path", path},           {"edits", held.edits},      {"in_force", held.in_force},
        {"dabs", held.cost.dabs}, {"masks", held.masks},      {"layers", held.layers},
        {"work", held.cost.work}, {"salvaged", file.salvaged}};
    if (!output.empty()) record["output"] = output;
    PrintJson(std::move(record));
  } else if (output != "-") {
    Write(InventoryText(path, held, file.list.spec));
  }
  return Exit::kDone;
}

}  // namespace

Command StrokesCommand() {
  const auto flags = std::make_shared<StrokesFlags>();
  return {
      .name = "strokes",
      .summary = "Check strokes or an edit log, and turn either into the other",
      .operands = "FILE",
      .description =
          "Reports what the file holds and what it would cost to replay, and points out each edit "
          "that would take minutes. What is written replays to the same terrain, and names its "
          "masks by hash.",
      .options = {TextOption("-o,--output", "FILE", flags->output,
                             "Write a log if the name ends in .edits, and otherwise text"),
                  MasksOption(flags->mask_sources),
                  Flag("--salvage", flags->salvage,
                       "Keep the whole records of a log that is cut or damaged"),
                  ForceFlag(flags->force), JsonFlag(flags->json)},
      .examples = {"tsbm strokes islet.strokes", "tsbm strokes islet.strokes -o islet.edits",
                   "tsbm strokes islet.edits --masks masks/ -o -"},
      .run = [flags](const Operands& operands) { return Strokes(*flags, operands); },
  };
}

}  // namespace tsbm::cli
