// ABR, GIH, VBR, zips and bundles.

#include <cmath>
#include <numbers>
#include <thread>

#include "image/checks.h"
#include "image/zip_builder.h"
#include "tsbm/image/brush_set.h"
#include "tsbm/image/write_image.h"

namespace tsbm::test {
namespace {

// Each tip's name and pixels or error, then what was skipped.
std::string Tips(const Blob& file, std::string_view name = "") {
  const Result<BrushSet> set = OpenBrushSet(file, name);
  if (!set) return std::string(Name(set.error().code));
  std::string text;
  for (const Tip& tip : set->tips) {
    const Result<Image> image = tip.read({});
    text += tip.name + ": " +
            (image ? Text(image->pixels) : std::string(Name(image.error().code))) + "; ";
  }
  return text + std::to_string(set->skipped.size()) + " skipped";
}

FileBuilder AbrBitmap(Size size, int depth, int compression) {
  return FileBuilder()
      .Big(4, {-1, 5, size.height - 1, size.width + 5})
      .Big(2, {depth})
      .Bytes({compression});
}

const Blob kRawTip = AbrBitmap({2, 1}, 8, 0).Bytes({1, 200});
const Blob kRunTip = AbrBitmap({3, 2}, 8, 1).Big(2, {2, 4}).Bytes({254, 7, 2, 1, 2, 3});

Blob AbrText(std::string_view text) {
  FileBuilder units;
  units.Big(4, {std::ssize(text) + 1});
  for (const char letter : text) units.Big(2, {letter});
  return units.Zeros(2);
}

Blob NewAbr(int version, int minor, const std::vector<Blob>& tips, const Blob& description = {}) {
  FileBuilder samples;
  char id = 'a';
  for (const Blob& tip : tips) {
    const Blob record = FileBuilder().Bytes({1, id++}).Zeros(minor == 1 ? 10 : 264).Add(tip);
    samples.Section(record).Zeros(-record.size() % 4);
  }
  return FileBuilder()
      .Big(2, {version, minor})
      .Text("8BIMsamp")
      .Section(samples)
      .Text("8BIMdesc")
      .Section(description);
}

TEST_CASE("ABR: versions 1 and 2, with a computed tip among them") {
  for (const int version : {1, 2}) {
    FileBuilder file;
    file.Big(2, {version, 3, 1}).Section(Blob(14));
    for (const Blob& tip : {kRawTip, kRunTip}) {
      file.Big(2, {2}).Section(
          FileBuilder().Zeros(6).Add(version == 2 ? AbrText("n") : Blob()).Zeros(9).Add(tip));
    }
    CHECK(Tips(file, "a.ABR") == (version == 1 ? ": u8 1 200; : u8 7 7 7 / 1 2 3; 1 skipped"
                                               : "n: u8 1 200; n: u8 7 7 7 / 1 2 3; 1 skipped"));
    CHECK(Tips(file) == "unknown-format");
  }
}

TEST_CASE("ABR: versions 6 to 10, 16 bits, and a bad tip that costs only itself") {
  const Blob full = AbrBitmap({2, 1}, 16, 0).Big(2, {258, 65535});
  const Blob fifteen = AbrBitmap({2, 1}, 16, 1).Big(2, {5}).Bytes({3, 64, 0, 128, 0});
  const Blob overlong = AbrBitmap({3, 1}, 8, 1).Big(2, {2}).Bytes({250, 7});
  const Blob huge = AbrBitmap({16000, 16000}, 8, 0);
  for (int version = 6; version <= 10; ++version) {
    for (const int minor : {1, 2}) {
      CHECK(Tips(NewAbr(version, minor, {kRawTip, overlong, full, huge, fifteen})) ==
            ": u8 1 200; : corrupt-image; : u16 258 65535; : corrupt-image; : u16 32768 65535; 0 "
            "skipped");
    }
  }
  CHECK(Tips(NewAbr(11, 1, {kRawTip})) == "unsupported-format");
}

TEST_CASE("ABR: presets name their tips, and those with no samples are named") {
  const auto object = [](std::string_view kind, int fields) {
    return Blob(FileBuilder().Zeros(4).Section(FileBuilder().Text(kind)).Big(4, {fields}));
  };
  FileBuilder presets;
  presets.Big(4, {16}).Add(object("null", 1)).Zeros(4).Text("BrshVlLs").Big(4, {2});
  for (const char name : {'C', 'S'}) {
    presets.Text("Objc")
        .Add(object("brushPreset", 2))
        .Zeros(4)
        .Text("Nm  TEXT")
        .Add(AbrText(name == 'C' ? "C" : "$$$/Presets/Brushes/Soft=S"));
    presets.Zeros(4)
        .Text("BrshObjc")
        .Add(object(name == 'C' ? "computedBrush" : "sampledBrush", 3));
    presets.Zeros(4).Text("CrvsUnFl#Prc").Big(4, {2}).Zeros(16);
    presets.Zeros(4)
        .Text("DmtrUntF")
        .Zeros(12)
        .Section(FileBuilder().Text("sampledData"))
        .Text("TEXT")
        .Add(AbrText("b"));
  }
  CHECK(Tips(NewAbr(6, 2, {kRawTip, kRawTip}, presets)) == ": u8 1 200; S: u8 1 200; 1 skipped");
  const Blob none = NewAbr(6, 2, {}, presets);
  CHECK(OpenBrushSet(none).error().message.find("'C' is a computed tip") != std::string::npos);
}

Blob Gih(int count, const std::vector<Blob>& tips) {
  FileBuilder file;
  file.Text("P\n" + std::to_string(count) + " ncells:2\n");
  for (const Blob& tip : tips) file.Add(tip);
  return file;
}

const Blob kGrayGbr = Gbr(2, {2, 1}, 1).Bytes({1, 200});

TEST_CASE("GIH: gray and colour tips, and fewer than it declares") {
  const Blob colour = Gbr(2, {2, 1}, 4).Bytes({255, 0, 0, 9, 0, 0, 0, 255});
  const Blob opaque = Gbr(2, {2, 1}, 4).Bytes({55, 55, 55, 255, 255, 255, 255, 255});
  CHECK(Tips(Gih(3, {kGrayGbr, colour, opaque})) ==
        "P: u8 1 200; P: u8 9 255; P: u8 200 0; 0 skipped");
  CHECK(Tips(Gih(4, {kGrayGbr})) == "P: u8 1 200; 1 skipped");
  CHECK(Tips(Gih(2, {kGrayGbr, Blob(99, 7)})) == "P: u8 1 200; P: corrupt-image; 0 skipped");
  CHECK(RefusalSays(Gih(1, {kGrayGbr}), "PATH#1"));
  CHECK(Tips(FileBuilder().Text("P5 pen\r\n1\r\n").Add(kGrayGbr), "a.gih") ==
        "P5 pen: u8 1 200; 0 skipped");
}

TEST_CASE("A set that is cut short never passes for whole") {
  for (const Blob& file : {Gih(2, {kGrayGbr, kGrayGbr}), NewAbr(6, 1, {kRawTip, kRunTip})}) {
    const std::string whole = Tips(file);
    // The last 12 bytes of the ABR are an empty section, and padding may precede them.
    for (std::size_t size = 0; size < file.size() - (file[0] == 'P' ? 0 : 15); ++size) {
      const std::string cut = Tips({file.begin(), file.begin() + size});
      INFO(size, " bytes: ", cut);
      REQUIRE((!cut.ends_with("0 skipped") || cut.find("corrupt") != std::string::npos));
      REQUIRE(cut != whole);
    }
  }
}

TEST_CASE("A set is listed from its headers, and a tip read from its own bytes") {
  const Blob tip = AbrBitmap({200, 200}, 8, 0).Zeros(40'000);
  const Blob file = NewAbr(6, 2, std::vector(20, tip));
  std::size_t read = 0;
  const auto copy = [&](std::uint64_t offset, std::span<std::uint8_t> out) {
    std::copy_n(&file[offset], out.size(), out.begin());
    read += out.size();
    return true;
  };
  const Result<BrushSet> set = OpenBrushSet(SetFile{file.size(), copy});
  CHECK(std::exchange(read, 0) < 2 * tip.size());
  CHECK(set->tips[7].read({}));
  CHECK(read == tip.size());
}

TEST_CASE("VBR: shapes follow their formulas in doubles") {
  const Blob star = FileBuilder().Text(
      "GIMP-VBR\r\n1.5\r\nStar\r\ndiamond\r\n50\r\n40\r\n5\r\n0.5\r\n2.5\r\n17.5\r\n");
  const Pixels pixels = (*OpenBrushSet(star)->tips[0].read({})).pixels;
  REQUIRE(pixels.Dimensions() == Size{87, 87});
  constexpr double kTurn = 2 * std::numbers::pi;
  const std::uint16_t* sample = pixels.Samples<std::uint16_t>().data();
  double worst = 0;
  for (int y = -43; y <= 43; ++y) {
    for (int x = -43; x <= 43; ++x) {
      const double angle = std::remainder(std::atan2(y, x) + 17.5 / 360 * kTurn, kTurn / 5);
      const double reach = std::hypot(x, y) * (std::cos(angle) + 2.5 * std::abs(std::sin(angle)));
      const double f = std::pow(std::min(1.0, reach / 40), 0.8);
      worst = std::max(
          worst, std::abs(*sample++ / 65535.0 - (f < 0.5 ? 1 - 2 * f * f : 2 * (1 - f) * (1 - f))));
    }
  }
  CHECK(worst < 0.002);  // The model does not smooth across a sample.
  CHECK(crc32_z(0, WritePgm(pixels.View())->data(), 2 * 87 * 87) == 137990215);  // Golden.

  CHECK(Tips(FileBuilder().Text("GIMP-VBR\n1.0\nDot\n9\n0.5\n1\n1\n0")) ==
        "Dot: u16 65535; 0 skipped");
  CHECK(Tips(FileBuilder().Text("GIMP-VBR\n1.0\nBig\n9\n9000\n1\n1\n0")) ==
        "Big: past-limit; 0 skipped");
  CHECK(Tips(FileBuilder().Text("GIMP-VBR\n1.0\nCut\n9\n")) == "corrupt-image");
}

#ifdef TSBM_WITH_ZIP

const Blob kInkPng = Png({3, 1, 8, 4}, Deflated(Blob{0, 0, 255, 55, 51, 0, 0}));
const Blob kBundle = Zip({{"preview.png", kInkPng},
                          {"mimetype", FileBuilder().Text("application/x-krita-resourcebundle")},
                          {"brushes/a.png", kInkPng},
                          {"brushes/b.svg", {}},
                          {"brushes/c.gih", Gih(1, {kGrayGbr})},
                          {"brushes/d.gbr", kGrayGbr}});

TEST_CASE("A bundle's tips paint where they are dark and opaque; a zip's images are as stored") {
  CHECK(Tips(kBundle) ==
        "brushes/a.png: u8 255 40 0; brushes/c.gih: u8 1 200; brushes/d.gbr: u8 1 200; 1 skipped");
  CHECK(Tips(Zip({{"a/", {}},
                  {"a/._x.png", {1}},
                  {"../x.png", kInkPng},
                  {"y.png", {1}},
                  {"a.txt", {}},
                  {"a/Thumbs.db", {}},
                  {"z.abr", NewAbr(6, 1, {kRawTip})}})) ==
        "../x.png: u8 0,255 55,51 0,0; y.png: unknown-format; z.abr: u8 1 200; 1 skipped");
  CHECK(Tips(Zip({{"k.bundle", kBundle}})) == Tips(kBundle));
  CHECK(Tips(Zip({{"k.bundle", Zip({{"brushes/k.bundle", kBundle}})}})) ==
        "brushes/k.bundle: unsupported-format; 0 skipped");
  CHECK(Tips(Zip({})) == "unsupported-format");
}

TEST_CASE("A zip past the limit is refused unread, and a lying entry costs only itself") {
  const Member large{"a.png", kInkPng, 3'000'000'000};
  CHECK(Tips(Zip({large, large})) == "past-limit");
  CHECK(Tips(Zip({large, {"in.bundle", Zip({large})}})) == "past-limit");
  Blob file = Zip({{"crc.gbr", kGrayGbr}, large, {"b.png", kInkPng, 9}, {"c.gbr", kGrayGbr}});
  std::ranges::search(file, std::string_view("PK\1\2")).begin()[16] ^= 1;
  CHECK(Tips(file) ==
        "crc.gbr: corrupt-image; a.png: corrupt-image; b.png: corrupt-image; c.gbr: u8 1 200; 0 "
        "skipped");
  file.pop_back();
  CHECK(Tips(file) == "corrupt-image");
}

TEST_CASE("A large set within a zip is read in any order, and its checksum counts") {
  constexpr std::uint8_t kCount = 24;
  std::vector<Blob> tips(kCount);
  for (std::uint8_t i = 0; i < kCount; ++i) tips[i] = Gbr(2, {900, 900}, 1).Add(Blob(900 * 900, i));
  Blob file = Zip({{"a.gih", Gih(kCount, tips)}, {"b.gbr", kGrayGbr}});
  const Result<BrushSet> set = OpenBrushSet(file);
  for (const int i : {5, 4, 23, 0, 22, 1}) {
    CHECK(std::ranges::count(set->tips[i].read({})->pixels.Bytes(), i) == 900 * 900);
    CHECK(set->tips[kCount].read({}));
  }
  std::ranges::search(file, std::string_view("PK\1\2")).begin()[16] ^= 1;
  CHECK(Tips(file) == "a.gih: corrupt-image; b.gbr: u8 1 200; 0 skipped");
}

TEST_CASE("Threads may read a bundle's tips at once") {
  const Result<BrushSet> set = OpenBrushSet(kBundle);
  int good[3] = {};
  {
    std::vector<std::jthread> threads(3);
    for (int i = 0; i < 3; ++i) {
      threads[i] = std::jthread([&, i] {
        for (int n = 0; n < 50; ++n) good[i] += static_cast<bool>(set->tips[(i + n) % 3].read({}));
      });
    }
  }
  CHECK(good[0] + good[1] + good[2] == 150);
}

#endif

}  // namespace
}  // namespace tsbm::test
