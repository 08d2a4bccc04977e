// Any bytes are a ledger. No name in it leads out of its folder, and it reads back the same.
#include "common/output/ledger.h"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tsbm::cli;
  const Ledger ledger = ParseLedger({reinterpret_cast<const char*>(data), size});
  for (const auto& [name, entry] : ledger) {
    const std::filesystem::path path = std::filesystem::path("/out") / name.c_str();
    if (path.lexically_normal().parent_path() != "/out" || !path.has_filename()) std::abort();
  }
  if (ParseLedger(LedgerText(ledger)) != ledger) std::abort();
  return 0;
}
