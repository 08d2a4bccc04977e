#include "tsbm/mask/detail/xxh3.h"

namespace tsbm::detail {

std::uint64_t Xxh3Avx2(const void* header, std::size_t header_size, const void* body,
                       std::size_t body_size) {
  return Xxh3Inline(header, header_size, body, body_size);
}

}  // namespace tsbm::detail
