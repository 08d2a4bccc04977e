#include "common/cli/command.h"

#include <algorithm>
#include <csignal>

#include "common/io/console.h"
#include "common/cli/help.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

using Words = std::vector<std::string>;

// Whether `flag` stands among the options, which end at "--".
bool Mentions(const Words& words, std::string_view flag) {
  const auto end = std::ranges::find(words, "--");
  return std::find(words.begin(), end, flag) != end;
}

const Command& FindCommand(const Program& program, const std::string& name) {
  Words names;
  for (const Command& command : program.commands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw UsageFailure(
      fmt::format("there is no command {}{}", Quoted(name), DidYouMean(name, names)));
}

// Sets `command` as soon as it is known, for the sake of usage errors.
Exit Dispatch(const Program& program, Words words, const Command*& command) {
  if (words.empty()) throw UsageFailure("give a command");
  const std::string first = words.front();
  words.erase(words.begin());
  if (first == "--version" || first == "-V") {
    Print("{} {}\n", program.name, TSBM_VERSION);
    return Exit::kDone;
  }
  const bool help_first = first == "help" || first == "--help" || first == "-h";
  if (help_first && words.empty()) {
    Write(ProgramHelp(program));
    return Exit::kDone;
  }
  command = &FindCommand(program, help_first ? words.front() : first);
  if (help_first || Mentions(words, "--help") || Mentions(words, "-h")) {
    Write(CommandHelp(program, *command));
    return Exit::kDone;
  }
  const Operands operands = ParseOptions(command->options, words);
  if (command->operands.empty() && !operands.empty()) {
    throw UsageFailure(fmt::format("{} is not an option", Quoted(operands.front())));
  }
  return command->run(operands);
}

void PointToHelp(const Program& program, const Command* command) {
  if (command != nullptr) {
    Note(UsageLine(program, *command));
    Note(fmt::format("Try '{} {} --help', which ends with examples.", program.name, command->name));
    return;
  }
  std::string names;
  for (const Command& known : program.commands) names += fmt::format(" {}", known.name);
  Note(fmt::format("Commands:{}", names));
  Note(fmt::format("Try '{} --help', which ends with examples.", program.name));
}

}  // namespace

Option Flag(std::string names, bool& target, std::string help) {
  // Given alone, a flag's value is "true".
  const auto parse = [](std::string_view text) -> Result<bool> {
    if (text == "true" || text == "yes") return true;
    if (text == "false" || text == "no") return false;
    return Error{ErrorCode::kBadValue, "a flag takes no value, or else yes or no"};
  };
  return ParsedOption(std::move(names), "", target, parse, std::move(help));
}

Option TextOption(std::string names, std::string value, std::string& target, std::string help) {
  const auto keep = [](std::string_view text) -> Result<std::string> {
    // So that no report is printed into the file.
    return std::string(text == "/dev/stdout" ? "-" : text);
  };
  return ParsedOption(std::move(names), std::move(value), target, keep, std::move(help));
}

std::function<Result<int>(std::string_view)> IntegerFrom(int min, int max) {
  return [min, max](std::string_view text) -> Result<int> {
    const Result<std::int64_t> number = ParseInteger(text, min, max);
    if (!number) return Error{ErrorCode::kBadValue, number.error().message};
    return static_cast<int>(*number);
  };
}

Option Required(Option option) {
  option.required = true;
  return option;
}

int RunProgram(const Program& program, int argc, char** argv) {
  SetProgramName(program.name);
  // Both would kill us halfway through a write; as errors they can be handled.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const Words words(argv + 1, argv + argc);
  const Command* command = nullptr;
  Exit exit = Exit::kDone;
  try {
    exit = Dispatch(program, words, command);
  } catch (...) {
    exit = Report(CurrentFailure(), Mentions(words, "--json"));
    if (exit == Exit::kUsage) PointToHelp(program, command);
  }
  NoteExit(exit);
  Flush();
  return static_cast<int>(exit);
}

}  // namespace tsbm::cli
