#include "mipfield/commands.h"

int main(int argc, char** argv) {
  using namespace tsbm::cli;
  const Program program{
      .name = "mipfield",
      .summary = "Try out the mip field and the page allocators",
      .commands = {SimCommand(), LayoutCommand(), ReplayCommand()},
      .examples = {"mipfield sim --pages 32", "mipfield layout --pages 32 --mark 3,6,0",
                   "mipfield replay streaming.csv --svg streaming.svg"}};
  return RunProgram(program, argc, argv);
}
