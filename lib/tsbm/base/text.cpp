#include "tsbm/base/text.h"

#include <algorithm>
#include <bit>
#include <locale>

#include "tsbm/base/detail/byte_order.h"

namespace tsbm {
namespace {

constexpr std::string_view kBom = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kMinus = "\xE2\x88\x92";

// Unicode's spaces, controls and default ignorable characters, and its quotation marks.
constexpr std::pair<char32_t, char32_t> kDeceptive[] = {
    {0x0, 0x20},      {0x7f, 0xa0},     {0xab, 0xab},      {0xad, 0xad},     {0xbb, 0xbb},
    {0x34f, 0x34f},   {0x61c, 0x61c},   {0x115f, 0x1160},  {0x1680, 0x1680}, {0x17b4, 0x17b5},
    {0x180b, 0x180f}, {0x2000, 0x200f}, {0x2018, 0x201f},  {0x2028, 0x202f}, {0x205f, 0x206f},
    {0x2800, 0x2800}, {0x3000, 0x3000}, {0x3164, 0x3164},  {0xfe00, 0xfe0f}, {0xfeff, 0xfeff},
    {0xffa0, 0xffa0}, {0xfff0, 0xfff8}, {0xe0000, 0xe0fff}};

Result<std::string> FromUtf16(std::span<const std::uint8_t> bytes, bool big_endian) {
  const auto load = big_endian ? detail::LoadBig<std::uint16_t> : detail::LoadLittle<std::uint16_t>;
  std::u16string units(bytes.size() / 2, 0);
  for (std::size_t i = 0; i < units.size(); ++i) units[i] = load(&bytes[2 * i]);
  std::u8string text(3 * units.size(), 0);
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic())
      .out(state, units.data(), units.data() + units.size(), read, text.data(),
           text.data() + text.size(), written);
  if (2 * static_cast<std::size_t>(read - units.data()) != bytes.size()) {
    return Error{ErrorCode::kBadText, "the UTF-16 text is damaged; save it again as UTF-8"};
  }
  return std::string(text.data(), written);
}

// The length of the blank that `text` starts with, or 0.
std::size_t LeadingBlank(std::string_view text) {
  if (text.empty()) return 0;
  if (text[0] == ' ' || text[0] == '\t') return 1;
  return text.starts_with(kNoBreakSpace) ? kNoBreakSpace.size() : 0;
}

// The length of the double quote that `text` starts with, or 0. U+201C to U+201F are the curly
// ones.
std::size_t LeadingQuote(std::string_view text) {
  if (text.starts_with('"')) return 1;
  return text.size() > 2 && text.starts_with("\xE2\x80") && (text[2] & 0xFC) == 0x9C ? 3 : 0;
}

void SkipBlanks(std::string_view& text) {
  while (const std::size_t blank = LeadingBlank(text)) text.remove_prefix(blank);
}

}  // namespace

Result<std::string> DecodeText(std::span<const std::uint8_t> bytes) {
  // With no BOM, UTF-16 shows itself by the zero byte of its first, ASCII, character.
  const std::uint16_t start =
      bytes.size() >= 2 ? detail::LoadBig<std::uint16_t>(bytes.data()) : 0x2020;
  const bool big = start == 0xFEFF || start >> 8 == 0;
  const bool little = start == 0xFFFE || (start & 0xFF) == 0;
  Result<std::string> text =
      big || little ? FromUtf16(bytes, big) : std::string(bytes.begin(), bytes.end());
  if (!text) return text;
  if (text->find('\0') != std::string::npos) {
    return Error{ErrorCode::kBadText, "this is not a text file; give UTF-8 or UTF-16 text"};
  }
  if (text->starts_with(kBom)) text->erase(0, kBom.size());
  if (text->ends_with('\x1A')) text->pop_back();  // What `copy a+b` appends on Windows.
  return text;
}

Result<std::string_view> LineReader::Next() {
  ++number_;
  const auto end =
      std::find_if(rest_.begin(), rest_.end(), [](char c) { return c == '\n' || c == '\r'; });
  std::string_view line = rest_.substr(0, end - rest_.begin());
  rest_.remove_prefix(line.size());
  // CR CR LF is one ending: a program wrote CRLF to a file in text mode.
  const std::size_t ending = rest_.starts_with("\r\r\n") ? 3 : rest_.starts_with("\r\n") ? 2 : 1;
  rest_.remove_prefix(std::min(ending, rest_.size()));
  if (line.size() > kMaxLineBytes) {
    return Error{ErrorCode::kPastLimit, "the line is longer than the limit of 1 MiB", number_};
  }
  if (line.starts_with(kBom)) line.remove_prefix(kBom.size());  // Where two files were joined.
  return line;
}

Status SplitWords(std::string_view line, std::vector<std::string>& words) {
  words.clear();
  for (SkipBlanks(line); !line.empty() && line[0] != '#'; SkipBlanks(line)) {
    std::string& word = words.emplace_back();
    while (!line.empty() && LeadingBlank(line) == 0) {
      if (const std::size_t opening = LeadingQuote(line)) {
        line.remove_prefix(opening);
        // Between straight quotes, curly ones are part of the word.
        std::size_t end = opening == 1 ? line.find('"') : line.npos;
        for (std::size_t at = 0; end == line.npos && at < line.size(); ++at) {
          if (LeadingQuote(line.substr(at)) != 0) end = at;
        }
        if (end == line.npos) return Error{ErrorCode::kBadText, "a double quote is not closed"};
        word += line.substr(0, end);
        line.remove_prefix(end + LeadingQuote(line.substr(end)));
      } else {
        const bool minus = line.starts_with(kMinus);
        word += minus ? '-' : line[0];
        line.remove_prefix(minus ? kMinus.size() : 1);
      }
    }
  }
  return {};
}

std::string_view Trim(std::string_view text) {
  SkipBlanks(text);
  while (true) {
    if (text.ends_with(' ') || text.ends_with('\t')) {
      text.remove_suffix(1);
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      return text;
    }
  }
}

std::string Lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string PlainMinus(std::string_view text) {
  std::string plain(text);
  for (std::size_t at = 0; (at = plain.find(kMinus, at)) != plain.npos;) {
    plain.replace(at, kMinus.size(), 1, '-');
  }
  return plain;
}

Status CheckVisible(std::string_view name) {
  for (std::size_t at = 0; at < name.size();) {
    const auto lead = static_cast<std::uint8_t>(name[at++]);
    const int ones = std::countl_one(lead);
    char32_t code = ones == 1 ? 0xfffd : lead & 0x7f >> ones;
    for (int i = 1; i < ones && at < name.size(); ++i) code = code << 6 | (name[at++] & 0x3f);
    for (const auto& [first, last] : kDeceptive) {
      if (code < first || code > last) continue;
      std::string hex;
      for (; code != 0 || hex.size() < 4; code >>= 4)
        hex.insert(0, 1, "0123456789ABCDEF"[code & 15]);
      return Error{ErrorCode::kBadValue,
                   Quoted(name) + " holds U+" + hex +
                       ", a quote or an invisible character; type the name again without it"};
    }
  }
  return {};
}

std::string Quoted(std::string_view text) {
  constexpr std::size_t kMostShown = 60;
  std::string quoted(1, '\'');
  quoted += text.substr(0, kMostShown);
  quoted += text.size() > kMostShown ? "...'" : "'";
  return quoted;
}

}  // namespace tsbm
