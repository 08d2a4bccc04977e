// Each engine's half of engines.h, and what they share.
#pragma once

#include <cstdint>
#include <string>

#include "engines/engines.h"

namespace tsbm::cli {

/// Each sets the sizes of the files, or refuses.
void FitToUnity(const WorldSpec& spec, Layout& layout);
void FitToUnreal(Layout& layout);
void FitToTerrain3d(const WorldSpec& spec, Layout& layout);

Dialog UnityDialog(const WorldSpec& spec, const Layout& layout, std::int64_t tile);
Dialog UnrealDialog(const WorldSpec& spec, const Layout& layout);
Dialog Terrain3dDialog(const WorldSpec& spec, const Layout& layout, std::int64_t tile);

/// Whole numbers have no point, and no other has more digits than a dialog keeps.
Json DialogNumber(double value);
/// The length of so many cells.
double CellsInMetres(const WorldSpec& spec, std::int64_t cells);
/// "--region ...", for the most of the window that has at most `side` posts each way.
std::string RegionWithin(const Layout& layout, std::int64_t side);

}  // namespace tsbm::cli
