#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <thread>

#include "common/cli/failure.h"
#include "common/io/system.h"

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

std::atomic<int> pending_signal;

}  // namespace

void PrepareProcess() {
  // Both would kill us halfway through a write; as errors they can be handled.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

std::vector<std::string> ExpandWildcards(const std::string& operand) { return {operand}; }

int Cores() {
#ifdef __linux__
  cpu_set_t allowed;  // In a container this is fewer than the machine has.
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

bool IsTerminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

TerminalSize SizeOfTerminal(std::FILE* stream) {
  winsize size{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0) return {};
  return {size.ws_col, size.ws_row};
}

bool InputIsPipeOrFile() {
  struct stat input{};
  return fstat(STDIN_FILENO, &input) == 0 &&
         (S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode) || S_ISREG(input.st_mode));
}

bool WriteToStream(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size();
}

bool ReaderHasGone() { return errno == EPIPE; }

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

void* ModuleSymbol(const std::string& folder, const std::string& file, const char* symbol,
                   const char* needs) {
  std::filesystem::path place = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  if (!std::filesystem::exists(place / file)) place /= folder;
  void* module = dlopen((place / file).c_str(), RTLD_LAZY);
  if (void* found = module != nullptr ? dlsym(module, symbol) : nullptr) return found;
  throw Failure{Exit::kSystem, "system",
                std::string("a module does not load (") + dlerror() +
                    "); it needs tsbm installed whole, and " + needs};
}

}  // namespace tsbm::cli
