// Edits, logs and tiles as bytes, and the files of tests/frozen/v2, which every later release and
// every processor must read, and write, the same.
#include <iterator>

#include "terrain/workshop.h"

namespace tsbm::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

TEST_CASE("edits come back the same from bytes and from text") {
  Workshop shop(50);
  EditList list = shop.AnyList(300);
  list.edits.insert(list.edits.end(), {{EditKind::kUndo}, {EditKind::kRedo}});
  for (const Edit& edit : list.edits) REQUIRE(Must(DecodeEdit(EncodeEdit(edit))) == edit);
  const DecodedLog log = Must(DecodeLog(EncodeLog(list)));
  CHECK(!log.damage);
  CHECK(log.list == list);
  CHECK(Must(ParseEdits(Must(WriteEdits(list)))) == list);
}

TEST_CASE("a mouse stroke with pressure takes at most 64 bytes and 8 a point") {
  Workshop shop(51);
  for (const int points : {1, 2, 10, 1000}) {
    Edit stroke{
        EditKind::kStroke,
        {.shape = {shop.hashes[1], 128'000, 123'456'789, 0, BrushFalloff::kLinear, 1'234'567},
         .mode = EditMode::kFill,
         .amount = {Height::Exact(1'234'567'890), true},
         .pile = false},
        {},
        32'000,
        true};
    WorldPoint at{99'000'000, 99'000'000};
    for (int i = 0; i < points; ++i) {
      at = {at.x_mm + shop.random.Between(-4'000'000, 4'000'000),
            at.y_mm + shop.random.Between(-4'000'000, 4'000'000)};
      stroke.points.push_back({at, shop.AnyShare()});
    }
    CHECK(std::ssize(EncodeEdit(stroke)) <= 64 + 8 * points);
  }
}

TEST_CASE("a log that is cut or has a bit flipped gives back the whole records before that") {
  Workshop shop(52);
  const EditList list = shop.AnyList(6);
  Bytes log = EncodeLog({list.spec});
  std::vector<std::size_t> ends{log.size()};
  for (const Edit& edit : list.edits) {
    const Bytes record = EncodeEdit(edit);
    log.insert(log.end(), record.begin(), record.end());
    ends.push_back(log.size());
  }
  const auto check = [&](std::span<const std::uint8_t> bytes, std::size_t fault, bool damaged) {
    const auto read = DecodeLog(bytes);
    REQUIRE(static_cast<bool>(read) == (fault >= ends.front()));
    if (!read) return;
    const auto whole = std::ranges::upper_bound(ends, fault) - ends.begin() - 1;
    REQUIRE(std::ranges::equal(read->list.edits, std::span(list.edits).first(whole)));
    REQUIRE(read->whole_bytes == ends[whole]);
    REQUIRE(read->damage.has_value() == (damaged || fault != ends[whole]));
  };
  for (std::size_t at = 0; at < log.size(); ++at) {
    check(std::span(log).first(at), at, false);
    for (int bit = 1; bit < 256; bit *= 2) {
      log[at] ^= static_cast<std::uint8_t>(bit);
      check(log, at, true);
      log[at] ^= static_cast<std::uint8_t>(bit);
    }
  }
}

TEST_CASE("every cut and flipped bit of a saved tile is refused, and changes nothing") {
  Workshop shop(53);
  World source = shop.Make();
  Must(source.Apply({EditKind::kStroke,
                     {.shape = {0, 4000}, .amount = {Height::Exact(99'999)}},
                     {{{9000, 9000}}}}));
  Bytes tile = Must(source.SaveTile({"height", 0, 0}));
  World world = shop.Make();
  int accepted = 0;
  for (std::size_t at = 0; at < tile.size(); ++at) {
    accepted += world.RestoreTile(std::span(tile).first(at)) ? 1 : 0;
    for (int bit = 1; bit < 256; bit *= 2) {
      tile[at] ^= static_cast<std::uint8_t>(bit);
      accepted += world.RestoreTile(tile) ? 1 : 0;
      tile[at] ^= static_cast<std::uint8_t>(bit);
    }
  }
  CHECK(accepted == 0);
  CHECK(world.Bytes() == 0);
  Must(world.RestoreTile(tile));
  CHECK(AllPosts(world) == AllPosts(source));
}

TEST_CASE("golden: random edits of every kind") {
  Workshop shop(54);
  Store hills;
  const std::uint64_t ground = shop.Make(hills.Options()).Hash();
  const std::uint64_t edited = shop.Edited(shop.AnyList(200), hills.Options()).Hash();
  CHECK(HashText(edited - ground) == "aa1526c4108e641d");
}

TEST_CASE("golden: the frozen strokes make the frozen log, which makes the frozen tile") {
  BrushMaskRegistry masks;
  for (const char* name : {"v1/crater8.tsbm", "v1/ridge16.tsbm"}) {
    Must(masks.Add(Must(BrushMask::Decode(ReadFrozen(name)))));
  }
  const Bytes text = ReadFrozen("v2/everything.strokes");
  const Bytes log = ReadFrozen("v2/everything.edits");
  const EditList list = Must(DecodeLog(log)).list;
  CHECK(EncodeLog(Must(ParseEdits(std::string(text.begin(), text.end())))) == log);
  World world = Must(Must(Replay::Make(list, masks)).Window(list.spec.bounds)).world;
  CHECK(HashText(world.Hash()) == "b3a4a17d2998d0b0");

  const TileKey key{"height", -1, 0};
  const Bytes tile = ReadFrozen("v2/height.tile");
  CHECK(Must(world.SaveTile(key)).size() < tile.size());
  World peer = Must(World::Make(list.spec, masks));
  Must(peer.RestoreTile(tile));
  CHECK(peer.Hash() == Must(world.Hash(key)));
  CHECK(peer.Inventory() == ReadFrozen("v2/height.inventory"));
}

}  // namespace
}  // namespace tsbm::test
