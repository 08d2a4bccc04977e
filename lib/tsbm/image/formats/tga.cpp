// stb_image unpacks the rows, under a header rewritten to say only what it gets right. Palettes,
// 16-bit pixels, right-to-left rows and the meaning of alpha are settled here.

#include <array>
#include <utility>
#include <vector>

#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"
#include "tsbm/image/detail/stb.h"

namespace tsbm::detail {
namespace {

constexpr std::size_t kHeaderBytes = 18;
constexpr std::size_t kFooterBytes = 26;

// Image types. kRunLength is added to any of the others.
constexpr int kTypeIndexed = 1;
constexpr std::uint8_t kTypeTrueColour = 2;
constexpr std::uint8_t kTypeGray = 3;
constexpr int kRunLength = 8;

// Fields of the image descriptor.
constexpr int kAlphaBits = 0x0f;
constexpr int kFromRight = 0x10;
constexpr int kFromTop = 0x20;
constexpr int kInterleaved = 0xc0;

struct TgaHeader {
  Cursor file;  // The fields are read from it in this order, which leaves it after the header.
  int id_bytes = file.Byte();
  int has_palette = file.Byte();
  int type = file.Byte();
  int first_index = file.Little<std::uint16_t>();
  int palette_size = file.Little<std::uint16_t>();
  int palette_bits = file.Byte();
  std::uint32_t screen_position = file.Little<std::uint32_t>();
  int width = file.Little<std::uint16_t>();
  int height = file.Little<std::uint16_t>();
  int bits = file.Byte();
  int descriptor = file.Byte();

  int Kind() const { return type & ~kRunLength; }
  std::size_t PixelBytes() const { return UnitsToHold(bits, 8); }
  bool IsValid() const {
    const auto is_colour = [](int n) { return n == 15 || n == 16 || n == 24 || n == 32; };
    if (has_palette > 1) return false;
    if (Kind() != kTypeIndexed) {
      return (Kind() == kTypeTrueColour || Kind() == kTypeGray) && (bits == 8 || is_colour(bits));
    }
    return has_palette == 1 && (palette_bits == 8 || is_colour(palette_bits)) &&
           (bits == 8 || bits == 16);
  }

  // Huffman codes, or several pixels to a byte.
  bool IsExotic() const {
    const bool packed = (Kind() == kTypeGray || Kind() == kTypeIndexed) && bits > 0 && bits < 8;
    return has_palette <= 1 && (packed || type == 32 || type == 33);
  }
};

// What a file says of its alpha.
enum class Alpha {
  kDeclared,
  kPremultiplied,
  kUnstated,  // The header counts no alpha bits, but some writers never do.
  kDenied,    // The extension area says that those bits mean nothing.
};

Alpha FindAlpha(Bytes file, const TgaHeader& header) {
  constexpr std::size_t kAlphaTypeAt = 494;
  constexpr int kStraightAlpha = 3;
  const std::uint64_t extension =
      HasTgaFooter(file) ? LoadLittle<std::uint32_t>(file.last(kFooterBytes).data()) : 0;
  if (extension != 0 && extension + kAlphaTypeAt < file.size()) {
    if (file[extension + kAlphaTypeAt] == kStraightAlpha + 1) return Alpha::kPremultiplied;
    return file[extension + kAlphaTypeAt] >= kStraightAlpha ? Alpha::kDeclared : Alpha::kDenied;
  }
  return (header.descriptor & kAlphaBits) != 0 ? Alpha::kDeclared : Alpha::kUnstated;
}

void CheckRows(Cursor rows, const TgaHeader& header, std::size_t pixels) {
  if ((header.type & kRunLength) == 0) {
    rows.Skip(pixels * header.PixelBytes());
  } else {
    while (pixels > 0 && !rows.Overran()) {
      const int packet = rows.Byte();
      const std::size_t count = (packet & 0x7f) + 1;
      if (count > pixels) throw Corrupt("TGA", "a run passes the end of the picture");
      rows.Skip((packet < 0x80 ? count : 1) * header.PixelBytes());
      pixels -= count;
    }
  }
  if (rows.Overran()) throw Truncated("TGA");
}

// Pixels of two bytes come back as two channels, untouched.
Pixels Unpack(Bytes rows, const TgaHeader& header) {
  std::array<std::uint8_t, kHeaderBytes> plain{};
  plain[2] = header.PixelBytes() <= 2 ? kTypeGray : kTypeTrueColour;
  plain[2] |= static_cast<std::uint8_t>(header.type & kRunLength);
  StoreLittle(&plain[12], static_cast<std::uint16_t>(header.width));
  StoreLittle(&plain[14], static_cast<std::uint16_t>(header.height));
  plain[16] = static_cast<std::uint8_t>(8 * header.PixelBytes());
  plain[17] = header.descriptor & kFromTop;
  return DecodeWithStb("TGA", {plain, rows});
}

Colour FiveBitColour(unsigned packed, bool has_alpha) {
  const auto field = [&](int shift) { return Rescaled<std::uint8_t>(packed >> shift & 31, 31); };
  return Colour8(field(10), field(5), field(0), has_alpha && packed < 0x8000 ? 0 : 255);
}

std::vector<Colour> ReadPalette(Bytes entries, int bits, bool has_alpha) {
  std::vector<Colour> palette;
  for (Cursor cursor(entries); !cursor.AtEnd();) {
    if (bits == 8) {  // Netpbm writes a gray picture's palette so.
      const unsigned gray = cursor.Byte();
      palette.push_back(Colour8(gray, gray, gray, 255));
    } else if (bits <= 16) {
      palette.push_back(FiveBitColour(cursor.Little<std::uint16_t>(), bits == 16 && has_alpha));
    } else {
      const Bytes bgra = cursor.Take(bits / 8);
      palette.push_back(Colour8(bgra[2], bgra[1], bgra[0], bits == 32 ? bgra[3] : 255));
    }
  }
  return palette;
}

// Unstated alpha is padding if it is all zero. Denied alpha is, unless the colour is flat and so
// cannot be the picture.
bool FourthByteIsPadding(Bytes rgba, Alpha alpha) {
  for (std::size_t at = 0; at < rgba.size(); at += 4) {
    if (alpha == Alpha::kUnstated && rgba[at + 3] != 0) return false;
    if (alpha == Alpha::kDenied && !std::equal(&rgba[at], &rgba[at + 3], rgba.data())) return true;
  }
  return alpha == Alpha::kUnstated;
}

Pixels Interpret(Pixels stored, const TgaHeader& header, Bytes palette, Alpha alpha) {
  const bool gray = header.Kind() == kTypeGray;
  const bool has_alpha = alpha == Alpha::kDeclared || alpha == Alpha::kPremultiplied;
  if (header.bits == 32 && !has_alpha && FourthByteIsPadding(stored.Bytes(), alpha)) {
    return DropAlpha(stored);
  }
  if (header.PixelBytes() == 2 && !(gray && (has_alpha || (header.descriptor & kAlphaBits) != 0))) {
    stored = CopyPixels(stored.Bytes(), stored.Dimensions(), 1, SampleType::kU16, false);
  }
  if (header.Kind() == kTypeIndexed) {
    return ApplyPalette("TGA", stored, ReadPalette(palette, header.palette_bits, has_alpha),
                        header.first_index);
  }
  if (gray || header.PixelBytes() != 2) return stored;
  std::vector<Colour> every_colour(1 << 16);
  for (unsigned packed = 0; packed < every_colour.size(); ++packed) {
    every_colour[packed] = FiveBitColour(packed, header.bits == 16 && has_alpha);
  }
  return ApplyPalette("TGA", stored, every_colour);
}

}  // namespace

bool HasTgaFooter(Bytes file) {
  return file.size() >= kHeaderBytes + kFooterBytes &&
         AsText(file).ends_with(std::string_view("TRUEVISION-XFILE.\0", 18));
}

bool HasTgaHeader(Bytes file) {
  const TgaHeader header{Cursor(file)};
  return (header.IsValid() || header.IsExotic()) && header.width > 0 && header.height > 0;
}

Pixels ReadTga(Bytes file, const ReadOptions& options) {
  const TgaHeader header{Cursor(file.first(file.size() - (HasTgaFooter(file) ? kFooterBytes : 0)))};
  Cursor cursor = header.file;
  if (cursor.Overran()) throw Truncated("TGA");
  if (header.IsExotic())
    throw Unsupported("a TGA of under 8 bits, or with Huffman codes", "save it as PNG");
  if (!header.IsValid()) throw Corrupt("TGA", "its header names no known kind of picture");
  if ((header.descriptor & kInterleaved) != 0) {
    throw Unsupported("a TGA with interleaved rows", "save it again without interleaving");
  }
  const Size size = CheckSize("TGA", header.width, header.height);
  cursor.Skip(header.id_bytes);
  const Bytes palette =
      cursor.Take(UnitsToHold(header.palette_bits, 8) * header.palette_size * header.has_palette);
  CheckRows(cursor, header, size.Area());

  const bool as_stored = header.Kind() == kTypeGray || header.bits == 24;
  Announce(options, size, size.Area() * (header.PixelBytes() + (as_stored ? 0 : 4)));
  const Alpha alpha = FindAlpha(file, header);
  Pixels pixels = Interpret(Unpack(cursor.Rest(), header), header, palette, alpha);
  if ((header.descriptor & kFromRight) != 0) pixels = Upright(std::move(pixels), kRightToLeft);
  pixels.Meaning().premultiplied = alpha == Alpha::kPremultiplied;
  return pixels;
}

}  // namespace tsbm::detail
