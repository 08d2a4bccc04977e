#include "bench/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "bench/harness.h"
#include "common/cli/failure.h"

namespace tsbm::bench {
namespace {

std::vector<char*> Arguments(CommandLine& command) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  return arguments;
}

rusage WaitFor(pid_t child, const CommandLine& command) {
  int status = 0;
  rusage usage{};
  if (child <= 0 || wait4(child, &status, 0, &usage) != child || status != 0) {
    std::string line;
    for (const std::string& word : command) line += " " + word;
    throw cli::Failure{cli::Exit::kSystem, "process-failed", "this failed:" + line};
  }
  return usage;
}

}  // namespace

bool IsInstalled(const std::string& program) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access(folder.append("/").append(program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

double TimeProcess(const CommandLine& command, const std::string& output) {
  CommandLine words = command;
  const std::vector<char*> arguments = Arguments(words);
  return Seconds([&] {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT,
                                     0666);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    WaitFor(child, command);
  });
}

double PeakMebibytes(const CommandLine& command) {
  CommandLine words = command;
  const std::vector<char*> arguments = Arguments(words);
  // A spawned child would inherit our own peak. A forked one starts from what we hold now.
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  const pid_t child = fork();
  if (child == 0) {
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    execvp(arguments[0], arguments.data());
    _exit(EXIT_FAILURE);
  }
  return static_cast<double>(WaitFor(child, command).ru_maxrss) / 1024;
}

}  // namespace tsbm::bench
