#include "common/cli/failure.h"

#include <fmt/format.h>

#include <filesystem>
#include <new>
#include <system_error>

#include "common/io/system.h"

namespace tsbm::cli {

Failure UsageFailure(std::string message) { return {Exit::kUsage, "usage", std::move(message)}; }

Failure InputFailure(const Error& error, std::string path) {
  return {Exit::kInvalid, std::string(Name(error.code)), error.message, std::move(path),
          error.line};
}

Failure SystemFailure(const char* action, std::string path, int error_number) {
  return SystemFailure(action, std::move(path), {error_number, std::generic_category()});
}

Failure SystemFailure(const char* action, std::string path, std::error_code problem) {
  // Windows has several errors for this, which users need not tell apart.
  constexpr std::errc kAbsent = std::errc::no_such_file_or_directory;
  const std::string reason = (problem == kAbsent ? make_error_code(kAbsent) : problem).message();
  return {Exit::kSystem, "io", fmt::format("cannot {}: {}", action, reason), std::move(path)};
}

Failure CurrentFailure(const std::string& path) {
  try {
    throw;
  } catch (Failure& failure) {
    if (failure.path.empty()) failure.path = path;
    return failure;
  } catch (const std::bad_alloc&) {
    return {Exit::kSystem, "out-of-memory", "out of memory", path};
  } catch (const std::filesystem::filesystem_error& error) {
    return SystemFailure("read", TextOf(error.path1()), error.code());
  } catch (const std::exception& error) {
    return {Exit::kSystem, "system", error.what(), path};
  }
}

}  // namespace tsbm::cli
