// Lines of "HASH  PATH". As in sha256sum's, one that starts with a backslash has escapes in its
// path.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tsbm/base/result.h"

namespace tsbm::cli {

struct HashEntry {
  std::uint64_t hash;
  std::string path;
};

/// Printable, with its line ending.
std::string HashLine(const HashEntry& entry);
/// Reads our lines, and those of `xxhsum -H3`.
Result<HashEntry> ParseHashLine(std::string_view line);

}  // namespace tsbm::cli
