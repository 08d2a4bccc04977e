// The bytes of an EXR file as OpenEXR takes them, and its exceptions as our errors.
#pragma once

#include <IexBaseExc.h>
#include <ImfIO.h>

#include <exception>
#include <new>

#include "tsbm/image/detail/reader.h"

namespace tsbm::detail {

class ExrInput : public Imf::IStream {
 public:
  explicit ExrInput(Bytes bytes) : Imf::IStream(""), bytes_(bytes) {}

  bool read(char* out, int count) override {
    Cursor cursor(bytes_, position_);
    const Bytes taken = cursor.Take(count);
    if (cursor.Overran()) throw Iex::InputExc("the data ends early");
    std::ranges::copy(AsText(taken), out);
    position_ += count;
    return !cursor.AtEnd();
  }
  std::uint64_t tellg() override { return position_; }
  void seekg(std::uint64_t position) override { position_ = position; }

 private:
  Bytes bytes_;
  std::uint64_t position_ = 0;
};

/// What `work` returns, or an error for what OpenEXR throws in it.
template <typename Work>
auto CatchExr(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& exception) {
    // OpenEXR rewraps what is thrown while it decodes, keeping only the text.
    const std::string_view text = exception.what();
    if (text.find(std::bad_alloc().what()) != std::string_view::npos) throw std::bad_alloc();
    // Its messages start by naming the file, which has no name here.
    const std::size_t name = text.rfind("\"\". ");
    std::string_view cause = name == std::string_view::npos ? text : text.substr(name + 4);
    if (cause.ends_with('.')) cause.remove_suffix(1);
    return Corrupt("EXR", Printable(cause));
  }
}

}  // namespace tsbm::detail
