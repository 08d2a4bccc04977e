// One dab at a chance place in each square of a grid, within a rectangle or a polygon.
#include <algorithm>
#include <cstdlib>

#include "tsbm/terrain/shapes/dab.h"
#include "tsbm/terrain/shapes/outline.h"

namespace tsbm::detail {
namespace {

class Scatter final : public Shape {
 public:
  Scatter(const Edit& edit, std::int64_t cell_mm)
      : edit_(edit),
        brush_(edit.brush),
        cell_(cell_mm),
        side_(edit.spacing_mm),
        reach_(DabReach(brush_, brush_.shape.HalfSide_mm)) {
    const auto [first, second] = edit.parts.empty()
                                     ? std::pair(edit.points[0].at, edit.points[1].at)
                                     : polygon_.emplace(edit, cell_mm).Corners();
    origin_ = first;
    way_ = second - first;
    size_ = {std::abs(way_.x_mm), std::abs(way_.y_mm)};
    cols_ = (size_.x_mm - 1) / side_ + 1;
    rows_ = (size_.y_mm - 1) / side_ + 1;
  }

  void Measure(Estimate& estimate) override {
    const Region box = BoxOf(0, 0, cols_, rows_);
    estimate.extent = box;
    estimate.dabs = Real(cols_) * Real(rows_);
    estimate.doubtful_dabs = estimate.dabs - Real(size_.x_mm / side_) * Real(size_.y_mm / side_);
    if (polygon_) {
      estimate.doubtful_dabs = estimate.dabs;
      polygon_->Measure(estimate, 0);
    }
    if (!box.Meets(estimate.bounds)) return;
    const Region reached = box & estimate.bounds.Grown(BoxOf(0, 0, 0, 0).cols / 2);
    const auto squares = [&](std::int64_t all, std::int64_t posts) {
      return std::min(Real(all), Real(posts) * Real(cell_) / Real(side_) + 2);
    };
    estimate.dabs_inside = squares(cols_, reached.cols) * squares(rows_, reached.rows);
    estimate.AddPasses(estimate.dabs_inside, Real(Around({}, {}, reach_, cell_).cols),
                       estimate.TilesUnder(Real(reached.cols), Real(reached.rows)));
    constexpr double kPerRow = 4096;  // To find the squares in it that matter.
    estimate.work += kPerRow * squares(rows_, reached.rows);
    if (polygon_) estimate.work += estimate.dabs_inside * polygon_->WorkOfAQuery();
  }

  void Lay(Sink& sink) override {
    if (polygon_) polygon_->Trace(nullptr, 0);
    const auto bunch_of = [&](std::int64_t x0, std::int64_t y0, std::int64_t x1, std::int64_t y1) {
      const bool certain = !polygon_ && x1 < cols_ && y1 < rows_ && y1 == y0 + 1;
      return Bunch{BoxOf(x0, y0, x1, y1), certain ? x1 - x0 : 0, 2 * reach_ / cell_ + 1};
    };
    const auto lay_row = [&](std::int64_t y) {
      sink.Bisect(
          0, cols_, [&](auto first, auto last) { return bunch_of(first, y, last + 1, y + 1); },
          [&](std::int64_t x) { LaySquare(x, y, sink); });
    };
    sink.Bisect(
        0, rows_, [&](auto first, auto last) { return bunch_of(0, first, cols_, last + 1); },
        lay_row);
  }

 private:
  // The place so far from the first corner, toward the second.
  WorldPoint At(std::int64_t across, std::int64_t down) const {
    return origin_ + WorldPoint{way_.x_mm < 0 ? -across : across, way_.y_mm < 0 ? -down : down};
  }

  Region BoxOf(std::int64_t x0, std::int64_t y0, std::int64_t x1, std::int64_t y1) const {
    return Around(At(x0 * side_, y0 * side_),
                  At(std::min(x1 * side_, size_.x_mm), std::min(y1 * side_, size_.y_mm)),
                  reach_ + brush_.jitter_position_mm, cell_);
  }

  void LaySquare(std::int64_t x, std::int64_t y, Sink& sink) const {
    const Chance chance = Chance::Of(edit_, At(x * side_, y * side_),
                                     edit_.seed ? static_cast<std::uint64_t>(y) << 32 | x : 0);
    const std::int64_t across = x * side_ + chance.Below(side_, Chance::kAcross);
    const std::int64_t down = y * side_ + chance.Below(side_, Chance::kDown);
    if (across > size_.x_mm || down > size_.y_mm) return;
    const Knot knot = Knot::Of({At(across, down)}, brush_);
    Span spot{knot, knot};
    const Dab dab = Jittered(brush_, chance, knot.at, spot, 0);
    spot.from.ground_at = spot.to.ground_at = dab.centre;
    if (!polygon_ || polygon_->Contains(dab.centre)) sink.Add(dab);
  }

  const Edit& edit_;
  const EditBrush& brush_;
  std::int64_t cell_;
  std::int64_t side_;
  std::int64_t reach_;
  std::optional<Outline> polygon_;
  WorldPoint origin_;
  WorldPoint way_;
  WorldPoint size_;
  std::int64_t cols_;
  std::int64_t rows_;
};

Status CheckSquares(const Edit& edit, WorldPoint a, WorldPoint b) {
  const auto [less, more] = std::minmax({std::abs(b.x_mm - a.x_mm), std::abs(b.y_mm - a.y_mm)});
  if (less == 0) return Meaningless("a scatter's corners must differ in both X and Y");
  if (more / edit.spacing_mm <= INT32_MAX) return {};
  return TooMuch("the scatter is past the limit of 2^31 squares a side; widen the spacing");
}

}  // namespace

Status CheckScatter(const Edit& edit, const WorldSpec&) {
  if (Status spacing = CheckLength("the spacing", edit.spacing_mm); !spacing) return spacing;
  if (!edit.parts.empty()) {
    if (Status outlines = CheckOutlines(edit); !outlines) return outlines;
    const auto [x0, x1] =
        std::ranges::minmax(edit.points, {}, [](auto& point) { return point.at.x_mm; });
    const auto [y0, y1] =
        std::ranges::minmax(edit.points, {}, [](auto& point) { return point.at.y_mm; });
    return CheckSquares(edit, {x0.at.x_mm, y0.at.y_mm}, {x1.at.x_mm, y1.at.y_mm});
  }
  if (edit.points.size() != 2) {
    return Meaningless(
        "scatter takes two corners, as in 'scatter spacing=20m 0,0 500m,500m', or a shape's @NAME");
  }
  const WorldPoint a = edit.points[0].at;
  const WorldPoint b = edit.points[1].at;
  if (edit.curve || edit.points != std::vector<EditPoint>{{a}, {b}}) {
    return Meaningless("a scatter has no curve, and its corners no values of their own");
  }
  return CheckSquares(edit, a, b);
}

std::unique_ptr<Shape> MakeScatter(const Edit& edit, const WorldSpec& spec) {
  return std::make_unique<Scatter>(edit, spec.cell_mm);
}

}  // namespace tsbm::detail
