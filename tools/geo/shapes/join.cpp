#include "geo/shapes/join.h"

#include <numeric>
#include <set>
#include <tuple>

#include "geo/shapes/geometry.h"

namespace tsbm::geo {
namespace {

constexpr std::size_t kLoose = SIZE_MAX;

// Piece N starts at end 2N, and finishes at end 2N + 1.
struct End {
  Point at;
  Point outward;  // Of length 1.
};

End EndOf(const auto& first, const auto& last, double tolerance) {
  const auto distance = [&](Point point) {
    return std::hypot(first->x - point.x, first->y - point.y);
  };
  const Point inner =
      *std::find_if(first, last - 1, [&](Point point) { return distance(point) > tolerance; });
  const double length = std::max(distance(inner), 1e-9);
  return {*first, {(first->x - inner.x) / length, (first->y - inner.y) / length}};
}

// For each end, the one that it is joined to, or kLoose.
std::vector<std::size_t> PairEnds(const std::vector<End>& ends, double tolerance) {
  constexpr std::size_t kMostAtOnePlace = 16;
  std::vector<std::size_t> order(ends.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t end) { return std::pair(ends[end].at, end); });
  // Ends that meet exactly go first, so that a piece shorter than the tolerance is not passed by.
  std::vector<std::tuple<bool, double, std::size_t, std::size_t>> pairs;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const End& a = ends[order[i]];
    const std::size_t most = pairs.size() + kMostAtOnePlace;
    for (std::size_t j = i + 1; j < order.size() && pairs.size() < most; ++j) {
      const End& b = ends[order[j]];
      if (b.at.x - a.at.x > tolerance) break;
      const double gap = std::hypot(b.at.x - a.at.x, b.at.y - a.at.y);
      const double bend = a.outward.x * b.outward.x + a.outward.y * b.outward.y;
      if (gap <= tolerance) pairs.emplace_back(gap > 1e-3, bend, order[i], order[j]);
    }
  }
  std::ranges::sort(pairs);
  std::vector<std::size_t> partners(ends.size(), kLoose);
  for (const auto& [apart, bend, a, b] : pairs) {
    if (partners[a] == kLoose && partners[b] == kLoose) partners[a] = b, partners[b] = a;
  }
  return partners;
}

// A piece that is given twice would be joined to itself, there and back.
void DropRepeats(std::vector<Points>& pieces) {
  std::set<Points> seen;
  std::erase_if(pieces, [&](const Points& piece) {
    return !seen.insert(std::min(piece, Points(piece.rbegin(), piece.rend()))).second;
  });
}

}  // namespace

std::vector<Points> JoinLines(std::vector<Points> pieces, double tolerance) {
  DropRepeats(pieces);
  std::vector<End> ends;
  for (const Points& piece : pieces) {
    ends.push_back(EndOf(piece.begin(), piece.end(), tolerance));
    ends.push_back(EndOf(piece.rbegin(), piece.rend(), tolerance));
  }
  const std::vector<std::size_t> partners = PairEnds(ends, tolerance);

  std::vector<std::pair<double, Points>> lines;  // After their lengths.
  const auto follow = [&](std::size_t end) {
    auto& [length, line] = lines.emplace_back();
    double forward = 0;
    for (; end != kLoose && !pieces[end / 2].empty(); end = partners[end ^ 1]) {
      Points piece = std::exchange(pieces[end / 2], {});
      length += LengthOf(piece);
      if (end % 2 == 0) forward += LengthOf(piece);
      if (end % 2 != 0) std::ranges::reverse(piece);
      line.insert(line.end(), piece.begin() + (line.empty() ? 0 : 1), piece.end());
    }
    if (end != kLoose && length > 2 * tolerance) line.back() = line.front();
    if (2 * forward < length) std::ranges::reverse(line);
  };
  // What is left after the lines with a loose end is loops.
  for (const bool loops : {false, true}) {
    for (std::size_t end = 0; end < ends.size(); ++end) {
      if (!pieces[end / 2].empty() && (loops || partners[end] == kLoose)) follow(end);
    }
  }
  std::ranges::sort(lines, std::ranges::greater());
  std::vector<Points> joined(lines.size());
  std::ranges::transform(lines, joined.begin(), [](auto& line) { return std::move(line.second); });
  return joined;
}

}  // namespace tsbm::geo
