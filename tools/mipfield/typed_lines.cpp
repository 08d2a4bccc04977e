#include "mipfield/typed_lines.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <string>

#include "common/io/console.h"
#include "common/io/files.h"
#include "tsbm/base/units.h"
#include "tsbm/base/text.h"

namespace tsbm::cli {
namespace {

// False at the end of the input.
bool ReadMore(std::string& pending) {
  Flush();
  std::array<char, 1 << 16> chunk;
  ssize_t got = 0;
  while ((got = read(STDIN_FILENO, chunk.data(), chunk.size())) < 0) {
    if (errno != EINTR) throw SystemFailure("read", "-", errno);
  }
  pending.append(chunk.data(), got);
  return got > 0;
}

}  // namespace

bool InputIsTerminal() { return isatty(STDIN_FILENO) != 0; }

void ForEachTypedLine(const std::function<void(std::string_view, std::int64_t)>& take) {
  std::string pending;
  std::int64_t number = 0;
  for (bool more = true; more;) {
    more = ReadMore(pending);
    // Each ASCII character of UTF-16 has a zero byte.
    while (more && pending.find('\0') != std::string::npos) more = ReadMore(pending);
    std::size_t whole = more ? pending.rfind('\n') + 1 : pending.size();
    if (whole == 0 && pending.size() > kMaxLineBytes + 1) {
      const std::size_t last_return = pending.rfind('\r', pending.size() - 2);
      whole = last_return == std::string::npos ? pending.size() : last_return + 1;
    }
    const std::string text = Must(DecodeText(AsBytes(pending).first(whole)), "-");
    pending.erase(0, whole);
    for (LineReader lines(text); !lines.AtEnd();) {
      const Result<std::string_view> line = lines.Next();
      ++number;
      if (!line) throw InputFailure({line.error().code, line.error().message, number}, "-");
      take(*line, number);
    }
  }
}

}  // namespace tsbm::cli
