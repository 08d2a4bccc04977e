// One rectangle of one level, from the ground and the coarser level's results to its own.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "tsbm/terrain/sculpt/erosion_flow.h"
#include "tsbm/terrain/sculpt/erosion_ground.h"

namespace tsbm::detail::erosion {

/// What a level hands on.
struct Sample {
  std::uint32_t height;
  std::int16_t water;
  std::int16_t soil;
};

/// Results are kept in square blocks, by their row and column.
inline constexpr int kBlockBits = 5;
inline constexpr int kBlockSide = 1 << kBlockBits;
using BlockKey = std::pair<std::int64_t, std::int64_t>;
using Blocks = std::map<BlockKey, std::array<Sample, std::size_t{kBlockSide} * kBlockSide>>;

/// Calls `visit(key)` for each block that meets `region`.
template <typename Visit>
void ForEachBlock(const Region& region, Visit visit) {
  const Region keys = Coarsened(region, kBlockBits);
  for (std::int64_t row = keys.row0; row < keys.Bottom(); ++row) {
    for (std::int64_t col = keys.col0; col < keys.Right(); ++col) visit(BlockKey{row, col});
  }
}

/// Calls `visit(col, row, samples)` for each run of `region` along a row of one block.
template <typename Map, typename Visit>
void ForEachRun(Map& blocks, const Region& region, Visit visit) {
  ForEachBlock(region, [&](BlockKey key) {
    const auto block = blocks.find(key);
    assert(block != blocks.end());
    const Region whole = {key.second * kBlockSide, key.first * kBlockSide, kBlockSide, kBlockSide};
    const Region part = whole & region;
    for (std::int64_t row = part.row0; row < part.Bottom(); ++row) {
      auto* first = &block->second[Index((row - whole.row0) * kBlockSide + part.col0 - whole.col0)];
      visit(part.col0, row, std::span(first, Index(part.cols)));
    }
  });
}

/// The memory of one job, which is used again for the next.
class Patch {
 public:
  /// About what one takes, from above.
  static constexpr double kBytes = 3.7e6;

  Patch();

  /// Starts on `samples`, at most kPatchSide a side, by reading the ground that they need.
  Status Read(const Level& level, const Region& samples, const Erosion::Reader& read);

  /// Writes the samples into their blocks of `results`. The coarsest level ignores `coarser`.
  void Erode(const Blocks& coarser, Blocks& results);

 private:
  static constexpr int kCoarsePitch = kPatchRows / 2 + 2 * kWarpReach + 1;
  static constexpr std::size_t kCoarseArea = std::size_t{kCoarsePitch} * kCoarsePitch;
  static constexpr std::size_t kArea = std::size_t{kPitch} * kPatchRows;

  // A shift along each axis, with 64 to a coarse sample.
  struct Warp {
    int x, y;
  };

  void CopyCoarser(const Blocks& coarser);
  Warp WarpAt(std::int64_t x, std::int64_t y) const;
  void Enlarge();
  void AddChange(std::int64_t row);
  void LayBedrock();
  void HoldEdges(Surface& surface) const;
  const Surface& Simulate();
  void Write(const Surface& surface, Blocks& results) const;

  std::size_t At(std::int64_t col, std::int64_t row) const {
    return Index((row - frame_.row0) * kPitch + col - frame_.col0);
  }
  std::size_t CoarseAt(std::int64_t col, std::int64_t row) const {
    return Index((row - coarse_frame_.row0) * kCoarsePitch + col - coarse_frame_.col0);
  }

  Level level_{};
  Region samples_;
  Region sources_;
  Region frame_;  // What the planes cover: the sources, and one ring where the world ends.
  Region coarse_frame_;

  // These are allocated apart because g++ 12 can miscompile a loop over member arrays whose
  // elements differ in size: it derives one address from another, and then drops the stores.
  std::vector<std::uint32_t> posts_, coarse_ground_;
  std::vector<std::int32_t> coarse_change_;  // A quarter of it, so that it fits.
  std::vector<std::uint64_t> coarse_cover_;  // Water, and soil in the upper half.
  std::vector<std::uint32_t> ground_;        // As it was read, and then with the inherited change.
  std::vector<std::int32_t> inherited_;      // The coarse change, enlarged.
  std::vector<std::int32_t> start_;          // The ground in the level's units.
  Bedrock rock_{};
  std::array<Surface, 2> surfaces_{};
};

}  // namespace tsbm::detail::erosion
