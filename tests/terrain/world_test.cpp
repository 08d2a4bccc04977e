#include "tsbm/terrain/world.h"

#include <cstdlib>
#include <deque>

#include "terrain/workshop.h"

namespace tsbm::test {
namespace {

// The hash as a supplier of tiles would work it out.
std::uint64_t SumOfTiles(World& world) {
  std::uint64_t sum = 0;
  Posts posts(kWorldTilePosts);
  for (const char* layer : {"height", "rock", "snow"}) {
    for (int i = 0; i < 64; ++i) {
      const TileKey key{layer, i % 8 - 3, i / 8 - 3};
      Must(world.Read(layer, {64 * key.x, 64 * key.y, 64, 64}, posts));
      sum += TileHash(world.Spec(), key, std::span<const std::uint32_t, kWorldTilePosts>(posts));
    }
  }
  return sum;
}

TEST_CASE("live drawing equals replay, with others' edits and undos arriving beneath it") {
  Workshop shop(30);
  World live = shop.Make();
  World replayed = shop.Make();
  Mirror mirror(live);
  for (int i = 0; i < 70; ++i) {
    CAPTURE(i);
    const Edit stroke = DrawLive(live, shop.AnyEdit(EditKind::kStroke), [&] {
      if (shop.OneIn(5)) {
        const Edit other = live.CanUndo() && shop.OneIn(3) ? Edit{EditKind::kUndo} : shop.AnyEdit();
        Must(live.Apply(other));
        Must(replayed.Apply(other));
      }
      REQUIRE(live.Hash() == replayed.Hash());
      if (i % 4 == 0) mirror.Check(live);
    });
    REQUIRE(*live.LiveStroke() == stroke);
    if (i % 7 == 0) {
      live.CancelStroke();
    } else {
      Must(replayed.Apply(stroke));
      i % 2 == 0 ? Must(live.Apply(stroke)) : static_cast<void>(Must(live.EndStroke()));
    }
    REQUIRE(!live.LiveStroke());
    REQUIRE(live.Hash() == replayed.Hash());
  }
  mirror.Check(live);
  CHECK(mirror.posts == AllPosts(replayed));
}

TEST_CASE("strokes on offer show at once, and count in the order of a server that lags") {
  Workshop shop(41);
  World player = shop.Make();
  World server = shop.Make();
  Mirror mirror(player);
  std::deque<Edit> in_flight;
  const auto deliver = [&] {
    Must(server.Apply(in_flight.front()));
    Must(player.Apply(in_flight.front()));
    in_flight.pop_front();
    REQUIRE(player.Hash() == server.Hash());
  };
  for (int i = 0; i < 40; ++i) {
    CAPTURE(i);
    const Edit stroke = DrawLive(player, shop.AnyEdit(EditKind::kStroke), [&] {
      if (shop.OneIn(9)) in_flight.push_back(shop.AnyEdit());
      if (!in_flight.empty() && shop.OneIn(4)) deliver();
    });
    REQUIRE(Must(player.OfferStroke()) == stroke);
    const bool settles = i % 5 == 4;
    if (settles || !shop.OneIn(5)) in_flight.push_back(stroke);  // The server refuses the others.
    mirror.Check(player);
    while (settles && !in_flight.empty()) deliver();
    mirror.Check(player);
    if (settles) REQUIRE(mirror.posts == AllPosts(server));
  }

  const Edit dab{
      EditKind::kStroke, {.shape = {0, 4000}, .amount = {Height::Units(1)}}, {{{0, 0}}}, 1000};
  for (int i = 0; i < 2; ++i) {
    Must(player.BeginStroke(dab));
    if (i == 1) CHECK(!player.EndStroke());
    Must(player.OfferStroke());
    Must(server.Apply(dab));
    CHECK(AllPosts(player) == AllPosts(server));
  }
  Must(player.BeginStroke(dab));
  for (int offers = 2; offers >= 0; --offers) {  // The live one goes first, and alone.
    player.CancelStroke();
    CHECK(AllPosts(player) == AllPosts(server));
    if (offers > 0) Must(server.Undo());
  }
}

TEST_CASE("a pen's pressure scales the brush's strength, from the first point") {
  Workshop shop(44);
  World world = shop.Make();
  const EditBrush brush{.shape = {0, 900}, .amount = {Height::Units(80)}, .strength = 0.5};
  Must(world.BeginStroke({.brush = brush, .points = {{{0, 0}, 0.5}}, .spacing_mm = 9000}));
  Must(world.ExtendStroke({{9000, 0}, kShareOne}));
  Must(world.ExtendStroke({{18'000, 0}}));
  CHECK(!world.ExtendStroke({{27'000, 0}, 2}));
  World replayed = shop.Edited({shop.spec, {Must(world.EndStroke())}});
  const Posts row = AllPosts(world, {0, 0, 37, 1});
  for (const auto& [col, units] : {std::pair(0, 20), {18, 40}, {36, 40}}) {
    CHECK(row[col] == shop.spec.base + units * kPostUnit);
  }
  CHECK(replayed.Hash() == world.Hash());
}

template <typename Number>
constexpr bool kIsAnAmount = requires(Number number) { EditBrush{.amount = {number}}; };
template <typename Number>
constexpr bool kIsAStrength = requires(Number number) { EditBrush{.strength = number}; };

TEST_CASE("a bare number is a share or degrees, and never an amount") {
  static_assert(kIsAnAmount<Height> && !kIsAnAmount<int> && !kIsAnAmount<std::int64_t>);
  static_assert(kIsAStrength<float> && !kIsAStrength<std::uint32_t>);
  Workshop shop(45);
  Edit dab{.brush = {.shape = {0, 900},
                     .amount = {shop.spec.Rise(1500)},
                     .strength = 1,
                     .slope = {30, 60.5, 2},
                     .jitter_angle = 90},
           .points = {{}}};
  const EditList text =
      Must(ParseEdits("cell 0.5m\nheights -50m 250m\nbrush half-side=900 amount=1.5m slope=30:60.5 "
                      "slope-feather=2 jitter-angle=90\ndab 0,0"));
  CHECK(dab == text.edits.at(0));
  dab.brush.strength = 50;
  CHECK(!CostOf(dab, shop.spec));
}

TEST_CASE("reading a layer that nothing has named is an error that lists the layers") {
  Workshop shop(46);
  World world = shop.Make();
  Posts post(1);
  CHECK(world.Read("heigth", {0, 0, 1, 1}, post).error().message ==
        "the world has no layer 'heigth'; it has height, rock, snow");
  Must(world.BeginStroke(
      {.brush = {.shape = {0, 900}, .amount = {Height::OfRange(1)}, .layer = "mud"},
       .points = {{}},
       .spacing_mm = 1}));
  Must(world.Read("mud", {0, 0, 1, 1}, post));
  CHECK(post[0] == kPostMax);
}

TEST_CASE("the hash counts the ground that is loaded, or else the ground is refused") {
  Workshop shop(47);
  Store hills;
  Store dented;
  Store::Start({"height", 2, 2}, dented.tiles[{"height", 2, 2}] = Posts(kWorldTilePosts));
  ++dented.tiles.begin()->second[0];
  World world = shop.Make(hills.Options());
  CHECK(world.Hash() != shop.Make(dented.Options()).Hash());
  CHECK(world.Hash() == SumOfTiles(world));

  shop.spec.bounds = {0, 0, 100'000, 100'000};
  Posts post(1);
  const Status read = shop.Make(hills.Options()).Read("height", {0, 0, 1, 1}, post);
  CHECK(read.error().message.find("set starting_hash") != std::string::npos);
  WorldOptions options = hills.Options();
  options.starting_hash = 7;
  CHECK(shop.Make(options).Read("height", {0, 0, 1, 1}, post));
}

TEST_CASE("restoring a tile keeps the history unless the tile changes") {
  Workshop shop(48);
  World world = shop.Make();
  const auto flat = Must(world.SaveTile({"height", 0, 0}));
  Must(world.Apply({.brush = {.shape = {0, 900}, .amount = {Height::Units(1)}}, .points = {{}}}));
  Must(world.RestoreTile(Must(world.SaveTile({"height", 0, 0}))));
  Must(world.RestoreTile(Must(world.SaveTile({"mud", 0, 0}))));
  CHECK(world.CanUndo());
  Must(world.RestoreTile(flat));
  CHECK(!world.CanUndo());
}

TEST_CASE("default limits refuse hours of work and a gigabyte, and admit a rule over a large map") {
  const BrushMaskRegistry masks;
  const auto admits = [&](const std::string& lines) {
    const EditList list =
        Must(ParseEdits("cell 1m\nheights 0m 9m\nbounds 0,0,99999x99999\n" + lines));
    const WorldOptions defaults;
    const EditCost cost = Must(CostOf(list.edits[0], list.spec));
    if (cost.work <= defaults.most_work &&
        std::cmp_less_equal(cost.bytes, defaults.most_edit_bytes))
      return true;
    CHECK(Must(World::Make(list.spec, masks)).Apply(list.edits[0]).error().code ==
          ErrorCode::kPastLimit);
    return false;
  };
  CHECK(!admits("brush half-side=999m amount=1\nstroke spacing=1 0,0,dabs=9000000"));
  CHECK(!admits("brush half-side=8192m amount=1\ndab 9000m,9000m"));
  CHECK(
      admits("brush half-side=4096m amount=1 falloff=none slope=30: layer=rock\ndab 9000m,9000m"));
}

TEST_CASE("default limits admit every edit of the island, live or replayed") {
  const std::vector<std::uint8_t> text = ReadFrozen("../../samples/island.strokes");
  const EditList list = Must(ParseEdits(std::string(text.begin(), text.end())));
  const WorldOptions usual;
  for (const Edit& edit : list.edits)
    CHECK(
        std::cmp_less(Must(CostOf(edit, list.spec, usual.most_work)).bytes, usual.most_edit_bytes));
  CHECK(Must(Replay::Make(list, BrushMaskRegistry())).CostOf(list.spec.bounds));
}

TEST_CASE("several edits are applied together or not at all") {
  Workshop shop(49);
  shop.spec.layers.clear();
  for (int trial = 0; trial < 12; ++trial) {
    EditList list = shop.AnyList(3);
    list.edits.push_back({EditKind::kUndo});
    World world = shop.Edited(list);
    World expected = shop.Edited(list);
    std::vector<Edit> batch = {{EditKind::kRedo}, {EditKind::kUndo}, {EditKind::kUndo},
                               shop.AnyEdit(),    shop.AnyEdit(),    {EditKind::kUndo},
                               shop.AnyEdit()};
    batch.insert(batch.begin() + trial % 8, Edit{.line = 9});
    CHECK(world.Apply(batch).error().line == 9);
    CHECK(world.Spec() == expected.Spec());
    CHECK(world.Bytes() == expected.Bytes());
    batch.erase(batch.begin() + trial % 8);
    Must(world.Apply(batch));
    for (const Edit& edit : batch) Must(expected.Apply(edit));
    while (expected.Undo() && world.Undo()) REQUIRE(world.Hash() == expected.Hash());
    CHECK(world.Hash() == 0);
  }
}

TEST_CASE("a resting pen shows at once, even on a curve that follows its way") {
  Workshop shop(31);
  World world = shop.Make();
  const EditBrush brush{
      .shape = {.HalfSide_mm = 900}, .amount = {Height::Units(1)}, .follow = true};
  Must(world.BeginStroke({EditKind::kStroke, brush, {{{0, 0}}}, 100'000, true}));
  Must(world.ExtendStroke({{9000, 0}}));
  Must(world.RestStroke(3));
  std::uint32_t post = 0;
  Must(world.Read("height", {18, 0, 1, 1}, std::span(&post, 1)));
  CHECK(post == shop.spec.base + 3 * kPostUnit);
}

TEST_CASE("undoing everything restores each hash in turn, and redoing brings them back") {
  Workshop shop(32);
  World world = shop.Make();
  Mirror mirror(world);
  std::vector<std::uint64_t> hashes{world.Hash()};
  for (int i = 0; i < 50; ++i) {
    Must(world.Apply(shop.AnyEdit()));
    hashes.push_back(world.Hash());
  }
  CHECK(world.Hash() == SumOfTiles(world));
  mirror.Check(world);
  for (int i = 50; i-- > 0;) {
    Must(world.Undo());
    REQUIRE(world.Hash() == hashes[i]);
    if (i % 10 == 0) mirror.Check(world);
  }
  CHECK(world.Hash() == 0);
  CHECK(world.Undo().error().code == ErrorCode::kCannotUndo);
  for (int i = 1; i <= 50; ++i) {
    Must(world.Redo());
    REQUIRE(world.Hash() == hashes[i]);
  }
  CHECK(!world.CanRedo());
  mirror.Check(world);
}

TEST_CASE("the history keeps to its budget, and keeps its masks alive") {
  Workshop shop(33);
  World world = shop.Make({.undo_bytes = 10 * kWorldTileBytes});
  const Edit dab{EditKind::kStroke,
                 {.shape = {shop.hashes[1], 4000}, .amount = {Height::Exact(99)}},
                 {{{9000, 9000}}}};
  for (int i = 0; i < 30; ++i) Must(world.Apply(dab));
  CHECK(world.Bytes() <= 11 * kWorldTileBytes);
  int undone = 0;
  while (world.Undo()) ++undone;
  CHECK(undone == 9);
  CHECK(world.Undo().error().message.find("have become final") != std::string::npos);
  CHECK(shop.masks.DropUnused() == 1);
  CHECK(shop.masks.Find(shop.hashes[1]));
}

TEST_CASE("any order of loading and evicting tiles gives the same bits") {
  for (int seed = 34; seed < 37; ++seed) {
    Workshop shop(seed);
    shop.most_cells = 14;
    Store roomy;
    Store tight;
    World fresh = shop.Make(roomy.Options());
    WorldOptions options = tight.Options(30);
    options.undo_bytes = 8 * kWorldTileBytes;
    options.starting_hash = Must(fresh.Hash(shop.spec.bounds));
    World streamed = shop.Make(options);
    for (int i = 0; i < 90; ++i) {
      const Edit edit =
          streamed.CanUndo() && shop.OneIn(4) ? Edit{EditKind::kUndo} : shop.AnyEdit();
      Must(fresh.Apply(edit));
      Must(streamed.Apply(edit));
      AllPosts(streamed, shop.AnyWindow(150));
      REQUIRE(streamed.Bytes() <= options.budget_bytes);
    }
    CHECK(!tight.tiles.empty());
    CHECK(AllPosts(streamed) == AllPosts(fresh));
    CHECK(streamed.Hash() == SumOfTiles(fresh));

    Must(streamed.StoreAll());
    World reopened = shop.Make(tight.Options());
    CHECK(Must(reopened.Hash(shop.spec.bounds)) == streamed.Hash());
  }
}

TEST_CASE("failing each allocation or tile fetch in turn changes nothing") {
  Workshop shop(37);
  shop.most_cells = 20;
  Store store;
  Store spare;
  int held = 0;
  WorldOptions options = store.Options(36);
  options.undo_bytes = 10 * kWorldTileBytes;
  // From the failing call on, there is no memory, even after making room.
  options.allocate_tile = [&]() -> void* {
    if (store.failing_call >= 0 && store.calls++ >= store.failing_call) return nullptr;
    ++held;
    return std::malloc(kWorldTileBytes);
  };
  options.free_tile = [&](void* tile) {
    --held;
    std::free(tile);
  };
  int failures = 0;
  {
    World world = shop.Make(options);
    World expected = shop.Make(spare.Options());
    const auto each_failure = [&](auto step) {
      for (int call = 0;; ++call, ++failures) {
        world.TakeChanges();
        store.calls = 0;
        store.failing_call = call;
        const bool done = static_cast<bool>(step(world));
        store.failing_call = -1;
        if (done) break;
        REQUIRE(world.Hash() == expected.Hash());
        REQUIRE(world.TakeChanges().empty());
        if (call % 3 == 0) REQUIRE(AllPosts(world) == AllPosts(expected));
      }
      REQUIRE(step(expected));
    };
    for (int i = 0; i < 18; ++i) {
      Edit edit = shop.AnyEdit();
      if (i % 2 == 0 && edit.kind == EditKind::kStroke) {
        const std::vector<EditPoint> points = std::exchange(edit.points, {edit.points[0]});
        each_failure([&](World& w) { return w.BeginStroke(edit); });
        for (const EditPoint& point : points)
          each_failure([&](World& w) { return w.ExtendStroke(point); });
        each_failure([&](World& w) { return w.EndStroke(); });
      } else {
        each_failure([&](World& w) { return w.Apply(edit); });
      }
      if (i % 3 == 0 && world.CanUndo()) each_failure([](World& w) { return w.Undo(); });
    }
    CHECK(AllPosts(world) == AllPosts(expected));
  }
  CHECK(failures > 50);
  CHECK(held == 0);
}

TEST_CASE("an edit over the cost limit is refused before any tile is fetched") {
  Workshop shop(38);
  Store store;
  WorldOptions options = store.Options();
  options.most_work = 1'000'000;
  World world = shop.Make(options);
  store.calls = 0;
  const EditBrush brush{.shape = {.HalfSide_mm = 9000}, .amount = {Height::Exact(1)}};
  const Edit slow{EditKind::kStroke, brush, {{{0, 0}}, {{50'000, 0}}}, 1};
  CHECK(world.Apply(slow).error().code == ErrorCode::kPastLimit);
  CHECK(world.Apply({EditKind::kStroke, brush, {{.dabs = UINT32_MAX}}}).error().code ==
        ErrorCode::kPastLimit);
  CHECK(store.calls == 0);
  Must(world.BeginStroke({EditKind::kStroke, brush, {slow.points[0]}, 1}));
  CHECK(world.ExtendStroke(slow.points[1]).error().code == ErrorCode::kPastLimit);
  CHECK(Must(world.EndStroke()).points.size() == 1);
  CHECK(Must(CostOf(slow, shop.spec)).dabs == 50'001);
}

TEST_CASE("an edit changes nothing outside the bounds that its cost gives") {
  Workshop shop(39);
  World world = shop.Make();
  for (int i = 0; i < 100; ++i) {
    const Edit edit = shop.AnyEdit();
    const PostRegion bounds = Must(CostOf(edit, shop.spec)).bounds;
    const Posts before = AllPosts(world);
    Must(world.Apply(edit));
    const Posts after = AllPosts(world);
    const auto [col0, row0, cols, rows] = shop.spec.bounds;
    std::int64_t strays = 0;
    for (std::int64_t at = 0; at < std::ssize(after); ++at) {
      if (after[at] == before[at]) continue;
      const std::int64_t x = at % cols + col0 - bounds.col0;
      const std::int64_t y = at / cols % rows + row0 - bounds.row0;
      strays += x < 0 || y < 0 || x >= bounds.cols || y >= bounds.rows ? 1 : 0;
    }
    REQUIRE(strays == 0);
  }
}

TEST_CASE("a peer that joins late, or whose stored tile was spoiled, is mended by tiles") {
  Workshop shop(40);
  Store ours;
  Store theirs;
  World server = shop.Edited(shop.AnyList(30), ours.Options());
  WorldOptions options = theirs.Options(6);
  options.undo_bytes = 0;
  shop.spec.layers.clear();
  World client = shop.Make(options);
  const auto mend = [&] {
    const std::vector<TileKey> keys = Must(server.Differences(client.Inventory()));
    for (const TileKey& key : keys) Must(client.RestoreTile(Must(server.SaveTile(key))));
    CHECK(client.Hash() == server.Hash());
    CHECK(AllPosts(client) == AllPosts(server));
    return keys.size();
  };
  CHECK(mend() > 12);
  CHECK(mend() == 0);
  const TileKey spoiled{"height", 0, 0};
  theirs.tiles.at(spoiled)[100] ^= 1;  // The last bit of a fraction.
  AllPosts(client);
  CHECK(client.Hash() != server.Hash());
  CHECK(Must(client.Hash(spoiled)) != Must(server.Hash(spoiled)));
  CHECK(mend() == 1);
}

TEST_CASE("a world that resumes from its store mends a newcomer, and is mended of a spoiled tile") {
  Workshop shop(42);
  Store saved;
  World first = shop.Edited(shop.AnyList(30), saved.Options());
  Must(first.StoreAll());
  shop.spec.layers.clear();
  const auto resume = [&](Store& store) {
    WorldOptions options = store.Options(12);
    options.starting_hash = first.Hash();
    World world = shop.Make(options);
    std::uint32_t post = 0;
    Must(world.Read("height", {0, 0, 1, 1}, std::span(&post, 1)));
    Must(world.Resume(first.Inventory()));
    return world;
  };
  World server = resume(saved);
  Store empty;
  Store spoiled = saved;
  for (const int x : {0, 1}) spoiled.tiles.at({"height", x, 0})[100] ^= 1;
  for (Store* store : {&empty, &spoiled}) {
    World client = store == &empty ? shop.Make(empty.Options()) : resume(spoiled);
    CHECK(AllPosts(client) != AllPosts(first));
    CHECK(client.Hash() != server.Hash());
    const std::vector<TileKey> keys = Must(server.Differences(client.Inventory()));
    CHECK((store == &empty || keys.size() == 2));
    for (const TileKey& key : keys) Must(client.RestoreTile(Must(server.SaveTile(key))));
    CHECK(client.Hash() == first.Hash());
    CHECK(AllPosts(client) == AllPosts(first));
  }
  CHECK(!shop.Make().Resume(first.Inventory()));
  CHECK(server.Resume(Must(server.SaveTile({"height", 0, 0}))).error().message ==
        "the inventory is really a saved tile");
}

TEST_CASE("history gives way to a small budget, and slips of scale are refused") {
  Workshop shop(43);
  Store store;
  World world = shop.Make(store.Options(16));
  Edit dab{
      EditKind::kStroke, {.shape = {0, 4000}, .amount = {Height::Exact(99)}}, {{{9000, 9000}}}};
  for (int i = 0; i < 40; ++i) Must(world.Apply(dab));
  dab.brush = {.shape = {0, 4000}, .mode = EditMode::kTerrace, .step = shop.spec.Rise(4000)};
  CHECK(!world.Apply(dab));
  shop.spec.base = shop.spec.Level(-200'000);
  CHECK(!World::Make(shop.spec, shop.masks));
}

TEST_CASE("posts are read exact, rounded or in metres, with the edge's beyond it") {
  const BrushMaskRegistry masks;
  const EditList list =
      Must(ParseEdits("cell 1m\nheights -50m 550m\nbase 20m\nbounds 0,0,2x1\n"
                      "brush half-side=1 mode=set amount=100.5\ndab 1m,0\n"
                      "brush half-side=1 mode=set amount=25% layer=sand\ndab 0,0"));
  World world = Must(World::Make(list.spec, masks));
  for (const Edit& edit : list.edits) Must(world.Apply(edit));
  std::vector<std::uint16_t> rounded(4);
  Must(world.Read("height", {-1, 70, 4, 1}, rounded));
  CHECK(rounded == std::vector<std::uint16_t>{7646, 7646, 101, 101});
  std::vector<float> real(2);
  Must(world.Read("height", list.spec.bounds, real));
  CHECK(real[0] == doctest::Approx(20));
  CHECK(real[1] == doctest::Approx(-50 + 100.5 / 109.225));
  Must(world.Read("sand", list.spec.bounds, real));
  CHECK(real == std::vector<float>{0.25, 0});
  CHECK(!world.Read("height", {0, 0, 2, 2}, real));
}

}  // namespace
}  // namespace tsbm::test
