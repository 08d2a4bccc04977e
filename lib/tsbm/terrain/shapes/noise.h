// Fractal noise that is fixed to the world, and the warp that it gives an outline.
#pragma once

#include <array>

#include "tsbm/terrain/shapes/shape.h"

namespace tsbm::detail {

/// The weights of the four samples around a place under a cubic B-spline. `fraction` and the sum of
/// the weights are in Q19.
std::array<std::int64_t, 4> SplineWeights(std::int64_t fraction);

/// Each octave is a lattice of chance values under a cubic B-spline, which is smooth, and so nearly
/// round that the lattice does not show. It is also separable, which makes a tile cheap.
class Noise {
 public:
  /// The noise of the edit's brush, which has some.
  static Noise Of(const Edit& edit, std::int64_t cell_mm);
  /// `octaves` is the most; they stop at two cells. Each `stream` is independent of the others.
  Noise(const Edit& edit, int stream, std::int64_t size_mm, std::int64_t octaves,
        std::int64_t roughness, bool ridged, std::int64_t cell_mm);

  /// From 0 to 65536.
  std::int32_t At(WorldPoint place) const;
  /// The same for each post of a box that lies in one tile.
  void Fill(const Region& box, Scratch& scratch, std::int32_t* values) const;

 private:
  struct Octave {
    std::uint64_t key = 0;
    std::int64_t spacing = 0;
    WorldPoint offset;
    std::int64_t amplitude = 0;
  };

  void AddOctave(const Octave& octave, const Region& box, double* sums) const;

  std::array<Octave, 24> octaves_;
  std::size_t count_ = 0;
  bool ridged_;
  std::int64_t cell_;
};

class Warp {
 public:
  /// Of an edit whose brush has one.
  Warp(const Edit& edit, std::int64_t cell_mm);

  WorldPoint Move(WorldPoint place) const;
  /// A line must be cut in pieces this long to show all of the warp.
  std::int64_t PieceLength() const { return piece_; }

  static constexpr double kWorkOfAMove = 2048;

 private:
  std::int64_t most_;
  std::int64_t size_;
  std::int64_t piece_;
  Noise across_;
  Noise down_;
};

}  // namespace tsbm::detail
