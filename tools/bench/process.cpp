#include "bench/process.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

#include "bench/harness.h"
#include "common/cli/failure.h"

namespace tsbm::bench {

Scratch::Scratch() : folder_(std::filesystem::temp_directory_path() / "tsbm-bench-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) throw cli::SystemFailure("make", folder_, errno);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

bool IsInstalled(const std::string& program) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access(folder.append("/").append(program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

double TimeProcess(CommandLine command, const std::string& output) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  return Seconds([&] {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT,
                                     0666);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    int status = 0;
    if (child > 0 && waitpid(child, &status, 0) == child && status == 0) return;
    throw cli::Failure{cli::Exit::kSystem, "process-failed",
                       fmt::format("this failed: {}", fmt::join(command, " "))};
  });
}

// A child of ours would be charged with the memory that we hold, so GNU time stands between.
double PeakMebibytes(CommandLine command) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  if (!file) throw cli::SystemFailure("make", "a temporary file", errno);
  const std::string path = "/dev/fd/" + std::to_string(fileno(file.get()));
  command.insert(command.begin(), {"time", "--format=%M", "--output=" + path});
  TimeProcess(std::move(command));
  double kibibytes = 0;
  std::ifstream(path) >> kibibytes;
  return kibibytes / 1024;
}

}  // namespace tsbm::bench
