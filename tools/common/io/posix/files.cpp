#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <new>
#include <set>
#include <utility>

#include "common/cli/failure.h"
#include "common/io/system.h"

namespace tsbm::cli {
namespace {

// Returns 0 or the error. `synced` is the file systems that have been synced whole.
int SyncOne(const std::filesystem::path& path, [[maybe_unused]] bool whole,
            std::set<dev_t>& synced) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || synced.contains(status.st_dev)) return 0;
  const int file = open(path.c_str(), O_RDONLY);
  if (file < 0) return errno == EACCES ? 0 : errno;
#ifdef __linux__
  if (whole && syncfs(file) == 0) synced.insert(status.st_dev);
#endif
  const int error = synced.contains(status.st_dev) || fsync(file) == 0 ? 0 : errno;
  close(file);
  return error == EINVAL ? 0 : error;
}

}  // namespace

File::File(NativeHandle handle, const char* action, std::string name)
    : handle_(handle), name_(std::move(name)) {
  if (handle < 0) throw SystemFailure(action, name_, errno);
}

File::File(File&& other) noexcept
    : handle_(std::exchange(other.handle_, -1)), name_(std::move(other.name_)) {}

File::~File() {
  if (handle_ >= 0) close(handle_);
}

File File::Open(const std::string& path) {
  return {path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY), "read", path};
}

File File::Create(const std::filesystem::path& path, const std::filesystem::path& like,
                  const std::string& name) {
  struct stat old{};
  const bool replaces = stat(like.c_str(), &old) == 0;
  const int number = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, replaces ? 0600 : 0666);
  File file(number, "write", name);
  if (!replaces) return file;
  // Only root can give a file away, and only a member can give it a group.
  const bool same_group = fchown(number, old.st_uid, old.st_gid) == 0 ||
                          fchown(number, static_cast<uid_t>(-1), old.st_gid) == 0;
  // Another group gets only what everyone had.
  fchmod(number, same_group ? old.st_mode & 0777 : (old.st_mode & 0707) | (old.st_mode & 07) << 3);
  return file;
}

File File::Device(const std::string& path) { return {open(path.c_str(), O_WRONLY), "write", path}; }

File File::Temporary(const std::filesystem::path& folder, const std::string& name) {
#ifdef O_TMPFILE
  const int nameless = open(folder.c_str(), O_TMPFILE | O_RDWR, 0600);
  if (nameless >= 0) return {nameless, "write", name};
#endif
  std::string path = folder / ".tsbm-XXXXXX";
  File file(mkstemp(path.data()), "write", name);
  unlink(path.c_str());
  return file;
}

std::size_t File::ReadSome(std::span<std::uint8_t> into) const {
  for (;;) {
    const ssize_t got = read(handle_, into.data(), into.size());
    if (got >= 0) return static_cast<std::size_t>(got);
    if (errno != EINTR) throw SystemFailure("read", name_, errno);
  }
}

void File::Write(std::span<const std::uint8_t> bytes) const {
  while (!bytes.empty()) {
    const ssize_t put = write(handle_, bytes.data(), bytes.size());
    if (put < 0 && errno != EINTR) throw SystemFailure("write", name_, errno);
    bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(put, 0)));
  }
}

void File::Seek(std::uint64_t offset) const {
  if (lseek(handle_, static_cast<off_t>(offset), SEEK_SET) >= 0) return;
  throw SystemFailure("read", name_, errno);
}

void File::Truncate(std::uint64_t size) const {
  if (ftruncate(handle_, static_cast<off_t>(size)) == 0) return;
  throw SystemFailure("write", name_, errno);
}

std::uint64_t File::Size() const {
  struct stat status{};
  const bool plain = fstat(handle_, &status) == 0 && S_ISREG(status.st_mode);
  return plain ? static_cast<std::uint64_t>(status.st_size) : 0;
}

void File::Close() {
  if (close(std::exchange(handle_, -1)) == 0 || errno == EINTR) return;
  throw SystemFailure("write", name_, errno);
}

Mapping::Mapping(const std::string& path, std::size_t size) : size_(size) {
  start_ = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, File::Open(path).handle_, 0);
  if (start_ == MAP_FAILED) throw SystemFailure("read", path, errno);
}

Mapping::Mapping(std::size_t size) : size_(size) {
  start_ = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                -1, 0);
  if (start_ == MAP_FAILED) throw std::bad_alloc();
}

Mapping::~Mapping() { munmap(start_, size_); }

void Mapping::Forget() const { madvise(start_, size_, MADV_DONTNEED); }

void SyncToDisk(const std::vector<std::filesystem::path>& paths) {
  // Each sync waits for the disk. Past a few files, one sync of their whole file system costs less.
  constexpr std::size_t kMostSyncedSingly = 16;
  std::set<dev_t> synced;
  for (const std::filesystem::path& path : paths) {
    const int error = SyncOne(path, paths.size() > kMostSyncedSingly, synced);
    if (error != 0) throw SystemFailure("write", path, error);
  }
}

std::error_code Rename(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code problem;
  std::filesystem::rename(from, to, problem);
  return problem;
}

std::string TextOf(const std::filesystem::path& path) { return path; }

std::filesystem::path AbsolutePath(const std::filesystem::path& path) {
  const std::filesystem::path whole = absolute(path.empty() ? "." : path).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

std::filesystem::path RealPath(const std::filesystem::path& path, std::error_code& problem) {
  return weakly_canonical(absolute(path, problem), problem);
}

bool IsLink(const std::filesystem::path& path) {
  std::error_code missing;
  return is_symlink(path, missing);
}

bool IsDevice(const std::filesystem::path& path) {
  std::error_code missing;
  // The second is such as /dev/stdout, when that is a file whose name has been removed.
  return is_other(path, missing) ||
         (is_regular_file(path, missing) && hard_link_count(path, missing) == 0 && IsLink(path));
}

bool IsSameFile(const std::string& input, const std::filesystem::path& other) {
  std::error_code missing;
  return std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, other, missing);
}

std::int64_t WriteTime(const std::filesystem::path& path) {
  std::error_code missing;
  return last_write_time(path, missing).time_since_epoch().count();
}

bool IsWritable(const std::filesystem::path& path) { return access(path.c_str(), W_OK) == 0; }

std::string FileAttribute([[maybe_unused]] const std::string& path,
                          [[maybe_unused]] const char* name) {
#ifdef __linux__
  char value[128];
  const ssize_t size = getxattr(path.c_str(), name, value, sizeof value);
  if (size > 0) return {value, static_cast<std::size_t>(size)};
#endif
  return {};
}

}  // namespace tsbm::cli
