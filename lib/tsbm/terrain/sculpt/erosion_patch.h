// One rectangle of one level, from the ground and the coarser level's results to its own.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <utility>

#include "tsbm/terrain/sculpt/erosion_flow.h"

namespace tsbm::detail::erosion {

struct Sample {
  /// On level 0, the eroded height less 2^31. On the others, a quarter of its change so far.
  std::int32_t height;
  std::int16_t water;
  std::int16_t soil;
};

/// Results are kept in square blocks, by their row and column.
inline constexpr int kBlockBits = 5;
inline constexpr int kBlockSide = 1 << kBlockBits;
using BlockKey = std::pair<std::int64_t, std::int64_t>;
using Blocks = std::map<BlockKey, std::array<Sample, kBlockSide * kBlockSide>>;

/// Calls `visit(col, row, samples)` for each run of `region` along a row within one block.
template <typename Map, typename Visit>
void ForEachRun(Map& blocks, const Region& region, Visit visit) {
  const Region keys = Coarsened(region, kBlockBits);
  for (std::int64_t y = keys.row0; y < keys.Bottom(); ++y) {
    for (std::int64_t x = keys.col0; x < keys.Right(); ++x) {
      const auto block = blocks.find({y, x});
      assert(block != blocks.end());
      const Region whole = {x * kBlockSide, y * kBlockSide, kBlockSide, kBlockSide};
      const Region part = whole & region;
      for (std::int64_t row = part.row0; row < part.Bottom(); ++row) {
        const std::int64_t first = (row - whole.row0) * kBlockSide + part.col0 - whole.col0;
        visit(part.col0, row,
              std::span(block->second.data() + first, static_cast<std::size_t>(part.cols)));
      }
    }
  }
}

/// The memory of one job, which is used again for the next.
class Patch {
 public:
  /// Starts on `samples`, at most kPatchSide a side, by reading the ground that they need.
  Status Read(const Level& level, const Region& samples, const Erosion::Reader& read);

  /// Writes the samples into their blocks of `results`. `coarser` is null on the coarsest level.
  void Erode(const Blocks* coarser, Blocks& results);

 private:
  static constexpr int kCoarsePitch = kPatchRows / 2 + 2 * kWarpReach + 1;

  Status ReadMeans(const Erosion::Reader& read);
  void CopyCoarser(const Blocks& coarser);
  void Inherit();
  void LayBedrock();
  const Surface& Simulate();
  void Write(const Surface& surface, Blocks& results) const;

  std::size_t At(std::int64_t col, std::int64_t row) const {
    return static_cast<std::size_t>((row - frame_.row0) * kPitch + col - frame_.col0);
  }

  Level level_;
  Region samples_;
  Region sources_;
  Region frame_;  // What the planes cover. It may take in one ring outside the world.

  std::array<std::uint32_t, 1 << 16> posts_;
  std::array<Sample, kCoarsePitch * kCoarsePitch> coarse_;
  Plane<std::uint32_t> ground_;
  Plane<Sample> inherited_;
  Plane<std::int32_t> start_;  // The ground with the inherited change, in the level's units.
  Plane<std::int16_t> roughened_;
  Bedrock rock_;
  std::array<Surface, 2> surfaces_;
};

}  // namespace tsbm::detail::erosion
