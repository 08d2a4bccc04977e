// Scripts: an operation to a line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "mipfield/trace.h"
#include "tsbm/base/result.h"

namespace tsbm::cli {

/// Adds to a trace as text arrives, which may be untrusted.
class ScriptReader {
 public:
  explicit ScriptReader(Trace& trace) : trace_(trace) {}

  /// Adds at most one operation. An error carries `number`, and adds nothing.
  Status ReadLine(std::string_view line, std::int64_t number);
  /// Decoded text of any number of lines.
  Status Read(std::string_view text);

  /// Whether the name has been allocated, with or without success, and not freed since.
  bool Knows(const std::string& name) const { return known_.contains(name); }

 private:
  Result<Operation> Parse();
  Status ResolveName(Operation& operation);

  Trace& trace_;
  std::unordered_map<std::string, std::size_t> known_;
  std::vector<std::string> words_;
};

/// Whether a line starts as an operation does.
bool IsOperation(std::string_view line);
/// As a script spells it, safe to print.
std::string OperationText(const Operation& operation, const Trace& trace);

}  // namespace tsbm::cli
