#include "options.h"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <map>
#include <mutex>

#include "common/io/console.h"
#include "common/io/files.h"
#include "common/io/system.h"
#include "inputs/sets.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/import/colour.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

std::mutex folder_options_mutex;
std::map<fs::path, std::vector<std::string>> folder_options;

bool IsThere(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

// The options files that hold for a folder, from the farthest. A link counts as being where it
// stands.
std::vector<std::string> FolderOptionsFiles(const fs::path& folder) {
  const std::lock_guard lock(folder_options_mutex);
  const auto [entry, is_new] = folder_options.try_emplace(folder);
  std::vector<std::string>& files = entry->second;
  if (!is_new) return files;
  fs::path whole = folder;
  fs::path climbed = folder;  // Up to its last "..", which leads out of wherever a link has led.
  while (climbed.has_relative_path() && climbed.filename() != "..") climbed = climbed.parent_path();
  if (std::error_code missing; climbed.has_relative_path()) {
    whole = RealPath(climbed, missing) / folder.lexically_relative(climbed);
  }
  for (fs::path above = AbsolutePath(whole);; above = above.parent_path()) {
    if (const fs::path file = above / kOptionsFileSuffix; IsThere(file)) {
      files.insert(files.begin(), TextOf(folder.has_root_directory()
                                             ? file
                                             : file.lexically_proximate(fs::current_path())));
    }
    const auto holds = [&](const char* name) { return IsThere(above / name); };
    const auto marks = {".git", ".hg", ".svn", ".jj", ".plastic"};
    if (!above.has_relative_path() || std::ranges::any_of(marks, holds)) return files;
  }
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
            settings_.any_given |= flag.name != "--allow";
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

ImportFlags ImportFlags::Stretching() {
  ImportFlags flags;
  flags.given_.emplace_back(&*std::ranges::find(AllImportFlags(), "--fit", &ImportFlag::name),
                            "stretch");
  return flags;
}

Settings ImportFlags::For(const std::string& path, bool folders) const {
  const std::string file = FileOf(path);
  const std::string part = PartOf(path);
  Settings settings;
  if (file == "-") {
    settings = settings_;
    ChoosePart(part, settings.import);
    return settings;
  }
  const auto apply = [&](const std::string& options_file) {
    Must(ReadOptionsFile(AsText(ReadFile(options_file).bytes()), settings), options_file);
    settings.options_file += (settings.options_file.empty() ? "" : " and ") + options_file;
  };
  std::error_code missing;
  if (fs::is_regular_file(file, missing)) {
    for (const std::string& above : FolderOptionsFiles(fs::path(file).parent_path())) apply(above);
  }
  if (!folders) settings = Settings{{.allowed = settings.allowed}};
  const std::string suffix(kOptionsFileSuffix);
  if (IsThere(file + suffix)) apply(file + suffix);
  if (const std::shared_ptr<const Set> set = path != file ? OpenSet(file) : nullptr) {
    // A tip has the same options however it is named.
    const std::size_t tip = set->FindTip(path.substr(file.size() + 1));
    const std::string numbered = set->TipPath(tip) + suffix;
    const std::string named = file + '#' + set->tips[tip].name + suffix;
    if (named != numbered && IsThere(named)) apply(named);
    if (IsThere(numbered)) apply(numbered);
  }
  if (const std::string own = file + '#' + part + suffix; !part.empty() && IsThere(own)) apply(own);
  for (const auto& [flag, value] : given_) Must(flag->set(value, settings));
  ChoosePart(part, settings.import);
  settings.any_given = settings_.any_given;
  return settings;
}

void ForgetOptionsFiles() {
  const std::lock_guard lock(folder_options_mutex);
  folder_options.clear();
}

bool Settings::Allows(FindingCode code) const { return std::ranges::count(allowed, code) != 0; }

void DropAllowed(std::vector<Finding>& findings, const Settings& settings) {
  std::erase_if(findings, [&](const Finding& finding) { return settings.Allows(finding.code); });
}

}  // namespace tsbm::cli
