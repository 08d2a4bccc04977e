// How far each post of a tile is from an outline. The tile is quartered again and again, and each
// quarter keeps only the edges that may be nearest somewhere in it. That choice has a margin, and
// never changes a result. What is left is whole numbers in doubles, which are exact and vectorised.
#include <algorithm>
#include <cmath>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/terrain/shapes/outline.h"

namespace tsbm::detail {

class Outline::Distances {
 public:
  // How far a post lies ahead of an edge's start, ahead of its end, and to its side: at the tile's
  // first post, and what a column adds. A row adds the same, turned by a right angle.
  struct Frame {
    double start, end, side;
    double step_x, step_y;
  };
  static constexpr int kMostFrames = 256;
  static constexpr int kBlock = 8;

  Distances() {}  // NOLINT: its arrays need no clearing.

  void Start(const Region& part, double cell) {
    part_ = part;
    cell_ = cell;
    count_ = 0;
    std::fill_n(squares_, kWorldTilePosts, kFarSquare);
  }

  void Add(const Frame& frame) {
    if (count_ == kMostFrames) Flush();
    frames_[count_++] = frame;
  }

  void Finish(std::int32_t* distances) {
    Flush();
    Vectorised([=, part = part_, squares = squares_] {
      for (std::int64_t row = 0; row < part.rows; ++row) {
        const double* from = squares + (part.row0 + row) * kRow + part.col0;
        for (std::int64_t col = 0; col < part.cols; ++col)
          distances[row * kRow + col] = static_cast<std::int32_t>(std::sqrt(from[col]));
      }
    });
  }

 private:
  static constexpr double kFarSquare = double{kFar} * kFar;
  static constexpr double kMargin = 1024;  // Far more than a frame's rounding.

  void Flush() {
    std::uint8_t all[kMostFrames];
    for (int i = 0; i < count_; ++i) all[i] = static_cast<std::uint8_t>(i);
    Descend(0, 0, kWorldTileSide, {all, static_cast<std::size_t>(count_)});
    count_ = 0;
  }

  // Distance is convex, so an edge is nowhere nearer than its tangent plane at the middle says. The
  // nearest there is nowhere farther than that plane and a bulge.
  void Descend(int col, int row, int side, std::span<const std::uint8_t> numbers) {
    if (numbers.empty() || !part_.Meets({col, row, side, side})) return;
    const double x = col + (side - 1) / 2.0;
    const double y = row + (side - 1) / 2.0;
    const double radius = (side - 1) * 0.7072 * cell_;
    const Plane* best = planes_;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const Frame& f = frames_[numbers[i]];
      const double along = x * f.step_x + y * f.step_y;
      const double ahead = std::min(f.start + along, 0.0) + std::max(f.end + along, 0.0);
      const double aside = f.side + x * f.step_y - y * f.step_x;
      const double distance = std::sqrt(ahead * ahead + aside * aside);
      const double scale = 1 / (distance * cell_ + 1);
      planes_[i] = {distance, (ahead * f.step_x + aside * f.step_y) * scale,
                    (ahead * f.step_y - aside * f.step_x) * scale};
      if (distance < best->distance) best = &planes_[i];
    }
    const double bulge = std::min(radius * radius / (2 * best->distance + 1), 2 * radius);
    std::uint8_t kept[kMostFrames];
    std::size_t count = 0;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const Plane& plane = planes_[i];
      const double lead = plane.distance - best->distance - bulge - kMargin - radius * 1e-3;
      const double tilt =
          (std::abs(plane.dx - best->dx) + std::abs(plane.dy - best->dy)) * 0.7072 * radius;
      if (lead <= tilt && plane.distance - radius < kFar + kMargin) kept[count++] = numbers[i];
    }
    if (side == kBlock || count == 1) return Measure(col, row, side, {kept, count});
    for (int i = 0; i < 4; ++i)
      Descend(col + i % 2 * side / 2, row + i / 2 * side / 2, side / 2, {kept, count});
  }

  void Measure(int col0, int row0, int side, std::span<const std::uint8_t> numbers) {
    Vectorised([=, frames = frames_, squares = squares_] {
      for (const std::uint8_t number : numbers) {
        const Frame f = frames[number];
        for (int left = col0; left < col0 + side; left += kBlock) {
          for (int row = row0; row < row0 + side; ++row) {
            const double first_along = left * f.step_x + row * f.step_y;
            const double first_aside = f.side + left * f.step_y - row * f.step_x;
            double* square = squares + row * kRow + left;
            TSBM_KEEP_LOOP
            for (int i = 0; i < kBlock; ++i) {
              const double along = first_along + i * f.step_x;
              const double behind = -f.start - along;
              const double beyond = f.end + along;
              const double ahead = std::max(std::max(behind, beyond), 0.0);
              const double aside = first_aside + i * f.step_y;
              square[i] = std::min(square[i], ahead * ahead + aside * aside);
            }
          }
        }
      }
    });
  }

  struct Plane {
    double distance, dx, dy;
  };

  double squares_[kWorldTilePosts];
  Frame frames_[kMostFrames];
  Plane planes_[kMostFrames];
  Region part_;
  double cell_;
  int count_;
};

void Outline::FindDistances(const Region& box, std::int64_t unit_mm, Scratch& scratch,
                            std::int32_t* distances) const {
  const std::int64_t col0 = box.col0 >> kTileBits << kTileBits;
  const std::int64_t row0 = box.row0 >> kTileBits << kTileBits;
  const WorldPoint origin{col0 * cell_, row0 * cell_};
  const auto scaled = [unit = unit_mm << 6](std::int64_t length, std::int64_t by) {
    return Real(RoundRatio(by < 0 ? -length : length, std::abs(by), unit));
  };
  Distances& tile = scratch.As<Distances>();
  tile.Start({box.col0 - col0, box.row0 - row0, box.cols, box.rows},
             0x1p24 * Real(cell_) / Real(unit_mm));
  tree_.ForEachMeeting(box.Grown(reach_), [&](std::size_t i) {
    const Edge& edge = edges_[i];
    if (edge.direction == WorldPoint{}) return;
    const auto [ux, uy] = edge.direction;
    const WorldPoint a = origin - edge.from;
    const WorldPoint b = origin - edge.to;
    tile.Add({scaled(a.x_mm, ux) + scaled(a.y_mm, uy), scaled(b.x_mm, ux) + scaled(b.y_mm, uy),
              scaled(a.x_mm, uy) - scaled(a.y_mm, ux), scaled(cell_, ux), scaled(cell_, uy)});
  });
  tile.Finish(distances);
}

}  // namespace tsbm::detail
