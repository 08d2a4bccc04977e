// Rows of whole bytes, the common case, are inflated and unfiltered in one buffer.
// The other PNGs go to stb_image, once their checksums and their length have been proved.

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>
#include <vector>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/image/detail/codec.h"
#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"
#include "tsbm/image/detail/stb.h"
#include "tsbm/image/formats/png/png.h"

namespace tsbm::detail {
namespace {

struct PngChunk {
  std::string_view type;
  Bytes data;
  std::uint32_t crc = 0;
};

struct PngChunks {
  Size size;
  int depth = 0;
  PngColourType colour_type = PngColourType::kGray;
  int channels = 0;  // As stored: an index is one.
  bool interlaced = false;
  Bytes palette;
  Bytes transparency;
  // The IDAT chunks. Theirs are the only CRCs not yet checked: that is cheapest as they are read.
  std::vector<PngChunk> data;
  std::size_t data_bytes = 0;
};

Status CheckCrc(const PngChunk& chunk) {
  // The data follows the type in the file.
  if (libdeflate_crc32(0, chunk.type.data(), 4 + chunk.data.size()) == chunk.crc) return {};
  return Corrupt("PNG", "its " + Printable(chunk.type) + " chunk fails its CRC");
}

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
  if (colour_type == PngColourType::kGray) return 1;
  if (colour_type == PngColourType::kIndexed) return depth <= 8 ? 1 : 0;
  if (depth < 8) return 0;
  if (colour_type == PngColourType::kGrayAlpha) return 2;
  return colour_type == PngColourType::kRgb ? 3 : colour_type == PngColourType::kRgba ? 4 : 0;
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
      if (chunk->type == "IHDR") return Corrupt("PNG", "it has two headers");
      return Unsupported("a PNG with a " + Printable(chunk->type) + " chunk",
                         "save it as plain PNG");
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

Result<Pixels> ReadPngInPlace(std::span<std::uint8_t> file, const ReadOptions& options) {
  return Decode(file, file.data(), options);
}

}  // namespace tsbm::detail
