#include "tsbm/terrain/replay.h"

#include "terrain/workshop.h"
#include "tsbm/terrain/maps.h"

namespace tsbm::test {
namespace {

TEST_CASE("a window has the bits of the whole, over edits of every kind") {
  for (int seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Workshop shop(seed);
    shop.most_cells = 6 + 2 * seed;
    const EditList list = shop.AnyList(60);
    Store hills;
    const auto options = [&] { return seed % 2 == 0 ? WorldOptions{} : hills.Options(); };
    World whole = shop.Edited(list, options());
    const Replay replay = Must(Replay::Make(list, shop.masks));
    for (int i = 0; i < 9; ++i) {
      const PostRegion window = i == 0 ? list.spec.bounds : shop.AnyWindow(i % 2 == 0 ? 5 : 70);
      World part = Must(replay.Window(window, options())).world;
      REQUIRE(AllPosts(part) == AllPosts(whole, window));
      CHECK(Must(part.Hash(window)) == Must(whole.Hash(window)));
      CHECK(part.Hash() == Must(whole.Hash(window)));
    }
  }
}

TEST_CASE("tiles computed alone have hashes that sum to the world's, and saturate as often") {
  Workshop shop(20);
  shop.spec.bounds = {-64, -64, 192, 128};
  shop.spec.base = 1 << 26;
  const Replay replay = Must(Replay::Make(shop.AnyList(50), shop.masks));
  const ReplayedWindow whole = Must(replay.Window(shop.spec.bounds));
  std::uint64_t sum = 0;
  std::int64_t saturated = 0;
  for (int i = 0; i < 6; ++i) {
    const ReplayedWindow tile = Must(replay.Window({i % 3 * 64 - 64, i / 3 * 64 - 64, 64, 64}));
    sum += tile.world.Hash();
    saturated += tile.saturated_low;
  }
  CHECK(sum == whole.world.Hash());
  CHECK(saturated == whole.saturated_low);
  CHECK(saturated > 0);
}

TEST_CASE("any number of threads, and jobs in any order, give the same bits") {
  Workshop shop(21);
  shop.most_cells = 90;
  const EditList list = shop.AnyList(24);
  const std::uint64_t alone = shop.Edited(list).Hash();
  int shared = 0;
  const Executor backward{5, [&](int count, const Executor::Job& job) {
                            ++shared;
                            while (count-- > 0) job(count);
                          }};
  const Replay replay = Must(Replay::Make(list, shop.masks));
  for (const Executor& executor : {StartThreads(2), StartThreads(4), backward}) {
    CHECK(shop.Edited(list, {.executor = executor}).Hash() == alone);
    CHECK(Must(replay.Window(list.spec.bounds, {.executor = executor})).world.Hash() == alone);
  }
  CHECK(shared > 5);
}

TEST_CASE("edits of more tiles than a batch holds equal their windows, also when they spill") {
  Workshop shop(22);
  const EditList list = Must(ParseEdits(R"(cell 1m
    heights 0m 100m
    bounds 0,30,70000x3
    brush half-side=8000m falloff=none amount=9m height=:27m height-feather=3m
    scatter spacing=15000m 0,0 70000m,40m
    brush half-side=20m mode=smooth radius=9m
    path 0,0 70000m,40m
    brush half-side=8000m mode=smooth radius=2m pile=no
    stroke spacing=9000m 0,0 70000m,0
    brush half-side=8000m amount=1m
    stroke spacing=9000m 0,0 70000m,0)"));
  const Replay replay = Must(Replay::Make(list, shop.masks));
  Store store;
  WorldOptions options = store.Options(2400);
  options.undo_bytes = 0;
  World whole = shop.Edited(list, options);
  for (const std::int64_t col0 : {0, 33'333, 65'500, 69'900}) {
    Store hills;
    World part = Must(replay.Window({col0, 30, 100, 3}, hills.Options())).world;
    CHECK(AllPosts(part) == AllPosts(whole, part.Spec().bounds));
  }
}

TEST_CASE("a replay that spills its tiles gives the same bits") {
  Workshop shop(23);
  shop.spec.bounds = {0, 0, 500, 400};
  shop.most_cells = 12;
  const Replay replay = Must(Replay::Make(shop.AnyList(150), shop.masks));
  Store roomy;
  Store tight;
  World expected = Must(replay.Window(shop.spec.bounds, roomy.Options())).world;
  World spilled = Must(replay.Window(shop.spec.bounds, tight.Options(40))).world;
  CHECK(!tight.tiles.empty());
  CHECK(spilled.Hash() == expected.Hash());
  CHECK(AllPosts(spilled) == AllPosts(expected));
}

TEST_CASE("a window costs only what it depends on, and only those dabs count toward the limit") {
  const BrushMaskRegistry masks;
  const EditList list = Must(ParseEdits(R"(cell 1m
    bounds -1000000000,-1000000000,2147483648x2147483648
    brush half-side=2m amount=100
    scatter spacing=10m -900000000m,-900000000m 900000000m,900000000m
    stroke spacing=1m -900000000m,5m 900000000m,5m
    dab 5000m,5000m
    dab 7000m,7000m
    brush half-side=9m mode=set amount=ground
    path 5000m,5000m 20m,20m)"));
  const Replay replay = Must(Replay::Make(list, masks));
  const ReplayedWindow window = Must(replay.Window({0, 0, 30, 30}));
  CHECK(window.edits == 4);
  CHECK(window.dabs > 40);
  CHECK(window.dabs < 70);
  CHECK(window.world.Bytes() <= 2 * kWorldTileBytes);

  const auto costly = replay.Window({0, 0, 30, 30}, {.most_work = 10'000});
  REQUIRE(!costly);
  CHECK(costly.error().code == ErrorCode::kPastLimit);
  const auto too_many = replay.Window({0, 0, 1'000'000, 1'000'000});
  REQUIRE(!too_many);
  CHECK(too_many.error().code == ErrorCode::kPastLimit);
  CHECK(!replay.Window({-1'000'000'001, 0, 5, 5}));
}

TEST_CASE("dabs outside a world do not count against it, and only heights count as saturated") {
  Workshop shop(25);
  const EditList list = Must(ParseEdits(R"(cell 1m
    bounds 0,0,100x100
    brush half-side=9m amount=100% layer=rock
    scatter spacing=10m -50000m,-50000m 50000m,50000m)"));
  const ReplayedWindow whole = Must(Must(Replay::Make(list, shop.masks)).Window(list.spec.bounds));
  CHECK(shop.Edited(list).Hash() == whole.world.Hash());
  CHECK(whole.world.Hash() != 0);
  CHECK(whole.saturated_high == 0);
}

TEST_CASE("a window finds its margin, its parts' saturation, and the lines that changed a post") {
  Workshop shop(26);
  shop.spec.base = 1 << 26;
  EditList list = shop.AnyList(70);
  for (std::size_t i = 0; i < list.edits.size(); ++i)
    list.edits[i].line = std::ssize(list.edits) + i;
  const Replay replay = Must(Replay::Make(list, shop.masks));
  const Region window{-20, -10, 130, 110};
  const Region parts[] = {{-20, -10, 71, 110}, {50, -10, 60, 40}, {50, 29, 60, 71}};
  std::vector<Region> posts(40);
  for (std::int64_t i = 0; i < 40; ++i) posts[i] = {3 * i - 20, 37 * i % 100, 1, 1};
  ReplayedWindow found = Must(replay.Window(window, {}, {}, {9, parts, posts}));

  World world = shop.Make();
  std::vector<std::vector<std::int64_t>> lines(posts.size());
  for (const Edit& edit : list.edits) {
    std::vector<Posts> before;
    before.reserve(posts.size());
    for (const Region& post : posts) before.push_back(AllPosts(world, post));
    Must(world.Apply(edit));
    for (std::size_t i = 0; i < posts.size(); ++i) {
      if (AllPosts(world, posts[i]) != before[i]) lines[i].push_back(edit.line);
    }
  }
  CHECK(found.lines == lines);
  CHECK(std::ranges::max(lines, {}, std::ranges::size).size() > 3);
  CHECK(AllPosts(found.world, window) == AllPosts(world, window));
  CHECK(std::ranges::equal(Must(Relief::Of(found.world, window, 9)).posts,
                           Must(Relief::Of(world, window, 9)).posts));
  for (std::size_t i = 0; i < std::size(parts); ++i) {
    const ReplayedWindow alone = Must(replay.Window(parts[i]));
    CHECK(found.tallies[i] == std::array{alone.saturated_low, alone.saturated_high});
  }
  CHECK(found.tallies[0][0] > 0);
  CHECK(replay.DabsOn(list.spec.bounds) == Must(replay.Window(list.spec.bounds)).dabs);
  CHECK(Must(replay.EditsOf(window, {}, 9)).size() == found.edits);
}

TEST_CASE(
    "behind a chain of smoothing, a window costs less than the whole, but far more than its "
    "share") {
  const BrushMaskRegistry masks;
  std::string text = "cell 1m\nbounds 0,0,8192x8192\nbrush mode=smooth radius=200m\n";
  const auto share = [&] {
    const Replay replay = Must(Replay::Make(Must(ParseEdits(text)), masks));
    return Must(replay.CostOf({4000, 4000, 65, 65})).work /
           Must(replay.CostOf(replay.Spec().bounds, {.most_work = INT64_MAX})).work;
  };
  text += "area all\n";
  CHECK(share() < 0.01);
  for (int i = 0; i < 19; ++i) text += "area all\n";
  CHECK(share() > 0.2);
  CHECK(share() < 0.6);
}

TEST_CASE(
    "a draft has every Nth post where nothing is finer than its cell, and is near elsewhere") {
  const BrushMaskRegistry masks;
  const auto worst_and_mean = [&](const std::string& edits, const char* layer) {
    const std::string head =
        "cell 2m\nheights 0m 400m\nbounds -5,3,250x200\n"
        "brush half-side=200m hardness=0 amount=90m\ndab 240m,200m\n";
    const Replay replay = Must(Replay::Make(Must(ParseEdits(head + edits)), masks));
    const Replay draft = Must(replay.Draft(4));
    REQUIRE(draft.Spec().bounds == Region{-1, 1, 63, 50});
    World exact = Must(replay.Window(replay.Spec().bounds)).world;
    World rough = Must(draft.Window(draft.Spec().bounds)).world;
    std::vector<float> all(replay.Spec().bounds.Area());
    std::vector<float> few(draft.Spec().bounds.Area());
    Must(exact.Read(layer, replay.Spec().bounds, all));
    Must(rough.Read(layer, draft.Spec().bounds, few));
    std::pair<double, double> error;
    for (std::size_t i = 0; i < few.size(); ++i) {
      const double off = few[i] - all[(i / 63 * 4 + 1) * 250 + i % 63 * 4 + 1];
      error = {std::max(error.first, std::abs(off)),
               error.second + off / static_cast<double>(few.size())};
    }
    return error;
  };
  CHECK(
      worst_and_mean("brush half-side=30m amount=9m\narea 0,0 300m,90m 90m,300m", "height").first <
      1e-3);
  CHECK(worst_and_mean("brush mode=smooth radius=2m\narea all\nbrush mode=erode size=4m\narea all",
                       "height")
            .first < 2);
  CHECK(worst_and_mean("brush amount=20m noise=160m\narea all", "height").first < 3);
  const char* pebbles =
      "brush half-side=1m layer=rock mode=set amount=100%\nscatter spacing=3m 0,0 500m,400m";
  CHECK(std::abs(worst_and_mean(pebbles, "rock").second) < 0.03);
  CHECK(DraftRegion({5, -7, 2, 9}, 4) == Region{1, -1, 1, 2});
  CHECK(!Must(Replay::Make({{1000, {0, 0, 9, 9}}}, masks)).Draft(0));
}

TEST_CASE("on_work can stop an edit at any point, erosion too, and the world is then unchanged") {
  Workshop shop(27);
  EditList list = Must(ParseEdits(R"(cell 4m
    heights 0m 400m
    bounds 0,0,90x70
    brush half-side=150m hardness=0 amount=200m
    dab 180m,140m
    brush mode=erode size=20m flow=streams
    area all)"));
  const std::uint64_t eroded = shop.Edited(list).Hash();
  const Edit erosion = list.edits.back();
  list.edits.pop_back();
  int calls_left = -1;
  World world = shop.Edited(list, {.on_work = [&] {
                              return calls_left-- == 0 ? Status(Error{ErrorCode::kBadValue, "stop"})
                                                       : Status{};
                            }});
  const std::uint64_t before = world.Hash();
  int stops = 0;
  for (calls_left = 0; !world.Apply(erosion); calls_left = ++stops) REQUIRE(world.Hash() == before);
  CHECK(stops > 3);
  CHECK(world.Hash() == eroded);
}

TEST_CASE("a replay carries out undo and redo as a world does") {
  Workshop shop(24);
  EditList list{shop.spec};
  World world = shop.Make();
  for (int i = 0; i < 80; ++i) {
    Edit edit = shop.AnyEdit();
    if (world.CanUndo() && shop.OneIn(2)) edit = {EditKind::kUndo};
    if (world.CanRedo() && shop.OneIn(3)) edit = {EditKind::kRedo};
    Must(world.Apply(edit));
    list.edits.push_back(edit);
  }
  CHECK(Must(Must(Replay::Make(list, shop.masks)).Window(list.spec.bounds)).world.Hash() ==
        world.Hash());
  list.edits = {shop.AnyEdit(), {EditKind::kUndo}, {.kind = EditKind::kUndo, .line = 9}};
  CHECK(Replay::Make(list, shop.masks).error().line == 9);
}

}  // namespace
}  // namespace tsbm::test
