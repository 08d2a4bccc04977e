// An index that opens is consistent, and a mask that loads has the hash that it was asked for by.
#include "tsbm/pack/pack.h"

#include <cstdlib>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/mask/detail/content_hash.h"

namespace {

// Mends the checksum, which would otherwise stop every change to the index.
void Seal(std::span<std::uint8_t> bytes) {
  if (bytes.size() < 28) return;
  const auto count = [&](std::size_t at) -> std::uint64_t {
    return tsbm::detail::LoadLittle<std::uint32_t>(&bytes[at]);
  };
  const std::uint64_t end = 28 + 20 * count(16) + 8 * count(20) + count(24);
  if (end > bytes.size()) return;
  tsbm::detail::StoreLittle(&bytes[8],
                            tsbm::detail::ContentHash(bytes.first(8), bytes.subspan(16, end - 16)));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<std::uint8_t> bytes(data, data + size);
  Seal(bytes);
  const auto pack = tsbm::Pack::Open(bytes);
  for (std::size_t i = 0; pack && i < pack->Count(); ++i) {
    const tsbm::PackEntry entry = pack->Entry(i);
    if (pack->Find(entry.name)->hash != entry.hash || !pack->Holds(entry.hash)) std::abort();
    if (entry.shape.side > 256) continue;  // More bands are more of the same, slowly.
    const auto mask = pack->Load(entry.name);
    if (!mask) continue;
    std::vector<std::uint8_t> canonical;
    (*mask)->Encode(canonical);
    if (tsbm::detail::ContentHash({}, canonical) != entry.hash) std::abort();
  }
  return 0;
}
