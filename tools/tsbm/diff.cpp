#include <cmath>

#include "commands.h"
#include "tsbm/import/steps.h"

namespace tsbm::cli {
namespace {

struct DiffOptions {
  int tolerance = 0;
  std::string output;
  bool force = false;
  bool json = false;
  ImportFlags import;
};

using Samples = std::span<const std::uint16_t>;

struct Difference {
  std::size_t count = 0;  // Of samples that differ by more than the tolerance.
  int largest = 0;
  std::size_t largest_at = 0;
};

Difference Compare(Samples a, Samples b, int tolerance) {
  Difference difference;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const int gap = std::abs(a[i] - b[i]);
    difference.count += gap > tolerance;
    if (gap <= difference.largest) continue;
    difference.largest = gap;
    difference.largest_at = i;
  }
  return difference;
}

// A, dimmed, under orange where B is higher and blue where it is lower. Even the least difference
// that counts is plain to see.
Pixels DrawDifference(Samples a, Samples b, int side, int tolerance, int largest) {
  constexpr float kHigher[] = {255, 150, 30};
  constexpr float kLower[] = {60, 160, 255};
  Pixels picture({side, side}, 3, SampleType::kU8);
  std::uint8_t* out = picture.Bytes().data();
  for (std::size_t i = 0; i < a.size(); ++i) {
    const int gap = std::abs(a[i] - b[i]);
    const float strength =
        gap > tolerance ? 0.3F + 0.7F * static_cast<float>(gap) / static_cast<float>(largest) : 0;
    const float gray = static_cast<float>(a[i]) / 257 / 3;
    for (const float colour : b[i] > a[i] ? kHigher : kLower) {
      *out++ = static_cast<std::uint8_t>(std::lerp(gray, colour, strength));
    }
  }
  return picture;
}

void PrintDiffJson(const MaskFacts& a, const MaskFacts& b, const std::optional<Difference>& found) {
  const bool located = found && found->largest > 0;
  PrintJson({{"same", found && found->count == 0},
             {"max_difference", found ? Json(found->largest) : Json()},
             {"differing", found ? Json(found->count) : Json()},
             {"col", located ? Json(found->largest_at % a.side) : Json()},
             {"row", located ? Json(found->largest_at / a.side) : Json()},
             {"a", RecordOf(a)},
             {"b", RecordOf(b)}});
}

std::string Verdict(Samples a, Samples b, int side, const Difference& found, int tolerance) {
  if (found.largest == 0) return "the samples are the same\n";
  const std::size_t at = found.largest_at;
  const std::string count =
      found.count == 0
          ? fmt::format("the same, to within {}", tolerance)
          : fmt::format("{} of {} samples differ{} ({:.3g}%)", found.count, a.size(),
                        tolerance > 0 ? fmt::format(" by more than {}", tolerance) : "",
                        100 * static_cast<double>(found.count) / static_cast<double>(a.size()));
  return fmt::format("{}\nlargest difference {} at column {}, row {}: {} against {}\n", count,
                     found.largest, at % side, at / side, a[at], b[at]);
}

Exit Diff(const DiffOptions& options, const Operands& operands) {
  if (operands.size() != 2) throw UsageFailure("give two masks to compare");
  if (operands[0] == "-" && operands[1] == "-") {
    throw UsageFailure("only one of the two can be standard input");
  }
  if (!options.output.empty()) RequirePngName(options.output);
  RequireRoomForJson(options.output, options.json);
  const auto load = [&](const std::string& path) {
    if (!options.force) RefuseToOverwrite(path, options.output);
    LoadedMask mask = LoadMask(path, options.import);
    Announce(mask.facts);
    SetDepth(mask.plane, 16);
    return mask;
  };
  const LoadedMask a = load(operands[0]);
  const LoadedMask b = load(operands[1]);
  if (!options.force) RequireOwn(options.output, "diff", operands);
  const Samples first = a.plane.Samples<std::uint16_t>();
  const Samples second = b.plane.Samples<std::uint16_t>();
  const int side = a.facts.side;

  std::optional<Difference> found;
  if (side == b.facts.side) found = Compare(first, second, options.tolerance);
  if (found && !options.output.empty()) {
    SavePng(options.output, "diff",
            DrawDifference(first, second, side, options.tolerance, found->largest).View());
  } else if (!options.output.empty()) {
    NoteAbout(options.output, "not written, since the masks' sides differ");
  }
  if (options.json) {
    PrintDiffJson(a.facts, b.facts, found);
  } else if (options.output != "-") {
    Print("{}\n{}\n{}", Headline(a.facts), Headline(b.facts),
          found ? Verdict(first, second, side, *found, options.tolerance)
                : "the sides differ; --side N brings an image to the other's\n");
  }
  return found && found->count == 0 ? Exit::kDone : Exit::kNo;
}

}  // namespace

Command DiffCommand() {
  const auto options = std::make_shared<DiffOptions>();
  return {
      .name = "diff",
      .summary = "Say where and how far two masks differ",
      .operands = "A B",
      .description =
          "Compares samples on a scale of 0 to 65535, so an 8-bit mask can equal a 16-bit one. "
          "Exits 1 if they differ.",
      .options = options->import.After({
          ParsedOption("--tolerance", "N", options->tolerance, IntegerFrom(0, 65535),
                       "Differences up to N do not count; an 8-bit step is 257"),
          TextOption("-o,--output", "PNG", options->output,
                     "Draw them: orange where B is higher, blue where lower"),
          ForceFlag(options->force),
          JsonFlag(options->json),
      }),
      .examples = {"tsbm diff mask.tsbm mask.tsbm",
                   "tsbm diff brushes/hill.png brushes/crater.png --side 256 -o difference.png"},
      .run = [options](const Operands& operands) { return Diff(*options, operands); },
  };
}

}  // namespace tsbm::cli
