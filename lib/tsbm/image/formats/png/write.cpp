#include <libdeflate.h>

#include <memory>
#include <new>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/image/detail/codec.h"
#include "tsbm/image/detail/stb.h"
#include "tsbm/image/formats/png/png.h"
#include "tsbm/image/write_image.h"

namespace {

// With the Paeth filter, libdeflate's fastest level packs as tightly as zlib's default.
unsigned char* Deflate(const unsigned char* data, int size, int* deflated_size, int /*quality*/) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> deflater(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (!deflater) throw std::bad_alloc();
  const std::size_t room = libdeflate_zlib_compress_bound(deflater.get(), size);
  void* out = tsbm::detail::StbHeap::Current().Allocate(room);
  *deflated_size =
      static_cast<int>(libdeflate_zlib_compress(deflater.get(), data, size, out, room));
  return static_cast<unsigned char*>(out);
}

}  // namespace

// Static, because an engine that links us has its own stb_image_write.
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS Deflate
#define STBIW_CRC32(data, size) libdeflate_crc32(0, data, size)
#define STBIW_MALLOC(size) tsbm::detail::StbHeap::Current().Allocate(size)
#define STBIW_REALLOC(block, size) tsbm::detail::StbHeap::Current().Reallocate(block, size)
#define STBIW_FREE(block) tsbm::detail::StbHeap::Current().Release(block)
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

namespace tsbm {
namespace {

std::vector<std::uint8_t> WriteEightBits(const PixelView& pixels) {
  // Set once, so that threads only ever read it.
  [[maybe_unused]] static const int filter = stbi_write_force_png_filter = detail::kFilterPaeth;
  const auto keep = [](void* file, void* data, int size) {
    const auto* bytes = static_cast<const std::uint8_t*>(data);
    static_cast<std::vector<std::uint8_t>*>(file)->assign(bytes, bytes + size);
  };
  const detail::StbHeap heap;
  std::vector<std::uint8_t> file;
  stbi_write_png_to_func(keep, &file, pixels.size.width, pixels.size.height, pixels.channels,
                         pixels.data, static_cast<int>(pixels.row_bytes));
  return file;
}

// stb_image_write knows only 8 bits, but 16-bit gray is filtered and stored just as 8-bit gray and
// alpha is. Only the header differs.
std::vector<std::uint8_t> WriteSixteenBits(const PixelView& plane) {
  using namespace detail;
  std::vector<std::uint8_t> pairs;
  AppendSamples(plane, /*big_endian=*/true, pairs);
  std::vector<std::uint8_t> file = WriteEightBits({pairs.data(), plane.size, 2});
  file[kPngDepthAt] = 16;
  file[kPngColourTypeAt] = static_cast<std::uint8_t>(PngColourType::kGray);
  StoreBig(&file[kPngHeaderCrcAt],
           libdeflate_crc32(0, &file[kPngHeaderTypeAt], kPngHeaderCrcAt - kPngHeaderTypeAt));
  return file;
}

}  // namespace

Result<std::vector<std::uint8_t>> WritePng(const PixelView& pixels) {
  const bool eight = pixels.type == SampleType::kU8 && pixels.channels >= 1 && pixels.channels <= 4;
  const bool sixteen = pixels.type == SampleType::kU16 && pixels.channels == 1;
  const Status writable =
      detail::CheckWritable("PNG", pixels, eight || sixteen, "8-bit pixels or one 16-bit channel");
  if (!writable) return writable.error();
  return eight ? WriteEightBits(pixels) : WriteSixteenBits(pixels);
}

}  // namespace tsbm
