// The hidden file that lists what the commands wrote in a folder. tsbm-outputs(5) has the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "common/io/files.h"

namespace tsbm::cli {

inline constexpr std::string_view kLedgerName = ".tsbm-outputs";
/// The folder beside it that holds a run's files while they are swapped in.
inline constexpr std::string_view kSwapFolderName = ".tsbm-swap";

struct LedgerEntry {
  std::uint64_t hash = 0;  ///< Of the file as it was written.
  std::string maker;       ///< The kind of output, such as "show" or "sculpt --preview".
  std::string origin;      ///< The output name or the picture that it came from, or "".
  std::string grid;        ///< For a tile: how the world was cut.

  bool operator==(const LedgerEntry&) const = default;
};

/// The hash that a ledger lists for a file: XXH3-64 with seed 0, as `xxhsum -H3` prints it.
std::uint64_t Checksum(Pieces pieces);
/// The same, of bytes that `produce` hands to a sink in order.
using ByteSink = std::function<void(ByteSpan)>;
std::uint64_t Checksum(const std::function<void(const ByteSink&)>& produce);
/// Nothing if the path is not a plain file that can be read.
std::optional<std::uint64_t> FileChecksum(const std::filesystem::path& path);

/// By file name. A name never leads out of the folder.
using Ledger = std::map<std::string, LedgerEntry>;

/// Safe on any bytes. It skips a damaged line, and finds nothing in an unknown version.
Ledger ParseLedger(std::string_view text);
std::string LedgerText(const Ledger& ledger);

}  // namespace tsbm::cli
