#include "tsbm/terrain/sculpt/erosion_patch.h"

#include <algorithm>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/terrain/quantities.h"

namespace tsbm::detail::erosion {
namespace {

std::size_t Count(std::int64_t value) { return static_cast<std::size_t>(value); }

std::uint64_t Hash(std::uint64_t key, std::int64_t value) {
  return Scramble(key + static_cast<std::uint64_t>(value));
}

// A shift along each axis, with 64 to a coarse sample.
struct Warp {
  int x, y;
};

Warp WarpAt(std::uint64_t key, std::int64_t col, std::int64_t row) {
  const std::uint64_t bits = Hash(Hash(key + 2, row), col);
  return {(static_cast<int>(bits & 127) - 64) * P[14] / 16,
          (static_cast<int>(bits >> 7 & 127) - 64) * P[14] / 16};
}

}  // namespace

Status Patch::Read(const Level& level, const Region& samples, const Erosion::Reader& read) {
  level_ = level;
  samples_ = samples;
  sources_ = level.Sources(samples);
  frame_ = samples.Grown(level.steps + 1) & level.bounds.Grown(1);
  return ReadMeans(read);
}

// A sample is the mean of at most 4 x 4 of its posts, so a coarse level reads few of the rows.
Status Patch::ReadMeans(const Erosion::Reader& read) {
  const int tap_bits = std::min(level_.index, 2);
  const int gap_bits = level_.index - tap_bits;
  const Region& world = level_.posts;
  const auto post = [=](std::int64_t tap, std::int64_t low, std::int64_t end) {
    return std::clamp((tap << gap_bits) + (1 << gap_bits >> 1), low, end - 1);
  };
  const auto col_of = [&](std::int64_t tap) { return post(tap, world.col0, world.Right()); };
  const auto row_of = [&](std::int64_t tap) { return post(tap, world.row0, world.Bottom()); };
  const std::int64_t taps = 1 << tap_bits, capacity = std::ssize(posts_);

  for (std::int64_t row = sources_.row0; row < sources_.Bottom(); ++row) {
    std::fill_n(&ground_[At(sources_.col0, row)], sources_.cols, 0);
  }
  const std::int64_t width = std::min(capacity >> level_.index, sources_.cols);
  const std::int64_t height = gap_bits == 0 ? capacity / (width * taps) : 1;
  for (std::int64_t top = sources_.row0 * taps; top < sources_.Bottom() * taps; top += height) {
    const std::int64_t bottom = std::min(top + height, sources_.Bottom() * taps);
    for (std::int64_t left = sources_.col0; left < sources_.Right(); left += width) {
      const std::int64_t right = std::min(left + width, sources_.Right());
      const Region piece = Region::Between(col_of(left * taps), row_of(top),
                                           col_of(right * taps - 1) + 1, row_of(bottom - 1) + 1);
      if (Status status = read(piece, {posts_.data(), piece.Area()}); !status) return status;
      for (std::int64_t y = top; y < bottom; ++y) {
        const std::uint32_t* from = &posts_[Count((row_of(y) - piece.row0) * piece.cols)];
        std::uint32_t* to = &ground_[At(left, y >> tap_bits)];
        if (level_.index == 0) {
          std::copy_n(from, piece.cols, to);
          continue;
        }
        for (std::int64_t x = left * taps; x < right * taps; ++x) {
          to[(x >> tap_bits) - left] += from[col_of(x) - piece.col0] >> 2 * tap_bits;
        }
      }
    }
  }
  return {};
}

void Patch::Erode(const Blocks* coarser, Blocks& results) {
  if (coarser != nullptr) {
    CopyCoarser(*coarser);
    Inherit();
  } else {
    std::fill_n(inherited_.begin(), frame_.rows * kPitch, Sample{});
  }
  LayBedrock();
  Write(Simulate(), results);
}

// Beyond the edge of the world, the samples on the edge repeat.
void Patch::CopyCoarser(const Blocks& coarser) {
  const Region wanted = level_.CoarseSources(samples_);
  const Region known = wanted & Coarsened(level_.bounds, 1);
  const auto at = [&](std::int64_t col, std::int64_t row) {
    return coarse_.data() + (row - wanted.row0) * kCoarsePitch + (col - wanted.col0);
  };
  ForEachRun(coarser, known, [&](std::int64_t col, std::int64_t row, std::span<const Sample> run) {
    std::copy(run.begin(), run.end(), at(col, row));
  });
  for (std::int64_t row = wanted.row0; row < wanted.Bottom(); ++row) {
    const std::int64_t nearest = std::clamp(row, known.row0, known.Bottom() - 1);
    if (row != nearest) std::copy_n(at(known.col0, nearest), known.cols, at(known.col0, row));
    std::fill(at(wanted.col0, row), at(known.col0, row), *at(known.col0, row));
    std::fill(at(known.Right(), row), at(wanted.Right(), row), *at(known.Right() - 1, row));
  }
}

// Enlarges the coarser level's results. They are warped by smooth noise on the way, which keeps
// valleys from lining up with the grid.
void Patch::Inherit() {
  const Region coarse = level_.CoarseSources(samples_);
  const int kBits = P[15], kSide = 1 << kBits;
  const Region squares = Coarsened(sources_, kBits);
  for (std::int64_t y = squares.row0; y < squares.Bottom(); ++y) {
    Warp c = WarpAt(level_.key, squares.col0, y), d = WarpAt(level_.key, squares.col0, y + 1);
    for (std::int64_t x = squares.col0; x < squares.Right(); ++x) {
      const Warp a = std::exchange(c, WarpAt(level_.key, x + 1, y));
      const Warp b = std::exchange(d, WarpAt(level_.key, x + 1, y + 1));
      const Region part = Region{x * kSide, y * kSide, kSide, kSide} & sources_;
      for (std::int64_t row = part.row0; row < part.Bottom(); ++row) {
        const int j = static_cast<int>(row & (kSide - 1));
        const Warp left = {a.x * (kSide - j) + b.x * j, a.y * (kSide - j) + b.y * j};
        const Warp right = {c.x * (kSide - j) + d.x * j, c.y * (kSide - j) + d.y * j};
        for (std::int64_t col = part.col0; col < part.Right(); ++col) {
          const int i = static_cast<int>(col & (kSide - 1));
          const int u = static_cast<int>(col - 2 * coarse.col0) * 32 - 16 +
                        ((left.x * (kSide - i) + right.x * i) >> 2 * kBits);
          const int v = static_cast<int>(row - 2 * coarse.row0) * 32 - 16 +
                        ((left.y * (kSide - i) + right.y * i) >> 2 * kBits);
          const Sample* s = &coarse_[Count((v >> 6) * kCoarsePitch + (u >> 6))];
          const std::int64_t p = u & 63, q = v & 63;
          const auto mix = [&](auto field) {
            return ((s[0].*field * (64 - p) + s[1].*field * p) * (64 - q) +
                    (s[kCoarsePitch].*field * (64 - p) + s[kCoarsePitch + 1].*field * p) * q +
                    2048) >>
                   12;
          };
          inherited_[At(col, row)] = {static_cast<std::int32_t>(mix(&Sample::height)),
                                      static_cast<std::int16_t>(mix(&Sample::water)),
                                      static_cast<std::int16_t>(mix(&Sample::soil))};
        }
      }
    }
  }
}

void Patch::LayBedrock() {
  std::array<std::uint32_t, kPitch> column_keys{};
  for (std::int64_t i = 0; i < sources_.cols; ++i) {
    column_keys[Count(i)] = static_cast<std::uint32_t>(Hash(level_.key, sources_.col0 + i));
  }
  const std::size_t cols = Count(sources_.cols);
  const int shift = level_.unit_bits - 2;
  Vectorised([&] {
    for (std::int64_t row = sources_.row0; row < sources_.Bottom(); ++row) {
      const std::size_t first = At(sources_.col0, row);
      const auto row_key = static_cast<std::uint32_t>(Hash(~level_.key, row));
      for (std::size_t i = 0; i < cols; ++i) {
        const auto quarter = static_cast<std::int32_t>(ground_[first + i] >> 2);
        start_[first + i] =
            std::clamp<std::int32_t>(quarter + inherited_[first + i].height, 0, kPostMax / 4) >>
            shift;
        const std::uint32_t bits = (column_keys[i] ^ row_key) * 0x9e3779b1;
        rock_.noise[first + i] = static_cast<std::int16_t>((bits ^ bits >> 15) * 0x85ebca6b >> 16);
      }
    }
  });

  // The slope at the edge of the world goes on for one more sample, so that water can leave.
  const auto extend = [&](std::size_t to, std::int64_t inward, std::int64_t depth) {
    const std::int32_t* edge = &start_[to] + inward;
    start_[to] = *edge + std::clamp<std::int32_t>(*edge - edge[depth > 1 ? inward : 0], -kMostFall,
                                                  kMostFall);
  };
  for (std::int64_t row = sources_.row0; row < sources_.Bottom(); ++row) {
    if (frame_.col0 < sources_.col0) extend(At(frame_.col0, row), 1, sources_.cols);
    if (frame_.Right() > sources_.Right()) extend(At(sources_.Right(), row), -1, sources_.cols);
  }
  for (std::int64_t col = frame_.col0; col < frame_.Right(); ++col) {
    if (frame_.row0 < sources_.row0) extend(At(col, frame_.row0), kPitch, sources_.rows);
    if (frame_.Bottom() > sources_.Bottom())
      extend(At(col, sources_.Bottom()), -kPitch, sources_.rows);
  }

  Vectorised([&] {
    for (std::size_t n = 0; n < 4; ++n) {
      const std::size_t offset = Count(kNeighbours[2 * n]);
      const std::size_t end = Count(frame_.rows * kPitch) - offset;
      for (std::size_t at = 0; at < end; ++at) {
        rock_.fall[n][at] = static_cast<std::int16_t>(
            std::clamp<std::int32_t>(start_[at] - start_[at + offset], -kMostFall, kMostFall));
      }
    }
  });
}

// Each step leaves one ring fewer correct, so it works on one ring fewer.
const Surface& Patch::Simulate() {
  const auto area = [&](int steps_left) {
    const Region part = samples_.Grown(steps_left) & level_.bounds;
    return Region{part.col0 - frame_.col0, part.row0 - frame_.row0, part.cols, part.rows};
  };
  const std::int64_t used = frame_.rows * kPitch;
  for (Surface& surface : surfaces_) {
    std::fill_n(surface.change.begin(), used, 0);
    std::fill_n(surface.water.begin(), used, 0);
    std::fill_n(surface.load.begin(), used, 0);
    std::fill_n(surface.outlet.begin(), used, kNoOutlet);
  }
  Surface* before = &surfaces_[0];
  Surface* after = &surfaces_[1];
  for (std::int64_t row = sources_.row0; row < sources_.Bottom(); ++row) {
    for (std::size_t at = At(sources_.col0, row); at < At(sources_.Right(), row); ++at) {
      before->water[at] = static_cast<std::int16_t>(inherited_[at].water * P[16] / 8);
    }
  }
  Roughen(level_, rock_, area(level_.steps), *before);
  roughened_ = before->change;
  for (int step = 0; step < level_.steps; ++step) {
    Step(level_, step, rock_, area(level_.steps - 1 - step), *before, *after);
    std::swap(before, after);
  }
  return *before;
}

void Patch::Write(const Surface& surface, Blocks& results) const {
  ForEachRun(results, samples_, [&](std::int64_t col, std::int64_t row, std::span<Sample> run) {
    std::size_t at = At(col, row);
    for (Sample& sample : run) {
      const Sample& old = inherited_[at];
      const std::int64_t own =
          std::int64_t{surface.change[at] * level_.share} << (level_.unit_bits - 2) >> 8;
      const std::int64_t ground = ground_[at];
      const std::int64_t height =
          std::clamp<std::int64_t>(ground + 4 * (old.height + own), 0, kPostMax);
      sample.height = static_cast<std::int32_t>(level_.index == 0 ? height - 0x80000000LL
                                                                  : (height - ground) >> 2);
      sample.water = surface.water[at];
      sample.soil = static_cast<std::int16_t>(
          std::clamp(old.soil + (surface.change[at] - roughened_[at]), 0, 32767));
      ++at;
    }
  });
}

}  // namespace tsbm::detail::erosion
