#include "common/io/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <set>
#include <thread>
#include <utility>

#include "common/cli/failure.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): not every system declares it.

namespace tsbm::cli {
namespace {

// A run holds a descriptor for each folder that it locks, so it asks for all that it may have.
rlim_t MostOpenFiles() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return RLIM_INFINITY;
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? limit.rlim_max : limit.rlim_cur;
}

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

std::atomic<int> pending_signal;

}  // namespace

File::File(int handle, const char* action, std::string name)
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

std::size_t File::Read(std::span<std::uint8_t> into) const {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t got = read(handle_, into.data() + done, into.size() - done);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw SystemFailure("read", name_, errno);
    done += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
  }
  return done;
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

void SyncToDisk(const std::vector<std::filesystem::path>& paths) {
  // Each sync waits for the disk. Past a few files, one sync of their whole file system costs less.
  constexpr std::size_t kMostSyncedSingly = 16;
  std::set<dev_t> synced;
  for (const std::filesystem::path& path : paths) {
    const int error = SyncOne(path, paths.size() > kMostSyncedSingly, synced);
    if (error != 0) throw SystemFailure("write", path, error);
  }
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

FolderLock::FolderLock(const std::filesystem::path& folder) {
  constexpr rlim_t kSpareFiles = 8;  // For writing, and for clearing up.
  static const rlim_t most = MostOpenFiles();
  const int number = open(folder.c_str(), O_RDONLY | O_DIRECTORY);
  handle_ = number;
  if (number < 0 && errno != EMFILE && errno != ENFILE) return;
  int error = number < 0 || static_cast<rlim_t>(number) + kSpareFiles > most ? EMFILE : 0;
  while (error == 0 && flock(number, LOCK_EX) != 0 && errno == EINTR) {
    if (HeldSignals::Pending()) error = EINTR;
  }
  if (error == 0) return;
  if (number >= 0) close(number);
  throw SystemFailure("lock", folder, error);
}

FolderLock::~FolderLock() {
  if (handle_ >= 0) close(handle_);
}

// A handler holds a signal for every thread, where a mask would hold it for one.
HeldSignals::HeldSignals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2}) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    held_.push_back(number);
    action.sa_handler = [](int caught) { pending_signal = caught; };
    action.sa_flags = 0;  // So that it ends a wait for a lock.
    sigaction(number, &action, nullptr);
  }
}

HeldSignals::~HeldSignals() {
  for (const int number : held_) std::signal(number, SIG_DFL);
  if (const int number = pending_signal.exchange(0)) std::raise(number);
}

bool HeldSignals::Pending() { return pending_signal != 0; }

bool OpenInBrowser(const std::string& url) {
#ifdef __APPLE__
  std::string opener = "open";
#else
  std::string opener = "xdg-open";
#endif
  std::string address = url;
  char* const words[] = {opener.data(), address.data(), nullptr};
  // The browser gets none of our streams, and a group of its own so that Ctrl-C leaves it open.
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &streams, &attributes, words, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  if (error == 0) std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  return error == 0;
}

void* ModuleSymbol(const std::string& folder, const std::string& file, const char* symbol) {
  std::filesystem::path place = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  if (!std::filesystem::exists(place / file)) place /= folder;
  void* module = dlopen((place / file).c_str(), RTLD_LAZY);
  if (void* found = module != nullptr ? dlsym(module, symbol) : nullptr) return found;
  throw Failure{Exit::kSystem, "system",
                std::string("a module does not load (") + dlerror() + "); install tsbm whole"};
}

}  // namespace tsbm::cli
