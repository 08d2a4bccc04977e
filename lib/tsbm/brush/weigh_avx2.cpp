// The twin of weigh.cpp, eight posts at a time.
#include <immintrin.h>

#include <cstring>

#include "tsbm/brush/detail/weigh.h"

namespace tsbm::detail {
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
Lanes Clamp(Lanes value, Lanes most) {
  return _mm256_min_epi32(_mm256_max_epi32(value, All(0)), most);
}

// Eight posts of a row.
struct Run {
  int row;
  int col;
};

// Runs go through each step in batches. One run's steps form a chain too long for the processor to
// overlap with the next run's, and short loops have no such trouble.
constexpr int kBatch = 48;
constexpr int kMostRuns = kBatch + kTileSide / kLanes;

struct Batch {
  Lanes falloff[kMostRuns];
  Lanes across[kMostRuns];  // The weights of a left and a right texel, negated to fit 16 bits.
  Lanes down[kMostRuns];
  Lanes upper[kMostRuns];  // Pairs of texels.
  Lanes lower[kMostRuns];
  std::uint32_t index[kMostRuns][kLanes];
  Run runs[kMostRuns];
  int count;
};

Lanes Sum(const std::int32_t* by_col, const std::int32_t* by_row, Run run) {
  return Add(Load(by_col + run.col), All(by_row[run.row]));
}

// Each radial term squared, twice: roughly, and exactly but for its high bits.
struct Squares {
  float rough[kTileSide];
  std::int32_t low[kTileSide];

  explicit Squares(const Terms& terms) {
    for (int i = 0; i < terms.count; ++i) {
      const auto term = static_cast<std::uint32_t>(terms.radial[i]);
      rough[i] = static_cast<float>(terms.radial[i]) * static_cast<float>(terms.radial[i]);
      low[i] = static_cast<std::int32_t>(term * term);
    }
  }
};

void FindRamps(const Shape& shape, const Squares& cols, const Squares& rows, Batch& batch) {
  const Lanes rim = All(shape.rim);
  const Lanes ring = All(1 << shape.ring_bits);
  const Lanes to_q30 = All(30 - shape.ring_bits);
  for (int i = 0, count = batch.count; i < count; ++i) {
    const Run run = batch.runs[i];
    // Up to 2^22 the float's root is within a half, so rounding it gives the radius or one more.
    const Lanes guess = _mm256_cvtps_epi32(_mm256_sqrt_ps(
        _mm256_add_ps(_mm256_loadu_ps(cols.rough + run.col), _mm256_set1_ps(rows.rough[run.row]))));
    const Lanes excess = Subtract(Sum(cols.low, rows.low, run), Times(guess, guess));
    const Lanes radius = Add(guess, _mm256_srai_epi32(excess, 31));
    batch.falloff[i] = _mm256_sllv_epi32(Clamp(Subtract(rim, radius), ring), to_q30);
  }
}

void SmoothRamps(Batch& batch) {
  for (int i = 0, count = batch.count; i < count; ++i) {
    const Lanes t = _mm256_srli_epi32(Add(batch.falloff[i], All(1 << 13)), 14);
    const Lanes bulge = _mm256_srli_epi32(Times(t, Subtract(All(65536), t)), 13);
    const Lanes bend = _mm256_srai_epi32(Times(bulge, Subtract(t, All(32768))), 4);
    batch.falloff[i] = Add(_mm256_slli_epi32(t, 14), bend);
  }
}

void FindSquare(const Tile& tile, Batch& batch) {
  for (int i = 0, count = batch.count; i < count; ++i) {
    const Lanes x = _mm256_abs_epi32(Sum(tile.cols.x, tile.rows.x, batch.runs[i]));
    const Lanes y = _mm256_abs_epi32(Sum(tile.cols.y, tile.rows.y, batch.runs[i]));
    const Lanes furthest = _mm256_max_epu32(_mm256_max_epu32(x, y), All(kOne));
    batch.falloff[i] = _mm256_and_si256(_mm256_cmpeq_epi32(furthest, All(kOne)), All(kOne));
  }
}

// A post outside the square may wrap round here. It has no weight, and clamping keeps it in bounds.
void FindTexels(int side_bits, const Tile& tile, Batch& batch) {
  const int texel_bits = 31 - side_bits;
  const int to_first_texel = kOne - (1 << (texel_bits - 1));
  const Lanes col_start = All(to_first_texel + (1 << (texel_bits - 16)));
  const Lanes row_start = All(to_first_texel + (1 << (texel_bits - 17)));
  const Lanes last = All(((1 << side_bits) - 1) << texel_bits);
  const Lanes to_whole = All(texel_bits);
  const Lanes to_fraction = All(32 - texel_bits);
  const Lanes to_row = All(side_bits);
  for (int i = 0, count = batch.count; i < count; ++i) {
    const Lanes col = Clamp(Add(Sum(tile.cols.x, tile.rows.x, batch.runs[i]), col_start), last);
    const Lanes row = Clamp(Add(Sum(tile.cols.y, tile.rows.y, batch.runs[i]), row_start), last);
    Store(batch.index[i], Add(_mm256_sllv_epi32(_mm256_srlv_epi32(row, to_whole), to_row),
                              _mm256_srlv_epi32(col, to_whole)));
    const Lanes across = _mm256_srli_epi32(_mm256_sllv_epi32(col, to_fraction), 17);
    batch.across[i] = Add(Times(across, All(1 - 65536)), All(32768));
    batch.down[i] = _mm256_srli_epi32(_mm256_sllv_epi32(row, to_fraction), 16);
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

void WeighMasked(const Shape& shape, const Tile& tile, Batch& batch, std::uint32_t* weights,
                 std::size_t pitch) {
  // At the last column and row this loads neighbours that count for nothing, up to side + 1 texels
  // past the level. From side 4 up, the mask's later levels are there.
  std::uint16_t padded[7] = {};
  const std::uint16_t* texels = shape.texels;
  if (shape.side_bits == 1) {
    std::memcpy(padded, texels, 4 * sizeof(*texels));
    texels = padded;
  }
  const std::uint16_t* next_row = texels + (std::size_t{1} << shape.side_bits);

  FindTexels(shape.side_bits, tile, batch);
  for (int i = 0, count = batch.count; i < count; ++i) {
    const Lanes upper = LoadPairs(texels, batch.index[i]);
    batch.lower[i] = LoadPairs(next_row, batch.index[i]);
    batch.upper[i] = upper;
  }
  for (int i = 0, count = batch.count; i < count; ++i) {
    const Lanes upper = Along(batch.upper[i], batch.across[i]);
    const Lanes lower = Along(batch.lower[i], batch.across[i]);
    const Lanes sample =
        Add(_mm256_slli_epi32(upper, 16), Times(Subtract(lower, upper), batch.down[i]));
    Store(weights + batch.runs[i].row * pitch + batch.runs[i].col,
          Weight(batch.falloff[i], sample));
  }
}

void WeighFlat(std::uint16_t texel, const Batch& batch, std::uint32_t* weights, std::size_t pitch) {
  const Lanes sample = _mm256_slli_epi32(All(texel), 16);
  for (int i = 0, count = batch.count; i < count; ++i) {
    Store(weights + batch.runs[i].row * pitch + batch.runs[i].col,
          Weight(batch.falloff[i], sample));
  }
}

// Covers the columns with runs that stay in the tile. The last overlaps the one before, and only
// fewer than eight columns make a run spill past them.
void AddRuns(int row, ColumnRange inside, Batch& batch) {
  if (inside.begin == inside.end) return;
  const int last = inside.end < kLanes ? 0 : inside.end - kLanes;
  int count = batch.count;
  for (int col = inside.begin; col < last; col += kLanes) batch.runs[count++] = {row, col};
  batch.runs[count++] = {row, last};
  batch.count = count;
}

}  // namespace

void WeighAvx2(const Shape& shape, const Tile& tile, std::uint32_t* weights, std::size_t pitch) {
  const int width = tile.cols.count;
  if (width < kLanes) return WeighScalar(shape, tile, weights, pitch);

  const Squares col_squares(tile.cols);
  const Squares row_squares(tile.rows);
  Batch batch;
  for (int row = 0; row < tile.rows.count;) {
    const int first_row = row;
    for (batch.count = 0; row < tile.rows.count && batch.count < kBatch; ++row) {
      AddRuns(row, tile.inside[row], batch);
    }

    if (shape.profile == Profile::kSquare) {
      FindSquare(tile, batch);
    } else if (shape.profile == Profile::kDisc) {
      for (int i = 0; i < batch.count; ++i) batch.falloff[i] = All(kOne);
    } else {
      FindRamps(shape, col_squares, row_squares, batch);
      if (shape.profile == Profile::kSmooth) SmoothRamps(batch);
    }

    if (shape.side_bits == 0) {
      WeighFlat(*shape.texels, batch, weights, pitch);
    } else {
      WeighMasked(shape, tile, batch, weights, pitch);
    }

    for (int done = first_row; done < row; ++done) {
      std::uint32_t* out = weights + done * pitch;
      const auto [begin, end] = tile.inside[done];
      if (begin > 0) std::memset(out, 0, begin * sizeof(*out));
      if (end < width) std::memset(out + end, 0, (width - end) * sizeof(*out));
    }
  }
}

}  // namespace tsbm::detail
