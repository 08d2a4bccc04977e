#include "tsbm/mask/detail/content_hash.h"

#include <vector>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/base/detail/cpu.h"
#include "tsbm/mask/detail/xxh3.h"

namespace tsbm::detail {
namespace {

constexpr auto* Xxh3Scalar = Xxh3Inline;

}  // namespace

std::uint64_t ContentHash(std::span<const std::uint8_t> header,
                          std::span<const std::uint8_t> body) {
  const std::uint64_t hash =
      TSBM_BEST_TWIN(Xxh3)(header.data(), header.size(), body.data(), body.size());
  return hash == 0 ? 1 : hash;
}

std::uint64_t ContentHash(std::span<const std::uint8_t> header,
                          std::span<const std::uint16_t> body) {
  std::vector<std::uint8_t> scratch;
  return ContentHash(header, LittleEndianBytes(body, scratch));
}

}  // namespace tsbm::detail
