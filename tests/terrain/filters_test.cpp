#include "terrain/workshop.h"
#include "tsbm/brush/detail/exact_math.h"

namespace tsbm::test {
namespace {

// As tsbm-arithmetic(5) has it.
template <typename Value>
std::int64_t Pass(const EditFilter<Value>& filter, std::int64_t value) {
  const std::int64_t away =
      std::abs(value - std::clamp<std::int64_t>(value, filter.low, filter.high));
  if (away == 0 || away >= filter.feather) return away == 0 ? kShareOne : 0;
  return ((filter.feather - away) * 2 * kShareOne + filter.feather) / (2 * filter.feather);
}

TEST_CASE("twins: filters give exactly the shares of the manual, on gentle ground and on cliffs") {
  Workshop shop(90);
  constexpr std::int64_t kSide = 70;
  std::int64_t feathered = 0;
  for (int round = 0; round < 60; ++round) {
    CAPTURE(round);
    shop.spec.bounds = {-3, -3, kSide, kSide};
    shop.spec.cell_mm = AnyMagnitude(shop.random, 100'000);
    const std::int64_t run = std::max<std::int64_t>(shop.spec.Rise(shop.spec.cell_mm), 1);
    const std::int64_t rough = std::min<std::int64_t>(run << round % 4, kPostMax / 2);
    WorldOptions options;
    options.load_tile = [&](const TileKey& key, std::span<std::uint32_t> posts) {
      Random ground(key.x + 3 * key.y + 10 * round + 9);
      for (std::size_t i = 0; key.layer == kHeightLayer && i < posts.size(); ++i)
        posts[i] = static_cast<std::uint32_t>(kPostMax / 2 +
                                              (i % 512 < 200 ? 0 : ground.Between(-rough, rough)));
      return Status{};
    };
    World world = shop.Make(options);

    EditBrush brush{.mode = EditMode::kSet, .amount = {Height::Exact(kShareOne)}, .layer = "rock"};
    const auto feather = [&](std::int64_t most) {
      return shop.OneIn(5) ? 0 : shop.OneIn(2) ? most : AnyMagnitude(shop.random, most);
    };
    const std::int64_t low = round % 5 == 0 ? 0 : shop.random.Between(0, 1 << 29);
    brush.slope = {Degrees::Exact(low), Degrees::Exact(low + shop.random.Between(0, 1 << 28)),
                   Degrees::Exact(feather(1 << 28))};
    if (round % 2 == 0)
      brush.height = {.high = Height::Exact(kPostMax / 2),
                      .feather = Height::Exact(feather(rough))};
    Must(world.Apply({EditKind::kArea, brush}));

    Posts heights((kSide + 2) * (kSide + 2));
    Posts shares(kSide * kSide);
    Must(world.Read(kHeightLayer, shop.spec.bounds.Grown(1), std::span(heights)));
    Must(world.Read("rock", shop.spec.bounds, std::span(shares)));
    Posts expected;
    for (std::int64_t i = 0; i < kSide * kSide; ++i) {
      const std::uint32_t* at = &heights[(i / kSide + 1) * (kSide + 2) + i % kSide + 1];
      const std::uint64_t x = std::abs(std::int64_t{at[1]} - at[-1]) / 2;
      const std::uint64_t y = std::abs(std::int64_t{at[kSide + 2]} - at[-kSide - 2]) / 2;
      const std::int64_t slope = detail::AngleOf(run, detail::FloorRoot(x * x + y * y));
      expected.push_back(static_cast<std::uint32_t>(
          (Pass(brush.height, *at) * Pass(brush.slope, slope) + 32768) >> 16));
      feathered += expected.back() % kShareOne != 0 ? 1 : 0;
    }
    REQUIRE(shares == expected);
  }
  CHECK(feathered > 15'000);
}

TEST_CASE("a rule takes no memory for the tiles that its filters shut out") {
  Workshop shop(91);
  World world = shop.Edited(Must(ParseEdits(R"(cell 1m
    heights 0m 100m
    bounds 0,0,640x640
    brush half-side=9m amount=50m
    dab 100m,100m
    brush layer=snow amount=100% height=20m:
    area all)")),
                            {.budget_bytes = 2 * kWorldTileBytes, .undo_bytes = 0});
  CHECK(world.Bytes() == 2 * kWorldTileBytes);
}

}  // namespace
}  // namespace tsbm::test
