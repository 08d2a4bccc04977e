#include "common/io/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <vector>

#include "common/io/console.h"
#include "tsbm/base/text.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

using Pieces = std::initializer_list<ByteSpan>;
constexpr std::size_t kChunk = std::size_t{1} << 16;

// An open file, and the name that failures go by.
class Descriptor {
 public:
  Descriptor(int number, std::string path) : number_(number), path_(std::move(path)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (IsOpen()) close(number_);
  }

  bool IsOpen() const { return number_ >= 0; }
  int Number() const { return number_; }

  // Stops short only at the end of the file.
  std::size_t Read(std::uint8_t* into, std::size_t size) const {
    std::size_t done = 0;
    while (done < size) {
      const ssize_t got = read(number_, into + done, size - done);
      if (got == 0) break;
      if (got < 0 && errno != EINTR) throw SystemFailure("read", path_, errno);
      done += std::max<ssize_t>(got, 0);
    }
    return done;
  }

  void Write(Pieces pieces) const {
    for (ByteSpan rest : pieces) {
      while (!rest.empty()) {
        const ssize_t put = write(number_, rest.data(), rest.size());
        if (put < 0 && errno != EINTR) throw SystemFailure("write", path_, errno);
        rest = rest.subspan(std::max<ssize_t>(put, 0));
      }
    }
  }

  // Network file systems report a full disk only here.
  void Close() {
    if (close(std::exchange(number_, -1)) != 0) throw SystemFailure("write", path_, errno);
  }

 private:
  int number_;
  std::string path_;
};

ByteBuffer Resized(const ByteBuffer& buffer, std::size_t size) {
  ByteBuffer resized(size);
  std::memcpy(resized.data(), buffer.data(), std::min(size, buffer.size()));
  return resized;
}

// Writes a file with no name, which vanishes if we are killed, and then gives it one. False where
// the system or the file system cannot.
bool WriteThenName([[maybe_unused]] const fs::path& name, [[maybe_unused]] const std::string& path,
                   [[maybe_unused]] Pieces pieces) {
#ifdef O_TMPFILE
  const Descriptor file(open((name.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY, 0666), path);
  if (!file.IsOpen()) return false;
  file.Write(pieces);
  const std::string handle = fmt::format("/proc/self/fd/{}", file.Number());
  return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
#else
  return false;
#endif
}

void WriteNamed(const fs::path& name, int flags, const std::string& path, Pieces pieces) {
  Descriptor file(open(name.c_str(), O_WRONLY | flags, 0666), path);
  if (!file.IsOpen()) throw SystemFailure("write", path, errno);
  file.Write(pieces);
  file.Close();
}

// `old` is the status of the file being replaced, if there is one.
void Replace(const std::string& path, const struct stat* old, Pieces pieces) {
  const fs::path target = old != nullptr ? fs::canonical(path) : fs::path(path);  // Through links.
  if (old == nullptr && WriteThenName(target, path, pieces)) return;

  static std::atomic<unsigned> serial;
  const fs::path draft = target.parent_path() / fmt::format(".tsbm-{}-{}.tmp", getpid(), serial++);
  try {
    unlink(draft.c_str());  // Left by a killed process that had our number.
    if (!WriteThenName(draft, path, pieces)) WriteNamed(draft, O_CREAT | O_EXCL, path, pieces);
    if (old != nullptr) chmod(draft.c_str(), old->st_mode & 0777);
    if (rename(draft.c_str(), target.c_str()) != 0) throw SystemFailure("write", path, errno);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

ByteBuffer ReadFile(const std::string& path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY), path);
  struct stat status{};
  if (!file.IsOpen() || fstat(file.Number(), &status) != 0) {
    throw SystemFailure("read", path, errno);
  }
  // A plain file is read in one go. A pipe's size is not known, so its buffer grows.
  ByteBuffer bytes(S_ISREG(status.st_mode) ? status.st_size : 0);
  std::size_t size = file.Read(bytes.data(), bytes.size());
  for (std::uint8_t next = 0; size == bytes.size() && file.Read(&next, 1) == 1;) {
    bytes = Resized(bytes, 2 * size + kChunk);
    bytes.data()[size++] = next;
    size += file.Read(bytes.data() + size, bytes.size() - size);
  }
  return size == bytes.size() ? std::move(bytes) : Resized(bytes, size);
}

std::string ReadTextFile(const std::string& path) {
  return Must(DecodeText(ReadFile(path).bytes()), path);
}

bool FileHolds(const std::string& path, Pieces pieces) {
  std::size_t size = 0;
  for (const ByteSpan piece : pieces) size += piece.size();
  std::error_code not_plain;
  if (size != fs::file_size(path, not_plain)) return false;
  const Descriptor file(open(path.c_str(), O_RDONLY), path);
  if (!file.IsOpen()) return false;
  std::vector<std::uint8_t> chunk(kChunk);
  for (ByteSpan rest : pieces) {
    while (!rest.empty()) {
      const std::size_t got = file.Read(chunk.data(), std::min(kChunk, rest.size()));
      if (got == 0 || std::memcmp(chunk.data(), rest.data(), got) != 0) return false;
      rest = rest.subspan(got);
    }
  }
  return true;
}

bool WriteFile(const std::string& path, Pieces pieces) {
  if (path == "-") {
    for (const ByteSpan piece : pieces) {
      Write({reinterpret_cast<const char*>(piece.data()), piece.size()});
    }
    return true;
  }
  struct stat old{};
  if (stat(path.c_str(), &old) != 0) {
    Replace(path, nullptr, pieces);
  } else if (!S_ISREG(old.st_mode)) {
    WriteNamed(path, 0, path, pieces);  // A device or a pipe must not be replaced by a file.
  } else if (FileHolds(path, pieces)) {
    return false;
  } else if (access(path.c_str(), W_OK) != 0) {
    throw SystemFailure("write", path, errno);  // Version control locks a file this way.
  } else {
    Replace(path, &old, pieces);
  }
  return true;
}

Failure WouldOverwrite(const std::string& path, std::string_view reason) {
  return {Exit::kSystem, "would-overwrite",
          fmt::format("{}; name another output, or add --force to replace it", reason), path};
}

void RefuseToOverwrite(const std::string& input, const std::string& output) {
  std::error_code missing;
  if (output == "-" || !fs::is_regular_file(output, missing)) return;
  if (!fs::equivalent(input == "-" ? "/dev/stdin" : input, output, missing)) return;
  throw WouldOverwrite(output, "the output is also an input");
}

}  // namespace tsbm::cli
