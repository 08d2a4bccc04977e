#include "tsbm/terrain/maps.h"

#include <cmath>

#include "terrain/workshop.h"

namespace tsbm::test {
namespace {

TEST_CASE("the normals of a ramp are those of its plane, up to the world's edge") {
  Workshop shop(80);
  World world = shop.Edited(Must(ParseEdits(R"(cell 2m
    heights 0m 200m
    bounds 0,0,9x9
    brush half-side=99m falloff=none mode=set amount=0m
    path -40m,-30m 40m,30m,amount=100m)")));
  for (const auto& [col, row] : {std::pair(0, 0), {4, 5}, {8, 8}}) {
    const auto [x, y, up] = Must(Relief::Of(world, {col, row, 1, 1})).NormalAt(col, row);
    CHECK(x == doctest::Approx(-0.8 / std::sqrt(2)));
    CHECK(y == doctest::Approx(-0.6 / std::sqrt(2)));
    CHECK(up == doctest::Approx(1 / std::sqrt(2)));
  }
}

TEST_CASE("later layers cover earlier ones, and the first takes what is left") {
  Workshop shop(81);
  World world = shop.Edited(Must(ParseEdits(R"(cell 1m
    bounds 0,0,1x70
    brush half-side=1 amount=0 layer=grass
    brush half-side=1 amount=50% layer=rock
    dab 0,69m
    brush half-side=1 amount=20% layer=snow
    dab 0,69m)")));
  std::vector<std::uint8_t> weights(280, 7);
  Must(ReadSplat(world, world.Spec().bounds, 0, 4, weights));
  CHECK(std::vector(weights.end() - 8, weights.end()) ==
        std::vector<std::uint8_t>{255, 0, 0, 0, 102, 102, 51, 0});
  CHECK(!ReadSplat(world, world.Spec().bounds, 0, 5, weights));
}

}  // namespace
}  // namespace tsbm::test
