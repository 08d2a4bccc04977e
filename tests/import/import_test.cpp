#include "tsbm/import/import.h"

#include <doctest/doctest.h>

#include <cmath>
#include <ostream>

#include "import/pictures.h"
#include "tsbm/import/heights.h"

namespace tsbm::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Floats = std::vector<float>;

template <typename Sample>
Result<Imported> ImportQuad(const std::vector<Sample>& samples, const ImportOptions& options = {}) {
  return Import(Picture({2, 2}, static_cast<int>(samples.size() / 4), samples), options);
}

template <typename Sample>
Unorms Quad(const std::vector<Sample>& samples, const ImportOptions& options = {}) {
  return UnormsOf(std::move(ImportQuad(samples, options)->plane));
}

Pixels AsFloats(const Pixels& pixels) {
  Floats floats;
  for (const std::uint16_t u : pixels.Samples<std::uint16_t>())
    floats.push_back(static_cast<float>(u / 65535.0));
  return Picture(pixels.Dimensions(), pixels.Channels(), floats);
}

TEST_CASE("auto finds the channel with the shape, at every depth") {
  const std::pair<Bytes, const char*> cases[] = {
      {{0, 9, 9, 9}, "gray"},
      {{5, 0, 0, 5, 9, 9, 5, 0, 0, 5, 0, 0}, "green"},
      {{5, 5, 0, 5, 5, 9, 5, 5, 0, 5, 5, 0}, "blue"},
      {{5, 6, 7, 5, 6, 7, 5, 6, 7, 5, 6, 7}, "red"},
      {{0, 0, 99, 0, 200, 0, 9, 0}, "gray"},              // Alpha is constant.
      {{0, 128, 99, 255, 200, 254, 9, 255}, "gray"},      // Alpha is nowhere under half.
      {{0, 254, 0, 255, 0, 255, 0, 255}, "alpha"},        // Even so, there is no colour.
      {{0, 127, 240, 128, 255, 255, 250, 200}, "alpha"},  // Flat where it shows.
      {{0, 127, 239, 128, 255, 255, 250, 200}, "masked"},
      {{0, 0, 143, 128, 255, 255, 90, 90}, "alpha"},  // Premultiplied white.
      {{0, 0, 144, 128, 255, 255, 90, 90}, "masked"},
      {{0, 0, 200, 100, 50, 20, 90, 90}, "alpha"},  // Nothing is half opaque.
  };
  for (const auto& [bytes, channel] : cases) {
    Unorms deep;
    for (const std::uint8_t s : bytes) deep.push_back(static_cast<std::uint16_t>(257 * s));
    const int channels = static_cast<int>(bytes.size() / 4);
    const Result<Imported> imported = ImportQuad(bytes);
    CHECK(Name(imported->channel) == channel);
    CHECK(ImportQuad(deep)->channel == imported->channel);
    CHECK(Import(AsFloats(Picture({2, 2}, channels, deep)))->channel == imported->channel);
    CHECK((Codes(imported->findings).find("two-shapes") != std::string::npos) ==
          (imported->channel == Channel::kMasked));
  }
}

TEST_CASE("premultiplied colour reads as its straight twin does") {
  const auto premultiplied = [](const Floats& samples, Channel channel) {
    Pixels pixels = Picture({2, 2}, 2, samples);
    pixels.Meaning().premultiplied = true;
    return UnormsOf(std::move(Import(pixels.View(), {.channel = channel})->plane));
  };
  for (const float ink : {0.5F, 1.0F}) {
    for (const Channel channel : {Channel::kAuto, Channel::kGray, Channel::kMasked}) {
      CHECK(premultiplied({0.125F, 0.25F, 0.25F, 0.5F, ink, 1, 0.5F, 1}, channel) ==
            Quad(Floats{0.5F, 0.25F, 0.5F, 0.5F, ink, 1, 0.5F, 1}, {.channel = channel}));
    }
  }
  // Saved straight against the format's rule, and one shape copied to every channel.
  const Unorms shape{0, 16384, 32768, 65535};
  CHECK(premultiplied({1, 0, 1, 0.25F, 1, 0.5F, 1, 1}, Channel::kAuto) == shape);
  CHECK(premultiplied({0, 0, 0.25F, 0.25F, 0.5F, 0.5F, 1, 1}, Channel::kGray) == shape);
}

TEST_CASE("a change in the last pixel is noticed") {
  Bytes bytes(3 * 70 * 4, 255);
  bytes.back() = 0;
  CHECK(ChooseChannel(Picture({3, 70}, 4, bytes).View()) == Channel::kAlpha);
}

TEST_CASE("named channels follow their formulas") {
  const Pixels rgba = Noise<std::uint16_t>({16, 16}, 4);
  const auto read = [&](Channel channel) {
    return UnormsOf(std::move(ExtractPlane(rgba.View(), channel)->plane));
  };
  const Unorms red = read(Channel::kRed), green = read(Channel::kGreen),
               blue = read(Channel::kBlue);
  const Unorms alpha = read(Channel::kAlpha), luma = read(Channel::kLuma),
               masked = read(Channel::kMasked);
  for (std::size_t i = 0; i < red.size(); ++i) {
    CHECK(std::ranges::equal(rgba.Samples<std::uint16_t>().subspan(4 * i, 4),
                             Unorms{red[i], green[i], blue[i], alpha[i]}));
    CHECK(std::abs(luma[i] - (0.2126 * red[i] + 0.7152 * green[i] + 0.0722 * blue[i])) < 1);
    CHECK(masked[i] == std::lround(red[i] / 65535.0 * alpha[i]));
  }
  for (const Channel channel : {Channel::kBlue, Channel::kLuma, Channel::kMasked}) {
    CHECK(Quad(Unorms{1, 2, 3, 4}, {.channel = channel}) == Unorms{1, 2, 3, 4});
  }
  CHECK(Quad(Bytes{1, 2, 3, 4}, {.channel = Channel::kAlpha}) == Unorms(4, 65535));
  CHECK(Quad(Floats{1, 2, 3, 4}, {.channel = Channel::kAlpha}) == Unorms(4, 65535));
}

TEST_CASE("one picture has one hash as integers, as floats, and with padded rows") {
  const Pixels integers = Noise<std::uint16_t>({60, 50}, 4);
  Unorms padded = UnormsOf(Picture(
      {240, 50}, 1,
      Unorms(integers.Samples<std::uint16_t>().begin(), integers.Samples<std::uint16_t>().end())));
  for (int row = 50; row > 0; --row) padded.insert(padded.begin() + 240 * row, 3, 7);
  const PixelView padded_view{padded.data(), {60, 50}, 4, SampleType::kU16, 243 * 2};
  for (int channel = 0; channel <= static_cast<int>(Channel::kMasked); ++channel) {
    const ImportOptions options{.channel = static_cast<Channel>(channel)};
    const Result<Imported> imported = Import(integers.View(), options);
    const std::uint64_t hash = (*MakeMask(imported->plane))->Hash();
    CHECK(MaskHash(Import(AsFloats(integers), options)->plane) == hash);
    CHECK(MaskHash(Import(padded_view, options)->plane) == hash);
  }
}

TEST_CASE("floats") {
  CHECK(Quad(Floats{-0.0625F, 0.25F, 0.5F, 1}) == Unorms{0, 16384, 32768, 65535});
  CHECK(Quad(Floats{-0.25F, 1, 2, 4}) == Unorms{0, 16384, 32768, 65535});
  CHECK(Codes(ImportQuad(Floats{0, 0, 0, 4})->findings) == "scaled-float hard-border");
  CHECK(Quad(Floats{-3, -1, 0, 9}, {.range = Range{-1, 1}}) == Unorms{0, 0, 32768, 65535});

  const Error negative = ImportQuad(Floats{-0.07F, 0, 0, 0.5F}).error();
  CHECK(negative.code == ErrorCode::kNeedsRange);
  CHECK(negative.message.ends_with("--range -0.07:0.5"));
  for (const float poison : {NAN, INFINITY, -INFINITY}) {
    CHECK(ImportQuad(Floats{0, poison, 0, 0}, {.range = Range{}}).error().code ==
          ErrorCode::kNotFinite);
  }
}

TEST_CASE("fixes") {
  CHECK(Quad(Bytes{0, 1, 254, 255}, {.invert = true}) == Unorms{65535, 65278, 257, 0});
  CHECK(Quad(Unorms{10, 11, 12, 14}, {.normalize = true}) == Unorms{0, 16384, 32768, 65535});
  CHECK(Quad(Unorms(4, 9), {.normalize = true}) == Unorms(4, 9));
  CHECK(Quad(Unorms{1, 2, 3, 4}, {.flip_y = true}) == Unorms{3, 4, 1, 2});
}

TEST_CASE("a fade leaves a black border and a whole centre, however the picture is fitted") {
  for (const FitMode fit : {FitMode::kPad, FitMode::kCrop, FitMode::kStretch}) {
    for (const double percent : {1.0, 20.0, 100.0}) {
      const Pixels white = Picture({300, 201}, 1, Bytes(300 * 201, 255));
      Result<Imported> faded =
          Import(white.View(), {.fade_percent = percent, .side = 64, .fit = fit});
      CHECK(Codes(faded->findings).empty());
      const Unorms samples = UnormsOf(std::move(faded->plane));
      CHECK(samples[32 * 64] == 0);
      CHECK(samples[32 * 64 + 32] == 65535);
      CHECK(std::is_sorted(&samples[32 * 64], &samples[32 * 64 + 32]));
      CHECK(std::equal(samples.begin(), samples.end(), samples.rbegin()));
    }
  }
}

TEST_CASE("padding and the fade fall to zero's level, and a mid-gray alpha is named") {
  for (const int side : {16, 128}) {
    const Pixels flat = Picture({45, 20}, 1, Unorms(900, 16384));
    CHECK(UnormsOf(std::move(
              Import(flat.View(), {.fade_percent = 30, .side = side, .zero = 0.25})->plane)) ==
          Unorms(side * side, 16384));
    // Toward white is toward black, in negative.
    Pixels noise = Noise<std::uint16_t>({45, 20});
    Pixels to_black = Fit(noise.View(), side);
    Invert(noise);
    Invert(to_black);
    CHECK(std::ranges::equal(UnormsOf(Fit(noise.View(), side, FitMode::kPad, 1)),
                             UnormsOf(std::move(to_black)),
                             [](int a, int b) { return a == b || a == b + 1; }));
  }
  Bytes alpha(16, 128);
  alpha[5] = 0, alpha[6] = 255;
  const Pixels picture = Picture({4, 4}, 1, alpha);
  CHECK(Codes(Import(picture.View())->findings) == "hard-border mid-gray");
  const Result<Imported> told = Import(picture.View(), {.zero = 0.5});
  CHECK(Codes(told->findings) == "mid-gray");
  CHECK(told->findings[0].message.ends_with("zero=0.502"));
}

TEST_CASE("auto-invert follows `inverted`, also under a fade") {
  Bytes ink(64, 255);
  ink[27] = 0;
  Pixels paper = Picture({8, 8}, 1, ink);
  const auto hash = [&](const ImportOptions& options) {
    return MaskHash(Import(paper.View(), options)->plane);
  };
  CHECK(hash({.auto_invert = true}) == hash({.invert = true}));
  CHECK(hash({.fade_percent = 50, .auto_invert = true}) ==
        hash({.invert = true, .fade_percent = 50}));
  paper.Meaning().white_paints = true;
  CHECK(hash({.auto_invert = true}) == hash({}));
}

TEST_CASE("a crop comes first, and an option that does nothing gets a note") {
  const Floats wide{NAN, 9, 9, 9, 0, 1, 9, 2, 4};
  const Pixels picture = Picture({3, 3}, 1, wide);
  CHECK(UnormsOf(std::move(Import(picture.View(), {.crop = Region{1, 1, 2, 2}})->plane)) ==
        Unorms{0, 16384, 32768, 65535});
  CHECK(Import(picture.View(), {.crop = Region{2, 1, 2, 2}}).error().code == ErrorCode::kBadValue);
  CHECK(ImportQuad(Bytes(4))->notes.empty());
  CHECK(ImportQuad(Bytes(4), {.channel = Channel::kAlpha})->notes.size() == 1);
  CHECK(ImportQuad(Bytes(4), {.range = Range{}})->notes.size() == 1);
}

TEST_CASE("depth") {
  CHECK(ImportQuad(Bytes(4), {.normalize = true})->plane.Type() == SampleType::kU8);
  CHECK(ImportQuad(Bytes(4), {.side = 4})->plane.Type() == SampleType::kU16);
  CHECK(ImportQuad(Bytes(4), {.bits = 16})->plane.Type() == SampleType::kU16);
  CHECK(Quad(Unorms{128, 129, 65406, 65407}, {.bits = 8}) == Unorms{0, 257, 65278, 65535});
}

TEST_CASE("findings at their thresholds") {
  const auto framed = [](std::uint16_t border, std::uint16_t inside) {
    Unorms samples(16, border);
    samples[5] = inside;
    return Codes(Inspect(Picture({4, 4}, 1, samples).View()));
  };
  CHECK(framed(0, 0) == "blank");
  CHECK(framed(1310, 9999).empty());
  CHECK(framed(1311, 9999) == "hard-border");
  CHECK(framed(0, 3276) == "faint");
  CHECK(framed(0, 3277).empty());
  CHECK(framed(32768, 0) == "hard-border");
  CHECK(framed(58981, 0) == "hard-border");
  CHECK(framed(58982, 0) == "inverted hard-border");
  CHECK(framed(65535, 58982) == "hard-border");
  CHECK(framed(65535, 65535) == "hard-border");

  const auto with_levels = [](int side, int levels) {
    Unorms samples(side * side);
    for (int i = 0; i < levels; ++i) samples[i] = static_cast<std::uint16_t>(i);
    return Codes(Inspect(Picture({side, side}, 1, samples).View()));
  };
  CHECK(with_levels(64, 2) == "faint");
  CHECK(with_levels(64, 3) == "few-levels faint");
  CHECK(with_levels(64, 256) == "few-levels faint");
  CHECK(with_levels(64, 257) == "faint");
  CHECK(with_levels(32, 100) == "faint");

  Bytes paper(30 * 10, 255);
  paper[155] = 0;
  CHECK(Codes(Import(Picture({30, 10}, 1, paper))->findings) == "inverted hard-border");
}

TEST_CASE("unsound pictures and options are refused") {
  const auto refusal = [](const ImportOptions& options) {
    return ImportQuad(Bytes(4), options).error().code;
  };
  CHECK(refusal({.side = 3}) == ErrorCode::kBadSide);
  CHECK(refusal({.bits = 12}) == ErrorCode::kBadBits);
  CHECK(refusal({.fade_percent = NAN}) == ErrorCode::kBadValue);
  CHECK(refusal({.range = Range{1, 1}}) == ErrorCode::kBadValue);
  CHECK(Import(PixelView{}).error().code == ErrorCode::kBadValue);
  CHECK(Import(Noise<std::uint8_t>({16386, 1})).error().code == ErrorCode::kPastLimit);
}

TEST_CASE("heights come from the colour, unscaled") {
  const auto heights = [](const Floats& samples, std::optional<Range> range = {}) {
    return ReadHeightsAsPlane(Picture({2, 1}, 2, samples).View(), {.range = range});
  };
  CHECK(UnormsOf((*heights({0.5F, 0, 0.5F, 1})).samples) == Unorms{32768, 32768});
  CHECK(heights({0, 1, 1.5F, 1}).error().code == ErrorCode::kNeedsRange);
  CHECK(heights({-0.01F, 1, 1, 1}).error().code == ErrorCode::kNeedsRange);
  CHECK(UnormsOf((*heights({-100, 1, 0, 1}, Range{-100, 300})).samples) == Unorms{0, 16384});
}

TEST_CASE("golden: every import step") {
  const Pixels integers = Noise<std::uint16_t>({70, 45}, 4);
  const Pixels floats = AsFloats(integers);
  const auto hash = [](const Pixels& pixels, const ImportOptions& options) {
    return HashText(MaskHash(Import(pixels.View(), options)->plane));
  };
  CHECK(hash(integers, {}) == "620b5e5c70a651a0");
  CHECK(hash(integers, {.channel = Channel::kLuma,
                        .invert = true,
                        .normalize = true,
                        .flip_y = true,
                        .fade_percent = 33.3,
                        .bits = 8}) == "73c64b38cc014fb7");
  CHECK(hash(floats, {.channel = Channel::kLuma, .range = Range{0.1, 0.7}}) == "1f222e1f29ccd381");
  CHECK(hash(floats, {.channel = Channel::kGreen, .range = Range{-0.3, 1.1}}) ==
        "9bf27a07634bb613");
}

}  // namespace
}  // namespace tsbm::test
