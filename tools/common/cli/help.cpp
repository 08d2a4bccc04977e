#include "common/cli/help.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "tsbm/base/text.h"

namespace tsbm::cli {
namespace {

constexpr std::size_t kHelpColumns = 80;

std::string_view TakeUpTo(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

// A term, and its meaning in a column that starts at `indent`.
std::string Entry(std::string_view term, std::string_view meaning, std::size_t indent) {
  std::string lead = fmt::format("  {:<{}}", term, indent - 2);
  if (term.size() + 4 <= indent) return Wrap(lead, meaning, indent, kHelpColumns);
  return fmt::format("  {}\n{}", term,
                     Wrap(std::string(indent, ' '), meaning, indent, kHelpColumns));
}

std::string Examples(const std::vector<std::string>& examples) {
  std::string text = "\nExamples:\n";
  for (const std::string& example : examples) text += fmt::format("  {}\n", example);
  return text;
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

}  // namespace

std::string Wrap(std::string lead, std::string_view text, std::size_t indent, std::size_t columns) {
  std::string wrapped = std::move(lead);
  std::size_t column = wrapped.size();
  for (bool first = true; !text.empty(); first = false) {
    const std::string_view word = TakeUpTo(text, ' ');
    if (!first && column + 1 + word.size() > columns) {
      wrapped.append(1, '\n').append(indent, ' ');
      column = indent;
    } else if (!first) {
      wrapped += ' ';
      ++column;
    }
    wrapped += word;
    column += word.size();
  }
  return wrapped + '\n';
}

std::string LongName(const Option& option) {
  return option.names.substr(option.names.find(',') + 1);
}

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
  text += Wrap("", program.summary, 0, kHelpColumns) + "\nCommands:\n";
  for (const Command& command : program.commands) text += Entry(command.name, command.summary, 13);
  text += fmt::format("\n'{0} COMMAND --help' explains one; '{0} --version' names the release.\n",
                      program.name);
  return text + Examples(program.examples);
}

std::string CommandHelp(const Program& program, const Command& command) {
  std::string text = UsageLine(program, command) + "\n\n";
  for (std::string_view rest = command.description; !rest.empty();) {
    const std::string_view line = TakeUpTo(rest, '\n');
    text += line.starts_with(' ') ? fmt::format("{}\n", line) : Wrap("", line, 0, kHelpColumns);
  }
  return text + OptionList(command.options) + Examples(command.examples);
}

}  // namespace tsbm::cli
