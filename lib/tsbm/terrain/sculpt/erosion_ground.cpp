#include "tsbm/terrain/sculpt/erosion_ground.h"

#include <algorithm>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/terrain/sculpt/erosion_level.h"

namespace tsbm::detail::erosion {
namespace {

// Adds a row's part of `count` means. Each has 2^kBits taps a side, `gap` posts apart.
template <int kBits>
void AddTaps(const std::uint32_t* posts, std::size_t gap, std::size_t count, std::uint32_t* means) {
  for (std::size_t i = 0; i < count; ++i) {
    std::uint32_t sum = 0;
    for (std::size_t k = 0; k < 1 << kBits; ++k)
      sum += posts[((i << kBits) + k) * gap] >> 2 * kBits;
    means[i] += sum;
  }
}

}  // namespace

Status GroundReader::Read(int level, const Region& samples, std::uint32_t* out,
                          std::int64_t pitch) const {
  const int tap_bits = std::min(level, 2);
  const std::int64_t taps = 1 << tap_bits, gap = 1 << (level - tap_bits);
  const auto post = [=](std::int64_t tap) { return tap * gap + gap / 2; };
  const auto row_of = [&](std::int64_t tap) {
    return std::clamp(post(tap), world.row0, world.Bottom() - 1);
  };
  for (std::int64_t i = 0; i < samples.rows; ++i) std::fill_n(out + i * pitch, samples.cols, 0);

  // Pieces are as large as the buffer allows, or one row high where rows are left out.
  const std::int64_t capacity = std::ssize(buffer), end = samples.Bottom() * taps;
  const std::int64_t width = std::min(capacity >> level, samples.cols);
  const std::int64_t height = gap == 1 ? capacity / (width * taps) : 1;
  for (std::int64_t top = samples.row0 * taps; top < end; top += height) {
    const std::int64_t bottom = std::min(top + height, end);
    for (std::int64_t left = samples.col0; left < samples.Right(); left += width) {
      const std::int64_t right = std::min(left + width, samples.Right());
      const Region piece = Region::Between(post(left * taps), post(top), post(right * taps - 1) + 1,
                                           post(bottom - 1) + 1)
                               .ClampedTo(world);
      if (Status status = read(piece, buffer.first(piece.Area())); !status) return status;

      for (std::int64_t y = top; y < bottom; ++y) {
        const std::uint32_t* line = &buffer[Index((row_of(y) - piece.row0) * piece.cols)];
        std::uint32_t* means = out + ((y >> tap_bits) - samples.row0) * pitch + left - samples.col0;
        // Only the first and the last sample can have taps outside the world.
        const auto add_clamped = [&](std::int64_t col) {
          for (std::int64_t x = col * taps; x < (col + 1) * taps; ++x) {
            const std::int64_t at =
                std::clamp<std::int64_t>(post(x) - piece.col0, 0, piece.cols - 1);
            means[col - left] += line[at] >> 2 * tap_bits;
          }
        };
        add_clamped(left);
        if (right - left > 1) add_clamped(right - 1);
        if (right - left < 3) continue;
        const std::uint32_t* inner = line + (post((left + 1) * taps) - piece.col0);
        const std::size_t count = Index(right - left - 2);
        Vectorised([&] {
          if (level == 0) return AddTaps<0>(inner, 1, count, means + 1);
          if (level == 1) return AddTaps<1>(inner, 1, count, means + 1);
          AddTaps<2>(inner, Index(gap), count, means + 1);
        });
      }
    }
  }
  return {};
}

}  // namespace tsbm::detail::erosion
