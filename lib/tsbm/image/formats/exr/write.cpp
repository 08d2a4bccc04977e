#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>

#include "tsbm/image/detail/codec.h"
#include "tsbm/image/write_image.h"

namespace tsbm {

Result<std::vector<std::uint8_t>> WriteExr(const PixelView& pixels) {
  const bool suitable =
      (pixels.channels == 1 || pixels.channels == 3) && pixels.type == SampleType::kF32;
  const Status writable =
      detail::CheckWritable("EXR", pixels, suitable, "one or three channels of floats");
  if (!writable) return writable.error();

  Imf::Header header(pixels.size.width, pixels.size.height);
  header.compression() = Imf::ZIP_COMPRESSION;
  Imf::FrameBuffer frame;
  for (int c = 0; c < pixels.channels; ++c) {
    const std::string name(1, pixels.channels == 1 ? 'Y' : "RGB"[c]);
    header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    frame.insert(name, Imf::Slice::Make(Imf::FLOAT, pixels.Row<float>(0) + c, header.dataWindow(),
                                        pixels.channels * sizeof(float), detail::RowPitch(pixels)));
  }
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
