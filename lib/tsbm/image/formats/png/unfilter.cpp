#include "tsbm/image/formats/png/png.h"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "tsbm/image/detail/samples.h"

namespace tsbm::detail {
namespace {

// `sign < 0 ? a : b`. Compilers turn that into a branch, which noise mispredicts half the time.
int IfNegative(int sign, int a, int b) { return b ^ ((a ^ b) & sign >> 31); }

// Of left, above and corner, the nearest to left + above - corner. That is the corner if it lies in
// the middle third between the other two, and otherwise whichever of them is further from it.
int Paeth(int left, int above, int corner) {
  const int low = IfNegative(left - above, left, above);
  const int high = left + above - low;
  const int balance = 3 * corner - above - left;
  return IfNegative(low - balance, IfNegative(balance - high, corner, low), high);
}

// The pixel to the left stays in registers: a round trip through memory would double the time.
template <int kPixelBytes, typename Predictor>
void AddPredictions(const std::uint8_t* in, const std::uint8_t* above, std::uint8_t* out,
                    std::size_t size, Predictor predict) {
  std::array<int, kPixelBytes> left{};
  std::array<int, kPixelBytes> corner{};
  for (std::size_t x = 0; x < size; x += kPixelBytes) {
    for (int i = 0; i < kPixelBytes; ++i) {
      const int up = above[x + i];
      left[i] = (in[x + i] + predict(left[i], up, corner[i])) & 0xff;
      corner[i] = up;
      out[x + i] = static_cast<std::uint8_t>(left[i]);
    }
  }
}

template <int kPixelBytes>
void UnfilterRow(int filter, const std::uint8_t* in, const std::uint8_t* above, std::uint8_t* out,
                 std::size_t size) {
  const auto add = [&](auto predict) {
    AddPredictions<kPixelBytes>(in, above, out, size, predict);
  };
  switch (filter) {
    case kFilterSub:
      return add([](int left, int, int) { return left; });
    case kFilterUp:
      return add([](int, int up, int) { return up; });
    case kFilterAverage:
      return add([](int left, int up, int) { return (left + up) >> 1; });
    case kFilterPaeth:
      return add([](int left, int up, int corner) { return Paeth(left, up, corner); });
    default:
      std::memcpy(out, in, size);
  }
}

}  // namespace

std::size_t UnfilterScratchPitch(const FilteredRows& image) {
  // An odd number of cache lines, so that the rows do not compete for one set of the cache.
  return ((image.row_bytes + 192) / 64 | 1) * 64;
}

std::size_t UnfilterScratchBytes(const FilteredRows& image) {
  const std::size_t band_rows = 32 / std::bit_ceil(static_cast<unsigned>(image.pixel_bytes));
  return (band_rows + 1) * UnfilterScratchPitch(image);
}

void UnfilterScalar(const FilteredRows& image, std::uint8_t* scratch) {
  constexpr std::array kByPixelBytes{UnfilterRow<1>, UnfilterRow<2>, UnfilterRow<3>,
                                     UnfilterRow<4>, UnfilterRow<6>, UnfilterRow<8>};
  const auto unfilter_row =
      kByPixelBytes[image.pixel_bytes <= 4 ? image.pixel_bytes - 1 : image.pixel_bytes / 2 + 1];
  const std::size_t size = image.row_bytes;
  std::uint8_t* above = scratch;
  std::uint8_t* row = scratch + UnfilterScratchPitch(image);
  for (std::size_t y = 0; y < image.rows; ++y) {
    const std::uint8_t* in = image.data + y * (size + 1);
    unfilter_row(in[0], in + 1, above, row, size);
    CopyInByteOrder({row, size}, image.data + y * size, image.sample_bytes, /*big_endian=*/true);
    std::swap(above, row);
  }
}

}  // namespace tsbm::detail
