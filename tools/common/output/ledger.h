// The hidden file in which a folder lists what the commands wrote there. tsbm-outputs(5) has the
// format.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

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

/// By file name. A name never leads out of the folder.
using Ledger = std::map<std::string, LedgerEntry>;

/// Safe on any bytes. It skips a damaged line, and finds nothing in an unknown version.
Ledger ParseLedger(std::string_view text);
std::string LedgerText(const Ledger& ledger);

}  // namespace tsbm::cli
