// What OpenEXR takes on trust: it sets memory aside for any size that a header gives, and reads on
// into uninitialised memory when a chunk unpacks to too little.
#pragma once

#include <ImfHeader.h>

#include <cstdint>
#include <vector>

#include "tsbm/image/detail/reader.h"

namespace tsbm::detail {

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
  bool subsampled = false;  ///< Whether any channel is.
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
