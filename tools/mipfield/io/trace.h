// Scripts and tables of lifetimes, and what both become: a list of operations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tsbm/base/result.h"
#include "tsbm/pages/page_allocator.h"

namespace tsbm::cli {

enum class Verb : std::uint8_t { kAlloc, kReserve, kResize, kFree, kShow, kPages, kDefrag, kMove };

/// The count of a kDefrag that gives none.
inline constexpr std::uint64_t kNoBudget = UINT64_MAX;

struct Operation {
  Verb verb = Verb::kShow;
  std::size_t name = 0;  ///< In Trace::names.
  std::uint64_t count = 0;
  std::uint64_t argument = 1;  ///< An alloc's alignment, or where a reserve or move goes.
  std::int64_t line = 0;
  std::int64_t time = 0;  ///< In a script, the operation's position.
  PageSearch search = PageSearch::kAny;
};

struct Trace {
  std::vector<Operation> operations;
  std::vector<std::string> names;  ///< A name that is freed and used again is here twice.
  bool timed = false;              ///< Whether times came from the file.
  std::uint64_t skipped_rows = 0;
  std::vector<std::string> notes;  ///< What the user should know of how it was read.
};

/// Decoded text, which may be untrusted: a script, or else a table.
Result<Trace> ParseTrace(std::string_view text, std::uint64_t page_size);

/// Adds to a trace as text arrives, which may be untrusted.
class ScriptReader {
 public:
  explicit ScriptReader(Trace& trace) : trace_(trace) {}

  /// Adds at most one operation. An error carries `number`, and adds nothing.
  Status ReadLine(std::string_view line, std::int64_t number);
  /// Decoded text of any number of lines.
  Status Read(std::string_view text);

  /// Makes a name known, as if a line had allocated it, and gives its place in the trace's names.
  std::size_t Introduce(const std::string& name);
  /// Whether the name has been allocated, with or without success, and not freed since.
  bool Knows(const std::string& name) const { return known_.contains(name); }

 private:
  Result<Operation> Parse();
  Status ResolveName(Operation& operation);

  Trace& trace_;
  std::unordered_map<std::string, std::size_t> known_;
  std::vector<std::string> words_;
};

std::string_view Keyword(Verb verb);
/// Empty for kAny.
std::string_view Keyword(PageSearch search);
/// Whether a line starts as an operation does.
bool IsOperation(std::string_view line);
/// As a script spells it, safe to print.
std::string OperationText(const Operation& operation, const Trace& trace);

}  // namespace tsbm::cli
