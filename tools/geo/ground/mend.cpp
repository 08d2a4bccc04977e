#include "geo/ground/mend.h"

#include <algorithm>
#include <array>

namespace tsbm::geo {
namespace {

// One row or column, in either direction. Beyond its ends are voids.
struct Transect {
  float* first;
  std::int64_t step;
  std::int64_t count;

  float At(std::int64_t i) const { return i >= 0 && i < count ? first[i * step] : NAN; }
  void Set(std::int64_t i, float height) const { first[i * step] = height; }
  Transect Reversed() const { return {first + (count - 1) * step, -step, count}; }
};

void ForRowsThenColumns(Heights& heights, void (*mend)(const Transect&)) {
  for (std::int64_t row = 0; row < heights.rows; ++row) mend({&heights(0, row), 1, heights.cols});
  for (std::int64_t col = 0; col < heights.cols; ++col)
    mend({&heights(col, 0), heights.cols, heights.rows});
}

void Bridge(const Transect& line) {
  std::int64_t last = -1;  // That was valid.
  for (std::int64_t i = 0; i < line.count; ++i) {
    if (std::isnan(line.At(i))) continue;
    for (std::int64_t at = last + 1; at < i && last >= 0 && i - last <= kMendedSamples / 2 + 1;
         ++at) {
      line.Set(at, std::lerp(line.At(last), line.At(i),
                             static_cast<float>(at - last) / static_cast<float>(i - last)));
    }
    last = i;
  }
}

void ExtendForward(const Transect& line) {
  for (std::int64_t i = 1; i < line.count; ++i) {
    if (!std::isnan(line.At(i)) || std::isnan(line.At(i - 1))) continue;
    // The gentler of the last two slopes, so that a cliff is not continued.
    const float last = line.At(i - 1) - line.At(i - 2);
    const float before = line.At(i - 2) - line.At(i - 3);
    const float slope = last * before > 0 ? (std::abs(last) < std::abs(before) ? last : before) : 0;
    for (int n = 0; n < kMendedSamples && i < line.count && std::isnan(line.At(i)); ++n, ++i)
      line.Set(i, line.At(i - 1) + slope);
  }
}

// The greatest of the samples times `sign`, such as a sea's level. If only the rim reaches that,
// the ground is still climbing or falling there, and there is no limit.
float LimitOf(const Heights& heights, float sign) {
  float inside = -INFINITY;
  for (std::int64_t row = 1; row < heights.rows - 1; ++row) {
    for (std::int64_t col = 1; col < heights.cols - 1; ++col) {
      const float around = heights(col - 1, row) + heights(col + 1, row) + heights(col, row - 1) +
                           heights(col, row + 1);
      if (!std::isnan(around)) inside = std::max(inside, sign * heights(col, row));
    }
  }
  const auto beyond = [=](float height) { return sign * height > inside; };
  return std::ranges::any_of(heights.values, beyond) || std::isinf(inside) ? INFINITY : inside;
}

}  // namespace

std::vector<std::size_t> RemoveSpikes(Heights& heights, double least) {
  const Heights before = heights;
  const auto at = [&](std::int64_t col, std::int64_t row) {
    return col >= 0 && col < before.cols && row >= 0 && row < before.rows ? before(col, row) : NAN;
  };
  std::vector<std::size_t> spikes;
  std::vector<float> guesses;
  for (std::int64_t row = 0; row < before.rows; ++row) {
    for (std::int64_t col = 0; col < before.cols; ++col) {
      // Each pair of opposite neighbours guesses the height between them. On a summit or a ridge
      // they disagree about as much as they miss; around a spike they agree.
      constexpr std::array<int, 2> kWays[] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};
      guesses.clear();
      for (const auto [x, y] : kWays)
        guesses.push_back((at(col + x, row + y) + at(col - x, row - y)) / 2);
      const auto is_void = [](float guess) { return std::isnan(guess); };
      if (std::erase_if(guesses, is_void) > 1) {  // At the rim, single neighbours must do.
        guesses.clear();
        for (const auto [x, y] : kWays)
          guesses.insert(guesses.end(), {at(col + x, row + y), at(col - x, row - y)});
        std::erase_if(guesses, is_void);
      }
      if (guesses.size() < 3) continue;
      const auto [low, high] = std::ranges::minmax(guesses);
      if (std::abs(before(col, row) - (low + high) / 2) > std::max(4.0 * (high - low), least)) {
        heights(col, row) = (low + high) / 2;
        spikes.push_back(row * before.cols + col);
      }
    }
  }
  return spikes;
}

void BridgeGaps(Heights& heights) { ForRowsThenColumns(heights, Bridge); }

void ExtendEdges(Heights& heights) {
  const float least = -LimitOf(heights, -1);
  const float most = LimitOf(heights, 1);
  ForRowsThenColumns(heights, [](const Transect& line) {
    ExtendForward(line);
    ExtendForward(line.Reversed());
  });
  for (float& height : heights.values) height = std::clamp(height, least, most);
}

Heights Envelope(const Heights& heights, float sign) {
  // Far beyond any ground. At the rim and beside a void, nothing is known.
  Heights envelope(heights.cols, heights.rows, sign * 1e30F);
  for (std::int64_t row = 2; row < heights.rows - 2; ++row) {
    for (std::int64_t col = 2; col < heights.cols - 2; ++col) {
      const auto at = [&](std::int64_t x, std::int64_t y) {
        return sign * heights(col + x, row + y);
      };
      float extreme = -INFINITY;
      float bulge = INFINITY;
      float sum = 0;  // NaN, if there is a void.
      for (const int y : {-1, 0, 1}) {
        for (const int x : {-1, 0, 1}) {
          const float own =
              4 * at(x, y) - at(x - 1, y) - at(x + 1, y) - at(x, y - 1) - at(x, y + 1);
          extreme = std::max(extreme, at(x, y));
          bulge = std::min(bulge, own);
          sum += own;
        }
      }
      // A paraboloid passes its highest sample by up to an eighth of the bulge.
      if (!std::isnan(sum)) envelope(col, row) = sign * (extreme + std::max(bulge, 0.0F) / 4);
    }
  }
  return envelope;
}

}  // namespace tsbm::geo
