// The one file that includes CLI11, which is slow to compile.
#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "common/cli/command.h"
#include "common/cli/help.h"
#include "tsbm/base/text.h"

namespace tsbm::cli {
namespace {

void Take(const Option& option, std::string_view value) {
  const Status taken = option.take(value);
  if (taken) return;
  Failure failure = taken.error().code == ErrorCode::kPastLimit
                        ? InputFailure(taken.error())
                        : UsageFailure(taken.error().message);
  failure.message = fmt::format("{}: {}", LongName(option), failure.message);
  throw Failure(failure);
}

Failure UnknownOption(const std::vector<Option>& options, const std::string& word) {
  std::vector<std::string> names;
  names.reserve(options.size());
  for (const Option& option : options) names.push_back(LongName(option));
  const std::string name = word.substr(0, word.find('='));
  return UsageFailure(
      fmt::format("there is no option {}{}", Quoted(name), DidYouMean(name, names)));
}

Failure MissingValue(const Option& option) {
  return UsageFailure(fmt::format("{0} needs a value: {0} {1}", LongName(option), option.value));
}

}  // namespace

Operands ParseOptions(const std::vector<Option>& options, const std::vector<std::string>& words) {
  CLI::App app;
  app.set_help_flag();
  // Operands are taken as leftovers, since CLI11 would read a file named "[a,b]" as a list.
  app.allow_extras();
  std::vector<CLI::Option*> parsed;
  for (const Option& option : options) {
    CLI::Option* added = option.value.empty() ? app.add_flag(option.names)
                                              : app.add_option(option.names)->expected(1);
    parsed.push_back(added->allow_extra_args(false)->take_all());
  }

  const auto separator = std::ranges::find(words, "--");
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(separator), words.rend()));
  } catch (const CLI::ParseError& error) {
    for (std::size_t i = 0; i < options.size(); ++i) {
      const bool last_word = parsed[i]->check_name(*(separator - 1));
      if (last_word && !options[i].value.empty()) throw MissingValue(options[i]);
    }
    throw UsageFailure(error.what());
  }

  Operands operands = app.remaining();
  for (const std::string& word : operands) {
    if (word.size() > 1 && word[0] == '-') throw UnknownOption(options, word);
  }
  if (separator != words.end()) operands.insert(operands.end(), separator + 1, words.end());

  for (std::size_t i = 0; i < options.size(); ++i) {
    for (const std::string& value : parsed[i]->results()) {
      const bool is_option = value.starts_with("--") && value.size() > 2;
      if (is_option || value.empty()) throw MissingValue(options[i]);
      Take(options[i], value);
    }
  }
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (options[i].required && parsed[i]->empty()) {
      throw UsageFailure(fmt::format("{} {} is required", LongName(options[i]), options[i].value));
    }
  }
  return operands;
}

}  // namespace tsbm::cli
