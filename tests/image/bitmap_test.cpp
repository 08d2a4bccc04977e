// TGA, BMP and Netpbm.

#include "image/checks.h"

namespace tsbm::test {
namespace {

const ReadOptions kTgaName{.name = "brush.TGA"};
constexpr int kTop = 0x20;

FileBuilder Tga(int type, Size size, int bits, int descriptor) {
  return FileBuilder()
      .Bytes({2, 0, type})
      .Zeros(9)
      .Little(2, {size.width, size.height})
      .Bytes({bits, descriptor})
      .Text("id");
}

// Two colours, numbered 5 and 6.
FileBuilder IndexedTga(int bits) {
  return FileBuilder()
      .Bytes({0, 1, 1})
      .Little(2, {5, 2})
      .Bytes({24})
      .Little(2, {0, 0, 2, 1})
      .Bytes({bits, 0, 3, 2, 1, 6, 5, 4});
}

Blob WithAlphaType(const Blob& tga, int alpha_type) {
  return FileBuilder()
      .Add(tga)
      .Little(2, {495})
      .Zeros(492)
      .Bytes({alpha_type})
      .Little(4, {std::ssize(tga), 0})
      .Text("TRUEVISION-XFILE.")
      .Zeros(1);
}

TEST_CASE("TGA: all four origins") {
  const auto read = [](int origin) {
    return Read(Tga(3, {2, 2}, 8, origin).Bytes({1, 2, 3, 4}), kTgaName);
  };
  CHECK(read(0x00) == "u8 3 4 / 1 2");
  CHECK(read(0x10) == "u8 4 3 / 2 1");
  CHECK(read(0x20) == "u8 1 2 / 3 4");
  CHECK(read(0x30) == "u8 2 1 / 4 3");
}

TEST_CASE("TGA: runs, palettes and 16-bit pixels") {
  CHECK(Read(Tga(11, {2, 2}, 8, kTop).Bytes({0x82, 7, 0, 9}), kTgaName) == "u8 7 7 / 7 9");
  CHECK(RefusalSays(Tga(11, {2, 2}, 8, kTop).Bytes({0x84, 7}), "run", kTgaName));
  CHECK(Read(IndexedTga(8).Bytes({6, 5}), kTgaName) == "u8 4,5,6 1,2,3");
  CHECK(Read(IndexedTga(16).Little(2, {6, 5}), kTgaName) == "u8 4,5,6 1,2,3");
  Blob gray_palette = Tga(1, {2, 1}, 8, 0).Bytes({7, 9, 1, 0});
  gray_palette[1] = 1, gray_palette[5] = 2, gray_palette[7] = 8;
  CHECK(Read(gray_palette, kTgaName) == "u8 9 7");
  CHECK(RefusalSays(IndexedTga(8).Bytes({4, 5}), "palette", kTgaName));
  CHECK(RefusalSays(IndexedTga(8).Bytes({7, 5}), "palette", kTgaName));
  CHECK(Read(Tga(2, {1, 1}, 16, 0).Little(2, {0x7c60}), kTgaName) == "u8 255,25,0");
  CHECK(Read(Tga(2, {2, 1}, 16, 1).Little(2, {0x8000, 31}), kTgaName) == "u8 0,0,0,255 0,0,255,0");
  CHECK(Read(Tga(3, {1, 1}, 16, 8).Bytes({1, 2}), kTgaName) == "u8 1,2");
  CHECK(Read(Tga(3, {1, 1}, 16, 0).Bytes({1, 2}), kTgaName) == "u16 513");
}

TEST_CASE("TGA: when a fourth byte is alpha") {
  const Blob varied = Tga(2, {2, 1}, 32, 0).Bytes({3, 2, 1, 9, 6, 5, 4, 0});
  const Blob flat = Tga(2, {2, 1}, 32, 0).Bytes({1, 1, 1, 9, 1, 1, 1, 0});
  CHECK(Read(varied, kTgaName) == "u8 1,2,3,9 4,5,6,0");
  CHECK(Read(Tga(2, {1, 1}, 32, 0).Bytes({3, 2, 1, 0}), kTgaName) == "u8 1,2,3");
  CHECK(Read(Tga(2, {1, 1}, 32, 8).Bytes({3, 2, 1, 0}), kTgaName) == "u8 1,2,3,0");
  CHECK(Read(WithAlphaType(varied, 3), kTgaName) == "u8 1,2,3,9 4,5,6,0");
  CHECK(ReadImage(WithAlphaType(varied, 4))->pixels.Meaning().premultiplied);
  CHECK(Read(WithAlphaType(varied, 0), kTgaName) == "u8 1,2,3 4,5,6");
  CHECK(Read(WithAlphaType(flat, 0), kTgaName) == "u8 1,1,1,9 1,1,1,0");
}

TEST_CASE("TGA: it is known by its name, its footer, or having no name") {
  const Blob file = Tga(3, {1, 1}, 8, 0).Bytes({7});
  CHECK(Read(file, {.name = "a.png"}) == "unknown-format");
  CHECK(Read(file, {.name = "-"}) == "u8 7");
  CHECK(Read(WithAlphaType(file, 0), {.name = "a.png"}) == "u8 7");
}

TEST_CASE("TGA: truncations and lying headers are refused") {
  CheckTruncations(Tga(2, {2, 2}, 24, 0).Zeros(12), kTgaName);
  CheckTruncations(Tga(11, {2, 2}, 8, 0).Bytes({0x81, 7, 1, 8, 9}), kTgaName);
  CheckTruncations(IndexedTga(8).Bytes({6, 5}), kTgaName);
  CHECK(Read(Tga(3, {8, 1}, 1, 0).Zeros(1), kTgaName) == "unsupported-format");
  CHECK(EarlyRefusal(Tga(2, {32768, 32768}, 24, 0), kTgaName) == "past-limit");
  CHECK(EarlyRefusal(Tga(2, {16384, 16384}, 24, 0), kTgaName) == "corrupt-image");
  CHECK(EarlyRefusal(Tga(10, {16384, 16384}, 24, 0).Zeros(99), kTgaName) == "corrupt-image");
}

struct BmpHeader {
  Size size;
  int bits;
  int compression = 0;
  int bytes = 40;
};

// `tables` follow the first 40 bytes of the header: the rest of it, masks, a palette or a gap.
FileBuilder Bmp(const BmpHeader& header, const Blob& tables = {}) {
  return FileBuilder()
      .Text("BM")
      .Little(4, {0, 0, 54 + std::ssize(tables)})
      .Little(4, {header.bytes, header.size.width, header.size.height})
      .Little(2, {1, header.bits})
      .Little(4, {header.compression, 0, 0, 0, 0, 0})
      .Add(tables);
}

const Blob kGrays = FileBuilder().Little(4, {0x000000, 0x0a0a0a, 0x141414});

TEST_CASE("BMP: rows either way up, after a gap, and with a fourth byte") {
  const Blob rows = {3, 2, 1, 0, 6, 5, 4, 0};
  CHECK(Read(Bmp({{1, 2}, 24}).Add(rows)) == "u8 4,5,6 / 1,2,3");
  CHECK(Read(Bmp({{1, -2}, 24}, Blob(6)).Add(rows)) == "u8 1,2,3 / 4,5,6");
  CHECK(Read(Bmp({{2, 1}, 32}).Add(rows)) == "u8 1,2,3,255 4,5,6,255");
  CHECK(Read(Bmp({{1, 1}, 32}).Bytes({3, 2, 1, 9})) == "u8 1,2,3,9");
}

TEST_CASE("BMP: bit fields, in or after the header") {
  CHECK(Read(Bmp({{1, 1}, 16}).Little(4, {0x7c60})) == "u8 255,25,0");
  const Blob masks565 = FileBuilder().Little(4, {0xf800, 0x07e0, 0x001f});
  CHECK(Read(Bmp({{1, 1}, 16, 3}, masks565).Little(4, {0x0420})) == "u8 0,134,0");
  const Blob rgba = FileBuilder().Little(4, {0xff000000, 0xff0000, 0xff00, 0xff});
  CHECK(Read(Bmp({{1, 1}, 32, 3, 56}, rgba).Little(4, {0x01020304})) == "u8 1,2,3,4");
  const Blob deep = FileBuilder().Little(4, {0x3ff00000, 0xffc00, 0x3ff});
  CHECK(Read(Bmp({{1, 1}, 32, 3}, deep).Little(4, {0x3ff00001})) == "u16 65535,0,64");
}

TEST_CASE("BMP: palettes and runs") {
  CHECK(Read(Bmp({{3, 1}, 1}, kGrays).Bytes({0xa0, 0, 0, 0})) == "u8 10 0 10");
  CHECK(Read(Bmp({{2, 1}, 4}, kGrays).Bytes({0x21, 0, 0, 0})) == "u8 20 10");
  CHECK(RefusalSays(Bmp({{1, 1}, 8}, kGrays).Bytes({3, 0, 0, 0}), "palette"));
  CHECK(Read(Bmp({{3, 2}, 8, 1}, kGrays).Bytes({0, 3, 2, 1, 2, 0, 0, 0, 0, 2, 1, 0, 2, 1, 0, 1})) ==
        "u8 0 10 10 / 20 10 20");
  CHECK(Read(Bmp({{3, 1}, 4, 2}, kGrays).Bytes({3, 0x12, 0, 1})) == "u8 10 20 10");
  CHECK(RefusalSays(Bmp({{3, 1}, 8, 1}, kGrays).Bytes({200, 1, 0, 1}), "run"));
  const Blob os2 = FileBuilder()
                       .Text("BM")
                       .Little(4, {0, 0, 32, 12})
                       .Little(2, {2, 1, 1, 1})
                       .Bytes({3, 2, 1, 6, 5, 4, 0x80, 0, 0, 0});
  CHECK(Read(os2) == "u8 4,5,6 1,2,3");
}

TEST_CASE("BMP: truncations and lying headers are refused") {
  CheckTruncations(Bmp({{2, 2}, 24}).Zeros(16));
  CheckTruncations(Bmp({{2, 2}, 8}, kGrays).Zeros(8));
  CheckTruncations(Bmp({{3, 2}, 8, 1}, kGrays).Bytes({0, 3, 2, 1, 2, 0, 0, 0, 3, 1, 0, 1}));
  CHECK(EarlyRefusal(Bmp({{16384, 16384}, 24}).Zeros(99)) == "corrupt-image");
  CHECK(EarlyRefusal(Bmp({{16384, 16384}, 8, 1}, kGrays).Bytes({0, 1})) == "unsupported-format");
  CHECK(Read(Bmp({{1, 3}, 8, 1}, kGrays).Bytes({1, 2, 0, 1})) == "u8 0 / 0 / 20");
  CHECK(EarlyRefusal(Bmp({{1, -2147483647 - 1}, 24})) == "past-limit");
  CHECK(EarlyRefusal(Bmp({{1, 1}, 0, 5})) == "unsupported-format");
}

FileBuilder Pnm(std::string_view text) { return FileBuilder().Text(text); }

TEST_CASE("Netpbm: 16 bits are big-endian, every channel is kept, and maxval is white") {
  CHECK(Read(Pnm("P5 1 1 65535\n").Bytes({1, 2})) == "u16 258");
  CHECK(Read(Pnm("P6 1 1 65535\n").Big(2, {1, 2, 3})) == "u16 1,2,3");
  CHECK(Read(Pnm("P5 3 1 100\n").Bytes({0, 50, 100})) == "u8 0 128 255");
  CHECK(Read(Pnm("P5 2 1 1023\n").Big(2, {1, 1023})) == "u16 64 65535");
  CHECK(RefusalSays(Pnm("P5 1 1 100\n").Bytes({101}), "maxval"));
  CHECK(RefusalSays(Pnm("P5 1 1 0\n").Bytes({0}), "maxval"));
}

TEST_CASE("Netpbm: comments, line endings, and samples that look like either") {
  CHECK(Read(Pnm("P5#a\n2 # b\n1\n255#c\n#\n")) == "u8 35 10");
  CHECK(Read(Pnm("P5\r\n2 1\r\n255\r\nab")) == "u8 97 98");
  CHECK(Read(Pnm("P5\r2 1\r255\r\na")) == "u8 10 97");
  CHECK(Read(Pnm("P5 1 1 255\naP5 1 1 255\nb")) == "u8 97");
  CHECK(RefusalSays(Pnm("P5 1 1 255\nab"), "more samples"));
}

TEST_CASE("Netpbm: plain forms, bitmaps, PAM and PFM") {
  CHECK(Read(Pnm("P2 2 1 15\n3 # dark\n 15")) == "u8 51 255");
  CHECK(Read(Pnm("P3 1 1 65535 1 2 3\n")) == "u16 1,2,3");
  CHECK(RefusalSays(Pnm("P2 2 1 255\n1 x\n"), "not a number"));
  CHECK(Read(Pnm("P1 3 1\n101")) == "u8 0 255 0");
  CHECK(Read(Pnm("P4 2 2\n").Bytes({0x80, 0x40})) == "u8 0 255 / 255 0");
  CHECK(Read(Pnm("P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nTUPLTYPE A\nENDHDR\nab")) ==
        "u8 97,98");
  CHECK(Read(Pnm("Pf\n1 2\n-1.0\n").Little(4, {0x3f800000, 0x3f000000})) == "f32 0.5 / 1");
}

TEST_CASE("Netpbm: truncations and lying headers are refused") {
  CheckTruncations(Pnm("P5 2 2 255\nabcd"));
  CheckTruncations(Pnm("P6 1 1 65535\nabcdef"));
  CheckTruncations(Pnm("P2 2 1 255\n1 255"));
  CHECK(EarlyRefusal(Pnm("P5 16384 16384 255\nabcd")) == "corrupt-image");
  CHECK(EarlyRefusal(Pnm("P2 16384 16384 255\n1 2")) == "corrupt-image");
  CHECK(EarlyRefusal(Pnm("P5 99999 1 255\nabcd")) == "past-limit");
}

}  // namespace
}  // namespace tsbm::test
