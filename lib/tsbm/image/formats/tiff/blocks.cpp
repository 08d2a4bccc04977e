#include <tiff.h>
#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>
#include <vector>
#include "tsbm/image/detail/samples.h"
#include "tsbm/image/formats/tiff/tiff.h"

namespace tsbm::detail {
namespace {

// libtiff has put samples of whole bytes in the processor's order.
template <typename T>
T Whole(const TiffRun& run, std::size_t index) {
  T value{};
  std::memcpy(&value, run.row + index * sizeof(T), sizeof(T));
  return value;
}

std::uint32_t Triple(const TiffRun& run, std::size_t index) {
  const std::uint8_t* bytes = run.row + 3 * index;
  return bytes[kLittleEndian ? 2 : 0] << 16 | bytes[1] << 8 | bytes[kLittleEndian ? 0 : 2];
}

template <typename Sample>
Sample Packed(const TiffRun& run, std::size_t index) {
  return static_cast<Sample>(PackedSample(run.row, index, run.bits));
}

template <typename Integer>
float Signed(const TiffRun& run, std::size_t index) {
  return static_cast<float>(Whole<Integer>(run, index)) / std::numeric_limits<Integer>::max();
}

float Unsigned24(const TiffRun& run, std::size_t index) {
  return static_cast<float>(Triple(run, index)) / 0xffffff;
}

// As the bits of a 32-bit integer. GDAL packs every odd depth highest bit first. It does so even
// with 24 bits, which libtiff takes to be in the processor's order, so elevation of that depth is
// the reverse of what the file's byte order says.
template <bool kSigned>
std::uint32_t OddInteger(const TiffRun& run, std::size_t index) {
  std::uint32_t value = PackedSample(run.row, index, run.bits);
  if (run.bits == 24 && !kLittleEndian)
    value = (value & 0xff) << 16 | (value & 0xff00) | value >> 16;
  const std::uint32_t sign = kSigned ? 1U << (run.bits - 1) : 0;
  return (value ^ sign) - sign;
}

float Float16(const TiffRun& run, std::size_t index) {
  return SmallFloat(Whole<std::uint16_t>(run, index), 5, 10);
}

float Float24(const TiffRun& run, std::size_t index) {
  return SmallFloat(Triple(run, index), 7, 16);
}

float Float64(const TiffRun& run, std::size_t index) {
  return NearestFloat(Whole<double>(run, index));
}

// As the bits of the nearest 32-bit integer.
template <typename Wide, typename Narrow>
std::uint32_t Narrowed(const TiffRun& run, std::size_t index) {
  using Limits = std::numeric_limits<Narrow>;
  return static_cast<std::uint32_t>(
      std::clamp<Wide>(Whole<Wide>(run, index), Limits::min(), Limits::max()));
}

template <auto kSampleAt>
TiffSampleKind Kind(int bits = 0) {
  using Sample = decltype(kSampleAt({}, 0));
  // With its own copy of the run, and its steps known, the compiler vectorises the usual case.
  const auto copy = [](const TiffRun& given) {
    const auto loop = [run = given](auto step, auto out_step) {
      for (std::size_t i = 0; i < run.count; ++i) {
        const Sample sample = kSampleAt(run, run.first + i * step);
        std::memcpy(run.out + i * out_step * sizeof sample, &sample, sizeof sample);
      }
    };
    constexpr std::integral_constant<std::size_t, 1> kOne;
    given.step == 1 && given.out_step == 1 ? loop(kOne, kOne) : loop(given.step, given.out_step);
  };
  return {static_cast<SampleType>(sizeof(Sample)), copy, bits};
}

// libtiff fills what it cannot decode with zeros, so a lying header costs one block of memory.
constexpr std::uint64_t kLargestBlock = std::uint64_t{1} << 26;

struct Grid {
  Grid(const TiffFile& file, Size picture)
      : tiff(file.Handle()),
        tiled(TIFFIsTiled(tiff) != 0),
        height(picture.height),
        across(tiled ? file.Tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : picture.width),
        down(file.Tag<std::uint32_t>(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP)),
        count(tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff)) {}

  // What a block unpacks to. The last strip of a plane may be short.
  std::uint64_t BytesOf(std::uint32_t block) const {
    if (tiled) return TIFFTileSize64(tiff);
    const std::uint64_t top = block % UnitsToHold(height, down) * down;
    return TIFFVStripSize64(tiff, static_cast<std::uint32_t>(std::min(down, height - top)));
  }

  // A block that was never written, in a sparse file.
  bool IsEmpty(std::uint32_t block) const {
    return TIFFGetStrileOffset(tiff, block) == 0 && TIFFGetStrileByteCount(tiff, block) == 0;
  }

  TIFF* tiff;
  bool tiled;
  std::uint64_t height, across, down;
  std::uint32_t count;
};

bool IsDeflate(int compression) {
  return compression == COMPRESSION_DEFLATE || compression == COMPRESSION_ADOBE_DEFLATE;
}

// Of unpacked bytes to packed.
std::uint64_t MaxRatio(int compression) {
  if (compression == COMPRESSION_NONE) return 1;
  if (compression == COMPRESSION_PACKBITS) return 64;
  if (compression == COMPRESSION_LZW) return 4096;
  return IsDeflate(compression) ? kMaxDeflateRatio : 1 << 20;
}

}  // namespace

std::optional<TiffSampleKind> FindTiffSampleKind(int format, int bits, bool elevation) {
  if (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) {
    if (bits > 16 && bits < 32 && elevation) return Kind<OddInteger<false>>(32);
    if (bits == 8) return Kind<Whole<std::uint8_t>>();
    if (bits == 16) return Kind<Whole<std::uint16_t>>();
    if (bits == 24) return Kind<Unsigned24>();
    if (bits == 32) return Kind<Whole<std::uint32_t>>();
    if (bits == 64) return Kind<Narrowed<std::uint64_t, std::uint32_t>>(32);
    if (bits > 0 && bits < 8) return Kind<Packed<std::uint8_t>>();
    if (bits > 8 && bits < 16) return Kind<Packed<std::uint16_t>>();
  } else if (format == SAMPLEFORMAT_INT) {
    if (bits == 8) return Kind<Signed<std::int8_t>>();
    if (bits == 16) return Kind<Signed<std::int16_t>>();
    if (bits == 32) return Kind<Whole<std::uint32_t>>();
    if (bits == 64) return Kind<Narrowed<std::int64_t, std::int32_t>>(32);
    if (bits > 1 && bits < 32 && elevation) return Kind<OddInteger<true>>(32);
  } else if (format == SAMPLEFORMAT_IEEEFP) {
    if (bits == 16) return Kind<Float16>();
    if (bits == 24) return Kind<Float24>();
    if (bits == 32) return Kind<Whole<std::uint32_t>>();
    if (bits == 64) return Kind<Float64>();
  }
  return std::nullopt;
}

void CheckTiffBlocks(TiffFile& file, Size size) {
  const Grid grid(file, size);
  if (grid.count == 0 || grid.across == 0 || grid.down == 0 || grid.BytesOf(0) == 0) {
    throw Corrupt("TIFF", "its strips or tiles have no size");
  }
  const std::uint64_t ratio = MaxRatio(file.Tag<std::uint16_t>(TIFFTAG_COMPRESSION));
  for (std::uint32_t block = 0; block < grid.count; ++block) {
    if (grid.IsEmpty(block)) continue;
    const std::uint64_t at = TIFFGetStrileOffset(grid.tiff, block);
    const std::uint64_t bytes = TIFFGetStrileByteCount(grid.tiff, block);
    if (at > file.FileBytes() || bytes > file.FileBytes() - at ||
        grid.BytesOf(block) > bytes * ratio) {
      throw Truncated("TIFF");
    }
  }
  const std::uint64_t unit = grid.tiled ? grid.BytesOf(0) : TIFFScanlineSize64(grid.tiff);
  if (unit > std::max<std::uint64_t>(kLargestBlock, 8 * file.FileBytes())) {
    throw Unsupported("a TIFF with tiles or rows of over 64 MiB", "save it with smaller ones");
  }
}

void CheckTiffDeflate(TiffFile& file, Size size) {
  if (!IsDeflate(file.Tag<std::uint16_t>(TIFFTAG_COMPRESSION))) return;
  const Grid grid(file, size);
  // Some writers pad a short strip to the full number of rows.
  const std::uint64_t padded_rows = std::min(grid.down, std::max<std::uint64_t>(grid.height, 256));
  ByteBuffer unpacked(grid.tiled
                          ? grid.BytesOf(0)
                          : TIFFVStripSize64(grid.tiff, static_cast<std::uint32_t>(padded_rows)));
  std::vector<std::uint8_t> packed;
  for (std::uint32_t block = 0; block < grid.count; ++block) {
    if (grid.IsEmpty(block)) continue;
    packed.resize(TIFFGetStrileByteCount(grid.tiff, block));
    const auto read = grid.tiled ? TIFFReadRawTile : TIFFReadRawStrip;
    if (read(grid.tiff, block, packed.data(), std::ssize(packed)) < 0) throw file.Failure();
    if (file.Tag<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB) {
      TIFFReverseBits(packed.data(), std::ssize(packed));
    }
    Inflate("TIFF", packed, {unpacked.data(), unpacked.size()}, grid.BytesOf(block));
  }
}

Pixels ReadTiffBlocks(TiffFile& file, Size size, std::span<const int> samples,
                      const TiffSampleKind& kind, std::vector<Region>& absent) {
  const Grid grid(file, size);
  TIFF* tiff = grid.tiff;
  const bool planar = file.Tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const bool by_row = !grid.tiled && grid.BytesOf(0) > kLargestBlock;
  const std::size_t down = by_row ? 1 : grid.down;
  const std::size_t pitch = grid.tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff);
  const std::size_t channels = samples.size();
  const auto width = static_cast<std::size_t>(size.width);
  TiffRun run{.bits = file.Tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
              .step = planar ? 1U : file.Tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
              .out_step = channels};
  ByteBuffer block(by_row ? pitch : grid.BytesOf(0));
  Pixels pixels(size, static_cast<int>(channels), kind.type);

  const auto decode = [&](std::size_t left, std::size_t top, std::size_t channel) {
    const auto x = static_cast<std::uint32_t>(left);
    const auto y = static_cast<std::uint32_t>(top);
    const auto plane = static_cast<std::uint16_t>(planar ? samples[channel] : 0);
    const auto index =
        grid.tiled ? TIFFComputeTile(tiff, x, y, 0, plane) : TIFFComputeStrip(tiff, y, plane);
    if (grid.IsEmpty(index)) {
      const Region stored{x, y, static_cast<std::int64_t>(grid.across),
                          static_cast<std::int64_t>(down)};
      if (channel == 0) absent.push_back(stored & Region{0, 0, size.width, size.height});
      std::fill_n(block.data(), block.size(), 0);
      return true;
    }
    if (by_row) return TIFFReadScanline(tiff, block.data(), y, plane) > 0;
    if (grid.tiled) return TIFFReadTile(tiff, block.data(), x, y, 0, plane) > 0;
    return TIFFReadEncodedStrip(tiff, index, block.data(), -1) > 0;
  };
  const auto copy = [&](std::size_t left, std::size_t top, std::size_t channel) {
    run.first = planar ? 0 : samples[channel];
    run.count = std::min<std::size_t>(grid.across, width - left);
    for (std::size_t y = top; y < std::min<std::size_t>(top + down, grid.height); ++y) {
      run.row = block.data() + (y - top) * pitch;
      run.out = &pixels.Bytes()[((y * width + left) * channels + channel) * SampleBytes(kind.type)];
      kind.copy(run);
    }
  };

  const std::size_t together = planar ? 1 : channels;
  for (std::size_t first = 0; first < channels; first += together) {
    for (std::size_t top = 0; top < grid.height; top += down) {
      for (std::size_t left = 0; left < width; left += grid.across) {
        if (!decode(left, top, first) || file.IsDamaged()) throw file.Failure();
        for (std::size_t channel = first; channel < first + together; ++channel) {
          copy(left, top, channel);
        }
      }
    }
  }
  return pixels;
}

}  // namespace tsbm::detail
