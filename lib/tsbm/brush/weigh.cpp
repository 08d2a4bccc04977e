// The reference for a post's weight, step for step as tsbm-dab(5) gives it.
#include "tsbm/brush/detail/weigh.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace tsbm::detail {
namespace {

constexpr std::int64_t kOne = 1 << 30;

// 3t^2 - 2t^3, as t + t(1 - t)(2t - 1), whose products fit in 32 bits.
std::int64_t Smooth(std::int64_t t_q30) {
  const std::int64_t t = (t_q30 + (1 << 13)) >> 14;
  return (t << 14) + ((t * (65536 - t) >> 13) * (t - 32768) >> 4);
}

// From 0 at the rim to 1 at the core, in Q30.
std::int64_t Ramp(const Shape& shape, std::int64_t across, std::int64_t down) {
  // Below 2^52, a double's root never rounds up to the next whole number.
  const auto radius =
      static_cast<std::int64_t>(std::sqrt(static_cast<double>(across * across + down * down)));
  return std::clamp<std::int64_t>((shape.rim - radius) << (30 - shape.ring_bits), 0, kOne);
}

// Where a coordinate of the brush falls among the texels, with `bits` bits of fraction.
std::int64_t Place(std::int64_t coordinate, int side_bits, int bits) {
  const int dropped = 31 - side_bits - bits;
  const std::int64_t from_edge = (coordinate + kOne + (1 << (dropped - 1))) >> dropped;
  const std::int64_t place = from_edge - (1 << (bits - 1));
  return std::clamp<std::int64_t>(place, 0, ((std::int64_t{1} << side_bits) - 1) << bits);
}

// The mask between its texels: 0 to 65535, with 16 bits of fraction.
std::int64_t Sample(const Shape& shape, std::int64_t x, std::int64_t y) {
  const std::int64_t col = Place(x, shape.side_bits, 15);
  const std::int64_t row = Place(y, shape.side_bits, 16);
  const std::int64_t across = col & 32767;
  const std::int64_t down = row & 65535;
  const auto along = [&](std::int64_t whole_row) {
    const std::uint16_t* left = shape.texels + (whole_row << shape.side_bits) + (col >> 15);
    const std::uint16_t right = left[across != 0 ? 1 : 0];
    return (*left * (32768 - across) + right * across + 16384) >> 15;
  };
  return along(row >> 16) * (65536 - down) + along((row + 65535) >> 16) * down;
}

// The product in Q16, stretched by one part in 65536 so that white is exactly one.
std::uint32_t Weight(std::int64_t falloff, std::int64_t sample) {
  const std::int64_t product = falloff * sample >> 32;
  return static_cast<std::uint32_t>((product + (product >> 16) + (1 << 13)) >> 14);
}

template <Profile kProfile>
void Weigh(const Shape shape, const Tile& tile, std::uint32_t* weights, std::size_t pitch) {
  for (int row = 0; row < tile.rows.count; ++row) {
    std::uint32_t* out = weights + row * pitch;
    for (int col = 0; col < tile.cols.count; ++col) {
      const std::int64_t x = std::int64_t{tile.cols.x[col]} + tile.rows.x[row];
      const std::int64_t y = std::int64_t{tile.cols.y[col]} + tile.rows.y[row];
      std::int64_t falloff = 0;
      if constexpr (kProfile == Profile::kSquare) {
        if (std::abs(x) <= kOne && std::abs(y) <= kOne) falloff = kOne;
      } else if constexpr (kProfile == Profile::kDisc) {
        if (row >= tile.top[col] && row < tile.bottom[col]) falloff = kOne;
      } else {
        falloff = Ramp(shape, tile.cols.radial[col], tile.rows.radial[row]);
        if constexpr (kProfile == Profile::kSmooth) falloff = Smooth(falloff);
      }
      out[col] = falloff == 0 ? 0 : Weight(falloff, Sample(shape, x, y));
    }
  }
}

}  // namespace

void WeighScalar(const Shape& shape, const Tile& tile, std::uint32_t* weights, std::size_t pitch) {
  switch (shape.profile) {
    case Profile::kSquare:
      return Weigh<Profile::kSquare>(shape, tile, weights, pitch);
    case Profile::kDisc:
      return Weigh<Profile::kDisc>(shape, tile, weights, pitch);
    case Profile::kLinear:
      return Weigh<Profile::kLinear>(shape, tile, weights, pitch);
    case Profile::kSmooth:
      return Weigh<Profile::kSmooth>(shape, tile, weights, pitch);
  }
}

}  // namespace tsbm::detail
