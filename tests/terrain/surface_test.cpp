// Heights, rays, ranges and coarse reads, against a plain list of triangles.
#include <array>
#include <cmath>

#include "terrain/workshop.h"
#include "tsbm/terrain/maps.h"

namespace tsbm::test {
namespace {

using Triple = std::array<double, 3>;

Triple Minus(const Triple& a, const Triple& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
double Dot(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Triple Cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
WorldVector VectorOf(const Triple& a) { return {a[0], a[1], a[2]}; }

struct Mesh {
  struct Met {
    double time = HUGE_VAL;
    Triple normal = {};
  };

  explicit Mesh(World& world) : spec(world.Spec()), posts(spec.bounds.Area()) {
    Must(world.Read("height", spec.bounds, posts));
  }

  Triple At(std::int64_t x, std::int64_t y) const {
    const double cell = static_cast<double>(spec.cell_mm) / 1000;
    return {static_cast<double>(spec.bounds.col0 + x) * cell,
            static_cast<double>(spec.bounds.row0 + y) * cell,
            spec.Metres(posts[y * spec.bounds.cols + x])};
  }

  // Solves for the ray's time and the place in each triangle, by Cramer's rule.
  Met Cast(const Triple& origin, const Triple& way) const {
    Met first;
    const double cell = static_cast<double>(spec.cell_mm) / 1000;
    const Triple start = Minus(At(0, 0), origin);
    for (std::int64_t y = 0; y + 1 < spec.bounds.rows; ++y) {
      for (std::int64_t x = 0; x + 1 < spec.bounds.cols; ++x) {
        const double aside = (start[0] + static_cast<double>(x) * cell) * way[1] -
                             (start[1] + static_cast<double>(y) * cell) * way[0];
        if (aside * aside > 4 * cell * cell * (way[0] * way[0] + way[1] * way[1])) continue;
        const Triple to = Minus(origin, At(x, y));
        const Triple diagonal = Minus(At(x + 1, y + 1), At(x, y));
        for (const Triple& corner : {At(x + 1, y), At(x, y + 1)}) {
          const Triple side = Minus(corner, At(x, y));
          const Triple normal = Cross(side, diagonal);
          const double facing = -Dot(way, normal);
          const double time = Dot(to, normal) / facing;
          const double u = -Dot(way, Cross(to, diagonal)) / facing;
          const double v = -Dot(way, Cross(side, to)) / facing;
          if (u >= -1e-9 && v >= -1e-9 && u + v <= 1 + 1e-9 && time >= 0 && time < first.time)
            first = {time, normal};
        }
      }
    }
    return first;
  }

  WorldSpec spec;
  Posts posts;
};

struct Surveyor {
  double Any(double least, double most) {
    return least + (most - least) * shop.random.Between(0, 1 << 30) / (1 << 30);
  }
  Triple AnyPost(const Mesh& mesh) {
    return mesh.At(shop.random.Between<std::int64_t>(0, mesh.spec.bounds.cols - 1),
                   shop.random.Between<std::int64_t>(0, mesh.spec.bounds.rows - 1));
  }

  void CheckRays(World& world, const Mesh& mesh, int count) {
    for (int i = 0; i < count; ++i) {
      // From afar, from under the ground, grazing it, and along the grid.
      Triple origin = AnyPost(mesh);
      Triple target = AnyPost(mesh);
      const bool grazes = i % 2 == 0;
      for (int axis = 0; axis < 3; ++axis) {
        origin[axis] += grazes ? Any(0.001, 0.02) : Any(-60, 90);
        target[axis] += Any(-0.02, 0.02);
      }
      if (i % 5 == 0) target[i % 3] = origin[i % 3];
      const Triple way = Minus(target, origin);
      const double time = mesh.Cast(origin, way).time;
      const auto met = Must(world.Raycast(VectorOf(origin), VectorOf(way)));
      REQUIRE(met.has_value() == (time != HUGE_VAL));
      if (!met) continue;
      ++hits;
      const Triple went = Minus({met->x, met->y, met->height}, origin);
      for (int axis = 0; axis < 3; ++axis) REQUIRE(std::abs(went[axis] - time * way[axis]) < 1e-5);
      const double metres = std::sqrt(Dot(went, went));
      CHECK(!Must(world.Raycast(VectorOf(origin), VectorOf(way), metres * 0.999)));
      CHECK(Must(world.Raycast(VectorOf(origin), VectorOf(way), metres * 1.001)));
    }
  }

  void CheckHeights(World& world, const Mesh& mesh) {
    const Triple least = mesh.At(0, 0);
    const Triple most = mesh.At(mesh.spec.bounds.cols - 1, mesh.spec.bounds.rows - 1);
    const double x = Any(least[0], most[0]);
    const double y = Any(least[1], most[1]);
    const auto [time, normal] = mesh.Cast({x, y, 1000}, {0, 0, -1});
    CHECK(std::abs(Must(world.HeightAt(x, y)) - (1000 - time)) < 1e-6);
    const WorldVector ours = Must(world.NormalAt(x, y));
    CHECK(ours.height > 0);
    CHECK(std::abs(Dot({ours.x, ours.y, ours.height}, normal)) ==
          doctest::Approx(std::sqrt(Dot(normal, normal))));
    // Straight down through posts, where triangles meet, and the world's corners.
    for (const Triple& post : {AnyPost(mesh), least, most}) {
      const auto met = Must(world.Raycast({post[0], post[1], 999}, {0, 0, -3}));
      REQUIRE(met);
      CHECK(std::abs(met->height - post[2]) < 1e-6);
    }
    CHECK(Must(world.HeightAt(most[0] + 5, HUGE_VAL)) == doctest::Approx(most[2]));
  }

  void CheckRanges(World& world) {
    for (int i = 0; i < 12; ++i) {
      const Region region = shop.AnyWindow(i % 2 == 0 ? 9 : 170).Grown(i % 3 * 20);
      Posts posts(region.Area());
      Must(world.Read("height", region, posts));
      const HeightRange range = Must(world.RangeOf(region));
      REQUIRE(range.low == world.Spec().Metres(std::ranges::min(posts)));
      REQUIRE(range.high == world.Spec().Metres(std::ranges::max(posts)));
    }
  }

  Workshop shop;
  int hits = 0;
};

TEST_CASE("heights, normals, rays and ranges agree with the triangles, as the world changes") {
  for (const bool streams : {false, true}) {
    CAPTURE(streams);
    Surveyor it{Workshop(730)};
    it.shop.most_cells = streams ? 8 : 30;
    Store store;
    WorldOptions options = streams ? store.Options(14) : WorldOptions{};
    if (streams) options.undo_bytes = 4 * kWorldTileBytes;
    World world = it.shop.Make(options);
    for (int i = 0; i < 24; ++i) {
      Edit edit = it.shop.AnyEdit(EditKind::kStroke);
      edit.brush.layer = "height";
      // Under the small budget some fail, which must leave no trace either.
      static_cast<void>(i % 3 == 2 ? world.Undo() : world.Apply(edit));
      if (i % 4 == 1) Must(world.BeginStroke("half-side=2m amount=30m", edit.points[0]));
      if (i % 4 == 3) world.CancelStroke();
      const Mesh mesh(world);
      if (i % 2 == 0) it.CheckRanges(world);
      it.CheckRays(world, mesh, 16);
      it.CheckHeights(world, mesh);
      it.CheckRanges(world);
    }
    CHECK(it.hits > 150);
  }
}

TEST_CASE("a ray loads the tiles that it crosses once, and then only those where it lands") {
  Store store;
  World world = Must(
      World::Make({1000, {0, 0, 4097, 129}, 0, 1'000'000}, BrushMaskRegistry(), store.Options(8)));
  const auto loads = [&] {
    store.calls = 0;
    CHECK(Must(world.Raycast({0, 30, 900}, {4000, 0, -600})) == std::nullopt);
    return store.calls;
  };
  CHECK(loads() > 64);
  CHECK(loads() == 0);
}

TEST_CASE("queries on the largest world, the thinnest, and one far away") {
  World wide = Must(World::Make({1000, {-5, -5, 1LL << 31, 1LL << 31}, 0, 100'000}));
  Must(wide.ApplyText("brush half-side=9m amount=30m hardness=1\ndab 900000km,900000km"));
  const auto met = Must(wide.Raycast({0, 0, 20}, {1, 1, 0}));
  REQUIRE(met);
  CHECK(std::abs(met->x - 9e8) < 9);
  CHECK(Must(wide.RangeOf(wide.Spec().bounds)).high == doctest::Approx(30));
  CHECK(Must(wide.RangeOf({0, 0, 800'000'000, 1 << 30})).high == 0);

  const std::vector<float> metres{1, 2, 4};
  World thin = Must(World::FromHeights({2000, {-700'000'000 / 2, 63, 1, 3}, 0, 8000}, metres));
  CHECK(Must(thin.HeightAt(5, 129)) == doctest::Approx(3));
  CHECK(Must(thin.Raycast({-7e8, 0, 3}, {0, 1, 0}))->y == doctest::Approx(129));
  CHECK(Must(thin.RangeOf({0, 64, 9, 9})).low == doctest::Approx(2));
  CHECK(Must(Must(World::Make({300, {0, 0, 8, 8}})).Raycast({2.1, 0.3, 50}, {0, 0, -1})));
  CHECK(!thin.Raycast({0, 0, 0}, {0, 0, 0}));
  CHECK(!thin.Raycast({NAN, 0, 0}, {0, 0, 1}));
  CHECK(!thin.HeightAt(0, NAN));
}

TEST_CASE("a level reads every so many posts, and normals are those of the relief") {
  Workshop shop(731);
  World world = shop.Edited(shop.AnyList(20));
  for (const int level : {1, 3, 7}) {
    const Region region{(-90 >> level) - 1, -50 >> level, (290 >> level) + 3, (200 >> level) + 2};
    Posts coarse(region.Area());
    Must(world.Read("height", region, coarse, 0, level));
    for (std::int64_t i = 0; i < std::ssize(coarse); i += 7) {
      std::uint32_t post = 0;
      Must(world.Read("height",
                      {(region.col0 + i % region.cols) << level,
                       (region.row0 + i / region.cols) << level, 1, 1},
                      std::span(&post, 1)));
      REQUIRE(coarse[i] == post);
    }
    CHECK(!world.Read("height", region, coarse, 0, 32));
  }

  const std::vector<float> ramp{0, 1, 2, 0, 1, 2};
  World slope = Must(World::FromHeights({1000, {0, 0, 3, 2}, 0, 8000}, ramp));
  std::vector<float> normals(6);
  Must(ReadNormals(slope, {1, 1, 2, 1}, normals));
  for (int i = 0; i < 6; ++i) CHECK(normals[i] == doctest::Approx((i % 3 - 1) * std::sqrt(0.5)));
  CHECK(!ReadNormals(slope, {0, 0, 3, 1}, normals));
}

TEST_CASE("a world starts from the heights that it is given, or says which do not fit") {
  Workshop shop(732);
  std::vector<std::uint16_t> units(shop.spec.bounds.Area());
  for (std::uint16_t& unit : units) unit = shop.random.Between<std::uint16_t>(0, 65535);
  units[0] = 0;
  units[1] = 65535;
  World world = Must(World::FromHeights(shop.spec, units));
  std::vector<float> metres(units.size());
  Must(world.Read("height", shop.spec.bounds, metres));
  CHECK(metres[500] == doctest::Approx(-50 + 300 * units[500] / 65535.0));
  std::vector<std::uint16_t> again(units.size());
  Must(Must(World::FromHeights(shop.spec, metres)).Read("height", shop.spec.bounds, again));
  CHECK(again == units);
  CHECK(world.Hash() == Must(world.Hash(shop.spec.bounds)));
  CHECK(!world.CanUndo());

  const auto refusal = [&] { return World::FromHeights(shop.spec, metres).error().message; };
  metres[231] = 251;
  CHECK(refusal().starts_with("the height in row 1, column 1 is 251m"));
  metres[231] = NAN;
  CHECK(refusal().find("voids") != std::string::npos);
  metres.resize(200);
  CHECK(refusal().starts_with("there are 200 heights"));
}

}  // namespace
}  // namespace tsbm::test
