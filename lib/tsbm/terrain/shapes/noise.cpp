// The doubles here hold whole numbers under 2^53, so their arithmetic is exact, and is vectorised.
#include "tsbm/terrain/shapes/noise.h"

#include <algorithm>
#include <cmath>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/terrain/shapes/dab.h"

namespace tsbm::detail {
namespace {

constexpr std::int64_t kSplineOne = 1 << 19;
constexpr std::int64_t kNoiseAmplitude = 1 << 12;

std::int64_t LatticeValue(std::uint64_t row_key, std::int64_t col, std::int64_t amplitude) {
  return (static_cast<std::int64_t>(Mix(row_key + col)) >> 48) * amplitude >> 15;
}

// From the sum of the octaves, where 2^50 is one.
std::int32_t Shaped(double sum, bool ridged) {
  const double x = std::min(std::max(static_cast<std::int32_t>(sum * 0x1p-34), -65536), 65536);
  if (ridged) return static_cast<std::int32_t>((65536 - x) * (65536 - x) * (65536 - x) * 0x1p-32);
  return static_cast<std::int32_t>((x * (3 * 0x1p32 - x * x) + 0x1p49) * 0x1p-34);
}

// Where the posts of one side of a box fall on a lattice.
struct LatticeAxis {
  LatticeAxis(std::int64_t first, std::int64_t count, std::int64_t cell, std::int64_t offset,
              std::int64_t spacing) {
    // Counted from the tile's edge, so that a place which wraps round does so alike in any window.
    const std::int64_t skipped = first & (kWorldTileSide - 1);
    const auto edge =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(first - skipped) * cell << 1) >> 1;
    const std::int64_t place = edge + skipped * cell + offset;
    origin = FloorDivide(place, spacing);
    std::int64_t rest = place - origin * spacing;
    for (int i = 0, at = 0; i < count; ++i, rest += cell) {
      if (rest >= spacing) {
        rest -= spacing;
        ++at;
      }
      index[i] = at;
      const auto each = SplineWeights(RoundRatio(rest, kSplineOne, spacing));
      for (int tap = 0; tap < 4; ++tap) weights[tap][i] = Real(each[tap]);
    }
  }

  std::int64_t origin;
  int index[kRow];
  double weights[4][kRow];
};

}  // namespace

std::array<std::int64_t, 4> SplineWeights(std::int64_t fraction) {
  const std::int64_t t = fraction;
  const std::int64_t u = kSplineOne - t;
  const auto sixth = [](std::int64_t cubed) { return (cubed >> 38) / 6; };
  const std::int64_t first = sixth(u * u * u);
  const std::int64_t second = sixth(3 * t * t * (t - 2 * kSplineOne) + (std::int64_t{4} << 57));
  const std::int64_t last = sixth(t * t * t);
  return {first, second, kSplineOne - first - second - last, last};
}

Noise Noise::Of(const Edit& edit, std::int64_t cell_mm) {
  const EditBrush& brush = edit.brush;
  return {edit,
          0,
          brush.noise_mm,
          brush.octaves != 0 ? brush.octaves : 24,
          brush.roughness,
          brush.ridged,
          cell_mm};
}

Noise::Noise(const Edit& edit, int stream, std::int64_t size_mm, std::int64_t octaves,
             std::int64_t roughness, bool ridged, std::int64_t cell_mm)
    : ridged_(ridged), cell_(cell_mm) {
  std::int64_t sum = 0;
  std::int64_t squares = 0;
  const std::uint64_t key = Mix(Mix(edit.seed.value_or(edit.brush.seed)) + stream);
  for (std::int64_t k = 0, height = kShareOne;
       k < octaves && (k == 0 || size_mm >> k >= 2 * cell_mm); ++k) {
    const std::int64_t spacing = std::max(size_mm >> (k + 1), cell_mm);
    const std::uint64_t own = Mix(key + k);
    const auto below_spacing = [&](std::uint64_t z) {
      return static_cast<std::int64_t>(Multiply(spacing, Mix(z)).high);
    };
    octaves_[count_++] = {own, spacing, {below_spacing(~own), below_spacing(~own + 1)}, height};
    sum += height;
    squares += height * height;
    height = TimesShare(height, roughness);
  }
  for (Octave& octave : octaves_)
    octave.amplitude = octave.amplitude * kNoiseAmplitude / (ridged ? sum : FloorRoot(squares));
  while (octaves_[count_ - 1].amplitude == 0) --count_;
}

std::int32_t Noise::At(WorldPoint place) const {
  std::int64_t sum = 0;
  for (const Octave& octave : std::span(octaves_).first(count_)) {
    const auto [x, y] = place + octave.offset;
    const std::int64_t col = FloorDivide(x, octave.spacing);
    const std::int64_t row = FloorDivide(y, octave.spacing);
    const auto across =
        SplineWeights(RoundRatio(x - col * octave.spacing, kSplineOne, octave.spacing));
    const auto down =
        SplineWeights(RoundRatio(y - row * octave.spacing, kSplineOne, octave.spacing));
    std::int64_t value = 0;
    for (int j = 0; j < 4; ++j) {
      const std::uint64_t row_key = Mix(octave.key + row + j);
      for (int i = 0; i < 4; ++i)
        value += down[j] * across[i] * LatticeValue(row_key, col + i, octave.amplitude);
    }
    sum += ridged_ ? std::abs(value) : value;
  }
  return Shaped(Real(sum), ridged_);
}

// Each row of the lattice is blended along once, and the last four are blended down for each post.
void Noise::AddOctave(const Octave& octave, const Region& box, double* sums) const {
  const LatticeAxis across(box.col0, box.cols, cell_, octave.offset.x_mm, octave.spacing);
  const LatticeAxis down(box.row0, box.rows, cell_, octave.offset.y_mm, octave.spacing);
  const auto cols = static_cast<int>(box.cols);
  Vectorised([&, cols, ridged = ridged_] {
    double lattice[kRow + 4];
    double blended[4][kRow];
    for (int row = 0, known = 0; row < box.rows; ++row) {
      const int top = down.index[row];
      for (; known < top + 4; ++known) {
        const std::uint64_t row_key = Mix(octave.key + down.origin + known);
        for (int i = 0; i < across.index[cols - 1] + 4; ++i) {
          lattice[i] = Real(LatticeValue(row_key, across.origin + i, octave.amplitude));
        }
        for (int col = 0; col < cols; ++col) {
          const double* near = lattice + across.index[col];
          blended[known & 3][col] =
              near[0] * across.weights[0][col] + near[1] * across.weights[1][col] +
              near[2] * across.weights[2][col] + near[3] * across.weights[3][col];
        }
      }
      double weight[4];
      for (int tap = 0; tap < 4; ++tap) weight[(top + tap) & 3] = down.weights[tap][row];
      const auto value = [&](int col) {
        return blended[0][col] * weight[0] + blended[1][col] * weight[1] +
               blended[2][col] * weight[2] + blended[3][col] * weight[3];
      };
      double* sum = sums + row * kRow;
      for (int col = 0; ridged && col < cols; ++col) sum[col] += std::abs(value(col));
      for (int col = 0; !ridged && col < cols; ++col) sum[col] += value(col);
    }
  });
}

void Noise::Fill(const Region& box, Scratch& scratch, std::int32_t* values) const {
  double* sums = scratch.As<std::array<double, kWorldTilePosts>>().data();
  const std::int64_t count = box.rows * kRow;
  std::fill_n(sums, count, 0);
  for (const Octave& octave : std::span(octaves_).first(count_)) AddOctave(octave, box, sums);
  Vectorised([=, ridged = ridged_] {
    for (std::int64_t at = 0; ridged && at < count; ++at) values[at] = Shaped(sums[at], true);
    for (std::int64_t at = 0; !ridged && at < count; ++at) values[at] = Shaped(sums[at], false);
  });
}

Warp::Warp(const Edit& edit, std::int64_t cell_mm)
    : most_(edit.brush.warp_mm),
      size_(edit.brush.warp_size_mm != 0 ? edit.brush.warp_size_mm : 4 * most_),
      piece_(std::max(size_ >> 8, 2 * cell_mm)),
      across_(edit, 1, size_, 7, kShareOne / 2, false, 2 * cell_mm),
      down_(edit, 2, size_, 7, kShareOne / 2, false, 2 * cell_mm) {}

WorldPoint Warp::Move(WorldPoint place) const {
  const WorldPoint way{across_.At(place) - 32768, down_.At(place) - 32768};
  const std::int64_t length = FloorRoot(way.x_mm * way.x_mm + way.y_mm * way.y_mm) + 1;
  return place + Scaled(way, most_, std::max<std::int64_t>(length, 32768));
}

}  // namespace tsbm::detail
