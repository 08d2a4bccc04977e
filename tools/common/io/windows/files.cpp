#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <new>
#include <random>
#include <utility>

#include "common/cli/failure.h"
#include "common/io/system.h"
#include "common/io/windows/win32.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

// A larger transfer can fail on a network disk.
DWORD AtOnce(std::size_t size) { return static_cast<DWORD>(std::min<std::size_t>(size, 1 << 24)); }

Failure LastFailure(const char* action, const std::string& name) {
  const std::error_code problem = LastError();
  return SystemFailure(action, name, problem);
}

HANDLE OpenHandle(const fs::path& path, DWORD access, DWORD how = OPEN_EXISTING, DWORD flags = 0,
                  SECURITY_ATTRIBUTES* security = nullptr) {
  return CreateFileW(path.c_str(), access, kShareAll, security, how, flags, nullptr);
}

}  // namespace

File::File(NativeHandle handle, const char* action, std::string name)
    : handle_(handle), name_(std::move(name)) {
  if (handle == INVALID_HANDLE_VALUE) throw LastFailure(action, name_);
}

File::File(File&& other) noexcept
    : handle_(std::exchange(other.handle_, nullptr)), name_(std::move(other.name_)) {}

File::~File() {
  if (handle_ != nullptr) CloseHandle(handle_);
}

File File::Open(const std::string& path) {
  HANDLE handle = INVALID_HANDLE_VALUE;
  if (path == "-") {
    HANDLE self = GetCurrentProcess();
    if (!DuplicateHandle(self, GetStdHandle(STD_INPUT_HANDLE), self, &handle, 0, FALSE,
                         DUPLICATE_SAME_ACCESS)) {
      throw LastFailure("read", path);
    }
    return {handle, "read", path};
  }
  handle = OpenHandle(path, GENERIC_READ);
  if (handle != INVALID_HANDLE_VALUE) return {handle, "read", path};
  const std::error_code problem = LastError();
  std::error_code missing;
  if (fs::is_directory(path, missing)) throw SystemFailure("read", path, EISDIR);
  // Such as a wildcard that matched nothing.
  if (problem.value() == ERROR_INVALID_NAME) throw SystemFailure("read", path, ENOENT);
  throw SystemFailure("read", path, problem);
}

File File::Create(const fs::path& path, const fs::path& like, const std::string& name) {
  DWORD size = 0;
  GetFileSecurityW(like.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<std::byte> permissions(size);
  const bool replaces = size != 0 && GetFileSecurityW(like.c_str(), DACL_SECURITY_INFORMATION,
                                                      permissions.data(), size, &size);
  SECURITY_ATTRIBUTES security{sizeof security, replaces ? permissions.data() : nullptr, FALSE};
  const DWORD flags = like.filename().native().starts_with('.') ? FILE_ATTRIBUTE_HIDDEN : 0;
  return {OpenHandle(path, GENERIC_WRITE, CREATE_NEW, flags, &security), "write", name};
}

File File::Device(const std::string& path) {
  return {OpenHandle(path, GENERIC_WRITE), "write", path};
}

File File::Temporary(const fs::path& folder, const std::string& name) {
  std::random_device random;
  const fs::path path = folder / fmt::format(".tsbm-{:08x}{:08x}", random(), random());
  const DWORD flags = FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE;
  return {OpenHandle(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, flags), "write", name};
}

std::size_t File::ReadSome(std::span<std::uint8_t> into) const {
  DWORD got = 0;
  do {
    if (!::ReadFile(handle_, into.data(), AtOnce(into.size()), &got, nullptr)) {
      if (GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF) return 0;
      throw LastFailure("read", name_);
    }
    // A pipe that is still open passes on a write of no bytes, which is not its end.
  } while (got == 0 && !into.empty() &&
           PeekNamedPipe(handle_, nullptr, 0, nullptr, nullptr, nullptr));
  return got;
}

void File::Write(std::span<const std::uint8_t> bytes) const {
  for (DWORD put = 0; !bytes.empty(); bytes = bytes.subspan(put)) {
    if (!::WriteFile(handle_, bytes.data(), AtOnce(bytes.size()), &put, nullptr)) {
      throw LastFailure("write", name_);
    }
  }
}

void File::Seek(std::uint64_t offset) const {
  const LARGE_INTEGER place{.QuadPart = static_cast<LONGLONG>(offset)};
  if (!SetFilePointerEx(handle_, place, nullptr, FILE_BEGIN)) throw LastFailure("read", name_);
}

void File::Truncate(std::uint64_t size) const {
  FILE_END_OF_FILE_INFO end{{.QuadPart = static_cast<LONGLONG>(size)}};
  if (SetFileInformationByHandle(handle_, FileEndOfFileInfo, &end, sizeof end)) return;
  throw LastFailure("write", name_);
}

std::uint64_t File::Size() const {
  LARGE_INTEGER size{};
  const bool plain = GetFileType(handle_) == FILE_TYPE_DISK && GetFileSizeEx(handle_, &size);
  return plain ? size.QuadPart : 0;
}

void File::Close() {
  if (!CloseHandle(std::exchange(handle_, nullptr))) throw LastFailure("write", name_);
}

Mapping::Mapping(const std::string& path, std::size_t size) : size_(size) {
  const File file = File::Open(path);
  const OwnedHandle section(CreateFileMappingW(file.handle_, nullptr, PAGE_READONLY, 0, 0, nullptr),
                            CloseHandle);
  start_ = section ? MapViewOfFile(section.get(), FILE_MAP_READ, 0, 0, size) : nullptr;
  if (start_ == nullptr) throw LastFailure("read", path);
}

Mapping::Mapping(std::size_t size) : size_(size) {
  const OwnedHandle section(
      CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE,
                         static_cast<DWORD>(size >> 32), static_cast<DWORD>(size), nullptr),
      CloseHandle);
  start_ = section ? MapViewOfFile(section.get(), FILE_MAP_WRITE, 0, 0, size) : nullptr;
  if (start_ == nullptr) throw std::bad_alloc();
}

Mapping::~Mapping() { UnmapViewOfFile(start_); }

// On pages that are not locked, this takes them out of the process's working set.
void Mapping::Forget() const { VirtualUnlock(start_, size_); }

void SyncToDisk(const std::vector<fs::path>& paths) {
  for (const fs::path& path : paths) {
    const OwnedHandle file = OpenExisting(path, GENERIC_WRITE);
    if (!file || FlushFileBuffers(file.get())) continue;
    const std::error_code problem = LastError();
    // Not every file system can flush a folder.
    std::error_code missing;
    if (!fs::is_directory(path, missing)) throw SystemFailure("write", TextOf(path), problem);
  }
}

// A virus scanner or an indexer opens each new file for a moment, so a refusal is tried again.
std::error_code Rename(const fs::path& from, const fs::path& to) {
  constexpr DWORD kLongestPauseMs = 512;
  for (DWORD pause = 1; !MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING);
       pause *= 2) {
    const DWORD error = GetLastError();
    const bool in_use = error == ERROR_SHARING_VIOLATION || error == ERROR_ACCESS_DENIED;
    if (!in_use || pause > kLongestPauseMs) return LastError();
    Sleep(pause);
  }
  return {};
}

}  // namespace tsbm::cli
