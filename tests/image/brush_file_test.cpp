// PSD, GBR and raw, and how a file finds its reader.

#include <bit>
#include <cmath>
#include <new>

#include "image/checks.h"
#include "support/random.h"

namespace tsbm::test {
namespace {

constexpr int kPsdBitmap = 0, kPsdGray = 1, kPsdIndexed = 2, kPsdRgb = 3, kPsdCmyk = 4;

struct PsdParts {
  int mode, channels, depth;
  Size size;
  Blob mode_data, resources, layers;
};

// Up to the flattened picture.
FileBuilder Psd(const PsdParts& psd) {
  return FileBuilder()
      .Text("8BPS")
      .Big(2, {1, 0, 0, 0, psd.channels})
      .Big(4, {psd.size.height, psd.size.width})
      .Big(2, {psd.depth, psd.mode})
      .Section(psd.mode_data)
      .Section(psd.resources)
      .Section(psd.layers);
}

FileBuilder RawPsd(const PsdParts& psd) { return Psd(psd).Big(2, {0}); }
FileBuilder PackedPsd(const PsdParts& psd) { return Psd(psd).Big(2, {1}); }

Blob Resource(int id, const Blob& data) {
  return FileBuilder().Text("8BIM").Big(2, {id, 0}).Section(data).Zeros(data.size() % 2);
}

const Blob kTransparentLayers = FileBuilder().Section({0xff, 0xff});

TEST_CASE("PSD: gray is read, 16 bits stay 16, and alpha leaves the colour alone") {
  CHECK(Read(RawPsd({kPsdGray, 1, 8, {2, 1}}).Bytes({1, 2})) == "u8 1 2");
  CHECK(Read(RawPsd({kPsdRgb, 3, 16, {1, 1}}).Big(2, {258, 2, 3})) == "u16 258,2,3");
  CHECK(Read(RawPsd({kPsdRgb, 4, 8, {1, 1}}).Bytes({200, 150, 10, 128})) == "u8 200,150,10,128");
  CHECK(Read(RawPsd({kPsdGray, 1, 32, {1, 1}}).Big(4, {0x3f000000})) == "f32 0.5");
  CHECK(Read(RawPsd({kPsdBitmap, 1, 1, {2, 1}}).Bytes({0x80})) == "u8 0 255");
  Blob planes(768);
  planes[1] = 4, planes[257] = 5, planes[513] = 6;
  CHECK(Read(RawPsd({kPsdIndexed, 1, 8, {1, 1}, planes}).Bytes({1})) == "u8 4,5,6");
}

TEST_CASE("PSD: runs, also in the large format") {
  CHECK(Read(PackedPsd({kPsdGray, 1, 8, {3, 2}}).Big(2, {2, 5}).Bytes({254, 7, 128, 2, 1, 2, 3})) ==
        "u8 7 7 7 / 1 2 3");
  CHECK(Read(PackedPsd({kPsdGray, 1, 16, {2, 1}}).Big(2, {2}).Bytes({253, 1})) == "u16 257 257");
  CHECK(RefusalSays(PackedPsd({kPsdGray, 1, 8, {3, 1}}).Big(2, {2}).Bytes({253, 7}), "length"));
  CHECK(RefusalSays(PackedPsd({kPsdGray, 1, 8, {3, 1}}).Big(2, {2}).Bytes({255, 7}), "length"));
  Blob large = Psd({kPsdGray, 1, 8, {2, 1}}).Zeros(4).Big(2, {1}).Big(4, {2}).Bytes({255, 7});
  large[5] = 2;
  CHECK(Read(large) == "u8 7 7");
}

TEST_CASE("PSD: transparency is found among tagged blocks, and as a palette's index") {
  const auto with_blocks = [](std::string_view last) {
    const Blob blocks =
        FileBuilder().Zeros(8).Text("8BIMPatt").Section({1}).Zeros(3).Text(last).Zeros(4);
    return Read(RawPsd({kPsdGray, 2, 8, {2, 1}, {}, {}, blocks}).Bytes({0, 255, 255, 0}));
  };
  CHECK(with_blocks("8BIMMtrn") == "u8 0,255 0,0");
  CHECK(with_blocks("8BIMTxt2") == "u8 0,255 255,0");
  const Blob second_is_clear = Resource(1047, {0, 1});
  CHECK(Read(RawPsd({kPsdIndexed, 1, 8, {2, 1}, Blob(768, 7), second_is_clear}).Bytes({0, 1})) ==
        "u8 7,255 7,0");
  CHECK(RefusalSays(RawPsd({kPsdIndexed, 1, 8, {1, 1}}).Zeros(1), "mode"));
}

TEST_CASE("PSD: a spot colour is not alpha") {
  const Blob kinds = FileBuilder().Big(4, {1}).Zeros(12).Bytes({2}).Zeros(12).Bytes({1});
  const Blob resources = FileBuilder().Add(Resource(1000, {1})).Add(Resource(1077, kinds));
  CHECK(Read(RawPsd({kPsdGray, 2, 8, {1, 1}, {}, resources}).Bytes({1, 2})) == "u8 1");
  CHECK(Read(RawPsd({kPsdGray, 3, 8, {1, 1}, {}, resources}).Bytes({1, 2, 3})) == "u8 1,3");
}

TEST_CASE("PSD: one ink on transparency loses its white backing; nothing else changes") {
  const auto read = [](const Blob& layers, const Blob& gray) {
    return Read(RawPsd({kPsdGray, 2, 8, {3, 1}, {}, {}, layers}).Add(gray).Bytes({255, 100, 0}));
  };
  CHECK(read(kTransparentLayers, {0, 155, 255}) == "u8 0,255 0,100 0,0");
  CHECK(read(kTransparentLayers, {128, 205, 255}) == "u8 128,255 128,100 128,0");
  CHECK(read(kTransparentLayers, {0, 255, 255}) == "u8 0,255 255,100 255,0");
  CHECK(read({}, {0, 155, 255}) == "u8 0,255 155,100 255,0");

  const Blob deep_layers = FileBuilder().Zeros(8).Text("8BIMMt16").Zeros(4);
  CHECK(Read(RawPsd({kPsdGray, 2, 16, {2, 1}, {}, {}, deep_layers}).Big(2, {0, 65535, 65535, 0})) ==
        "u16 0,65535 0,0");
}

TEST_CASE("PSD: refusals") {
  CHECK(RefusalSays(RawPsd({kPsdCmyk, 4, 8, {1, 1}}).Zeros(4), "CMYK"));
  const Blob unmerged = Resource(1057, {0, 0, 0, 1, 0});
  CHECK(RefusalSays(RawPsd({kPsdGray, 1, 8, {1, 1}, {}, unmerged, kTransparentLayers}).Zeros(1),
                    "Maximize Compatibility"));
  CheckTruncations(RawPsd({kPsdGray, 3, 16, {2, 2}, {}, {}, kTransparentLayers}).Zeros(24));
  CheckTruncations(PackedPsd({kPsdGray, 1, 8, {3, 2}}).Big(2, {2, 4}).Bytes({254, 7, 2, 1, 2, 3}));
  CHECK(EarlyRefusal(RawPsd({kPsdRgb, 3, 16, {16384, 16384}}).Zeros(99)) == "corrupt-image");
  CHECK(EarlyRefusal(PackedPsd({kPsdGray, 1, 8, {16384, 16384}}).Zeros(40000)) == "corrupt-image");
}

TEST_CASE("GBR: each version, gray and colour") {
  CHECK(Read(Gbr(1, {2, 1}, 1).Bytes({0, 200})) == "u8 0 200");
  CHECK(Read(Gbr(2, {1, 2}, 1).Bytes({0, 200})) == "u8 0 / 200");
  CHECK(Read(Gbr(2, {1, 1}, 4).Bytes({1, 2, 3, 4})) == "u8 1,2,3,4");
  CHECK(ReadImage(Blob(Gbr(2, {1, 1}, 1).Zeros(1)))->pixels.Meaning().white_paints);
  CHECK(RefusalSays(Gbr(2, {1, 1}, 7).Zeros(7), "depth"));
  CHECK(Read(Gbr(3, {1, 1}, 18).Big(2, {0x3f00})) == "f32 0.5");
  CheckTruncations(Gbr(1, {2, 2}, 1).Zeros(4));
  CheckTruncations(Gbr(2, {2, 1}, 4).Zeros(8));
  CHECK(EarlyRefusal(Gbr(2, {16384, 16384}, 4)) == "corrupt-image");
}

TEST_CASE("Raw: the extension gives the type, and the size must fit") {
  const Blob four{1, 2, 0x80, 0x3f};
  CHECK(Read(four, {.name = "a.r8"}) == "u8 1 2 / 128 63");
  CHECK(Read({0, 0, 0x80, 0x3f}, {.name = "a.R32"}) == "f32 1");
  CHECK(Read({1, 2}, {.name = "a.raw"}) == "u16 513");
  CHECK(Read({1, 2}, {.name = "a.r16", .big_endian = true}) == "u16 258");
  CHECK(Read(four, {.name = "a.r16", .raw_size = Size{1, 2}}) == "u16 513 / 16256");
  CHECK(Read(four, {.name = "-", .raw_size = Size{2, 1}}) == "u16 513 16256");
  CHECK(Read(four, {.name = "a.r16"}) == "needs-raw-size");
  CHECK(RefusalSays(four, "--raw-size WxH, or name the file .r8", {.name = "a.raw"}));
  CHECK(Read(four, {.name = "a.r8", .raw_size = Size{3, 1}}) == "needs-raw-size");
  CHECK(Read(Blob(16386), {.name = "a.r8", .raw_size = Size{16386, 1}}) == "past-limit");
  CheckTruncations(Blob(12), {.name = "a.r16", .raw_size = Size{3, 2}});
}

// 32 by 32 samples, from a hill between 0 and 1.
template <typename Encode>
Blob Hill(Encode encode) {
  FileBuilder file;
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 32; ++x) encode(file, 1 - std::hypot(x - 15.3, y - 15.6) / 23);
  }
  return file;
}

bool SeemsSwapped(const Blob& file, const ReadOptions& options) {
  const Result<Image> image = ReadImage(file, options);
  if (!image) return image.error().message.find("--big-endian") != std::string::npos;
  return !image->findings.empty() && image->findings[0].code == FindingCode::kSwappedBytes;
}

TEST_CASE("Raw: the wrong byte order is reported, and only that") {
  const auto integers = [](int peak, int step) {
    return Hill(
        [=](FileBuilder& file, double v) { file.Little(2, {std::lround(v * peak) * step}); });
  };
  const Blob floats = Hill([](FileBuilder& file, double v) {
    file.Big(4, {std::bit_cast<std::uint32_t>(static_cast<float>(v))});
  });
  CHECK_FALSE(SeemsSwapped(integers(65535, 1), {.name = "a.r16"}));
  CHECK(SeemsSwapped(integers(65535, 1), {.name = "a.r16", .big_endian = true}));
  CHECK_FALSE(SeemsSwapped(integers(255, 256), {.name = "a.r16"}));
  CHECK_FALSE(SeemsSwapped(integers(255, 257), {.name = "a.r16"}));
  CHECK_FALSE(SeemsSwapped(Random(1).Samples<std::uint8_t>(2048), {.name = "a.r16"}));
  CHECK(SeemsSwapped(floats, {.name = "a.r32"}));
  CHECK_FALSE(SeemsSwapped(floats, {.name = "a.r32", .big_endian = true}));
}

TEST_CASE("Raw: samples may start like a signature, and a picture may have a raw name") {
  using namespace std::string_view_literals;
  for (const std::string_view start : {"BM"sv, "P5 1"sv, "\xff\xd8\xff"sv, "II*\0"sv, "8BPS"sv,
                                       "v/1\x01"sv, "GIF8"sv, "\x89PNG"sv}) {
    const Result<Image> image =
        ReadImage(Blob(FileBuilder().Text(start).Zeros(64 - start.size())), {.name = "a.r8"});
    REQUIRE(image);
    CHECK(image->format == "raw");
  }
  CHECK(Read(FileBuilder().Text("P5 5 1 255\nabcde"), {.name = "a.r8"}) == "u8 97 98 99 100 101");
  CHECK(Read(FileBuilder().Text("\x89PNG\r\n\x1a\n!"), {.name = "a.r8"}) == "corrupt-image");
}

TEST_CASE("Formats that we know but do not read are named") {
  const auto named = [](const Blob& file, std::string_view name) {
    return RefusalSays(file, name, {.name = "a.png"}) &&
           Read(file, {.name = "a.png"}) == "unsupported-format";
  };
  const Blob pointer = FileBuilder().Text("version https://git-lfs.github.com/spec/v1\n").Zeros(85);
  CHECK(named(FileBuilder().Text("RIFF....WEBPVP8 "), "WebP"));
  CHECK(named(FileBuilder().Text("GIF89a"), "GIF"));
  CHECK(named(FileBuilder().Text("DDS |"), "DDS"));
  CHECK(named(FileBuilder().Text("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 9 +X 9\n"), "HDR"));
  CHECK(named(FileBuilder().Big(2, {6, 2}).Text("8BIMsamp"), "ABR"));
  CHECK(named(FileBuilder().Text("Pipe\n1 ncells:1\n").Add(Blob(Gbr(2, {1, 1}, 1))), "GIH"));
  CHECK(named(pointer, "git lfs pull"));
  CHECK(RefusalSays(pointer, "git lfs pull", {.name = "square.r16"}));
  CHECK(RefusalSays({0, 2, 0, 1}, "ABR", {.name = "old.abr"}));
  CHECK(RefusalSays({}, "empty", {.name = "a.r16"}));
  CHECK(Read(FileBuilder().Text("hello")) == "unknown-format");
}

TEST_CASE("The caller hears once before memory is set aside, and what it throws passes through") {
  const Blob file = Gbr(2, {3, 2}, 4).Zeros(24);
  int calls = 0;
  const auto count = [&](Size size, std::size_t bytes) {
    CHECK((size == Size{3, 2} && bytes == 24));
    ++calls;
  };
  CHECK(ReadImage(file, {.before_allocating = count}));
  CHECK(calls == 1);
  const auto refuse = [](Size, std::size_t) { throw std::bad_alloc(); };
  CHECK_THROWS_AS(Read(file, {.before_allocating = refuse}), std::bad_alloc);
}

TEST_CASE("An oversize file is refused from its start and its length") {
  const auto verdict = [](const Blob& start, std::uint64_t bytes, const char* name) {
    const Status status = CheckImageStart(start, bytes, {.name = name});
    return std::string(status ? "passed" : Name(status.error().code));
  };
  CHECK(verdict(Blob(99), 2ULL * 65536 * 65536, "a.r16") == "past-limit");
  CHECK(verdict(Blob(99), 3'000'000'000, "a.raw") == "needs-raw-size");
  CHECK(verdict(Blob(99), 2ULL * 16385 * 16385, "a.r16") == "passed");
  CHECK(verdict(FileBuilder().Text("P5 40000 9 255\nab"), 999, "a") == "past-limit");
  CHECK(verdict(FileBuilder().Text("P5 400 9 255\nab"), 999, "a.raw") == "passed");
}

TEST_CASE("HasImageExtension") {
  for (const char* name : {"a.png", "b/a.b.EXR", "a.Tiff", "a.jpeg", "a.r16", "a.gbr"}) {
    CHECK(HasImageExtension(name));
  }
  for (const char* name : {"png", "a.png/b", "a.tsbm", "a.png.tsbm-options", "a.gif", ""}) {
    CHECK_FALSE(HasImageExtension(name));
  }
}

}  // namespace
}  // namespace tsbm::test
