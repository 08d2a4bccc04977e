// Files that hold many pictures or masks, and the paths of their tips. Everything throws Failure.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/base/buffer.h"
#include "tsbm/image/brush_set.h"

namespace tsbm::cli {

/// The Image::format of a mask's own samples.
inline constexpr std::string_view kMaskFormat = "mask";

/// A brush set, or a pack in the same guise. No tip is in memory until it is read.
struct Set : BrushSet {
  std::string path;
  std::vector<std::uint64_t> hashes;  ///< Of a pack's masks, and otherwise empty.

  bool IsPack() const { return !hashes.empty(); }
  /// "PATH#N", for a tip counted from 0.
  std::string TipPath(std::size_t tip) const;
  /// Where a tip's mask goes, without its extension, such as "chalks/007-soft". Whatever the set
  /// says, that is in a folder of the set's name, and under the tip's number.
  std::string TipName(std::size_t tip) const;
  /// The tip, from 0, that stands after the # of a path: by its number from 1, its name, or in a
  /// pack its hash. No tip is read.
  std::size_t FindTip(const std::string& wanted) const;
};

/// Null if the file is no set, or is not there. Each is opened once, and any thread may ask.
std::shared_ptr<const Set> OpenSet(const std::string& path);
/// Makes OpenSet read each file again, since it may have changed.
void ForgetSets();
/// ReadFile, for a file that may be a pipe which OpenSet has already drained.
ByteBuffer TakeFile(const std::string& path);

/// The path without a final #N, #NAME or #RRGGBB, unless a file has that very name.
std::string FileOf(const std::string& path);
/// The colour or channel that follows the # of a picture's path, in lower case. Empty for any other
/// path: after the # of a set comes the name of a tip.
std::string PartOf(const std::string& path);
/// Whether the file is there, be the path its own or that of one of its tips.
bool NamesAFile(const std::string& path);

}  // namespace tsbm::cli
