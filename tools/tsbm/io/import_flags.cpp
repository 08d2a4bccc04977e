#include "import_flags.h"

#include <algorithm>
#include <filesystem>

#include "common/io/files.h"

namespace tsbm::cli {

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
