// Samples that have no height: finding those that a file does not declare, and filling them all.

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "tsbm/base/vectors.h"
#include "tsbm/import/detail/stages.h"

namespace tsbm {
namespace {

constexpr float kLargestMarker = 3.4e38F;  // Writers round the largest float as they print it.
constexpr float kCommonMarkers[] = {-9999, -32767, -32768, -99999};

// A marker is a void if no other sample comes within `gap` of it, nor within an eighth of the
// others' span.
template <typename IsMarker>
bool MarkDistantMarkers(std::span<float> samples, IsMarker is_marker, double gap) {
  int any = 0;
  Vectorised([&any, samples, is_marker] {
    int seen = 0;
    for (const float sample : samples) seen |= int{is_marker(sample)};
    any = seen;
  });
  if (any == 0) return false;
  Range others{HUGE_VAL, -HUGE_VAL};
  for (const float sample : samples) {
    if (is_marker(sample) || !std::isfinite(sample)) continue;
    others = {std::min<double>(others.low, sample), std::max<double>(others.high, sample)};
  }
  if (others.low > others.high) return false;
  gap = std::max(gap, (others.high - others.low) / 8);
  bool found = false;
  for (float& sample : samples) {
    if (!is_marker(sample) || (sample >= others.low - gap && sample <= others.high + gap)) continue;
    sample = NAN;
    found = true;
  }
  return found;
}

constexpr std::int16_t kNoRow = -1;

// For each sample, the nearest row that is valid in its column; the upper on a tie.
std::vector<std::int16_t> NearestRows(const std::vector<std::uint8_t>& is_void, Size size) {
  const std::size_t width = size.width;
  std::vector<std::int16_t> rows(size.Area(), kNoRow);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (is_void[i] == 0) {
      rows[i] = static_cast<std::int16_t>(i / width);
    } else if (i >= width) {
      rows[i] = rows[i - width];
    }
  }
  for (int y = size.height - 2; y >= 0; --y) {
    for (std::size_t i = y * width; i < (y + 1) * width; ++i) {
      const std::int16_t below = rows[i + width];
      if (below > y && (rows[i] == kNoRow || below - y < y - rows[i])) rows[i] = below;
    }
  }
  return rows;
}

// Calls `visit` with each sample's index, that of the nearest valid one, and their distance
// squared. Along a row, each column's squared distances make a parabola, and one sweep finds their
// lower envelope.
template <typename Visit>
void ForEachNearest(const detail::Voids& voids, Size size, Visit visit) {
  const auto [width, height] = size;
  const std::vector<std::int16_t> nearest = NearestRows(voids.marks, size);
  struct Reign {
    int column;
    int from;
  };
  std::vector<Reign> reigns;
  for (int y = 0; y < height; ++y) {
    const std::size_t start = static_cast<std::size_t>(y) * width;
    const std::int16_t* rows = &nearest[start];
    const auto distance = [&](int column, int x) {
      return (x - column) * (x - column) + (y - rows[column]) * (y - rows[column]);
    };
    reigns.clear();
    for (int column = 0; column < width; ++column) {
      if (rows[column] == kNoRow) continue;
      while (!reigns.empty() && distance(column, reigns.back().from) <
                                    distance(reigns.back().column, reigns.back().from)) {
        reigns.pop_back();
      }
      int from = 0;
      if (!reigns.empty()) {
        const int rival = reigns.back().column;
        from = 1 + (distance(column, 0) - distance(rival, 0)) / (2 * (column - rival));
      }
      if (from < width) reigns.push_back({column, from});
    }
    for (int x = width - 1; x >= 0; --x) {
      if (x < reigns.back().from) reigns.pop_back();
      const int column = reigns.back().column;
      visit(start + x, static_cast<std::size_t>(rows[column]) * width + column,
            distance(column, x));
    }
  }
}

}  // namespace

bool detail::MayHideVoids(Range extent) {
  return extent.low <= kCommonMarkers[0] || extent.high >= kLargestMarker;
}

bool detail::MarkUndeclaredVoids(std::span<float> samples) {
  const auto is_marker = [](float sample) {
    int matches = int{std::abs(sample) >= kLargestMarker} & int{std::abs(sample) < HUGE_VALF};
    for (const float marker : kCommonMarkers) matches |= int{sample == marker};
    return matches != 0;
  };
  return MarkDistantMarkers(samples, is_marker, 1000);
}

bool detail::MarkBlackVoids(std::span<float> samples, double scale) {
  return MarkDistantMarkers(samples, [](float sample) { return sample == 0; }, 1000 / scale);
}

void detail::FillFromNearest(Pixels& samples, const Voids& voids) {
  if (voids.count == 0) return;
  const auto fill = [&](auto values) {
    ForEachNearest(voids, samples.Dimensions(),
                   [values](std::size_t at, std::size_t from, int) { values[at] = values[from]; });
  };
  if (samples.Type() == SampleType::kF32) return fill(samples.Samples<float>());
  fill(samples.Samples<std::uint16_t>());
}

detail::Voids detail::FindSea(const Voids& voids, Size size) {
  constexpr int kShoreSamples = 8;
  enum State : std::uint8_t { kLand, kVoid, kFarVoid, kInland, kSea };
  if (voids.count == 0) return {};
  std::vector<std::uint8_t> state(voids.marks);
  ForEachNearest(voids, size, [&](std::size_t at, std::size_t, int squared) {
    if (squared > kShoreSamples * kShoreSamples) state[at] = kFarVoid;
  });

  const std::size_t width = size.width;
  // Flood-fills the voids connected to `start`. Returns whether they reach the edge.
  const auto flood = [&](std::size_t start, State to) {
    bool at_edge = false;
    std::queue<std::size_t> front;
    front.push(start);
    for (state[start] = to; !front.empty(); front.pop()) {
      const std::size_t at = front.front();
      const auto step = [&](bool inside, std::size_t next) {
        at_edge |= !inside;
        if (!inside || state[next] == kLand || state[next] == to) return;
        state[next] = to;
        front.push(next);
      };
      step(at % width != 0, at - 1);
      step(at % width != width - 1, at + 1);
      step(at >= width, at - width);
      step(at + width < state.size(), at + width);
    }
    return at_edge;
  };
  for (std::size_t at = 0; at < state.size(); ++at) {
    if (state[at] == kFarVoid && flood(at, kInland)) flood(at, kSea);
  }
  Voids sea{std::move(state)};
  for (std::uint8_t& mark : sea.marks) sea.count += mark = mark == kSea;
  return sea.count != 0 ? std::move(sea) : Voids{};
}

}  // namespace tsbm
