#include "mipfield/lifetimes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <tuple>

#include "mipfield/script.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/pages/detail/mip_geometry.h"

namespace tsbm::cli {
namespace {

using Cells = std::vector<std::string>;

enum Column { kId, kLower, kUpper, kSize };
constexpr std::array<std::string_view, 4> kColumnNames{"id", "lower", "upper", "size"};
constexpr std::string_view kSeparators = ",;\t|";

struct Header {
  char separator;
  std::size_t cells;
  std::array<std::size_t, 4> at;  // By Column.
};

// Cells come out trimmed and unquoted, without the empty ones at the end. False for an open quote.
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
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return !quoted;
}

// Nothing if the line is no header at all, which takes two of the columns' names.
Result<std::optional<Header>> ParseHeader(std::string_view line) {
  Cells cells;
  for (const char separator : kSeparators) {
    SplitCells(Lower(line), separator, cells);
    const auto times_named = [&](std::string_view name) { return std::ranges::count(cells, name); };
    if (std::ranges::count_if(kColumnNames, times_named) < 2) continue;
    Header header{separator, cells.size(), {}};
    for (std::size_t column = 0; column < kColumnNames.size(); ++column) {
      const std::string_view name = kColumnNames[column];
      if (times_named(name) != 1) {
        return Error{
            ErrorCode::kBadText,
            fmt::format("the header has {} column '{}'; it needs id, lower, upper and size",
                        times_named(name) == 0 ? "no" : "more than one", name)};
      }
      header.at[column] = std::ranges::find(cells, name) - cells.begin();
    }
    return std::optional(header);
  }
  return std::optional<Header>();
}

// Spreadsheets add decimals. Three zeros stay, to be refused: they may well be a thousand.
std::string_view WithoutZeroDecimals(std::string_view cell) {
  const std::size_t point = cell.find_last_not_of('0');
  const bool has_point = point != cell.npos && (cell[point] == '.' || cell[point] == ',');
  return has_point && cell.size() - point != 4 ? cell.substr(0, point) : cell;
}

Result<std::int64_t> ParseCell(std::string_view cell, Column column) {
  using Limits = std::numeric_limits<std::int64_t>;
  const std::string_view text = WithoutZeroDecimals(cell);
  Result<std::int64_t> number =
      ParseInteger(text, column == kSize ? 0 : Limits::min(), Limits::max());
  if (!number && column == kSize) number = ParseByteSize(text);
  if (number) return number;
  return Error{
      number.error().code,
      fmt::format("{} is {}; write it as {}, in plain digits", kColumnNames[column], Quoted(cell),
                  column == kSize ? "0 to 2^63 - 1 bytes" : "a whole number of 64 bits")};
}

Status AddRow(Cells& cells, const Header& header, std::uint64_t page_size, std::int64_t line,
              std::uint64_t& bytes_above, Trace& trace) {
  const std::size_t filled = cells.size();
  cells.resize(std::max(filled, std::ranges::max(header.at) + 1));
  if (filled > header.cells) {
    return Error{ErrorCode::kBadText,
                 fmt::format("the row has {} cells, but the header has {}", filled, header.cells)};
  }
  std::array<std::int64_t, 4> values{};
  for (const Column column : {kLower, kUpper, kSize}) {
    const std::string& cell = cells[header.at[column]];
    if (column == kSize && cell.empty()) continue;
    const Result<std::int64_t> value = ParseCell(cell, column);
    if (!value) return value.error();
    values[column] = *value;
  }
  if (values[kUpper] < values[kLower]) {
    return Error{ErrorCode::kBadValue,
                 fmt::format("upper, {}, is before lower, {}", values[kUpper], values[kLower])};
  }
  const auto size = static_cast<std::uint64_t>(values[kSize]);
  if (size != 0 && size == bytes_above && Lower(cells[header.at[kId]]) == "total") {
    return Error{ErrorCode::kBadValue,
                 "this row is the total of those above; remove it, or give it another id"};
  }
  bytes_above += size;
  if (values[kSize] == 0 || values[kUpper] == values[kLower]) {
    ++trace.skipped_rows;
    return {};
  }
  const std::size_t name = trace.names.size();
  const std::uint64_t count = detail::DivideUp(values[kSize], page_size);
  trace.names.push_back(std::move(cells[header.at[kId]]));
  trace.operations.push_back({Verb::kAlloc, name, count, 1, line, values[kLower]});
  trace.operations.push_back({Verb::kFree, name, 0, 1, line, values[kUpper]});
  return {};
}

// A comment, an empty row, or the header again where two files were joined.
bool IsFiller(const Cells& cells, const Header& header) {
  if (cells.empty()) return true;
  if (cells[0].starts_with('#')) {  // Unless that starts an id, such as #12.
    return cells.size() < kColumnNames.size() || cells.size() <= header.at[kLower] ||
           !ParseCell(cells[header.at[kLower]], kLower);
  }
  return cells.size() == header.cells && Lower(cells[header.at[kSize]]) == "size";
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

Result<Trace> ParseRows(LineReader lines, const Header& header, std::uint64_t page_size) {
  Trace trace{.timed = true};
  std::uint64_t bytes_above = 0;
  Cells cells;
  while (!lines.AtEnd()) {
    const Result<std::string_view> line = lines.Next();
    if (!line) return line.error();
    const std::int64_t number = lines.Number();
    const bool closed = SplitCells(*line, header.separator, cells) ||
                        SplitCells(WholeRow(*line, lines), header.separator, cells);
    if (closed && IsFiller(cells, header)) continue;
    const Status added = closed ? AddRow(cells, header, page_size, number, bytes_above, trace)
                                : Error{ErrorCode::kBadText, "a double quote is not closed"};
    if (!added) return Error{added.error().code, added.error().message, number};
  }
  std::ranges::sort(trace.operations, {}, [](const Operation& operation) {
    return std::tuple(operation.time, operation.verb != Verb::kFree, operation.line);
  });
  return trace;
}

}  // namespace

Result<Trace> ParseTrace(std::string_view text, std::uint64_t page_size) {
  constexpr int kMostTitleLines = 20;
  std::int64_t first_row = 0;
  LineReader lines(text);
  for (int titles = 0; titles < kMostTitleLines && !lines.AtEnd();) {
    const Result<std::string_view> line = lines.Next();
    if (!line) return line.error();
    if (Trim(*line).empty() || Trim(*line).starts_with('#')) continue;
    if (titles++ == 0 && IsOperation(*line)) break;
    const auto header = ParseHeader(*line);
    if (!header) return Error{header.error().code, header.error().message, lines.Number()};
    if (*header) return ParseRows(lines, **header, page_size);
    if (titles == 1 && line->find_first_of(",;") != line->npos) first_row = lines.Number();
  }
  if (first_row != 0) {
    return Error{ErrorCode::kBadText, "the table has no header; start it with id,lower,upper,size",
                 first_row};
  }
  Trace trace;
  if (const Status read = ScriptReader(trace).Read(text); !read) return read.error();
  return trace;
}

}  // namespace tsbm::cli
