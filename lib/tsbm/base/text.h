// Text as people and their editors save it. Every text format is read through these.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/base/result.h"

namespace tsbm {

inline constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;

/// UTF-8 with no BOM, from UTF-8 or from UTF-16 in either byte order. Other bytes pass through,
/// since file names may hold them; a NUL is refused as not text.
Result<std::string> DecodeText(std::span<const std::uint8_t> bytes);

/// Cuts decoded text at LF, CRLF or CR.
class LineReader {
 public:
  explicit LineReader(std::string_view text) : rest_(text) {}

  bool AtEnd() const { return rest_.empty(); }
  /// The next line without its ending. One past the limit is an error that carries its number.
  Result<std::string_view> Next();
  /// The number of the line that Next gave last, from 1.
  std::int64_t Number() const { return number_; }

 private:
  std::string_view rest_;
  std::int64_t number_ = 0;
};

/// Replaces `words` with those of `line`. Blanks part them, except inside double quotes,
/// straight or curly, which are dropped. Outside quotes, U+2212 becomes a minus, and a `#` that
/// starts a word starts a comment. An open quote is an error.
Result<void> SplitWords(std::string_view line, std::vector<std::string>& words);

/// Without the blanks at either end: spaces, tabs and no-break spaces.
std::string_view Trim(std::string_view text);
/// With ASCII letters in lower case.
std::string Lower(std::string_view text);
/// With U+2212, the minus sign of word processors, as '-'.
std::string PlainMinus(std::string_view text);
/// Refuses a name that could pass for another, because it holds a quote or an invisible character.
Result<void> CheckVisible(std::string_view name);
/// In single quotes for a message, cut short if long.
std::string Quoted(std::string_view text);

}  // namespace tsbm
