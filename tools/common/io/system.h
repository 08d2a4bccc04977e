// All that the commands ask of the operating system, beyond the parts of the standard library that
// behave alike everywhere. posix/ and windows/ each implement it. Text and names are always UTF-8.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace tsbm::cli {

#ifdef _WIN32
inline constexpr bool kOnWindows = true;
using NativeHandle = void*;
#else
inline constexpr bool kOnWindows = false;
using NativeHandle = int;
#endif

/// An open file. Every call throws Failure, under the name that the user knows the file by.
class File {
 public:
  /// For reading. "-" is standard input.
  static File Open(const std::string& path);
  /// A new file, to be renamed to `like`. It gets the permissions of `like` if that exists, and is
  /// hidden if that name starts with a dot.
  static File Create(const std::filesystem::path& path, const std::filesystem::path& like,
                     const std::string& name);
  /// A device or a pipe, for writing.
  static File Device(const std::string& path);
  /// A file on the disk of `folder` that vanishes when it is closed, or the process is killed.
  static File Temporary(const std::filesystem::path& folder, const std::string& name);

  File(File&& other) noexcept;
  ~File();

  /// Waits for at least a byte, and returns 0 at the end of the file.
  std::size_t ReadSome(std::span<std::uint8_t> into) const;
  /// Stops short only at the end of the file.
  std::size_t Read(std::span<std::uint8_t> into) const {
    std::size_t done = 0;
    for (std::size_t got = 1; got != 0 && done < into.size(); done += got) {
      got = ReadSome(into.subspan(done));
    }
    return done;
  }
  void Write(std::span<const std::uint8_t> bytes) const;
  void Seek(std::uint64_t offset) const;
  void Truncate(std::uint64_t size) const;
  /// 0 for anything but a plain file.
  std::uint64_t Size() const;
  /// Reports the errors that a network disk holds back until now.
  void Close();

 private:
  friend class Mapping;
  File(NativeHandle handle, const char* action, std::string name);

  NativeHandle handle_;
  std::string name_;
};

/// Bytes that take memory only once they are touched.
class Mapping {
 public:
  /// The start of a file, for reading. Throws Failure.
  Mapping(const std::string& path, std::size_t size);
  /// Zeros, for writing. Throws std::bad_alloc.
  explicit Mapping(std::size_t size);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  std::span<std::uint8_t> Bytes() const { return {static_cast<std::uint8_t*>(start_), size_}; }
  /// Gives back the memory that a file's bytes took. They are read again if they are needed.
  void Forget() const;

 private:
  void* start_;
  std::size_t size_;
};

/// Waits until these files, and the names in these folders, would survive a power cut.
void SyncToDisk(const std::vector<std::filesystem::path>& paths);
/// Replaces whatever is at `to`.
std::error_code Rename(const std::filesystem::path& from, const std::filesystem::path& to);

// On Windows, std::filesystem knows nothing of links, case, devices or \\server\share.

/// With / between the names, so that reports, packs and the order of files are alike everywhere.
std::string TextOf(const std::filesystem::path& path);
/// With no "." or "..", no slash at the end, and in one case where case is ignored. Links stay.
std::filesystem::path AbsolutePath(const std::filesystem::path& path);
/// Likewise, but through the links in the part that exists.
std::filesystem::path RealPath(const std::filesystem::path& path, std::error_code& problem);
bool IsLink(const std::filesystem::path& path);
/// Or a pipe: anything that must be written in place.
bool IsDevice(const std::filesystem::path& path);
/// "-" is standard input.
bool IsSameFile(const std::string& input, const std::filesystem::path& other);
/// As finely as the system keeps it, in the system's own units.
std::int64_t WriteTime(const std::filesystem::path& path);
bool IsWritable(const std::filesystem::path& path);
/// An extended attribute of a file, or "" if it has none.
std::string FileAttribute(const std::string& path, const char* name);

/// The first thing that a program does. After it, the standard streams carry bytes unchanged, and
/// a write that cannot be done fails without ending the process.
void PrepareProcess();
/// The names that * and ? match, in order, where the shell leaves that to the program. Otherwise,
/// or if nothing matches, the operand as it is.
std::vector<std::string> ExpandWildcards(const std::string& operand);
/// Those that this process may use.
int Cores();

bool IsTerminal(std::FILE* stream);
/// Zeros if it is not known.
struct TerminalSize {
  int columns = 0;
  int rows = 0;
};
TerminalSize SizeOfTerminal(std::FILE* stream);
bool InputIsPipeOrFile();
/// Buffered. For a terminal, the text must end with a whole character.
bool WriteToStream(std::FILE* stream, std::string_view text);
/// Whether the write or flush that has just failed did so because the pipe was closed.
bool ReaderHasGone();

/// Waits until no other run holds the folder. The lock ends with the process, however that ends.
/// A missing folder, or a file system without locks, is not locked.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  NativeHandle handle_;
};

/// Ctrl-C and the other requests to stop take effect only when this is destroyed. One at a time.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  static bool Pending();

 private:
  std::vector<int> held_;
};

/// Asks the desktop to show an address, and returns at once. False if nothing can be asked.
bool OpenInBrowser(const std::string& url);

/// A symbol of a module that stays loaded. The module is beside the program, or else in `folder`,
/// which is relative to the program's. Throws Failure, which says what the module `needs`. Only a
/// build for Linux has modules.
void* ModuleSymbol(const std::string& folder, const std::string& file, const char* symbol,
                   const char* needs);

}  // namespace tsbm::cli
