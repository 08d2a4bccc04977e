#include "options.h"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "common/io/console.h"
#include "common/io/files.h"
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

// It remembers what it was given, so as to say that again after an options file.
Option ImportFlags::OptionFor(const ImportFlag& flag) {
  return {std::string(flag.name), std::string(flag.value), std::string(flag.help),
          [this, &flag](std::string_view value) {
            given_.emplace_back(&flag, value);
            settings_.any_given = true;
            return flag.set(value, settings_);
          }};
}

std::vector<Option> ImportFlags::After(std::vector<Option> own, bool explained) {
  for (const ImportFlag& flag : AllImportFlags()) {
    Option& option = own.emplace_back(OptionFor(flag));
    option.group = explained ? "Import options" : "Import options for images, as in 'tsbm encode'";
    if (!explained) option.help.clear();
  }
  return own;
}

std::vector<Option> ImportFlags::Only(const std::vector<std::string_view>& names) {
  std::vector<Option> options;
  for (const ImportFlag& flag : AllImportFlags()) {
    if (std::ranges::count(names, flag.name) != 0) options.push_back(OptionFor(flag));
  }
  return options;
}

Settings ImportFlags::For(const std::string& image_path) const {
  const std::string path = image_path + std::string(kOptionsFileSuffix);
  std::error_code absent;
  if (image_path == "-" ||
      !std::filesystem::exists(std::filesystem::symlink_status(path, absent))) {
    return settings_;
  }
  Settings settings{{}, settings_.any_given, path};
  Must(ReadOptionsFile(AsText(ReadFile(path).bytes()), settings), path);
  for (const auto& [flag, value] : given_) Must(flag->set(value, settings));
  return settings;
}

}  // namespace tsbm::cli
