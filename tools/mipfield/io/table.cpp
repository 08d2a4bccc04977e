// Tables of lifetimes, by the rules in mipfield-script(5).
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <tuple>

#include "common/diagram/tree_diagram.h"
#include "mipfield/io/trace.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

using Cells = std::vector<std::string>;

enum Column { kId, kLower, kUpper, kSize, kAlignment, kGaps };
constexpr std::size_t kRequired = 4;
constexpr std::size_t kAbsent = SIZE_MAX;
// A column goes by the first of its names that the header has.
constexpr std::array<std::array<std::string_view, 3>, 6> kNames{{{"id", "buffer_id", "buffer"},
                                                                 {"lower", "start", "begin"},
                                                                 {"upper", "end"},
                                                                 {"size"},
                                                                 {"alignment", "align"},
                                                                 {"gaps"}}};

struct Header {
  char separator = ',';
  Cells names{};
  std::array<std::size_t, kNames.size()> at{};  // By Column.
  std::size_t found = 0;                        // Of the required columns.
};

// Cells come out trimmed and unquoted. False for an open quote.
bool SplitCells(std::string_view line, char separator, Cells& cells) {
  cells.assign(1, {});
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == separator && !quoted) {
      cells.emplace_back();
    } else if (line[i] != '"' || (!quoted && !Trim(cells.back()).empty())) {
      cells.back() += line[i];
    } else if (quoted && line.substr(i).starts_with("\"\"")) {
      cells.back() += line[i++];
    } else {
      quoted = !quoted;
    }
  }
  for (std::string& cell : cells) {
    const std::string_view trimmed = Trim(cell);
    if (trimmed.size() != cell.size()) cell = std::string(trimmed);
  }
  return !quoted;
}

// A line taken as a header, with the separator that finds the most columns in it.
Header AsHeader(std::string_view line) {
  Header best;
  for (const char separator : {',', ';', '\t', '|'}) {
    Header header{separator};
    SplitCells(Lower(line), separator, header.names);
    if (header.names[0].starts_with('#'))
      header.names[0] = std::string(Trim(header.names[0].substr(1)));
    while (!header.names.empty() && header.names.back().empty()) header.names.pop_back();
    header.at.fill(kAbsent);
    for (std::size_t column = 0; column < kNames.size(); ++column) {
      for (const std::string_view name : kNames[column]) {
        const auto cell = std::ranges::find(header.names, name);
        if (name.empty() || cell == header.names.end()) continue;
        header.at[column] = cell - header.names.begin();
        header.found += column < kRequired;
        break;
      }
    }
    if (header.found > best.found) best = std::move(header);
  }
  return best;
}

Error TextError(std::string message, std::int64_t line = 0) {
  return {ErrorCode::kBadText, std::move(message), line};
}

// Bytes may have a fraction before their unit; any other decimals must be zeros. Exactly three
// are refused, since they may well be thousands.
Result<std::int64_t> ParseCell(std::string_view cell, Column column) {
  using Limits = std::numeric_limits<std::int64_t>;
  const std::size_t point = std::min(cell.find_first_of(".,"), cell.size());
  const std::size_t end = std::min(cell.find_first_not_of("0123456789", point + 1), cell.size());
  const std::string decimals(point < end ? cell.substr(point + 1, end - point - 1) : "");
  const std::string whole = fmt::format("{}{}", cell.substr(0, point), cell.substr(end));
  const bool bytes = column >= kSize;
  Result<std::int64_t> number = ParseInteger(whole, bytes ? 0 : Limits::min(), Limits::max());
  if (!number && bytes) number = ParseByteSize(whole);
  const bool exact = decimals.find_first_not_of('0') == decimals.npos;
  if (number && exact && decimals.size() != 3) return number;
  if (const auto unit = ParseByteSize(fmt::format("1{}", cell.substr(end)));
      bytes && unit && *unit > 1 && decimals.size() != 3 && cell[0] != '-') {
    const auto count = ParseReal(fmt::format("{}.{}", cell.substr(0, point), decimals));
    const double size = count ? std::ceil(*count * static_cast<double>(*unit)) : -1;
    if (size >= 0 && size < 0x1p63) return static_cast<std::int64_t>(size);
  }
  return Error{
      number ? ErrorCode::kBadValue : number.error().code,
      fmt::format("{} is {}; write it as {}, in plain digits", kNames[column][0], Quoted(cell),
                  bytes ? "0 to 2^63 - 1 bytes" : "a whole number of 64 bits")};
}

// A line that ends inside quotes, joined to those that follow as far as the one that closes them.
std::string WholeRow(std::string_view start, LineReader& lines) {
  std::string row(start);
  while (!lines.AtEnd() && row.size() <= kMaxLineBytes) {
    const Result<std::string_view> line = lines.Next();
    if (!line) break;
    row.append(" ").append(*line);
    if (std::ranges::count(*line, '"') % 2 == 1) break;
  }
  return row;
}

class TableReader {
 public:
  explicit TableReader(std::uint64_t page_size) : page_size_(page_size) {}

  // From the header on.
  Result<Trace> Read(LineReader lines) {
    while (!lines.AtEnd()) {
      const Result<std::string_view> line = lines.Next();
      if (!line) return line.error();
      const std::int64_t number = lines.Number();
      const std::string_view text = Trim(*line);
      const bool is_comment =
          text.starts_with("# ") || text.starts_with("#\t") || text.starts_with("##");
      if (is_comment && header_.found != 0) continue;
      if (header_.found != 0) {
        const bool closed = SplitCells(*line, header_.separator, cells_) ||
                            SplitCells(WholeRow(*line, lines), header_.separator, cells_);
        const Status added = closed ? AddRow(number) : TextError("a double quote is not closed");
        if (added) continue;
        if (AsHeader(*line).found != kRequired) {
          const char* const hint = text.starts_with('#') ? "; a comment starts with '# '" : "";
          return Error{added.error().code, added.error().message + hint, number};
        }
      }
      header_ = AsHeader(*line);
      for (const std::size_t at : header_.at) {
        if (at == kAbsent || std::ranges::count(header_.names, header_.names[at]) == 1) continue;
        return TextError("the header has more than one column " + Quoted(header_.names[at]),
                         number);
      }
    }
    std::ranges::sort(trace_.operations, {}, [](const Operation& operation) {
      return std::tuple(operation.time, operation.verb != Verb::kFree, operation.line);
    });
    return std::move(trace_);
  }

 private:
  std::string_view Cell(Column column) const {
    return header_.at[column] < cells_.size() ? cells_[header_.at[column]] : std::string_view();
  }

  void NoteOnce(bool& noted, std::int64_t line, std::string_view text) {
    if (!std::exchange(noted, true)) trace_.notes.push_back(fmt::format("line {}: {}", line, text));
  }

  Status AddRow(std::int64_t line) {
    const std::size_t written = cells_.size();
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    if (cells_.empty()) return {};
    if (cells_[0].starts_with('#')) {
      const auto is_number = [](const std::string& cell) { return bool(ParseCell(cell, kLower)); };
      if (std::ranges::none_of(cells_, is_number)) return {};
      NoteOnce(noted_hash_, line, "read as a row; a comment starts with '# '");
    }
    if (cells_.size() > header_.names.size() ||
        written <= std::max({header_.at[kLower], header_.at[kUpper], header_.at[kSize]})) {
      return TextError(fmt::format("the row has {} cells, but the header has {}", written,
                                   header_.names.size()));
    }
    std::array<std::int64_t, kNames.size()> values{};
    for (const Column column : {kLower, kUpper, kSize, kAlignment}) {
      if (column >= kSize && Cell(column).empty()) continue;
      const Result<std::int64_t> value = ParseCell(Cell(column), column);
      if (!value) return value.error();
      values[column] = *value;
    }
    const std::string& upper = header_.names[header_.at[kUpper]];
    if (upper == "end" && __builtin_add_overflow(values[kUpper], 1, &values[kUpper])) {
      return Error{ErrorCode::kPastLimit, "end is past the limit of 2^63 - 2"};
    }
    if (values[kUpper] < values[kLower]) {
      return Error{ErrorCode::kBadValue,
                   fmt::format("{}, {}, is before {}, {}", upper, Cell(kUpper),
                               header_.names[header_.at[kLower]], Cell(kLower))};
    }
    const auto size = static_cast<std::uint64_t>(values[kSize]);
    if (size != 0 && size == bytes_above_ && Lower(Cell(kId)) == "total") {
      return Error{ErrorCode::kBadValue,
                   "this row is the total of those above; remove it, or give it another id"};
    }
    bytes_above_ += size;
    if (size == 0 || values[kUpper] == values[kLower]) {
      ++trace_.skipped_rows;
      return {};
    }
    if (!Cell(kGaps).empty()) {
      NoteOnce(noted_gaps_, line, "gaps are not read, so a buffer keeps its pages during them");
    }
    const std::uint64_t bytes = std::max<std::int64_t>(values[kAlignment], 1);
    const std::size_t name = trace_.names.size();
    trace_.names.emplace_back(Cell(kId));
    trace_.operations.push_back({Verb::kAlloc, name, DivideUp(size, page_size_),
                                 bytes / std::gcd(bytes, page_size_), line, values[kLower]});
    trace_.operations.push_back({Verb::kFree, name, 0, 1, line, values[kUpper]});
    return {};
  }

  std::uint64_t page_size_;
  Header header_;
  Cells cells_;
  Trace trace_{.timed = true};
  std::uint64_t bytes_above_ = 0;
  bool noted_hash_ = false;
  bool noted_gaps_ = false;
};

}  // namespace

Result<Trace> ParseTrace(std::string_view text, std::uint64_t page_size) {
  Trace script;
  const Status as_script = ScriptReader(script).Read(text);
  if (as_script) return script;

  // With no operation before it, the line at fault may be of another form, which is then the cause.
  Error cause = as_script.error();
  std::optional<LineReader> commented_header;
  std::size_t most_found = 1;
  for (LineReader lines(text); !lines.AtEnd();) {
    const LineReader here = lines;
    const Result<std::string_view> line = lines.Next();
    if (!line) break;
    const std::string_view start = Trim(*line).substr(0, 1);
    const Header header = AsHeader(*line);
    if (header.found == kRequired && start != "#") return TableReader(page_size).Read(here);
    if (!script.operations.empty()) continue;
    if (header.found == kRequired && !commented_header) commented_header = here;
    if (lines.Number() == as_script.error().line && most_found == 1 && !IsOperation(*line)) {
      if (start == "{" || (start == "[" && Trim(text).find_first_of("{\"") != text.npos)) {
        cause.message = "this is JSON; give a script, or a CSV of id, lower, upper and size";
        most_found = kRequired;
      } else if (line->find_first_of(",;") != line->npos) {
        cause.message = "the table has no header; start it with id,lower,upper,size";
      }
    }
    if (header.found > most_found && header.found < kRequired) {
      most_found = header.found;
      const std::size_t column = std::ranges::find(header.at, kAbsent) - header.at.begin();
      cause =
          TextError(fmt::format("the header has no column '{}'; it needs id, lower, upper and size",
                                kNames[column][0]),
                    lines.Number());
    }
  }
  return commented_header ? TableReader(page_size).Read(*commented_header) : cause;
}

}  // namespace tsbm::cli
