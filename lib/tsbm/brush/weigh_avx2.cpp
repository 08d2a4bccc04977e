// The twin of weigh.cpp. It works down strips of eight columns, whose terms stay in registers, and
// takes a whole strip through each step before the next: one post's steps form a chain too long for
// the processor to overlap with the next post's.
#include <cstring>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/brush/detail/dab.h"

#if TSBM_HAS_AVX2
TSBM_BEGIN_AVX2
namespace tsbm::detail {
namespace avx2 {
namespace {

using Lanes = __m256i;
constexpr int kLanes = 8;
constexpr int kOne = 1 << 30;

Lanes All(int value) { return _mm256_set1_epi32(value); }
Lanes Load(const void* from) { return _mm256_loadu_si256(static_cast<const Lanes*>(from)); }
void Store(void* to, Lanes value) { _mm256_storeu_si256(static_cast<Lanes*>(to), value); }
Lanes Add(Lanes a, Lanes b) { return _mm256_add_epi32(a, b); }
Lanes Subtract(Lanes a, Lanes b) { return _mm256_sub_epi32(a, b); }
Lanes Times(Lanes a, Lanes b) { return _mm256_mullo_epi32(a, b); }
Lanes And(Lanes a, Lanes b) { return _mm256_and_si256(a, b); }
Lanes Clamp(Lanes value, Lanes most) {
  return _mm256_min_epi32(_mm256_max_epi32(value, All(0)), most);
}

struct RowRange {
  int begin;
  int end;
};

// What one step leaves for the next, a vector to a row.
struct Strip {
  Lanes falloff[kTileSide];
  Lanes across[kTileSide];  // The shares of a left and a right texel, negated to fit 16 bits.
  Lanes down[kTileSide];
  std::uint32_t index[kTileSide][kLanes];
};

// The falloff. Each way of finding it returns the rows outside which it is 0.

RowRange TrimZeros(const Lanes* falloff, int count) {
  const auto zero = [&](int row) { return _mm256_testz_si256(falloff[row], falloff[row]) != 0; };
  RowRange rows{0, count};
  while (rows.begin < rows.end && zero(rows.begin)) ++rows.begin;
  while (rows.begin < rows.end && zero(rows.end - 1)) --rows.end;
  return rows;
}

RowRange FindSquare(const Tile& tile, int col, Lanes* falloff) {
  const Lanes col_x = Load(tile.cols.x + col);
  const Lanes col_y = Load(tile.cols.y + col);
  const int count = tile.rows.count;
  for (int row = 0; row < count; ++row) {
    const Lanes x = _mm256_abs_epi32(Add(col_x, All(tile.rows.x[row])));
    const Lanes y = _mm256_abs_epi32(Add(col_y, All(tile.rows.y[row])));
    const Lanes furthest = _mm256_max_epu32(_mm256_max_epu32(x, y), All(kOne));
    falloff[row] = And(_mm256_cmpeq_epi32(furthest, All(kOne)), All(kOne));
  }
  return TrimZeros(falloff, count);
}

RowRange FindDisc(const Tile& tile, int col, Lanes* falloff) {
  const Lanes top = Load(tile.top + col);
  const Lanes bottom = Load(tile.bottom + col);
  const int count = tile.rows.count;
  for (int row = 0; row < count; ++row) {
    const Lanes inside = _mm256_andnot_si256(_mm256_cmpgt_epi32(top, All(row)),
                                             _mm256_cmpgt_epi32(bottom, All(row)));
    falloff[row] = And(inside, All(kOne));
  }
  return TrimZeros(falloff, count);
}

// The rows of a tile as the soft falloffs need them, made once for all its strips.
class Rings {
 public:
  Rings(const Shape& shape, const Terms& rows) : shape_(shape), rows_(rows) {
    for (int i = 0; i < rows.count; ++i) {
      const auto term = static_cast<std::uint32_t>(rows.radial[i]);
      rough_[i] = static_cast<float>(rows.radial[i]) * static_cast<float>(rows.radial[i]);
      low_[i] = static_cast<std::int32_t>(term * term);
    }
  }

  RowRange Find(const std::int32_t* radial, Lanes* falloff) const {
    const int left = radial[0];
    const int right = radial[kLanes - 1];
    const RowRange disc = Within(shape_.rim, left > 0 ? left : right < 0 ? right : 0);
    const RowRange core =
        Within(shape_.rim - (1 << shape_.ring_bits), -left > right ? left : right);
    if (core.begin == core.end) {
      Ramp(Load(radial), disc, falloff);
    } else {
      Ramp(Load(radial), {disc.begin, core.begin}, falloff);
      for (int row = core.begin; row < core.end; ++row) falloff[row] = All(kOne);
      Ramp(Load(radial), {core.end, disc.end}, falloff);
    }
    return disc;
  }

 private:
  // The rows within `radius` of the centre, in a column `across` from it. Terms never fall.
  RowRange Within(std::int64_t radius, std::int64_t across) const {
    const std::int64_t square = radius * radius - across * across;
    if (square < 0) return {0, 0};
    const int half = _mm_cvttsd_si32(_mm_sqrt_pd(_mm_set_sd(static_cast<double>(square))));
    RowRange rows{0, 0};
    for (int i = 0; i < rows_.count; ++i) {
      rows.begin += rows_.radial[i] < -half ? 1 : 0;
      rows.end += rows_.radial[i] <= half ? 1 : 0;
    }
    return rows;
  }

  void Ramp(Lanes radial, RowRange rows, Lanes* falloff) const {
    const __m256 rough = _mm256_mul_ps(_mm256_cvtepi32_ps(radial), _mm256_cvtepi32_ps(radial));
    const Lanes low = Times(radial, radial);
    const Lanes rim = All(shape_.rim);
    const Lanes ring = All(1 << shape_.ring_bits);
    const Lanes to_q30 = All(30 - shape_.ring_bits);
    for (int row = rows.begin; row < rows.end; ++row) {
      // Up to 2^22 a float's root is within a half, so it rounds to the radius or to one more. The
      // low bits of the exact square tell which.
      const Lanes guess =
          _mm256_cvtps_epi32(_mm256_sqrt_ps(_mm256_add_ps(rough, _mm256_set1_ps(rough_[row]))));
      const Lanes excess = Subtract(Add(low, All(low_[row])), Times(guess, guess));
      const Lanes radius = Add(guess, _mm256_srai_epi32(excess, 31));
      falloff[row] = _mm256_sllv_epi32(Clamp(Subtract(rim, radius), ring), to_q30);
    }
    if (shape_.profile != Profile::kSmooth) return;
    for (int row = rows.begin; row < rows.end; ++row) {
      const Lanes t = _mm256_srli_epi32(Add(falloff[row], All(1 << 13)), 14);
      const Lanes bulge = _mm256_srli_epi32(Times(t, Subtract(All(65536), t)), 13);
      const Lanes bend = _mm256_srai_epi32(Times(bulge, Subtract(t, All(32768))), 4);
      falloff[row] = Add(_mm256_slli_epi32(t, 14), bend);
    }
  }

  const Shape& shape_;
  const Terms& rows_;
  // Each radial term squared: roughly, and exactly but for its high bits.
  float rough_[kTileSide];
  std::int32_t low_[kTileSide];
};

// The mask.

// A post outside the square may wrap round here. It has no weight, and clamping keeps it in bounds.
void FindTexels(int side_bits, const Tile& tile, int col, RowRange rows, Strip& strip) {
  const int texel_bits = 31 - side_bits;
  const int first_texel = kOne - (1 << (texel_bits - 1));
  const Lanes col_x = Add(Load(tile.cols.x + col), All(first_texel + (1 << (texel_bits - 16))));
  const Lanes col_y = Add(Load(tile.cols.y + col), All(first_texel + (1 << (texel_bits - 17))));
  const Lanes last_texel = All(((1 << side_bits) - 1) << texel_bits);
  const Lanes to_q15 = All(texel_bits - 15);
  const Lanes to_q16 = All(texel_bits - 16);
  const Lanes strides = All(1 + (65536 << side_bits));
  for (int row = rows.begin; row < rows.end; ++row) {
    const Lanes x = _mm256_srlv_epi32(Clamp(Add(col_x, All(tile.rows.x[row])), last_texel), to_q15);
    const Lanes y = _mm256_srlv_epi32(Clamp(Add(col_y, All(tile.rows.y[row])), last_texel), to_q16);
    Store(strip.index[row],
          _mm256_madd_epi16(_mm256_blend_epi16(_mm256_srli_epi32(x, 15), y, 0xaa), strides));
    strip.across[row] = Add(Times(And(x, All(32767)), All(1 - 65536)), All(32768));
    strip.down[row] = And(y, All(65535));
  }
}

// A texel and the one to its right, for eight posts. Plain loads are quicker than a gather.
Lanes LoadPairs(const std::uint16_t* texels, const std::uint32_t* index) {
  const auto pair = [&](int lane) {
    int both = 0;
    std::memcpy(&both, texels + index[lane], sizeof(both));
    return both;
  };
  const auto four = [&](int lane) {
    const __m128i two = _mm_insert_epi32(_mm_cvtsi32_si128(pair(lane)), pair(lane + 1), 1);
    return _mm_insert_epi32(_mm_insert_epi32(two, pair(lane + 2), 2), pair(lane + 3), 3);
  };
  return _mm256_set_m128i(four(4), four(0));
}

Lanes Along(Lanes pairs, Lanes across) {
  const Lanes centred = _mm256_xor_si256(pairs, _mm256_set1_epi16(-32768));
  return _mm256_srli_epi32(Subtract(All(kOne + 16384), _mm256_madd_epi16(centred, across)), 15);
}

Lanes Weight(Lanes falloff, Lanes sample) {
  const Lanes even = _mm256_mul_epu32(falloff, sample);
  const Lanes odd =
      _mm256_mul_epu32(_mm256_shuffle_epi32(falloff, 0xf5), _mm256_shuffle_epi32(sample, 0xf5));
  const Lanes product = _mm256_blend_epi32(_mm256_shuffle_epi32(even, 0xf5), odd, 0xaa);
  return _mm256_srli_epi32(Add(Add(product, All(1 << 13)), _mm256_srli_epi32(product, 16)), 14);
}

void WeighMasked(const std::uint16_t* texels, int side_bits, const Strip& strip, RowRange rows,
                 std::uint32_t* weights, std::size_t pitch) {
  const std::uint16_t* below = texels + (std::size_t{1} << side_bits);
  for (int row = rows.begin; row < rows.end; ++row) {
    const Lanes upper = Along(LoadPairs(texels, strip.index[row]), strip.across[row]);
    const Lanes lower = Along(LoadPairs(below, strip.index[row]), strip.across[row]);
    const Lanes sample =
        Add(_mm256_slli_epi32(upper, 16), Times(Subtract(lower, upper), strip.down[row]));
    Store(weights + row * pitch, Weight(strip.falloff[row], sample));
  }
}

void WeighFlat(std::uint16_t texel, const Strip& strip, RowRange rows, std::uint32_t* weights,
               std::size_t pitch) {
  const Lanes sample = _mm256_slli_epi32(All(texel), 16);
  for (int row = rows.begin; row < rows.end; ++row) {
    Store(weights + row * pitch, Weight(strip.falloff[row], sample));
  }
}

void Clear(RowRange rows, std::uint32_t* weights, std::size_t pitch) {
  for (int row = rows.begin; row < rows.end; ++row) Store(weights + row * pitch, All(0));
}

}  // namespace
}  // namespace avx2

void WeighAvx2(const Shape& shape, const Tile& tile, std::uint32_t* weights, std::size_t pitch) {
  using namespace avx2;
  const int last_strip = tile.cols.count - kLanes;
  if (last_strip < 0) return WeighScalar(shape, tile, weights, pitch);

  // At the last column and row we load neighbours that count for nothing, up to side + 1 texels
  // past the level. From side 4 up, the mask's later levels are there.
  std::uint16_t padded[7] = {};
  if (shape.side_bits == 1) std::memcpy(padded, shape.texels, 4 * sizeof(*padded));
  const std::uint16_t* texels = shape.side_bits == 1 ? padded : shape.texels;

  const Rings rings(shape, tile.rows);
  Strip strip;
  for (int next = 0; next < tile.cols.count; next += kLanes) {
    const int col = next < last_strip ? next : last_strip;  // The last strip overlaps.
    const RowRange rows = shape.profile == Profile::kSquare ? FindSquare(tile, col, strip.falloff)
                          : shape.profile == Profile::kDisc
                              ? FindDisc(tile, col, strip.falloff)
                              : rings.Find(tile.cols.radial + col, strip.falloff);
    Clear({0, rows.begin}, weights + col, pitch);
    if (shape.side_bits == 0) {
      WeighFlat(*texels, strip, rows, weights + col, pitch);
    } else {
      FindTexels(shape.side_bits, tile, col, rows, strip);
      WeighMasked(texels, shape.side_bits, strip, rows, weights + col, pitch);
    }
    Clear({rows.end, tile.rows.count}, weights + col, pitch);
  }
}

}  // namespace tsbm::detail
TSBM_END_TARGET
#endif
