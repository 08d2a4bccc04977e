#include "commands.h"
#include "common/io/system.h"
#include "geo/commands.h"

int main(int argc, char** argv) {
  using namespace tsbm::cli;
  const Program program{
      .name = "tsbm",
      .summary =
          "Brush masks for terrain: make them from images, look at them, check them and sculpt "
          "with them. Wherever a mask is taken an image is too, and wherever a folder is, so is a "
          "set of brushes or a pack. SET#3 is its third tip, and '-' is standard input or "
          "output.",
      .commands =
          {
              Under("Make masks", EncodeCommand()),
              PackCommand(),
              DecodeCommand(),
              Under("Look at them", ShowCommand()),
              InfoCommand(),
              MipsCommand(),
              Under("Check them", CheckCommand()),
              HashCommand(),
              DiffCommand(),
              Under("Sculpt", SculptCommand()),
              ProbeCommand(),
              ViewCommand(),
              StrokesCommand(),
              DabCommand(),
              Under("Start from a real place", tsbm::geo::GroundCommand(tsbm::geo::HandOver{argv})),
              tsbm::geo::ShapesCommand(tsbm::geo::HandOver{argv}),
              Under("Plan for an engine", LevelForCommand()),
              TreeCommand(),
          },
      .examples = {"tsbm encode image.png", "tsbm show mask.tsbm --shade", "tsbm hash brushes/"},
      .lacks = kOnWindows ? "GDAL, which ground and shapes need, and TIFF's JBIG codec" : "",
  };
  return RunProgram(program, argc, argv);
}
