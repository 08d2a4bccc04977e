#include "common/io/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "common/io/console.h"
#include "tsbm/base/text.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kChunk = std::size_t{1} << 16;

// An open file, and the name that failures go by.
class Descriptor {
 public:
  Descriptor(int number, const char* action, std::string path)
      : number_(number), path_(std::move(path)) {
    if (number < 0) throw SystemFailure(action, path_, errno);
  }
  explicit Descriptor(const std::string& path)
      : Descriptor(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY), "read", path) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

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

 private:
  int number_;
  std::string path_;
};

ByteBuffer Resized(const ByteBuffer& buffer, std::size_t size) {
  ByteBuffer resized(size);
  std::memcpy(resized.data(), buffer.data(), std::min(size, buffer.size()));
  return resized;
}

// Each sync waits for the disk. Past a few files, one sync of their whole file system costs less.
constexpr std::size_t kMostSyncedSingly = 16;

// Returns whether it synced the whole file system.
bool Sync(const Descriptor& file, const std::string& path, std::size_t waiting) {
#ifdef __linux__
  if (waiting > kMostSyncedSingly && syncfs(file.Number()) == 0) return true;
#endif
  if (fsync(file.Number()) != 0 && errno != EINVAL) throw SystemFailure("write", path, errno);
  return false;
}

struct Disk {
  std::size_t drafts = 0;      // Written so far.
  std::size_t synced = 0;      // Of the first of those.
  std::set<fs::path> folders;  // With names that are not yet synced.
};
std::mutex disks_mutex;
std::map<dev_t, Disk> disks;

// Where a link leads, whether or not anything is there yet.
fs::path ThroughLinks(fs::path path) {
  std::error_code missing;
  while (fs::is_symlink(path, missing)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

// New content that takes its file's name only once it is on the disk. Where the system allows, it
// has no name until then, and so vanishes if we are killed.
class Draft {
 public:
  explicit Draft(const std::string& path)
      : path_(path), target_(ThroughLinks(path)), file_(Open(), "write", path) {}
  ~Draft() {
    if (named_) unlink(name_.c_str());
  }

  void Write(Pieces pieces) {
    file_.Write(pieces);
    struct stat status{};
    if (stat(target_.c_str(), &status) == 0) fchmod(file_.Number(), status.st_mode & 0777);
    fstat(file_.Number(), &status);
    const std::lock_guard lock(disks_mutex);
    disk_ = &disks[status.st_dev];
    number_ = disk_->drafts++;
  }

  void Commit() {
    const std::lock_guard lock(disks_mutex);
    if (number_ >= disk_->synced && Sync(file_, path_, disk_->drafts - number_)) {
      disk_->synced = disk_->drafts;
    }
    disk_->folders.insert(Folder());
    if (!named_ && Link(target_)) return;
    named_ = named_ || Link(name_);
    if (!named_ || rename(name_.c_str(), target_.c_str()) != 0) {
      throw SystemFailure("write", path_, errno);
    }
    named_ = false;
  }

 private:
  fs::path Folder() const { return target_.parent_path() / "."; }

  int Open() {
    static std::atomic<unsigned> serial;
    name_ = Folder() / fmt::format(".tsbm-{}-{}.tmp", getpid(), serial++);
    unlink(name_.c_str());  // Left by a killed process that had our number.
#ifdef O_TMPFILE
    static const bool can_link = access("/proc/self/fd", X_OK) == 0;
    const int nameless = can_link ? open(Folder().c_str(), O_TMPFILE | O_WRONLY, 0666) : -1;
    if (nameless >= 0) return nameless;
#endif
    named_ = true;
    return open(name_.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
  }

  bool Link(const fs::path& name) const {
    const std::string handle = fmt::format("/proc/self/fd/{}", file_.Number());
    return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

  std::string path_;
  fs::path target_;
  fs::path name_;
  bool named_ = false;
  Descriptor file_;
  Disk* disk_ = nullptr;
  std::size_t number_ = 0;
};

}  // namespace

ByteBuffer ReadStart(const std::string& path, std::size_t most) {
  ByteBuffer bytes(most);
  return Resized(bytes, Descriptor(path).Read(bytes.data(), most));
}

bool ReadAt(const std::string& path, std::uint64_t offset, std::span<std::uint8_t> out) try {
  const Descriptor file(path);
  return lseek(file.Number(), static_cast<off_t>(offset), SEEK_SET) >= 0 &&
         file.Read(out.data(), out.size()) == out.size();
} catch (const Failure&) {
  return false;
}

ByteBuffer ReadFile(const std::string& path) {
  const Descriptor file(path);
  struct stat status{};
  fstat(file.Number(), &status);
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
  if (size != fs::file_size(path, not_plain) || access(path.c_str(), R_OK) != 0) return false;
  const Descriptor file(path);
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

std::function<void()> StageFile(const std::string& path, Pieces pieces) {
  if (path == "-") {
    for (const ByteSpan piece : pieces) Write(AsText(piece));
    return [] {};
  }
  struct stat old{};
  if (stat(path.c_str(), &old) != 0) {
    if (errno != ENOENT) throw SystemFailure("write", path, errno);  // Such as a loop of links.
  } else if (!S_ISREG(old.st_mode)) {
    Descriptor(open(path.c_str(), O_WRONLY), "write", path).Write(pieces);  // A device stays one.
    return [] {};
  } else if (FileHolds(path, pieces)) {
    return nullptr;
  } else if (access(path.c_str(), W_OK) != 0) {
    throw SystemFailure("write", path, errno);  // Version control locks a file this way.
  }
  const auto draft = std::make_shared<Draft>(path);
  draft->Write(pieces);
  return [draft] { draft->Commit(); };
}

bool WriteFile(const std::string& path, Pieces pieces) {
  const std::function<void()> commit = StageFile(path, pieces);
  if (commit) commit();
  return commit != nullptr;
}

void SyncFolders() {
  for (const auto& [device, disk] : disks) {
    for (const fs::path& folder : disk.folders) {
      if (access(folder.c_str(), R_OK) == 0 &&
          Sync(Descriptor(folder), folder, disk.folders.size()))
        break;
    }
  }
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
