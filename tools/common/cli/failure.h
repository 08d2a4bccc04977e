// How a command ends.
#pragma once

#include <cstdint>
#include <string>
#include <system_error>
#include <utility>

#include "tsbm/base/result.h"

namespace tsbm::cli {

enum class Exit {
  kDone = 0,
  kNo = 1,  ///< Done, and the answer is no.
  kUsage = 2,
  kInvalid = 3,  ///< Invalid or unsupported input, or past a limit.
  kSystem = 4,   ///< Could not read or write, or out of memory.
};

/// Thrown to give up on one input or on the whole command.
struct Failure {
  Exit exit;
  std::string code;     ///< Stable, for --json.
  std::string message;  ///< The cause, then what to do.
  std::string path{};
  std::int64_t line = 0;
};

Failure UsageFailure(std::string message);
/// For what the library refused.
Failure InputFailure(const Error& error, std::string path = {});
/// For a failed system call: "cannot ACTION: the text of errno".
Failure SystemFailure(const char* action, std::string path, int error_number);
Failure SystemFailure(const char* action, std::string path, std::error_code problem);
/// Whatever is being caught, as a Failure; `path` stands in if it names none.
Failure CurrentFailure(const std::string& path = {});

/// The value, or a thrown InputFailure.
template <typename T>
T Must(Result<T> result, const std::string& path = {}) {
  if (!result) throw InputFailure(result.error(), path);
  return std::move(*result);
}
inline void Must(const Status& status, const std::string& path = {}) {
  if (!status) throw InputFailure(status.error(), path);
}

}  // namespace tsbm::cli
