// The hash by which a ledger knows a file: XXH3-64 with seed 0, as `xxhsum -H3` prints it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "common/io/files.h"

namespace tsbm::cli {

std::uint64_t Checksum(Pieces pieces);
/// Nothing if the path is not a plain file that can be read.
std::optional<std::uint64_t> FileChecksum(const std::filesystem::path& path);

}  // namespace tsbm::cli
