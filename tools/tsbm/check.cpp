#include "commands.h"

namespace tsbm::cli {
namespace {

struct CheckOptions : MaskOptions {
  bool strict = false;
};

void PrintFindings(const MaskFacts& facts, bool json) {
  if (json) {
    Json messages = Json::object();
    for (const Finding& finding : facts.findings) {
      messages[std::string(Name(finding.code))] = finding.message;
    }
    PrintJson({{"path", facts.path},
               {"hash", HashText(facts.hash)},
               {"findings", FindingCodes(facts.findings)},
               {"messages", messages}});
    Announce(facts);
    return;
  }
  AnnounceNotes(facts);
  const std::string path = Printable(facts.path);
  if (facts.findings.empty()) Print("{}: OK\n", path);
  for (const Finding& finding : facts.findings) {
    WriteLine(fmt::format("{}: {}: {}", path, Name(finding.code), finding.message));
  }
}

Exit Check(const CheckOptions& options, const Operands& operands) {
  const std::vector<Input> inputs = MaskInputs(operands);
  OutliveTheReader();
  std::size_t clean = 0;
  std::size_t flagged = 0;
  const Exit exit = RunBatch(inputs, options, [&](const Input& input, Ration& ration) {
    LoadedMask mask = LoadMask(input, options.import, &ration);
    if (!mask.facts.Imported()) {
      mask.facts.findings = Inspect(mask.plane.View());
      DropAllowed(mask.facts.findings, SettingsFor(input, options.import));
    }
    return [&, facts = std::move(mask.facts)] {
      PrintFindings(facts, options.json);
      ++(facts.findings.empty() ? clean : flagged);
      const bool fails = std::ranges::any_of(facts.findings, FailsStrictCheck, &Finding::code);
      return options.strict && fails ? Exit::kNo : Exit::kDone;
    };
  });
  if (inputs.size() > 1) {
    Note(fmt::format("{} clean, {} with findings, {} failed", clean, flagged,
                     inputs.size() - clean - flagged));
  }
  return exit;
}

}  // namespace

Command CheckCommand() {
  const auto options = std::make_shared<CheckOptions>();
  return {
      .name = "check",
      .summary = "Validate masks, and list what an artist would want to fix",
      .operands = "[MASK|DIR|SET...]",
      .description = std::string("Reads each mask whole, and lists its findings. Each names its "
                                 "fix, which is an option of 'tsbm encode'; --allow CODE says that "
                                 "one is intended. ") +
                     kWithNoPath +
                     "\n\n"
                     "  blank          every sample is zero\n"
                     "  inverted       the border is white, and the rest is not\n"
                     "  two-shapes     colour and alpha both hold a shape\n"
                     "  scaled-float   floats above 1 were divided by their peak\n"
                     "  swapped-bytes  a raw file is far smoother in the other byte order\n"
                     "  hard-border    the border rises above 2%\n"
                     "  few-levels     a deep picture has no more than 256 values\n"
                     "  packed-rgb     it looks like heights packed in RGB\n"
                     "  voids          an elevation file's voids became zero\n"
                     "  faint          the peak is under 5%\n"
                     "  mid-gray       the border lies near one half, with samples either side",
      .options = options->import.After({
          Flag("--strict", options->strict, "Exit 1 on any finding but the last three"),
          JobsOption(options->jobs),
          JsonFlag(options->json),
      }),
      .examples = {"tsbm check mask.tsbm", "tsbm check brushes/ --strict --allow hard-border"},
      .run = [options](const Operands& operands) { return Check(*options, operands); },
  };
}

}  // namespace tsbm::cli
