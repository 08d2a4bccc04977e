#include "tsbm/image/formats/tiff/tiff.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <new>

namespace tsbm::detail {
namespace {

TiffFile& From(void* self) { return *static_cast<TiffFile*>(self); }

// In libtiff's warnings about sound files of an old or unusual kind.
constexpr std::string_view kHarmless[] = {"Old-style", "old-style", "exceeds expected dimensions",
                                          "progressive", "ubsampling"};
// In its errors about sound files that are beyond it.
constexpr std::string_view kBeyondIt[] = {"not supported", "not implemented", "not configured",
                                          "not handle",    "nsupported",      "byte count 0"};

bool Mentions(std::string_view text, std::span<const std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) {
    return text.find(phrase) != std::string_view::npos;
  });
}

}  // namespace

TiffFile::TiffFile(Bytes bytes) : bytes_(bytes) {
  constexpr tmsize_t kWorkingBytes = tmsize_t{1} << 28;
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), OnError, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), OnWarning, this);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(),
                                      static_cast<tmsize_t>(bytes.size()) + kWorkingBytes);
  const auto read = [](thandle_t self, void* out, tmsize_t count) {
    Cursor cursor(From(self).bytes_, From(self).position_);
    const Bytes taken = cursor.Take(count);
    From(self).ran_out_ |= cursor.Overran();
    From(self).position_ += taken.size();
    std::ranges::copy(taken, static_cast<std::uint8_t*>(out));
    return static_cast<tmsize_t>(taken.size());
  };
  const auto seek = [](thandle_t self, toff_t offset, int origin) -> toff_t {
    if (origin == SEEK_CUR) offset += From(self).position_;
    if (origin == SEEK_END) offset += From(self).FileBytes();
    return From(self).position_ = offset;
  };
  const auto write = [](thandle_t, void*, tmsize_t) { return tmsize_t{-1}; };
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t self) -> toff_t { return From(self).FileBytes(); };
  errno = 0;
  // Not mapped ("m"), so that every read past the end comes through `read`.
  tiff_ = TIFFClientOpenExt("TIFF", "rm", this, read, write, seek, close, size, nullptr, nullptr,
                            options.get());
}

TiffFile::~TiffFile() {
  if (tiff_ != nullptr) TIFFClose(tiff_);
}

void TiffFile::StartDecoding() {
  decoding_ = true;
  complaint_[0] = '\0';
  errno = 0;
}

Error TiffFile::Failure() const {
  if (out_of_memory_) throw std::bad_alloc();
  if (ran_out_) return Truncated("TIFF");
  if (Mentions(complaint_.data(), kBeyondIt)) {
    return Unsupported("this TIFF (" + Printable(complaint_.data()) + ")",
                       "save it with LZW or ZIP");
  }
  return Corrupt("TIFF",
                 complaint_[0] != '\0' ? Printable(complaint_.data()) : "it does not decode");
}

int TiffFile::OnError(TIFF*, void* self, const char*, const char* format, va_list values) {
  TiffFile& file = From(self);
  file.out_of_memory_ |= errno == ENOMEM;
  if (file.complaint_[0] == '\0') {
    std::vsnprintf(file.complaint_.data(), file.complaint_.size(), format, values);
  }
  return 1;  // Handled: the process's own handlers are not called.
}

int TiffFile::OnWarning(TIFF* tiff, void* self, const char* module, const char* format,
                        va_list values) {
  if (!From(self).decoding_ || Mentions(format, kHarmless)) return 1;
  return OnError(tiff, self, module, format, values);
}

}  // namespace tsbm::detail
