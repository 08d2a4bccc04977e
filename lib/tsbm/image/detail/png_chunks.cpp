#include "tsbm/image/detail/png_chunks.h"

#include <libdeflate.h>

#include <bit>
#include <string>

namespace tsbm::detail {
namespace {

Result<PngChunk> NextChunk(Cursor& file) {
  const auto length = file.Big<std::uint32_t>();
  const PngChunk chunk{AsText(file.Take(4)), file.Take(length), file.Big<std::uint32_t>()};
  if (file.Overran()) return Truncated("PNG");
  if (chunk.type == "IDAT") return chunk;
  if (const Status sound = CheckCrc(chunk); !sound) return sound.error();
  return chunk;
}

// 0 if the two do not go together.
int ChannelsOf(PngColourType colour_type, unsigned depth) {
  if (!std::has_single_bit(depth) || depth > 16) return 0;
  switch (colour_type) {
    case PngColourType::kGray:
      return 1;
    case PngColourType::kIndexed:
      return depth <= 8 ? 1 : 0;
    case PngColourType::kGrayAlpha:
      return depth >= 8 ? 2 : 0;
    case PngColourType::kRgb:
      return depth >= 8 ? 3 : 0;
    case PngColourType::kRgba:
      return depth >= 8 ? 4 : 0;
  }
  return 0;
}

Result<PngChunks> ReadHeader(const PngChunk& chunk) {
  if (chunk.type == "CgBI") {
    return Unsupported("a PNG that Xcode has rewritten for iOS", "use the original");
  }
  if (chunk.type != "IHDR" || chunk.data.size() != 13) return Corrupt("PNG", "it has no header");
  Cursor header(chunk.data);
  const auto width = header.Big<std::uint32_t>();
  const auto height = header.Big<std::uint32_t>();
  const Result<Size> size = CheckSize("PNG", width, height);
  if (!size) return size.error();

  PngChunks png{.size = *size, .depth = header.Byte()};
  const int colour_type = header.Byte();
  png.colour_type = static_cast<PngColourType>(colour_type);
  png.channels = ChannelsOf(png.colour_type, png.depth);
  if (png.channels == 0) {
    return Corrupt("PNG", "there is no colour type " + std::to_string(colour_type) + " of depth " +
                              std::to_string(png.depth));
  }
  const auto compression_and_filter = header.Big<std::uint16_t>();
  const int interlace = header.Byte();
  if (compression_and_filter != 0 || interlace > 1) {
    return Corrupt("PNG", "its compression, filter or interlace method is unknown");
  }
  png.interlaced = interlace == 1;
  return png;
}

bool IsCritical(const PngChunk& chunk) { return (chunk.type[0] & 0x20) == 0; }

}  // namespace

Status CheckCrc(const PngChunk& chunk) {
  // The data follows the type in the file.
  if (libdeflate_crc32(0, chunk.type.data(), 4 + chunk.data.size()) == chunk.crc) return {};
  return Corrupt("PNG", "its " + Printable(chunk.type) + " chunk fails its CRC");
}

Result<PngChunks> ReadPngChunks(Bytes bytes) {
  Cursor file(bytes);
  if (AsText(file.Take(kPngSignature.size())) != kPngSignature) {
    return file.Overran() ? Truncated("PNG")
                          : Corrupt("PNG", "its signature is damaged, as by a transfer as text");
  }
  Result<PngChunk> chunk = NextChunk(file);
  if (!chunk) return chunk.error();
  Result<PngChunks> png = ReadHeader(*chunk);
  if (!png) return png;

  while ((chunk = NextChunk(file)) && chunk->type != "IEND") {
    if (chunk->type == "IDAT") {
      png->data.push_back(*chunk);
      png->data_bytes += chunk->data.size();
    } else if (chunk->type == "PLTE") {
      png->palette = chunk->data;
    } else if (chunk->type == "tRNS") {
      png->transparency = chunk->data;
    } else if (IsCritical(*chunk)) {
      return Corrupt("PNG", "it has an unexpected " + Printable(chunk->type) + " chunk");
    }
  }
  if (!chunk) return chunk.error();
  if (png->data_bytes == 0) return Corrupt("PNG", "it has no image data");
  if (png->colour_type == PngColourType::kIndexed &&
      (png->palette.empty() || png->palette.size() % 3 != 0 || png->palette.size() > 3 * 256)) {
    return Corrupt("PNG", "its palette is missing or malformed");
  }
  return png;
}

}  // namespace tsbm::detail
