// The one file that includes CLI11, which is slow to compile.
#include "common/cli/command.h"

#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <iterator>
#include <numeric>

#include "common/io/console.h"
#include "common/io/system.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t kHelpColumns = 80;

// A term, and its meaning in a column that starts at `indent`.
std::string Entry(std::string_view term, std::string_view meaning, std::size_t indent) {
  std::string lead = fmt::format("  {:<{}}", term, indent - 2);
  if (term.size() + 4 <= indent) return Wrap(lead, meaning, indent, kHelpColumns);
  return fmt::format("  {}\n{}", term,
                     Wrap(std::string(indent, ' '), meaning, indent, kHelpColumns));
}

std::string Examples(const std::vector<std::string>& examples) {
  return fmt::format("\nExamples:\n  {}\n", fmt::join(examples, "\n  "));
}

std::string OptionList(const std::vector<Option>& options) {
  std::string text = "\nOptions:\n";
  std::string group;
  std::string only_named;
  for (const Option& option : options) {
    if (option.group != group) text += fmt::format("\n{}:\n", group = option.group);
    std::string term = option.names;
    if (const auto comma = term.find(','); comma != term.npos) term.insert(comma + 1, 1, ' ');
    if (option.help.empty()) {
      only_named += term + ' ';
    } else {
      text += Entry(option.value.empty() ? term : term + ' ' + option.value, option.help, 24);
    }
  }
  return only_named.empty() ? text : text + Wrap("  ", only_named, 2, kHelpColumns);
}

std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

// "--output" for "-o,--output".
std::string LongName(const Option& option) {
  return option.names.substr(option.names.find(',') + 1);
}

std::string UsageLine(const Program& program, const Command& command) {
  std::string line = fmt::format("Usage: {} {}", program.name, command.name);
  if (!command.operands.empty()) line += fmt::format(" {}", command.operands);
  for (const Option& option : command.options) {
    const std::string name = option.names.substr(0, option.names.find(','));
    if (option.required) line += fmt::format(" {} {}", name, option.value);
  }
  return line + " [OPTION...]";
}

std::string ProgramHelp(const Program& program) {
  std::string text = fmt::format("Usage: {} COMMAND [ARGUMENT...]\n\n", program.name);
  text += Wrap("", program.summary, 0, kHelpColumns);
  if (program.commands.front().heading.empty()) text += "\nCommands:\n";
  for (const Command& command : program.commands) {
    if (!command.heading.empty()) text += fmt::format("\n{}:\n", command.heading);
    text += Entry(command.name, command.summary, 13);
  }
  text += fmt::format("\n'{0} COMMAND --help' explains one; '{0} --version' names the release.\n",
                      program.name);
  return text + Examples(program.examples);
}

std::string CommandHelp(const Program& program, const Command& command) {
  std::string text = UsageLine(program, command) + "\n\n";
  for (LineReader lines(command.description); !lines.AtEnd();) {
    const std::string_view line = Must(lines.Next());
    text += line.starts_with(' ') ? fmt::format("{}\n", line) : Wrap("", line, 0, kHelpColumns);
  }
  return text + OptionList(command.options) + Examples(command.examples);
}

// Whether `flag` stands among the options, which end at "--".
bool Mentions(const Words& words, std::string_view flag) {
  const auto end = std::ranges::find(words, "--");
  return std::find(words.begin(), end, flag) != end;
}

Failure MissingValue(const Option& option) {
  return UsageFailure(fmt::format("{0} needs a value: {0} {1}", LongName(option), option.value));
}

void Take(const Option& option, const std::string& value) {
  if (value.empty() || (value.starts_with("--") && value.size() > 2)) throw MissingValue(option);
  const Status taken = option.take(value);
  if (taken) return;
  const Error error{taken.error().code, LongName(option) + ": " + taken.error().message};
  throw error.code == ErrorCode::kPastLimit ? InputFailure(error) : UsageFailure(error.message);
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
    if (!program.lacks.empty()) Print("This build lacks {}.\n", program.lacks);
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
  Operands operands;
  for (const std::string& operand : ParseOptions(command->options, words)) {
    std::ranges::copy(ExpandWildcards(operand), std::back_inserter(operands));
  }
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

std::string DidYouMean(std::string_view word, const std::vector<std::string>& names) {
  const std::string typed = Lower(word);
  std::string suggestion;
  std::size_t best = 3;
  for (const std::string& name : names) {
    const bool abbreviated = typed.size() >= 3 && name.starts_with(typed);
    const std::size_t distance = abbreviated ? 1 : EditDistance(typed, name);
    if (distance < best && distance + 1 < typed.size()) {
      best = distance;
      suggestion = fmt::format("; did you mean '{}'?", name);
    }
  }
  return suggestion;
}

Operands ParseOptions(const std::vector<Option>& options, const Words& words) {
  CLI::App app;
  app.set_help_flag();
  // Operands are taken as leftovers, since CLI11 would read a file named "[a,b]" as a list.
  app.allow_extras();
  const auto separator = std::ranges::find(words, "--");
  Words own(words.begin(), separator);
  Words names;
  for (const Option& option : options) {
    CLI::Option* added = option.flag != nullptr ? app.add_flag(option.names, *option.flag)
                         : option.value.empty() ? app.add_flag(option.names)->take_all()
                                                : app.add_option(option.names)->take_all();
    added->expected(option.value.empty() ? 0 : 1)
        ->allow_extra_args(false)
        ->required(option.required);
    if (option.take) added->each([&option](const std::string& value) { Take(option, value); });
    names.push_back(LongName(option));
    // A value that is left out is dealt with here, since versions of CLI11 differ in it.
    for (std::size_t i = own.size(); i-- > 0 && !option.value.empty();) {
      const bool has_value =
          i + 1 < own.size() && (own[i + 1] == "-" || !own[i + 1].starts_with('-'));
      if (has_value || !own[i].starts_with('-') || !added->check_name(own[i])) continue;
      if (option.value.starts_with('[')) {
        Must(option.take(""));
        own.erase(own.begin() + static_cast<std::ptrdiff_t>(i));
      } else if (i + 1 == own.size()) {
        throw MissingValue(option);
      }
    }
  }
  std::string problem;
  try {
    app.parse(Words(own.rbegin(), own.rend()));
  } catch (const CLI::ParseError& error) {
    problem = error.what();
  }
  Operands operands = app.remaining();
  for (const std::string& word : operands) {
    const bool place = word.find_first_of("0123456789.") == 1 && word.find(',') != word.npos;
    if (word.size() < 2 || word[0] != '-' || place) continue;
    const std::string name = word.substr(0, word.find('='));
    problem = fmt::format("there is no option {}{}", Quoted(name), DidYouMean(name, names));
    break;
  }
  if (!problem.empty()) throw UsageFailure(problem);
  if (separator != words.end()) operands.insert(operands.end(), separator + 1, words.end());
  return operands;
}

Option Flag(std::string names, bool& target, std::string help) {
  return {std::move(names), "", std::move(help), nullptr, &target};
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

Command Under(std::string heading, Command first) {
  first.heading = std::move(heading);
  return first;
}

Option Required(Option option) {
  option.required = true;
  return option;
}

int RunProgram(const Program& program, int argc, char** argv) {
  SetProgramName(program.name);
  PrepareProcess();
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
