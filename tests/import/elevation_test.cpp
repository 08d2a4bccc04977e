#include <doctest/doctest.h>

#include <cmath>
#include <ostream>

#include "import/pictures.h"
#include "tsbm/import/heights.h"
#include "tsbm/import/import.h"

namespace tsbm::test {
namespace {

template <typename Sample>
Pixels Meaning(const std::vector<Sample>& samples, const SampleMeaning& meaning) {
  Pixels pixels = Picture({2, 2}, 1, samples);
  pixels.Meaning() = meaning;
  return pixels;
}

Unorms MaskOf(const Pixels& pixels, const ImportOptions& options) {
  return UnormsOf(std::move(Import(pixels.View(), options)->plane));
}

TEST_CASE("voids count for no range, and are 0 in a mask whatever the fixes") {
  const Pixels floats = Meaning<float>({NAN, 200, 650, 2000}, {.elevation = true});
  const Pixels words =
      Meaning<std::uint16_t>({65535, 200, 650, 2000}, {.elevation = true, .void_sample = 65535});
  for (const Pixels* pixels : {&floats, &words}) {
    CHECK(MaskOf(*pixels, {.auto_range = true}) == Unorms{0, 0, 16384, 65535});
    CHECK(MaskOf(*pixels, {.range = Range{200, 1100}}) == Unorms{0, 0, 32768, 65535});
    CHECK(MaskOf(*pixels, {.invert = true, .normalize = true})[0] == 0);
    CHECK(MaskOf(*pixels, {.invert = true, .normalize = true})[1] == 65535);
    CHECK(UnormsOf((*ReadHeightsAsPlane(pixels->View(), {.range = Range{200, 2000}})).samples) ==
          Unorms{16384, 0, 16384, 65535});
  }
  CHECK(MaskOf(words, {}) == Unorms{0, 200, 650, 2000});
  CHECK(Codes(Import(floats.View())->findings) == "scaled-float hard-border voids");
  CHECK(Import(Meaning<float>({NAN, NAN, NAN, NAN}, {.elevation = true})).error().code ==
        ErrorCode::kNotFinite);
  CHECK(Import(Meaning<float>({INFINITY, 0, 0, 0}, {.elevation = true})).error().code ==
        ErrorCode::kNotFinite);
}

TEST_CASE("unsigned heights with an alpha band are a picture until a range is given, and say so") {
  Pixels banded = Picture({2, 1}, 2, Unorms{0, 0, 900, 65535});
  banded.Meaning().elevation = true;
  CHECK(Import(banded.View())->notes.at(0).ends_with("--range auto"));
  CHECK(Import(banded.View(), {.auto_range = true})->extent->high == 900);
}

TEST_CASE("a range on signed integers is in their units, or within 1.001 in shares") {
  const std::vector<float> whole{200, 300, 400, 600};
  std::vector<float> shares = whole;
  for (float& share : shares) share /= 32767;
  const Pixels plain = Meaning(shares, {.integer_white = 32767});
  const Pixels elevation = Meaning(whole, {.elevation = true, .integer_white = 32767});
  for (const Pixels* pixels : {&plain, &elevation}) {
    CHECK(MaskOf(*pixels, {.range = Range{200, 600}}) == Unorms{0, 16384, 32768, 65535});
    CHECK(MaskOf(*pixels, {.range = Range{0, 1}}) == Unorms{400, 600, 800, 1200});
  }
}

TEST_CASE("the range that a refusal suggests leaves out what only marks a void") {
  const Error refusal = Import(Meaning<float>({-3.4e38F, -9999, 200, 2000}, {})).error();
  CHECK(refusal.message.ends_with("give --range LO:HI, such as --range 200:2000"));
}

TEST_CASE("heights packed in RGB follow the published formulas, and are noticed") {
  struct Packing {
    Channel channel;
    double scale, offset;
  };
  for (const auto [channel, scale, offset] :
       {Packing{Channel::kTerrarium, 1.0 / 256, -32768}, Packing{Channel::kMapbox, 0.1, -10000}}) {
    for (const double peak : {150.0, 3776.0}) {
      const auto height = [=](int x, int y) {
        return 20 + peak * std::exp(-std::hypot(x - 32, y - 30) / 20);
      };
      std::vector<std::uint8_t> rgb;
      for (int i = 0; i < 64 * 64; ++i) {
        const long packed = std::lround((height(i % 64, i / 64) - offset) / scale);
        for (const int shift : {16, 8, 0})
          rgb.push_back(static_cast<std::uint8_t>(packed >> shift));
      }
      const Pixels tile = Picture({64, 64}, 3, rgb);
      const Result<Heights> heights = ReadHeights(tile.View(), {.channel = channel});
      CHECK(std::abs(heights->At(9, 41) - height(9, 41)) <= scale / 2);
      CHECK(heights->findings.empty());
      const Result<Heights> misread = ReadHeights(tile.View());
      REQUIRE(Codes(misread->findings) == "packed-rgb");
      CHECK(misread->findings[0].message.find(Name(channel)) != std::string::npos);
      CHECK(misread->notes.size() == 1);  // Only 8 bits.
    }
  }
  // Too steep for a carry to show, and too gentle for one to happen.
  Pixels steep = Noise<std::uint8_t>({64, 64}, 3);
  Pixels gentle = Noise<std::uint8_t>({64, 64}, 3);
  for (std::size_t i = 0; i < 64 * 64; ++i) {
    steep.Bytes()[3 * i] = static_cast<std::uint8_t>(130 + i % 64 / 4);
    const std::uint8_t metres[] = {129, static_cast<std::uint8_t>(i % 64), 0};
    std::ranges::copy(metres, &gentle.Bytes()[3 * i]);
  }
  CHECK(Codes(ReadHeights(steep.View())->findings) == "packed-rgb");
  CHECK(Codes(ReadHeights(gentle.View())->findings) == "packed-rgb");
  CHECK(ReadHeights(Noise<std::uint8_t>({256, 256}, 3).View())->findings.empty());
  CHECK_FALSE(Import(Noise<std::uint8_t>({2, 2}), {.channel = Channel::kMapbox}));
}

TEST_CASE("a void takes the nearest valid height: the leftmost, then the upper, on a tie") {
  Random random(4);
  for (int trial = 0; trial < 100; ++trial) {
    const Size size{random.Between(1, 24), random.Between(1, 24)};
    const int count = size.width * size.height;
    std::vector<float> samples(count, NAN);
    for (int n = random.Between(1, trial % 2 == 0 ? 5 : count); n > 0; --n) {
      const int at = random.Between(0, count - 1);
      samples[at] = static_cast<float>(at);
    }
    Pixels pixels = Picture(size, 1, samples);
    pixels.Meaning().elevation = true;
    const Result<Heights> heights = ReadHeights(pixels.View(), {.sea = SeaFill::kNearest});
    for (int i = 0; i < count; ++i) {
      std::tuple<int, int, int> best{INT32_MAX, 0, 0};
      for (int j = 0; j < count; ++j) {
        const int dx = j % size.width - i % size.width, dy = j / size.width - i / size.width;
        if (!std::isnan(samples[j])) best = std::min(best, {dx * dx + dy * dy, dx, j});
      }
      REQUIRE(heights->At(i % size.width, i / size.width) == std::get<2>(best));
    }
  }
}

}  // namespace
}  // namespace tsbm::test
