// libjpeg writes the files, and its own decoding is what ours must be near.

#include <algorithm>
#include <cstdio>
#include <cstdlib>

// It needs <cstdio> first.
#include <jpeglib.h>

#include "image/checks.h"
#include "support/random.h"

namespace tsbm::test {
namespace {

struct Flavour {
  int channels = 1;
  bool progressive = false;
  unsigned restart_interval = 0;
  Size size{37, 21};
};

Blob Jpeg(const Flavour& flavour) {
  jpeg_error_mgr errors;
  jpeg_compress_struct jpeg;
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &bytes, &size);
  jpeg.image_width = flavour.size.width;
  jpeg.image_height = flavour.size.height;
  jpeg.input_components = flavour.channels;
  jpeg.in_color_space =
      flavour.channels == 1 ? JCS_GRAYSCALE : (flavour.channels == 3 ? JCS_RGB : JCS_CMYK);
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 90, TRUE);
  if (flavour.progressive) jpeg_simple_progression(&jpeg);
  jpeg.restart_interval = flavour.restart_interval;
  jpeg_start_compress(&jpeg, TRUE);
  Random random(5);
  for (int y = 0; y < flavour.size.height; ++y) {
    // Noise beside a flat, for long runs of empty blocks.
    Blob row = random.Samples<std::uint8_t>(flavour.size.width * flavour.channels);
    std::fill(row.begin() + row.size() / 2, row.end(), 99);
    JSAMPROW rows = row.data();
    jpeg_write_scanlines(&jpeg, &rows, 1);
  }
  jpeg_finish_compress(&jpeg);
  const Blob file(bytes, bytes + size);
  jpeg_destroy_compress(&jpeg);
  std::free(bytes);
  return file;
}

Blob DecodeWithLibjpeg(const Blob& file) {
  jpeg_error_mgr errors;
  jpeg_decompress_struct jpeg;
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, file.data(), file.size());
  jpeg_read_header(&jpeg, TRUE);
  jpeg_start_decompress(&jpeg);
  const int channels = jpeg.output_components;
  Blob row(jpeg.output_width * channels);
  Blob samples;
  for (JSAMPROW rows = row.data(); jpeg.output_scanline < jpeg.output_height;) {
    jpeg_read_scanlines(&jpeg, &rows, 1);
    for (std::size_t i = 0; i < row.size(); ++i) {
      // Adobe's CMYK is stored inverted, so each colour is its ink times the black.
      if (channels < 4) samples.push_back(row[i]);
      if (channels == 4 && i % 4 < 3)
        samples.push_back(static_cast<std::uint8_t>(row[i] * row[i | 3] / 255));
    }
  }
  jpeg_destroy_decompress(&jpeg);
  return samples;
}

std::size_t Find(const Blob& file, std::uint8_t marker) {
  return std::ranges::search(file, Blob{0xff, marker}).begin() - file.begin();
}

Blob Spliced(Blob file, std::size_t at, const Blob& bytes) {
  file.insert(file.begin() + at, bytes.begin(), bytes.end());
  return file;
}

TEST_CASE("JPEG: gray, colour and CMYK, baseline and progressive, with and without restarts") {
  for (const int channels : {1, 3, 4}) {
    for (const bool progressive : {false, true}) {
      for (const unsigned restart_interval : {0U, 1U, 4U}) {
        INFO(channels, " channels, progressive ", progressive, ", interval ", restart_interval);
        const Blob file = Jpeg({channels, progressive, restart_interval});
        const Result<Image> image = ReadImage(file);
        REQUIRE(image);
        CHECK(std::ranges::equal(image->pixels.Bytes(), DecodeWithLibjpeg(file),
                                 [](int a, int b) { return std::abs(a - b) <= 4; }));
      }
    }
  }
}

TEST_CASE("JPEG: Exif's orientation is applied, in either byte order") {
  const Blob file = Jpeg({.size = {2, 1}});
  const Pixels stored = (*ReadImage(file)).pixels;
  const std::string left = std::to_string(stored.Bytes()[0]);
  const std::string right = std::to_string(stored.Bytes()[1]);
  const auto exif = [] { return FileBuilder().Big(2, {0xffe1, 30}).Text("Exif").Zeros(2); };
  const Blob turned = exif().Text("MM").Big(2, {42, 0, 8, 1, 0x112, 3, 0, 1, 6, 0});
  const Blob mirrored = exif().Text("II").Little(2, {42, 8, 0, 1, 0x112, 3, 1, 0, 2, 0});
  CHECK(Read(Spliced(file, 2, turned)) == "u8 " + left + " / " + right);
  CHECK(Read(Spliced(file, 2, mirrored)) == "u8 " + right + " " + left);
}

TEST_CASE("JPEG: padding before a marker, and anything after the end, is harmless") {
  const Blob file = Jpeg({.restart_interval = 2});
  CHECK(Read(Spliced(file, Find(file, 0xd0), {0, 0, 0, 0, 0, 0xff})) == Read(file));
  CHECK(Read(Spliced(file, Find(file, 0xc4), {0, 0})) == Read(file));
  CHECK(Read(Spliced(file, file.size(), Blob(99, 7))) == Read(file));
}

TEST_CASE("JPEG: truncations are refused, even when the end marker is put back") {
  CheckTruncations(Jpeg({3, true, 2, {17, 9}}));
  const Blob file = Jpeg({3, false, 0, {17, 9}});
  CheckTruncations(file);
  for (std::size_t size = 2; size < file.size() - 2; ++size) {
    REQUIRE_FALSE(ReadImage(Blob(FileBuilder().Add({file.data(), size}).Big(2, {0xffd9}))));
  }
}

TEST_CASE("JPEG: a frame that lies is refused before memory is set aside") {
  const auto patched = [](bool progressive, std::size_t at, const Blob& bytes) {
    Blob file = Jpeg({3, progressive});
    std::ranges::copy(bytes, file.begin() + Find(file, progressive ? 0xc2 : 0xc0) + at);
    return EarlyRefusal(file);
  };
  for (const bool progressive : {false, true}) {
    CHECK(patched(progressive, 5, {0x40, 0, 0x40, 0}) == "corrupt-image");
    CHECK(patched(progressive, 5, {0, 8, 0, 8}) == "corrupt-image");
    CHECK(patched(progressive, 5, {0xff, 0xff}) == "past-limit");
    CHECK(patched(progressive, 4, {12}) == "unsupported-format");
    CHECK(patched(progressive, 5, {0, 0}) == "unsupported-format");
    CHECK(patched(progressive, 1, {0xf7}) == "unsupported-format");
    CHECK(patched(progressive, 1, {0xc9}) == "unsupported-format");
  }
}

TEST_CASE("JPEG: a Huffman table with too many codes never reaches stb_image") {
  const Blob table = FileBuilder().Big(2, {0xffc4, 529}).Zeros(15).Bytes({255, 255}).Zeros(510);
  CHECK(RefusalSays(Spliced(Jpeg({}), 2, table), "Huffman"));
}

}  // namespace
}  // namespace tsbm::test
