// Options and values that several commands share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/cli/command.h"
#include "tsbm/import/options_file.h"

namespace tsbm::cli {

Option JsonFlag(bool& json);
Option ForceFlag(bool& force);
/// Sets `jobs` to the number of cores, which -j then overrides.
Option JobsOption(int& jobs);
/// A length above zero, in millimetres.
Option LengthOption(std::string names, std::int64_t& target, std::string help);
Option LevelOption(std::optional<int>& level, std::string help);
/// Throws unless a mask of this side has the level.
void RequireLevel(int level, int side);

/// The one operand that a command takes. `what` names it if it is missing.
const std::string& OnlyOperand(const Operands& operands, std::string_view what);

/// "300x200".
std::string SizeText(Size size);

inline constexpr std::string_view kOptionsFileSuffix = ".tsbm-options";
/// Makes ImportFlags look through the folders again, since options files may have come or gone.
void ForgetOptionsFiles();

/// What one picture is imported with.
struct Settings : ImportSettings {
  bool any_given = false;    ///< On the command line, --allow aside.
  std::string options_file;  ///< Those that had a say, by name, for a note.

  bool Allows(FindingCode code) const;
};

void DropAllowed(std::vector<Finding>& findings, const Settings& settings);

class ImportFlags {
 public:
  /// A command's own options, followed by the import flags. Only `explained` ones have help.
  std::vector<Option> After(std::vector<Option> own, bool explained = false);
  /// Just the named ones, explained, for a command that reads pictures that are not masks.
  std::vector<Option> Only(const std::vector<std::string_view>& names);

  /// As if the command line said --fit stretch: for a picture that an area lays over the map.
  static ImportFlags Stretching();

  const Settings& FromCommandLine() const { return settings_; }
  /// The options files of the folders above, from the farthest, then of the file, then of its tip,
  /// then the command line, and last a colour or channel in the path. Without `folders`, those only
  /// allow findings. Throws Failure.
  Settings For(const std::string& path, bool folders = true) const;

 private:
  Option OptionFor(const ImportFlag& flag);

  Settings settings_;
  std::vector<std::pair<const ImportFlag*, std::string>> given_;
};

}  // namespace tsbm::cli
