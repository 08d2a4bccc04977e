// The text form of strokes, which tsbm-strokes(5) describes.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "tsbm/brush/stroke.h"

namespace tsbm {

/// Gives the hash of the mask that a stroke file names by path, as a rule after loading it into a
/// registry. The path is as the file has it: the loader decides what it may reach.
using MaskLoader = std::function<Result<std::uint64_t>(std::string_view path)>;

/// Reads a whole stroke file from its bytes, UTF-8 or UTF-16, which may be untrusted. An error has
/// the line at fault. Without a loader, masks must be named by hash. Heightmap::Sculpt can refuse
/// the result only for a hash that it cannot find.
Result<StrokeList> ParseStrokes(std::string_view text, const MaskLoader& load_mask = {});

}  // namespace tsbm
