#include "tsbm/image/detail/codec.h"
#include <libdeflate.h>
#include <memory>
#include <new>
#include "tsbm/base/units.h"
#include "tsbm/image/detail/samples.h"

namespace tsbm::detail {
namespace {

std::size_t RowBytes(const PixelView& pixels) {
  return SampleBytes(pixels.type) * pixels.channels * pixels.size.width;
}

}  // namespace

std::string SizeText(std::int64_t width, std::int64_t height) {
  return std::to_string(width) + "x" + std::to_string(height);
}

std::string Printable(std::string_view text) {
  constexpr std::size_t kLongest = 160;
  std::string printable(text.substr(0, kLongest));
  std::ranges::replace_if(printable, [](char c) { return c < ' ' || c > '~'; }, '?');
  return text.size() > kLongest ? printable + "..." : printable;
}

Error Corrupt(std::string_view format, std::string_view cause) {
  return {ErrorCode::kCorruptImage, "corrupt " + std::string(format) + ": " + std::string(cause) +
                                        "; export or download it again"};
}

Error Truncated(std::string_view format) {
  return {ErrorCode::kCorruptImage,
          "truncated " + std::string(format) +
              ": the file holds less than its header promises; export or download it again"};
}

Error Unsupported(std::string_view what, std::string_view remedy) {
  return {ErrorCode::kUnsupportedFormat,
          "cannot read " + std::string(what) + "; " + std::string(remedy)};
}

Size CheckSize(std::string_view format, std::int64_t width, std::int64_t height) {
  if (width <= 0 || height <= 0) throw Corrupt(format, "its size is " + SizeText(width, height));
  if (width > kMaxImageSide || height > kMaxImageSide) {
    throw Error{ErrorCode::kPastLimit, "the " + std::string(format) + " is " +
                                           SizeText(width, height) + ", and the limit is " +
                                           std::to_string(kMaxImageSide) +
                                           " a side; scale it down first"};
  }
  return Size{static_cast<int>(width), static_cast<int>(height)};
}

void Announce(const ReadOptions& options, Size size, std::uint64_t bytes) {
  if (options.before_allocating) options.before_allocating(size, bytes);
}

void Inflate(std::string_view format, Bytes stream, std::span<std::uint8_t> out,
             std::size_t least) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();

  std::size_t written = 0;
  const libdeflate_result result = libdeflate_zlib_decompress(
      inflater.get(), stream.data(), stream.size(), out.data(), out.size(), &written);
  if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
    throw Corrupt(format, "its data inflates to more than its header says");
  }
  if (result != LIBDEFLATE_SUCCESS) {
    throw Corrupt(format, "its compressed data is damaged or fails its Adler checksum");
  }
  if (written < least) throw Truncated(format);
}

Status CheckWritable(std::string_view format, const PixelView& pixels, bool suitable,
                     std::string_view needs) {
  if (!suitable || pixels.size.width <= 0 || pixels.size.height <= 0) {
    return Error{ErrorCode::kBadValue,
                 std::string(format) + " is written from " + std::string(needs) + ", at least 1x1"};
  }
  const Result<Size> size = Caught(CheckSize, format, pixels.size.width, pixels.size.height);
  return size ? Status() : size.error();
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
