#include <tiffio.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <map>

#include "image/checks.h"
#include "image/png_builder.h"
#include "support/random.h"
#include "tsbm/image/write_image.h"

namespace tsbm::test {
namespace {

using Tags = std::map<int, std::vector<std::int64_t>>;

// One strip, by hand, with every value a little-endian short. `tags` add to those of 8-bit gray.
Blob Tiff(Size size, Tags tags, const Blob& strip) {
  tags.insert({{TIFFTAG_IMAGEWIDTH, {size.width}},
               {TIFFTAG_IMAGELENGTH, {size.height}},
               {TIFFTAG_BITSPERSAMPLE, {8}},
               {TIFFTAG_PHOTOMETRIC, {PHOTOMETRIC_MINISBLACK}},
               {TIFFTAG_STRIPOFFSETS, {8}},
               {TIFFTAG_STRIPBYTECOUNTS, {std::ssize(strip)}}});
  FileBuilder file;
  FileBuilder arrays;
  const std::int64_t arrays_at = 8 + std::ssize(strip) + 2 + 12 * std::ssize(tags) + 4;
  file.Text("II*").Zeros(1).Little(4, {8 + std::ssize(strip)}).Add(strip);
  file.Little(2, {std::ssize(tags)});
  for (const auto& [tag, values] : tags) {
    if (tag == 42112 || tag == 42113) {  // GDAL's are text.
      file.Little(2, {tag, TIFF_ASCII})
          .Little(4, {std::ssize(values), arrays_at + std::ssize(Blob(arrays))});
      for (const std::int64_t value : values) arrays.Bytes({value});
      continue;
    }
    if (tag == 33550 || tag == 33922) {  // GeoTIFF's are doubles.
      file.Little(2, {tag, TIFF_DOUBLE})
          .Little(4, {std::ssize(values), arrays_at + std::ssize(Blob(arrays))});
      for (const std::int64_t value : values)
        arrays.Little(8, {std::bit_cast<std::int64_t>(static_cast<double>(value))});
      continue;
    }
    file.Little(2, {tag, TIFF_SHORT}).Little(4, {std::ssize(values)});
    if (values.size() <= 2) {
      file.Little(2, {values.front(), values.size() == 2 ? values.back() : 0});
    } else {
      file.Little(4, {arrays_at + std::ssize(Blob(arrays))});
      for (const std::int64_t value : values) arrays.Little(2, {value});
    }
  }
  return file.Zeros(4).Add(Blob(arrays));
}

TEST_CASE("TIFF: every kind of sample") {
  const auto read = [](int format, int bits, const Blob& strip) {
    return Read(
        Tiff({2, 1}, {{TIFFTAG_SAMPLEFORMAT, {format}}, {TIFFTAG_BITSPERSAMPLE, {bits}}}, strip));
  };
  const auto pair = [](int width, std::int64_t a, std::int64_t b) -> Blob {
    return FileBuilder().Little(width, {a, b});
  };
  CHECK(read(SAMPLEFORMAT_UINT, 1, {0x40}) == "u8 0 255");
  CHECK(read(SAMPLEFORMAT_UINT, 2, {0x60}) == "u8 85 170");
  CHECK(read(SAMPLEFORMAT_UINT, 4, {0x1f}) == "u8 17 255");
  CHECK(read(SAMPLEFORMAT_UINT, 12, {0x00, 0x1f, 0xff}) == "u16 16 65535");
  CHECK(read(SAMPLEFORMAT_UINT, 24, pair(3, 0x800000, 0xffffff)) == "f32 0.5 1");
  CHECK(read(SAMPLEFORMAT_UINT, 32, pair(4, 0x80000000, 0xffffffff)) == "f32 0.5 1");
  CHECK(read(SAMPLEFORMAT_INT, 8, pair(1, -127, 127)) == "f32 -1 1");
  CHECK(read(SAMPLEFORMAT_INT, 16, pair(2, -32767, 32767)) == "f32 -1 1");
  CHECK(read(SAMPLEFORMAT_INT, 32, pair(4, -0x40000000, 0x7fffffff)) == "f32 -0.5 1");
  CHECK(read(SAMPLEFORMAT_INT, 32, pair(4, 13107, 65535)) == "f32 0.2 1");
  CHECK(read(SAMPLEFORMAT_IEEEFP, 16, pair(2, 0x0001, 0xbc00)) == "f32 5.96046e-08 -1");
  CHECK(read(SAMPLEFORMAT_IEEEFP, 24, pair(3, 0x3e8000, 0x7f0000)) == "f32 0.75 inf");
  CHECK(read(SAMPLEFORMAT_IEEEFP, 32, pair(4, 0x3f000000, 0x40000000)) == "f32 0.5 2");
  CHECK(read(SAMPLEFORMAT_IEEEFP, 64, pair(8, 0x3fe0000000000000, 0)) == "f32 0.5 0");
  CHECK(read(SAMPLEFORMAT_COMPLEXIEEEFP, 64, pair(8, 0, 0)) == "unsupported-format");
}

TEST_CASE("TIFF: what the samples mean") {
  const auto read = [](int photometric, Tags tags, const Blob& pixel) {
    tags.insert(
        {{TIFFTAG_PHOTOMETRIC, {photometric}}, {TIFFTAG_SAMPLESPERPIXEL, {std::ssize(pixel)}}});
    return Read(Tiff({1, 1}, tags, pixel));
  };
  CHECK(read(PHOTOMETRIC_MINISWHITE, {{TIFFTAG_EXTRASAMPLES, {2}}}, {1, 2}) == "u8 254,2");
  CHECK(read(PHOTOMETRIC_RGB, {{TIFFTAG_EXTRASAMPLES, {1}}}, {1, 2, 3, 4}) == "u8 1,2,3,4");
  CHECK(read(PHOTOMETRIC_RGB, {{TIFFTAG_EXTRASAMPLES, {0, 2}}}, {1, 2, 3, 4, 5}) == "u8 1,2,3,5");
  CHECK(read(PHOTOMETRIC_MINISBLACK, {{TIFFTAG_EXTRASAMPLES, {0, 0}}}, {1, 2, 3}) == "u8 1");
  CHECK(read(PHOTOMETRIC_SEPARATED, {}, {255, 0, 55, 0}) == "u8 0,255,200");
  CHECK(read(PHOTOMETRIC_YCBCR, {{TIFFTAG_YCBCRSUBSAMPLING, {1, 1}}}, {9, 128, 128}) == "u8 9,9,9");
  CHECK(read(PHOTOMETRIC_CIELAB, {}, {1, 2, 3}) == "unsupported-format");

  const auto indexed = [&](std::int64_t unit, Tags tags, const Blob& pixel) {
    tags[TIFFTAG_BITSPERSAMPLE] = {1};
    tags[TIFFTAG_COLORMAP] = {0, unit, 0, 2 * unit, 0, 3 * unit};
    return read(PHOTOMETRIC_PALETTE, tags, pixel);
  };
  for (const int unit : {1, 256, 257}) CHECK(indexed(unit, {}, {0x80}) == "u8 1,2,3");
  CHECK(indexed(1000, {}, {0x80}) == "u16 1000,2000,3000");
  CHECK(indexed(257, {{TIFFTAG_SAMPLESPERPIXEL, {2}}}, {0x80}) == "u8 1,2,3,0");
}

TEST_CASE("TIFF: a thumbnail is read if it is all there is") {
  CHECK(Read(Tiff({1, 1}, {{TIFFTAG_SUBFILETYPE, {FILETYPE_REDUCEDIMAGE}}}, {9})) == "u8 9");
}

TEST_CASE(
    "TIFF: a strip with no offset and no bytes is empty, and what libtiff lacks is no damage") {
  const Tags sparse{{TIFFTAG_ROWSPERSTRIP, {1}},
                    {TIFFTAG_STRIPOFFSETS, {0, 8}},
                    {TIFFTAG_STRIPBYTECOUNTS, {0, 1}}};
  CHECK(Read(Tiff({1, 2}, sparse, {9})) == "u8 0 / 9");
  CHECK(Read(Tiff({1, 1}, {{TIFFTAG_SAMPLESPERPIXEL, {2}}, {TIFFTAG_BITSPERSAMPLE, {8, 16}}},
                  {1, 2, 3})) == "unsupported-format");
}

TEST_CASE("TIFF: GeoTIFF's and GDAL's tags make it elevation") {
  const auto text = [](std::string words) {
    words.append(5, '\0');
    return std::vector<std::int64_t>(words.begin(), words.end());
  };
  const auto file = [](int format, int bytes, Tags tags, std::int64_t first) {
    tags.insert({{TIFFTAG_SAMPLEFORMAT, {format}}, {TIFFTAG_BITSPERSAMPLE, {8 * bytes}}});
    return Tiff({2, 1}, tags, FileBuilder().Little(bytes, {first, 100}));
  };
  const Tags geo{{34735, {1, 1, 0, 0}}};
  for (const int bytes : {1, 2, 4, 8}) {
    CHECK(Elevation(file(SAMPLEFORMAT_INT, bytes, geo, -7)) == "-7 100 with 0 voids");
    CHECK(Elevation(file(SAMPLEFORMAT_INT, bytes, {}, -7)) == "-7 100 with 0 voids");
    CHECK(Elevation(file(SAMPLEFORMAT_INT, bytes, {{42113, text("-7")}}, -7)) ==
          "100 100 with 1 voids");
    CHECK(Elevation(file(SAMPLEFORMAT_UINT, bytes, {{42113, text("7")}}, 7)) ==
          "100 100 with 1 voids");
  }
  const Tags drawn_dark{{TIFFTAG_PHOTOMETRIC, {PHOTOMETRIC_MINISWHITE}}, {42113, text("0")}};
  CHECK(Elevation(file(SAMPLEFORMAT_INT, 2, drawn_dark, -7)) == "-7 100 with 0 voids");
  CHECK(Read(file(SAMPLEFORMAT_UINT, 2, geo, 7)) == "u16 7 100");
  CHECK(Elevation(file(SAMPLEFORMAT_UINT, 2, {}, 7)) == "7 100 units");
  const auto scaled =
      text(R"(<Item sample="1" role="scale">9</Item><Item sample="0" role="offset">-5</Item>)"
           R"(<Item name="SCALE" sample="0" role="scale">0.5</Item>)");
  CHECK(Elevation(file(SAMPLEFORMAT_UINT, 2, {{42112, scaled}}, 8)) == "-1 45 with 0 voids");
  Tags third_axis{{33550, {30, 30, 2}}, {33922, {0, 0, 1, 0, 0, -50}}};
  CHECK(Elevation(file(SAMPLEFORMAT_INT, 2, third_axis, 8)) == "8 100 with 0 voids");
  third_axis[34735] = {1, 1, 1, 1, 4096, 0, 1, 5703};  // Only a vertical system gives it a meaning.
  CHECK(Elevation(file(SAMPLEFORMAT_INT, 2, third_axis, 8)) == "-36 148 with 0 voids");
  const Tags sparse{{TIFFTAG_ROWSPERSTRIP, {1}},
                    {TIFFTAG_STRIPOFFSETS, {0, 8}},
                    {TIFFTAG_STRIPBYTECOUNTS, {0, 1}},
                    {42113, text("255")}};
  CHECK(Elevation(Tiff({1, 2}, sparse, {9})) == "9 9 with 1 voids");
}

TEST_CASE("TiffHeader: each sample keeps its place, however the reader turns the grid") {
  const GeoKeyTags utm{{{1, 1, 0, 2}, {1024, 0, 1, 1}, {3072, 0, 1, 32632}}, {0.5}, "a|"};
  for (const std::array<double, 6>& transform : {std::array<double, 6>{100, 2, 0, 900, 0, -2},
                                                 {100, -2, 0, 900, 0, -2},
                                                 {100, 2, 0, 900, 0, 2},
                                                 {100, -2, 0, 900, 0, 2},
                                                 {100, 3, -4, 900, 4, 3}}) {
    const Placement written{transform, utm};
    Blob file = TiffHeader({3, 2}, SampleType::kU8, &written, /*in_metres=*/true);
    file.insert(file.end(), {0, 1, 2, 3, 4, 5});
    const Result<Image> image = ReadImage(file);
    const PixelView read = image->pixels.View();
    REQUIRE(read.meaning.placement);
    CHECK(read.meaning.height_unit == 1);
    CHECK(read.meaning.placement->system.keys == utm.keys);
    for (int at = 0; at < 6; ++at) {
      const auto [row, col] = std::div(read.Row<std::uint8_t>(0)[at], 3);
      const auto [now_row, now_col] = std::div(at, 3);
      CHECK(read.meaning.placement->At(now_col, now_row) == written.At(col, row));
    }
  }
}

TEST_CASE("WriteTiff: libtiff reads every type back") {
  const float floats[] = {0.5F, -2, 9, 1e9F, 3, 9};
  const std::uint16_t words[] = {258, 65535};
  CHECK(Read(*WriteTiff({floats, {2, 2}, 1, SampleType::kF32, 12})) == "f32 0.5 -2 / 1e+09 3");
  CHECK(Read(*WriteTiff({words, {1, 2}, 1, SampleType::kU16})) == "u16 258 / 65535");
  CHECK(Read(*WriteTiff({"ab", {2, 1}})) == "u8 97 98");
}

TEST_CASE("TIFF: all eight orientations") {
  const char* const upright[] = {"u8 1 2 3 / 4 5 6",   "u8 3 2 1 / 6 5 4",   "u8 6 5 4 / 3 2 1",
                                 "u8 4 5 6 / 1 2 3",   "u8 1 4 / 2 5 / 3 6", "u8 4 1 / 5 2 / 6 3",
                                 "u8 6 3 / 5 2 / 4 1", "u8 3 6 / 2 5 / 1 4"};
  for (int i = 0; i < 8; ++i) {
    CHECK(Read(Tiff({3, 2}, {{TIFFTAG_ORIENTATION, {i + 1}}}, {1, 2, 3, 4, 5, 6})) == upright[i]);
  }
}

struct Arrangement {
  const char* mode;
  int compression;
  bool planar, tiled;
};

constexpr Size kSize{19, 18};

// 16-bit RGB, through libtiff.
Blob WriteTiff(const Arrangement& how, std::span<const std::uint16_t> rgb) {
  std::FILE* temporary = std::tmpfile();
  TIFF* tiff = TIFFFdOpen(dup(fileno(temporary)), "", how.mode);
  const int across = how.tiled ? 16 : kSize.width;
  const Tags tags{{TIFFTAG_IMAGEWIDTH, {kSize.width}},
                  {TIFFTAG_IMAGELENGTH, {kSize.height}},
                  {TIFFTAG_BITSPERSAMPLE, {16}},
                  {TIFFTAG_SAMPLESPERPIXEL, {3}},
                  {TIFFTAG_PHOTOMETRIC, {PHOTOMETRIC_RGB}},
                  {TIFFTAG_COMPRESSION, {how.compression}},
                  {TIFFTAG_PLANARCONFIG, {how.planar ? 2 : 1}},
                  {how.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, {16}}};
  for (const auto& [tag, values] : tags) TIFFSetField(tiff, tag, static_cast<int>(values[0]));
  if (how.tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, across);

  const int together = how.planar ? 1 : 3;
  std::uint32_t index = 0;
  for (int plane = 0; plane < 3; plane += together) {
    for (int top = 0; top < kSize.height; top += 16) {
      for (int left = 0; left < kSize.width; left += across) {
        std::vector<std::uint16_t> block;
        for (int i = 0; i < 16 * across * together; ++i) {
          const int pixel =
              (top + i / together / across) * kSize.width + left + i / together % across;
          block.push_back(rgb[(3 * pixel + plane + i % together) % rgb.size()]);
        }
        const auto write = how.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
        const int rows = how.tiled ? 16 : std::min(16, kSize.height - top);
        write(tiff, index++, block.data(), 2 * rows * across * together);
      }
    }
  }
  TIFFClose(tiff);
  Blob file(1 << 16);
  REQUIRE(std::fseek(temporary, 0, SEEK_SET) == 0);
  file.resize(std::fread(file.data(), 1, file.size(), temporary));
  std::fclose(temporary);
  return file;
}

TEST_CASE("TIFF: strips and tiles, planes, both byte orders and BigTIFF give the same samples") {
  const auto rgb = Random(2).Samples<std::uint16_t>(3 * kSize.Area());
  for (const char* mode : {"wl", "wb", "wl8", "wb8"}) {
    for (const int compression :
         {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_PACKBITS}) {
      for (int shape = 0; shape < 4; ++shape) {
        INFO(mode, ", compression ", compression, ", shape ", shape);
        const auto image =
            ReadImage(WriteTiff({mode, compression, shape % 2 == 1, shape > 1}, rgb));
        REQUIRE(image);
        CHECK(std::ranges::equal(image->pixels.Samples<std::uint16_t>(), rgb));
      }
    }
  }
  CheckTruncations(WriteTiff({"wb", COMPRESSION_LZW, true, false}, rgb));
}

TEST_CASE("TIFF: damage that libtiff would pass is refused") {
  const Tags deflate{{TIFFTAG_COMPRESSION, {COMPRESSION_ADOBE_DEFLATE}}};
  const Tags packbits{{TIFFTAG_COMPRESSION, {COMPRESSION_PACKBITS}}};
  CheckTruncations(Tiff({2, 2}, {}, {1, 2, 3, 4}));
  CHECK(Read(Tiff({2, 2}, deflate, Deflated(Blob{1, 2, 3, 4}))) == "u8 1 2 / 3 4");
  CHECK(Read(Tiff({2, 2}, deflate, Deflated(Blob{1, 2, 3}))) == "corrupt-image");
  CHECK(Read(Tiff({2, 2}, deflate, Deflated(Blob(100'000)))) == "corrupt-image");
  CHECK(Read(Tiff({2, 2}, packbits, {200, 7})) == "corrupt-image");
  for (const Tags& tags : {Tags{}, deflate, packbits}) {
    CHECK(EarlyRefusal(Tiff({16384, 16384}, tags, Blob(99))) == "corrupt-image");
  }
  CHECK(EarlyRefusal(Tiff({16386, 1}, {}, Blob(16386))) == "past-limit");
}

TEST_CASE("TIFF: the process's own libtiff handlers hear nothing") {
  static int calls = 0;
  const TIFFErrorHandler count = [](const char*, const char*, va_list) { ++calls; };
  const TIFFErrorHandler on_error = TIFFSetErrorHandler(count);
  const TIFFErrorHandler on_warning = TIFFSetWarningHandler(count);
  CHECK(Read(Tiff({1, 1}, {{65000, {1}}}, {7})) == "u8 7");
  CHECK(Read(Tiff({9, 9}, {{TIFFTAG_COMPRESSION, {COMPRESSION_LZW}}}, {7, 7})) == "corrupt-image");
  CHECK(Read(Tiff({1, 1}, {{TIFFTAG_COMPRESSION, {999}}}, {7})) == "unsupported-format");
  TIFFSetErrorHandler(on_error);
  TIFFSetWarningHandler(on_warning);
  CHECK(calls == 0);
}

}  // namespace
}  // namespace tsbm::test
