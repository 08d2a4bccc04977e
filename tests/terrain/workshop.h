// Random edits of every kind, and worlds to try them on.
#pragma once

#include <fstream>
#include <map>
#include <vector>

#include "brush/studio.h"
#include "tsbm/terrain/edit_formats.h"
#include "tsbm/terrain/replay.h"

namespace tsbm::test {

using Posts = std::vector<std::uint32_t>;

inline void Must(const Status& status) {
  if (!status) FAIL(status.error().message);
}

inline std::vector<std::uint8_t> ReadFrozen(const std::string& name) {
  std::ifstream file(TSBM_SAMPLES_DIR "/../tests/frozen/" + name, std::ios::binary);
  REQUIRE(file);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Every layer of a region, one after another. One that the world lacks is zeros.
inline Posts AllPosts(World& world, const PostRegion& region) {
  const auto area = static_cast<std::size_t>(region.cols * region.rows);
  Posts posts(3 * area);
  std::size_t first = 0;
  for (const char* layer : {"height", "rock", "snow"}) {
    const Status read = world.Read(layer, region, std::span(posts).subspan(first, area));
    if (!read && read.error().code != ErrorCode::kUnknownName) Must(read);
    first += area;
  }
  return posts;
}

inline Posts AllPosts(World& world) { return AllPosts(world, world.Spec().bounds); }

/// An engine's copy of the posts, which it refreshes only where it is told to.
struct Mirror {
  explicit Mirror(World& world) : posts(AllPosts(world)) {}

  void Check(World& world) {
    const auto [col0, row0, cols, rows] = world.Spec().bounds;
    for (const auto& [layer, region] : world.TakeChanges()) {
      const int plane = layer == "height" ? 0 : layer == "rock" ? 1 : 2;
      const std::int64_t first = (plane * rows + region.row0 - row0) * cols + region.col0 - col0;
      Must(world.Read(layer, region, std::span(posts).subspan(first), cols));
    }
    REQUIRE(posts == AllPosts(world));
  }

  Posts posts;
};

/// Tiles that start as hills, and that are kept when a world hands them back.
struct Store {
  std::map<TileKey, Posts> tiles;
  int calls = 0;
  int failing_call = -1;

  static void Start(const TileKey& key, std::span<std::uint32_t> posts) {
    for (std::int64_t i = 0; key.layer == kHeightLayer && i < std::ssize(posts); ++i) {
      const std::int64_t x = key.x * 64 + i % 64;
      const std::int64_t y = key.y * 64 + i / 64;
      posts[i] = static_cast<std::uint32_t>((1 << 30) + (x * x % 8191 + y * y % 4093) * 9973);
    }
  }

  WorldOptions Options(std::size_t budget_tiles = 1 << 16) {
    WorldOptions options{.budget_bytes = budget_tiles * kWorldTileBytes};
    options.load_tile = [this](const TileKey& key, std::span<std::uint32_t> posts) -> Status {
      if (calls++ == failing_call) return Error{ErrorCode::kBadValue, "no disk"};
      Start(key, posts);
      if (tiles.contains(key)) std::ranges::copy(tiles[key], posts.begin());
      return {};
    };
    options.store_tile = [this](const TileKey& key,
                                std::span<const std::uint32_t> posts) -> Status {
      if (calls++ == failing_call) return Error{ErrorCode::kBadValue, "no disk"};
      tiles[key] = Posts(posts.begin(), posts.end());
      return {};
    };
    return options;
  }
};

struct Workshop : Studio {
  Random random;
  // Its edges cut tiles, on both sides of the origin.
  WorldSpec spec{500, {-70, -40, 230, 170}, -50'000, 250'000, 1 << 30, {"rock", "snow"}};
  std::int64_t most_cells = 30;  ///< Of a half-side.
  std::uint64_t hashes[3] = {0, AddNoise(16), AddNoise(64, 2)};

  explicit Workshop(std::uint64_t seed) : random(seed) {}

  bool OneIn(int count) { return random.Between(1, count) == 1; }
  Share AnyShare() { return Share::Exact(random.Between<std::uint32_t>(0, kShareOne)); }
  std::int64_t AnyHalfSide() {
    return random.Between<std::int64_t>(100, most_cells * spec.cell_mm);
  }

  PostRegion AnyWindow(std::int64_t most) {
    PostRegion window = spec.bounds;
    window.cols = random.Between<std::int64_t>(1, most);
    window.rows = random.Between<std::int64_t>(1, most);
    window.col0 += random.Between<std::int64_t>(0, spec.bounds.cols - window.cols);
    window.row0 += random.Between<std::int64_t>(0, spec.bounds.rows - window.rows);
    return window;
  }

  EditAmount AnyAmount(EditMode mode) {
    const bool rises = mode == EditMode::kRaise || mode == EditMode::kLower;
    const bool levels = mode == EditMode::kSet || mode == EditMode::kFill || mode == EditMode::kCut;
    if (levels && !OneIn(3))
      return {Height::Exact(random.Between<std::int64_t>(-(1 << 28), 1 << 28)), true};
    return {Height::Exact(random.Between<std::int64_t>(0, rises ? 1 << 28 : kPostMax))};
  }

  EditBrush AnyBrush() {
    EditBrush brush;
    brush.shape = {hashes[random.Between(0, 2)],
                   AnyHalfSide(),
                   static_cast<std::uint32_t>(random.Next()),
                   random.Between<std::uint32_t>(0, 1),
                   static_cast<BrushFalloff>(random.Between(0, 2)),
                   random.Between<std::uint32_t>(0, kBrushHardnessOne)};
    brush.mode = static_cast<EditMode>(random.Between(0, 7));
    brush.amount = AnyAmount(brush.mode);
    if (OneIn(4)) brush.more_masks = {hashes[1], hashes[0]};
    if (OneIn(2)) brush.strength = AnyShare();
    if (OneIn(4)) brush.layer = OneIn(2) ? "rock" : "snow";
    brush.pile = !OneIn(3);
    brush.cubic = OneIn(6);
    brush.follow = OneIn(3);
    if ((brush.mode == EditMode::kRaise || brush.mode == EditMode::kLower) && OneIn(3))
      brush.zero = Share::Exact(AnyShare() / 2);
    if (brush.mode == EditMode::kSmooth)
      brush.radius_mm = AnyMagnitude(random, most_cells * spec.cell_mm);
    if (brush.mode == EditMode::kTerrace) brush.step = spec.TerraceStep(random.Between(500, 9000));
    if (OneIn(6))
      brush.height = {.low = Height::Exact(random.Between(0, 1 << 30)),
                      .feather = Height::Exact(AnyMagnitude(random, 1 << 29))};
    if (OneIn(6))
      brush.slope = {.high = Degrees::Exact(random.Between(0, 1 << 29)),
                     .feather = Degrees::Exact(AnyMagnitude(random, 1 << 29))};
    if (OneIn(3)) {
      brush.jitter_position_mm = AnyHalfSide();
      brush.jitter_angle = Degrees::Exact(random.Between<std::uint32_t>(0, 1U << 31));
      brush.jitter_size = AnyShare();
      brush.jitter_amount = AnyShare();
      brush.seed = static_cast<std::uint32_t>(random.Next());
    }
    return brush;
  }

  Edit AnyEdit(EditKind kind) {
    Edit edit{kind, AnyBrush()};
    const auto [col0, row0, cols, rows] = spec.bounds;
    WorldPoint at{random.Between(col0 - 9, col0 + cols + 9) * spec.cell_mm,
                  random.Between(row0 - 9, row0 + rows + 9) * spec.cell_mm};
    const bool scatter = kind == EditKind::kScatter;
    const std::int64_t stride = 3 * most_cells * spec.cell_mm / 2;
    for (int left = scatter ? 2 : random.Between(1, 5); left > 0; --left) {
      EditPoint& point = edit.points.emplace_back(EditPoint{at});
      if (scatter || !OneIn(8)) {
        at.x_mm += random.Between(-stride, stride) | 1;
        at.y_mm += random.Between(-stride, stride) | 1;
      }
      if (scatter) continue;
      if (OneIn(3)) point.strength = AnyShare();
      if (OneIn(3)) point.half_side_mm = AnyHalfSide();
      if (OneIn(4)) point.amount = AnyAmount(edit.brush.mode);
      if (kind == EditKind::kStroke && OneIn(5)) point.dabs = random.Between<std::uint32_t>(1, 3);
    }
    if (kind != EditKind::kPath) edit.spacing_mm = random.Between(stride / 4, stride / 2);
    edit.curve = !scatter && OneIn(2);
    return edit;
  }

  Edit AnyEdit() { return AnyEdit(static_cast<EditKind>(random.Between(0, 4) % 3)); }

  EditList AnyList(int count) {
    EditList list{spec};
    for (int i = 0; i < count; ++i) list.edits.push_back(AnyEdit());
    return list;
  }

  World Make(WorldOptions options = {}) {
    return Must(World::Make(spec, masks, std::move(options)));
  }

  World Edited(const EditList& list, WorldOptions options = {}) {
    World world = Must(World::Make(list.spec, masks, std::move(options)));
    for (const Edit& edit : list.edits) Must(world.Apply(edit));
    return world;
  }
};

/// Plain strokes in the first four modes, in and around a map of 200 by 300 posts.
inline EditList Scribble(Studio& studio, Random& random) {
  EditList list{{100}};
  for (int i = 0; i < 24; ++i) {
    Edit stroke{.brush = {.shape = AnyScene(random, studio.AddNoise(64)).brush,
                          .mode = static_cast<EditMode>(i % 4)},
                .spacing_mm = 9000};
    stroke.brush.shape.HalfSide_mm = AnyMagnitude(random, 20'000);
    stroke.brush.amount = {Height::Units(random.Between<std::uint16_t>(0, 65535))};
    for (int k = 0; k <= i % 3; ++k) {
      stroke.points.push_back({{random.Between(-5000, 25'000), random.Between(-5000, 35'000)}});
    }
    list.edits.push_back(stroke);
  }
  return list;
}

/// Draws a stroke point by point and rest by rest, with a call between the steps, and leaves it
/// open. Its points' strengths serve as pressures. Returns the stroke that this should make.
template <typename Between>
Edit DrawLive(World& world, Edit stroke, Between between) {
  for (EditPoint& whole : stroke.points) {
    EditPoint point = whole;
    if (point.strength) whole.strength = *point.strength / 65536.0 * stroke.brush.strength / 65536;
    point.dabs = 0;
    Edit start = stroke;
    start.points = {point};
    Must(world.LiveStroke() ? world.ExtendStroke(point) : world.BeginStroke(start));
    for (std::uint32_t i = 0; i < whole.dabs; ++i) Must(world.RestStroke());
    between();
  }
  return stroke;
}

}  // namespace tsbm::test
