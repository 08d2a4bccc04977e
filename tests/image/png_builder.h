// PNGs with sound checksums around any content, by way of zlib.
#pragma once

#include <zlib.h>

#include <algorithm>

#include "image/file_builder.h"

namespace tsbm::test {

inline Blob Deflated(std::span<const std::uint8_t> bytes) {
  uLongf size = compressBound(bytes.size());
  Blob deflated(size);
  compress2(deflated.data(), &size, bytes.data(), bytes.size(), 1);
  deflated.resize(size);
  return deflated;
}

inline Blob Chunk(std::string_view type, std::span<const std::uint8_t> data) {
  const Blob body = FileBuilder().Text(type).Add(data);
  const auto crc = static_cast<std::int64_t>(crc32_z(0, body.data(), body.size()));
  return FileBuilder().Big(4, {std::ssize(data)}).Add(body).Big(4, {crc});
}

struct PngHeader {
  int width, height, depth, colour_type;
  int interlace = 0;
};

/// `chunks` go between the header and the data, which is cut into pieces of `idat_bytes`.
inline Blob Png(const PngHeader& header, std::span<const std::uint8_t> deflated,
                const Blob& chunks = {}, std::size_t idat_bytes = 8192) {
  const Blob fields = FileBuilder()
                          .Big(4, {header.width, header.height})
                          .Bytes({header.depth, header.colour_type, 0, 0, header.interlace});
  FileBuilder file;
  file.Text("\x89PNG\r\n\x1a\n").Add(Chunk("IHDR", fields)).Add(chunks);
  for (std::size_t at = 0; at < deflated.size(); at += idat_bytes) {
    file.Add(Chunk("IDAT", deflated.subspan(at, std::min(idat_bytes, deflated.size() - at))));
  }
  return file.Add(Chunk("IEND", {}));
}

}  // namespace tsbm::test
