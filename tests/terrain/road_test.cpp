// Grades and banks, as seen in the posts.
#include <cmath>
#include <numbers>

#include "terrain/landforms.h"

namespace tsbm::test {
namespace {

const std::string kHills = "base 100m\nbrush amount=60m noise=90m octaves=2\narea all\n";

TEST_CASE("a graded road is nowhere steeper, and has the least worst cut or fill") {
  const Map hills(kHills);
  const Map road(kHills +
                 "brush half-side=2m mode=set amount=ground\npath grade=8% 0,80m 159m,80m");
  double steepest = 0, worst = 0, best = 0;
  for (int a = 0; a < Map::kSide; ++a) {
    if (a > 0) steepest = std::max(steepest, std::abs(road.At(a, 80) - road.At(a - 1, 80)));
    worst = std::max(worst, std::abs(road.At(a, 80) - hills.At(a, 80)));
    for (int b = 0; b < Map::kSide; ++b)
      best = std::max(best, (hills.At(a, 80) - hills.At(b, 80) - 0.08 * std::abs(a - b)) / 2);
  }
  CHECK(steepest == doctest::Approx(0.08).epsilon(1e-3));
  CHECK((best > 3 && worst < best + 1.5));
  const PathReport report = road.window.paths.at(0);
  CHECK(report.line == 8);
  CHECK(report.length_m == doctest::Approx(159));
  CHECK((report.grade <= 0.08 && report.grade > 0.079));
  CHECK(std::max(report.cut_m, report.fill_m) == doctest::Approx(worst).epsilon(0.05));
}

TEST_CASE("a grade follows gentle ground at its offset, and passes through its pins") {
  const std::string ramp =
      "brush half-side=200m falloff=none mode=set amount=50m\npath 0,0 160m,0,amount=58m\nbrush "
      "half-side=2m mode=set amount=ground-1m\n";
  const Map free(ramp + "path grade=8% 0,80m 159m,80m");
  const Map pinned(ramp + "path grade=20% 0,80m,amount=ground 70m,80m,amount=60m 159m,80m");
  for (int col = 0; col < Map::kSide; ++col)
    REQUIRE(std::abs(free.At(col, 80) - (49 + col * 0.05)) < 0.03);
  CHECK(pinned.At(0, 80) == doctest::Approx(50));
  CHECK(pinned.At(70, 80) == doctest::Approx(60));
  CHECK(pinned.At(80, 80) == doctest::Approx(58).epsilon(1e-3));
}

TEST_CASE("pins that cannot be joined are refused with a grade that joins them") {
  const std::string start =
      "cell 1m\nheights 0m 99m\nbounds 0,0,99x9\nbrush half-side=2m mode=set amount=ground\npath "
      "grade=";
  const auto refused = ParseEdits(start + "8% 0,0,amount=10m 40m,0 90m,0,amount=20m");
  CHECK(refused.error().line == 5);
  CHECK(refused.error().message.find("grade=11.2%") != std::string::npos);
  const BrushMaskRegistry masks;
  const auto sculpt = [&](const std::string& rest) {
    return Must(Replay::Make(Must(ParseEdits(start + rest)), masks)).Window({0, 0, 9, 9});
  };
  CHECK(sculpt("11.2% 0,0,amount=10m 40m,0 90m,0,amount=20m"));
  CHECK(sculpt("8% 0,0,amount=ground 90m,0,amount=20m").error().line == 5);
  CHECK(sculpt("fall 0,0 90m,0,amount=20m").error().message.find("as low as 0.0m") !=
        std::string::npos);
}

TEST_CASE("a river never rises, is nowhere above the ground plus its offset, and reaches its pin") {
  const Map hills(kHills);
  const std::string way =
      kHills + "brush half-side=2m mode=set amount=ground-2m\npath grade=fall 0,80m 159m,80m";
  for (const std::string pin : {"", ",amount=90m"}) {
    const Map river(way + pin);
    for (int col = 1; col < Map::kSide; ++col) {
      REQUIRE(river.At(col, 80) <= river.At(col - 1, 80));
      REQUIRE(river.At(col, 80) <= hills.At(col, 80) - 2 + 1e-3);
    }
    double lowest = 999;
    for (int col = 0; col < Map::kSide; ++col) lowest = std::min(lowest, hills.At(col, 80));
    CHECK(std::abs(river.At(159, 80) - (pin.empty() ? lowest - 2 : 90)) < 1);
  }
}

TEST_CASE("a bank cuts or fills only as far as its slope needs, beside a path or an area") {
  const Map hills(kHills);
  const double slope = std::tan(35 * std::numbers::pi / 180);
  for (const std::string mode : {"set", "cut", "fill"}) {
    for (const std::string line : {"path 30m,40m 120m,90m", "area 30m,40m 120m,90m 75m,65.001m"}) {
      const Map map((kHills + "brush half-side=5m amount=125m bank=35 reach=30m mode=")
                        .append(mode)
                        .append("\n")
                        .append(line));
      CHECK(map.Error([&](Spot at) {
        const double ground = hills.At(static_cast<int>(at.real()), static_cast<int>(at.imag()));
        const double beyond = std::max(DistanceToSegment(at, {30, 40}, {120, 90}) - 5, 0.0);
        const double left = std::clamp((30 - beyond) / 7.5, 0.0, 1.0);
        const double change =
            (std::clamp(ground, 125 - slope * beyond, 125 + slope * beyond) - ground) * left *
            left * (3 - 2 * left);
        return ground + (mode == "cut"    ? std::min(change, 0.0)
                         : mode == "fill" ? std::max(change, 0.0)
                                          : change);
      }) < 0.05);
    }
  }
}

double LargestStep(const Map& map) {
  double largest = 0;
  Map::ForEachPost([&](int col, int row) {
    if (col > 0 && row > 0)
      largest = std::max({largest, std::abs(map.At(col, row) - map.At(col - 1, row)),
                          std::abs(map.At(col, row) - map.At(col, row - 1))});
  });
  return largest;
}

TEST_CASE("the legs of a hairpin meet with no step, and each keeps its level") {
  const std::string hairpin =
      "\npath 10m,60m,amount=100m 140m,80m,amount=110.5m 10m,100m,amount=121m";
  const std::string brush = "base 110m\nbrush half-side=4m mode=set amount=100m ";
  CHECK(LargestStep(Map(brush + "falloff=none" + hairpin)) > 3);
  const Map banked(brush + "bank=35" + hairpin);
  CHECK(LargestStep(banked) < 0.72);
  CHECK(banked.At(75, 70) == doctest::Approx(105.25).epsilon(1e-4));
  CHECK(banked.At(75, 90) == doctest::Approx(115.75).epsilon(1e-4));

  // These legs are too close for 35 degrees.
  const Map stacked(brush +
                    "bank=35\npath 10m,70m 150m,70m 150m,85m,amount=120m 10m,85m,amount=120m");
  for (const int aside : {-1, 0, 1}) {
    CHECK(stacked.At(60, 70 + aside) == doctest::Approx(100).epsilon(1e-4));
    CHECK(stacked.At(60, 85 + aside) == doctest::Approx(120).epsilon(1e-4));
  }
}

}  // namespace
}  // namespace tsbm::test
