// Standard input as it arrives, so that a command can answer each line.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace tsbm::cli {

bool InputIsTerminal();

/// Gives `take` each line and its number, and flushes output before it waits. UTF-16, which nobody
/// types, is read to its end first. Throws Failure.
void ForEachTypedLine(const std::function<void(std::string_view, std::int64_t)>& take);

}  // namespace tsbm::cli
