// What `sculpt` says once its files are written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engines/engines.h"
#include "outputs/terrain_files.h"

namespace tsbm::cli {

struct Sculpted {
  std::string path;  ///< Of the strokes.
  const Terrain& terrain;
  const Layout& layout;
  std::optional<Engine> engine;
  std::int64_t all_dabs = 0;  ///< The sure ones, as CostOf counts them.
  MadeTiles made;
};

/// Notes on standard error, and then a line or a record for each tile.
void ReportSculpted(const Sculpted& sculpted, bool json);

}  // namespace tsbm::cli
