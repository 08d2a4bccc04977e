// What the files of the Windows side share.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

namespace tsbm::cli {

/// As on POSIX, a file that we have open can be saved over or renamed by other programs.
inline constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

using OwnedHandle = std::unique_ptr<void, decltype(&CloseHandle)>;

/// Opens a file or a folder that exists. Null on failure.
inline OwnedHandle OpenExisting(const std::filesystem::path& path, DWORD access = 0) {
  HANDLE handle = CreateFileW(path.c_str(), access, kShareAll, nullptr, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle};
}

inline std::error_code LastError() {
  return {static_cast<int>(GetLastError()), std::system_category()};
}

/// Windows takes names that are equal in upper case for the same.
inline std::wstring UpperCase(std::wstring name) {
  CharUpperBuffW(name.data(), static_cast<DWORD>(name.size()));
  return name;
}

}  // namespace tsbm::cli
