#include "geo/ground/voids.h"

#include "common/io/console.h"

namespace tsbm::geo {
namespace {

bool AnyMarked(const Marks& marks) {
  return std::ranges::find(marks.values, 1) != marks.values.end();
}

// The posts that lie more than so many samples from any that has at least this cover.
Marks FarFrom(Cover least, double samples, const Resampled& ground, const Grid& grid) {
  Marks marks =
      Dilated(MarksWhere(ground.cover, [&](std::size_t at) { return ground.cover[at] >= least; }),
              std::llround(samples * std::max(ground.spacing / grid.cell, 1.0)));
  for (std::uint8_t& mark : marks.values) mark ^= 1;
  return marks;
}

// The voids that are joined to the edge of the data or of the grid.
Marks OpenVoids(const Plane<Cover>& cover) {
  const Marks empty = MarksWhere(cover, [&](std::size_t at) { return cover[at] != kValid; });
  return Flooded(
      MarksWhere(cover,
                 [&](std::size_t at) {
                   return cover[at] == kOutside ||
                          (empty[at] != 0 && cover.ForNeighbours(at, [](std::size_t) {}) < 4);
                 }),
      empty);
}

// The sea is the wide voids that reach the edge of the data. The grid's own edge may only cut
// through a hole, so this takes a coarse look around it.
Marks FindSea(const Resampled& ground, const std::vector<Tile>& tiles, const Grid& grid,
              bool look_around) {
  constexpr double kShoreSamples = 8;
  constexpr double kSamplesAround = 1000;
  Marks seeds = FarFrom(kValid, kShoreSamples, ground, grid);
  if (!AnyMarked(seeds)) return seeds;
  const Marks open = OpenVoids(ground.cover);
  for (std::size_t at = 0; at < seeds.size(); ++at)
    seeds[at] = ground.cover[at] != kOutside ? seeds[at] & open[at] : 0;
  if (look_around && AnyMarked(seeds)) {
    const double margin = std::min(kSamplesAround * ground.spacing, 50e3);
    const Box box = grid.Extent().Grown(margin, margin);
    const double cell = std::max(2 * ground.spacing, std::max(box.Width(), box.Height()) / 1024);
    const Grid around{grid.crs, grid.middle, cell, std::llround(box.Width() / cell) + 1,
                      std::llround(box.Height() / cell) + 1};
    const Marks open_around = OpenVoids(Resample(tiles, around, false)->cover);
    const auto within = [&](std::int64_t at, std::int64_t posts, std::int64_t around_posts) {
      return static_cast<std::int64_t>((static_cast<double>(2 * at + 1 - posts) * grid.cell / cell +
                                        static_cast<double>(around_posts)) /
                                       2);
    };
    for (std::int64_t row = 0; row < grid.rows; ++row) {
      for (std::int64_t col = 0; col < grid.cols; ++col)
        seeds(col, row) &=
            open_around(within(col, grid.cols, around.cols), within(row, grid.rows, around.rows));
    }
  }
  return Flooded(std::move(seeds), MarksWhere(open, [&](std::size_t at) {
                   return ground.cover[at] == kVoid || ground.cover[at] == kBetweenTiles;
                 }));
}

enum class Shore { kLand, kVoids, kZero };

// What the data holds where it borders on some posts that it does not cover.
Shore ShoreOf(const Marks& missing, const Resampled& ground) {
  std::size_t voids = 0, zeros = 0, land = 0;
  for (std::size_t at = 0; at < missing.size(); ++at) {
    if (missing[at] == 0) continue;
    missing.ForNeighbours(at, [&](std::size_t next) {
      if (ground.cover[next] == kVoid) ++voids;
      if (ground.cover[next] == kValid) ++(std::abs(ground.heights[next]) < 1 ? zeros : land);
    });
  }
  return 100 * land > voids + zeros ? Shore::kLand : zeros > voids ? Shore::kZero : Shore::kVoids;
}

}  // namespace

FilledGround FillVoids(std::optional<Resampled> resampled, const std::vector<Tile>& tiles,
                       const Grid& grid, const GroundOptions& options) {
  const Cover best = resampled ? std::ranges::max(resampled->cover.values) : kOutside;
  if (best == kVoid)
    throw Refusal("the inputs have only voids there; choose a place that has heights");
  if (best != kValid)
    throw Refusal("the place lies outside the data: " + CoverageText(tiles, options));
  Resampled& ground = *resampled;
  ground.weights = {};
  FilledGround filled{.voids =
                          ground.cover.size() - std::ranges::count(ground.cover.values, kValid)};
  if (filled.voids == 0) return {std::move(ground.heights)};

  // A sliver between two tiles is not missing. Nor are the corners that turning the inputs leaves,
  // if the grid is there to cover them.
  const Marks uncovered = MarksWhere(ground.cover, [&](std::size_t at) {
    return ground.cover[at] == kBetweenTiles || (ground.cover[at] == kOutside && options.centre);
  });
  Marks missing = FarFrom(kVoid, 1, ground, grid);
  for (std::size_t at = 0; at < missing.size(); ++at) missing[at] &= uncovered[at];
  missing = Flooded(std::move(missing), uncovered);
  // The sets that cover the globe have no tile where there is only ocean.
  const bool global = std::ranges::any_of(tiles, &Tile::SpansWholeDegrees);
  const Shore shore = global && AnyMarked(missing) ? ShoreOf(missing, ground) : Shore::kLand;
  filled.missing_ocean = shore != Shore::kLand;
  if (options.centre && AnyMarked(missing) && !filled.missing_ocean &&
      options.sea == SeaFill::kLowest) {
    const double share = static_cast<double>(std::ranges::count(missing.values, 1)) /
                         static_cast<double>(missing.size());
    throw Refusal(fmt::format(
        "{:.0f}% of the place lies outside the data. Add the missing tiles, give a smaller --size, "
        "or if it is sea, give --voids 0m. The place spans {}, and {}",
        std::ceil(100 * share), DegreesText(Transform(grid.crs, grid.crs.Degrees())(grid.Extent())),
        CoverageText(tiles, options)));
  }

  if (options.sea != SeaFill::kNearest) {
    Marks sea = FindSea(ground, tiles, grid, /*look_around=*/options.centre.has_value());
    // Interpolation undershoots at a shore, and a post there is no valid height.
    float lowest = HUGE_VALF;
    for (const float height : ground.heights.values) lowest = std::min(lowest, height);
    lowest = std::max(lowest, ground.lowest);
    filled.sea_level = options.sea == SeaFill::kLevel
                           ? static_cast<float>(options.sea_level_mm) / 1000
                       : shore == Shore::kZero ? 0
                                               : lowest;
    if (options.centre || filled.missing_ocean) {
      for (std::size_t at = 0; at < sea.size(); ++at) sea[at] |= missing[at];
    }
    filled.sea = std::ranges::count(sea.values, 1);
    for (std::size_t at = 0; at < sea.size() && filled.sea != 0; ++at)
      ground.heights[at] = sea[at] != 0 ? filled.sea_level : std::max(ground.heights[at], lowest);
  }
  cli::Progress progress("filling voids");
  FillSmoothly(ground.heights,
               [&](double done) { progress.Update(std::llround(100 * done), 100); });
  filled.heights = std::move(ground.heights);
  return filled;
}

}  // namespace tsbm::geo
