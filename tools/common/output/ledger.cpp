#include "common/output/ledger.h"

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <charconv>

#include "common/io/console.h"
#include "common/io/system.h"

namespace tsbm::cli {
namespace {

constexpr std::string_view kLedgerHeader = "tsbm outputs 1";

// Version control may have given the lines Windows endings.
std::string_view TakeLedgerLine(std::string_view& text) {
  std::string_view line = TakeUntil(text, '\n');
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::optional<std::uint64_t> HexOf(std::string_view text, std::size_t digits) {
  std::uint64_t value = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  if (text.size() != digits || read.ptr != text.data() + digits) return {};
  return value;
}

std::string PercentEncoded(std::string_view field) {
  std::string text;
  for (const char letter : field) {
    const auto byte = static_cast<unsigned char>(letter);
    text += byte < ' ' || byte == '%' ? fmt::format("%{:02x}", byte) : std::string(1, letter);
  }
  return text;
}

std::optional<std::string> PercentDecoded(std::string_view text) {
  std::string field;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      field += text[at];
      continue;
    }
    const auto byte = HexOf(text.substr(at + 1, 2), 2);
    if (!byte) return {};
    field += static_cast<char>(*byte);
    at += 2;
  }
  if (field.find('\0') != field.npos) return {};
  return field;
}

}  // namespace

std::uint64_t Checksum(const std::function<void(const ByteSink&)>& produce) {
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  produce([&](ByteSpan bytes) { XXH3_64bits_update(&state, bytes.data(), bytes.size()); });
  return XXH3_64bits_digest(&state);
}

std::uint64_t Checksum(Pieces pieces) {
  return Checksum([pieces](const ByteSink& sink) { std::ranges::for_each(pieces, sink); });
}

std::optional<std::uint64_t> FileChecksum(const std::filesystem::path& path) try {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return std::nullopt;
  return Checksum([&path](const ByteSink& sink) {
    const File file = File::Open(TextOf(path));
    ByteBuffer chunk(std::size_t{1} << 16);
    while (const std::size_t got = file.Read({chunk.data(), chunk.size()}))
      sink({chunk.data(), got});
  });
} catch (const Failure&) {
  return std::nullopt;
}

Ledger ParseLedger(std::string_view text) {
  Ledger ledger;
  if (TakeLedgerLine(text) != kLedgerHeader) return ledger;
  while (!text.empty()) {
    std::string_view line = TakeLedgerLine(text);
    const auto field = [&line] { return PercentDecoded(TakeUntil(line, '\t')); };
    const auto hash = HexOf(TakeUntil(line, '\t'), 16);
    const auto name = field();
    const auto maker = field();
    const auto origin = field();
    const auto grid = field();
    if (!hash || !name || !maker || !origin || !grid || maker->empty()) continue;
    if (name->empty() || name == "." || name == ".." || name->find('/') != name->npos) continue;
    if (kOnWindows && name->find_first_of("\\:") != name->npos) continue;
    ledger[*name] = {*hash, *maker, *origin, *grid};
  }
  return ledger;
}

std::string LedgerText(const Ledger& ledger) {
  std::string text = fmt::format("{}\n", kLedgerHeader);
  for (const auto& [name, entry] : ledger) {
    text += fmt::format("{:016x}\t{}\t{}\t{}\t{}", entry.hash, PercentEncoded(name),
                        PercentEncoded(entry.maker), PercentEncoded(entry.origin),
                        PercentEncoded(entry.grid));
    while (text.ends_with('\t')) text.pop_back();
    text += '\n';
  }
  return text;
}

}  // namespace tsbm::cli
