// GCC 12's std::filesystem::path writes a char string as UTF-8, but reads one in the C locale,
// which msvcrt cannot set to UTF-8. So the linker is told to put this in place of the function that
// it reads with, std::codecvt<wchar_t, char, std::mbstate_t>::do_in.

#include <locale>

#include "common/io/windows/win32.h"

std::codecvt_base::result ReadAsUtf8(
    const void*, std::mbstate_t&, const char* from, const char* from_end, const char*& from_next,
    wchar_t* to, wchar_t* to_end,
    wchar_t*& to_next) asm("__wrap__ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_");

std::codecvt_base::result ReadAsUtf8(const void*, std::mbstate_t&, const char* from,
                                     const char* from_end, const char*& from_next, wchar_t* to,
                                     wchar_t* to_end, wchar_t*& to_next) {
  to_next = to + MultiByteToWideChar(CP_UTF8, 0, from, static_cast<int>(from_end - from), to,
                                     static_cast<int>(to_end - to));
  from_next = from_end;
  return to_next == to && from != from_end ? std::codecvt_base::error : std::codecvt_base::ok;
}
