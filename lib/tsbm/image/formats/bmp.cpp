// stb_image reads plain 24- and 32-bit rows, under a header rewritten to say only that. It refuses
// runs, and misreads some palettes and bit fields, so those are unpacked here.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <vector>

#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"
#include "tsbm/image/detail/stb.h"

namespace tsbm::detail {
namespace {

constexpr std::uint32_t kFileHeaderBytes = 14;
// The sizes of the second header, which tell its versions apart.
constexpr std::uint32_t kCoreHeader = 12;
constexpr std::uint32_t kInfoHeader = 40;
constexpr std::uint32_t kAlphaHeader = 56;
constexpr std::uint32_t kOs2Header = 64;
constexpr std::array<std::uint32_t, 8> kHeaderSizes{12, 16, 40, 52, 56, 64, 108, 124};

enum Compression : std::uint32_t { kNone, kRuns8, kRuns4, kFields, kAlphaFields = 6 };

struct Bitmap {
  Size size;
  bool top_down = false;
  int bits = 0;
  std::uint32_t compression = kNone;
  std::array<std::uint32_t, 4> masks{0x7c00, 0x03e0, 0x001f, 0};  // Red, green, blue and alpha.
  std::vector<Colour> palette;
  Bytes rows;

  bool HasRuns() const { return compression == kRuns8 || compression == kRuns4; }
  bool HasMasks() const { return compression == kFields || compression == kAlphaFields; }
  std::size_t Pitch() const { return 4 * UnitsToHold(bits * size.width, 32); }
  // From a row of the file to a row of the picture, or back.
  std::size_t Flip(std::size_t row) const { return top_down ? row : size.height - 1 - row; }
  const std::uint8_t* Row(int y) const { return &rows[Flip(y) * Pitch()]; }

  bool IsKnownKind() const {
    if (HasRuns()) return bits == (compression == kRuns8 ? 8 : 4);
    if (HasMasks()) return bits == 16 || bits == 24 || bits == 32;
    return compression == kNone && bits <= 32 && (std::has_single_bit(0U + bits) || bits == 24);
  }
};

Bitmap ReadHeaders(Bytes bytes) {
  Cursor file(bytes, kFileHeaderBytes - 4);
  const auto rows_at = file.Little<std::uint32_t>();
  const auto header_bytes = file.Little<std::uint32_t>();
  const bool core = header_bytes == kCoreHeader;
  const auto extent = [&]() -> std::int64_t {
    return core ? file.Little<std::uint16_t>() : static_cast<int>(file.Little<std::uint32_t>());
  };
  const std::int64_t width = extent();
  const std::int64_t height = extent();
  file.Skip(2);
  Bitmap bitmap{.top_down = height < 0, .bits = file.Little<std::uint16_t>()};
  std::uint32_t colours = 0;
  if (header_bytes >= kInfoHeader) {
    bitmap.compression = file.Little<std::uint32_t>();
    file.Skip(12);
    colours = file.Little<std::uint32_t>();
    file.Skip(4);
  }
  if (bitmap.HasMasks()) {
    const bool has_alpha = bitmap.compression == kAlphaFields || header_bytes >= kAlphaHeader;
    for (int c = 0; c < (has_alpha ? 4 : 3); ++c) bitmap.masks[c] = file.Little<std::uint32_t>();
  }
  if (file.Overran() || rows_at > bytes.size()) throw Truncated("BMP");
  if (rows_at < kFileHeaderBytes + header_bytes) throw Corrupt("BMP", "its rows start too early");
  if (!bitmap.IsKnownKind() || (header_bytes == kOs2Header && bitmap.HasMasks())) {
    throw Unsupported("a BMP of " + std::to_string(bitmap.bits) + " bits with compression " +
                          std::to_string(bitmap.compression),
                      "save it as PNG");
  }
  bitmap.size = CheckSize("BMP", width, std::abs(height));
  bitmap.rows = bytes.subspan(rows_at);

  if (bitmap.bits <= 8) {
    if (colours == 0 || colours > 1U << bitmap.bits) colours = 1U << bitmap.bits;
    Cursor palette(bytes.first(rows_at), kFileHeaderBytes + header_bytes);
    while (bitmap.palette.size() < colours) {
      const Bytes bgr = palette.Take(core ? 3 : 4);
      if (bgr.empty()) break;
      bitmap.palette.push_back(Colour8(bgr[2], bgr[1], bgr[0]));
    }
  }
  return bitmap;
}

// Pixels that the runs pass over keep index 0.
Pixels ExpandRuns(const Bitmap& bitmap) {
  enum Escape { kEndOfRow, kEndOfPicture, kMove };
  const int width = bitmap.size.width;
  const int height = bitmap.size.height;
  Pixels indices(bitmap.size, 1, SampleType::kU8);
  // Rows are cleared only as they are reached, so that a lying header costs little.
  std::int64_t cleared = 0;
  const auto row = [&](std::int64_t y) {
    const auto start = [&](std::int64_t i) { return &indices.Bytes()[bitmap.Flip(i) * width]; };
    for (; cleared <= y; ++cleared) std::fill_n(start(cleared), width, 0);
    return start(y);
  };
  std::int64_t x = 0;
  std::int64_t y = 0;
  const auto put = [&](unsigned index) {
    if (x < width) row(y)[x] = static_cast<std::uint8_t>(index);
    ++x;
  };
  for (Cursor runs(bitmap.rows);;) {
    const int count = runs.Byte();
    const std::uint8_t value = runs.Byte();
    if (runs.Overran()) throw Truncated("BMP");
    if (count == 0 && value == kEndOfPicture) break;
    if (count == 0 && value == kEndOfRow) {
      x = 0;
      ++y;
    } else if (count == 0 && value == kMove) {
      x += runs.Byte();
      y += runs.Byte();
    } else if (y >= height || x + (count != 0 ? count : value) > width + 7) {
      // Some writers encode a row's padding too.
      throw Corrupt("BMP", "a run passes the edge of the picture");
    } else if (count != 0) {
      for (int i = 0; i < count; ++i) put(PackedSample(&value, i % (8 / bitmap.bits), bitmap.bits));
    } else {
      const Bytes literal = runs.Take(2 * UnitsToHold(value * bitmap.bits, 16));
      if (runs.Overran()) throw Truncated("BMP");
      for (int i = 0; i < value; ++i) put(PackedSample(literal.data(), i, bitmap.bits));
    }
  }
  row(height - 1);
  return indices;
}

Pixels UnpackIndices(const Bitmap& bitmap) {
  Pixels indices(bitmap.size, 1, SampleType::kU8);
  std::uint8_t* out = indices.Bytes().data();
  for (int y = 0; y < bitmap.size.height; ++y) {
    const std::uint8_t* row = bitmap.Row(y);
    for (int x = 0; x < bitmap.size.width; ++x) {
      *out++ = static_cast<std::uint8_t>(PackedSample(row, x, bitmap.bits));
    }
  }
  return indices;
}

template <typename Sample>
Pixels UnpackFields(const Bitmap& bitmap) {
  const int channels = bitmap.masks[3] != 0 ? 4 : 3;
  Pixels pixels(bitmap.size, channels, static_cast<SampleType>(sizeof(Sample)));
  Sample* out = pixels.Samples<Sample>().data();
  for (int y = 0; y < bitmap.size.height; ++y) {
    const std::uint8_t* in = bitmap.Row(y);
    for (int x = 0; x < bitmap.size.width; ++x) {
      std::uint32_t packed = 0;
      for (int shift = 0; shift < bitmap.bits; shift += 8) packed |= std::uint32_t{*in++} << shift;
      for (const std::uint32_t mask : std::span(bitmap.masks).first(channels)) {
        *out++ = mask == 0 ? Sample{0} : Rescaled<Sample>(packed & mask, mask);
      }
    }
  }
  return pixels;
}

// stb_image takes a fourth byte as alpha unless it is zero throughout, as most programs do.
Pixels ReadPlainRows(const Bitmap& bitmap) {
  std::array<std::uint8_t, kFileHeaderBytes + kInfoHeader> plain{'B', 'M'};
  plain[10] = plain.size();
  plain[14] = kInfoHeader;
  StoreLittle<std::uint32_t>(&plain[18], bitmap.size.width);
  StoreLittle<std::uint32_t>(&plain[22], bitmap.size.height * (bitmap.top_down ? -1 : 1));
  plain[26] = 1;
  plain[28] = static_cast<std::uint8_t>(bitmap.bits);
  return DecodeWithStb("BMP", {plain, bitmap.rows});
}

bool CouldHold(const Bitmap& bitmap) {
  if (!bitmap.HasRuns()) return bitmap.Pitch() * bitmap.size.height <= bitmap.rows.size();
  // Two bytes make at most 255 pixels. Moves could pass over more, but not in a large picture.
  return bitmap.size.Area() <= std::max<std::size_t>(1024 * 1024, 128 * bitmap.rows.size());
}

}  // namespace

bool IsBmp(Bytes file) {
  const auto header_bytes = Cursor(file, kFileHeaderBytes).Little<std::uint32_t>();
  return AsText(file).starts_with("BM") && std::ranges::count(kHeaderSizes, header_bytes) != 0;
}

Pixels ReadBmp(Bytes file, const ReadOptions& options) {
  const Bitmap bitmap = ReadHeaders(file);
  if (!CouldHold(bitmap)) {
    const bool ends = bitmap.HasRuns() && AsText(file).ends_with(std::string_view("\0\1", 2));
    throw ends ? Unsupported("a BMP whose runs leave out most of it", "save it as PNG")
               : Truncated("BMP");
  }
  const bool deep =
      std::ranges::any_of(bitmap.masks, [](std::uint32_t mask) { return std::popcount(mask) > 8; });
  Announce(options, bitmap.size, bitmap.size.Area() * (deep ? 8 : 4));

  if (bitmap.bits <= 8) {
    const Pixels indices = bitmap.HasRuns() ? ExpandRuns(bitmap) : UnpackIndices(bitmap);
    return ApplyPalette("BMP", indices, bitmap.palette);
  }
  if (bitmap.bits >= 24 && !bitmap.HasMasks()) return ReadPlainRows(bitmap);
  if (std::ranges::max(bitmap.masks) == 0) throw Corrupt("BMP", "its bit fields are empty");
  return deep ? UnpackFields<std::uint16_t>(bitmap) : UnpackFields<std::uint8_t>(bitmap);
}

}  // namespace tsbm::detail
