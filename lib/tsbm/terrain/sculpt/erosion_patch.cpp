#include "tsbm/terrain/sculpt/erosion_patch.h"

#include <algorithm>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/terrain/quantities.h"

namespace tsbm::detail::erosion {
namespace {

std::int32_t Quarter(std::uint32_t height) { return static_cast<std::int32_t>(height >> 2); }

std::int32_t FallBetween(std::int32_t from, std::int32_t to) {
  return std::clamp<std::int32_t>(from - to, -kMostFall, kMostFall);
}

}  // namespace

Patch::Patch()
    : posts_(kMostPostsRead),
      coarse_ground_(kCoarseArea),
      coarse_change_(kCoarseArea),
      coarse_cover_(kCoarseArea),
      ground_(kArea),
      inherited_(kArea),
      start_(kArea) {}

Status Patch::Read(const Level& level, const Region& samples, const Erosion::Reader& read) {
  level_ = level;
  samples_ = samples;
  sources_ = level.Sources(samples);
  frame_ = samples.Grown(level.steps + 1) & level.bounds.Grown(1);
  coarse_frame_ = level.CoarseSources(samples);

  const GroundReader reader = {level.posts, read, posts_};
  std::uint32_t* out = &ground_[At(sources_.col0, sources_.row0)];
  Status status = reader.Read(level.index, sources_, out, kPitch);
  if (!status || level.coarsest) return status;
  const Region known = coarse_frame_ & Coarsened(level.bounds, 1);
  out = &coarse_ground_[CoarseAt(known.col0, known.row0)];
  return reader.Read(level.index + 1, known, out, kCoarsePitch);
}

void Patch::Erode(const Blocks& coarser, Blocks& results) {
  for (Surface& surface : surfaces_) {
    for (auto* plane : {&surface.change, &surface.soil, &surface.water, &surface.load}) {
      std::fill_n(plane->begin(), frame_.rows * kPitch, std::int16_t{0});
    }
    Vectorised([&] { std::fill_n(surface.outlet.begin(), frame_.rows * kPitch, kNoOutlet); });
  }
  if (!level_.coarsest) {
    CopyCoarser(coarser);
    Enlarge();
    Vectorised([&] {
      for (std::int64_t row = sources_.row0; row < sources_.Bottom(); ++row) AddChange(row);
    });
  }
  LayBedrock();
  Write(Simulate(), results);
}

void Patch::CopyCoarser(const Blocks& coarser) {
  const Region known = coarse_frame_ & Coarsened(level_.bounds, 1);
  ForEachRun(coarser, known, [&](std::int64_t col, std::int64_t row, std::span<const Sample> run) {
    std::size_t at = CoarseAt(col, row);
    for (const Sample& sample : run) {
      coarse_change_[at] = Quarter(sample.height) - Quarter(coarse_ground_[at]);
      coarse_cover_[at++] =
          static_cast<std::uint64_t>(std::int64_t{sample.soil} << 32 | sample.water);
    }
  });
  // Beyond the edge of the world, the samples on the edge repeat.
  for (std::int64_t row = coarse_frame_.row0; row < coarse_frame_.Bottom(); ++row) {
    const std::int64_t y = std::clamp(row, known.row0, known.Bottom() - 1);
    for (std::int64_t col = coarse_frame_.col0; col < coarse_frame_.Right(); ++col) {
      if (row == y && col == known.col0) col = known.Right() - 1;
      const std::size_t nearest = CoarseAt(std::clamp(col, known.col0, known.Right() - 1), y);
      coarse_ground_[CoarseAt(col, row)] = coarse_ground_[nearest];
      coarse_change_[CoarseAt(col, row)] = coarse_change_[nearest];
      coarse_cover_[CoarseAt(col, row)] = coarse_cover_[nearest];
    }
  }
}

// The warp at sample (4x, 4y). It is weak on soil and at cliffs, where it would make lumps.
Patch::Warp Patch::WarpAt(std::int64_t x, std::int64_t y) const {
  int soil = 0;
  std::uint32_t low = 0xffffffff, high = 0;
  for (int k = 0; k < 4; ++k) {
    const std::size_t at = CoarseAt(2 * x - k % 2, 2 * y - k / 2);
    soil += static_cast<int>(coarse_cover_[at] >> 32);
    low = std::min(low, coarse_ground_[at]);
    high = std::max(high, coarse_ground_[at]);
  }
  const auto relief =
      static_cast<int>(std::min((high - low) >> level_.unit_bits, std::uint32_t{65536}));
  const int cliff = std::max(8 * relief / (level_.run + 1) - 16, 0);
  const int strength = 11 * std::max(16 - soil / 40 - cliff, 2);
  const auto bits = static_cast<int>(Hash(Hash(level_.key + 2, y), x) & 0x3fff);
  return {((bits & 127) - 64) * strength >> 8, ((bits >> 7) - 64) * strength >> 8};
}

// Enlarges the coarser level's change, water and soil. They are warped by smooth noise on the way,
// which keeps valleys from lining up with the grid.
void Patch::Enlarge() {
  const auto between = [](Warp a, Warp b, std::int64_t place) {
    const auto t = static_cast<int>(place & 3);
    return Warp{a.x * (4 - t) + b.x * t, a.y * (4 - t) + b.y * t};
  };
  const auto inherit = [&](std::int64_t col, std::int64_t row, Warp warp) {
    const std::int64_t u = (col - 2 * coarse_frame_.col0) * 32 - 16 + (warp.x >> 4);
    const std::int64_t v = (row - 2 * coarse_frame_.row0) * 32 - 16 + (warp.y >> 4);
    const std::size_t from = Index((v >> 6) * kCoarsePitch + (u >> 6)), at = At(col, row);
    const auto mix = [p = u & 63, q = v & 63](const auto* s) {
      const auto top = s[0] * (64 - p) + s[1] * p;
      return top * (64 - q) + (s[kCoarsePitch] * (64 - p) + s[kCoarsePitch + 1] * p) * q;
    };
    inherited_[at] = static_cast<std::int32_t>((mix(&coarse_change_[from]) + 2048) >> 12);
    const std::uint64_t cover = mix(&coarse_cover_[from]) + 0x80000000800;  // Rounds both halves.
    // The water is doubled because the first step, before it has an outlet, halves it.
    surfaces_[0].water[at] = static_cast<std::int16_t>(2 * (cover >> 12 & 0xffff));
    surfaces_[0].soil[at] = static_cast<std::int16_t>(cover >> 44);
  };

  const Region squares = Coarsened(sources_, 2);
  std::array<Warp, kPitch / 4> upper{}, lower{};
  for (std::int64_t y = squares.row0; y <= squares.Bottom(); ++y) {
    upper = lower;
    for (std::int64_t i = 0; i <= squares.cols; ++i) lower[Index(i)] = WarpAt(squares.col0 + i, y);
    for (std::size_t i = 0; i < Index(squares.cols); ++i) {
      const Region part =
          sources_ & Region{4 * (squares.col0 + static_cast<std::int64_t>(i)), 4 * (y - 1), 4, 4};
      for (std::int64_t row = part.row0; row < part.Bottom(); ++row) {
        const Warp left = between(upper[i], lower[i], row);
        const Warp right = between(upper[i + 1], lower[i + 1], row);
        for (std::int64_t col = part.col0; col < part.Right(); ++col) {
          inherit(col, row, between(left, right, col));
        }
      }
    }
  }
}

// Adds the inherited change to a row of the ground. Detail that the coarser level did not see is
// buried where that level left soil, and worn down where it cut. Otherwise a cliff would keep a
// raised lip and gain a moat.
void Patch::AddChange(std::int64_t row) {
  // What the four nearest coarse samples say of each column: their ground, enlarged, their deepest
  // cut, and their lowest and highest eroded heights. All are quarters.
  std::array<std::int32_t, std::size_t{2} * kCoarsePitch> smooth, deepest, lowest, highest;
  const std::size_t own_row = CoarseAt(coarse_frame_.col0, row >> 1);
  const std::size_t other_row = CoarseAt(coarse_frame_.col0, (row >> 1) + (row % 2 != 0 ? 1 : -1));
  const auto eroded = [&](std::size_t at) {
    return Quarter(coarse_ground_[at]) + coarse_change_[at];
  };
  const auto blended = [&](std::size_t i) {
    return 3 * (coarse_ground_[own_row + i] >> 4) + (coarse_ground_[other_row + i] >> 4);
  };
  for (std::size_t i = 0; i + 1 < Index(coarse_frame_.cols); ++i) {
    const auto least = [=](auto of) {
      return std::min(std::min(of(own_row + i), of(own_row + i + 1)),
                      std::min(of(other_row + i), of(other_row + i + 1)));
    };
    const std::size_t k = 2 * i + 1;
    smooth[k] = Quarter(3 * blended(i) + blended(i + 1));
    smooth[k + 1] = Quarter(blended(i) + 3 * blended(i + 1));
    deepest[k] = deepest[k + 1] = least([&](std::size_t at) { return coarse_change_[at]; });
    lowest[k] = lowest[k + 1] = least(eroded);
    highest[k] = highest[k + 1] = -least([&](std::size_t at) { return -eroded(at); });
  }
  const std::size_t first = At(sources_.col0, row), count = Index(sources_.cols);
  const std::size_t skipped = Index(sources_.col0 - 2 * coarse_frame_.col0);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t k = skipped + i;
    const std::int32_t own = Quarter(ground_[first + i]), change = inherited_[first + i];
    std::int32_t total = change + (smooth[k] - own);
    total = std::max(total, std::min(std::min(change, deepest[k]), 0));
    total = std::min(total, std::max(change, 2 * change));
    total = std::max(total, std::min(lowest[k] - own, 0));
    total = std::min(total, std::max(highest[k] - own, 0));
    ground_[first + i] += 4 * static_cast<std::uint32_t>(total);
  }
}

void Patch::LayBedrock() {
  const std::size_t cols = Index(sources_.cols);
  std::array<std::uint32_t, kPitch> column_keys{};
  for (std::int64_t i = 0; i < sources_.cols; ++i) {
    column_keys[Index(i)] = static_cast<std::uint32_t>(Hash(level_.key, sources_.col0 + i));
  }
  Vectorised([&, unit_bits = level_.unit_bits] {
    for (std::int64_t row = sources_.row0; row < sources_.Bottom(); ++row) {
      const std::size_t first = At(sources_.col0, row);
      const auto row_key = static_cast<std::uint32_t>(Hash(~level_.key, row));
      for (std::size_t i = 0; i < cols; ++i) {
        start_[first + i] = static_cast<std::int32_t>(ground_[first + i] >> unit_bits);
        const std::uint32_t bits = (column_keys[i] ^ row_key) * 0x9e3779b1;
        rock_.noise[first + i] = static_cast<std::int16_t>((bits ^ bits >> 15) * 0x85ebca6b >> 16);
      }
    }
  });

  // The slope at the edge of the world goes on for one more sample, so that water can leave.
  const auto extend = [&](std::size_t to, std::int64_t inward, std::int64_t depth) {
    const std::int32_t* edge = &start_[to] + inward;
    start_[to] = *edge + (depth > 1 ? FallBetween(*edge, edge[inward]) : 0);
  };
  for (std::int64_t row = sources_.row0; row < sources_.Bottom(); ++row) {
    if (frame_.col0 < sources_.col0) extend(At(frame_.col0, row), 1, sources_.cols);
    if (frame_.Right() > sources_.Right()) extend(At(sources_.Right(), row), -1, sources_.cols);
  }
  for (std::int64_t col = frame_.col0; col < frame_.Right(); ++col) {
    const std::int64_t bottom = sources_.Bottom();
    if (frame_.row0 < sources_.row0) extend(At(col, frame_.row0), kPitch, sources_.rows);
    if (frame_.Bottom() > bottom) extend(At(col, bottom), -kPitch, sources_.rows);
  }

  Vectorised([&] {
    for (std::size_t n = 0; n < 4; ++n) {
      const std::size_t offset = Index(kNeighbours[2 * n]), end = Index(frame_.rows * kPitch);
      for (std::size_t at = 0; at < end - offset; ++at) {
        rock_.fall[n][at] = static_cast<std::int16_t>(FallBetween(start_[at], start_[at + offset]));
      }
    }
  });
}

// The edge of the world is never lowered, or water could dig below every plain. This also clears
// what vectors wrote beyond its right edge.
void Patch::HoldEdges(Surface& surface) const {
  const auto each = [&](const Region& strip, auto visit) {
    const Region part = strip & frame_;
    for (std::int64_t row = part.row0; row < part.Bottom(); ++row) {
      for (std::int64_t col = part.col0; col < part.Right(); ++col) visit(At(col, row));
    }
  };
  const auto hold = [&](std::size_t at) {
    surface.change[at] = std::max<std::int16_t>(surface.change[at], 0);
  };
  const Region& world = level_.bounds;
  each({world.col0, world.row0, world.cols, 1}, hold);
  each({world.col0, world.Bottom() - 1, world.cols, 1}, hold);
  each({world.col0, world.row0, 1, world.rows}, hold);
  each({world.Right() - 1, world.row0, 1, world.rows}, hold);
  each({world.Right(), world.row0, 1, world.rows},
       [&](std::size_t at) { surface.change[at] = surface.water[at] = surface.load[at] = 0; });
}

// Each step leaves one ring fewer correct, so it works on one ring fewer.
const Surface& Patch::Simulate() {
  const auto area = [&](int steps_left) {
    const Region part = samples_.Grown(steps_left) & level_.bounds;
    return Region{part.col0 - frame_.col0, part.row0 - frame_.row0, part.cols, part.rows};
  };
  Surface* before = &surfaces_[0];
  Surface* after = &surfaces_[1];
  Roughen(level_, area(level_.steps), rock_, *before);
  HoldEdges(*before);
  for (int step = 0; step < level_.steps; ++step) {
    Step(level_, step, area(level_.steps - 1 - step), rock_, *before, *after);
    HoldEdges(*after);
    std::swap(before, after);
  }
  return *before;
}

void Patch::Write(const Surface& surface, Blocks& results) const {
  const std::int64_t scale = std::int64_t{level_.share} << level_.unit_bits;
  ForEachRun(results, samples_, [&](std::int64_t col, std::int64_t row, std::span<Sample> run) {
    std::size_t at = At(col, row);
    for (Sample& sample : run) {
      const std::int64_t height = ground_[at] + (surface.change[at] * scale >> 8);
      sample = {static_cast<std::uint32_t>(std::clamp<std::int64_t>(height, 0, kPostMax)),
                surface.water[at], surface.soil[at]};
      ++at;
    }
  });
}

}  // namespace tsbm::detail::erosion
