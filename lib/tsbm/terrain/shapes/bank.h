// Banks: the ground beside a bed is cut or filled only as far as it must be to lie within a slope.
#pragma once

#include <vector>

#include "tsbm/terrain/shapes/box_tree.h"
#include "tsbm/terrain/shapes/survey.h"

namespace tsbm::detail {

/// Distances here are in quarters of a millimetre, and slopes in a post's units a metre.
class BankSlope {
 public:
  BankSlope(const EditBrush& brush, const WorldSpec& spec);

  std::int64_t Usual() const { return usual_; }
  std::int64_t Steepest() const { return steepest_; }
  std::int64_t Reach() const { return reach_; }
  static std::int64_t RiseOver(std::int64_t distance, std::int64_t slope) {
    return RoundRatio(distance, slope, 4000);
  }
  /// From 65536 down to 0, over the last quarter of the reach.
  std::int64_t EaseAt(std::int64_t beyond_bed) const;

 private:
  std::int64_t usual_;
  std::int64_t steepest_;
  std::int64_t reach_;
};

/// The bed and the banks of a path. Each piece of the bed sets a ceiling and a floor for the
/// ground, which part at the slope beyond its edge, and cross over it. Where the lowest ceiling is
/// under the highest floor, the ground lies midway. That is the bed's own level, and it leaves no
/// step.
class Bank {
 public:
  Bank(std::span<const Station> stations, const EditBrush& brush, const WorldSpec& spec);

  /// Around the posts that a piece may change.
  Region BoxOf(std::size_t piece) const;
  /// Where two legs are too close for the slope, both get steeper banks, so that each keeps its
  /// level.
  void Steepen(std::size_t piece);
  void Weigh(const SweepPiece& sweep) const;

 private:
  struct Piece {
    Station from;
    Station to;
    WorldPoint direction;  // In Q30, as is the length.
    std::int64_t length = 0;
    std::int64_t slope = 0;
  };
  struct Foot {
    std::int64_t level;
    std::int64_t half_side;
    std::int64_t distance;
  };

  static Foot FootOf(const Piece& piece, WorldPoint at);
  std::int64_t RiseAt(const Piece& piece, std::int64_t beyond_bed) const;
  void WeighBlock(const SweepPiece& sweep, const Region& block) const;

  BankSlope slope_;
  std::int64_t cell_;
  std::int32_t strength_;
  std::vector<Piece> pieces_;
  BoxTree tree_;
};

}  // namespace tsbm::detail
