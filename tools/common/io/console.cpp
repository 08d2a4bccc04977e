#include "common/io/console.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "common/io/json.h"
#include "common/io/system.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

std::string program_name;
Exit exit_so_far = Exit::kDone;
bool outlives_reader = false;
bool bar_showing = false;

void WriteError(std::string_view text) { WriteToStream(stderr, text); }

void ClearBar() {
  if (std::exchange(bar_showing, false)) WriteError("\r\x1b[K");
}

void OutputFailed() {
  if (ReaderHasGone() && outlives_reader) return std::clearerr(stdout);
  if (ReaderHasGone()) std::_Exit(static_cast<int>(exit_so_far));
  WriteError(
      fmt::format("{}: cannot write to standard output: {}\n", program_name, std::strerror(errno)));
  std::_Exit(static_cast<int>(Exit::kSystem));
}

std::string PathText(const std::string& path) { return path == "-" ? "standard input" : path; }

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int TerminalExtent(const char* variable, int measured, int otherwise) {
  if (const auto set = ParseInteger(Environment(variable), 1, 100'000)) {
    return static_cast<int>(*set);
  }
  return measured > 0 ? measured : otherwise;
}

int ColumnsOf(std::FILE* stream) {
  return TerminalExtent("COLUMNS", SizeOfTerminal(stream).columns, 80);
}

// A terminal would break a long line in mid-word. A log gets it whole, for grep's sake.
std::string LineFor(std::FILE* stream, const std::string& text) {
  if (!IsTerminal(stream)) return text + '\n';
  return Wrap("", text, 4, ColumnsOf(stream));
}

// C0, DEL and C1, and the marks that reverse the direction of what follows.
bool IsControl(std::string_view character) {
  return character < " " || character == "\x7F" ||
         (character >= "\xC2\x80" && character <= "\xC2\x9F") ||
         (character.starts_with("\xE2\x80") && character[2] >= '\xAA' && character[2] <= '\xAE') ||
         (character.starts_with("\xE2\x81") && character[2] >= '\xA6' && character[2] <= '\xA9');
}

}  // namespace

void Write(std::string_view text) {
  ClearBar();
  if (!text.empty() && !WriteToStream(stdout, text)) OutputFailed();
}

void WriteLine(const std::string& text) { Write(LineFor(stdout, text)); }

void Flush() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) OutputFailed();
}

void OutliveTheReader() { outlives_reader = true; }

void NoteExit(Exit exit) { exit_so_far = std::max(exit_so_far, exit); }

void SetProgramName(std::string name) { program_name = std::move(name); }

void Note(std::string_view text) {
  ClearBar();
  Flush();  // Keeps the two streams in order when they go to one place.
  WriteError(LineFor(stderr, Printable(text)));
}

void NoteAbout(const std::string& path, std::string_view text) {
  Note(fmt::format("{}: {}: {}", program_name, PathText(path), text));
}

std::string Describe(const Failure& failure) {
  std::string place = PathText(failure.path);
  if (failure.line > 0) place += fmt::format("{}{}", place.empty() ? "line " : ":", failure.line);
  return place.empty() ? failure.message : fmt::format("{}: {}", place, failure.message);
}

Exit Report(const Failure& failure, bool json) {
  NoteExit(failure.exit);
  Note(fmt::format("{}: {}", program_name, Describe(failure)));
  if (json) {
    Json error = {{"code", failure.code}, {"message", failure.message}};
    if (failure.line > 0) error["line"] = failure.line;
    PrintJson({{"path", failure.path.empty() ? Json() : Json(failure.path)}, {"error", error}});
  }
  return failure.exit;
}

std::size_t Utf8Length(std::string_view text) {
  if (text.empty()) return 0;
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  if (byte(0) < 0x80) return 1;
  const std::size_t length = byte(0) >= 0xF0 ? 4 : byte(0) >= 0xE0 ? 3 : 2;
  if (byte(0) < 0xC2 || byte(0) > 0xF4 || text.size() < length) return 0;
  std::uint32_t point = byte(0) & (0x7F >> length);
  for (std::size_t at = 1; at < length; ++at) {
    if ((byte(at) & 0xC0) != 0x80) return 0;
    point = point << 6 | (byte(at) & 0x3F);
  }
  const bool overlong = point < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  return overlong || point > 0x10FFFF || point >> 11 == 0xD800 >> 11 ? 0 : length;
}

std::string Printable(std::string_view text) {
  std::string printable;
  while (!text.empty()) {
    const std::size_t length = Utf8Length(text);
    const std::string_view character = text.substr(0, std::max<std::size_t>(length, 1));
    if (length == 0 || IsControl(character)) {
      for (const unsigned char byte : character) printable += fmt::format("\\x{:02x}", byte);
    } else {
      printable += character;
    }
    text.remove_prefix(character.size());
  }
  return printable;
}

std::string_view TakeUntil(std::string_view& text, char end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::string Wrap(std::string lead, std::string_view text, std::size_t indent, std::size_t columns) {
  std::string wrapped = std::move(lead);
  std::size_t column = wrapped.size();
  for (bool first = true; !text.empty(); first = false) {
    const std::string_view word = TakeUntil(text, ' ');
    if (!first && column + 1 + word.size() > columns) {
      wrapped.append(1, '\n').append(indent, ' ');
      column = indent;
    } else if (!first) {
      wrapped += ' ';
      ++column;
    }
    wrapped += word;
    column += word.size();
  }
  return wrapped + '\n';
}

std::string Count(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string ByteSizeText(std::uint64_t bytes) {
  constexpr const char* kUnits[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  int unit = 0;
  while (bytes >> (10 * unit) >= 1024) ++unit;
  const std::uint64_t one = std::uint64_t{1} << (10 * unit);
  if (bytes % one == 0) return fmt::format("{} {}", bytes / one, kUnits[unit]);
  return fmt::format("{:.1f} {}", static_cast<double>(bytes) / static_cast<double>(one),
                     kUnits[unit]);
}

bool OutputIsTerminal() { return IsTerminal(stdout); }

bool UseColour() {
  return OutputIsTerminal() && Environment("NO_COLOR").empty() && Environment("TERM") != "dumb";
}

int TerminalColumns() { return ColumnsOf(stdout); }

int TerminalRows() { return TerminalExtent("LINES", SizeOfTerminal(stdout).rows, 24); }

Progress::~Progress() { ClearBar(); }

void Progress::Update(std::uint64_t done, std::uint64_t total) {
  static const bool wanted = IsTerminal(stderr) && Environment("TERM") != "dumb";
  if (!wanted || total == 0) return;
  // Other output erases the bar; once it has been drawn, it comes straight back.
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_ && (bar_showing || !drawn_)) return;
  next_draw_ = now + std::chrono::milliseconds(50);
  constexpr std::uint64_t kWidth = 30;
  const std::string filled(std::min(done, total) * kWidth / total, '#');
  Flush();
  WriteError(fmt::format("\r{} [{:.<{}}] {}/{}\x1b[K", label_, filled, kWidth, done, total));
  bar_showing = drawn_ = true;
}

}  // namespace tsbm::cli
