#include "tsbm/terrain/shapes/bank.h"

#include <algorithm>
#include <cstdlib>

namespace tsbm::detail {

BankSlope::BankSlope(const EditBrush& brush, const WorldSpec& spec) : reach_(4 * brush.reach_mm) {
  const std::int64_t metre = std::min<std::int64_t>(spec.Rise(1000), std::int64_t{1} << 32);
  const auto [cos, sin] = DirectionOf(static_cast<std::uint32_t>(brush.bank));
  usual_ = RoundRatio(metre, sin, cos);
  steepest_ = 12 * metre;
}

std::int64_t BankSlope::EaseAt(std::int64_t beyond_bed) const {
  if (beyond_bed >= reach_) return 0;
  if (4 * beyond_bed <= 3 * reach_) return kShareOne;
  const std::int64_t left = RoundRatio(reach_ - beyond_bed, 4 * kShareOne, reach_);
  return (left * left * (3 * 65536 - 2 * left) + (1U << 31)) >> 32;
}

Bank::Bank(std::span<const Station> stations, const EditBrush& brush, const WorldSpec& spec)
    : slope_(brush, spec),
      cell_(spec.cell_mm),
      strength_(static_cast<std::int32_t>(brush.strength)) {
  std::vector<Region> boxes;
  for (std::size_t i = 1; i < stations.size(); ++i) {
    const WorldPoint way = stations[i].at - stations[i - 1].at;
    const WorldPoint unit = way == WorldPoint{} ? WorldPoint{1 << 30, 0}
                                                : Scaled(way, std::int64_t{1} << 50, Length(way));
    pieces_.push_back({stations[i - 1], stations[i], unit,
                       way.x_mm * unit.x_mm + way.y_mm * unit.y_mm, slope_.Usual()});
    boxes.push_back(BoxOf(i - 1));
  }
  tree_ = BoxTree(std::move(boxes));
}

Region Bank::BoxOf(std::size_t piece) const {
  const Piece& p = pieces_[piece];
  return Around(p.from.at, p.to.at, std::max(p.from.half_side, p.to.half_side) + slope_.Reach() / 4,
                cell_);
}

Bank::Foot Bank::FootOf(const Piece& piece, WorldPoint at) {
  const auto [x, y] = at - piece.from.at;
  if (std::max(std::abs(x), std::abs(y)) > 1 << 29)
    return {piece.from.level, 0, std::int64_t{1} << 31};
  const auto [ux, uy] = piece.direction;
  const std::int64_t forward = x * ux + y * uy;
  const std::int64_t along = std::clamp<std::int64_t>(forward, 0, piece.length);
  const std::int64_t ahead = (forward - along) >> 28;
  const std::int64_t aside = (x * uy - y * ux) >> 28;
  const Span span{.length = piece.length};
  return {span.Between(piece.from.level, piece.to.level, along),
          4 * span.Between(piece.from.half_side, piece.to.half_side, along),
          FloorRoot(static_cast<std::uint64_t>(ahead * ahead) + aside * aside)};
}

std::int64_t Bank::RiseAt(const Piece& piece, std::int64_t beyond_bed) const {
  return BankSlope::RiseOver(beyond_bed, beyond_bed > 0 ? piece.slope : slope_.Usual());
}

void Bank::Steepen(std::size_t piece) {
  Piece& own = pieces_[piece];
  tree_.ForEachMeeting(
      Around(own.from.at, own.to.at, own.from.half_side, cell_), [&](std::size_t other) {
        const auto [level, half_side, distance] = FootOf(own, pieces_[other].to.at);
        const std::int64_t rise = std::abs(pieces_[other].to.level - level) -
                                  BankSlope::RiseOver(half_side, slope_.Usual());
        const std::int64_t run = std::max(distance - 3 * half_side / 2, half_side / 2 + 1);
        if (rise > 0)
          own.slope = std::max(own.slope, std::min(rise * 4000 / run, slope_.Steepest()));
      });
}

void Bank::Weigh(const SweepPiece& sweep) const {
  constexpr int kBlock = 8;
  const Region& box = sweep.box;
  for (std::int64_t row = box.row0; row < box.Bottom(); row += kBlock) {
    for (std::int64_t col = box.col0; col < box.Right(); col += kBlock)
      WeighBlock(sweep, box & Region{col, row, kBlock, kBlock});
  }
}

void Bank::WeighBlock(const SweepPiece& sweep, const Region& block) const {
  struct Post {
    WorldPoint at;
    std::int64_t ground, ceiling, floor;
  } posts[64];
  std::size_t count = 0;
  std::int64_t lowest = kPostMax;
  std::int64_t highest = 0;
  for (std::int64_t row = block.row0; row < block.Bottom(); ++row) {
    for (std::int64_t col = block.col0; col < block.Right(); ++col) {
      const std::int64_t ground =
          sweep.posts[(row - sweep.box.row0) * sweep.pitch + (col - sweep.box.col0)];
      posts[count++] = {{col * cell_, row * cell_}, ground, INT64_MAX, INT64_MIN};
      lowest = std::min(lowest, ground);
      highest = std::max(highest, ground);
    }
  }

  // A piece matters only if its ceiling may be under the ground or a floor, or its floor likewise.
  const WorldPoint middle = posts[0].at + Scaled(posts[count - 1].at - posts[0].at, 1, 2);
  const std::int64_t radius =
      std::min<std::int64_t>(3 * cell_ * std::max(block.cols, block.rows), 1 << 30) + 16;
  const auto limits = [&](const Piece& piece) {
    const std::int64_t beyond = FootOf(piece, middle).distance - radius -
                                4 * std::max(piece.from.half_side, piece.to.half_side);
    const auto [low, high] = std::minmax(piece.from.level, piece.to.level);
    return std::pair(low + RiseAt(piece, beyond), high - RiseAt(piece, beyond));
  };
  tree_.ForEachMeeting(block, [&](std::size_t i) {
    const auto [ceiling, floor] = limits(pieces_[i]);
    lowest = std::min(lowest, ceiling);
    highest = std::max(highest, floor);
  });
  tree_.ForEachMeeting(block, [&](std::size_t i) {
    const Piece& piece = pieces_[i];
    if (const auto [ceiling, floor] = limits(piece); ceiling >= highest && floor <= lowest) return;
    for (Post& post : std::span(posts, count)) {
      const Foot foot = FootOf(piece, post.at);
      const std::int64_t beyond = foot.distance - foot.half_side;
      const std::int64_t fade = kShareOne - slope_.EaseAt(beyond);
      if (fade == kShareOne) continue;
      const std::int64_t rise = RiseAt(piece, beyond);
      const std::int64_t ceiling = foot.level + rise;
      const std::int64_t floor = foot.level - rise;
      post.ceiling =
          std::min(post.ceiling,
                   ceiling + TimesShare(std::max<std::int64_t>(post.ground - ceiling, 0), fade));
      post.floor = std::max(
          post.floor, floor - TimesShare(std::max<std::int64_t>(floor - post.ground, 0), fade));
    }
  });

  for (std::size_t i = 0; i < count; ++i) {
    const auto& [at, ground, ceiling, floor] = posts[i];
    const std::int64_t index = (block.row0 - sweep.box.row0 + i / block.cols) * kRow +
                               (block.col0 - sweep.box.col0 + i % block.cols);
    sweep.amounts[index] =
        ceiling < floor ? (ceiling + floor) >> 1 : std::clamp(ground, floor, ceiling);
    sweep.weights[index] = strength_;
  }
}

}  // namespace tsbm::detail
