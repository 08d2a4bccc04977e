#include "commands.h"

namespace tsbm::cli {
namespace {

struct MipsOptions : MaskOptions {
  bool dump = false;
  std::optional<int> level;
  bool q16 = false;
  std::int64_t half_side_mm = 0;
  std::int64_t cell_mm = 0;
};

constexpr int kSampleColumns = 6;

struct Level {
  int number;
  int side;
  std::span<const std::uint16_t> samples;
  bool q16;

  std::uint32_t Value(std::uint32_t u) const { return q16 ? u + (u >> 15) : u; }
};

std::vector<Level> ChosenLevels(const MipsOptions& options, const BrushMask& mask) {
  if (options.level) RequireLevel(*options.level, mask.Side());
  std::vector<Level> levels;
  for (int k = options.level.value_or(0); k <= options.level.value_or(mask.Levels() - 1); ++k) {
    const int side = mask.LevelSide(k);
    levels.push_back({k, side, {mask.LevelTexels(k), Size{side, side}.Area()}, options.q16});
  }
  return levels;
}

void PrintMipsJson(const MipsOptions& options, const MaskFacts& facts, const BrushMask& mask) {
  const std::vector<Level> levels = ChosenLevels(options, mask);
  Json object = RecordOf(facts);
  if (options.cell_mm != 0) {
    object["level_for"] = mask.LevelFor(options.half_side_mm, options.cell_mm);
  }
  OpenJson(std::move(object), "levels");
  for (const Level& level : levels) {
    const Statistics statistics = Measure(level.samples, level.q16);
    const Json entry = {{"level", level.number},
                        {"side", level.side},
                        {"min", statistics.min},
                        {"max", statistics.max},
                        {"mean", statistics.mean}};
    Write(&level == levels.data() ? "[" : ",");
    if (options.dump) {
      OpenJson(entry, "samples");
      WriteJsonNumbers(level.samples.size(),
                       [&](std::size_t i) { return level.Value(level.samples[i]); });
    }
    Write(options.dump ? "}" : entry.dump());
  }
  Write("]}\n");
}

void PrintSamples(const Level& level) {
  Print("\nlevel {0}, {1}x{1}\n", level.number, level.side);
  std::string line;
  for (auto rest = level.samples; !rest.empty(); rest = rest.subspan(level.side)) {
    line.assign(static_cast<std::size_t>(level.side) * kSampleColumns, ' ');
    char* end = line.data();
    for (const std::uint16_t u : rest.first(level.side)) {
      const fmt::format_int digits(level.Value(u));
      end += kSampleColumns;
      std::copy_n(digits.data(), digits.size(), end - digits.size());
    }
    Write(line += '\n');
  }
}

void PrintMips(const MipsOptions& options, const MaskFacts& facts, const BrushMask& mask) {
  const std::vector<Level> levels = ChosenLevels(options, mask);
  Print("{}\n", Headline(facts));
  Write("level   side    min    max      mean\n");
  for (const Level& level : levels) {
    const Statistics statistics = Measure(level.samples, level.q16);
    Print("{:>5} {:>6} {:>6} {:>6} {:>9.1f}", level.number, level.side, statistics.min,
          statistics.max, statistics.mean);
    if (options.cell_mm != 0 &&
        level.number == mask.LevelFor(options.half_side_mm, options.cell_mm)) {
      Print("  <- half-side {}, cell {}", LengthText(options.half_side_mm),
            LengthText(options.cell_mm));
    }
    Write("\n");
  }
  if (!options.dump) return;
  const bool must_fit = OutputIsTerminal() && !options.level;
  const auto too_wide = std::ranges::count_if(levels, [&](const Level& level) {
    return must_fit && level.side * kSampleColumns > TerminalColumns();
  });
  std::for_each(levels.begin() + too_wide, levels.end(), PrintSamples);
  if (too_wide == 0) return;
  Note(fmt::format("{} too wide to show; --level K prints one, and a pipe all.",
                   too_wide == 1 ? "Level 0 is" : fmt::format("Levels 0 to {} are", too_wide - 1)));
}

Exit Mips(const MipsOptions& options, const Operands& operands) {
  if ((options.half_side_mm == 0) != (options.cell_mm == 0)) {
    throw UsageFailure("--half-side and --cell go together");
  }
  bool first = true;
  return RunBatch(MaskInputs(operands), options, [&](const Input& input, Ration&) {
    const LoadedMask loaded = LoadMask(input, options.import);
    return [&, facts = loaded.facts, mask = Must(MakeMask(loaded.plane))] {
      if (!std::exchange(first, false) && !options.json) Write("\n");
      Announce(facts);
      (options.json ? PrintMipsJson : PrintMips)(options, facts, *mask);
      return Exit::kDone;
    };
  });
}

}  // namespace

Command MipsCommand() {
  const auto options = std::make_shared<MipsOptions>();
  return {
      .name = "mips",
      .summary = "List a mask's levels, or dump their samples",
      .operands = "[MASK|DIR|SET...]",
      .description = std::string("Prints a table of the levels, from the mask itself down to one "
                                 "sample, on a scale of 0 to 65535. ") +
                     kWithNoPath,
      .options = options->import.After({
          Flag("--dump", options->dump, "Add the samples; on a terminal, of the levels that fit"),
          LevelOption(options->level, "Only this level; 0 is the finest"),
          Flag("--q16", options->q16, "Use the scale of a dab, where white is 65536"),
          LengthOption("--half-side", options->half_side_mm,
                       "With --cell, mark the level that such a brush samples"),
          LengthOption("--cell", options->cell_mm,
                       "The distance between posts, such as 500mm or 0.5m"),
          JsonFlag(options->json),
      }),
      .examples = {"tsbm mips --dump", "tsbm mips mask.tsbm --half-side 8m --cell 0.5m",
                   "tsbm mips mask.tsbm --dump --level 5 --q16"},
      .run = [options](const Operands& operands) { return Mips(*options, operands); },
  };
}

}  // namespace tsbm::cli
