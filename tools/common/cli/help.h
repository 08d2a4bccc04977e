// The text of --help, and of usage errors.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "common/cli/command.h"

namespace tsbm::cli {

std::string ProgramHelp(const Program& program);
std::string CommandHelp(const Program& program, const Command& command);
std::string UsageLine(const Program& program, const Command& command);

/// "--output" for "-o,--output".
std::string LongName(const Option& option);
/// "; did you mean 'NAME'?" if one of `names` is close to `word`, else nothing.
std::string DidYouMean(std::string_view word, const std::vector<std::string>& names);

/// `lead`, then `text` broken at spaces to fit `columns`, with later lines indented by `indent`.
std::string Wrap(std::string lead, std::string_view text, std::size_t indent, std::size_t columns);

}  // namespace tsbm::cli
