// Reading a stroke file, and finding the masks that it names.
#pragma once

#include <string>
#include <vector>

#include "tsbm/brush/stroke.h"

namespace tsbm::cli {

struct LoadedStrokes {
  StrokeList list;
  std::vector<std::string> mask_files;  ///< Those that the masks came from.
};

/// Adds every mask that the file needs to `masks`. A path is relative to the file. A hash is looked
/// for among the masks and images below `folders`, and then among the masks beside the file.
/// Throws Failure.
LoadedStrokes LoadStrokes(const std::string& path, const std::vector<std::string>& folders,
                          BrushMaskRegistry& masks);

}  // namespace tsbm::cli
