#include <png.h>

#include <algorithm>
#include <cstring>

#include "image/checks.h"
#include "image/png_builder.h"
#include "support/random.h"
#include "tsbm/image/detail/stb.h"
#include "tsbm/image/formats/png/png.h"
#include "tsbm/image/read_image.h"
#include "tsbm/image/write_image.h"

namespace tsbm::test {
namespace {

constexpr int kGray = 0, kRgb = 2, kIndexed = 3, kGrayAlpha = 4, kRgba = 6;
constexpr int kColourTypeOf[] = {kGray, kGrayAlpha, kRgb, kRgba};
constexpr int kMixed = 5;

// Any bytes are valid filtered rows. Small ones bring about the Paeth filter's ties.
Blob RandomRows(Random& random, std::size_t row_bytes, int rows, int filter) {
  Blob data = random.Samples<std::uint8_t>((row_bytes + 1) * rows);
  if (random.Next() % 2 == 0) {
    for (std::uint8_t& byte : data) byte = static_cast<std::uint8_t>(byte % 5 - 2);
  }
  for (std::size_t at = 0; at < data.size(); at += row_bytes + 1) {
    data[at] = static_cast<std::uint8_t>(filter == kMixed ? random.Between(0, 4) : filter);
  }
  return data;
}

void CheckAgainstStb(Random& random, Size size, int channels, int sample_bytes, int filter) {
  INFO(size.width, "x", size.height, "x", channels, "x", sample_bytes, ", filter ", filter);
  const int pixel_bytes = channels * sample_bytes;
  const std::size_t row_bytes = size.width * pixel_bytes;
  Blob rows = RandomRows(random, row_bytes, size.height, filter);
  Blob file = Png({size.width, size.height, 8 * sample_bytes, kColourTypeOf[channels - 1]},
                  Deflated(rows), {}, random.Between(50, 5000));
  const auto oracle = detail::Caught(detail::DecodeWithStb, "PNG", std::vector<detail::Bytes>{file},
                                     static_cast<SampleType>(sample_bytes));
  const Result<Image> image = ReadImage(file);
  REQUIRE((oracle && image));
  REQUIRE(std::ranges::equal(image->pixels.Bytes(), oracle->Bytes()));
  const Result<Image> in_place = ReadImageInPlace(file, {});
  REQUIRE(in_place);
  REQUIRE(std::ranges::equal(in_place->pixels.Bytes(), oracle->Bytes()));

  const detail::FilteredRows filtered{rows.data(), row_bytes, static_cast<std::size_t>(size.height),
                                      pixel_bytes, sample_bytes};
  detail::UnfilterScalar(filtered, Blob(UnfilterScratchBytes(filtered)).data());
  REQUIRE(std::equal(oracle->Bytes().begin(), oracle->Bytes().end(), rows.begin()));
}

TEST_CASE("PNG: both unfilters agree with stb_image on every filter mix, width and colour type") {
  Random random(7);
  for (int channels = 1; channels <= 4; ++channels) {
    for (int sample_bytes = 1; sample_bytes <= 2; ++sample_bytes) {
      for (int filter = 0; filter <= kMixed; ++filter) {
        for (int width = 1; width <= (filter == kMixed ? 70 : 20); ++width) {
          CheckAgainstStb(random, {width, random.Between(1, 70)}, channels, sample_bytes, filter);
        }
      }
      CheckAgainstStb(random, {1025, 67}, channels, sample_bytes, kMixed);
      CheckAgainstStb(random, {3, 1000}, channels, sample_bytes, kMixed);
    }
  }
}

TEST_CASE("PNG: interlaced pictures agree with stb_image") {
  Random random(8);
  for (int trial = 0; trial < 200; ++trial) {
    const int width = random.Between(1, 40), height = random.Between(1, 40);
    const int channels = random.Between(1, 4), sample_bytes = random.Between(1, 2);
    FileBuilder rows;
    for (int pass = 0; pass < 7; ++pass) {
      const int cols = PNG_PASS_COLS(width, pass), lines = PNG_PASS_ROWS(height, pass);
      if (cols > 0) rows.Add(RandomRows(random, cols * channels * sample_bytes, lines, kMixed));
    }
    const Blob file = Png({width, height, 8 * sample_bytes, kColourTypeOf[channels - 1], 1},
                          Deflated(Blob(rows)));
    const auto oracle =
        detail::Caught(detail::DecodeWithStb, "PNG", std::vector<detail::Bytes>{file},
                       static_cast<SampleType>(sample_bytes));
    const Result<Image> image = ReadImage(file);
    REQUIRE((oracle && image));
    REQUIRE(std::ranges::equal(image->pixels.Bytes(), oracle->Bytes()));
  }
}

TEST_CASE("PNG: palettes, colour keys, few bits and interlacing") {
  const Blob palette = Chunk("PLTE", Blob{1, 2, 3, 4, 5, 6});
  const Blob with_alpha = FileBuilder().Add(palette).Add(Chunk("tRNS", Blob{9}));
  CHECK(Read(Png({2, 1, 8, kIndexed}, Deflated(Blob{0, 1, 0}), palette)) == "u8 4,5,6 1,2,3");
  CHECK(Read(Png({2, 1, 2, kIndexed}, Deflated(Blob{0, 0x40}), with_alpha)) ==
        "u8 4,5,6,255 1,2,3,9");
  CHECK(Read(Png({4, 1, 2, kGray}, Deflated(Blob{0, 0x1b}))) == "u8 0 85 170 255");
  CHECK(Read(Png({2, 1, 16, kGray}, Deflated(Blob{0, 1, 2, 1, 3}), Chunk("tRNS", Blob{1, 2}))) ==
        "u16 258,0 259,65535");
  CHECK(Read(Png({2, 2, 8, kGray, 1}, Deflated(Blob{0, 1, 0, 2, 0, 3, 4}))) == "u8 1 2 / 3 4");
}

TEST_CASE("PNG: a wrong method, an unknown critical chunk and a missing palette are named") {
  const Blob row = Deflated(Blob{0, 0});
  CHECK(RefusalSays(Png({1, 1, 8, kGray, 2}, row), "interlace"));
  CHECK(RefusalSays(Png({1, 1, 8, kGray}, row, Chunk("WHAT", {})), "WHAT"));
  CHECK(RefusalSays(Png({1, 1, 8, kIndexed}, row), "palette"));
}

TEST_CASE("PNG: an index with no colour is refused, on either path") {
  const Blob palette = Chunk("PLTE", Blob{1, 2, 3, 4, 5, 6});
  CHECK(RefusalSays(Png({1, 1, 8, kIndexed}, Deflated(Blob{0, 2}), palette), "palette"));
  CHECK(RefusalSays(Png({1, 1, 4, kIndexed}, Deflated(Blob{0, 0x20}), palette), "palette"));
}

TEST_CASE("PNG: every flipped bit and every truncation is refused, on either path") {
  Random random(1);
  for (const int depth : {8, 4}) {
    Blob file = Png({8, 5, depth, kGray}, Deflated(RandomRows(random, depth, 5, kMixed)),
                    Chunk("tEXt", Blob{'a', 0, 'b'}), 20);
    CheckTruncations(file);
    for (std::size_t bit = 0; bit < 8 * file.size(); ++bit) {
      Blob flipped = file;
      flipped[bit / 8] ^= 1 << bit % 8;
      REQUIRE_FALSE(ReadImage(flipped, {.name = "a.png"}));
    }
  }
}

TEST_CASE("PNG: damage behind sound CRCs is refused, on either path") {
  for (const int depth : {8, 1}) {
    Blob deflated = Deflated(Blob{0, 7});
    deflated.back() ^= 1;
    CHECK(RefusalSays(Png({1, 1, depth, kGray}, deflated), "Adler"));
    CHECK(RefusalSays(Png({1, 1, depth, kGray}, Deflated(Blob(100'000))), "inflates to more"));
    CHECK(RefusalSays(Png({1, 2, depth, kGray}, Deflated(Blob{0, 7})), "truncated"));
    CHECK(RefusalSays(Png({1, 1, depth, kGray}, Deflated(Blob{5, 7})), "filter"));
    CHECK(EarlyRefusal(Png({16385, 16385, depth, kGray}, deflated)) == "corrupt-image");
    CHECK(EarlyRefusal(Png({16386, 1, depth, kGray}, deflated)) == "past-limit");
  }
}

TEST_CASE("stb_image's failures have a message even when it gives no reason") {
  // A scan that names no component of the frame: it fails without a word.
  const Blob file = FileBuilder()
                        .Big(2, {0xffd8, 0xffc0, 11})
                        .Bytes({8, 0, 1, 0, 1, 1, 1, 0x11, 0})
                        .Big(2, {0xffda, 8})
                        .Bytes({1, 9, 0, 0, 63, 0});
  const Result<Pixels> pixels =
      detail::Caught([&] { return detail::DecodeWithStb("JPEG", {file}); });
  REQUIRE_FALSE(pixels);
  CHECK(pixels.error().message.starts_with("corrupt JPEG: "));
}

struct Decoded {
  Size size;
  int depth = 0;
  int channels = 0;
  Blob samples;
};

// libpng checks every CRC, and aborts on any fault.
Decoded DecodeWithLibpng(std::span<const std::uint8_t> file) {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_set_read_fn(png, &file, [](png_structp reader, png_bytep out, std::size_t count) {
    auto& rest = *static_cast<std::span<const std::uint8_t>*>(png_get_io_ptr(reader));
    if (count > rest.size()) png_error(reader, "truncated");
    std::memcpy(out, rest.data(), count);
    rest = rest.subspan(count);
  });
  png_read_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
  Decoded decoded{{static_cast<int>(png_get_image_width(png, info)),
                   static_cast<int>(png_get_image_height(png, info))},
                  png_get_bit_depth(png, info),
                  png_get_channels(png, info)};
  for (const png_byte* row : std::span(png_get_rows(png, info), decoded.size.height)) {
    decoded.samples.insert(decoded.samples.end(), row, row + png_get_rowbytes(png, info));
  }
  png_destroy_read_struct(&png, &info, nullptr);
  return decoded;
}

TEST_CASE("WritePng: libpng reads back the same samples") {
  Random random(3);
  for (const Size size : {Size{1, 1}, Size{37, 19}, Size{256, 256}}) {
    for (int channels = 1; channels <= 4; ++channels) {
      const Blob samples = random.Samples<std::uint8_t>(size.Area() * channels);
      const Decoded decoded = DecodeWithLibpng(*WritePng({samples.data(), size, channels}));
      CHECK((decoded.size == size && decoded.depth == 8 && decoded.channels == channels));
      CHECK(decoded.samples == samples);
    }
    const auto samples = random.Samples<std::uint16_t>(size.Area());
    FileBuilder big_endian;
    for (const std::uint16_t sample : samples) big_endian.Big(2, {sample});
    const Decoded decoded =
        DecodeWithLibpng(*WritePng({samples.data(), size, 1, SampleType::kU16}));
    CHECK((decoded.size == size && decoded.depth == 16 && decoded.channels == 1));
    CHECK(decoded.samples == Blob(big_endian));
  }
}

TEST_CASE("The writers leave out padding, and refuse what their format cannot hold") {
  const std::uint16_t padded[] = {0x0102, 0xffff, 0x0304, 0xffff};
  const PixelView deep{padded, {1, 2}, 1, SampleType::kU16, 4};
  const PixelView shallow{"a-b", {1, 2}, 1, SampleType::kU8, 2};
  CHECK(DecodeWithLibpng(*WritePng(deep)).samples == Blob{1, 2, 3, 4});
  CHECK(DecodeWithLibpng(*WritePng(shallow)).samples == Blob{'a', 'b'});
  CHECK(*WritePgm(deep) == Blob(FileBuilder().Text("P5\n1 2\n65535\n").Bytes({1, 2, 3, 4})));
  CHECK(*WritePgm(shallow) == Blob(FileBuilder().Text("P5\n1 2\n255\nab")));
  CHECK(*WriteRaw(deep) == Blob{2, 1, 4, 3});
  const float one = 1;
  CHECK(*WriteRaw({&one, {1, 1}, 1, SampleType::kF32}) == Blob{0, 0, 0x80, 0x3f});

  const PixelView two_channels{padded, {1, 1}, 2, SampleType::kU16};
  for (const auto write : {WritePng, WritePgm, WriteRaw, WriteExr}) {
    CHECK_FALSE(write(two_channels));
    CHECK_FALSE(write({}));
  }
}

}  // namespace
}  // namespace tsbm::test
