#include "tsbm/base/detail/cpu.h"
#include "tsbm/pack/detail/codec.h"

#if TSBM_HAS_AVX2
TSBM_BEGIN_AVX2
namespace tsbm::detail {
namespace {

__m256i Widen(const std::uint8_t* bytes) {
  return _mm256_cvtepu8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)));
}

// The same shuffle for both halves, given as two words of byte indices.
__m256i Shuffle(__m256i lanes, std::uint64_t first, std::uint64_t second) {
  const auto a = static_cast<long long>(first);
  const auto b = static_cast<long long>(second);
  return _mm256_shuffle_epi8(lanes, _mm256_setr_epi64x(a, b, a, b));
}

template <bool kDeep>
void RestoreLanes(const std::uint8_t* low, const std::uint8_t* high, const std::uint16_t* above,
                  std::uint16_t* row, std::size_t side) {
  __m256i rise = _mm256_setzero_si256();  // Of all the samples before, in every lane.
  for (std::size_t x = 0; x < side; x += 16) {
    __m256i zigzag = Widen(low + x);
    if (kDeep) zigzag = _mm256_or_si256(zigzag, _mm256_slli_epi16(Widen(high + x), 8));
    __m256i sums = _mm256_xor_si256(_mm256_srli_epi16(zigzag, 1),
                                    _mm256_srai_epi16(_mm256_slli_epi16(zigzag, 15), 15));
    // Running sums over 2, 4, 8 and then 16 lanes.
    sums = _mm256_add_epi16(sums, _mm256_slli_epi64(sums, 16));
    sums = _mm256_add_epi16(sums, _mm256_slli_epi64(sums, 32));
    sums = _mm256_add_epi16(sums, Shuffle(sums, 0x8080808080808080, 0x0706070607060706));
    const __m256i halves = Shuffle(sums, 0x0f0e0f0e0f0e0f0e, 0x0f0e0f0e0f0e0f0e);
    const __m256i swapped = _mm256_permute4x64_epi64(halves, 0x4e);
    sums = _mm256_add_epi16(sums, _mm256_blend_epi32(_mm256_setzero_si256(), swapped, 0xf0));

    const __m256i over = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(above + x));
    __m256i texels = _mm256_add_epi16(_mm256_add_epi16(sums, over), rise);
    if (!kDeep) texels = Shuffle(texels, 0x0606040402020000, 0x0e0e0c0c0a0a0808);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(row + x), texels);
    rise = _mm256_add_epi16(rise, _mm256_add_epi16(halves, swapped));
  }
}

}  // namespace

void RestoreRowAvx2(const std::uint8_t* low, const std::uint8_t* high, const std::uint16_t* above,
                    std::uint16_t* row, std::size_t side) {
  assert(side % 16 == 0);
  (high ? RestoreLanes<true> : RestoreLanes<false>)(low, high, above, row, side);
}

}  // namespace tsbm::detail
TSBM_END_TARGET
#endif
