#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfOutputFile.h>

#include <algorithm>
#include <utility>

#include "tsbm/image/detail/writer.h"
#include "tsbm/image/write_image.h"

namespace tsbm {
namespace {

class MemoryOutput : public Imf::OStream {
 public:
  explicit MemoryOutput(std::vector<std::uint8_t>& file) : Imf::OStream(""), file_(file) {}

  void write(const char* bytes, int count) override {
    file_.resize(std::max(file_.size(), position_ + count));
    std::copy_n(bytes, count, file_.data() + position_);
    position_ += count;
  }
  std::uint64_t tellp() override { return position_; }
  void seekp(std::uint64_t position) override { position_ = position; }

 private:
  std::vector<std::uint8_t>& file_;
  std::size_t position_ = 0;
};

void Write(const PixelView& pixels, Imf::OStream& stream) {
  Imf::Header header(pixels.size.width, pixels.size.height);
  header.compression() = Imf::ZIP_COMPRESSION;
  header.channels().insert("Y", Imf::Channel(Imf::FLOAT));
  Imf::FrameBuffer frame;
  frame.insert("Y", Imf::Slice::Make(Imf::FLOAT, pixels.data, header.dataWindow(), sizeof(float),
                                     detail::RowPitch(pixels)));
  Imf::OutputFile file(stream, header, /*numThreads=*/0);
  file.setFrameBuffer(frame);
  file.writePixels(pixels.size.height);
}

}  // namespace

Result<std::vector<std::uint8_t>> WriteExr(const PixelView& pixels) {
  const bool suitable = pixels.channels == 1 && pixels.type == SampleType::kF32;
  const Status writable = detail::CheckWritable("EXR", pixels, suitable, "one channel of floats");
  if (!writable) return writable.error();

  std::vector<std::uint8_t> file;
  MemoryOutput stream(file);
  Write(pixels, stream);
  return file;
}

}  // namespace tsbm
