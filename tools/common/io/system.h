// The system calls that std::filesystem lacks. A port to another system replaces system.cpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace tsbm::cli {

/// An open file. Every call throws Failure, under the name that the user knows the file by.
class File {
 public:
  /// For reading. "-" is standard input.
  static File Open(const std::string& path);
  /// A new file, with the owner, group and mode of `like` if that exists.
  static File Create(const std::filesystem::path& path, const std::filesystem::path& like,
                     const std::string& name);
  /// A device or a pipe, for writing.
  static File Device(const std::string& path);
  /// A file on the disk of `folder` that vanishes when it is closed, or the process is killed.
  static File Temporary(const std::filesystem::path& folder, const std::string& name);

  File(File&& other) noexcept;
  ~File();

  /// Stops short only at the end of the file.
  std::size_t Read(std::span<std::uint8_t> into) const;
  void Write(std::span<const std::uint8_t> bytes) const;
  void Seek(std::uint64_t offset) const;
  void Truncate(std::uint64_t size) const;
  /// 0 for anything but a plain file.
  std::uint64_t Size() const;
  /// Reports the errors that a network disk holds back until now.
  void Close();

 private:
  File(int handle, const char* action, std::string name);

  int handle_;
  std::string name_;
};

/// Waits until these files, and the names in these folders, would survive a power cut.
void SyncToDisk(const std::vector<std::filesystem::path>& paths);
bool IsWritable(const std::filesystem::path& path);
/// An extended attribute of a file, or "" if it has none.
std::string FileAttribute(const std::string& path, const char* name);

/// Waits until no other run holds the folder. The lock ends with the process, however that ends.
/// A missing folder, or a file system without locks, is not locked.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int handle_;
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
/// which is relative to the program's. Throws Failure.
void* ModuleSymbol(const std::string& folder, const std::string& file, const char* symbol);

}  // namespace tsbm::cli
