// An editor without the screen: it loads heights, picks, draws, undoes, saves and loads.
//   tsbm sculpt island.strokes -o island.r32
//   editor island.r32 island.world
#include <cmath>
#include <iostream>

#include "must.h"
#include "tsbm/terrain/world.h"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: editor HEIGHTS.r32 OUT.world");
  const std::vector<float> metres = ReadFile<float>(argv[1]);
  const std::int64_t side = std::llround(std::sqrt(metres.size()));
  tsbm::World world = Must(tsbm::World::FromHeights(
      {.cell_mm = 4000, .bounds = {0, 0, side, side}, .low_mm = -100'000, .high_mm = 1'400'000},
      metres));

  // Each frame, the pen is where the camera's ray through the mouse meets the ground.
  const auto draw = [&](const char* brush, double aside) {
    for (int frame = 0; frame < 30; ++frame) {
      const auto pen = Must(world.Raycast({0, 0, 3000}, {1 + aside, 1 + frame * 0.004, -0.8}));
      if (!pen) continue;
      Must(world.LiveStroke() ? world.ExtendStroke({pen->Point()})
                              : world.BeginStroke(brush, {pen->Point()}));
      for (const tsbm::WorldChange& change : world.TakeChanges()) {
        float upload[tsbm::kWorldTilePosts];
        Must(world.Read(change.layer, change.posts, upload));
      }
    }
    Must(world.EndStroke());
    return world.LastEdit();
  };
  const auto show = [](const char* when, tsbm::World& which) {
    std::cout << tsbm::HashText(which.Hash()) << "  " << when << '\n';
  };

  show("at first", world);
  const tsbm::EditId ridge = draw("half-side=60m amount=4m", 0);
  draw("half-side=90m mode=smooth", 0.01);
  show("with a ridge, smoothed", world);
  draw("half-side=30m mode=lower amount=9m", 0.02);
  Must(world.Undo());
  WriteFile(argv[2], Must(world.Save()));

  tsbm::World loaded = Must(tsbm::World::Load(ReadFile(argv[2])));
  show("loaded", loaded);
  Must(loaded.TakeBack(ridge));
  show("smoothed, with no ridge", loaded);
  Must(loaded.Undo());
  show("with all undone", loaded);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
