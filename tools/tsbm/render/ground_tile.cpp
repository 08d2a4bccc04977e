#include "ground_tile.h"

#include <algorithm>

#include "tsbm/base/vectors.h"

namespace tsbm::cli {

// This is Heights::At and its post, in steps that are vectorised.
void LayGround(const Laid& laid, const Region& part, std::span<std::uint32_t> posts) {
  const auto sample = [&](std::int64_t post, std::int64_t first, std::int64_t count) {
    return static_cast<int>(std::clamp<std::int64_t>(post * laid.every - first, 0, count - 1));
  };
  const auto count = static_cast<int>(part.cols);
  int columns[kWorldTileSide];
  for (int x = 0; x < count; ++x)
    columns[x] = sample(part.col0 + x, laid.covers.col0, laid.covers.cols);
  const PixelView view = laid.heights.samples.View();
  const double gain = kPostMax / (laid.ends.high - laid.ends.low);

  // All the rows are fetched first, so that their misses of the cache overlap.
  float samples[kWorldTileSide][kWorldTileSide];
  const bool adjacent = laid.every == 1 && columns[count - 1] - columns[0] == count - 1;
  Vectorised([&] {
    for (int row = 0; row < part.rows; ++row) {
      const int down = sample(part.row0 + row, laid.covers.row0, laid.covers.rows);
      const int y = laid.bottom_up ? view.size.height - 1 - down : down;
      const auto take = [&, to = samples[row]](const auto* from) {
        for (int x = 0; adjacent && x < count; ++x) to[x] = from[columns[0] + x];
        for (int x = 0; !adjacent && x < count; ++x) to[x] = from[columns[x]];
      };
      view.type == SampleType::kF32 ? take(view.Row<float>(y)) : take(view.Row<std::uint16_t>(y));
    }
  });
  constexpr int kLast = kWorldTileSide - 1;
  Vectorised([&samples, count, gain, rows = part.rows, scale = laid.heights.scale,
              offset = laid.heights.offset, low = laid.ends.low,
              out = &posts[(part.row0 & kLast) * kWorldTileSide + (part.col0 & kLast)]] {
    for (int row = 0; row < rows; ++row) {
      for (int x = 0; x < count; ++x) {
        const double post = (samples[row][x] * scale + offset - low) * gain + 0.5;
        const double above = post > 0 ? post : 0;
        const double held = above < kPostMax ? above : kPostMax;
        const auto units = static_cast<std::int32_t>(held * 0x1p-16);
        out[row * kWorldTileSide + x] = static_cast<std::uint32_t>(units) << 16 |
                                        static_cast<std::int32_t>(held - units * 0x1p16);
      }
    }
  });
}

}  // namespace tsbm::cli
