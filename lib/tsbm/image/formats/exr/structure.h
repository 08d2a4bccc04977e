// What OpenEXR takes on trust: it sets memory aside for any size that a header gives, and reads on
// into uninitialised memory when a chunk unpacks to too little.
#pragma once

#include <IexBaseExc.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <cstdint>
#include <exception>
#include <new>
#include <vector>
#include "tsbm/image/detail/codec.h"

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

struct ExrStructure {
  std::vector<Imf::Header> parts;
  bool multi_part = false;
  std::uint64_t tables_at = 0;  ///< Where the parts' tables of chunk offsets start.
};

/// A compressed block of pixels, and how many bytes it must unpack to.
struct ExrChunk {
  Bytes data;
  Size size;
  std::uint64_t unpacked_bytes = 0;
  std::uint64_t inflated_bytes = 0;  ///< Fewer where PXR24 has cut floats to three bytes.
  bool subsampled = false;           ///< Whether any channel is.
};

/// Reads the headers, and checks that the file runs to the end of its last chunk.
Result<ExrStructure> ReadExrStructure(Bytes bytes);

/// The chunks of a flat part's finest level, if each is large enough to hold its pixels. The part's
/// data window must be within the limits.
Result<std::vector<ExrChunk>> FindExrChunks(Bytes file, const ExrStructure& exr, int part);

/// Checks the unpacked sizes, for the methods whose decoders do not.
Status CheckExrChunks(std::span<const ExrChunk> chunks, Imf::Compression method);

bool IsDeep(const Imf::Header& part);

}  // namespace tsbm::detail
