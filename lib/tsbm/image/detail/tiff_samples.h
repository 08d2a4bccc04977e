// The many kinds of TIFF sample, as the three that Pixels holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tsbm/import/pixels.h"

namespace tsbm::detail {

/// `count` samples of a row that libtiff has decoded, every `step`th from `first`, bound for every
/// `out_step`th sample of `out`.
struct TiffRun {
  const std::uint8_t* row;
  int bits;
  std::size_t first, step, count;
  std::uint8_t* out;
  std::size_t out_step;
};

struct TiffSampleKind {
  SampleType type;
  /// Unsigned integers of up to 16 bits are not yet scaled, and 32-bit ones not yet converted.
  void (*copy)(const TiffRun& run);
};

/// From the SampleFormat and BitsPerSample tags.
std::optional<TiffSampleKind> FindTiffSampleKind(int format, int bits);

}  // namespace tsbm::detail
