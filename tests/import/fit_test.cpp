#include <doctest/doctest.h>

#include <cmath>
#include <ostream>

#include "import/pictures.h"
#include "tsbm/import/import.h"

namespace tsbm::test {
namespace {

// How much of each of `length` source samples goes into one output sample, in doubles.
std::vector<double> ModelWeights(int length, double span, int side, int output) {
  const double step = span / side;
  const double from = (length - span) / 2 + output * step;
  const auto overlap = [&](double low, double high) {
    return std::max(0.0, std::min(from + step, high) - std::max(from, low)) / step;
  };
  const double centre = std::clamp(from + step / 2 - 0.5, 0.0, length - 1.0);
  std::vector<double> weights(length);
  for (int j = 0; j < length; ++j) {
    const double tent = std::max(0.0, 1 - std::abs(j - centre));
    weights[j] = step >= 1 ? overlap(j, j + 1) : tent * overlap(0, length);
  }
  return weights;
}

TEST_CASE("fitting follows the formulas in doubles") {
  Random random(1);
  for (int trial = 0; trial < 150; ++trial) {
    const Size size{random.Between(1, 40), random.Between(1, 40)};
    const int side = 1 << random.Between(0, 6);
    const auto mode = static_cast<FitMode>(trial % 3);
    const auto span = [&](int length) {
      if (mode == FitMode::kStretch) return length;
      return mode == FitMode::kPad ? std::max(size.width, size.height)
                                   : std::min(size.width, size.height);
    };
    Pixels plane = trial % 2 == 0 ? Noise<std::uint16_t>(size) : Noise<std::uint8_t>(size);
    const Unorms fitted = UnormsOf(Fit(plane.View(), side, mode));
    const Unorms source = UnormsOf(std::move(plane));
    double worst = 0;
    for (int n = 0; n < 60; ++n) {
      const int at = random.Between(0, side * side - 1);
      const auto across = ModelWeights(size.width, span(size.width), side, at % side);
      const auto down = ModelWeights(size.height, span(size.height), side, at / side);
      double sum = 0;
      for (std::size_t i = 0; i < source.size(); ++i) {
        sum += source[i] * across[i % size.width] * down[i / size.width];
      }
      worst = std::max(worst, std::abs(sum - fitted[at]));
    }
    // Only where padding meets an enlarged picture is a weight rounded.
    CHECK(worst <= (mode == FitMode::kPad && side > span(0) ? 1.5 : 0.5001));
  }
}

struct Moments {
  double mean = 0;
  double x = 0;  // From the centre, in samples.
  double y = 0;
};

Moments MomentsOf(const Unorms& samples, Size size) {
  Moments sum;
  const std::uint16_t* u = samples.data();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x, ++u) {
      sum = {sum.mean + *u, sum.x + *u * (x + 0.5 - size.width / 2.0),
             sum.y + *u * (y + 0.5 - size.height / 2.0)};
    }
  }
  return {sum.mean / static_cast<double>(size.Area()), sum.x / sum.mean, sum.y / sum.mean};
}

TEST_CASE("fitting keeps the mean and the centre") {
  for (const Size size :
       {Size{100, 100}, Size{129, 129}, Size{159, 160}, Size{300, 201}, Size{128, 127}}) {
    Unorms blob;
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const double distance = std::hypot(x - 0.4 * size.width, y - 0.55 * size.height) / 35;
        blob.push_back(static_cast<std::uint16_t>(65535 * std::max(0.0, 1 - distance)));
      }
    }
    const Moments before = MomentsOf(blob, size);
    const double longer = std::max(size.width, size.height);
    for (const int side : {64, 128, 512}) {
      const Moments after =
          MomentsOf(UnormsOf(Fit(Picture(size, 1, blob).View(), side)), {side, side});
      const double filled = static_cast<double>(size.Area()) / longer / longer;
      CHECK(after.mean == doctest::Approx(before.mean * filled).epsilon(0.0005));
      CHECK(std::abs(after.x / side - before.x / longer) < 0.0001);
      CHECK(std::abs(after.y / side - before.y / longer) < 0.0001);
    }
  }
}

TEST_CASE("white stays white, at the widest a picture can be") {
  const Pixels white = Picture({16385, 3}, 1, Unorms(16385 * 3, 65535));
  for (const int side : {1, 64}) {
    CHECK(UnormsOf(Fit(white.View(), side, FitMode::kStretch)) == Unorms(side * side, 65535));
  }
}

TEST_CASE("the default side") {
  const std::pair<Size, int> cases[] = {
      {{1, 1}, 1},       {{3, 2}, 4},        {{17, 17}, 32},
      {{33, 33}, 32},    {{34, 1}, 64},      {{1024, 1}, 1024},
      {{200, 300}, 512}, {{2048, 32}, 2048}, {{16385, 16385}, 16384}};
  for (const auto& [size, side] : cases) CHECK(*ChooseSide(size) == side);
  CHECK(ChooseSide({2048, 31}).error().code == ErrorCode::kNeedsSide);
}

TEST_CASE("golden: the resampler") {
  const auto hash = [](Size size, int side, FitMode mode) {
    return HashText(MaskHash(Fit(Noise<std::uint16_t>(size).View(), side, mode)));
  };
  CHECK(hash({100, 100}, 128, FitMode::kPad) == "b9e966cf4170beb2");
  CHECK(hash({129, 129}, 128, FitMode::kPad) == "c9358fc46e2c98e6");
  CHECK(hash({159, 160}, 256, FitMode::kPad) == "93d39a5031d7dd64");
  CHECK(hash({301, 200}, 32, FitMode::kPad) == "214fba37f7ac172b");
  CHECK(hash({301, 200}, 256, FitMode::kCrop) == "b56d0b6d5bf66924");
  CHECK(hash({301, 200}, 256, FitMode::kStretch) == "35b24f4f3c14d92f");
}

}  // namespace
}  // namespace tsbm::test
