// WeighBilinear for AVX-512 alone. Fetching texels one post at a time takes most of a dab, so here
// a vector is a block of four by four posts. Their texels lie in a window of at most 16 by 12,
// which is loaded into registers and looked up there.

namespace {

constexpr int kWindowCols = 16;

template <int kRows>
class TexelWindow {
 public:
  TexelWindow(const std::uint16_t* corner, std::size_t side)
      : TexelWindow(corner, side, std::make_index_sequence<kRows / 2>()) {}

  // Each half of a lane is a row times kWindowCols, plus a column.
  Lanes At(__m512i places) const {
    __m512i found = Among<0>(places);
    if constexpr (kRows > 4) found = Instead<1>(found, places);
    if constexpr (kRows > 8) found = Instead<2>(found, places);
    return found;
  }

 private:
  template <std::size_t... kPair>
  TexelWindow(const std::uint16_t* corner, std::size_t side, std::index_sequence<kPair...>)
      : pairs_{TwoRows(corner + 2 * kPair * side, side)...} {}

  static __m512i TwoRows(const std::uint16_t* row, std::size_t side) {
    const __m256i first = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(row));
    const __m256i second = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(row + side));
    return _mm512_inserti64x4(_mm512_castsi256_si512(first), second, 1);
  }

  // One instruction looks in four rows.
  template <int kFour>
  __m512i Among(__m512i places) const {
    return _mm512_permutex2var_epi16(pairs_[2 * kFour], places, pairs_[2 * kFour + 1]);
  }

  template <int kFour>
  __m512i Instead(__m512i found, __m512i places) const {
    const __mmask32 there = _mm512_test_epi16_mask(places, _mm512_set1_epi16(64 * kFour));
    return _mm512_mask_mov_epi16(found, there, Among<kFour>(places));
  }

  __m512i pairs_[kRows / 2];
};

// From four blocks side by side to their four rows.
inline void BlocksToRows(Lanes (&four)[4]) {
  const __m512i a = _mm512_shuffle_i32x4(four[0].v, four[1].v, 0x44);
  const __m512i b = _mm512_shuffle_i32x4(four[2].v, four[3].v, 0x44);
  const __m512i c = _mm512_shuffle_i32x4(four[0].v, four[1].v, 0xee);
  const __m512i d = _mm512_shuffle_i32x4(four[2].v, four[3].v, 0xee);
  four[0] = _mm512_shuffle_i32x4(a, b, 0x88);
  four[1] = _mm512_shuffle_i32x4(a, b, 0xdd);
  four[2] = _mm512_shuffle_i32x4(c, d, 0x88);
  four[3] = _mm512_shuffle_i32x4(c, d, 0xdd);
}

inline Lanes Pick(Lanes from, Lanes lanes) { return _mm512_permutexvar_epi32(lanes.v, from.v); }

// Terms rise or fall steadily, so the least of four is the first or the last that there is.
inline Lanes LeastOfFour(Lanes terms, Lanes first, int count) {
  return Min(Pick(terms, first), Pick(terms, Min(first + 3, count - 1)));
}

template <int kRows>
void WeighBlocks(const Footprint& shape, const Terms& terms, RowRange rows, Strip& strip) {
  const Lanes col_in_block = _mm512_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3);
  const Lanes row_in_block = _mm512_setr_epi32(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3);
  const int side = 1 << shape.side_bits;
  const Placer placer(shape.side_bits);

  // Where each block's window starts, for sixteen blocks at a time.
  uint32_t starts[kTileSide];
  uint32_t shifts[kTileSide];  // From a place in the level to a pair of places in the window.
  const Lanes least_x = LeastOfFour(strip.x, col_in_block << 2, strip.cols) + placer.origin_x;
  const Lanes least_y = LeastOfFour(strip.y, col_in_block << 2, strip.cols) + placer.origin_y;
  for (int row = rows.begin; row < rows.end; row += kLanes) {
    const int count = std::min(kLanes, rows.end - row);
    const Lanes x = LeastOfFour(Load(terms.x + row, count), row_in_block << 2, count);
    const Lanes y = LeastOfFour(Load(terms.y + row, count), row_in_block << 2, count);
    const Lanes left = Min(placer.X(least_x + x) >> 15, side - kWindowCols);
    const Lanes top = Min(placer.Y(least_y + y) >> 16, side - kRows);
    Store(starts + (row - rows.begin), (top << shape.side_bits) + left);
    Store(shifts + (row - rows.begin), ((0 - (top << 4) - left) & 255) * 65537 + 65536);
  }

  Lanes col_x[4];
  Lanes col_y[4];
  for (int block = 0; block < 4; ++block) {
    col_x[block] = Pick(strip.x, col_in_block + 4 * block) + placer.origin_x;
    col_y[block] = Pick(strip.y, col_in_block + 4 * block) + placer.origin_y;
  }
  const __m512i low_twice = _mm512_set4_epi32(0x0d0c0d0c, 0x09080908, 0x05040504, 0x01000100);
  const std::uint16_t* const texels = shape.texels;
  uint32_t* const weights = strip.weights;
  const std::size_t pitch = strip.pitch;
  const int cols = strip.cols;
  for (int row = rows.begin; row < rows.end; row += 4) {
    const int count = std::min(4, rows.end - row);
    const Lanes row_x = Pick(Load(terms.x + row, count), row_in_block);
    const Lanes row_y = Pick(Load(terms.y + row, count), row_in_block);
    Lanes samples[4];
    TSBM_UNROLL
    for (int block = 0; block < 4; ++block) {
      const Lanes x = placer.X(col_x[block] + row_x);
      const Lanes y = placer.Y(col_y[block] + row_y);
      const int at = row - rows.begin + block;
      const Lanes place = (y >> 12 & 0xfff0) + (x >> 15);
      const __m512i above =
          _mm512_add_epi16(_mm512_shuffle_epi8(place.v, low_twice), Lanes(shifts[at]).v);
      const __m512i below = _mm512_add_epi16(above, _mm512_set1_epi16(kWindowCols));
      const TexelWindow<kRows> window(texels + starts[at], side);
      const Lanes across = SharesAcross(x);
      samples[block] =
          Between(Along(window.At(above), across), Along(window.At(below), across), y & 65535);
    }
    BlocksToRows(samples);
    TSBM_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i < count) {
        Put(weights + (row + i) * pitch, Weight(strip.falloff[row + i], samples[i]), cols);
      }
    }
  }
}

Sampler BilinearSampler(const Footprint& shape) {
  // The texels from one corner of a block to the other, with room for the terms' rounding.
  const double turned =
      0x1p-31 * static_cast<double>(std::abs(shape.x_by_dx) + std::abs(shape.x_by_dy));
  const double step = static_cast<double>(shape.cell_mm << shape.side_bits) /
                      static_cast<double>(2 * shape.half_side_mm);
  const double spread = 3 * step * turned + 0.01;
  if (1 << shape.side_bits < kWindowCols || spread >= 10) return WeighBilinear;
  return spread < 2 ? WeighBlocks<4> : spread < 6 ? WeighBlocks<8> : WeighBlocks<12>;
}

}  // namespace
