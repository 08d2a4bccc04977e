// The heightmap that a map starts from. Everything throws Failure.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/cli/height_flags.h"
#include "inputs/options.h"
#include "tsbm/image/read_image.h"
#include "tsbm/import/heights.h"
#include "tsbm/terrain/edit.h"

namespace tsbm::cli {

/// Where heights start: on a --heightmap, or with none, at the base.
struct Ground {
  std::shared_ptr<const Heights> heights;
  Range ends{0, 65535};  ///< The values of `heights` that stand for the lowest and highest post.
  bool bottom_up = false;
  /// Where the samples of `heights` lie on the earth, if the file says. Their row 0 is the file's
  /// top row, whatever `bottom_up` is.
  std::shared_ptr<const Placement> placement{};

  /// The same for the posts of a world with these bounds, or for a draft of every so many: its
  /// sample (col, row) is that post.
  std::optional<Placement> PlacementOfPosts(const PostRegion& bounds, int every) const;
  /// The ends, widened by a 16-bit step. A height that strays no farther is only rounded.
  Range Held() const;
  /// Whether any height lies beyond those.
  bool Overflows() const;
  /// How many posts of a window start below them, and how many above.
  std::pair<std::int64_t, std::int64_t> Clipped(const PostRegion& bounds,
                                                const PostRegion& window) const;
};

/// The flags that say how to read a heightmap.
struct GroundFlags : HeightFlags {
  ImportFlags import;

  std::vector<Option> Options();
};

/// A heightmap, decoded. It is read before the strokes, since it may supply their cell.
struct GroundFile {
  GroundFile(std::string file, const GroundFlags& flags);

  std::string path;
  Settings settings;
  Image image;
};

/// The floats that stand for 0 and 65535 under a `heights` line.
Range MetresOf(const WorldSpec& spec);
/// Prints what the reader found, and refuses a heightmap that the spec would distort. `floats` is
/// set to the range that float files go back through.
Ground ReadGround(const GroundFile& file, const GroundFlags& flags, const WorldSpec& spec,
                  Range& floats);

}  // namespace tsbm::cli
