#include "hash_list.h"

#include <charconv>

#include "common/io/console.h"
#include "tsbm/base/text.h"
#include "tsbm/mask/brush_mask.h"

namespace tsbm::cli {
namespace {

constexpr std::size_t kDigits = 16;

std::string Escape(std::string_view path) {
  // Editors trim blanks at the end of a line, and so does our reader, so those are spelled out.
  const std::string_view core = Trim(path);
  const std::size_t core_start = core.data() - path.data();
  std::string escaped;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (i < core_start || i >= core_start + core.size()) {
      escaped += fmt::format("\\x{:02x}", static_cast<unsigned char>(path[i]));
    } else if (const auto special = std::string_view("\\\n\r").find(path[i]);
               special != path.npos) {
      escaped += {'\\', "\\nr"[special]};
    } else {
      escaped += path[i];
    }
  }
  return Printable(escaped);
}

std::optional<std::string> Unescape(std::string_view text) {
  std::string path;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      path += text[i];
    } else if (++i == text.size()) {
      return std::nullopt;
    } else if (const auto special = std::string_view("\\nr").find(text[i]); special != text.npos) {
      path += "\\\n\r"[special];
    } else {
      unsigned char byte = 0;
      if (text[i] != 'x' || i + 3 > text.size()) return std::nullopt;
      const char* digits = text.data() + i + 1;
      if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return std::nullopt;
      path += static_cast<char>(byte);
      i += 2;
    }
  }
  return path;
}

bool Skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace

std::string HashLine(const HashEntry& entry) {
  const std::string escaped = Escape(entry.path);
  return fmt::format("{}{}  {}\n", escaped == entry.path ? "" : "\\", HashText(entry.hash),
                     escaped);
}

Result<HashEntry> ParseHashLine(std::string_view line) {
  const Error malformed{ErrorCode::kBadText,
                        "expected 16 hex digits, two spaces and a path, as 'tsbm hash' prints"};
  line = Trim(line);
  const bool escaped = Skip(line, "\\");
  std::optional<std::uint64_t> hash;
  std::string_view name;
  if (const std::size_t close = line.rfind(") = ");
      close != line.npos && line.starts_with("XXH3 (")) {
    hash = ParseHash(line.substr(close + 4));
    name = line.substr(6, close - 6);
  } else {
    Skip(line, "XXH3_");
    if (line.size() <= kDigits) return malformed;
    hash = ParseHash(line.substr(0, kDigits));
    name = line.substr(kDigits);
    if (!Skip(name, " *")) name = Trim(name);
    if (name.size() == line.size() - kDigits) return malformed;  // Nothing parts it from the hash.
  }
  const std::optional<std::string> path = escaped ? Unescape(name) : std::string(name);
  if (!hash || !path || path->empty()) return malformed;
  return HashEntry{*hash, *path};
}

}  // namespace tsbm::cli
