// Proof that a JPEG's scans hold exactly the blocks that its frame promises. stb_image carries on
// past the end of its data, and the only way to find that end is to follow the Huffman codes.
#pragma once

#include <cstdint>
#include <vector>

#include "tsbm/image/detail/codec.h"

namespace tsbm::detail {

/// A default one holds no codes.
struct HuffmanTable {
  Bytes counts;  ///< Of the codes of each length, 1 to 16.
  Bytes symbols;
};

struct JpegScan {
  struct Component {
    HuffmanTable dc;
    HuffmanTable ac;
    int blocks_per_unit = 1;
  };

  std::vector<Component> components;
  bool progressive = false;
  int first = 0;  ///< The band of coefficients, in zigzag order.
  int last = 63;
  bool refines = false;  ///< Whether it adds a bit to coefficients that an earlier scan began.
  /// For a progressive band after the first coefficient: a bit for each of a block's coefficients
  /// that is not zero so far. Refining depends on them.
  std::span<std::uint64_t> nonzero;
};

/// Follows `units` coded units, from unit `start` of the scan, through data that holds no marker.
/// Returns how many bytes they take.
Result<std::size_t> MeasureJpegInterval(const JpegScan& scan, std::size_t start, std::size_t units,
                                        Bytes data);

}  // namespace tsbm::detail
