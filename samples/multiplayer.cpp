// A host and two players edit a 100 km world, and exchange nothing but bytes.
//   multiplayer masks/hill.tsbm game.world
#include <iostream>

#include "must.h"
#include "tsbm/terrain/net.h"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: multiplayer MASK.tsbm OUT.world");
  tsbm::BrushMaskRegistry masks;
  const auto mask = Must(masks.Add(Must(tsbm::BrushMask::Decode(ReadFile(argv[1])))));
  const std::string hill = "half-side=40m amount=3m mask=" + tsbm::HashText(mask->Hash());

  tsbm::World world =
      Must(tsbm::World::Make({1000, {0, 0, 100'001, 100'001}, 0, 2'000'000}, masks));
  tsbm::Host host(world);
  tsbm::Guest guests[] = {tsbm::Guest(masks), tsbm::Guest(masks)};

  // A game's sockets go here. It would run this once a frame.
  const auto exchange = [&](tsbm::PlayerId player) {
    tsbm::Guest& guest = guests[player];
    do {
      Must(host.Receive(player, guest.TakeOutput()));
      Must(guest.Receive(host.TakeOutput(player)));
    } while (!guest.InStep());
    for (const tsbm::Error& why : guest.TakeRefusals())
      std::cout << "refused: " << why.message << '\n';
  };
  const auto connect = [&](tsbm::PlayerId player) {
    host.Connect(player);
    guests[player].Connect();
    exchange(player);
  };
  const auto draw = [&](tsbm::Guest& guest, const std::string& brush, double y) {
    Must(guest.Terrain().BeginStroke(brush, {tsbm::WorldVector{50'000, y}.Point()}));
    Must(guest.Terrain().ExtendStroke({tsbm::WorldVector{50'300, y}.Point()}));
    Must(guest.EndStroke());  // It shows at once, and counts when the host has it.
  };

  connect(0);
  draw(guests[0], hill, 50'000);
  Must(host.Receive(0, guests[0].TakeOutput()));
  connect(0);  // The answer was lost with the connection. The stroke still counts once.
  connect(1);  // A late player catches up.
  draw(guests[1], hill, 50'020);
  draw(guests[1], "half-side=40m layer=graffiti amount=100%", 50'000);
  exchange(1);
  Must(guests[0].Undo());  // Their own stroke, from under the other player's.
  exchange(0);
  exchange(1);

  for (tsbm::World* each : {&world, &guests[0].Terrain(), &guests[1].Terrain()})
    std::cout << tsbm::HashText(each->Hash()) << '\n';
  WriteFile(argv[2], Must(world.Save()));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
