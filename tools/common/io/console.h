// Standard output for results, standard error for everything else.
#pragma once

#include <fmt/format.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "common/cli/failure.h"

namespace tsbm::cli {

/// Buffered, for one thread at a time. If output cannot be written the program ends: quietly for
/// a closed pipe, otherwise with a message and Exit::kSystem.
void Write(std::string_view text);
template <typename... Args>
void Print(fmt::format_string<Args...> format, Args&&... args) {
  Write(fmt::format(format, std::forward<Args>(args)...));
}
/// Adds the ending, and on a terminal breaks the line between words, as notes do.
void WriteLine(const std::string& text);
void Flush();
/// For a command whose files or verdict matter more than its output: a closed pipe then only
/// discards the output, and the work goes on.
void OutliveTheReader();
/// Raises the status that a closed pipe ends the program with, so that it hides no failure.
void NoteExit(Exit exit);

/// Names the program in notes and errors.
void SetProgramName(std::string name);
/// A line on standard error, made Printable.
void Note(std::string_view text);
/// The note "PROGRAM: PATH: TEXT".
void NoteAbout(const std::string& path, std::string_view text);
/// "PATH:LINE: MESSAGE", with as much of the place as is known.
std::string Describe(const Failure& failure);
/// Prints "PROGRAM: PATH:LINE: MESSAGE", and the JSON line too if `json`. Returns its status.
Exit Report(const Failure& failure, bool json);

/// Valid UTF-8 that cannot steer a terminal: controls and stray bytes become \xNN.
std::string Printable(std::string_view text);
/// The length of the valid UTF-8 character that `text` starts with, or 0.
std::size_t Utf8Length(std::string_view text);
/// Removes the text up to and including the first `end`, and returns it without that.
std::string_view TakeUntil(std::string_view& text, char end);
/// `lead`, then `text` broken at spaces to fit `columns`, with later lines indented by `indent`.
std::string Wrap(std::string lead, std::string_view text, std::size_t indent, std::size_t columns);
/// "1 mask", "2 masks".
std::string Count(std::uint64_t count, std::string_view noun);
/// "512 B", "4 KiB", "42.7 MiB".
std::string ByteSizeText(std::uint64_t bytes);

bool OutputIsTerminal();
/// Whether output is a terminal that takes colour, and NO_COLOR is not set.
bool UseColour();
/// COLUMNS if set, else the terminal's width, else 80.
int TerminalColumns();
/// LINES if set, else the terminal's height, else 24.
int TerminalRows();

/// A bar on standard error, if that is a terminal and the work lasts. Other output clears it.
/// For the thread that prints.
class Progress {
 public:
  explicit Progress(std::string label) : label_(std::move(label)) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void Update(std::uint64_t done, std::uint64_t total);

 private:
  std::string label_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point next_draw_ =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
};

}  // namespace tsbm::cli
