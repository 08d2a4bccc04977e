// Rectangles of posts, out of a world and into a new one.
#include <algorithm>
#include <cmath>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/base/text.h"
#include "tsbm/terrain/world/editor.h"

namespace tsbm {
namespace {

using detail::TileId;

// Copies every 2^level-th post, for a part of one tile of that coarser grid, into rows kRow apart.
Status GatherPosts(detail::Editor& editor, int layer, const Region& part, int level,
                   std::uint32_t* out) {
  const Region& bounds = editor.spec.bounds;
  std::int64_t cols[kWorldTileSide];
  std::int64_t rows[kWorldTileSide];
  for (int i = 0; i < kWorldTileSide; ++i) {
    cols[i] = std::clamp((part.col0 + i) << level, bounds.col0, bounds.Right() - 1);
    rows[i] = std::clamp((part.row0 + i) << level, bounds.row0, bounds.Bottom() - 1);
  }
  const auto run_end = [](const std::int64_t* posts, int first, std::int64_t count) {
    int end = first;
    while (end < count && posts[end] >> detail::kTileBits == posts[first] >> detail::kTileBits)
      ++end;
    return end;
  };
  for (int top = 0, bottom = 0; top < part.rows; top = bottom) {
    bottom = run_end(rows, top, part.rows);
    for (int left = 0, right = 0; left < part.cols; left = right) {
      right = run_end(cols, left, part.cols);
      editor.tiles.Release();
      const auto tile = editor.tiles.Read(
          {layer, rows[top] >> detail::kTileBits, cols[left] >> detail::kTileBits}, false);
      if (!tile) return tile.error();
      for (int y = top; y < bottom; ++y) {
        for (int x = left; x < right; ++x)
          out[y * detail::kRow + x] =
              (*tile)[detail::OffsetInTile(cols[x], rows[y], kWorldTileSide)];
      }
    }
  }
  return {};
}

Status CheckLevel(const Region& region, int level) {
  if (level < 0 || level > 31) return Error{ErrorCode::kBadValue, "the level is from 0 to 31"};
  const std::int64_t most = std::int64_t{1} << (62 - level);
  if (Region{}.Grown(most - kWorldTileSide).Contains(region)) return {};
  return Error{ErrorCode::kPastLimit, "at that level, the region lies too far outside any world"};
}

template <typename Post, typename Convert>
Status ReadPosts(detail::Editor& editor, std::string_view name, const Region& region,
                 std::span<Post> out, std::size_t pitch, int level, Convert convert) {
  const int layer = editor.tiles.FindLayer(name);
  if (layer < 0) {
    std::string known(kHeightLayer);
    for (const std::string& other : editor.spec.layers) known.append(", ").append(other);
    return Error{ErrorCode::kUnknownName,
                 "the world has no layer " + Quoted(name) + "; it has " + known};
  }
  Status status = CheckRegion(region);
  if (status) status = CheckLevel(region, level);
  if (status) status = detail::CheckBuffer(out.size(), region, pitch);
  if (!status) return status;
  detail::ForEachTile(layer, region, [&](TileId id) {
    const Region part = region & id.Posts();
    Post* first = &out[(part.row0 - region.row0) * pitch + (part.col0 - region.col0)];
    if constexpr (std::same_as<Post, std::uint32_t>) {
      if (level == 0)
        return static_cast<bool>(status = editor.tiles.Copy(layer, part, first, pitch));
    }
    std::uint32_t exact[kWorldTilePosts];
    status = level == 0 ? editor.tiles.Copy(layer, part, exact, detail::kRow)
                        : GatherPosts(editor, layer, part, level, exact);
    if (!status) return false;
    Vectorised([&] {
      for (std::int64_t y = 0; y < part.rows; ++y) {
        const std::uint32_t* row = exact + y * detail::kRow;
        std::transform(row, row + part.cols, first + y * pitch, convert);
      }
    });
    return true;
  });
  return status;
}

template <typename Value, typename Convert>
Result<World> Filled(Result<World> world, std::span<const Value> values, Convert convert) {
  if (!world) return world;
  const Region bounds = world->Spec().bounds;
  if (std::cmp_not_equal(values.size(), bounds.cols * bounds.rows)) {
    return Error{ErrorCode::kBadValue, "there are " + std::to_string(values.size()) +
                                           " heights for bounds of " + std::to_string(bounds.cols) +
                                           " by " + std::to_string(bounds.rows) + " posts"};
  }
  detail::Tiles& tiles = detail::EditorOf(*world).tiles;
  std::vector<std::uint32_t> posts(kWorldTilePosts);
  Status status;
  detail::ForEachTile(0, bounds, [&](TileId id) {
    const Region part = bounds & id.Posts();
    std::ranges::fill(posts, tiles.BaseOf(0));
    for (std::int64_t row = part.row0; row < part.Bottom(); ++row) {
      const Value* from = &values[(row - bounds.row0) * bounds.cols + part.col0 - bounds.col0];
      std::transform(from, from + part.cols,
                     &posts[detail::OffsetInTile(part.col0, row, kWorldTileSide)], convert);
    }
    tiles.Release();
    if (tiles.Streams() || tiles.HashOf(id, posts.data()) != 0)
      status = tiles.Replace(id, posts.data());
    return static_cast<bool>(status);
  });
  return status ? std::move(world) : status.error();
}

// Heights that a float has rounded past an end are let in.
Status CheckMetres(const WorldSpec& spec, std::span<const float> metres) {
  const double low = spec.Metres(0);
  const double high = spec.Metres(kPostMax);
  const double slack = 0x1p-23 * std::max(std::abs(low), std::abs(high));
  const auto unfit = std::ranges::find_if(
      metres, [&](double height) { return !(height >= low - slack && height <= high + slack); });
  if (unfit == metres.end()) return {};
  const std::int64_t at = unfit - metres.begin();
  const std::string which = "the height in row " + std::to_string(at / spec.bounds.cols) +
                            ", column " + std::to_string(at % spec.bounds.cols);
  if (!(std::abs(*unfit) < 1e9F))
    return Error{ErrorCode::kNotFinite, which + " is not a height; fill the voids first"};
  if (!spec.HasHeights())
    return Error{ErrorCode::kBadValue, which + " is not from 0 to 1; give the spec real heights"};
  return Error{ErrorCode::kBadValue, which + " is " + LengthText(std::llround(*unfit * 1000.0)) +
                                         ", outside the spec's " + LengthText(spec.low_mm) +
                                         " to " + LengthText(spec.high_mm) + "; widen them"};
}

}  // namespace

Result<World> World::FromHeights(WorldSpec spec, std::span<const float> metres,
                                 const BrushMaskRegistry& masks, WorldOptions options) {
  auto world = Make(std::move(spec), masks, std::move(options));
  if (!world) return world;
  if (Status fits = CheckMetres(world->Spec(), metres); !fits) return fits.error();
  const double low = world->Spec().Metres(0);
  const double per_metre = kPostMax / (world->Spec().Metres(kPostMax) - low);
  return Filled(std::move(world), metres, [=](double height) {
    return static_cast<std::uint32_t>(
        std::llround(std::clamp<double>((height - low) * per_metre, 0, kPostMax)));
  });
}

Result<World> World::FromHeights(WorldSpec spec, std::span<const std::uint16_t> units,
                                 const BrushMaskRegistry& masks, WorldOptions options) {
  return Filled(Make(std::move(spec), masks, std::move(options)), units,
                [](std::uint32_t unit) { return unit << 16; });
}

Status World::Read(std::string_view layer, const Region& region, std::span<std::uint32_t> exact,
                   std::size_t pitch, int level) {
  return ReadPosts(*editor_, layer, region, exact, pitch, level,
                   [](std::uint32_t post) { return post; });
}

Status World::Read(std::string_view layer, const Region& region, std::span<std::uint16_t> rounded,
                   std::size_t pitch, int level) {
  return ReadPosts(*editor_, layer, region, rounded, pitch, level, [](std::uint32_t post) {
    return static_cast<std::uint16_t>((post + 32768) >> 16);
  });
}

Status World::Read(std::string_view layer, const Region& region, std::span<float> real,
                   std::size_t pitch, int level) {
  const WorldSpec shares;
  const WorldSpec& scale = layer == kHeightLayer ? Spec() : shares;
  const double low = scale.Metres(0);
  const double per_unit = (scale.Metres(kPostMax) - low) / kPostMax;
  return ReadPosts(*editor_, layer, region, real, pitch, level,
                   [=](std::uint32_t post) { return static_cast<float>(low + post * per_unit); });
}

}  // namespace tsbm
