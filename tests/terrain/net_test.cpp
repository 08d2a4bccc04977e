// A host and its guests, over links that lag, break and repeat.
#include "tsbm/terrain/net.h"

#include <deque>
#include <set>

#include "terrain/workshop.h"

namespace tsbm::test {
namespace {

using Sent = std::vector<std::uint8_t>;

// Runs a link until both ends are silent, and gives the bytes that the guest was sent.
std::size_t Talk(Host& host, PlayerId id, Guest& guest) {
  std::size_t bytes = 0;
  for (bool busy = true; busy;) {
    const Sent up = guest.TakeOutput();
    Must(host.Receive(id, up));
    const Sent down = host.TakeOutput(id);
    Must(guest.Receive(down));
    bytes += down.size();
    busy = !up.empty() || !down.empty();
  }
  return bytes;
}

std::size_t Join(Host& host, PlayerId id, Guest& guest) {
  host.Connect(id);
  guest.Connect();
  return Talk(host, id, guest);
}

Edit EditOf(const std::string& text, const World& world) {
  return Must(ParseEdits(text, world.Spec())).at(0);
}

// The host's hook keeps its own account of what is in force, and of whose it is.
struct Simulation {
  struct Seat {
    Seat(Workshop& shop, int number)
        : id(number),
          world(shop.Make({.undo_bytes = number % 4 == 3 ? 200'000U : 64U << 20})),
          guest(world) {}

    PlayerId id;
    World world;
    Guest guest;
    Mirror mirror{world};
    std::deque<std::uint8_t> up;
    std::deque<std::uint8_t> down;
    bool linked = false;
    std::vector<std::size_t> done;  // Places in the account.
    std::vector<std::size_t> undone;
  };

  explicit Simulation(int seed) : shop(seed) {
    shop.most_cells = 7;
    HostOptions options{.allowance = {.most_edits = 6, .edits_a_second = 2},
                        .log_bytes = seed % 2 == 0 ? 3000U : 1U << 20};
    options.clock = [this] { return seconds; };
    options.allow = [this](PlayerId id, const Edit& edit, const EditCost&) {
      return Account(seats[id], edit);
    };
    host.emplace(world, options);
    for (int i = 0; i < 8; ++i) seats.emplace_back(shop, i);
  }

  Status Account(Seat& seat, const Edit& edit) {
    if (shop.OneIn(9)) return Error{ErrorCode::kBadValue, "not here"};
    const bool undo = edit.kind == EditKind::kUndo;
    if (undo || edit.kind == EditKind::kRedo) {
      auto& from = undo ? seat.done : seat.undone;
      if (from.empty()) return {};
      account[from.back()].second = !undo;
      (undo ? seat.undone : seat.done).push_back(from.back());
      from.pop_back();
      ++revisions;
    } else {
      REQUIRE(counted.insert(edit.brush.seed).second);
      seat.undone.clear();
      seat.done.push_back(account.size());
      account.emplace_back(edit, true);
    }
    ++accepted;
    return {};
  }

  Sent TakeSome(std::deque<std::uint8_t>& wire, bool all) {
    const auto count = all || shop.OneIn(2)
                           ? std::ssize(wire)
                           : shop.random.Between<std::ptrdiff_t>(0, std::ssize(wire));
    Sent piece(wire.begin(), wire.begin() + count);
    wire.erase(wire.begin(), wire.begin() + count);
    return piece;
  }

  void Carry(Seat& seat, bool all) {
    if (!seat.linked) {
      host->Connect(seat.id);
      seat.guest.Connect();
      seat.linked = true;
    }
    std::ranges::copy(seat.guest.TakeOutput(), std::back_inserter(seat.up));
    if (all || shop.OneIn(2)) Must(host->Receive(seat.id, TakeSome(seat.up, all)));
    std::ranges::copy(host->TakeOutput(seat.id), std::back_inserter(seat.down));
    if (all || shop.OneIn(2)) Must(seat.guest.Receive(TakeSome(seat.down, all)));
    refused += std::ssize(seat.guest.TakeRefusals());
  }

  void Play(Seat& seat) {
    Edit edit = shop.AnyEdit();
    edit.brush.seed = static_cast<std::uint32_t>(++named);
    const int choice = shop.random.Between(0, 19);
    if (seat.world.LiveStroke() != nullptr) {
      if (choice < 9) return Must(seat.world.ExtendStroke({seat.world.LiveStroke()->points[0].at}));
      Must(seat.guest.EndStroke());
    } else if (choice < 5) {
      Must(choice < 4 ? seat.guest.Undo() : seat.guest.Redo());
    } else if (edit.kind == EditKind::kStroke) {
      DrawLive(seat.world, edit, [] {});
      return;
    } else {
      if (choice == 19) edit.brush.layer = "graffiti";
      Must(seat.guest.Apply(edit));
    }
    ++asked;
  }

  void Step(int frame) {
    seconds += 0.1;
    for (Seat& seat : seats) {
      if (frame < 12 * static_cast<int>(seat.id)) continue;
      if (shop.OneIn(5)) Play(seat);
      if (seat.linked || shop.OneIn(6)) Carry(seat, false);
      if (shop.OneIn(40)) {
        if (shop.OneIn(2)) host->Disconnect(seat.id);
        seat.up.clear();
        seat.down.clear();
        seat.linked = false;
      }
      if (shop.OneIn(90))
        Must(seat.world.RestoreTile(
            Must(spoiler.SaveTile({"height", shop.random.Between(-1, 1), 0}))));
      if (shop.OneIn(30)) seat.mirror.Check(seat.world);
    }
  }

  Workshop shop;
  World world = shop.Make();
  World spoiler = shop.Make();
  std::optional<Host> host;
  std::deque<Seat> seats;
  double seconds = 0;
  std::vector<std::pair<Edit, bool>> account;
  std::set<std::uint32_t> counted;
  std::int64_t named = 0;
  std::int64_t asked = 0;
  std::int64_t accepted = 0;
  std::int64_t refused = 0;
  int revisions = 0;
};

TEST_CASE("eight guests end with the host's world, through delays, retries, spoiling and undo") {
  for (int seed = 750; seed < 752; ++seed) {
    CAPTURE(seed);
    Simulation game(seed);
    for (int frame = 0; frame < 200; ++frame) game.Step(frame);
    for (int round = 0; round < 8; ++round) {
      for (Simulation::Seat& seat : game.seats) {
        if (seat.world.LiveStroke() != nullptr) seat.world.CancelStroke();
        game.Carry(seat, true);
      }
    }
    EditList list{game.shop.spec};
    for (const auto& [edit, in_force] : game.account) {
      if (in_force) list.edits.push_back(edit);
    }
    World plain = game.shop.Edited(list);
    CHECK(game.world.Hash() == plain.Hash());
    CHECK(game.accepted + game.refused == game.asked);
    CHECK(game.revisions > 15);
    CHECK(game.refused > 15);
    for (Simulation::Seat& seat : game.seats) {
      CHECK(seat.guest.InStep());
      CHECK(seat.guest.Pending() == 0);
      CHECK(seat.world.Hash() == plain.Hash());
      seat.mirror.Check(seat.world);
      CHECK(seat.mirror.posts == AllPosts(plain));
    }
  }
}

struct Table {
  explicit Table(HostOptions options = {}) {
    options.clock = [this] { return seconds; };
    host.emplace(world, options);
    Join(*host, 1, guest);
  }

  // Gives the reason if the edit is refused.
  std::string Try(const std::string& text) {
    Must(guest.Apply(EditOf(text, guest.Terrain())));
    Talk(*host, 1, guest);
    REQUIRE(guest.Terrain().Hash() == world.Hash());
    const std::vector<Error> refusals = guest.TakeRefusals();
    return refusals.empty() ? "" : refusals.at(0).message;
  }
  bool Refuses(const std::string& text, const char* words) {
    return Try(text).find(words) != std::string::npos;
  }

  Studio studio;
  double seconds = 0;
  World world =
      Must(World::Make({1000, {0, 0, 100'001, 100'001}, 0, 500'000, 0, {"rock"}}, studio.masks));
  std::optional<Host> host;
  Guest guest{studio.masks};
  const std::string dab = "brush half-side=9m amount=2m hardness=1\ndab 30m,30m";
};

TEST_CASE("a stroke counts once, whichever way its message or its answer is lost") {
  Table it;
  for (int lost = 0; lost < 3; ++lost) {
    Must(it.guest.Apply(EditOf(it.dab, it.world)));
    const Sent request = it.guest.TakeOutput();
    for (int copies = 0; copies < lost; ++copies) Must(it.host->Receive(1, request));
    Join(*it.host, 1, it.guest);
    CHECK(Must(it.guest.Terrain().HeightAt(30, 30)) == doctest::Approx(2 * (lost + 1)));
  }
  // A game that starts again numbers its edits from 1, and still has its undo.
  Guest restarted;
  Join(*it.host, 1, restarted);
  Must(restarted.Undo());
  Talk(*it.host, 1, restarted);
  CHECK(Must(restarted.Terrain().HeightAt(30, 30)) == doctest::Approx(4));

  // A host that starts again cannot know what the last one had.
  Must(restarted.Apply(EditOf(it.dab, it.world)));
  Must(it.host->Receive(1, restarted.TakeOutput()));
  Host next(it.world);
  Join(next, 1, restarted);
  CHECK(Must(restarted.Terrain().HeightAt(30, 30)) == doctest::Approx(6));
  CHECK(restarted.TakeRefusals().size() == 1);
}

TEST_CASE("undo takes back the player's own edit, and another's twin does not end a live stroke") {
  Table it;
  Guest other;
  Join(*it.host, 2, other);
  Must(other.Undo());
  Must(other.Terrain().BeginStroke("half-side=9m amount=2m hardness=1", {{30'000, 30'000}}));
  Must(it.guest.Apply(*other.Terrain().LiveStroke()));
  Talk(*it.host, 1, it.guest);
  Talk(*it.host, 2, other);
  CHECK(other.TakeRefusals().at(0).code == ErrorCode::kCannotUndo);
  CHECK(other.Terrain().EndStroke().error().message.ends_with("through its guest"));
  Must(other.EndStroke());
  Talk(*it.host, 2, other);
  Must(it.host->Apply(EditOf("brush half-side=9m amount=50m hardness=1\ndab 30m,30m", it.world)));
  for (const auto& [text, height] : {std::pair("undo", 52), {"undo", 52}, {"redo", 54}}) {
    it.Try(text);
    CHECK(Must(it.world.HeightAt(30, 30)) == doctest::Approx(height));
  }
}

TEST_CASE("a guest catches up by edits or by tiles, whichever is smaller") {
  Table it;
  CHECK(it.Try("brush half-side=400m amount=90m noise=40m\ndab 2km,2km").empty());
  Guest late;
  CHECK(Join(*it.host, 2, late) < 300);
  // With one tile spoiled, or many, the one edit is still less.
  World flat = Must(World::Make(it.world.Spec()));
  Must(late.Terrain().RestoreTile(Must(flat.SaveTile({"height", 31, 31}))));
  CHECK(Talk(*it.host, 2, late) < 300);
  CHECK(late.Terrain().Hash() == it.world.Hash());

  for (int i = 0; i < 300; ++i)
    Must(it.host->Apply(EditOf("brush half-side=2m amount=1m\ndab 9m,9m", it.world)));
  CHECK(Join(*it.host, 2, late) < 1000);
  CHECK(late.Terrain().Hash() == it.world.Hash());
  CHECK(late.InStep());
}

TEST_CASE("starting heights, and changes made behind the host's back, go as tiles") {
  Workshop shop(753);
  std::vector<std::uint16_t> units(shop.spec.bounds.Area());
  for (std::uint16_t& unit : units) unit = shop.random.Between<std::uint16_t>(0, 65535);
  World world = Must(World::FromHeights(shop.spec, units, shop.masks));
  World twin = Must(World::FromHeights(shop.spec, units));
  Host host(world);
  Guest empty;
  Guest stocked(twin);
  CHECK(Join(host, 1, empty) > 2 * units.size());
  CHECK(Join(host, 2, stocked) < 200);
  Must(world.ApplyText("brush half-side=3m layer=mud amount=50%\ndab 9m,9m"));
  // The guests lack this mask.
  Must(host.Apply(EditOf(
      "brush half-side=3m amount=5m mask=" + HashText(shop.hashes[1]) + "\ndab 9m,9m", world)));
  for (const PlayerId id : {1, 2}) {
    Guest& guest = id == 1 ? empty : stocked;
    CHECK(Talk(host, id, guest) < 20'000);
    CHECK(guest.Terrain().Spec() == world.Spec());
    CHECK(guest.Terrain().Hash() == world.Hash());
  }
}

TEST_CASE("guests that stream are mended of a spoiled store, and told of other ground") {
  Workshop shop(754);
  shop.most_cells = 6;
  Store hosts;
  Store guests;
  World world = shop.Make(hosts.Options(40));
  World copy = shop.Make(guests.Options(24));
  Host host(world);
  Guest guest(copy);
  Join(host, 1, guest);
  for (int i = 0; i < 30; ++i) {
    Must(i % 4 == 3 ? guest.Undo() : guest.Apply(shop.AnyEdit()));
    Talk(host, 1, guest);
    if (i % 5 == 4 && !guests.tiles.empty())
      guests.tiles.begin()->second.assign(kWorldTilePosts, 77);
    AllPosts(copy);
  }
  Talk(host, 1, guest);
  CHECK(!guests.tiles.empty());
  CHECK(AllPosts(copy) == AllPosts(world));

  Guest flat(shop.masks);
  host.Connect(2);
  flat.Connect();
  Status heard;
  for (int i = 0; heard && i < 20; ++i) {
    Must(host.Receive(2, flat.TakeOutput()));
    heard = flat.Receive(host.TakeOutput(2));
  }
  REQUIRE(!heard);
  CHECK(heard.error().message.find("different ground") != std::string::npos);
}

TEST_CASE("a guest that holds all of a map that the host streams keeps it") {
  const WorldSpec spec{1000, {0, 0, 64 * 6000, 1}};
  World world =
      Must(World::Make(spec, BrushMaskRegistry(),
                       {.budget_bytes = 1 << 20, .load_tile = [](const TileKey&, auto posts) {
                          std::ranges::fill(posts, 7 << 16);
                          return Status{};
                        }}));
  World copy = Must(World::FromHeights(spec, std::vector<std::uint16_t>(spec.bounds.Area(), 7)));
  Must(world.ApplyText("brush half-side=3m amount=9\ndab 0,0"));
  Host host(world);
  Guest guest(copy);
  CHECK(Join(host, 1, guest) < 1000);
  CHECK(copy.Hash() == world.Hash());
}

TEST_CASE("a world takes no edits of its own for just as long as it has a guest") {
  World world = Must(World::Make({1000, {0, 0, 64, 64}}, BrushMaskRegistry()));
  const std::string dab = "brush half-side=3m amount=9\ndab 9m,9m";
  Must(world.ApplyText(dab));
  const std::uint64_t hash = world.Hash();
  {
    Guest guest(world);
    guest = Guest(world);
    CHECK(world.ApplyText(dab).error().message.ends_with("through its guest"));
    CHECK(!(world.Undo() || world.TakeBack(1)));
    CHECK(world.Hash() == hash);
  }
  Must(world.Undo());
  CHECK(world.Hash() != hash);
}

TEST_CASE("the host refuses what is over an allowance or not listed, and says why") {
  Table it({.allowance = {.most_world_bytes = 300 * kWorldTileBytes},
            .allow = [](PlayerId, const Edit&, const EditCost& cost) {
              return cost.bounds.Meets({5000, 5000, 9, 9}) ? Error{ErrorCode::kBadValue, "the town"}
                                                           : Status{};
            }});
  CHECK(
      it.Refuses("brush half-side=5km amount=1m\nstroke spacing=9m 9km,9km 90km,9km", "more work"));
  CHECK(it.Refuses("brush half-side=1500m amount=1m\ndab 9km,9km", "more memory"));
  CHECK(it.Refuses("brush half-side=9m amount=9% layer=mud\ndab 0,0", "no layer 'mud'"));
  CHECK(it.Refuses("brush half-side=9m amount=1m mask=0123456789abcdef\ndab 0,0",
                   "does not list the mask"));
  CHECK(it.Refuses("brush half-side=9m amount=1m\ndab 5km,5km", "the town"));
  CHECK(it.world.Spec().layers.size() == 1);
  CHECK(it.Refuses("brush half-side=700m amount=1m\ndab 9km,9km", "the world's memory"));
  CHECK(it.Try("brush half-side=500m amount=1m\ndab 9km,9km").empty());
  CHECK(it.Refuses("brush half-side=500m amount=1m\ndab 19km,9km", "the world's memory"));
  CHECK(it.Try("brush half-side=400m amount=1m\ndab 9km,9km").empty());

  const std::string small = "brush half-side=2m amount=1mm\ndab 9km,9km";
  int allowed = 0;
  while (it.Try(small).empty()) ++allowed;
  CHECK(allowed == 91);
  CHECK(it.Refuses(small, "20 edits a second"));
  it.seconds += 0.1;
  CHECK(it.Try(small).empty());

  Table slow({.allowance = {.most_work = 200'000, .work_a_second = 100'000},
              .masks = std::vector<std::uint64_t>{}});
  while (slow.Try(slow.dab).empty()) continue;
  CHECK(slow.Refuses(slow.dab, "allowance of work"));
  slow.seconds += 1;
  CHECK(slow.Try(slow.dab).empty());
  CHECK(slow.Refuses(
      "brush half-side=9m amount=1m mask=" + HashText(slow.studio.AddNoise(16)) + "\ndab 0,0",
      "does not list"));
}

TEST_CASE("a guest who keeps asking to catch up is made to wait") {
  Table it({.allowance = {.catch_up_bytes_a_second = 10}});
  int served = 0;
  for (; it.guest.InStep(); ++served) Join(*it.host, 1, it.guest);
  CHECK(served < 9);
  it.seconds += 60;
  Talk(*it.host, 1, it.guest);
  CHECK(it.guest.InStep());
}

TEST_CASE("damaged bytes end a connection with the reason, and the next one goes on") {
  Table it;
  Must(it.guest.Apply(EditOf(it.dab, it.world)));
  Sent request = it.guest.TakeOutput();
  request[9] ^= 1;
  CHECK(it.host->Receive(1, request).error().code == ErrorCode::kDamaged);
  CHECK(!it.host->Receive(1, {}));
  CHECK(it.guest.Receive(it.host->TakeOutput(1)).error().message.ends_with("a message is damaged"));
  CHECK(!it.guest.InStep());
  Join(*it.host, 1, it.guest);
  CHECK(Must(it.world.HeightAt(30, 30)) == doctest::Approx(2));
  it.host->Connect(2);
  CHECK(!it.host->Receive(2, Sent{0xff, 0xff, 0xff, 0x7f}));
}

TEST_CASE("golden: a host and a guest follow the frozen messages") {
  World world = Must(World::Make({1000, {0, 0, 100, 80}, 0, 100'000}));
  Host host(world);
  host.Connect(1);
  Must(host.Receive(1, ReadFrozen("v4/guest.messages")));
  CHECK(Must(world.HeightAt(30, 30)) == doctest::Approx(7));

  Guest guest;
  guest.Connect();
  for (int i = 0; i < 3; ++i) Must(guest.Undo());  // For the frozen answers to be to.
  Status heard;
  for (const std::uint8_t byte : ReadFrozen("v4/host.messages")) {
    if (heard) heard = guest.Receive({&byte, 1});
    guest.TakeOutput();
  }
  REQUIRE(!heard);
  CHECK(heard.error().message.starts_with("the host has closed"));
  CHECK(Must(guest.Terrain().HeightAt(30, 30)) == doctest::Approx(7));
  CHECK(Must(guest.Terrain().HeightAt(70, 30)) == doctest::Approx(3));
  CHECK(guest.TakeRefusals().size() == 1);
}

}  // namespace
}  // namespace tsbm::test
