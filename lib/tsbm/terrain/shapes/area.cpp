// One sweep over a polygon, or over the whole world.
#include <algorithm>
#include <cmath>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/terrain/shapes/bank.h"
#include "tsbm/terrain/shapes/outline.h"

namespace tsbm::detail {
namespace {

class Area final : public Shape {
 public:
  Area(const Edit& edit, const WorldSpec& spec)
      : edit_(edit),
        brush_(edit.brush),
        spec_(spec),
        cell_(spec.cell_mm),
        width_(brush_.shape.HalfSide_mm + (brush_.bank != 0 ? brush_.reach_mm : 0)),
        beyond_(brush_.edge == EditEdge::kOutside ? width_ : 0) {
    if (!edit.points.empty()) outline_.emplace(edit, cell_);
  }

  void Measure(Estimate& estimate) override {
    estimate.extent = outline_ ? Extent() : estimate.bounds;
    if (brush_.shape.MaskHash != 0) estimate.work_a_post += 8;
    if (!outline_ && spec_.bounds.Empty()) return;  // Its cost is not known yet.
    const Region box = estimate.extent & estimate.bounds;
    const double all = box.Empty() ? 0 : estimate.TilesUnder(Real(box.cols), Real(box.rows));
    const double rim = outline_ ? std::min(outline_->Measure(estimate, width_), all) : 0;
    const double tiles = outline_ ? std::min(rim + outline_->Posts() / kWorldTilePosts, all) : all;
    estimate.AddPasses(tiles, kWorldTileSide, tiles);
    estimate.work += rim * kWorldTilePosts * (brush_.bank != 0 ? 32 : 12);
  }

  void Lay(Sink& sink) override {
    world_ = sink.WorldBounds();
    amount_ = brush_.amount.value;
    if (!outline_) return sink.Cover(world_);
    outline_->Trace(&sink, width_);
    if (!Cover(Extent() & world_, sink) || !brush_.amount.ground) return;
    constexpr std::size_t kMostCorners = 32;
    const std::size_t count = std::min(edit_.points.size(), kMostCorners);
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < count; ++i)
      sum += sink.Ground(edit_.points[i * edit_.points.size() / count].at);
    amount_ += sum / static_cast<std::int64_t>(count);
  }

  std::optional<std::int64_t> Weigh(const SweepPiece& piece) const override {
    if (piece.mask != nullptr) Stretch(piece);
    const std::int64_t count = piece.box.rows * kRow;
    std::int32_t* weights = piece.weights;
    if (outline_ && outline_->ComesNear(piece.box)) {
      FindEdge(piece);
    } else {  // Cover takes no other box, but a piece may be a part of a tile that it took whole.
      const bool inside =
          !outline_ || outline_->Contains({piece.box.col0 * cell_, piece.box.row0 * cell_});
      std::fill_n(weights, count, inside ? std::uint32_t{brush_.strength} : 0);
      return amount_;
    }
    if (brush_.bank != 0) FindBank(piece);
    if (brush_.strength != kShareOne) {
      Vectorised([=, strength = std::uint32_t{brush_.strength}] {
        for (std::int64_t at = 0; at < count; ++at)
          weights[at] = static_cast<std::int32_t>((weights[at] * strength + 32768) >> 16);
      });
    }
    return brush_.bank != 0 ? std::nullopt : std::optional(amount_);
  }

 private:
  Region Extent() const {
    const auto [least, most] = outline_->Corners();
    return Around(least, most, beyond_ + brush_.warp_mm + 1, cell_);
  }
  std::int64_t Unit() const { return std::max(width_, cell_); }

  // Halves the box until it is clear of the outline or lies in one tile. Says whether any was
  // covered.
  bool Cover(const Region& box, Sink& sink) const {
    if (box.Empty() || !sink.status || !sink.Wants({box})) return false;
    const Region tiles = TilesOf(box);
    const bool near = outline_->ComesNear(box);
    if (!near && !outline_->Contains({box.col0 * cell_, box.row0 * cell_})) return false;
    if (!near || (tiles.cols == 1 && tiles.rows == 1)) {
      sink.Cover(box);
      return true;
    }
    const bool wide = tiles.cols >= tiles.rows;
    const std::int64_t col = wide ? (tiles.col0 + tiles.cols / 2) * kWorldTileSide : box.col0;
    const std::int64_t row = wide ? box.row0 : (tiles.row0 + tiles.rows / 2) * kWorldTileSide;
    const bool first = Cover(
        Region::Between(box.col0, box.row0, wide ? col : box.Right(), wide ? box.Bottom() : row),
        sink);
    return Cover(Region::Between(col, row, box.Right(), box.Bottom()), sink) || first;
  }

  // Leaves the falloff in the weights, or for a bank, the distance outside the outline.
  void FindEdge(const SweepPiece& piece) const {
    const Region& box = piece.box;
    std::uint64_t columns[kRow];
    outline_->FindInside(box, columns);
    outline_->FindDistances(box, Unit(), piece.scratch, piece.weights);
    const bool inward = brush_.edge == EditEdge::kInside && width_ != 0;
    const std::int32_t half_side =
        width_ == 0 ? 0 : static_cast<std::int32_t>(RoundRatio(width_, 1 << 24, Unit()));
    Vectorised([=, &columns, weights = piece.weights, banked = brush_.bank != 0] {
      constexpr std::int32_t kOnTheLine = 256;
      for (int row = 0; row < box.rows; ++row) {
        for (int col = 0; col < box.cols; ++col) {
          std::int32_t& r = weights[row * kRow + col];
          const bool within = ((columns[col] >> row & 1) | (r <= kOnTheLine ? 1 : 0)) != 0;
          if (half_side != 1 << 24 && !banked) {  // It is less than a cell, which is rare.
            r = r > half_side    ? Outline::kFar
                : half_side == 0 ? 0
                                 : static_cast<std::int32_t>((std::int64_t{r} << 24) / half_side);
          }
          r = inward ? (within ? std::max((1 << 24) - r, 0) : Outline::kFar) : (within ? 0 : r);
        }
        std::fill(weights + row * kRow + box.cols, weights + (row + 1) * kRow, 0);
      }
    });
    if (brush_.bank == 0) ApplyFalloff(brush_.shape, piece.weights, box.rows * kRow);
  }

  void FindBank(const SweepPiece& piece) const {
    const BankSlope slope(brush_, spec_);
    for (int row = 0; row < piece.box.rows; ++row) {
      for (int col = 0, at = row * kRow; col < piece.box.cols; ++col, ++at) {
        const std::int64_t distance = RoundRatio(piece.weights[at], 4 * Unit(), 1 << 24);
        const std::int64_t beyond =
            std::max<std::int64_t>(distance - 4 * brush_.shape.HalfSide_mm, 0);
        const std::int64_t rise = slope.RiseOver(beyond, slope.Usual());
        piece.amounts[at] = std::clamp<std::int64_t>(piece.posts[row * piece.pitch + col],
                                                     amount_ - rise, amount_ + rise);
        piece.weights[at] = static_cast<std::int32_t>(slope.EaseAt(beyond));
      }
    }
  }

  // The samples that each post along one side of a box takes from a level of the mask.
  struct Taps {
    int index[kRow][4];
    std::array<std::int64_t, 4> weights[kRow];
  };

  // The mask lies over the rectangle around the outline, or over the cells of the world.
  void FindTaps(bool across, const Region& box, int side, Taps& taps) const {
    const auto pick = [across](std::int64_t x, std::int64_t y) { return across ? x : y; };
    const auto [least, most] = outline_ ? outline_->Corners() : std::pair<WorldPoint, WorldPoint>();
    const std::int64_t width =
        outline_ ? std::max<std::int64_t>(pick(most.x_mm - least.x_mm, most.y_mm - least.y_mm), 1)
                 : 2 * pick(world_.cols, world_.rows);
    for (std::int64_t i = 0, post = pick(box.col0, box.row0); i < pick(box.cols, box.rows);
         ++i, ++post) {
      const std::int64_t place = outline_ ? post * cell_ - pick(least.x_mm, least.y_mm)
                                          : 2 * (post - pick(world_.col0, world_.row0)) + 1;
      const std::int64_t u =
          RoundRatio(std::clamp<std::int64_t>(place, 0, width), std::int64_t{side} << 19, width) -
          (1 << 18);
      const std::int64_t fraction = u & ((1 << 19) - 1);
      taps.weights[i] = brush_.cubic
                            ? SplineWeights(fraction)
                            : std::array<std::int64_t, 4>{0, (1 << 19) - fraction, fraction, 0};
      for (int tap = 0; tap < 4; ++tap)
        taps.index[i][tap] = std::clamp(static_cast<int>(u >> 19) + tap - 1, 0, side - 1);
    }
  }

  void Stretch(const SweepPiece& piece) const {
    const auto [least, most] = outline_ ? outline_->Corners() : std::pair<WorldPoint, WorldPoint>();
    const std::int64_t posts =
        outline_ ? std::max(most.x_mm - least.x_mm, most.y_mm - least.y_mm) / cell_
                 : std::max(world_.cols, world_.rows);
    int level = 0;
    while (level + 1 < piece.mask->Levels() && piece.mask->LevelSide(level + 1) >= posts) ++level;
    const int side = piece.mask->LevelSide(level);
    const std::uint16_t* texels = piece.mask->LevelTexels(level);
    auto& [across, down] = piece.scratch.As<std::array<Taps, 2>>();
    FindTaps(true, piece.box, side, across);
    FindTaps(false, piece.box, side, down);
    const int first = brush_.cubic ? 0 : 1;
    for (int row = 0; row < piece.box.rows; ++row) {
      for (int col = 0; col < piece.box.cols; ++col) {
        std::int64_t sum = 0;
        for (int j = first; j < 4 - first; ++j) {
          const std::uint16_t* line = texels + static_cast<std::size_t>(down.index[row][j]) * side;
          for (int i = first; i < 4 - first; ++i)
            sum += down.weights[row][j] * across.weights[col][i] * line[across.index[col][i]];
        }
        const std::int64_t sample = RoundShift(sum, 38);
        std::int32_t& grain = piece.grain[row * kRow + col];
        grain = static_cast<std::int32_t>(TimesShare(grain, sample + (sample >> 15)));
      }
    }
  }

  const Edit& edit_;
  const EditBrush& brush_;
  const WorldSpec& spec_;
  std::int64_t cell_;
  std::int64_t width_;   // Of the edge.
  std::int64_t beyond_;  // How far that goes outside the outline.
  std::optional<Outline> outline_;
  Region world_;
  std::int64_t amount_ = 0;
};

}  // namespace

Status CheckArea(const Edit& edit, const WorldSpec& spec) {
  const EditBrush& brush = edit.brush;
  if (!brush.more_masks.empty()) return Meaningless("an area takes one mask; remove the others");
  if (edit.points.empty()) {
    if (!edit.parts.empty()) return Meaningless("an outline needs at least three corners");
    return brush.amount.ground
               ? Meaningless("'area all' has no one ground; give a level, or use mode=raise")
               : Status{};
  }
  if (brush.bank != 0 && brush.edge == EditEdge::kInside)
    return Meaningless("a bank lies outside its area; remove edge=inside");
  if (brush.bank != 0 && brush.reach_mm / spec.cell_mm > kBrushMaxHalfSideCells)
    return TooMuch("the reach is past the limit of 8192 cells");
  return CheckOutlines(edit);
}

std::unique_ptr<Shape> MakeArea(const Edit& edit, const WorldSpec& spec) {
  return std::make_unique<Area>(edit, spec);
}

}  // namespace tsbm::detail
