#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <functional>
#include <thread>

#include "common/cli/failure.h"
#include "common/io/system.h"
#include "common/io/windows/win32.h"

// It needs <windows.h> first.
#include <shellapi.h>

namespace tsbm::cli {
namespace {

std::atomic<bool> stop_is_held;
std::atomic<bool> stop_is_pending;

void Stop() { ExitProcess(STATUS_CONTROL_C_EXIT); }

// Windows calls this on a new thread, for Ctrl-C, Ctrl-Break and the closing of the window. After
// the last it ends the process when this returns, so a held stop never does.
BOOL WINAPI OnStopRequest(DWORD) {
  stop_is_pending = true;
  if (stop_is_held) Sleep(INFINITE);
  Stop();
  return TRUE;
}

HANDLE HandleOf(std::FILE* stream) {
  return GetStdHandle(stream == stdin    ? STD_INPUT_HANDLE
                      : stream == stdout ? STD_OUTPUT_HANDLE
                                         : STD_ERROR_HANDLE);
}

}  // namespace

// The arguments are UTF-8 already, because of program.manifest.
void PrepareProcess() {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  for (std::FILE* stream : {stdout, stderr}) {
    DWORD mode = 0;
    if (!GetConsoleMode(HandleOf(stream), &mode)) continue;
    SetConsoleMode(HandleOf(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  SetConsoleCtrlHandler(OnStopRequest, TRUE);
}

int Cores() { return std::max(1, static_cast<int>(std::thread::hardware_concurrency())); }

// _isatty would count NUL.
bool IsTerminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(HandleOf(stream), &mode) != 0;
}

TerminalSize SizeOfTerminal(std::FILE* stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen;
  if (!GetConsoleScreenBufferInfo(HandleOf(stream), &screen)) return {};
  const SMALL_RECT& window = screen.srWindow;
  return {window.Right - window.Left + 1, window.Bottom - window.Top + 1};
}

bool InputIsPipeOrFile() {
  const DWORD type = GetFileType(HandleOf(stdin));
  return type == FILE_TYPE_PIPE || type == FILE_TYPE_DISK;
}

// A console would read bytes in its own code page.
bool WriteToStream(std::FILE* stream, std::string_view text) {
  static const bool is_console[] = {IsTerminal(stdout), IsTerminal(stderr)};
  if (!is_console[stream == stderr ? 1 : 0]) {
    return std::fwrite(text.data(), 1, text.size(), stream) == text.size();
  }
  const int size = static_cast<int>(text.size());
  std::wstring wide(text.size(), 0);
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the size.
  const DWORD length = MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size);
  DWORD written = 0;
  return WriteConsoleW(HandleOf(stream), wide.data(), length, &written, nullptr) != 0;
}

// The C library turns most of these into EINVAL.
bool ReaderHasGone() {
  const DWORD error = GetLastError();
  return error == ERROR_NO_DATA || error == ERROR_BROKEN_PIPE || error == ERROR_PIPE_NOT_CONNECTED;
}

// Windows cannot lock a folder, so this is a mutex that is named after it, for all users to share.
FolderLock::FolderLock(const std::filesystem::path& folder) {
  const std::size_t hash = std::hash<std::wstring>()(UpperCase(folder.native()));
  const std::wstring name = L"Global\\tsbm-folder-" + std::to_wstring(hash);
  SECURITY_DESCRIPTOR everyone;
  InitializeSecurityDescriptor(&everyone, SECURITY_DESCRIPTOR_REVISION);
  SetSecurityDescriptorDacl(&everyone, TRUE, nullptr, FALSE);
  SECURITY_ATTRIBUTES security{sizeof security, &everyone, FALSE};
  OwnedHandle mutex(CreateMutexW(&security, FALSE, name.c_str()), CloseHandle);
  const std::error_code problem = LastError();
  if (!mutex) throw SystemFailure("lock", TextOf(folder), problem);
  constexpr DWORD kBetweenLooksMs = 50;
  while (WaitForSingleObject(mutex.get(), kBetweenLooksMs) == WAIT_TIMEOUT) {
    if (HeldSignals::Pending()) throw SystemFailure("lock", TextOf(folder), EINTR);
  }
  handle_ = mutex.release();
}

FolderLock::~FolderLock() {
  ReleaseMutex(handle_);
  CloseHandle(handle_);
}

HeldSignals::HeldSignals() { stop_is_held = true; }

HeldSignals::~HeldSignals() {
  stop_is_held = false;
  if (stop_is_pending) Stop();
}

bool HeldSignals::Pending() { return stop_is_pending; }

bool OpenInBrowser(const std::string& url) {
  SHELLEXECUTEINFOA request{.cbSize = sizeof request,
                            .fMask = SEE_MASK_FLAG_NO_UI | SEE_MASK_NOASYNC,
                            .lpFile = url.c_str(),
                            .nShow = SW_SHOWNORMAL};
  return ShellExecuteExA(&request) != 0;
}

}  // namespace tsbm::cli
