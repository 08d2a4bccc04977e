// Where a stroke puts its dabs.
#include "tsbm/terrain/stroke.h"

#include <cmath>

#include "brush/studio.h"

namespace tsbm::test {
namespace {

using Points = std::vector<WorldPoint>;

Points Centres(const Points& path, std::int64_t spacing) {
  Points centres;
  DabSpacer spacer(path.front(), spacing);
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (i > 0) spacer.LineTo(path[i]);
    while (const auto centre = spacer.Next()) centres.push_back(*centre);
  }
  return centres;
}

TEST_CASE("a stroke starts with a dab, and ends with one only if the spacing lands there") {
  CHECK(Centres({{5, 6}}, 10) == Points{{5, 6}});
  CHECK(Centres({{5, 6}, {5, 6}, {5, 6}}, 10) == Points{{5, 6}});
  CHECK(Centres({{0, 0}, {-6, 8}}, 5) == Points{{0, 0}, {-3, 4}, {-6, 8}});
  CHECK(Centres({{0, 0}, {19, 0}}, 10) == Points{{0, 0}, {10, 0}});
}

TEST_CASE("distance carries round corners, and a dab on a corner is made once") {
  CHECK(Centres({{0, 0}, {15, 0}, {15, 20}}, 10) == Points{{0, 0}, {10, 0}, {15, 5}, {15, 15}});
  CHECK(Centres({{0, 0}, {10, 0}, {10, 0}, {0, 0}}, 10) == Points{{0, 0}, {10, 0}, {0, 0}});
}

TEST_CASE("spacing does not depend on how often the mouse reported") {
  Random random(1);
  for (int i = 0; i < 20; ++i) {
    // The first has the shortest steps whose length is not whole.
    const int steps = i == 0 ? 200'000 : 2000;
    const std::int64_t most = i == 0 ? 1 : AnyMagnitude(random, kFar / steps);
    const WorldPoint step{most, i == 0 ? 1 : random.Between(-most, most)};
    Points fine;
    for (int k = 0; k <= steps; ++k) fine.push_back({k * step.x_mm - kFar, k * step.y_mm});
    const std::int64_t spacing = random.Between(most * 3, most * 40);

    const Points seldom = Centres({fine.front(), fine.back()}, spacing);
    const Points often = Centres(fine, spacing);
    REQUIRE(seldom.size() == often.size());
    std::int64_t moved = 0;
    for (std::size_t k = 0; k < often.size(); ++k) {
      moved = std::max({moved, std::abs(seldom[k].x_mm - often[k].x_mm),
                        std::abs(seldom[k].y_mm - often[k].y_mm)});
    }
    CHECK(moved <= 1);
  }
}

TEST_CASE("dabs are true to the millimetre from one corner of the world to the other") {
  const Points centres = Centres({{-kFar, kFar}, {kFar, -kFar}}, kFar / 10);
  REQUIRE(centres.size() == 29);
  for (int k = 0; k < 29; ++k) {
    const std::int64_t along = std::llround(k * 1e11 / std::sqrt(2.0));
    CHECK(centres[k] == WorldPoint{along - kFar, kFar - along});
  }
}

TEST_CASE("dabs that were not taken are counted, and the rest stay in place") {
  DabSpacer spacer({0, 0}, 10);
  CHECK(spacer.LineTo({35, 0}) == 1);
  CHECK(spacer.Next() == WorldPoint{10, 0});
  CHECK(spacer.LineTo({35, 50}) == 2);
  CHECK(spacer.Next() == WorldPoint{35, 5});
}

}  // namespace
}  // namespace tsbm::test
