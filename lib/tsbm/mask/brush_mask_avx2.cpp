#include "tsbm/base/detail/cpu.h"
#include "tsbm/mask/detail/mip_chain.h"

#if TSBM_HAS_AVX2
TSBM_BEGIN_AVX2
namespace tsbm::detail {

void HalveRowsAvx2(const std::uint16_t* rows, std::uint16_t* out, std::size_t count) {
  constexpr std::size_t kLanes = 16;
  if (count % kLanes != 0) {
    HalveRowsScalar(rows, out, count);
    return;
  }
  // The pairwise add and the pack are signed, so the samples are moved down by 32768 meanwhile.
  const __m256i bias = _mm256_set1_epi16(-32768);
  const auto pair_sums = [&](const std::uint16_t* at) {
    const __m256i samples = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
    return _mm256_madd_epi16(_mm256_xor_si256(samples, bias), _mm256_set1_epi16(1));
  };
  const auto means = [&](const std::uint16_t* at) {
    const __m256i sums = _mm256_add_epi32(pair_sums(at), pair_sums(at + 2 * count));
    return _mm256_srai_epi32(_mm256_add_epi32(sums, _mm256_set1_epi32(2)), 2);
  };
  for (std::size_t i = 0; i < count; i += kLanes) {
    // The next rows are wanted soon, and are too short for the processor to see coming.
    _mm_prefetch(reinterpret_cast<const char*>(rows + 4 * count + 2 * i), _MM_HINT_T0);
    _mm_prefetch(reinterpret_cast<const char*>(rows + 6 * count + 2 * i), _MM_HINT_T0);
    _mm_prefetch(reinterpret_cast<const char*>(out + count + i), _MM_HINT_T0);
    const __m256i packed = _mm256_packs_epi32(means(rows + 2 * i), means(rows + 2 * i + kLanes));
    const __m256i in_order = _mm256_permute4x64_epi64(packed, _MM_SHUFFLE(3, 1, 2, 0));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + i), _mm256_xor_si256(in_order, bias));
  }
}

}  // namespace tsbm::detail
TSBM_END_TARGET
#endif
