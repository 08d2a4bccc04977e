// Reading a stroke file or an edit log, and finding the masks that it names. Everything throws
// Failure.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "common/cli/command.h"
#include "inputs/shelf.h"
#include "tsbm/terrain/edit.h"

namespace tsbm::cli {

/// --masks, which adds to `sources`.
Option MasksOption(std::vector<std::string>& sources);

class StrokeFile {
 public:
  /// Reads the files that it includes, and the masks that it names by path. A cut or damaged log is
  /// refused, unless `salvage` is set. `cell_mm` stands in for a missing `cell` line. Masks that
  /// are on the `shelf` are not decoded again.
  StrokeFile(std::string path, std::vector<std::string> mask_sources, bool salvage = false,
             std::int64_t cell_mm = 0, Shelf* shelf = nullptr);

  /// Looks for the masks that these edits name by hash: in the sources, and then among the masks
  /// beside the file. Returns the failure for the first that is nowhere.
  std::optional<Failure> FindMasksOf(std::span<const Edit> edits);

  EditList list;  ///< Undo and redo are still in it.
  BrushMaskRegistry masks;
  std::set<std::string> mask_files;  ///< Those that the masks came from.
  std::set<std::string> included_files;
  /// The start of the command that makes each mask which a search of folders would not find.
  std::map<std::uint64_t, std::string> mask_commands;
  std::vector<Error> slips;  ///< Lines where a number seems to have lost its unit.
  bool is_log = false;
  bool salvaged = false;

 private:
  void Parse(std::string_view text, std::int64_t cell_mm);
  std::uint64_t Add(const BrushMask::Ptr& mask, const std::string& path);
  void WatchForMasks();

  Shelf own_shelf_;
  Shelf& shelf_;
  std::string path_;
  std::string folder_;
  std::vector<std::string> sources_;
};

/// What the edits would cost within the spec's bounds, with a note on each that would take long.
/// The bounds are those of all that would change.
EditCost PointOutCost(const std::string& path, std::span<const Edit> edits, const WorldSpec& spec);
/// About how long that much work takes, such as "3 minutes".
std::string DurationText(std::int64_t work);

}  // namespace tsbm::cli
