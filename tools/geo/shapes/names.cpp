#include "geo/shapes/names.h"

#include <algorithm>
#include <locale>
#include <stdexcept>
#include <utility>

#include "common/io/console.h"
#include "geo/gis/session.h"
#include "tsbm/base/text.h"

namespace tsbm::geo {
namespace {

// Blanks, punctuation and symbols. Going by these, and not by letters, keeps the marks that many
// scripts combine with their letters.
constexpr std::pair<wchar_t, wchar_t> kSeparators[] = {
    {0x0, 0x2f},      {0x3a, 0x40},     {0x5b, 0x60},     {0x7b, 0xa9},     {0xab, 0xac},
    {0xae, 0xb9},     {0xbb, 0xbf},     {0xd7, 0xd7},     {0xf7, 0xf7},     {0x5be, 0x5be},
    {0x60c, 0x60c},   {0x964, 0x965},   {0x1680, 0x1680}, {0x2000, 0x200a}, {0x2010, 0x2029},
    {0x202f, 0x205f}, {0x2190, 0x2bff}, {0x3000, 0x3003}, {0x3008, 0x3020}, {0x30fb, 0x30fb},
    {0xff01, 0xff0f}, {0xff1a, 0xff20}};

std::locale UnicodeLocale() {
  for (const char* name : {"C.UTF-8", "en_US.UTF-8"}) {
    try {
      return std::locale(name);
    } catch (const std::runtime_error&) {
      continue;
    }
  }
  return std::locale::classic();
}

}  // namespace

std::string ShapeName(std::string text) {
  constexpr std::size_t kMostBytes = 200;
  static const std::locale locale = UnicodeLocale();
  // An old Shapefile may not say how it is encoded.
  if (CPLIsUTF8(text.c_str(), -1) == 0)
    text = TakeText(CPLRecode(text.c_str(), CPL_ENC_ISO8859_1, CPL_ENC_UTF8));
  const Owned<wchar_t*, VSIFree> wide(CPLRecodeToWChar(text.c_str(), CPL_ENC_UTF8, "WCHAR_T"));
  std::string name;
  bool parted = false;
  for (const wchar_t* at = wide.get(); at != nullptr && *at != 0 && name.size() < kMostBytes;
       ++at) {
    if (std::ranges::any_of(
            kSeparators, [&](auto range) { return *at >= range.first && *at <= range.second; })) {
      parted = !name.empty();
      continue;
    }
    const wchar_t lower[] = {std::tolower(*at, locale), 0};
    const std::string letter = TakeText(CPLRecodeFromWChar(lower, "WCHAR_T", CPL_ENC_UTF8));
    if (CheckVisible(letter)) name += std::exchange(parted, false) ? '-' + letter : letter;
  }
  return name;
}

}  // namespace tsbm::geo
