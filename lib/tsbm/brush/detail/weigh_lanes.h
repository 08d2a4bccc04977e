// The twin of weigh.cpp, which includes it once for each instruction set. It works down strips one
// vector wide, whose terms stay in registers, and takes a whole strip through each step before the
// next: one post's steps form a chain too long for the processor to overlap with the next post's.

namespace {

// A strip of a tile, and what one step leaves for the next, a vector to a row.
struct Strip {
  Lanes x;
  Lanes y;
  Lanes falloff[kTileSide];
  Lanes across[kTileSide];
  Lanes down[kTileSide];
  uint32_t index[kTileSide][kLanes];
  int col;
  int cols;
  uint32_t* weights;
  std::size_t pitch;
};

// Writes the weights of those rows of a strip, from their falloff.
using Sampler = void (*)(const Footprint& shape, const Terms& terms, RowRange rows, Strip& strip);
Sampler BilinearSampler(const Footprint& shape);

// The processor does not see the next strip coming.
inline void Put(uint32_t* weights, Lanes values, int cols) {
  Prefetch(weights + 31);
  Store(weights, values, cols);
}

inline Lanes Clamp(Lanes value, Lanes most) { return Min(Max(value, 0), most); }

// The falloff. Each way of finding it returns the rows outside which it is 0.

RowRange TrimZeros(const Lanes* falloff, int count) {
  RowRange rows{0, count};
  while (rows.begin < rows.end && !Any(falloff[rows.begin])) ++rows.begin;
  while (rows.begin < rows.end && !Any(falloff[rows.end - 1])) --rows.end;
  return rows;
}

RowRange FindSquare(const Terms& rows, Strip& strip) {
  const Lanes x = strip.x + kOne;
  const Lanes y = strip.y + kOne;
  const int count = rows.count;
  for (int row = 0; row < count; ++row) {
    strip.falloff[row] = IfLessU(2U * kOne, MaxU(x + rows.x[row], y + rows.y[row]), 0, kOne);
  }
  return TrimZeros(strip.falloff, count);
}

RowRange FindDisc(const Tile& tile, Strip& strip) {
  const Lanes top = Load(tile.top + strip.col, strip.cols);
  const Lanes length = Load(tile.bottom + strip.col, strip.cols) - top;
  const int count = tile.rows.count;
  for (int row = 0; row < count; ++row) strip.falloff[row] = IfLessU(row - top, length, kOne, 0);
  return TrimZeros(strip.falloff, count);
}

// The rows of a tile as the soft falloffs need them, made once for all its strips.
class Rings {
 public:
  Rings(const Footprint& shape, const Terms& rows)
      : shape_(shape), rows_(rows), rows_by_term_(RowsByTerm(shape)) {
    for (int row = 0; row < rows.count; row += kLanes) {
      const Lanes radial = Load(rows.radial + row, rows.count - row);
      Store(rough_ + row, SquareAsFloat(radial));
      Store(low_ + row, radial * radial);
    }
  }

  RowRange Find(const Terms& cols, Strip& strip) const {
    const int32_t left = cols.radial[strip.col];
    const int32_t right = cols.radial[strip.col + strip.cols - 1];
    const RowRange disc =
        RowsWithin(rows_, rows_by_term_, shape_.rim + 2, std::clamp(0, left, right));
    RowRange core = RowsWithin(rows_, rows_by_term_, shape_.rim - (1 << shape_.ring_bits) - 2,
                               std::max(-left, right));
    if (core.begin >= core.end) core = {disc.end, disc.end};
    const Lanes radial = Load(cols.radial + strip.col, strip.cols);
    Ramp(radial, {disc.begin, core.begin}, strip.falloff);
    for (int row = core.begin; row < core.end; ++row) strip.falloff[row] = kOne;
    Ramp(radial, {core.end, disc.end}, strip.falloff);
    return disc;
  }

 private:
  void Ramp(Lanes radial, RowRange rows, Lanes* falloff) const {
    const Lanes rough = SquareAsFloat(radial);
    const Lanes low = radial * radial;
    const Lanes rim = shape_.rim;
    const int ring_bits = shape_.ring_bits;
    for (int row = rows.begin; row < rows.end; ++row) {
      // Up to 2^22 a float's root is within a half, so it rounds to the radius or to one more. The
      // low bits of the exact square tell which.
      const Lanes guess = RootOfSum(rough, rough_[row]);
      const Lanes radius = IfLess(low + low_[row] - guess * guess, 0, guess - 1, guess);
      falloff[row] = Clamp(rim - radius, 1 << ring_bits) << (30 - ring_bits);
    }
    if (shape_.profile != Profile::kSmooth) return;
    for (int row = rows.begin; row < rows.end; ++row) {
      const Lanes t = (falloff[row] + (1 << 13)) >> 14;
      falloff[row] = (t << 14) + ShiftSigned((t * (65536 - t) >> 13) * (t - 32768), 4);
    }
  }

  const Footprint& shape_;
  const Terms& rows_;
  double rows_by_term_;
  // Each radial term squared: roughly, and exactly but for its high bits.
  uint32_t rough_[kTileSide];
  uint32_t low_[kTileSide];
};

inline Lanes Weight(Lanes falloff, Lanes sample) {
  const Lanes product = MultiplyHigh(falloff, sample);
  return (product + (1 << 13) + (product >> 16)) >> 14;
}

void WeighSample(Lanes sample, RowRange rows, const Strip& strip, uint32_t* weights) {
  const std::size_t pitch = strip.pitch;
  const int cols = strip.cols;
  for (int row = rows.begin; row < rows.end; ++row) {
    Put(weights + row * pitch, Weight(strip.falloff[row], sample), cols);
  }
}

void WeighFlat(const Footprint& shape, const Terms&, RowRange rows, Strip& strip) {
  WeighSample(uint32_t{*shape.texels} << 16, rows, strip, strip.weights);
}

// The mask. A post outside the square may wrap round here. It has no weight, and clamping keeps it
// in bounds.

// From a post's terms, plus the origin, to its column with 15 bits of fraction and its row with 16.
struct Placer {
  explicit Placer(int side_bits)
      : texel_bits(31 - side_bits),
        origin_x(kOne - (1 << (texel_bits - 1)) + (1 << (texel_bits - 16))),
        origin_y(kOne - (1 << (texel_bits - 1)) + (1 << (texel_bits - 17))),
        last(((1 << side_bits) - 1) << texel_bits) {}

  Lanes X(Lanes sum) const { return Clamp(sum, last) >> (texel_bits - 15); }
  Lanes Y(Lanes sum) const { return Clamp(sum, last) >> (texel_bits - 16); }

  int texel_bits;
  int32_t origin_x, origin_y, last;
};

// The shares of a left and a right texel, negated to fit 16 bits.
inline Lanes SharesAcross(Lanes x) { return (x & 32767) * (1 - 65536) + 32768; }

inline Lanes Along(Lanes pairs, Lanes across) {
  return (kOne + 16384 - DotHalves(pairs ^ 0x80008000, across)) >> 15;
}

inline Lanes Between(Lanes upper, Lanes lower, Lanes down) {
  return (upper << 16) + (lower - upper) * down;
}

void FindTexels(int side_bits, const Terms& terms, RowRange rows, Strip& strip) {
  const Placer placer(side_bits);
  const Lanes col_x = strip.x + placer.origin_x;
  const Lanes col_y = strip.y + placer.origin_y;
  for (int row = rows.begin; row < rows.end; ++row) {
    const Lanes x = placer.X(col_x + terms.x[row]);
    const Lanes y = placer.Y(col_y + terms.y[row]);
    Store(strip.index[row], ((y & 0xffff0000) >> (16 - side_bits)) + (x >> 15));
    strip.across[row] = SharesAcross(x);
    strip.down[row] = y & 65535;
  }
}

// At the last column and row this loads neighbours that count for nothing, up to side + 1 texels
// past the level. From side 4 up, the mask's later levels are there.
void WeighBilinear(const Footprint& shape, const Terms& terms, RowRange rows, Strip& strip) {
  FindTexels(shape.side_bits, terms, rows, strip);
  const std::uint16_t* above = shape.texels;
  const std::uint16_t* below = above + (std::size_t{1} << shape.side_bits);
  uint32_t* const weights = strip.weights;
  const std::size_t pitch = strip.pitch;
  const int cols = strip.cols;
  for (int row = rows.begin; row < rows.end; ++row) {
    const Lanes upper = Along(Gather(above, strip.index[row]), strip.across[row]);
    const Lanes lower = Along(Gather(below, strip.index[row]), strip.across[row]);
    const Lanes sample = Between(upper, lower, strip.down[row]);
    Put(weights + row * pitch, Weight(strip.falloff[row], sample), cols);
  }
}

// Along one axis, the first of four texels that all lie in the level, and their shares.
struct Window {
  Lanes first;
  Lanes share[4];
  bool at_border;
};

// (cube + 3) / 6, in steps that keep it to a signed half, which is quicker to multiply.
inline Lanes SixthOfCube(Lanes square, Lanes f) {
  return (DotHalves((MultiplyHigh(square, f) + 1) >> 1, 21845) + 2 * 21845) >> 16;
}

// `place` has 16 bits of fraction.
inline Window WindowAt(Lanes place, int side) {
  const Lanes f = place & 65535;
  const Lanes square = f * f;
  // The square of 65536 - f, which wraps round if f is 0.
  Lanes a = IfLess(f, 1, 10923, SixthOfCube(square - (f << 17), 65536 - f));
  Lanes b = (87382 - MultiplyHigh(square, 131072 - f)) >> 1;
  Lanes d = SixthOfCube(square, f);
  Lanes c = 65536 - a - b - d;
  const Lanes wanted = ShiftSigned(place, 16) - 1;
  const Lanes first = Clamp(wanted, side - 4);
  const Lanes moved = first - wanted;
  const bool at_border = Any(moved);
  // Within the square it moves two texels at most. The border takes the shares of those past it.
  for (int step = 0; at_border && step < 2; ++step) {
    a = IfLess(step, moved, a + b, a);
    b = IfLess(step, moved, c, b);
    c = IfLess(step, moved, d, c);
    d = IfLess(step, moved, 0, d);
    d = IfLess(moved, -step, d + c, d);
    c = IfLess(moved, -step, b, c);
    b = IfLess(moved, -step, a, b);
    a = IfLess(moved, -step, 0, a);
  }
  return {first, {a, b, c, d}, at_border};
}

// `along` takes a row's first two texels and its last two, as halves, and gives them blended.
template <typename Along>
inline Lanes DownFour(const std::uint16_t* texels, int side, const uint32_t* index,
                      const Window& down, Along along) {
  Lanes sample = 0;
  TSBM_UNROLL
  for (int j = 0; j < 4; ++j) {
    const LanePair pairs = GatherPairs(texels + j * side, index);
    sample = sample + (along(pairs.even, pairs.odd) >> 16) * down.share[j];
  }
  return sample;
}

struct AlongBorder {
  Lanes operator()(Lanes left, Lanes right) const {
    return (left & 65535) * share[0] + (left >> 16) * share[1] + 32768 +
           ((right & 65535) * share[2] + (right >> 16) * share[3]);
  }

  const Lanes* share;
};

// The same with signed halves, which are quicker to multiply. Texels are taken less 2^15, and so
// are the two middle shares. The four shares then sum to 0, so only the second needs putting right.
struct AlongInside {
  explicit AlongInside(const Lanes* share)
      : first((share[0] + (share[1] << 16)) ^ 0x80000000),
        last((share[2] + (share[3] << 16)) ^ 0x8000) {}

  Lanes operator()(Lanes left, Lanes right) const {
    return DotHalves(left ^ 0x80008000, first) + DotHalves(right ^ 0x80008000, last) +
           (((left >> 16) + (right & 65535) + 1) << 15);
  }

  Lanes first, last;
};

void WeighSpline(const Footprint& shape, const Terms& terms, RowRange all, Strip& strip) {
  constexpr int kBatch = 8;
  const int side = 1 << shape.side_bits;
  const int dropped = 15 - shape.side_bits;
  const Lanes col_x = strip.x + (1 << (dropped - 1));
  const Lanes col_y = strip.y + (1 << (dropped - 1));
  const Lanes middle = (side - 1) << 15;
  Window across[kBatch];
  Window down[kBatch];
  for (int begin = all.begin; begin < all.end; begin += kBatch) {
    const int count = std::min(kBatch, all.end - begin);
    for (int i = 0; i < count; ++i) {
      across[i] = WindowAt(ShiftSigned(col_x + terms.x[begin + i], dropped) + middle, side);
      down[i] = WindowAt(ShiftSigned(col_y + terms.y[begin + i], dropped) + middle, side);
      Store(strip.index[i], (down[i].first << shape.side_bits) + across[i].first);
    }
    for (int i = 0; i < count; ++i) {
      const Lanes* shares = across[i].share;
      const Lanes sample =
          across[i].at_border
              ? DownFour(shape.texels, side, strip.index[i], down[i], AlongBorder{shares})
              : DownFour(shape.texels, side, strip.index[i], down[i], AlongInside(shares));
      Put(strip.weights + (begin + i) * strip.pitch, Weight(strip.falloff[begin + i], sample),
          strip.cols);
    }
  }
}

void ClearRows(RowRange rows, uint32_t* weights, std::size_t pitch, int cols) {
  for (int row = rows.begin; row < rows.end; ++row) Put(weights + row * pitch, 0, cols);
}

void WeighStrips(bool cubic, const Footprint& shape, const Tile& tile, uint32_t* weights,
                 std::size_t pitch) {
  assert(shape.side_bits != 1 || !cubic);
  const Sampler weigh = shape.side_bits == 0 ? WeighFlat
                        : cubic              ? WeighSpline
                                             : BilinearSampler(shape);
  const Rings rings(shape, tile.rows);
  Strip strip;
  strip.pitch = pitch;
  for (strip.col = 0; strip.col < tile.cols.count; strip.col += kLanes) {
    strip.cols = std::min(kLanes, tile.cols.count - strip.col);
    strip.x = Load(tile.cols.x + strip.col, strip.cols);
    strip.y = Load(tile.cols.y + strip.col, strip.cols);
    strip.weights = weights + strip.col;
    const RowRange rows = shape.profile == Profile::kSquare ? FindSquare(tile.rows, strip)
                          : shape.profile == Profile::kDisc ? FindDisc(tile, strip)
                                                            : rings.Find(tile.cols, strip);
    ClearRows({0, rows.begin}, strip.weights, pitch, strip.cols);
    weigh(shape, tile.rows, rows, strip);
    ClearRows({rows.end, tile.rows.count}, strip.weights, pitch, strip.cols);
    if (shape.bare_offset == 0) continue;
    uint32_t* bare = strip.weights + shape.bare_offset;
    ClearRows({0, rows.begin}, bare, pitch, strip.cols);
    WeighSample(kWhiteSample, rows, strip, bare);
    ClearRows({rows.end, tile.rows.count}, bare, pitch, strip.cols);
  }
}

}  // namespace
