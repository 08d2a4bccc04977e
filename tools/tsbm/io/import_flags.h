// The flags that say how an image becomes a mask, from the command line and from options files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/cli/command.h"
#include "tsbm/import/options_file.h"

namespace tsbm::cli {

inline constexpr std::string_view kOptionsFileSuffix = ".tsbm-options";

/// What one picture is imported with.
struct Settings : ImportSettings {
  bool any_given = false;    ///< On the command line.
  std::string options_file;  ///< The one that had a say, if any did.
};

class ImportFlags {
 public:
  /// A command's own options, followed by the import flags. Only `explained` ones have help.
  std::vector<Option> After(std::vector<Option> own, bool explained = false);
  /// Just the named ones, explained, for a command that reads pictures that are not masks.
  std::vector<Option> Only(const std::vector<std::string_view>& names);

  const Settings& FromCommandLine() const { return settings_; }
  /// The image's options file, if it has one, under the command line's flags. Throws Failure.
  Settings For(const std::string& image_path) const;

 private:
  Option OptionFor(const ImportFlag& flag);

  Settings settings_;
  std::vector<std::pair<const ImportFlag*, std::string>> given_;
};

}  // namespace tsbm::cli
