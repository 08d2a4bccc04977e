#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <ImfTiledOutputPart.h>

#include <algorithm>
#include <cmath>

#include "image/checks.h"
#include "tsbm/image/write_image.h"

namespace tsbm::test {
namespace {

Imf::Header Header(Size size, const std::vector<std::string>& channels) {
  Imf::Header header(size.width, size.height);
  header.setType(Imf::SCANLINEIMAGE);
  for (const std::string& name : channels) header.channels().insert(name, Imf::FLOAT);
  return header;
}

// In each channel, sample i is its name's last letter's place in the alphabet, plus i / 1024.
float SampleOf(std::string_view channel, std::size_t i) {
  return static_cast<float>(channel.back() & 31) + static_cast<float>(i) / 1024;
}

void WritePart(Imf::MultiPartOutputFile& file, int part) {
  const Imf::Header& header = file.header(part);
  const Imath::V2i size = header.dataWindow().size() + Imath::V2i(1, 1);
  std::vector<Blob> planes;
  Imf::FrameBuffer frame;
  for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
    const Imf::PixelType type = channel.channel().type;
    FileBuilder plane;
    for (int i = 0; i < size.x * size.y; ++i) {
      const float value = SampleOf(channel.name(), i);
      const half small = value;
      const unsigned whole = 0x40000000U * i;
      const void* sample = &value;
      if (type == Imf::HALF) sample = &small;
      if (type == Imf::UINT) sample = &whole;
      plane.Add({static_cast<const std::uint8_t*>(sample), type == Imf::HALF ? 2U : 4U});
    }
    frame.insert(channel.name(),
                 Imf::Slice::Make(type, planes.emplace_back(plane).data(), header.dataWindow()));
  }
  if (header.hasTileDescription()) {
    Imf::TiledOutputPart tiles(file, part);
    tiles.setFrameBuffer(frame);
    for (int level = 0; level < tiles.numLevels(); ++level) {
      tiles.writeTiles(0, tiles.numXTiles(level) - 1, 0, tiles.numYTiles(level) - 1, level);
    }
  } else {
    Imf::OutputPart lines(file, part);
    lines.setFrameBuffer(frame);
    lines.writePixels(size.y);
  }
}

Blob Exr(const std::vector<Imf::Header>& parts) {
  Imf::StdOSStream stream;
  {
    Imf::MultiPartOutputFile file(stream, parts.data(), static_cast<int>(parts.size()));
    for (int part = 0; part < file.parts(); ++part) WritePart(file, part);
  }
  return FileBuilder().Text(stream.str());
}

Imf::Header Tiled(Imf::Header header) {
  header.setType(Imf::TILEDIMAGE);
  header.setTileDescription(Imf::TileDescription(16, 8, Imf::MIPMAP_LEVELS));
  return header;
}

TEST_CASE("EXR: which channels make the picture") {
  const auto read = [](const std::vector<std::string>& names) {
    return Read(Exr({Header({1, 1}, names)}));
  };
  CHECK(read({"Y"}) == "f32 25");
  CHECK(read({"R"}) == "f32 18");
  CHECK(read({"A"}) == "f32 1");
  CHECK(read({"height"}) == "f32 20");
  CHECK(read({"Y", "A", "Z"}) == "f32 25,1");
  CHECK(read({"Z", "A"}) == "f32 26,1");
  CHECK(read({"R", "G"}) == "f32 18,7,0");
  CHECK(read({"r", "g", "b", "a"}) == "f32 18,7,2,1");
  CHECK(read({"Y", "diffuse.R", "diffuse.G"}) == "f32 25");
  CHECK(read({"Z", "N.X", "N.Y", "mask.red", "mask.alpha"}) == "f32 4,1");
  CHECK(read({"View.AO.R", "View.Combined.G"}) == "f32 7");
  CHECK(RefusalSays(Exr({Header({1, 1}, {"flow", "height"})}), "flow, height"));
  CHECK(read({"one.R", "two.R"}) == "unsupported-format");
}

TEST_CASE("EXR: every compression, half and float, in lines and in tiles") {
  for (int method = 0; method <= Imf::DWAB_COMPRESSION; ++method) {
    for (const Imf::PixelType type : {Imf::HALF, Imf::FLOAT}) {
      Imf::Header header = Header({37, 35}, {});
      header.channels().insert("Y", type);
      header.compression() = static_cast<Imf::Compression>(method);
      const float tolerance = method > Imf::PIZ_COMPRESSION ? 0.5F : type == Imf::HALF ? 0.01F : 0;
      for (const Imf::Header& part : {header, Tiled(header)}) {
        INFO("compression ", method, ", type ", type, ", ", part.type());
        const Result<Image> image = ReadImage(Exr({part}));
        REQUIRE(image);
        REQUIRE(image->pixels.Dimensions() == Size{37, 35});
        std::size_t i = 0;
        CHECK(std::ranges::all_of(image->pixels.Samples<float>(), [&](float sample) {
          return std::abs(sample - SampleOf("Y", i++)) <= tolerance;
        }));
      }
    }
  }
}

TEST_CASE("EXR: integers, parts, and luminance with chroma") {
  Imf::Header integers = Header({3, 1}, {});
  integers.channels().insert("Y", Imf::UINT);
  CHECK(Read(Exr({integers})) == "f32 0 0.25 0.5");

  std::vector<Imf::Header> parts{Header({1, 1}, {"G"}), Header({1, 1}, {"B"})};
  parts[0].setName("first");
  parts[1].setName("second");
  CHECK(Read(Exr(parts)) == "f32 7");
  CheckTruncations(Exr(parts));
  parts[1].setName("View.Combined");
  CHECK(Read(Exr(parts)) == "f32 2");
  parts[1].setName("second");
  parts[0].channels() = Header({1, 1}, {"Z"}).channels();
  CHECK(Read(Exr(parts)) == "f32 2");

  Imf::StdOSStream stream;
  {
    const Imf::Rgba orange(1, 0.5F, 0.25F);
    Imf::RgbaOutputFile file(stream, Imf::Header(4, 4), Imf::WRITE_YC);
    file.setFrameBuffer(&orange, 0, 0);
    file.writePixels(4);
  }
  const Result<Image> image = ReadImage(Blob(FileBuilder().Text(stream.str())));
  REQUIRE((image && image->pixels.Channels() == 3));
  CHECK(image->pixels.Samples<float>()[45] == doctest::Approx(1).epsilon(0.02));
  CHECK(image->pixels.Samples<float>()[47] == doctest::Approx(0.25).epsilon(0.02));
}

TEST_CASE("EXR: the display window frames the data") {
  const auto read = [](Size display, const Imath::Box2i& data) {
    Imf::Header header = Header(display, {"A"});
    header.dataWindow() = data;
    return Read(Exr({header}));
  };
  CHECK(read({3, 2}, {{1, 1}, {1, 1}}) == "f32 0 0 0 / 0 1 0");
  CHECK(read({1, 1}, {{-1, -1}, {1, 1}}) == "f32 1.00391");
  CHECK(read({2, 1}, {{1, 0}, {2, 0}}) == "f32 1 1.00098");
  CHECK(read({2, 2}, {{-9, 9}, {-9, 9}}) == "f32 1");
  CHECK(read({16384, 16384}, {{0, 0}, {0, 0}}) == "unsupported-format");
}

// With new bytes at the start of the value of an attribute, counting its size as the first four.
Blob Patched(Blob file, const std::string& attribute, std::size_t at, const Blob& bytes) {
  const auto type = std::ranges::search(file, attribute).end() + 1;
  std::ranges::copy(bytes, std::find(type, file.end(), 0) + 1 + at);
  return file;
}

TEST_CASE("EXR: truncations and lying headers are refused") {
  CheckTruncations(Exr({Header({5, 20}, {"Y"})}));
  CheckTruncations(Exr({Tiled(Header({5, 9}, {"Y"}))}));
  for (int method = 0; method <= Imf::DWAB_COMPRESSION; ++method) {
    INFO("compression ", method);
    Imf::Header header = Header({64, 4}, {"Y"});
    header.compression() = static_cast<Imf::Compression>(method);
    const Blob file = Exr({header});
    const auto resized = [&](int width, int height) {
      return Patched(file, "dataWindow", 12, FileBuilder().Little(4, {width - 1, height - 1}));
    };
    CHECK(Read(resized(72, 4)) == "corrupt-image");
    CHECK(Read(resized(40, 4)) == "corrupt-image");
    CHECK(Read(resized(64, 9)) == "corrupt-image");
    CHECK(EarlyRefusal(resized(16384, 16384)) == "corrupt-image");
    CHECK(Read(Patched(file, "compression", 4, {11})) == "unsupported-format");
    CHECK(EarlyRefusal(resized(16386, 4)) == "past-limit");
    CHECK(EarlyRefusal(Patched(file, "type", 0, {0, 0, 0, 0x70})) == "corrupt-image");
  }
}

TEST_CASE("WriteExr: OpenEXR reads it, and every float comes back") {
  const float padded[] = {0.5F, 1.0F / 65535, 9, -2, 3, 9};
  const Blob file = *WriteExr({padded, {2, 2}, 1, SampleType::kF32, 12});
  CHECK(Read(file) == "f32 0.5 1.5259e-05 / -2 3");
  CHECK(Read(*WriteExr({padded, {1, 2}, 3, SampleType::kF32})) == "f32 0.5,1.5259e-05,9 / -2,3,9");

  Imf::StdISStream stream;
  stream.str({file.begin(), file.end()});
  Imf::RgbaInputFile input(stream);
  Imf::Rgba pixels[4];
  input.setFrameBuffer(pixels, 1, 2);
  input.readPixels(0, 1);
  CHECK((pixels[0].g == 0.5F && pixels[3].g == 3.0F));
}

}  // namespace
}  // namespace tsbm::test
