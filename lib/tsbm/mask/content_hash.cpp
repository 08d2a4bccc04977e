#include "tsbm/mask/detail/content_hash.h"

#include <vector>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/base/detail/cpu.h"

// xxHash is inlined. These ask it for its AVX2 steps beside those that the compiler's flags choose.
#define XXH_INLINE_ALL
#if TSBM_HAS_AVX2
#define XXH_X86DISPATCH
#define XXH_DISPATCH_AVX2 1
#if defined(__GNUC__) || defined(__clang__)
#define XXH_TARGET_AVX2 __attribute__((target("avx2")))
#endif
#endif
#include <xxhash.h>

namespace tsbm::detail {
namespace {

void FeedHashScalar(XXH3_state_t& state, std::span<const std::uint8_t> bytes) {
  XXH3_64bits_update(&state, bytes.data(), bytes.size());
}

#if TSBM_HAS_AVX2
XXH_TARGET_AVX2 void FeedHashAvx2(XXH3_state_t& state, std::span<const std::uint8_t> bytes) {
#if XXH_VERSION_NUMBER >= 802
  XXH3_update(&state, bytes.data(), bytes.size(), XXH3_accumulate_avx2, XXH3_scrambleAcc_avx2);
#else
  XXH3_update(&state, bytes.data(), bytes.size(), XXH3_accumulate_512_avx2, XXH3_scrambleAcc_avx2);
#endif
}
#endif

// `feed` adds the body to the state.
template <typename Feed>
std::uint64_t HashOfParts(std::span<const std::uint8_t> header, Feed feed) {
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_64bits_reset(&state);
  FeedHashScalar(state, header);
  feed(state);
  const std::uint64_t hash = XXH3_64bits_digest(&state);
  return hash == 0 ? 1 : hash;
}

}  // namespace

std::uint64_t ContentHash(std::span<const std::uint8_t> header,
                          std::span<const std::uint8_t> body) {
  return HashOfParts(header,
                     [body](XXH3_state_t& state) { TSBM_BEST_TWIN(FeedHash)(state, body); });
}

std::uint64_t ContentHash(std::span<const std::uint8_t> header,
                          const std::function<void(const SampleSink&)>& produce) {
  return HashOfParts(header, [&](XXH3_state_t& state) {
    std::vector<std::uint8_t> scratch;
    produce([&](std::span<const std::uint16_t> samples) {
      TSBM_BEST_TWIN(FeedHash)(state, LittleEndianBytes(samples, scratch));
    });
  });
}

std::uint64_t ContentHash(std::span<const std::uint8_t> header,
                          std::span<const std::uint16_t> body) {
  std::vector<std::uint8_t> scratch;
  return ContentHash(header, LittleEndianBytes(body, scratch));
}

}  // namespace tsbm::detail
