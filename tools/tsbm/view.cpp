#include <filesystem>

#include "commands.h"
#include "common/io/system.h"
#include "view/server.h"
#include "view/session.h"

namespace tsbm::cli {
namespace {

struct ViewFlags {
  SceneFlags scene;
  int port = 0;
  bool no_open = false;
  int jobs = 1;
  bool json = false;
};

// What has been drained cannot be read again at the next save.
void RefusePipe(const std::string& path) {
  std::error_code missing;
  if (path != "-" && !std::filesystem::is_fifo(path, missing)) return;
  throw UsageFailure("view follows the saves of a file, so it cannot read a pipe; give a file");
}

Exit View(ViewFlags& flags, const Operands& operands) {
  const std::string path =
      flags.scene.StrokesIn(OnlyOperand(operands, "a stroke file or a heightmap"));
  RefusePipe(path);
  RefusePipe(flags.scene.heightmap);

  const auto board = std::make_shared<Board>();
  Session session(path, flags.scene, flags.jobs, *board);
  const std::string url = StartServer(board, flags.port);
  OutliveTheReader();
  flags.json ? PrintJson({{"url", url}}) : Print("{}\n", url);
  const bool opened = !flags.no_open && OpenInBrowser(url);
  Note(fmt::format(
      "{} Each save shows there. Press Ctrl-C to stop.",
      opened ? "Opening that address in your browser." : "Open that address in a browser."));
  session.Run();
}

}  // namespace

Command ViewCommand() {
  const auto flags = std::make_shared<ViewFlags>();
  return {
      .name = "view",
      .summary = "Show the terrain in 3D in the browser, and follow each save",
      .operands = "FILE",
      .description =
          "FILE is a stroke file, an edit log, or a heightmap alone. Prints the address of a page "
          "that only this machine can open, and runs until it is interrupted. The page changes "
          "whenever you save the file, its includes or its masks. Nothing is written.",
      .options = flags->scene.Around({
          ParsedOption("--port", "N", flags->port, IntegerFrom(0, 65535),
                       "Listen on this port, in place of any free one"),
          Flag("--no-open", flags->no_open, "Only print the address, and open no browser"),
          Flag("--flip-y", flags->scene.flip_y, "The heightmap's rows run from the bottom up"),
          JobsOption(flags->jobs),
          JsonFlag(flags->json),
      }),
      .examples = {"tsbm view island.strokes", "tsbm view islet.strokes --size 769x513",
                   "tsbm view stamps/massif.png --no-open"},
      .run = [flags](const Operands& operands) { return View(*flags, operands); },
  };
}

}  // namespace tsbm::cli
