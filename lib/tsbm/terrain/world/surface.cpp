// The surface of two triangles a cell: its height, its normal, and where a ray meets it.
#include <algorithm>
#include <cmath>

#include "tsbm/terrain/world/editor.h"

namespace tsbm {
namespace detail {
namespace {

// One cell's posts, and a place in it from 0 to 1 each way.
struct Facet {
  Facet(const std::uint32_t* posts, std::size_t pitch, double u, double v) {
    const double first = posts[0];
    const double corner = u >= v ? posts[1] : posts[pitch];
    const double last = posts[pitch + 1];
    right = u >= v ? corner - first : last - corner;
    down = u >= v ? last - corner : corner - first;
    height = first + u * right + v * down;
  }

  double right;  // The rise across the cell.
  double down;
  double height;
};

// Gives the posts of a square of cells, in place if they lie in one tile.
struct Square {
  static constexpr int kMostPosts = 5;

  static bool IsInOneTile(const Region& bounds, std::int64_t col, std::int64_t row, int side) {
    return (((col ^ (col + side)) | (row ^ (row + side))) >> kTileBits) == 0 &&
           bounds.Contains({col, row, side + 1, side + 1});
  }

  Status Read(Tiles& tiles, const Region& bounds, std::int64_t col, std::int64_t row, int side) {
    if (!IsInOneTile(bounds, col, row, side))
      return tiles.Copy(0, {col, row, side + 1, side + 1}, copy, pitch = kMostPosts);
    tiles.Release();
    const auto tile = tiles.Read({0, row >> kTileBits, col >> kTileBits}, false);
    if (!tile) return tile.error();
    posts = *tile + OffsetInTile(col, row, pitch = kWorldTileSide);
    return {};
  }

  std::uint32_t copy[kMostPosts * kMostPosts];
  const std::uint32_t* posts = copy;
  std::size_t pitch = 0;
};

double MetresAPost(const WorldSpec& spec) {
  return (spec.HasHeights() ? Real(spec.high_mm - spec.low_mm) : 1000) * (0.001 / kPostMax);
}

Result<Facet> FacetAt(Editor& editor, double x, double y) {
  if (std::isnan(x) || std::isnan(y))
    return Error{ErrorCode::kNotFinite, "the place is not a number"};
  const Region& bounds = editor.spec.bounds;
  const Region& cells = editor.pyramid.cells;
  const double cell = Real(editor.spec.cell_mm) / 1000;
  const double across = std::clamp(x / cell - Real(bounds.col0), 0.0, Real(bounds.cols - 1));
  const double along = std::clamp(y / cell - Real(bounds.row0), 0.0, Real(bounds.rows - 1));
  const std::int64_t col = std::min(static_cast<std::int64_t>(across), cells.cols - 1);
  const std::int64_t row = std::min(static_cast<std::int64_t>(along), cells.rows - 1);
  Square square;
  const Status read = square.Read(editor.tiles, bounds, bounds.col0 + col, bounds.row0 + row, 1);
  if (!read) return read.error();
  return Facet(square.posts, square.pitch, across - Real(col), along - Real(row));
}

// Follows a ray down the pyramid, in cells from the world's first post and in exact heights. It
// looks for where the ray changes sides, so no rounding can let it slip between two triangles.
class RayWalk {
 public:
  using Triple = std::array<double, 3>;

  RayWalk(Editor& editor, const Triple& origin, const Triple& step)
      : pyramid_(editor.pyramid), bounds_(editor.spec.bounds), origin_(origin), step_(step) {
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(step_[axis]) < 1e-200) step_[axis] = 0;
      per_step_[axis] = step_[axis] == 0 ? 0 : 1 / step_[axis];
      never_[axis] = step_[axis] == 0 ? HUGE_VAL : 0;
      ahead_[axis] = step_[axis] > 0 ? 1 : 0;
    }
  }

  // Gives how many steps it is to the first meeting.
  Result<std::optional<double>> Run(double most) {
    const Triple least{0, 0, -1};
    const Triple greatest{Real(bounds_.cols - 1), Real(bounds_.rows - 1), kPostMax + 1.0};
    const double slack = 0x1p-50 * Real(std::abs(bounds_.col0) + std::abs(bounds_.row0) +
                                        bounds_.cols + bounds_.rows);
    double from = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (step_[axis] == 0) {
        // Dividing by the cell may have rounded a ray along the edge to just beyond it.
        if (origin_[axis] < least[axis] - slack || origin_[axis] > greatest[axis] + slack)
          most = -1;
        continue;
      }
      const double one = (least[axis] - origin_[axis]) * per_step_[axis];
      const double other = (greatest[axis] - origin_[axis]) * per_step_[axis];
      from = std::max(from, std::min(one, other));
      most = std::min(most, std::max(one, other));
    }
    if (!(from <= most && most < HUGE_VAL)) return std::optional<double>();
    for (int axis = 0; axis < 3; ++axis)
      origin_[axis] = std::clamp(At(axis, from), least[axis], greatest[axis]);
    const bool stopped = Visit(pyramid_.root, pyramid_.top, 0, most - from);
    if (!status_) return status_.error();
    return stopped ? std::optional(from + time_) : std::nullopt;
  }

 private:
  using Node = HeightPyramid::Node;
  using Site = HeightPyramid::Site;

  double At(int axis, double time) const { return origin_[axis] + step_[axis] * time; }

  // All below give whether to stop. These two take how far the ray is above the surface: where a
  // stretch of it starts, and where one ends along which that is linear.
  bool Start(double time, double above) {
    const bool crossed = above == 0 || (above_ != 0 && (above < 0) != (above_ < 0));
    time_ = time;
    above_ = above;
    return crossed;
  }
  bool Continue(double time, double above) {
    if (above != 0 && (above < 0) == (above_ < 0)) return Start(time, above);
    time_ += (time - time_) * above_ / (above_ - above);
    return true;
  }

  // Along one axis: which of a site's four squares the ray is in, and when it leaves that one.
  struct Stepper {
    int at;
    int way;
    double next;
    double each;
  };

  Stepper StepperAt(int axis, std::int64_t first, int bits, double time) const {
    const auto cell = std::min(static_cast<std::int64_t>(At(axis, time)), last_cell_[axis]);
    const std::int64_t at = std::clamp<std::int64_t>((cell - first) >> bits, 0, 3);
    const std::int64_t edge = first + ((at + ahead_[axis]) << bits);
    return {static_cast<int>(at), 2 * ahead_[axis] - 1,
            (Real(edge) - origin_[axis]) * per_step_[axis] + never_[axis],
            Real(std::int64_t{1} << bits) * std::abs(per_step_[axis])};
  }

  // Visits in order those of a site's squares that the ray crosses, with the stretch in each.
  template <typename Each>
  bool Cross(Site site, double from, double to, Each each) {
    Stepper x = StepperAt(0, site.col - bounds_.col0, site.bits, from);
    Stepper y = StepperAt(1, site.row - bounds_.row0, site.bits, from);
    while (true) {
      const double until = std::max(from, std::min(std::min(x.next, y.next), to));
      if (each(x.at, y.at, from, until)) return true;
      // Which axis comes next cannot be guessed, so it is worked out with no branch.
      const int across = x.next <= y.next ? 1 : 0;
      x.at += x.way * across;
      y.at += y.way * (1 - across);
      x.next += x.each * across;
      y.next += y.each * (1 - across);
      if (until >= to || ((x.at | y.at) & ~3) != 0) return false;
      from = until;
    }
  }

  bool Visit(Node& node, Site site, double first, double last) {
    return Cross(site, first, last, [&](int x, int y, double from, double to) {
      const int square = 4 * y + x;
      const HeightPyramid::Range range = node.squares[square];
      if (range.low > range.high) return false;
      const double start = At(2, from);
      const double end = At(2, to);
      const double top = range.high + 1.0;
      const double bottom = range.low - 1.0;
      if (std::min(start, end) > top) return Start(from, 1);
      if (std::max(start, end) < bottom) return Start(from, -1);
      if (range.low == range.high)
        return Start(from, start - range.low) || Continue(to, end - range.low);

      // Only the stretch between those two heights can meet the ground.
      const double beyond = start - std::clamp(start, bottom, top);
      if (beyond * above_ < 0) return Start(from, beyond);
      above_ = above_ != 0 ? above_ : beyond;
      to -= (end - std::clamp(end, bottom, top)) * per_step_[2];
      from -= beyond * per_step_[2];
      if (site.bits == HeightPyramid::kLeafBits) return VisitCells(site.Of(square), from, to);
      if (site.bits < kTileBits) {
        Prefetch(site.Of(square), (from + to) / 2);
        return Visit((*node.children)[square], site.Of(square), from, to);
      }
      const auto child = pyramid_.Open(node, site, square);
      if (!child) return !(status_ = child.error());
      if (site.bits == kTileBits) tile_ = TileAt(site.Of(square));
      const bool stopped = Visit(**child, site.Of(square), from, to);
      if (range.high == HeightPyramid::kUnmeasured) HeightPyramid::Gather(node, square);
      return stopped;
    });
  }

  // Null in a world that streams, where a tile is fetched only if the ray comes near its ground.
  const std::uint32_t* TileAt(Site site) const {
    Tiles& tiles = pyramid_.tiles;
    if (tiles.Streams()) return nullptr;
    const Tiles::Slot* slot = tiles.Find({0, site.row >> kTileBits, site.col >> kTileBits});
    return tiles.OrBase(0, slot != nullptr ? slot->now.posts : nullptr);
  }

  // Waiting for posts takes longer than all the rest, so this asks for the likeliest ones early.
  void Prefetch([[maybe_unused]] Site site, [[maybe_unused]] double time) const {
#ifdef __GNUC__
    if (tile_ == nullptr) return;
    const std::int64_t row = bounds_.row0 + static_cast<std::int64_t>(At(1, time));
    for (std::int64_t y = row - 2; y <= row + 3; ++y)
      __builtin_prefetch(tile_ + OffsetInTile(site.col, y, kWorldTileSide));
#endif
  }

  bool VisitCells(Site site, double first, double last) {
    Square square;
    if (tile_ != nullptr && Square::IsInOneTile(bounds_, site.col, site.row, 4)) {
      square.posts = tile_ + OffsetInTile(site.col, site.row, square.pitch = kWorldTileSide);
    } else if (Status read = square.Read(pyramid_.tiles, bounds_, site.col, site.row, 4); !read) {
      return !(status_ = std::move(read));
    }
    return Cross(site, first, last, [&](int x, int y, double from, double to) {
      const std::uint32_t* posts = square.posts + y * square.pitch + x;
      const double u = origin_[0] - Real(site.col - bounds_.col0 + x);
      const double v = origin_[1] - Real(site.row - bounds_.row0 + y);
      const auto above = [&](double time) {
        return At(2, time) -
               Facet(posts, square.pitch, u + step_[0] * time, v + step_[1] * time).height;
      };
      if (Start(from, above(from))) return true;
      const double closing = step_[0] - step_[1];
      if ((u - v + closing * from < 0) != (u - v + closing * to < 0)) {
        const double diagonal = std::clamp((v - u) / closing, from, to);
        if (Continue(diagonal, above(diagonal))) return true;
      }
      return Continue(to, above(to));
    });
  }

  HeightPyramid& pyramid_;
  const Region bounds_;
  Triple origin_;
  Triple step_;
  Triple per_step_{};
  Triple never_{};  // Infinite for an axis along which it does not move.
  std::array<int, 3> ahead_{};
  const std::int64_t last_cell_[2] = {pyramid_.cells.cols - 1, pyramid_.cells.rows - 1};
  const std::uint32_t* tile_ = nullptr;
  Status status_;
  // The last place looked at, which at the end is the meeting.
  double time_ = 0;
  double above_ = 0;
};

}  // namespace
}  // namespace detail

Result<double> World::HeightAt(double x, double y) {
  const auto facet = detail::FacetAt(*editor_, x, y);
  if (!facet) return facet.error();
  return Spec().Metres(0) + facet->height * detail::MetresAPost(Spec());
}

Result<WorldVector> World::NormalAt(double x, double y) {
  const auto facet = detail::FacetAt(*editor_, x, y);
  if (!facet) return facet.error();
  const double slope = detail::MetresAPost(Spec()) * 1000 / detail::Real(Spec().cell_mm);
  const double unit = 1 / std::hypot(facet->right * slope, facet->down * slope, 1.0);
  return WorldVector{0 - facet->right * slope * unit, 0 - facet->down * slope * unit, unit};
}

Result<std::optional<WorldVector>> World::Raycast(WorldVector origin, WorldVector direction,
                                                  double most_metres) {
  const auto [x, y, up] = direction;
  const double longest = std::abs(x) + std::abs(y) + std::abs(up);
  const double farthest = std::abs(origin.x) + std::abs(origin.y) + std::abs(origin.height);
  if (!(longest + farthest < 1e100) || std::isnan(most_metres))
    return Error{ErrorCode::kNotFinite, "the ray has a number that is not finite"};
  if (longest < 1e-100) return Error{ErrorCode::kBadValue, "the ray's direction has no length"};
  if (Status updated = editor_->pyramid.Update(); !updated) return updated.error();

  const WorldSpec& spec = editor_->spec;
  const double cell = detail::Real(spec.cell_mm) / 1000;
  const double low = detail::Real(spec.low_mm) / 1000;
  const double posts_a_metre = 1 / detail::MetresAPost(spec);
  detail::RayWalk walk(
      *editor_,
      {origin.x / cell - detail::Real(spec.bounds.col0),
       origin.y / cell - detail::Real(spec.bounds.row0), (origin.height - low) * posts_a_metre},
      {x / cell, y / cell, up * posts_a_metre});
  const auto met = walk.Run(most_metres / std::sqrt(x * x + y * y + up * up));
  if (!met) return met.error();
  if (!*met) return std::optional<WorldVector>();
  return std::optional(
      WorldVector{origin.x + **met * x, origin.y + **met * y, origin.height + **met * up});
}

Result<HeightRange> World::RangeOf(const Region& region) {
  if (Status sound = CheckRegion(region); !sound) return sound.error();
  if (Status updated = editor_->pyramid.Update(); !updated) return updated.error();
  const auto range = editor_->pyramid.RangeOf(region.ClampedTo(Spec().bounds));
  if (!range) return range.error();
  return HeightRange{Spec().Metres(range->low), Spec().Metres(range->high)};
}

}  // namespace tsbm
