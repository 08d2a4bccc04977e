// Landforms work wherever edits do: in windows, logs, text, heightmaps, live strokes and undo.
#include "terrain/landforms.h"
#include "tsbm/terrain/heightmap.h"

namespace tsbm::test {
namespace {

TEST_CASE("a window has the bits of the whole, over landforms of every kind") {
  for (int seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    Workshop shop(100 + seed);
    const EditList list = Landscaper(shop).AnyList(24);
    Store hills;
    const auto options = [&] { return seed % 3 == 0 ? hills.Options() : WorldOptions{}; };
    World whole = shop.Edited(list, options());
    const Replay replay = Must(Replay::Make(list, shop.masks));
    for (int i = 0; i < 5; ++i) {
      const Region window = i == 0 ? list.spec.bounds : shop.AnyWindow(i % 2 == 0 ? 5 : 70);
      World part = Must(replay.Window(window, options())).world;
      REQUIRE(EveryLayer(part, window) == EveryLayer(whole, window));
      CHECK(part.Hash() == Must(whole.Hash(window)));
    }
  }
}

TEST_CASE("landforms come back the same from bytes and from text") {
  for (int seed = 0; seed < 8; ++seed) {
    Workshop shop(120 + seed);
    const EditList list = Landscaper(shop).AnyList(40);
    CHECK(Must(DecodeLog(EncodeLog(list))).list == list);
    CHECK(Must(ParseEdits(Must(WriteEdits(list)))) == list);
  }
}

TEST_CASE("landforms are the same on a heightmap, and on any number of threads") {
  for (int seed = 0; seed < 3; ++seed) {
    Workshop shop(130 + seed);
    const EditList list = Landscaper(shop).AnyList(30);
    World world = shop.Edited(list);
    CHECK(shop.Edited(list, {.executor = StartThreads(3)}).Hash() == world.Hash());
    Heightmap map = Must(Heightmap::Make(230, 170));
    Must(map.Sculpt(list, shop.masks));
    Posts posts(map.Exact().begin(), map.Exact().end());
    for (const std::string& layer : list.spec.layers)
      posts.insert(posts.end(), map.Exact(layer).begin(), map.Exact(layer).end());
    CHECK(posts == EveryLayer(world, list.spec.bounds));
  }
}

TEST_CASE(
    "a landform stays within its cost's bounds, can be drawn live if a stroke, and is undone") {
  for (int seed = 0; seed < 3; ++seed) {
    Workshop shop(140 + seed);
    const EditList list = Landscaper(shop).AnyList(30);
    World world = Must(World::Make(list.spec, shop.masks));
    for (const Edit& edit : Must(EditsInForce(list.edits))) {
      const std::uint64_t before = world.Hash();
      world.TakeChanges();
      Must(world.Apply(edit));
      for (const WorldChange& change : world.TakeChanges())
        REQUIRE(Must(CostOf(edit, list.spec)).bounds.Grown(1).Contains(change.posts));
      const std::uint64_t after = world.Hash();
      Must(world.Undo());
      REQUIRE(world.Hash() == before);
      if (edit.kind == EditKind::kStroke && !edit.closed) {
        DrawLive(world, edit, [] {});
        Must(world.EndStroke());
      } else {
        Must(world.Redo());
      }
      REQUIRE(world.Hash() == after);
    }
  }
}

TEST_CASE("golden: random landforms of every kind") {
  Digest digest;
  for (int seed = 0; seed < 4; ++seed) {
    Workshop shop(150 + seed);
    const EditList list = Landscaper(shop).AnyList(40);
    digest.Add(shop.Edited(list).Hash());
    digest.Add(detail::ContentHash({}, EncodeLog(list)));
  }
  CHECK(digest.Text() == "5e295d5f9844ab32");
}

TEST_CASE("blended layers sum to one, and any can be painted over any other") {
  const std::string lines = "layers grass rock sand\nbrush mode=set layer=";
  const auto weights = [&](const std::string& more) {
    Map map(lines + "rock amount=50%\narea all\n" + more, Studio(), "0,0,1x1");
    std::vector<long> percent;
    for (const char* layer : {"grass", "rock", "sand"})
      percent.push_back(std::lround(100 * map.Layer(layer)[0]));
    return percent;
  };
  using Percent = std::vector<long>;
  CHECK(weights("") == Percent{50, 50, 0});
  CHECK(weights("brush layer=sand amount=20%\narea all") == Percent{40, 40, 20});
  CHECK(weights("brush layer=grass mode=set amount=100%\narea all") == Percent{100, 0, 0});
  CHECK(weights("brush layer=grass mode=set amount=0\narea all") == Percent{0, 100, 0});
  CHECK(weights("brush layer=sand amount=100%\narea all\nbrush layer=sand mode=lower "
                "amount=30%\narea all") == Percent{30, 0, 70});
  CHECK(weights("brush layer=grass amount=100%\narea all\nbrush layer=grass mode=lower "
                "amount=30%\narea all") == Percent{100, 0, 0});
  CHECK(weights("brush layer=zone amount=100%\narea all") == Percent{50, 50, 0});

  for (int seed = 160, tried = 0; tried < 3; ++seed) {
    Workshop shop(seed);
    const EditList list = Landscaper(shop).AnyList(30);
    if (list.spec.blended == 0) continue;
    ++tried;
    World world = shop.Edited(list);
    const Posts posts = EveryLayer(world, list.spec.bounds);
    const std::size_t area = list.spec.bounds.Area();
    std::size_t wrong = 0;
    for (std::size_t i = area; i < 2 * area; ++i)
      wrong += std::uint64_t{posts[i]} + posts[i + area] + posts[i + 2 * area] != kPostMax ? 1 : 0;
    CHECK(wrong == 0);
  }
}

TEST_CASE("where filters by layers as they were before the edit") {
  const Map map(R"(brush layer=a amount=25%
    area all
    brush layer=b amount=40%
    area 0,0 9m,0 9m,9m 0,9m
    brush layer=a amount=100% where=-a half-side=99m
    stroke spacing=1m 0,0 0,0
    brush amount=100m where=a where=-b
    area all)");
  CHECK(map.At(5, 5) == doctest::Approx(60).epsilon(1e-4));
  CHECK(map.At(150, 150) == doctest::Approx(25).epsilon(1e-4));
}

}  // namespace
}  // namespace tsbm::test
