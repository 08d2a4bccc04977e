// xxHash, inlined. It picks its vector code at compile time, so each twin includes it afresh.
#pragma once

#include <cstddef>
#include <cstdint>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tsbm::detail {

std::uint64_t Xxh3Avx2(const void* header, std::size_t header_size, const void* body,
                       std::size_t body_size);

// Static, so that the two twins' copies stay apart.
static inline std::uint64_t Xxh3Inline(const void* header, std::size_t header_size,
                                       const void* body, std::size_t body_size) {
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_64bits_reset(&state);
  XXH3_64bits_update(&state, header, header_size);
  XXH3_64bits_update(&state, body, body_size);
  return XXH3_64bits_digest(&state);
}

}  // namespace tsbm::detail
