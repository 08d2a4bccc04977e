// tsbm-geo, which tsbm starts for the two commands that need GDAL.

#include "geo/commands.h"
#include "geo/gis/session.h"
#include "geo/ground/ground.h"
#include "geo/shapes/shapes.h"

int main(int argc, char** argv) {
  using namespace tsbm::geo;
  StartGdal();
  return tsbm::cli::RunProgram({.name = "tsbm",
                                .summary = "The commands of tsbm that need GDAL.",
                                .commands = {GroundCommand(MakeGround), ShapesCommand(MakeShapes)},
                                .examples = {"tsbm ground --help"}},
                               argc, argv);
}
