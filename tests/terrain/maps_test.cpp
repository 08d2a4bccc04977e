#include "tsbm/terrain/maps.h"

#include <cmath>
#include <set>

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

TEST_CASE("splat weights are those of plain division, and gradients those of each post alone") {
  Workshop shop(82);
  shop.spec.layers.emplace_back("never-painted");
  shop.spec.layers.insert(shop.spec.layers.begin(), "grass");
  EditList list = shop.AnyList(90);
  for (std::size_t i = 0; i < list.edits.size(); i += 2)
    list.edits[i].brush.layer = i % 4 == 0 ? "rock" : "snow";
  World world = shop.Edited(list);
  const Region all = shop.spec.bounds;
  std::vector<std::uint8_t> weights(4 * all.Area());
  Must(ReadSplat(world, all, 0, 4, weights));
  const Posts posts = AllPosts(world);
  std::vector<std::uint8_t> expected;
  for (std::size_t i = 0; i < all.Area(); ++i) {
    const std::uint64_t under_snow = kPostMax - posts[2 * all.Area() + i];
    const std::uint64_t under_rock = under_snow * (kPostMax - posts[all.Area() + i]) / kPostMax;
    const auto byte = [](std::uint64_t share) { return (255 * share + kPostMax / 2) / kPostMax; };
    for (const std::uint64_t weight :
         {byte(under_rock), byte(under_snow) - byte(under_rock), 255 - byte(under_snow), byte(0)})
      expected.push_back(static_cast<std::uint8_t>(weight));
  }
  CHECK(weights == expected);
  CHECK(std::set(weights.begin(), weights.end()).size() > 200);

  const Relief relief = Must(Relief::Of(world, all));
  std::vector<double> right(all.cols);
  std::vector<double> down(all.cols);
  for (const std::int64_t row : {all.row0, std::int64_t{30}, all.Bottom() - 1}) {
    relief.GradientsAlong(all.col0, row, right, down);
    for (std::int64_t x = 0; x < all.cols; ++x)
      REQUIRE(std::array{right[x], down[x]} == relief.GradientAt(all.col0 + x, row));
  }
  CHECK(!WorldView::Of(world, all.Grown(1)));
}

}  // namespace
}  // namespace tsbm::test
