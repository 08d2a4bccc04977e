// Areas, noise and warps, against their definitions in doubles.
#include <cmath>
#include <numbers>
#include <numeric>

#include "terrain/landforms.h"
#include "tsbm/terrain/shapes/noise.h"

namespace tsbm::test {
namespace {

using Ring = std::vector<Spot>;

// Below 0 within the rings, counted even-odd.
double SignedDistance(const std::vector<Ring>& rings, Spot at) {
  double least = 1e18;
  bool inside = false;
  for (const Ring& ring : rings) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Spot a = ring[i], b = ring[(i + 1) % ring.size()];
      least = std::min(least, DistanceToSegment(at, a, b));
      if ((a.imag() > at.imag()) == (b.imag() > at.imag())) continue;
      inside ^= at.real() < a.real() + (b - a).real() * (at - a).imag() / (b - a).imag();
    }
  }
  return inside ? -least : least;
}

Ring Ragged(Random& random, int corners, double radius) {
  Ring ring;
  const Spot middle(random.Between(40, 120), random.Between(40, 120));
  for (int i = 0; i < corners; ++i) {
    const Spot spot = middle + std::polar(radius * random.Between(60, 100) / 100,
                                          2 * std::numbers::pi * i / corners);
    ring.emplace_back(std::round(1000 * spot.real()) / 1000, std::round(1000 * spot.imag()) / 1000);
  }
  return ring;
}

TEST_CASE("an area's weight is the falloff at its distance from the outlines, either way") {
  Random random(1);
  for (const int corners : {3, 7, 40, 400}) {
    const std::vector<Ring> rings = {Ragged(random, corners, 70), Ragged(random, 5, 25)};
    for (const double half_side : {0.4, 7.0, 55.0}) {
      const std::string lines =
          "shape s" + PointsText(rings[0]) + "\nshape s" + PointsText(rings[1]) +
          "\nbrush amount=100m falloff=linear hardness=0 half-side=" + std::to_string(half_side) +
          "m";
      CAPTURE(lines);
      const Map outside(lines + "\narea @s");
      const Map inside(lines + " edge=inside\narea @s");
      double worst = 0;
      Map::ForEachPost([&](int col, int row) {
        if ((col + row) % (corners > 99 ? 7 : 1) != 0) return;
        const double r = SignedDistance(rings, Spot(col, row)) / half_side;
        worst = std::max({worst, std::abs(outside.At(col, row) - 100 * std::clamp(1 - r, 0.0, 1.0)),
                          std::abs(inside.At(col, row) - 100 * std::clamp(-r, 0.0, 1.0))});
      });
      CHECK(worst < (half_side < 1 ? 0.15 : 0.02));
    }
  }
}

TEST_CASE("with no half-side the edge is hard, and posts on it count") {
  const Map map("brush amount=1m\narea 10m,20m 70m,20m 70m,130m 10m,130m");
  CHECK(map.Error([](Spot at) {
    return at.real() >= 10 && at.real() <= 70 && at.imag() >= 20 && at.imag() <= 130;
  }) < 1e-4);
}

TEST_CASE("an area reads the mean of the ground at its corners") {
  const Map map(
      "brush amount=8m\narea 0,0 9m,0 0,9m\nbrush mode=set amount=ground+1m\narea 1m,1m 90m,1m "
      "90m,90m 1m,90m");
  CHECK(map.At(50, 50) == doctest::Approx(3));
}

TEST_CASE("an area of a million kilometres costs only the posts that are computed") {
  const Map map(
      "brush amount=1m half-side=9m warp=20m\narea -900000km,-900000km 900000km,900000km "
      "-900000km,900000km");
  CHECK(map.At(0, 159) == doctest::Approx(1));
  CHECK(map.At(159, 0) == 0);
  CHECK(Must(CostOf(map.list.edits[0], map.list.spec)).work < 100'000'000);
}

TEST_CASE("a mask is stretched over the rectangle around an area, or over the world") {
  Studio studio;
  const std::string brush = "brush amount=100m mask=" + HashText(studio.Add(2, {0, 65535, 0, 0}));
  const auto share = [](double at, double from, double to) {
    return std::clamp(2 * (at - from) / (to - from) - 0.5, 0.0, 1.0);
  };
  CHECK(Map(brush + "\narea all", studio).Error([&](Spot at) {
    return 100 * share(at.real(), -0.5, 159.5) * (1 - share(at.imag(), -0.5, 159.5));
  }) < 0.01);
  CHECK(Map(brush + "\narea -10m,-200m 170m,-200m 170m,400m -10m,400m", studio).Error([&](Spot at) {
    return 100 * share(at.real(), -10, 170) * (1 - share(at.imag(), -200, 400));
  }) < 0.01);
}

TEST_CASE("a scatter in a polygon keeps just the dabs whose centres lie in it") {
  const std::vector<Ring> rings = {{{0, 0}, {150, 0}, {150, 150}},
                                   {{90, 20}, {130, 20}, {130, 60}}};
  const std::string brush = "shape s" + PointsText(rings[0]) + "\nshape s" + PointsText(rings[1]) +
                            "\nbrush amount=1m half-side=0.7m falloff=none\nscatter spacing=5m ";
  const Map all(brush + "0,0 150m,150m");
  const Map some(brush + "@s");
  CHECK(some.window.dabs > 350);
  Map::ForEachPost([&](int col, int row) {
    const double distance = SignedDistance(rings, Spot(col, row));
    if (std::abs(distance) > 1) REQUIRE(some.At(col, row) == (distance < 0 ? all.At(col, row) : 0));
  });
}

TEST_CASE("with a seed on its line, an edit can be moved without changing") {
  for (const std::string line : {"scatter seed=3 spacing=9m", "stroke seed=3 spacing=5m"}) {
    const std::string brush =
        "brush amount=1m half-side=3m jitter-position=4m jitter-size=0.5\n" + line;
    const Map here(brush + " 10m,10m 70m,70m");
    const Map there(brush + " 47m,61m 107m,121m", Studio(), "37,51,160x160");
    CHECK(here.metres == there.metres);
    CHECK(here.metres != Map(brush + " 10m,10m 70m,70m\nundo\n" + line.substr(0, line.find('3')) +
                             "4" + line.substr(line.find('3') + 1) + " 10m,10m 70m,70m")
                             .metres);
  }
}

TEST_CASE("a closed curve has no corner, so it is the same from any of its points") {
  const std::string brush = "brush amount=1m half-side=9m\npath curve=yes closed=yes ";
  const Map first(brush + "20m,30m 130m,20m 140m,120m 50m,140m");
  const Map second(brush + "140m,120m 50m,140m 20m,30m 130m,20m");
  CHECK(first.Error([&](Spot at) {
    return second.At(static_cast<int>(at.real()), static_cast<int>(at.imag()));
  }) < 1e-3);
  CHECK(Map("brush amount=1m half-side=1m\nstroke closed=yes spacing=10m 0,0 30m,0 30m,40m")
            .window.dabs == 13);
}

TEST_CASE("noise runs from 0 to 1, favours no direction and does not repeat, near and far") {
  for (const std::string origin : {"0,0", "999000000,-999000000"}) {
    const Map map("brush amount=100m noise=8m octaves=1\narea all", Studio(), origin + ",512x512");
    const auto [low, high] = std::ranges::minmax(map.metres);
    CHECK((low >= 0 && low < 8 && high > 92 && high <= 100));
    const auto likeness = [&](int across, int down) {
      double sum = 0, squares = 0;
      for (int i = 0; i < 400 * 400; ++i) {
        const double here = map.At(i % 400, i / 400) - 50;
        sum += here * (map.At(i % 400 + across, i / 400 + down) - 50);
        squares += here * here;
      }
      return sum / squares;
    };
    CHECK(std::accumulate(map.metres.begin(), map.metres.end(), 0.0) / (512 * 512) ==
          doctest::Approx(50).epsilon(0.02));
    CHECK(likeness(5, 0) == doctest::Approx(likeness(3, 4)).epsilon(0.03));
    CHECK(likeness(0, 5) == doctest::Approx(likeness(4, 3)).epsilon(0.03));
    for (const int shift : {16, 32, 64, 100}) CHECK(std::abs(likeness(shift, 0)) < 0.05);
  }
}

TEST_CASE("twins: noise over a tile is noise at each of its posts") {
  for (const bool ridged : {false, true}) {
    const Edit edit{.brush = {.noise_mm = 77'777, .ridged = ridged}};
    const detail::Noise noise = detail::Noise::Of(edit, 700);
    const auto scratch = std::make_unique<detail::Scratch>();
    std::vector<std::int32_t> values(kWorldTilePosts);
    noise.Fill({-61, 130, 50, 60}, *scratch, values.data());
    for (int i = 0; i < 50 * 60; ++i)
      REQUIRE(values[i / 50 * 64 + i % 50] ==
              noise.At({(i % 50 - 61) * 700, (i / 50 + 130) * 700}));
  }
}

TEST_CASE("noise multiplies the weight of any shape as a mask does, so that zero centres it") {
  const Map noise("brush amount=1m noise=30m\narea all");
  for (const char* line : {"area all", "dab 80m,80m", "path 0,80m 160m,80m"}) {
    const Map map(std::string("base 50m\nbrush amount=10m noise=30m zero=0.5 half-side=400m\n") +
                  line);
    CHECK(map.Error([&](Spot at) {
      return 40 + 20 * noise.At(static_cast<int>(at.real()), static_cast<int>(at.imag()));
    }) < 2e-3);
  }
}

TEST_CASE("a warp moves an outline by up to its length, and alike in any mode and on a path") {
  const Ring square = {{30, 30}, {130, 30}, {130, 130}, {30, 130}};
  const std::string shape = "shape s closed=yes" + PointsText(square) + "\nbrush warp=10m ";
  const Map raised(shape + "amount=1m\narea @s");
  const Map set(shape + "mode=set amount=1m\narea @s");
  const Map path(shape + "amount=1m half-side=1.6m falloff=none\npath @s");
  CHECK(raised.metres == set.metres);
  double farthest = 0;
  Map::ForEachPost([&](int col, int row) {
    const double distance = SignedDistance({square}, Spot(col, row));
    if ((distance < 0) != (raised.At(col, row) > 0))
      farthest = std::max(farthest, std::abs(distance));
    if (col > 0 && raised.At(col, row) != raised.At(col - 1, row)) REQUIRE(path.At(col, row) > 0);
  });
  CHECK((farthest > 4 && farthest <= 10));
}

TEST_CASE("a wide path that is warped has no step where its amount changes") {
  const Map map(
      "brush amount=10m half-side=90m hardness=0 falloff=linear warp=12m\npath 0,80m "
      "160m,80m,amount=90m");
  Map::ForEachPost([&](int col, int row) {
    if (col > 0) REQUIRE(std::abs(map.At(col, row) - map.At(col - 1, row)) < 1.51);
  });
}

}  // namespace
}  // namespace tsbm::test
