// Edits as text, which tsbm-strokes(5) describes, and as bytes, which tsbm-edits(5) does. Whatever
// is read here may be untrusted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/terrain/edit.h"

namespace tsbm {

/// Gives the hash of the mask that a stroke file names by path, as a rule after loading it into a
/// registry. The path is as the file has it: the loader decides what it may reach.
using MaskLoader = std::function<Result<std::uint64_t>(std::string_view path)>;

struct ParseOptions {
  std::int64_t cell_mm = 0;  ///< Stands in for a missing `cell` line.
  /// Gets the lines where a number has no unit, among others that have one. That is legal, but it
  /// is mostly a slip. They come even if the file is refused.
  std::vector<Error>* slips = nullptr;
  /// Gives the bytes of a file that an `include` line names. Its path, and the paths of its masks,
  /// arrive relative to the first file. Without it, `include` is refused.
  std::function<Result<std::string>(std::string_view path)> load_file = {};
  /// If set, it loads the masks of areas. They are stretched, so a picture should not be padded.
  MaskLoader load_stretched_mask = {};
};

/// Reads a whole stroke file from its bytes, UTF-8 or UTF-16. An error has the line at fault.
/// Without a loader, masks must be named by hash.
Result<EditList> ParseEdits(std::string_view text, const MaskLoader& load_mask = {},
                            const ParseOptions& options = {});
inline Result<EditList> ParseStrokes(std::string_view text, const MaskLoader& load_mask = {}) {
  return ParseEdits(text, load_mask);
}
/// Reads lines for a world that exists. Any `cell`, `heights` or other such line must be the
/// spec's.
Result<std::vector<Edit>> ParseEdits(std::string_view text, const WorldSpec& spec,
                                     const MaskLoader& load_mask = {},
                                     const ParseOptions& options = {});
/// Reads a brush from its keys, such as "half-side=40m amount=2m".
Result<EditBrush> ParseBrush(std::string_view keys, const WorldSpec& spec,
                             const MaskLoader& load_mask = {});
/// Sets one key of a brush, other than `mask`, from its text.
Result<void> SetBrushKey(EditBrush& brush, std::string_view key, std::string_view value,
                         const WorldSpec& spec = {});
/// Two lengths with a comma between them.
Result<WorldPoint> ParsePoint(std::string_view text);

/// A stroke file that replays as the list does, with masks named by hash. Refuses what CostOf does.
Result<std::string> WriteEdits(const EditList& list);

/// One record, with its checksum: to send, and to append to a log.
std::vector<std::uint8_t> EncodeEdit(const Edit& edit);
/// From exactly one record, or kDamaged. Whether the edit makes sense is for a world to say.
Result<Edit> DecodeEdit(std::span<const std::uint8_t> record);

/// A log of the list's edits. One of no edits is a header, to append records to.
std::vector<std::uint8_t> EncodeLog(const EditList& list);

struct DecodedLog {
  EditList list;                ///< Each edit's `line` is its number, from 1.
  std::size_t whole_bytes = 0;  ///< Where the last whole record ends: go on appending there.
  std::optional<Error> damage;  ///< Why the rest was not read, if there is any.
};

/// Every whole record up to the first that is cut or damaged. Refuses bytes that do not start as a
/// log does (kBadMagic), a later version (kBadVersion), and a bad header (kDamaged).
Result<DecodedLog> DecodeLog(std::span<const std::uint8_t> bytes);

}  // namespace tsbm
