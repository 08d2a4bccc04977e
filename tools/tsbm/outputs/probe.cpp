#include "probe.h"

#include <cmath>
#include <numbers>

#include "common/io/console.h"

namespace tsbm::cli {
namespace {

// Posts share a window if that is less work, up to this much memory.
constexpr double kMostSharedBytes = 1 << 30;

double MetresAt(const WorldSpec& spec, std::int64_t post) {
  return static_cast<double>(post) * static_cast<double>(spec.cell_mm) / 1000;
}

PostRegion PostNear(WorldPoint place, const WorldSpec& spec) {
  const auto nearest = [&](std::int64_t mm) {
    return std::llround(
        std::floor(static_cast<double>(mm) / static_cast<double>(spec.cell_mm) + 0.5));
  };
  const PostRegion post{nearest(place.x_mm), nearest(place.y_mm), 1, 1};
  if (spec.bounds.Contains(post)) return post;
  throw UsageFailure(
      fmt::format("{},{} is outside the world, which runs from {} to {}", LengthText(place.x_mm),
                  LengthText(place.y_mm), PlaceText(spec, spec.bounds.col0, spec.bounds.row0),
                  PlaceText(spec, spec.bounds.Right() - 1, spec.bounds.Bottom() - 1)));
}

Json RecordOf(World& world, const PostRegion& post, const std::vector<std::int64_t>& lines) {
  const WorldSpec& spec = world.Spec();
  const Relief relief = Must(Relief::Of(world, post));
  const std::uint32_t height = relief.At(post.col0, post.row0);
  const auto [across, down] = relief.GradientAt(post.col0, post.row0);
  const double slope = std::atan(std::hypot(across, down)) * 180 / std::numbers::pi;
  Json record = {{"x_m", MetresAt(spec, post.col0)},
                 {"y_m", MetresAt(spec, post.row0)},
                 {"height_m", spec.HasHeights() ? Json(spec.Metres(height)) : Json()},
                 {"slope", spec.HasHeights() ? Json(slope) : Json()},
                 {"layers", Json::object()},
                 {"lines", lines},
                 {"units", static_cast<double>(height) / kPostUnit}};
  for (const std::string& layer : spec.layers)
    record["layers"][layer] = static_cast<double>(PostsOf(world, layer, post).front()) / kPostMax;
  return record;
}

void AddPlaceOnEarth(Json& record, const Terrain& terrain, const PostRegion& post) {
  const auto placement = terrain.Start().PlacementOfPosts(terrain.RealBounds(), terrain.Every());
  if (!placement) return;
  const auto [east, north] =
      placement->At(static_cast<double>(post.col0), static_cast<double>(post.row0));
  record["easting"] = east;
  record["northing"] = north;
}

}  // namespace

std::vector<Json> Probe(const Terrain& terrain, std::span<const WorldPoint> places,
                        const Replay::Progress& progress) {
  std::vector<PostRegion> posts;
  for (const WorldPoint& place : places) posts.push_back(PostNear(place, terrain.Spec()));

  // Each window takes as many of the next posts as are cheaper together than apart.
  std::vector<Json> records;
  for (std::size_t first = 0, end = 1; first < posts.size(); first = end++) {
    PostRegion window = posts[first];
    for (double apart = end < posts.size() ? terrain.CostOf(window, 1).work : 0; end < posts.size();
         ++end) {
      const PostRegion wider = window | posts[end];
      if (static_cast<double>(wider.cols) * static_cast<double>(wider.rows) > kMostSharedBytes / 4)
        break;
      const auto together = terrain.Replayer().CostOf(wider, terrain.Options(), 1);
      apart += terrain.CostOf(posts[end], 1).work;
      if (!together || together->work > apart || together->bytes > kMostSharedBytes) break;
      window = wider;
    }
    const auto watched = std::span(posts).subspan(first, end - first);
    ReplayedWindow replayed = terrain.Window(window, progress, {.margin = 1, .watched = watched});
    for (std::size_t i = 0; i < watched.size(); ++i) {
      records.push_back(RecordOf(replayed.world, watched[i], replayed.lines[i]));
      AddPlaceOnEarth(records.back(), terrain, watched[i]);
    }
  }
  return records;
}

std::string PlaceText(const WorldSpec& spec, std::int64_t col, std::int64_t row) {
  if (col == 0 && row == 0) return "0,0";
  return fmt::format("{:.12g}m,{:.12g}m", MetresAt(spec, col), MetresAt(spec, row));
}

}  // namespace tsbm::cli
