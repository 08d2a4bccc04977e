#include <array>

#include "commands.h"

namespace tsbm::cli {
namespace {

constexpr std::size_t kBins = 8;
constexpr std::size_t kValues = 65536;

struct Summary {
  int levels;
  std::size_t bytes;
  Statistics samples;
  Statistics border;
  std::size_t distinct = 0;
  std::array<std::size_t, kBins> histogram{};
};

std::vector<std::uint16_t> OutermostRing(std::span<const std::uint16_t> texels, std::size_t side) {
  std::vector<std::uint16_t> ring;
  for (std::size_t row = 0; row < side; ++row) {
    const std::size_t step = row == 0 || row == side - 1 ? 1 : side - 1;
    for (std::size_t col = 0; col < side; col += step) ring.push_back(texels[row * side + col]);
  }
  return ring;
}

Summary Summarise(const LoadedMask& loaded) {
  const BrushMask::Ptr mask = Must(MakeMask(loaded.plane));
  const std::span texels(mask->LevelTexels(0), loaded.plane.Dimensions().Area());
  Summary summary{mask->Levels(), mask->Bytes(), Measure(texels),
                  Measure(OutermostRing(texels, mask->Side()))};
  std::vector<std::uint32_t> counts(kValues);
  for (const std::uint16_t u : texels) ++counts[u];
  for (std::size_t u = 0; u < kValues; ++u) {
    summary.distinct += counts[u] != 0;
    summary.histogram[u * kBins / kValues] += counts[u];
  }
  return summary;
}

std::string RangeText(const Statistics& statistics) {
  return fmt::format("{} to {}, mean {:.1f} ({:.1f}% of white)", statistics.min, statistics.max,
                     statistics.mean, statistics.mean / 655.35);
}

void PrintInfo(const MaskFacts& facts, const Summary& summary) {
  const auto row = [](std::string_view name, const std::string& value) {
    Print("  {:<10} {}\n", name, value);
  };
  const std::size_t file_bytes =
      MaskShape::kHeaderBytes + MaskShape{facts.side, facts.bits}.SampleBytes();
  Print("{}\n", Printable(facts.path));
  if (!facts.name.empty()) row("name", Printable(facts.name));
  if (facts.Imported()) row("from", facts.origin);
  row("hash", HashText(facts.hash));
  row("format", fmt::format("{}, version {}, {} bytes", ShapeText(facts), kBrushMaskFormatVersion,
                            file_bytes));
  row("memory",
      fmt::format("{} with {}", ByteSizeText(summary.bytes), Count(summary.levels, "level")));
  row("range", RangeText(summary.samples));
  row("distinct", Count(summary.distinct, "value"));
  row("border", RangeText(summary.border));
  constexpr std::size_t kLongestBar = 40;
  const std::size_t fullest = std::ranges::max(summary.histogram);
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    const std::size_t count = summary.histogram[bin];
    const std::string bar((count * kLongestBar + fullest - 1) / fullest, '#');
    row(bin == 0 ? "histogram" : "",
        fmt::format("{:>5}-{:<5} {:>5.1f}%{}{}", bin * kValues / kBins,
                    (bin + 1) * kValues / kBins - 1,
                    100.0 * static_cast<double>(count) / facts.side / facts.side,
                    bar.empty() ? "" : " ", bar));
  }
}

void PrintInfoJson(const MaskFacts& facts, const Summary& summary) {
  Json record = RecordOf(facts);
  record.update({{"levels", summary.levels},
                 {"bytes", summary.bytes},
                 {"min", summary.samples.min},
                 {"max", summary.samples.max},
                 {"mean", summary.samples.mean},
                 {"distinct", summary.distinct},
                 {"border_max", summary.border.max},
                 {"histogram", summary.histogram}});
  PrintJson(record);
}

Exit Info(const MaskOptions& options, const Operands& operands) {
  bool first = true;
  return RunBatch(MaskInputs(operands), options, [&](const Input& input, Ration& ration) {
    const LoadedMask mask = LoadMask(input, options.import, &ration);
    ration.Take(MipBytes(mask.facts));
    return [&, facts = mask.facts, summary = Summarise(mask)] {
      if (!std::exchange(first, false) && !options.json) Write("\n");
      Announce(facts);
      (options.json ? PrintInfoJson : PrintInfo)(facts, summary);
      return Exit::kDone;
    };
  });
}

}  // namespace

Command InfoCommand() {
  const auto options = std::make_shared<MaskOptions>();
  return {
      .name = "info",
      .summary = "Print a mask's header, memory and statistics",
      .operands = "[MASK|DIR|SET...]",
      .description = std::string("Describes each mask. Samples are on a scale of 0 to 65535 at "
                                 "either depth. ") +
                     kWithNoPath,
      .options = options->import.After({JobsOption(options->jobs), JsonFlag(options->json)}),
      .examples = {"tsbm info mask.tsbm", "tsbm info brushes/ --json"},
      .run = [options](const Operands& operands) { return Info(*options, operands); },
  };
}

}  // namespace tsbm::cli
