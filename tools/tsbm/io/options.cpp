#include "options.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

int Cores() {
#ifdef __linux__
  cpu_set_t allowed;  // In a container this is fewer than the machine has.
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace

Option JsonFlag(bool& json) { return Flag("--json", json, "Print JSON, one object a line"); }

Option ForceFlag(bool& force) { return Flag("--force", force, "Replace whatever is in the way"); }

Option JobsOption(int& jobs) {
  jobs = Cores();
  return ParsedOption("-j,--jobs", "N", jobs, IntegerFrom(1, 1024),
                      "Threads to use; one for each core by default");
}

Option LengthOption(std::string names, std::int64_t& target, std::string help) {
  return ParsedOption(std::move(names), "L", target, ParsePositiveLength, std::move(help));
}

Option LevelOption(std::optional<int>& level, std::string help) {
  return ParsedOption("--level", "K", level, IntegerFrom(0, 14), std::move(help));
}

void RequireLevel(int level, int side) {
  const int last = std::countr_zero(static_cast<unsigned>(side));
  if (level <= last) return;
  throw UsageFailure(
      fmt::format("there is no level {}: a mask of side {} has 0 to {}", level, side, last));
}

const std::string& OnlyOperand(const Operands& operands, std::string_view what) {
  if (operands.size() == 1) return operands.front();
  if (operands.empty()) throw UsageFailure(fmt::format("give {}", what));
  throw UsageFailure(
      fmt::format("give {} and no more: {} is one too many", what, Quoted(operands[1])));
}

std::string SizeText(Size size) { return fmt::format("{}x{}", size.width, size.height); }

}  // namespace tsbm::cli
