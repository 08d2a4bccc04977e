// A pixel depends on those to its left and above, so a row cannot be undone in parallel, but a
// diagonal can. A band of rows is copied to scratch, each one pixel further right than the last,
// which turns diagonals into columns. A vector then holds a column: one pixel of every row.

#include <cstring>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/image/formats/png/png.h"

#if TSBM_HAS_AVX2
TSBM_BEGIN_AVX2
namespace tsbm::detail {
namespace {

using Vector = __m256i;

// Results are stored this far left of their input, so a store never reaches input still unread.
constexpr std::size_t kLag = 16;

__m128i LoadHalf(const std::uint8_t* from) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
}
void StoreHalf(std::uint8_t* to, __m128i half) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to), half);
}
Vector Load(const std::uint8_t* from) {
  return _mm256_loadu_si256(reinterpret_cast<const Vector*>(from));
}

// All ones where `near` is at most half of `far`.
Vector AtMostHalf(Vector near, Vector far) {
  return _mm256_cmpeq_epi8(_mm256_min_epu8(near, _mm256_subs_epu8(far, near)), near);
}

Vector Paeth(Vector left, Vector above, Vector corner) {
  const Vector low = _mm256_min_epu8(left, above);
  const Vector high = _mm256_max_epu8(left, above);
  const Vector over_low = _mm256_subs_epu8(corner, low);
  const Vector under_high = _mm256_subs_epu8(high, corner);
  const Vector unless_high = _mm256_blendv_epi8(corner, low, AtMostHalf(under_high, over_low));
  return _mm256_blendv_epi8(unless_high, high, AtMostHalf(over_low, under_high));
}

Vector AverageRoundedDown(Vector a, Vector b) {
  const Vector odd = _mm256_and_si256(_mm256_xor_si256(a, b), _mm256_set1_epi8(1));
  return _mm256_sub_epi8(_mm256_avg_epu8(a, b), odd);
}

// Every row's filter at once. With the neighbours that they ignore set to zero, None, Sub and Up
// are cases of Paeth.
class Predictor {
 public:
  explicit Predictor(Vector filters)
      : average_(Is(filters, kFilterAverage)),
        corner_(Is(filters, kFilterPaeth)),
        left_(_mm256_or_si256(corner_, Is(filters, kFilterSub))),
        above_(_mm256_or_si256(corner_, Is(filters, kFilterUp))) {}

  Vector Undo(Vector filtered, Vector left, Vector above, Vector corner) const {
    const Vector average = _mm256_and_si256(AverageRoundedDown(left, above), average_);
    const Vector paeth = Paeth(_mm256_and_si256(left, left_), _mm256_and_si256(above, above_),
                               _mm256_and_si256(corner, corner_));
    return _mm256_add_epi8(_mm256_add_epi8(filtered, average), paeth);
  }

 private:
  static Vector Is(Vector filters, PngFilter filter) {
    return _mm256_cmpeq_epi8(filters, _mm256_set1_epi8(static_cast<char>(filter)));
  }

  Vector average_, corner_, left_, above_;
};

template <int kPixelBytes>
class Band {
 public:
  // Pixels of 3 and 6 bytes ride in lanes of 4 and 8.
  static constexpr int kLaneBytes = kPixelBytes % 3 == 0 ? kPixelBytes / 3 * 4 : kPixelBytes;
  static constexpr int kHalf = 16 / kLaneBytes;  // Lanes in half a vector.
  static constexpr int kRows = 2 * kHalf;

  // Undoes `width` bytes of kRows staggered rows, `pitch` apart. `top` is the row above them.
  static void Undo(const Predictor& predictor, const std::uint8_t* top, std::uint8_t* rows,
                   std::size_t pitch, std::size_t width) {
    Vector left = _mm256_setzero_si256();
    Vector corner = left;
    for (std::size_t x = 0; x < width; x += kHalf * kPixelBytes) {
      Vector block[kHalf];
      for (int i = 0; i < kHalf; ++i) {
        const std::uint8_t* in = rows + i * pitch + x;
        block[i] = Spread(_mm256_set_m128i(LoadHalf(in + kHalf * pitch), LoadHalf(in)));
      }
      Transpose(block);
      for (int i = 0; i < kHalf; ++i) {
        // Each row's upper neighbour is the pixel that the row above has just finished.
        const __m128i ends_with_top = LoadHalf(top + x + i * kPixelBytes + kLaneBytes - 16);
        const Vector carried = _mm256_set_m128i(_mm256_castsi256_si128(left), ends_with_top);
        const Vector above = _mm256_alignr_epi8(left, carried, 16 - kLaneBytes);
        left = block[i] = predictor.Undo(block[i], left, above, corner);
        corner = above;
      }
      Transpose(block);
      for (int i = 0; i < kHalf; ++i) {
        std::uint8_t* out = rows + i * pitch + x - kLag;
        const Vector packed = Pack(block[i]);
        StoreHalf(out, _mm256_castsi256_si128(packed));
        StoreHalf(out + kHalf * pitch, _mm256_extracti128_si256(packed, 1));
      }
    }
  }

 private:
  static Vector Shuffle(Vector pixels, __m128i order) {
    return _mm256_shuffle_epi8(pixels, _mm256_broadcastsi128_si256(order));
  }

  static Vector Spread(Vector pixels) {
    if constexpr (kPixelBytes == 3) {
      return Shuffle(pixels, _mm_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1));
    } else if constexpr (kPixelBytes == 6) {
      return Shuffle(pixels, _mm_setr_epi8(0, 1, 2, 3, 4, 5, -1, -1, 6, 7, 8, 9, 10, 11, -1, -1));
    }
    return pixels;
  }

  static Vector Pack(Vector lanes) {
    if constexpr (kPixelBytes == 3) {
      return Shuffle(lanes, _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, -1, -1, -1, -1));
    } else if constexpr (kPixelBytes == 6) {
      return Shuffle(lanes, _mm_setr_epi8(0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, -1, -1, -1, -1));
    }
    return lanes;
  }

  static void Interleave(Vector a, Vector b, Vector& first, Vector& second) {
    if constexpr (kLaneBytes == 1) {
      first = _mm256_unpacklo_epi8(a, b);
      second = _mm256_unpackhi_epi8(a, b);
    } else if constexpr (kLaneBytes == 2) {
      first = _mm256_unpacklo_epi16(a, b);
      second = _mm256_unpackhi_epi16(a, b);
    } else if constexpr (kLaneBytes == 4) {
      first = _mm256_unpacklo_epi32(a, b);
      second = _mm256_unpackhi_epi32(a, b);
    } else {
      first = _mm256_unpacklo_epi64(a, b);
      second = _mm256_unpackhi_epi64(a, b);
    }
  }

  // Each half of the vectors is a square of lanes, and log2(kHalf) perfect shuffles transpose it.
  static void Transpose(Vector (&block)[kHalf]) {
    for (int done = 1; done < kHalf; done *= 2) {
      Vector shuffled[kHalf];
      for (int i = 0; i < kHalf / 2; ++i) {
        Interleave(block[i], block[i + kHalf / 2], shuffled[2 * i], shuffled[2 * i + 1]);
      }
      for (int i = 0; i < kHalf; ++i) block[i] = shuffled[i];
    }
  }
};

void CopySwappingPairs(std::uint8_t* to, const std::uint8_t* from, std::size_t size) {
  std::size_t x = 0;
  for (; x + sizeof(Vector) <= size; x += sizeof(Vector)) {
    const Vector pairs = Load(from + x);
    _mm256_storeu_si256(reinterpret_cast<Vector*>(to + x),
                        _mm256_or_si256(_mm256_slli_epi16(pairs, 8), _mm256_srli_epi16(pairs, 8)));
  }
  for (; x < size; ++x) to[x] = from[x ^ 1];
}

template <int kPixelBytes>
void Unfilter(const FilteredRows& image, std::uint8_t* scratch) {
  constexpr std::size_t kRows = Band<kPixelBytes>::kRows;
  constexpr std::size_t kLaneBytes = Band<kPixelBytes>::kLaneBytes;
  const std::size_t size = image.row_bytes;
  const std::size_t pitch = UnfilterScratchPitch(image);
  std::uint8_t* top = scratch + kLag;
  std::uint8_t* band = top + pitch;
  const auto staggered = [&](std::size_t row) { return band + row * (pitch + kPixelBytes); };

  for (std::size_t y = 0; y < image.rows; y += kRows) {
    const std::size_t rows = image.rows - y < kRows ? image.rows - y : kRows;
    std::uint8_t filters[sizeof(Vector)] = {};
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint8_t* in = image.data + (y + row) * (size + 1);
      std::memset(filters + row * kLaneBytes, in[0], kLaneBytes);
      std::memset(band + row * pitch, 0, sizeof(Vector));  // What lies left of the picture.
      std::memcpy(staggered(row), in + 1, size);
    }
    Band<kPixelBytes>::Undo(Predictor(Load(filters)), top, band, pitch,
                            size + (rows - 1) * kPixelBytes);
    for (std::size_t row = 0; row < rows; ++row) {
      std::uint8_t* out = image.data + (y + row) * size;
      if (image.sample_bytes == 2) {
        CopySwappingPairs(out, staggered(row) - kLag, size);
      } else {
        std::memcpy(out, staggered(row) - kLag, size);
      }
    }
    std::memcpy(top, staggered(rows - 1) - kLag, size);
  }
}

}  // namespace

void UnfilterAvx2(const FilteredRows& image, std::uint8_t* scratch) {
  switch (image.pixel_bytes) {
    case 1:
      return Unfilter<1>(image, scratch);
    case 2:
      return Unfilter<2>(image, scratch);
    case 3:
      return Unfilter<3>(image, scratch);
    case 4:
      return Unfilter<4>(image, scratch);
    case 6:
      return Unfilter<6>(image, scratch);
    default:
      return Unfilter<8>(image, scratch);
  }
}

}  // namespace tsbm::detail
TSBM_END_TARGET
#endif
