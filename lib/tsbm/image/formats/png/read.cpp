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

void CheckCrc(const PngChunk& chunk) {
  // The data follows the type in the file.
  if (libdeflate_crc32(0, chunk.type.data(), 4 + chunk.data.size()) == chunk.crc) return;
  throw Corrupt("PNG", "its " + Printable(chunk.type) + " chunk fails its CRC");
}

PngChunk NextChunk(Cursor& file) {
  const auto length = file.Big<std::uint32_t>();
  const PngChunk chunk{AsText(file.Take(4)), file.Take(length), file.Big<std::uint32_t>()};
  if (file.Overran()) throw Truncated("PNG");
  if (chunk.type != "IDAT") CheckCrc(chunk);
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

PngChunks ReadHeader(const PngChunk& chunk) {
  if (chunk.type == "CgBI") {
    throw Unsupported("a PNG that Xcode has rewritten for iOS", "use the original");
  }
  if (chunk.type != "IHDR" || chunk.data.size() != 13) throw Corrupt("PNG", "it has no header");
  Cursor header(chunk.data);
  const auto width = header.Big<std::uint32_t>();
  const auto height = header.Big<std::uint32_t>();
  PngChunks png{.size = CheckSize("PNG", width, height), .depth = header.Byte()};
  const int colour_type = header.Byte();
  png.colour_type = static_cast<PngColourType>(colour_type);
  png.channels = ChannelsOf(png.colour_type, png.depth);
  if (png.channels == 0) {
    throw Corrupt("PNG", "there is no colour type " + std::to_string(colour_type) + " of depth " +
                             std::to_string(png.depth));
  }
  const auto compression_and_filter = header.Big<std::uint16_t>();
  const int interlace = header.Byte();
  if (compression_and_filter != 0 || interlace > 1) {
    throw Corrupt("PNG", "its compression, filter or interlace method is unknown");
  }
  png.interlaced = interlace == 1;
  return png;
}

bool IsCritical(const PngChunk& chunk) { return (chunk.type[0] & 0x20) == 0; }

PngChunks ReadPngChunks(Bytes bytes) {
  Cursor file(bytes);
  if (AsText(file.Take(kPngSignature.size())) != kPngSignature) {
    throw file.Overran() ? Truncated("PNG")
                         : Corrupt("PNG", "its signature is damaged, as by a transfer as text");
  }
  PngChunks png = ReadHeader(NextChunk(file));
  for (PngChunk chunk; (chunk = NextChunk(file)).type != "IEND";) {
    if (chunk.type == "IDAT") {
      png.data.push_back(chunk);
      png.data_bytes += chunk.data.size();
    } else if (chunk.type == "PLTE") {
      png.palette = chunk.data;
    } else if (chunk.type == "tRNS") {
      png.transparency = chunk.data;
    } else if (IsCritical(chunk)) {
      if (chunk.type == "IHDR") throw Corrupt("PNG", "it has two headers");
      throw Unsupported("a PNG with a " + Printable(chunk.type) + " chunk", "save it as plain PNG");
    }
  }
  if (png.data_bytes == 0) throw Corrupt("PNG", "it has no image data");
  if (png.colour_type == PngColourType::kIndexed &&
      (png.palette.empty() || png.palette.size() % 3 != 0 || png.palette.size() > 3 * 256)) {
    throw Corrupt("PNG", "its palette is missing or malformed");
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
ByteBuffer InflateRows(const PngChunks& png, std::uint8_t* room = nullptr) {
  const bool split = png.data.size() > 1;
  ByteBuffer copy(split && room == nullptr ? png.data_bytes : 0);
  if (room == nullptr) room = copy.data();
  std::size_t joined = 0;
  for (const PngChunk& chunk : png.data) {
    CheckCrc(chunk);
    if (split) std::memmove(room + joined, chunk.data.data(), chunk.data.size());
    joined += chunk.data.size();
  }
  ByteBuffer rows(InflatedBytes(png));
  Inflate("PNG", split ? Bytes(room, joined) : png.data[0].data, {rows.data(), rows.size()},
          rows.size());
  return rows;
}

// Leaves the pass's samples at the start of its stored bytes.
void UnfilterPass(const PngChunks& png, const Pass& pass, std::uint8_t* stored) {
  const int pixel_bytes = png.channels * png.depth / 8;
  const FilteredRows image{.data = stored,
                           .row_bytes = pass.width * pixel_bytes,
                           .rows = pass.height,
                           .pixel_bytes = pixel_bytes,
                           .sample_bytes = png.depth / 8};
  for (std::size_t row = 0; row < pass.height; ++row) {
    if (stored[row * (image.row_bytes + 1)] > kFilterPaeth)
      throw Corrupt("PNG", "a row has an unknown filter");
  }
  std::vector<std::uint8_t> scratch(UnfilterScratchBytes(image));
  TSBM_BEST_TWIN(Unfilter)(image, scratch.data());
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

Pixels DecodeCommon(const PngChunks& png, std::uint8_t* room) {
  ByteBuffer rows = InflateRows(png, room);
  Pixels woven = png.interlaced ? Pixels(png.size, png.channels, TypeOf(png)) : Pixels();
  std::uint8_t* stored = rows.data();
  for (const Pass& pass : PassesOf(png)) {
    UnfilterPass(png, pass, stored);
    if (png.interlaced) Scatter(stored, pass, woven);
    stored += pass.StoredBytes(png);
  }
  if (png.interlaced) return woven;
  return Pixels(png.size, png.channels, TypeOf(png), std::move(rows));
}

// A chunk where it lies in the file, from its length to its CRC.
Bytes WholeChunk(Bytes data) { return {data.data() - 8, data.size() + 12}; }

Pixels DecodeTheRest(Bytes file, const PngChunks& png) {
  // stb_image counts samples and bytes in an int.
  if (png.size.Area() * png.channels > 1U << 30 ||
      png.size.Area() * (png.channels + HasColourKey(png)) * SampleBytes(TypeOf(png)) >= 1U << 31) {
    throw Unsupported("so large a PNG with a colour key", "save it with an alpha channel");
  }
  InflateRows(png);  // Only to check the length and the checksums.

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
  Pixels pixels = DecodeWithStb("PNG", pieces, TypeOf(png));
  if (indexed) {
    // A gray of few bits has been widened by repeating them.
    for (std::uint8_t& gray : pixels.Bytes()) gray >>= 8 - png.depth;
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
Pixels Decode(Bytes file, std::uint8_t* writable, const ReadOptions& options) {
  const PngChunks png = ReadPngChunks(file);
  if (InflatedBytes(png) > png.data_bytes * kMaxDeflateRatio) throw Truncated("PNG");

  const bool common = png.depth >= 8 && !HasColourKey(png);
  const bool indexed = png.colour_type == PngColourType::kIndexed;
  const std::size_t stored = png.size.Area() * png.channels * SampleBytes(TypeOf(png));
  Announce(options, png.size,
           png.data_bytes + stored * ((common ? 1 + png.interlaced : 3) + (indexed ? 4 : 0)));

  const std::vector<Colour> palette = PaletteOf(png);
  std::uint8_t* room = writable ? writable + (png.data[0].data.data() - file.data()) : nullptr;
  Pixels pixels = common ? DecodeCommon(png, room) : DecodeTheRest(file, png);
  if (indexed) return ApplyPalette("PNG", pixels, palette);
  return pixels;
}

}  // namespace

Pixels ReadPng(Bytes file, const ReadOptions& options) { return Decode(file, nullptr, options); }

Pixels ReadPngInPlace(std::span<std::uint8_t> file, const ReadOptions& options) {
  return Decode(file, file.data(), options);
}

}  // namespace tsbm::detail
