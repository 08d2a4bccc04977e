// Saved worlds.
#include <bit>

#include "terrain/landforms.h"

namespace tsbm::test {
namespace {

using Saved = std::vector<std::uint8_t>;

// Everything that a world's history can do, with the hash after each step.
std::vector<std::uint64_t> Exercised(World& world) {
  std::vector<std::uint64_t> seen = world.History();
  for (; world.CanRedo(); seen.push_back(world.Hash())) Must(world.Redo());
  Must(world.TakeBack(world.History()[1]));
  Must(world.PutBack(8));
  for (; world.CanUndo(); seen.push_back(world.Hash())) Must(world.Undo());
  return seen;
}

TEST_CASE("a loaded world has the posts, the spec and the whole history of the saved one") {
  for (int seed = 0; seed < 4; ++seed) {
    CAPTURE(seed);
    Workshop shop(740 + seed);
    const bool streams = seed % 2 == 1;
    Store store;
    Store empty;
    const EditList list = seed < 2 ? shop.AnyList(25) : Landscaper(shop).AnyList(9);
    World world =
        Must(World::Make(list.spec, shop.masks, streams ? store.Options(1200) : WorldOptions{}));
    Must(world.Apply(Must(EditsInForce(list.edits))));
    Must(world.TakeBack(8));
    for (int i = 0; i < 2; ++i) Must(world.Undo());
    Must(world.BeginStroke("half-side=9m amount=5m", {}));
    const Saved saved = Must(world.Save());
    world.CancelStroke();

    World loaded = Must(World::Load(saved, shop.masks, streams ? empty.Options() : WorldOptions{}));
    CHECK(loaded.Spec() == world.Spec());
    CHECK(loaded.Hash() == world.Hash());
    CHECK(EveryLayer(loaded, list.spec.bounds) == EveryLayer(world, list.spec.bounds));
    CHECK(Must(loaded.Save()) == saved);
    CHECK(Exercised(loaded) == Exercised(world));
    const auto other = World::Load(saved, shop.masks, streams ? WorldOptions{} : empty.Options());
    if (seed >= 2) continue;  // There, every tile has been replaced.
    REQUIRE(!other);
    CHECK(other.error().message.find("ground") != std::string::npos);
  }
}

TEST_CASE("a world loads without its masks, and with as much history as fits") {
  Workshop shop(745);
  const EditList list = shop.AnyList(30);
  World world = shop.Edited(list);
  const Saved saved = Must(world.Save());
  CHECK(Must(World::MasksOf(saved)) == std::vector{std::min(shop.hashes[1], shop.hashes[2]),
                                                   std::max(shop.hashes[1], shop.hashes[2])});
  World bare = Must(World::Load(saved, BrushMaskRegistry(), {.undo_bytes = 12 * kWorldTileBytes}));
  CHECK(bare.History().size() < 30);
  CHECK(bare.TakeBack(1).error().message.find("final") != std::string::npos);
  for (; bare.CanUndo(); Must(world.Undo())) {
    REQUIRE(bare.Hash() == world.Hash());
    Must(bare.Undo());
  }
  bare = Must(World::Load(saved));
  const auto masked =
      std::ranges::find_if(list.edits, [](const Edit& edit) { return !edit.Masks().empty(); });
  CHECK(bare.Replace(masked - list.edits.begin() + 1, *masked).error().code ==
        ErrorCode::kUnknownHash);
  CHECK(World::Load(saved, shop.masks, {}, 1 << 16).error().code == ErrorCode::kPastLimit);
}

TEST_CASE("what was cancelled or refused is not saved, and a cut save stores no tile") {
  Workshop shop(748);
  Store store;
  World world = shop.Make(store.Options());
  Must(world.ApplyText("brush amount=1m\narea all"));
  const Saved saved = Must(world.Save());
  Must(world.BeginStroke("half-side=9m layer=mud amount=50%", {}));
  world.CancelStroke();
  CHECK(!world.ApplyText("brush layer=ice amount=9%\narea all\nredo"));
  CHECK(Must(world.Save()) == saved);
  CHECK(!World::Load(std::span(saved).first(saved.size() - 9), shop.masks, store.Options(4)));
  CHECK(store.tiles.empty());
}

TEST_CASE("a world keeps its registry alive") {
  std::uint64_t hash = 0;
  World world = [&] {
    Workshop shop(746);
    hash = shop.hashes[1];
    return shop.Make();
  }();
  Must(world.ApplyText("brush half-side=5m amount=2m mask=" + HashText(hash) + "\ndab 0,0"));
  CHECK(world.Hash() != 0);
}

TEST_CASE("every cut and flipped byte of a saved world is refused") {
  World world = Must(World::Make({1000, {0, 0, 70, 9}}));
  Must(world.ApplyText("brush half-side=2m amount=7\ndab 63m,4m\ndab 64m,4m\nundo"));
  Saved saved = Must(world.Save());
  CHECK(saved.size() < 1500);
  for (std::size_t at = 0; at < saved.size(); ++at) {
    REQUIRE(!World::Load(std::span(saved).first(at)));
    saved[at] ^= 4;
    REQUIRE(!World::Load(saved));
    saved[at] ^= 4;
  }
  saved.push_back(0);
  CHECK(!World::Load(saved));
  saved[4] = 2;
  CHECK(World::Load(saved).error().code == ErrorCode::kBadVersion);
  CHECK(World::Load(EncodeLog({world.Spec()})).error().message.find("edit log") !=
        std::string::npos);
}

TEST_CASE("a packed tile holds any posts, and flat or 16-bit ones in few bytes") {
  Random random(747);
  for (const std::uint32_t most : {0U, 1U, 255U, 65535U}) {
    std::vector<std::uint16_t> units(kWorldTilePosts);
    for (std::uint16_t& unit : units)
      unit = static_cast<std::uint16_t>(65535 - random.Between(0U, most));
    World world = Must(World::FromHeights({1000, {0, 0, 64, 64}}, units));
    World peer = Must(World::Make(world.Spec()));
    const Saved tile = Must(world.SaveTile({"height", 0, 0}));
    Must(peer.RestoreTile(tile));
    CHECK(peer.Hash() == world.Hash());
    CHECK(tile.size() < 300 + (most == 0 ? 0 : 512 * (std::bit_width(most) + 2U)));
  }
}

TEST_CASE("golden: the frozen world opens with its history") {
  BrushMaskRegistry masks;
  for (const char* name : {"v1/crater8.tsbm", "v1/ridge16.tsbm"})
    Must(masks.Add(Must(BrushMask::Decode(ReadFrozen(name)))));
  World world = Must(World::Load(ReadFrozen("v4/camp.world"), masks));
  const Saved text = ReadFrozen("v4/camp.strokes");
  const EditList list = Must(ParseEdits(std::string(text.begin(), text.end())));
  CHECK(world.History() == std::vector<EditId>{1, 3, 4});
  Must(world.Redo());
  Must(world.PutBack(2));
  CHECK(world.Spec() == list.spec);
  CHECK(world.Hash() ==
        Must(Must(Replay::Make(list, masks)).Window(list.spec.bounds)).world.Hash());
}

}  // namespace
}  // namespace tsbm::test
