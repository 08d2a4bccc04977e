#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <optional>

#include "common/io/system.h"
#include "common/io/windows/win32.h"

// It needs <windows.h> first.
#include <shlwapi.h>

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

// For the calls that say how much room they need. Empty on failure.
template <typename Fill>
std::wstring Filled(Fill fill) {
  std::wstring text(fill(nullptr, 0), 0);
  const DWORD length = fill(text.data(), static_cast<DWORD>(text.size()));
  text.resize(length < text.size() ? length : 0);
  return text;
}

// From \\?\C:\x to C:\x, and from \\?\UNC\server to \\server.
std::wstring WithoutPrefix(std::wstring path) {
  if (path.starts_with(LR"(\\?\UNC\)")) return path.erase(2, 6);
  return path.starts_with(LR"(\\?\)") ? path.substr(4) : path;
}

// What a folder's listing says of a name, without following a link.
std::optional<WIN32_FIND_DATAW> Listed(const fs::path& path) {
  if (path.native().find_first_of(L"*?<>\"") != std::wstring::npos) return std::nullopt;
  WIN32_FIND_DATAW entry;
  HANDLE search = FindFirstFileW(path.c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return std::nullopt;
  FindClose(search);
  return entry;
}

fs::path FullPath(const fs::path& path) {
  const fs::path whole = WithoutPrefix(Filled([&](wchar_t* text, DWORD size) {
    return GetFullPathNameW(path.empty() ? L"." : path.c_str(), size, text, nullptr);
  }));
  if (whole.empty()) return path;
  return whole.has_filename() ? whole : whole.parent_path();
}

// A drive or a share. Above a share there is only its server, which is no folder.
bool IsTop(const fs::path& path) {
  return !path.has_relative_path() || PathIsUNCServerShareW(path.c_str());
}

fs::path Resolved(const fs::path& path) {
  if (const OwnedHandle file = OpenExisting(path)) {
    const fs::path real = WithoutPrefix(Filled([&](wchar_t* text, DWORD size) {
      return GetFinalPathNameByHandleW(file.get(), text, size, 0);
    }));
    return real.empty() ? path : real;  // Some RAM disks cannot tell.
  }
  return IsTop(path) ? path : Resolved(path.parent_path()) / path.filename();
}

// In the case that the disk has, or else the one in which this run first met the name.
fs::path Spelled(const fs::path& path) {
  static std::map<std::wstring, fs::path> spellings;
  const auto [known, is_new] = spellings.try_emplace(UpperCase(path.native()), path);
  if (is_new && !IsTop(path)) {
    const auto entry = Listed(path);
    known->second = Spelled(path.parent_path()) / (entry ? entry->cFileName : path.filename());
  }
  return known->second;
}

std::optional<std::array<DWORD, 3>> FileId(HANDLE file) {
  BY_HANDLE_FILE_INFORMATION facts;
  if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &facts)) return {};
  return {{facts.dwVolumeSerialNumber, facts.nFileIndexHigh, facts.nFileIndexLow}};
}

// As in a POSIX shell, a wildcard does not match the dot that starts a name, such as a ledger's.
void Match(const std::string& start, std::string_view rest, std::vector<std::string>& found) {
  std::error_code problem;
  const std::size_t wildcard = rest.find_first_of("*?");
  if (wildcard == rest.npos) {
    const std::string path = start + std::string(rest);
    if (fs::exists(path, problem)) found.push_back(path);
    return;
  }
  const std::size_t begin = rest.find_last_of("/\\:", wildcard) + 1;
  const std::size_t end = std::min(rest.find_first_of("/\\", wildcard), rest.size());
  const std::string folder = start + std::string(rest.substr(0, begin));
  const fs::path pattern = rest.substr(begin, end - begin);
  for (fs::directory_iterator entry(FullPath(folder), problem), last; !problem && entry != last;
       entry.increment(problem)) {
    const fs::path name = entry->path().filename();
    if (name.native().starts_with('.') && !pattern.native().starts_with('.')) continue;
    if (!PathMatchSpecW(name.c_str(), pattern.c_str())) continue;
    Match(folder + TextOf(name), rest.substr(end), found);
  }
}

}  // namespace

// Unlike path::string, this does not throw on a name that is not valid UTF-16.
std::string TextOf(const fs::path& path) {
  std::string text(3 * path.native().size() + 1, 0);
  const int size = WideCharToMultiByte(CP_UTF8, 0, path.c_str(), -1, text.data(),
                                       static_cast<int>(text.size()), nullptr, nullptr);
  text.resize(std::max(size, 1) - 1);
  std::ranges::replace(text, '\\', '/');
  return text;
}

fs::path AbsolutePath(const fs::path& path) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return Spelled(FullPath(path));
}

fs::path RealPath(const fs::path& path, std::error_code& problem) {
  problem.clear();
  return AbsolutePath(Resolved(FullPath(path)));
}

// A symbolic link or a junction, but not the reparse point of a file in the cloud.
bool IsLink(const fs::path& path) {
  const auto entry = Listed(path);
  return entry && (entry->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
         IsReparseTagNameSurrogate(entry->dwReserved0) != 0;
}

// NUL and CON are short for \\.\NUL and \\.\CON, and a pipe is \\.\pipe\NAME.
bool IsDevice(const fs::path& path) { return FullPath(path).native().starts_with(LR"(\\.\)"); }

bool IsSameFile(const std::string& input, const fs::path& other) {
  const auto id = FileId(OpenExisting(other).get());
  return id &&
         id == FileId(input == "-" ? GetStdHandle(STD_INPUT_HANDLE) : OpenExisting(input).get());
}

std::int64_t WriteTime(const fs::path& path) {
  FILE_BASIC_INFO facts{};
  GetFileInformationByHandleEx(OpenExisting(path, FILE_READ_ATTRIBUTES).get(), FileBasicInfo,
                               &facts, sizeof facts);
  return facts.LastWriteTime.QuadPart;
}

bool IsWritable(const fs::path& path) {
  // On a folder, the read-only attribute means only that it has an icon of its own.
  const DWORD kind = FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY;
  const DWORD attributes = GetFileAttributesW(path.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & kind) == FILE_ATTRIBUTE_READONLY) {
    return false;
  }
  return OpenExisting(path, FILE_WRITE_DATA) || GetLastError() != ERROR_ACCESS_DENIED;
}

std::string FileAttribute(const std::string&, const char*) { return {}; }

std::vector<std::string> ExpandWildcards(const std::string& operand) {
  std::vector<std::string> found;
  const std::size_t prefix = operand.starts_with(R"(\\?\)") ? 4 : 0;
  if (operand.find_first_of("*?", prefix) != operand.npos) {
    Match(operand.substr(0, prefix), std::string_view(operand).substr(prefix), found);
  }
  std::ranges::sort(found);
  return found.empty() ? std::vector{operand} : found;
}

}  // namespace tsbm::cli
