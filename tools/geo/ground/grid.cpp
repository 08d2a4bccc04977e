#include "geo/ground/grid.h"

#include <numbers>

#include "common/io/console.h"

namespace tsbm::geo {
namespace {

constexpr double kRadian = std::numbers::pi / 180;

// Points all over the tiles, in another system.
Points Footprint(const std::vector<Tile>& tiles, const Crs& crs) {
  Points all;
  std::optional<Transform> transform;
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    if (i == 0 || tiles[i].crs != tiles[i - 1].crs) transform.emplace(tiles[i].crs, crs);
    Points mesh = tiles[i].affine(tiles[i].Samples().Mesh());
    // The outer samples of a tile may hang over a pole.
    if (const double pole = tiles[i].crs.Turn() / 4; pole != 0) {
      for (Point& point : mesh) point.y = std::clamp(point.y, -pole, pole);
    }
    for (const Point point : (*transform)(mesh)) {
      if (std::isfinite(point.x)) all.push_back(point);
    }
  }
  return all;
}

// The mean of some places in degrees, taken in space so that the date line plays no part.
Point MeanPlace(const Points& places) {
  double x = 0, y = 0, z = 0;
  for (const Point place : places) {
    x += std::cos(place.y * kRadian) * std::cos(place.x * kRadian);
    y += std::cos(place.y * kRadian) * std::sin(place.x * kRadian);
    z += std::sin(place.y * kRadian);
  }
  return {std::atan2(y, x) / kRadian, std::atan2(z, std::hypot(x, y)) / kRadian};
}

// In degrees.
Point MiddleOfTiles(const std::vector<Tile>& tiles) {
  const Crs degrees = tiles[0].crs.Degrees();
  const Point mean = MeanPlace(Footprint(tiles, degrees));
  return {std::round(mean.x * 1e4) / 1e4, std::round(mean.y * 1e4) / 1e4};
}

struct Distortion {
  double scale = 0;  // The share by which a length is wrong, in the worst direction.
  double turn = 0;   // Degrees between the grid's north and the true one.
};

// At a place in degrees. It is infinite for a system that cannot hold the place, or mirrors it.
Distortion DistortionOf(const Crs& crs, Point place) {
  const Points at = Transform(crs.CentredOn(place), crs)(Points{{0, 0}, {1, 0}, {0, 1}});
  const Point east{at[1].x - at[0].x, at[1].y - at[0].y};
  const Point north{at[2].x - at[0].x, at[2].y - at[0].y};
  const double uniform = std::hypot(east.x + north.y, east.y - north.x) / 2;
  const double uneven = std::hypot(east.x - north.y, east.y + north.x) / 2;
  if (!std::isfinite(uniform + uneven)) return {HUGE_VAL, HUGE_VAL};
  return {std::abs(uniform - 1) + uneven, std::abs(std::atan2(north.x, north.y)) / kRadian};
}

bool IsInMetres(const Crs& crs) { return !crs.IsGeographic() && crs.Unit() == 1; }

Crs ChooseCrs(const std::vector<Tile>& tiles, Point centre, const GroundOptions& options) {
  if (const std::optional<Crs> asked = Crs::Parse(options.crs, "--crs")) {
    const std::string instead =
        "; give a projection in metres that suits the place, or leave it out";
    if (!IsInMetres(*asked))
      throw cli::UsageFailure("--crs: " + Quoted(options.crs) + " is not in metres" + instead);
    // sculpt takes the cell of Web Mercator as measured on the ground.
    const double error = DistortionOf(*asked, centre).scale;
    const std::string wrong =
        fmt::format("lengths in {} are {:.1f}% wrong there", asked->Name(), 100 * error);
    if (!std::isfinite(error)) throw Refusal("--crs: it does not reach the place" + instead);
    if (error > (asked->IsWebMercator() ? 0.01 : 0.05)) throw Refusal("--crs: " + wrong + instead);
    if (error > 0.005) cli::NoteAbout("--crs", wrong);
    return *asked;
  }
  // Keeping the inputs' own projection keeps their eastings, and spares them a turn.
  const Crs& own = tiles[0].crs;
  if (IsInMetres(own) && !own.IsWebMercator() &&
      std::ranges::all_of(tiles, [&](const Tile& tile) { return tile.crs == own; })) {
    const Distortion distortion = DistortionOf(own, centre);
    if (distortion.scale <= 0.001 && distortion.turn <= 3.5) return own;
  }
  return own.CentredOn(centre);
}

}  // namespace

Grid PlanGrid(const std::vector<Tile>& tiles, const GroundOptions& options) {
  const Point centre = options.centre ? *options.centre : MiddleOfTiles(tiles);
  Grid grid{.crs = ChooseCrs(tiles, centre, options),
            .cell = static_cast<double>(options.cell_mm) / 1000};
  Point posts;
  if (options.size_mm) {
    const auto [across, down] = *options.size_mm;
    if (std::min(across, down) < 2 * options.cell_mm) {
      throw cli::UsageFailure(
          fmt::format("--size: {} is less than two cells; give it a unit, as in 2km",
                      LengthText(std::min(across, down))));
    }
    const auto odd = [&](std::int64_t mm) {
      const std::int64_t half = (mm + 2 * options.cell_mm - 1) / (2 * options.cell_mm);
      return static_cast<double>(2 * half + 1);
    };
    posts = {odd(across), odd(down)};
    grid.middle = Transform(grid.crs.Degrees(), grid.crs)(centre);
  } else {
    const Box box = Box::Around(Footprint(tiles, grid.crs));
    if (box.Empty()) throw Refusal("the inputs' coordinates lie outside their coordinate system");
    posts = {std::max(std::round(box.Width() / grid.cell), 1.0),
             std::max(std::round(box.Height() / grid.cell), 1.0)};
    grid.middle = box.Middle();
  }

  const auto past_limit = [&](const std::string& cause, const char* or_else) {
    return cli::InputFailure({ErrorCode::kPastLimit,
                              options.size_mm
                                  ? fmt::format("{}; give a smaller --size{}", cause, or_else)
                                  : fmt::format("{}; choose a part with --centre and --size{}; {}",
                                                cause, or_else, CoverageText(tiles, options))});
  };
  // At this distance from its middle, a flat map is 1% wrong.
  const double longer = std::max(posts.x, posts.y);
  const double widest = 0.283 * OSRGetSemiMajor(grid.crs.Handle(), nullptr);
  if (longer * grid.cell > widest && options.crs.empty()) {
    throw past_limit(
        fmt::format("no flat grid is true to scale over more than {:.0f}km", widest / 1000), "");
  }
  if (longer > kMaxImageSide) {
    throw past_limit(
        fmt::format("the grid would be {:.0f}x{:.0f} posts, past the limit of {} a side", posts.x,
                    posts.y, kMaxImageSide),
        ", or a larger --cell");
  }
  grid.cols = static_cast<std::int64_t>(posts.x);
  grid.rows = static_cast<std::int64_t>(posts.y);
  return grid;
}

std::string CoverageText(const std::vector<Tile>& tiles, const GroundOptions& options) {
  Points places = Footprint(tiles, tiles[0].crs.Degrees());
  const Box plain = Box::Around(places);
  const double middle = MeanPlace(places).x;
  for (Point& place : places) place.x = Unwrapped(place.x, middle, 360);
  const Box unwrapped = Box::Around(places);
  const Box box = unwrapped.Width() < 180 ? unwrapped : plain;
  std::string text = "the inputs cover " + DegreesText(box);
  if (!options.centre) return text;
  const auto covers = [&](double x, double y) {
    return box.Holds({Unwrapped(x, box.Middle().x, 360), y});
  };
  const auto [x, y] = *options.centre;
  if (covers(x, y)) return text;
  if (covers(y, x))
    return text + fmt::format(". Latitude and longitude seem swapped; give --centre {},{}", x, y);
  for (const Point signs : {Point{-1, 1}, Point{1, -1}, Point{-1, -1}}) {
    if (!covers(signs.x * x, signs.y * y)) continue;
    return text + fmt::format(". South and west are negative; try --centre {},{}", signs.y * y,
                              signs.x * x);
  }
  return text;
}

}  // namespace tsbm::geo
