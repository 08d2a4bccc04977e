#include "common/cli/failure.h"

#include <fmt/format.h>

#include <filesystem>
#include <new>
#include <system_error>

namespace tsbm::cli {

Failure UsageFailure(std::string message) { return {Exit::kUsage, "usage", std::move(message)}; }

Failure InputFailure(const Error& error, std::string path) {
  return {Exit::kInvalid, std::string(Name(error.code)), error.message, std::move(path),
          error.line};
}

Failure SystemFailure(const char* action, std::string path, int error_number) {
  const std::string reason = std::generic_category().message(error_number);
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
    return SystemFailure("read", error.path1(), error.code().value());
  } catch (const std::exception& error) {
    return {Exit::kSystem, "system", error.what(), path};
  }
}

}  // namespace tsbm::cli
