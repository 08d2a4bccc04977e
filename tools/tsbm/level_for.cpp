#include "commands.h"

namespace tsbm::cli {
namespace {

struct LevelForOptions : MaskOptions {
  std::int64_t cell_mm = 0;
  std::vector<std::int64_t> half_sides_mm;
};

Status AppendLengths(std::string_view list, std::vector<std::int64_t>& lengths) {
  for (auto commas = std::ranges::count(list, ','); commas >= 0; --commas) {
    const auto length = ParsePositiveLength(Trim(TakeUntil(list, ',')));
    if (!length) return length.error();
    lengths.push_back(*length);
  }
  return {};
}

void PrintChoices(const LevelForOptions& options, int side) {
  const std::int64_t cell = options.cell_mm;
  if (!options.json) Write("half-side  level   side  samples/cell  cells across\n");
  for (const std::int64_t half_side : options.half_sides_mm) {
    const int level = MaskShape{side}.LevelFor(half_side, cell);
    const double cells = 2 * static_cast<double>(half_side) / static_cast<double>(cell);
    const double samples_per_cell = (side >> level) / cells;
    const bool magnified = 2 * half_side > cell * side;
    const bool under_one_cell = 2 * half_side < cell;
    if (options.json) {
      PrintJson({{"half_side_mm", half_side},
                 {"cell_mm", cell},
                 {"level", level},
                 {"level_side", side >> level},
                 {"samples_per_cell", samples_per_cell},
                 {"cells_across", cells},
                 {"magnified", magnified},
                 {"under_one_cell", under_one_cell}});
      continue;
    }
    Print("{:>9} {:>6} {:>6} {:>13.4g} {:>13.6g}", LengthText(half_side), level, side >> level,
          samples_per_cell, cells);
    if (magnified) Print("  magnified {:.3g}x", 1 / samples_per_cell);
    Write(under_one_cell ? "  under one cell\n" : "\n");
  }
}

void PrintRanges(const LevelForOptions& options, int side) {
  if (!options.json) Write("level   side  half-sides\n");
  for (int level = 0, across = side; across > 0; ++level, across /= 2) {
    const std::int64_t most = options.cell_mm * across / 2;
    const std::int64_t least = across == 1 ? 1 : options.cell_mm * across / 4 + 1;
    if (level > 0 && least > most) continue;  // With a 1 mm cell, no whole half-side is so small.
    if (options.json) {
      PrintJson({{"cell_mm", options.cell_mm},
                 {"level", level},
                 {"level_side", across},
                 {"min_half_side_mm", least},
                 {"max_half_side_mm", level == 0 ? Json() : Json(most)}});
    } else {
      Print("{:>5} {:>6}  {} {} {}\n", level, across, LengthText(least),
            level == 0 ? "and up; magnified above" : "to", LengthText(most));
    }
  }
}

Exit LevelFor(const LevelForOptions& options, const Operands& operands) {
  int side = options.import.FromCommandLine().import.side;
  if (side == 0 || !operands.empty()) {
    const MaskFacts facts =
        LoadMask(OnlyOperand(operands, "a mask, or --side N"), options.import).facts;
    Announce(facts);
    if (side != 0 && side != facts.side) {
      throw UsageFailure(
          fmt::format("the mask's side is {}; give it or --side, not both", facts.side));
    }
    side = facts.side;
  }
  (options.half_sides_mm.empty() ? PrintRanges : PrintChoices)(options, side);
  return Exit::kDone;
}

}  // namespace

Command LevelForCommand() {
  const auto options = std::make_shared<LevelForOptions>();
  return {
      .name = "level-for",
      .summary = "Say which level a brush of a given size samples",
      .operands = "MASK|--side N",
      .description =
          "A dab samples the coarsest level that still has a sample for every cell. Prints that "
          "level for each half-side, or with none, the half-sides that each level serves. Lengths "
          "are whole millimetres: 500, 500mm, 50cm or 0.5m.",
      .options = options->import.After({
          Required(LengthOption("--cell", options->cell_mm, "The distance between posts")),
          {"--half-side", "L,...", "From the brush's centre to the middle of a side",
           [&lengths = options->half_sides_mm](std::string_view list) {
             return AppendLengths(list, lengths);
           }},
          JsonFlag(options->json),
      }),
      .examples = {"tsbm level-for mask.tsbm --cell 0.5m --half-side 2m,8m,100m",
                   "tsbm level-for --side 256 --cell 500"},
      .run = [options](const Operands& operands) { return LevelFor(*options, operands); },
  };
}

}  // namespace tsbm::cli
