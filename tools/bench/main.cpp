#include <string>
#include <vector>

#include "bench/harness.h"
#include "common/cli/command.h"
#include "common/io/console.h"

int main(int argc, char** argv) {
  using namespace tsbm;
  cli::SetProgramName("bench");
  bool json = false;
  try {
    const cli::Operands filters =
        cli::ParseOptions({cli::Flag("--json", json, "")}, {argv + 1, argv + argc});
    if (filters.size() > 1) throw cli::UsageFailure("give at most one filter");
    const bench::Report report(filters.empty() ? "" : filters[0], json);
    bench::RunPages(report);
    bench::RunSlowestCalls(report);
    bench::RunMips(report);
    bench::RunPack(report);
    bench::RunImport(report);
    bench::RunDabs(report);
    bench::RunEdits(report);
    bench::RunQueries(report);
    bench::RunLandforms(report);
    bench::RunMaps(report);
    bench::RunEstimates(report);
    bench::RunEncode(report);
    return 0;
  } catch (...) {
    const cli::Exit exit = cli::Report(cli::CurrentFailure(), json);
    if (exit == cli::Exit::kUsage) cli::Note("Usage: bench [FILTER] [--json]");
    return static_cast<int>(exit);
  }
}
