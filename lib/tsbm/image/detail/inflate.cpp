#include "tsbm/image/detail/inflate.h"

#include <libdeflate.h>

#include <memory>
#include <new>

namespace tsbm::detail {

Status Inflate(std::string_view format, Bytes stream, std::span<std::uint8_t> out,
               std::size_t least) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();

  std::size_t written = 0;
  const libdeflate_result result = libdeflate_zlib_decompress(
      inflater.get(), stream.data(), stream.size(), out.data(), out.size(), &written);
  if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
    return Corrupt(format, "its data inflates to more than its header says");
  }
  if (result != LIBDEFLATE_SUCCESS) {
    return Corrupt(format, "its compressed data is damaged or fails its Adler checksum");
  }
  if (written < least) return Truncated(format);
  return {};
}

}  // namespace tsbm::detail
