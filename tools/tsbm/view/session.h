// Follows the saves of a stroke file, and computes what the page wants. It all runs on one thread,
// which looks at the files between steps of its work, so that newer work cancels older.
#pragma once

#include <chrono>

#include "view/board.h"
#include "view/fine_levels.h"
#include "view/whole_level.h"

namespace tsbm::cli {

class Session {
 public:
  /// With no `path`, it shows the heightmap alone. Throws a Failure that is not of some line: the
  /// page shows the others.
  Session(std::string path, const SceneFlags& flags, int jobs, Board& board);

  [[noreturn]] void Run();

 private:
  using Clock = std::chrono::steady_clock;

  void Step();
  void Load();
  void Reload();
  void Compute();
  void Refine(const Sheet& sheet);
  bool SawSave();
  void PostProgress(const char* task, double share, std::int64_t line);
  void PostEditsRun();
  void PostFailure(const Failure& failure);

  std::string path_;
  const SceneFlags& flags_;
  int jobs_;
  Board& board_;
  Shelf shelf_;
  bool saved_ = false;  // Whether a file has changed since it was loaded.
  Clock::time_point next_look_;
  Clock::time_point next_progress_;

  std::shared_ptr<const Save> pending_;  // Loaded, and not yet computed.
  std::shared_ptr<const Save> good_;     // The last that was computed.
  ViewTiles good_tiles_;
  WholeLevel draft_;
  WholeLevel whole_;
  FineLevels fine_;
};

}  // namespace tsbm::cli
