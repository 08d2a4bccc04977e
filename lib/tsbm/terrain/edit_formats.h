// Edits as text, which tsbm-strokes(5) describes, and as bytes, which tsbm-edits(5) does. Whatever
// is read here may be untrusted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/terrain/edit.h"
#include "tsbm/terrain/stroke.h"

namespace tsbm {

/// Reads a whole stroke file from its bytes, UTF-8 or UTF-16. An error has the line at fault.
/// Without a loader, masks must be named by hash. `cell_mm` stands in for a missing `cell` line.
Result<EditList> ParseEdits(std::string_view text, const MaskLoader& load_mask = {},
                            std::int64_t cell_mm = 0);
/// A stroke file that replays as the list does, with masks named by hash. Refuses what CostOf does,
/// and an edit with more points than a line of 1 MiB holds.
Result<std::string> WriteEdits(const EditList& list);

/// COL,ROW,WxH, as a `bounds` line has it.
Result<PostRegion> ParseRegion(std::string_view text);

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
