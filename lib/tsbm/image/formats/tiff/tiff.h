// A TIFF in memory, its strips or tiles, and its many kinds of sample as the three of Pixels.
#pragma once

#include <tiffio.h>

#include <array>
#include <cstdarg>
#include <cstdint>
#include <optional>
#include <vector>

#include "tsbm/image/detail/codec.h"
#include "tsbm/image/detail/grid.h"

namespace tsbm::detail {

/// libtiff, open on bytes in memory. It prints nothing, and remembers the first sign of damage,
/// including those that libtiff would only warn of before it made up pixels.
class TiffFile {
 public:
  explicit TiffFile(Bytes bytes);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  /// Null if the file would not open.
  TIFF* Handle() const { return tiff_; }
  std::size_t FileBytes() const { return bytes_.size(); }

  /// A tag that holds one value of exactly this type, or its default.
  template <typename T>
  T Tag(std::uint32_t tag, T otherwise = {}) const {
    TIFFGetFieldDefaulted(tiff_, tag, &otherwise);
    return otherwise;
  }

  /// Complaints about tags are common and harmless. From here on, a complaint means damage.
  void StartDecoding();
  bool IsDamaged() const { return ran_out_ || (decoding_ && complaint_[0] != '\0'); }
  /// Why a call failed or IsDamaged. Throws std::bad_alloc if that was the reason.
  Error Failure() const;

 private:
  static int OnError(TIFF*, void* self, const char* module, const char* format, va_list values);
  static int OnWarning(TIFF*, void* self, const char* module, const char* format, va_list values);

  Bytes bytes_;
  std::uint64_t position_ = 0;
  bool decoding_ = false;
  bool ran_out_ = false;
  bool out_of_memory_ = false;
  std::array<char, 200> complaint_{};
  TIFF* tiff_ = nullptr;
};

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
  SampleType type = SampleType::kU8;
  /// Unsigned integers of up to 16 bits are not yet scaled, and 32-bit ones not yet converted.
  void (*copy)(const TiffRun& run);
  int bits = 0;  ///< If not 0, the depth that `copy` widens or narrows the samples to.
};

/// From the SampleFormat and BitsPerSample tags. Elevation may have integers of any depth.
std::optional<TiffSampleKind> FindTiffSampleKind(int format, int bits, bool elevation);

/// Checks that each lies within the file and is large enough to hold its pixels.
void CheckTiffBlocks(TiffFile& file, Size size);

/// Checks the checksum and the length of each, if they are deflated: libtiff stops inflating when
/// it has enough, and so may never reach the checksum.
void CheckTiffDeflate(TiffFile& file, Size size);

/// Decodes them into pixels whose channels are the given samples of each of the file's pixels.
/// Blocks that a sparse file leaves out are zero; those of the first channel are added to `absent`.
Pixels ReadTiffBlocks(TiffFile& file, Size size, std::span<const int> samples,
                      const TiffSampleKind& kind, std::vector<Region>& absent);

/// What GeoTIFF's and GDAL's tags say. Nothing if the file has none of them.
std::optional<GridFacts> ReadGeoTags(const TiffFile& file);

/// Marks samples as heights, and those that are `absent` or the declared value as voids. They are
/// as ReadTiffBlocks gave them, or if integers of up to 16 bits, rescaled from that many.
void MakeElevation(Pixels& pixels, const GridFacts& facts, int format, int bits,
                   std::span<const Region> absent);

}  // namespace tsbm::detail
