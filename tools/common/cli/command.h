// A subcommand as plain data. Parsing, --help and usage errors all come from it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/cli/failure.h"

namespace tsbm::cli {

struct Option {
  std::string names;  ///< "--side", or "-o,--output".
  std::string value;  ///< Its placeholder in --help; empty for a flag, in [] if it may be left out.
  std::string help;
  /// Stores the value. A refusal is a usage error, or exit 3 if it is kPastLimit.
  std::function<Status(std::string_view)> take;
  bool* flag = nullptr;  ///< Or this is set, by the flag alone or by its yes or no.
  bool required = false;
  /// Its heading in --help, if not the first. Under one, options with no help are only named.
  std::string group{};
};

Option Flag(std::string names, bool& target, std::string help);
Option TextOption(std::string names, std::string value, std::string& target, std::string help);
/// `parse` takes a string_view and returns a Result of what `target` holds.
template <typename T, typename Parse>
Option ParsedOption(std::string names, std::string value, T& target, Parse parse,
                    std::string help) {
  return {std::move(names), std::move(value), std::move(help),
          [&target, parse = std::move(parse)](std::string_view text) -> Status {
            auto parsed = parse(text);
            if (!parsed) return parsed.error();
            target = std::move(*parsed);
            return {};
          }};
}
/// A parser for ParsedOption: a whole number, outside whose bounds is a usage error.
std::function<Result<int>(std::string_view)> IntegerFrom(int min, int max);
Option Required(Option option);

using Operands = std::vector<std::string>;

struct Command {
  std::string name;
  std::string summary;      ///< One line, for the list of commands.
  std::string operands;     ///< As in the usage line, such as "MASK..."; empty if it takes none.
  std::string description;  ///< Wrapped to fit, except for lines that start with a space.
  std::vector<Option> options;
  std::vector<std::string> examples;  ///< Whole command lines that work inside samples/.
  /// Owns what the options point at, by capturing a shared_ptr to it. May throw Failure.
  std::function<Exit(const Operands&)> run;
  std::string heading{};  ///< In the program's --help, over this command and those after it.
};

Command Under(std::string heading, Command first);

struct Program {
  std::string name;
  std::string summary;
  std::vector<Command> commands;
  std::vector<std::string> examples;
  std::string lacks{};  ///< What this build leaves out, for --version.
};

/// Gives each option its value from `words`, and returns the words that are no option's.
/// Throws Failure.
Operands ParseOptions(const std::vector<Option>& options, const std::vector<std::string>& words);

/// "; did you mean 'NAME'?" if one of `names` is close to `word`, else nothing.
std::string DidYouMean(std::string_view word, const std::vector<std::string>& names);

/// All of main(). A thrown Failure is reported, as JSON too if --json was given.
int RunProgram(const Program& program, int argc, char** argv);

}  // namespace tsbm::cli
