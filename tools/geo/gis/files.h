// The files that a command reads and writes. Everything throws Failure.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/io/files.h"
#include "geo/commands.h"
#include "geo/gis/session.h"

namespace tsbm::geo {

enum class Kind { kRaster = GDAL_OF_RASTER, kVector = GDAL_OF_VECTOR };

/// One dataset, which may lie inside an archive.
struct Source {
  std::string name;    ///< For people, such as "tiles.zip/N46E007.hgt".
  std::string path;    ///< For GDAL.
  bool named = false;  ///< It is an operand itself, and was not found inside one.

  Dataset Open(Kind kind) const;
};

/// Calls `visit` with each dataset of that kind, open, in the files, folders and archives.
void ForEachDataset(const cli::Operands& operands, Kind kind,
                    const std::function<void(const Source&, Dataset)>& visit);

/// Writes the command's output, unless it is one of the files that were read.
void SaveOutput(cli::ByteSpan bytes, const char* maker, const SharedOptions& options);

}  // namespace tsbm::geo
