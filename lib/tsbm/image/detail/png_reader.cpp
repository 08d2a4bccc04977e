// Rows of whole bytes, the common case, are inflated and unfiltered in one buffer.
// The other PNGs go to stb_image, once their checksums and their length have been proved.

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/image/detail/formats.h"
#include "tsbm/image/detail/inflate.h"
#include "tsbm/image/detail/palette.h"
#include "tsbm/image/detail/png_chunks.h"
#include "tsbm/image/detail/png_unfilter.h"
#include "tsbm/image/detail/read_in_place.h"
#include "tsbm/image/detail/stb_decoder.h"

namespace tsbm::detail {
namespace {

SampleType TypeOf(const PngChunks& png) {
  return png.depth == 16 ? SampleType::kU16 : SampleType::kU8;
}

// Whether tRNS names one colour as transparent.
bool HasColourKey(const PngChunks& png) {
  return (png.colour_type == PngColourType::kGray || png.colour_type == PngColourType::kRgb) &&
         png.transparency.size() == 2U * png.channels;
}

// The pixels from (left, top) on, at steps of `across` and `down`, which are stored as one picture.
struct Pass {
  std::size_t left, top, across, down;
  std::size_t width = 0, height = 0;

  std::size_t StoredBytes(const PngChunks& png) const {
    return height * (1 + UnitsToHold(width * png.channels * png.depth, 8));
  }
};

std::vector<Pass> PassesOf(const PngChunks& png) {
  std::vector<Pass> passes = {{0, 0, 1, 1}};
  if (png.interlaced) {
    passes = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
              {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
  }
  for (Pass& pass : passes) {
    pass.width = (png.size.width + pass.across - 1 - pass.left) / pass.across;
    pass.height = (png.size.height + pass.down - 1 - pass.top) / pass.down;
  }
  std::erase_if(passes, [](const Pass& pass) { return pass.width == 0 || pass.height == 0; });
  return passes;
}

std::size_t InflatedBytes(const PngChunks& png) {
  std::size_t bytes = 0;
  for (const Pass& pass : PassesOf(png)) bytes += pass.StoredBytes(png);
  return bytes;
}

// libdeflate needs its input in one piece. The chunks are joined at `room`, which may be where the
// first of them lies, or else in a copy.
Result<ByteBuffer> InflateRows(const PngChunks& png, std::uint8_t* room = nullptr) {
  const bool split = png.data.size() > 1;
  ByteBuffer copy(split && room == nullptr ? png.data_bytes : 0);
  if (room == nullptr) room = copy.data();
  std::size_t joined = 0;
  for (const PngChunk& chunk : png.data) {
    if (const Status sound = CheckCrc(chunk); !sound) return sound.error();
    if (split) std::memmove(room + joined, chunk.data.data(), chunk.data.size());
    joined += chunk.data.size();
  }
  ByteBuffer rows(InflatedBytes(png));
  const Status inflated = Inflate("PNG", split ? Bytes(room, joined) : png.data[0].data,
                                  {rows.data(), rows.size()}, rows.size());
  if (!inflated) return inflated.error();
  return rows;
}

// Leaves the pass's samples at the start of its stored bytes.
Status UnfilterPass(const PngChunks& png, const Pass& pass, std::uint8_t* stored) {
  const int pixel_bytes = png.channels * png.depth / 8;
  const FilteredRows image{.data = stored,
                           .row_bytes = pass.width * pixel_bytes,
                           .rows = pass.height,
                           .pixel_bytes = pixel_bytes,
                           .sample_bytes = png.depth / 8};
  for (std::size_t row = 0; row < pass.height; ++row) {
    if (stored[row * (image.row_bytes + 1)] > kFilterPaeth)
      return Corrupt("PNG", "a row has an unknown filter");
  }
  std::vector<std::uint8_t> scratch(UnfilterScratchBytes(image));
  TSBM_BEST_TWIN(Unfilter)(image, scratch.data());
  return {};
}

void Scatter(const std::uint8_t* samples, const Pass& pass, Pixels& pixels) {
  const std::size_t pixel_bytes = pixels.Channels() * SampleBytes(pixels.Type());
  for (std::size_t y = 0; y < pass.height; ++y) {
    const std::size_t first = (pass.top + y * pass.down) * pixels.Dimensions().width + pass.left;
    std::uint8_t* row = &pixels.Bytes()[first * pixel_bytes];
    for (std::size_t x = 0; x < pass.width; ++x, samples += pixel_bytes) {
      std::memcpy(row + x * pass.across * pixel_bytes, samples, pixel_bytes);
    }
  }
}

Result<Pixels> DecodeCommon(const PngChunks& png, std::uint8_t* room) {
  Result<ByteBuffer> rows = InflateRows(png, room);
  if (!rows) return rows.error();
  Pixels woven = png.interlaced ? Pixels(png.size, png.channels, TypeOf(png)) : Pixels();
  std::uint8_t* stored = rows->data();
  for (const Pass& pass : PassesOf(png)) {
    if (const Status sound = UnfilterPass(png, pass, stored); !sound) return sound.error();
    if (png.interlaced) Scatter(stored, pass, woven);
    stored += pass.StoredBytes(png);
  }
  if (png.interlaced) return woven;
  return Pixels(png.size, png.channels, TypeOf(png), std::move(*rows));
}

// A chunk where it lies in the file, from its length to its CRC.
Bytes WholeChunk(Bytes data) { return {data.data() - 8, data.size() + 12}; }

Result<Pixels> DecodeTheRest(Bytes file, const PngChunks& png) {
  // stb_image counts samples and bytes in an int.
  if (png.size.Area() * png.channels > 1U << 30 ||
      png.size.Area() * (png.channels + HasColourKey(png)) * SampleBytes(TypeOf(png)) >= 1U << 31) {
    return Unsupported("so large a PNG with a colour key", "save it with an alpha channel");
  }
  if (const Result<ByteBuffer> rows = InflateRows(png); !rows) return rows.error();

  // Indices are passed off as grays, since stb_image would not check them against the palette.
  const bool indexed = png.colour_type == PngColourType::kIndexed;
  std::array<std::uint8_t, kPngHeaderEnd> header{};
  std::copy_n(file.begin(), header.size(), header.begin());
  if (indexed) header[kPngColourTypeAt] = static_cast<std::uint8_t>(PngColourType::kGray);

  std::vector<Bytes> pieces{header};
  if (HasColourKey(png)) pieces.push_back(WholeChunk(png.transparency));
  for (const PngChunk& chunk : png.data) {
    if (!chunk.data.empty()) pieces.push_back(WholeChunk(chunk.data));
  }
  pieces.push_back(AsBytes({"\0\0\0\0IEND\0\0\0\0", 12}));
  Result<Pixels> pixels = DecodeWithStb("PNG", pieces, TypeOf(png));
  if (pixels && indexed) {
    // A gray of few bits has been widened by repeating them.
    for (std::uint8_t& gray : pixels->Bytes()) gray >>= 8 - png.depth;
  }
  return pixels;
}

std::vector<Colour> PaletteOf(const PngChunks& png) {
  std::vector<Colour> palette(png.palette.size() / 3);
  for (std::size_t i = 0; i < palette.size(); ++i) {
    const Bytes rgb = png.palette.subspan(3 * i);
    const unsigned alpha = i < png.transparency.size() ? png.transparency[i] : 255;
    palette[i] = Colour8(rgb[0], rgb[1], rgb[2], alpha);
  }
  return palette;
}

// `writable` is the file's own memory if that may be overwritten, and otherwise null.
Result<Pixels> Decode(Bytes file, std::uint8_t* writable, const ReadOptions& options) {
  const Result<PngChunks> png = ReadPngChunks(file);
  if (!png) return png.error();
  if (InflatedBytes(*png) > png->data_bytes * kMaxDeflateRatio) return Truncated("PNG");

  const bool common = png->depth >= 8 && !HasColourKey(*png);
  const bool indexed = png->colour_type == PngColourType::kIndexed;
  const std::size_t stored = png->size.Area() * png->channels * SampleBytes(TypeOf(*png));
  Announce(options, png->size,
           png->data_bytes + stored * ((common ? 1 + png->interlaced : 3) + (indexed ? 4 : 0)));

  const std::vector<Colour> palette = PaletteOf(*png);
  std::uint8_t* room = writable ? writable + (png->data[0].data.data() - file.data()) : nullptr;
  Result<Pixels> pixels = common ? DecodeCommon(*png, room) : DecodeTheRest(file, *png);
  if (pixels && indexed) return ApplyPalette("PNG", *pixels, palette);
  return pixels;
}

}  // namespace

Result<Pixels> ReadPng(Bytes file, const ReadOptions& options) {
  return Decode(file, nullptr, options);
}

Result<Image> ReadImageInPlace(std::span<std::uint8_t> bytes, const ReadOptions& options) {
  if (!AsText(bytes).starts_with(kPngSignature)) return ReadImage(bytes, options);
  Result<Pixels> pixels = Decode(bytes, bytes.data(), options);
  if (!pixels) return pixels.error();
  return Image{std::move(*pixels), "PNG"};
}

}  // namespace tsbm::detail
