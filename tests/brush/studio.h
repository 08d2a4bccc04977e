// Masks, brushes and dabs for the tests to work with.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "support/random.h"
#include "tsbm/base/detail/byte_order.h"
#include "tsbm/brush/brush.h"
#include "tsbm/mask/detail/content_hash.h"

namespace tsbm::test {

inline constexpr std::int64_t kFar = 1'000'000'000'000;
inline constexpr std::uint32_t kQuarterTurn = 1 << 30;

template <typename T>
T Must(Result<T> result) {
  if (!result) FAIL(result.error().message);
  return std::move(*result);
}

class Digest {
 public:
  void Add(std::uint64_t value) {
    bytes_.resize(bytes_.size() + 8);
    detail::StoreLittle(&bytes_[bytes_.size() - 8], value);
  }
  std::string Text() const { return HashText(detail::ContentHash({}, bytes_)); }

 private:
  std::vector<std::uint8_t> bytes_;
};

struct Weights {
  PostRect rect;
  std::vector<std::uint32_t> values;

  /// 0 outside the rectangle.
  std::int64_t At(std::int64_t col, std::int64_t row) const {
    col -= rect.col0;
    row -= rect.row0;
    if (col < 0 || row < 0 || col >= rect.cols || row >= rect.rows) return 0;
    return values[row * rect.cols + col];
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (std::int64_t row = rect.row0; row < rect.row0 + rect.rows; ++row) {
      for (std::int64_t col = rect.col0; col < rect.col0 + rect.cols; ++col) {
        visit(col, row, At(col, row));
      }
    }
  }

  std::int64_t Volume() const {
    std::int64_t sum = 0;
    for (const std::uint32_t value : values) sum += value;
    return sum;
  }
};

inline Weights Dab(const PreparedBrush& brush, WorldPoint centre, PostRect rect) {
  Weights weights{rect, std::vector<std::uint32_t>(rect.Area(), 0xdeadbeef)};
  REQUIRE(brush.Dab(centre, rect, weights.values));
  return weights;
}

/// From 1 to `most`, as likely to have few digits as many.
inline std::int64_t AnyMagnitude(Random& random, std::int64_t most) {
  const int bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(most)));
  const std::int64_t top = std::int64_t{1} << random.Between(0, bits);
  return random.Between<std::int64_t>(1, std::min(top, most));
}

struct Studio {
  BrushMaskRegistry masks;

  std::uint64_t Add(int side, const std::vector<std::uint16_t>& samples) {
    return Must(masks.Add(Must(BrushMask::FromSamples16(side, samples))))->Hash();
  }

  /// As steep as a mask can be: mostly black next to white, with any gray between.
  std::uint64_t AddNoise(int side, std::uint64_t seed = 1) {
    Random random(seed);
    auto samples = random.Samples<std::uint16_t>(static_cast<std::size_t>(side) * side);
    for (std::uint16_t& sample : samples) {
      if (sample % 4 != 0) sample = sample < 32768 ? 0 : 65535;
    }
    return Add(side, samples);
  }

  PreparedBrush Prepare(const Brush& brush, std::int64_t cell) const {
    return Must(PreparedBrush::Make(brush, cell, masks));
  }

  Weights Dab(const Brush& brush, std::int64_t cell, WorldPoint centre = {}) const {
    const PreparedBrush prepared = Prepare(brush, cell);
    return test::Dab(prepared, centre, prepared.Bounds(centre));
  }
};

/// A dab from anywhere within the limits, and a small window on it.
struct Scene {
  Brush brush;
  std::int64_t cell = 0;
  WorldPoint centre;
  PostRect window;
};

inline Scene AnyScene(Random& random, std::uint64_t mask_hash, int least_cells = 0) {
  Scene scene;
  Brush& brush = scene.brush;
  const std::int64_t cells = std::max<std::int64_t>(least_cells, AnyMagnitude(random, 8192));
  scene.cell = AnyMagnitude(random, kFar / cells);
  brush.MaskHash = mask_hash;
  brush.HalfSide_mm = cells * scene.cell - random.Between<std::int64_t>(0, scene.cell - 1);
  brush.MaskAngle = static_cast<std::uint32_t>(random.Next());
  if (random.Between(0, 5) == 0) brush.MaskAngle &= 7U << 29;
  brush.Flags = random.Between<std::uint32_t>(0, 1);
  brush.Falloff = static_cast<BrushFalloff>(random.Between(0, 2));
  const std::uint32_t nine_tenths = kBrushHardnessOne / 10 * 9;
  const std::uint32_t hardnesses[] = {
      0, nine_tenths, random.Between<std::uint32_t>(0, nine_tenths),
      static_cast<std::uint32_t>(AnyMagnitude(random, nine_tenths)),
      static_cast<std::uint32_t>(kBrushHardnessOne + 1 - AnyMagnitude(random, kBrushHardnessOne))};
  brush.Hardness = hardnesses[random.Between(0, 4)];

  // Some windows are on the centre, where the linear falloff has its tip.
  const std::int64_t spread = random.Between(0, 7) == 0 ? 0 : cells;
  const auto place = [&](std::int64_t& centre, std::int64_t& first, std::int64_t& count) {
    centre = random.Between(-kFar, kFar);
    count = random.Between(1, 90);
    first = centre / scene.cell - count / 2 + random.Between(-spread, spread);
  };
  place(scene.centre.x_mm, scene.window.col0, scene.window.cols);
  place(scene.centre.y_mm, scene.window.row0, scene.window.rows);
  return scene;
}

}  // namespace tsbm::test
