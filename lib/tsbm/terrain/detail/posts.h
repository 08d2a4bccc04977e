// The work that an edit does at each post of a tile: its mode, its filters, and a path's sweep.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tsbm/terrain/detail/course.h"

namespace tsbm::detail {

/// Weights, amounts and filters for a part of a tile are rows this far apart.
inline constexpr int kRow = kWorldTileSide;

/// A brush's mode, as the arithmetic wants it.
struct Rule {
  Rule() = default;
  Rule(const EditBrush& brush, const WorldSpec& spec);

  EditMode mode = EditMode::kRaise;
  bool is_signed = false;  ///< Whether weights may be negative.
  std::int64_t step = 0;   ///< A terrace's, its riser's, and where 0 units lies on it, in Q32.
  std::int64_t riser = 0;
  std::int64_t phase = 0;
};

struct Patch {
  std::uint32_t* posts = nullptr;
  const std::uint32_t* before = nullptr;  ///< Only where dabs do not pile up.
  std::size_t pitch = 0;
  const std::int32_t* weights = nullptr;
  std::int64_t amount = 0;
  const std::int64_t* amounts = nullptr;  ///< In its place, if each post has its own.
  const std::uint32_t* means = nullptr;
  std::size_t means_pitch = 0;
};

struct Saturation {
  std::int64_t low = 0;
  std::int64_t high = 0;
};

/// Applies the weights within `part`, which is counted from the patch's first post.
Saturation Blend(const Rule& rule, const Patch& patch, const Box& part);

/// Posts from several tiles. Past the edge of the world lie the edge's.
class View {
 public:
  /// Fetches the tiles under `box`, and keeps their addresses at the end of `pool`.
  static Result<View> Of(Canvas& canvas, int layer, bool before, const Box& box, const Box& bounds,
                         std::vector<const std::uint32_t*>& pool);
  void CopyRow(std::int64_t y, std::int64_t x0, std::int64_t x1, std::uint32_t* row) const;

 private:
  Box box_;
  std::size_t pitch_ = 0;
  const std::vector<const std::uint32_t*>* pool_ = nullptr;
  std::size_t first_ = 0;
};

inline constexpr int kMostMeansAcross = 1024;
inline constexpr int kMostRadius = 256;

struct MeansScratch {
  static constexpr int kMost = kMostMeansAcross + 2 * kMostRadius;
  std::uint32_t entering[kMost];
  std::uint32_t leaving[kMost];
  std::uint64_t columns[kMost];
  std::uint64_t running[kMost + 1];
};

/// For each post of `box`, row after row, the mean of those within `radius` of it.
void FindMeans(const View& view, const Box& box, int radius, MeansScratch& scratch,
               std::uint32_t* means);

/// A brush's height and slope filters.
class Filters {
 public:
  Filters() = default;
  Filters(const EditBrush& brush, const WorldSpec& spec);

  bool Any() const { return height_.IsSet() || slope_.IsSet(); }
  /// How far around a box they read.
  int Margin() const { return slope_.IsSet() ? 1 : 0; }
  /// From 0 to 65536 for each post of `box`, which lies in one tile.
  void Find(const View& heights, const Box& box, std::int32_t* shares) const;

 private:
  std::int64_t SlopeShare(std::uint64_t rise_squared) const;

  EditFilter<Height> height_;
  EditFilter<Degrees> slope_;
  std::int64_t run_ = 0;  // A cell, in the units of a post.
  // Squared rises that are safely outside the feathers, and safely inside the filter.
  double outer_low_ = 0, inner_low_ = 0, inner_high_ = 0, outer_high_ = 0;
};

/// A path, ready to be asked about any post.
class Sweep {
 public:
  struct Scratch {
    std::int32_t nearest[kWorldTilePosts];  // r, in Q24.
    std::int32_t along[kWorldTilePosts];    // In Q30.
    std::uint32_t segment[kWorldTilePosts];
  };

  /// Makes a segment of each run. Their amounts are then to be set, where they matter.
  void Build(const Course& course, std::int64_t cell_mm);
  void SetAmounts(std::size_t run, std::int64_t start, std::int64_t end);
  /// For each post of `box`, which lies in one tile.
  void Weigh(const Box& box, Scratch& scratch, std::int32_t* weights, std::int64_t* amounts) const;

 private:
  struct Segment {
    Box box;
    WorldPoint from;
    WorldPoint to;
    std::int64_t ux = 0, uy = 0;  // Its direction, in Q30.
    std::int64_t length = 0;      // In millimetres, with 30 bits of fraction.
    std::int64_t half_side[2] = {};
    std::int64_t strength[2] = {};
    std::int64_t amount[2] = {};
    bool graded = false;  // The strength or the amount changes along it.
    // Whether a post behind its start, or beyond its end, may be nearer to it than to its
    // neighbour.
    bool cap[2] = {true, true};
    // On a curve, in Q16: half the sine of the turn at each end, and the half-side's growth.
    std::int64_t mitre[2] = {};
    std::int64_t flare = 0;
  };
  struct Foot;
  struct Claim {
    std::int64_t r = INT64_MAX;
    std::int64_t along = 0;
  };

  // Of the post that lies so far from the segment's start.
  static Claim ClaimOnLine(const Segment& s, const Segment& next, std::int64_t px, std::int64_t py,
                           std::int64_t to_beat);
  static Claim ClaimOnCurve(const Segment& s, const Segment& next, std::int64_t px,
                            std::int64_t py);

  void Offer(std::size_t index, const Box& box, Scratch& scratch) const;

  std::vector<Segment> segments_;
  std::vector<Box> groups_;  // Around each 32 segments.
  std::int64_t cell_ = 0;
  Brush shape_;
  bool curved_ = false;
};

}  // namespace tsbm::detail
