#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>

#include "tsbm/image/detail/codec.h"
#include "tsbm/image/write_image.h"

namespace tsbm {

Result<std::vector<std::uint8_t>> WriteExr(const PixelView& pixels) {
  const bool suitable = pixels.channels == 1 && pixels.type == SampleType::kF32;
  const Status writable = detail::CheckWritable("EXR", pixels, suitable, "one channel of floats");
  if (!writable) return writable.error();

  Imf::Header header(pixels.size.width, pixels.size.height);
  header.compression() = Imf::ZIP_COMPRESSION;
  header.channels().insert("Y", Imf::Channel(Imf::FLOAT));
  Imf::FrameBuffer frame;
  frame.insert("Y", Imf::Slice::Make(Imf::FLOAT, pixels.data, header.dataWindow(), sizeof(float),
                                     detail::RowPitch(pixels)));
  Imf::StdOSStream stream;
  {
    Imf::OutputFile file(stream, header, /*numThreads=*/0);  // Whole once it is closed.
    file.setFrameBuffer(frame);
    file.writePixels(pixels.size.height);
  }
  const std::string file = stream.str();
  return std::vector<std::uint8_t>(file.begin(), file.end());
}

}  // namespace tsbm
