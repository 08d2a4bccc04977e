// What each engine's importer wants: docs/engines.md has the facts. Everything throws Failure.
#pragma once

#include <string>

#include "common/io/json.h"
#include "inputs/ground.h"
#include "outputs/layout.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {

enum class Engine { kUnity, kUnreal, kTerrain3d };

Result<Engine> ParseEngine(std::string_view text);

/// Adds the layers' files, if `splat` does not name them, and turns, pads and renames the rest. The
/// layout's last output is the heights. Refuses whatever the engine would not take as it is.
void LayOutFor(Engine engine, const WorldSpec& spec, const std::string& splat, Layout& layout);

struct Dialog {
  std::string title;  ///< Where it is.
  Json fields;        ///< What to type, by each field's label.
};
/// For importing one tile.
Dialog DialogFor(Engine engine, const WorldSpec& spec, const Layout& layout, std::int64_t tile);

}  // namespace tsbm::cli
