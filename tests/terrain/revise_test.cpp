// Changing a past edit, and putting an edit beneath a live stroke, against plain replays.
#include <cstdlib>
#include <set>

#include "terrain/landforms.h"

namespace tsbm::test {
namespace {

// A world, and the list of edits that it should equal.
struct Revising {
  Revising(Workshop& its_shop, const EditList& list, WorldOptions options = {})
      : shop(its_shop),
        spec(list.spec),
        streams(options.load_tile),
        world(Must(World::Make(spec, shop.masks, std::move(options)))) {
    for (const Edit& edit : Must(EditsInForce(list.edits))) Apply(edit);
  }

  void Apply(const Edit& edit) {
    Must(world.Apply(edit));
    in_force[world.LastEdit()] = edit;
  }

  template <typename Edits>
  EditId AnyOf(const Edits& edits) {
    return std::next(edits.begin(), shop.random.Between<int>(0, static_cast<int>(edits.size()) - 1))
        ->first;
  }

  void ReviseOne(const Edit& other) {
    const EditId id = AnyOf(in_force);
    REQUIRE(Must(world.EditAt(id)) == in_force[id]);
    if (!taken.empty() && shop.OneIn(3)) {
      const EditId back = AnyOf(taken);
      Must(world.PutBack(back));
      in_force.insert(taken.extract(back));
    } else if (shop.OneIn(3)) {
      Must(world.Replace(id, in_force[id] = other));
    } else {
      Must(world.TakeBack(id));
      taken.insert(in_force.extract(id));
    }
  }

  World Replayed() {
    EditList list{spec};
    for (const auto& [id, edit] : in_force) list.edits.push_back(edit);
    fresh = {};
    return Must(Must(Replay::Make(list, shop.masks))
                    .Window(spec.bounds, streams ? fresh.Options() : WorldOptions{}))
        .world;
  }

  Workshop& shop;
  WorldSpec spec;
  bool streams;
  Store fresh;
  World world;
  std::map<EditId, Edit> in_force;
  std::map<EditId, Edit> taken;
};

TEST_CASE("revising any past stroke, path or scatter equals a replay of the changed list") {
  for (int seed = 0; seed < 4; ++seed) {
    CAPTURE(seed);
    Workshop shop(700 + seed);
    shop.most_cells = seed < 2 ? 8 : 20;
    Store store;
    WorldOptions options = seed % 2 == 0 ? WorldOptions{} : store.Options(900);
    Revising it(shop, shop.AnyList(50), options);
    Mirror mirror(it.world);
    for (int i = 0; i < 14; ++i) {
      it.ReviseOne(shop.AnyEdit());
      if (shop.OneIn(3)) it.Apply(shop.AnyEdit());
      REQUIRE(it.world.Hash() == it.Replayed().Hash());
      mirror.Check(it.world);
    }
    // The history was rewritten too, so each undo shows the changed list's own past.
    const std::uint64_t hash = it.world.Hash();
    const std::vector<EditId> ids = it.world.History();
    REQUIRE(ids.size() == it.in_force.size());
    for (; !it.in_force.empty(); it.in_force.erase(std::prev(it.in_force.end()))) {
      REQUIRE(it.world.LastEdit() == it.in_force.rbegin()->first);
      if (it.in_force.size() % 9 == 0) REQUIRE(it.world.Hash() == it.Replayed().Hash());
      Must(it.world.Undo());
      mirror.Check(it.world);
    }
    CHECK(it.world.Hash() == it.Replayed().Hash());
    while (it.world.CanRedo()) Must(it.world.Redo());
    CHECK(it.world.Hash() == hash);
    CHECK(it.world.History() == ids);
  }
}

TEST_CASE("so does revising areas, roads, noise, erosion and blended layers") {
  std::set<EditMode> modes;
  std::set<EditKind> kinds;
  for (int seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    Workshop shop(710 + seed);
    Revising it(shop, Landscaper(shop).AnyList(14));
    const std::vector<Edit> others = Must(EditsInForce(Landscaper(shop).AnyList(5).edits));
    for (int i = 0; i < 6; ++i) {
      it.ReviseOne(others[i % others.size()]);
      REQUIRE(it.world.Hash() == it.Replayed().Hash());
      for (const auto& [id, edit] : it.taken) {
        modes.insert(edit.brush.mode);
        kinds.insert(edit.kind);
      }
    }
  }
  CHECK(modes.contains(EditMode::kErode));
  CHECK(kinds.size() == 4);
}

TEST_CASE("a change that reaches the ground of a far edit moves all of that edit") {
  World world = Must(World::Make({1000, {0, 0, 900, 200}, 0, 100'000}));
  Must(
      world.ApplyText("brush half-side=5m amount=7m\ndab 20m,20m\n"
                      "brush half-side=4m mode=set amount=ground hardness=1\n"
                      "stroke spacing=2m 20m,20m 800m,20m"));
  CHECK(Must(world.HeightAt(700, 20)) == doctest::Approx(7));
  Must(world.TakeBack(1));
  CHECK(world.Hash() == 0);
}

// Counts the tiles that a world asks memory for, which are those that it computes.
WorldOptions Counting(int& tiles, int& most) {
  return {.undo_bytes = SIZE_MAX,
          .allocate_tile = [&]() -> void* {
            return ++tiles > most ? nullptr : std::malloc(kWorldTileBytes);
          },
          .free_tile = [](void* tile) { std::free(tile); }};
}

TEST_CASE("taking back an edit computes only what it reaches of the later ones") {
  int tiles = 0;
  int most = INT32_MAX;
  World world = Must(World::Make({1000, {0, 0, 1024, 1024}, 0, 100'000}, BrushMaskRegistry(),
                                 Counting(tiles, most)));
  Must(
      world.ApplyText("brush half-side=5m amount=7m\ndab 30m,30m\n"
                      "brush amount=1m noise=64m\narea all\n"
                      "brush half-side=9m mode=smooth\nstroke spacing=3m 30m,30m 1km,1km\n"));
  tiles = 0;
  Must(world.TakeBack(1));
  CHECK(tiles < 16);
}

TEST_CASE("another's edit costs a live stroke only what it overlaps") {
  for (const char* mode : {"mode=raise amount=1m", "mode=smooth", "mode=set amount=ground"}) {
    CAPTURE(std::string(mode));
    int tiles = 0;
    int most = INT32_MAX;
    const WorldSpec spec{1000, {0, 0, 8192, 128}, 0, 100'000};
    World world = Must(World::Make(spec, BrushMaskRegistry(), Counting(tiles, most)));
    World plain = Must(World::Make(spec));
    const char* ground = "brush amount=9m noise=16m\narea all";
    const char* other = "brush half-side=9m amount=5m\ndab 4000m,30m";
    Must(world.ApplyText(ground));
    Must(world.BeginStroke(std::string("half-side=12m ") + mode, {{20'000, 30'000}}));
    for (std::int64_t x = 1; x <= 8; ++x) Must(world.ExtendStroke({{x * 1'000'000, 30'000}}));
    tiles = 0;
    Must(world.ApplyText(other));
    CHECK(tiles < 12);
    Must(plain.ApplyText(ground));
    Must(plain.ApplyText(other));
    Must(plain.Apply(Must(world.EndStroke())));
    CHECK(world.Hash() == plain.Hash());
  }
}

TEST_CASE("a live stroke stays exact over revisions, on blended layers too") {
  Workshop shop(720);
  shop.most_cells = 12;
  shop.spec.blended = 2;
  Revising it(shop, shop.AnyList(20));
  for (int i = 0; i < 25; ++i) {
    const Edit stroke = DrawLive(it.world, shop.AnyEdit(EditKind::kStroke), [&] {
      if (shop.OneIn(3)) it.ReviseOne(shop.AnyEdit());
    });
    Must(it.world.EndStroke());
    it.in_force[it.world.LastEdit()] = stroke;
    REQUIRE(it.world.Hash() == it.Replayed().Hash());
  }
}

TEST_CASE("a revision that runs out of tiles at any point changes nothing") {
  Workshop shop(721);
  shop.most_cells = 12;
  int tiles = 0;
  int most = INT32_MAX;
  Revising it(shop, shop.AnyList(25), Counting(tiles, most));
  const std::pair before(it.world.Hash(), it.world.Bytes());
  it.world.TakeChanges();
  const Edit other = shop.AnyEdit();
  for (most = tiles = 0; !it.world.Replace(3, other); tiles = 0, ++most) {
    REQUIRE(std::pair(it.world.Hash(), it.world.Bytes()) == before);
    REQUIRE(it.world.TakeChanges().empty());
  }
  CHECK(most > 5);
  it.in_force[3] = other;
  CHECK(it.world.Hash() == it.Replayed().Hash());
}

TEST_CASE("an edit that cannot be revised is refused with the reason") {
  World world =
      Must(World::Make({1000, {0, 0, 64, 64}}, BrushMaskRegistry(), {.undo_bytes = 60'000}));
  for (int i = 0; i < 6; ++i) Must(world.ApplyText("brush half-side=5m amount=7\ndab 9m,9m"));
  const auto says = [](const Status& status, const char* words) {
    return !status && status.error().message.find(words) != std::string::npos;
  };
  CHECK(world.History() == std::vector<EditId>{4, 5, 6});
  CHECK(says(world.TakeBack(1), "is final"));
  CHECK(says(world.TakeBack(7), "has no edit 7"));
  CHECK(says(world.PutBack(5), "has not been"));
  CHECK(says(world.Replace(5, {EditKind::kUndo}), "cannot stand in"));
  Must(world.Undo());
  Must(world.TakeBack(5));
  CHECK(says(world.TakeBack(5), "already"));
  CHECK(!world.CanRedo());
}

}  // namespace
}  // namespace tsbm::test
