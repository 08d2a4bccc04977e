// The heightmap that a map starts from. Everything throws Failure.
#pragma once

#include <memory>
#include <string>

#include "inputs/options.h"
#include "tsbm/import/heights.h"
#include "tsbm/terrain/edit.h"

namespace tsbm::cli {

/// Where heights start: on a --heightmap, or with none, at the base.
struct Ground {
  std::shared_ptr<const Heights> heights;
  Range ends{0, 65535};  ///< The values of `heights` that stand for the lowest and highest post.
  bool bottom_up = false;

  /// Whether any height lies beyond the ends, by more than a float's rounding.
  bool Overflows() const;
};

/// The floats that stand for 0 and 65535 under a `heights` line.
Range MetresOf(const WorldSpec& spec);
/// Prints what the reader found. `floats` is set to the range that float files go back through.
Ground ReadGround(const std::string& path, const ImportFlags& flags, const WorldSpec& spec,
                  Range& floats);

}  // namespace tsbm::cli
