// A PNG made of strips of rows, which are compressed apart: on any thread, in any order, and
// without the rest of the picture in memory.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tsbm/import/pixels.h"

namespace tsbm::cli {

/// A chunk, with its length and its checksum.
std::vector<std::uint8_t> PngChunk(std::string_view type, std::span<const std::uint8_t> data);

/// What the end of the file must know of a strip.
struct PngSums {
  std::uint64_t bytes = 0;  ///< Before compression.
  std::uint32_t adler = 1;
  std::uint32_t crc = 0;  ///< Of its chunk.
};

struct PngStrip {
  std::vector<std::uint8_t> chunk;
  PngSums sums;
};

/// The signature and the header, for 8-bit pixels of any channels or a 16-bit plane.
std::vector<std::uint8_t> PngStart(Size size, int channels, SampleType type);
/// `first` is whether the strip is the top of the picture.
PngStrip CompressPngStrip(const Pixels& rows, bool first);
/// What follows the strips, which are given from the top. It ends with a seal: a private chunk that
/// sums their checksums.
std::vector<std::uint8_t> PngEnd(std::span<const PngSums> strips);
/// Whether these are such strips, and then such an end, with nothing changed or added.
bool IsSealedPng(std::span<const std::uint8_t> strips_and_end);

}  // namespace tsbm::cli
