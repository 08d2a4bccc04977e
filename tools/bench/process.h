// Other programs, run to their end, and a place for their files.
#pragma once

#include <string>
#include <vector>

namespace tsbm::bench {

/// A temporary folder, gone with all its files at the end.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string operator/(std::string_view name) const { return folder_ + "/" + std::string(name); }

 private:
  std::string folder_;
};

/// A program, looked for on the PATH, and its arguments.
using CommandLine = std::vector<std::string>;

bool IsInstalled(const std::string& program);

/// The wall-clock seconds from its start to its end. Standard output goes to the file `output`.
/// Throws unless it succeeds.
double TimeProcess(CommandLine command, const std::string& output = "/dev/null");

/// The most memory that it had resident, in MiB. It needs GNU time.
double PeakMebibytes(CommandLine command);

}  // namespace tsbm::bench
