#include "tsbm/c/detail/call.h"

#include <cstdio>
#include <cstring>
#include <exception>
#include <new>
#include <stdexcept>

namespace tsbm::detail::c {
namespace {

// Plain arrays, so that reporting needs no memory, and a host can unload the library.
struct ThreadReport {
  char message[2048];
  char findings[4096];
  std::int64_t line;
  std::uint64_t failures;
};
thread_local ThreadReport thread_report;

// What does not fit is cut between two characters.
void CopyText(std::string_view text, std::span<char> out) {
  std::size_t length = std::min(text.size(), out.size() - 1);
  while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;
  out[text.copy(out.data(), length)] = '\0';
}

tsbm_status Report(tsbm_status status, std::string_view message, std::int64_t line = 0) {
  CopyText(message, thread_report.message);
  thread_report.line = line;
  ++thread_report.failures;
  return status;
}

tsbm_status ReportArgument(const char* function, const Argument& argument) {
  const char* fault =
      argument.fault == TSBM_NULL_ARGUMENT ? "is null"
      : argument.fault == TSBM_WRONG_HANDLE
          ? "is a handle of another type, or is in the middle of a callback"
          : "has the wrong size; set it to its sizeof, and use a library as new as the header";
  char message[256];
  std::snprintf(message, sizeof(message), "%s: '%s' %s", function, argument.name, fault);
  return Report(argument.fault, message);
}

}  // namespace

tsbm_status CallErased(const char* function, std::initializer_list<Argument> arguments,
                       Status (*run)(const void*), const void* body) noexcept {
  for (const Argument& argument : arguments) {
    if (argument.fault != TSBM_OK) return ReportArgument(function, argument);
  }
#ifdef __cpp_exceptions
  try {
#endif
    const Status done = run(body);
    if (done) return TSBM_OK;
    return Report(StatusOf(done.error().code), done.error().message, done.error().line);
#ifdef __cpp_exceptions
  } catch (const std::bad_alloc&) {
    return Report(TSBM_OUT_OF_MEMORY, "there is not enough memory");
  } catch (const CallbackFailure& failure) {
    return Report(TSBM_CALLBACK_FAILED, failure.what());
  } catch (const std::exception& exception) {
    return Report(TSBM_UNEXPECTED, exception.what());
  } catch (...) {
    return Report(TSBM_UNEXPECTED, "a callback threw an exception");
  }
#endif
}

Callback::Callback(const char* name) : name_(name), failures_(thread_report.failures) {}

Status Callback::Gave(tsbm_status status) const {
  if (status == TSBM_OK) return {};
  if (thread_report.failures != failures_) return Error{CodeOf(status), thread_report.message};
  return Error{CodeOf(status), std::string(name_) + " gave " + tsbm_status_name(status)};
}

void SetFindings(std::string_view text) { CopyText(text, thread_report.findings); }

Error ShortBuffer(std::size_t needed, std::size_t capacity) {
  return {CodeOf(TSBM_SHORT_BUFFER), "the buffer has room for " + std::to_string(capacity) +
                                         ", and needs " + std::to_string(needed)};
}

Status CheckIndex(std::size_t index, std::size_t count) {
  if (index < count) return {};
  return Error{ErrorCode::kBadValue, "the index " + std::to_string(index) +
                                         " is not below the count, " + std::to_string(count)};
}

Status CheckRoom(const tsbm_region& region, std::size_t pitch, std::size_t capacity) {
  if (region.cols < 0 || region.rows < 0) {
    return Error{ErrorCode::kBadValue, "the rectangle has a side below 0"};
  }
  if (region.cols == 0 || region.rows == 0) return {};
  const auto cols = static_cast<std::uint64_t>(region.cols);
  const std::uint64_t stride = pitch == 0 ? cols : pitch;
  if (stride < cols) return Error{ErrorCode::kBadValue, "rows are longer than their pitch"};
  if (cols <= capacity &&
      static_cast<std::uint64_t>(region.rows - 1) <= (capacity - cols) / stride) {
    return {};
  }
  return Error{CodeOf(TSBM_SHORT_BUFFER), "the buffer is too short for the rectangle's " +
                                              std::to_string(region.rows) + " rows"};
}

Result<std::size_t> SampleBytesAt(const void* memory, std::int32_t type) {
  if (type < TSBM_UINT8 || type > TSBM_FLOAT) {
    return Error{ErrorCode::kBadValue, "there is no such type of sample"};
  }
  const std::size_t bytes = type == TSBM_UINT8 ? 1 : type == TSBM_UINT16 ? 2 : 4;
  if (reinterpret_cast<std::uintptr_t>(memory) % bytes == 0) return bytes;
  return Error{ErrorCode::kBadValue, "the buffer is not aligned for its type of sample"};
}

Status GiveBytes(std::span<const std::uint8_t> bytes, void* out, std::size_t capacity,
                 std::size_t* count) {
  return Give(bytes, static_cast<std::uint8_t*>(out), capacity, count);
}

Status GiveText(std::string_view text, char* out, std::size_t capacity, std::size_t* count) {
  return Give(std::string(text) + '\0', out, capacity, count);
}

extern "C" {

TSBM_API int32_t tsbm_version() { return TSBM_VERSION; }

TSBM_API const char* tsbm_status_name(tsbm_status status) {
  static constexpr const char* kOurs[] = {
      "ok",           "null-argument", "wrong-size",      "wrong-handle",
      "short-buffer", "out-of-memory", "callback-failed", "unexpected",
      "no-room"};
  const bool ours = status <= TSBM_OK && status >= TSBM_NO_ROOM;
  return ours ? kOurs[-status] : Name(CodeOf(status)).data();
}

TSBM_API const char* tsbm_message() { return thread_report.message; }
TSBM_API int64_t tsbm_line() { return thread_report.line; }
TSBM_API const char* tsbm_findings() { return thread_report.findings; }

TSBM_API void tsbm_free(void* handle) {
  auto* freed = static_cast<Handle*>(handle);
  if (freed != nullptr && !freed->calling_back) Drop(freed);
}

}  // extern "C"
}  // namespace tsbm::detail::c
