#include "tsbm/image/detail/writer.h"

#include <string>

#include "tsbm/image/detail/reader.h"
#include "tsbm/image/detail/samples.h"

namespace tsbm::detail {
namespace {

std::size_t RowBytes(const PixelView& pixels) {
  return SampleBytes(pixels.type) * pixels.channels * pixels.size.width;
}

}  // namespace

Status CheckWritable(std::string_view format, const PixelView& pixels, bool suitable,
                     std::string_view needs) {
  if (!suitable || pixels.size.width <= 0 || pixels.size.height <= 0) {
    return Error{ErrorCode::kBadValue,
                 std::string(format) + " is written from " + std::string(needs) + ", at least 1x1"};
  }
  const Result<Size> size = CheckSize(format, pixels.size.width, pixels.size.height);
  if (!size) return size.error();
  return {};
}

std::size_t RowPitch(const PixelView& pixels) {
  return pixels.row_bytes != 0 ? pixels.row_bytes : RowBytes(pixels);
}

void AppendSamples(const PixelView& pixels, bool big_endian, std::vector<std::uint8_t>& out) {
  const std::size_t row_bytes = RowBytes(pixels);
  const std::size_t start = out.size();
  out.resize(start + row_bytes * pixels.size.height);
  for (int y = 0; y < pixels.size.height; ++y) {
    const Bytes row(static_cast<const std::uint8_t*>(pixels.data) + y * RowPitch(pixels),
                    row_bytes);
    CopyInByteOrder(row, &out[start + y * row_bytes], SampleBytes(pixels.type), big_endian);
  }
}

}  // namespace tsbm::detail
