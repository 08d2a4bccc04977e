// What users of a terrain editor would see if a dab were wrong.
#include <cmath>
#include <limits>

#include "brush/studio.h"

namespace tsbm::test {
namespace {

constexpr BrushFalloff kFalloffs[] = {BrushFalloff::kNone, BrushFalloff::kLinear,
                                      BrushFalloff::kSmooth};

TEST_CASE("a brush is not half a cell off centre") {
  Studio studio;
  // Symmetric, but dark enough at its edges to pull the centre if it were misplaced.
  const std::uint64_t spot =
      studio.Add(4, {0, 0, 0, 0, 0, 65535, 65535, 0, 0, 65535, 65535, 0, 0, 0, 0, 0});
  for (const std::uint64_t hash : {std::uint64_t{0}, spot}) {
    for (const WorldPoint centre : {WorldPoint{0, 0}, {500, -500}, {-7250, 3125}}) {
      const Weights weights = studio.Dab({hash, 20'000, MaskAngleFromDegrees(17)}, 1000, centre);
      WorldPoint moment;
      weights.ForEach([&](std::int64_t col, std::int64_t row, std::int64_t weight) {
        moment.x_mm += weight * (col * 1000 - centre.x_mm);
        moment.y_mm += weight * (row * 1000 - centre.y_mm);
      });
      CHECK(std::abs(moment.x_mm) < weights.Volume());  // Within a millimetre.
      CHECK(std::abs(moment.y_mm) < weights.Volume());
    }
  }
}

TEST_CASE("posts on the texels' centres get the texels") {
  Studio studio;
  Random random(1);
  auto samples = random.Samples<std::uint16_t>(64 * 64);
  std::copy_n(std::begin({0, 1, 32767, 32768, 65534, 65535}), 6, samples.begin());
  const BrushMask::Ptr mask = studio.masks.Find(studio.Add(64, samples));
  for (int level = 0; level < mask->Levels(); ++level) {
    const int side = mask->LevelSide(level);
    const Brush brush{.MaskHash = mask->Hash(), .HalfSide_mm = side * 7, .Falloff = kFalloffs[0]};
    CHECK(studio.Prepare(brush, 14).Level() == level);
    const Weights weights = studio.Dab(brush, 14, {side * 7 - 7, side * 7 - 7});
    REQUIRE(weights.rect == PostRect{0, 0, side, side});
    weights.ForEach([&](std::int64_t col, std::int64_t row, std::int64_t weight) {
      CHECK(weight == mask->Texel(level, col, row));
    });
  }
}

TEST_CASE("angles turn from +X toward +Y, after the mirror") {
  Studio studio;
  Brush brush{studio.Add(2, {0, 65535, 0, 0}), 2, 0, 0, BrushFalloff::kNone};  // White at +X, -Y.
  CHECK(studio.Dab(brush, 1).At(1, -1) == 65536);
  brush.MaskAngle = kQuarterTurn;
  CHECK(studio.Dab(brush, 1).At(1, 1) == 65536);
  brush.Flags = kBrushMaskMirror;
  CHECK(studio.Dab(brush, 1).At(1, -1) == 65536);
}

TEST_CASE("a quarter turn or a mirror moves the weights and changes none") {
  Studio studio;
  const std::uint64_t hash = studio.AddNoise(128);
  Random random(2);
  for (int i = 0; i < 200; ++i) {
    const Scene scene = AnyScene(random, hash);
    const auto [x, y] = scene.centre;
    const auto [col0, row0, cols, rows] = scene.window;
    const Weights plain = Dab(studio.Prepare(scene.brush, scene.cell), {x, y}, scene.window);

    Brush brush = scene.brush;
    brush.MaskAngle += kQuarterTurn;
    const Weights turned =
        Dab(studio.Prepare(brush, scene.cell), {-y, x}, {1 - row0 - rows, col0, rows, cols});
    brush.MaskAngle = 0U - scene.brush.MaskAngle;
    brush.Flags ^= kBrushMaskMirror;
    const Weights mirrored =
        Dab(studio.Prepare(brush, scene.cell), {-x, y}, {1 - col0 - cols, row0, cols, rows});

    int changed = 0;
    plain.ForEach([&](std::int64_t col, std::int64_t row, std::int64_t weight) {
      changed += turned.At(-row, col) != weight || mirrored.At(-col, row) != weight ? 1 : 0;
    });
    CHECK(changed == 0);
  }
}

TEST_CASE("a turned square keeps its corners") {
  const Studio studio;
  for (int degrees = 0; degrees < 360; degrees += 15) {
    const Brush brush{0, 100'000, MaskAngleFromDegrees(degrees), 0, BrushFalloff::kNone};
    const double posts = static_cast<double>(studio.Dab(brush, 1000, {310, 470}).Volume()) / 65536;
    CHECK(posts == doctest::Approx(200 * 200).epsilon(0.005));
  }
  const Weights diamond = studio.Dab({0, 100, kQuarterTurn / 2, 0, BrushFalloff::kNone}, 1);
  CHECK(diamond.rect == PostRect{-141, -141, 283, 283});
  CHECK(diamond.At(141, 0) == 65536);
  CHECK(diamond.At(141, 1) == 0);
}

TEST_CASE("a hard edge takes the posts on it and none a millimetre beyond, at any size") {
  const Studio studio;
  for (const std::int64_t cell : {std::int64_t{1000}, kFar / 5}) {
    const Brush disc{0, 5 * cell, 12345, 0, BrushFalloff::kSmooth, kBrushHardnessOne};
    CHECK(studio.Dab(disc, cell).Volume() == 81 * 65536);
    CHECK(studio.Dab(disc, cell).At(3, 4) == 65536);
    CHECK(studio.Dab(disc, cell, {-1, 0}).At(3, 4) == 0);
    const Brush square{0, 5 * cell, kQuarterTurn, 0, BrushFalloff::kNone};
    CHECK(studio.Dab(square, cell).Volume() == 11 * 11 * 65536);
    CHECK(studio.Dab(square, cell, {-1, 0}).Volume() == 10 * 11 * 65536);
  }
}

TEST_CASE("white is exactly one throughout the core, and nothing is more") {
  Studio studio;
  const std::uint64_t white = studio.Add(8, std::vector<std::uint16_t>(64, 65535));
  for (const BrushFalloff falloff : kFalloffs) {
    for (const int percent : {0, 5, 25, 50, 65, 85, 90, 95, 99, 100}) {
      const auto hardness = static_cast<std::uint32_t>(std::lround(percent * 0x1p24 / 100));
      Brush brush{white, 100, MaskAngleFromDegrees(percent), 0, falloff, hardness};
      const Weights weights = studio.Dab(brush, 1);
      int wrong = 0;
      weights.ForEach([&](std::int64_t col, std::int64_t row, std::int64_t weight) {
        const bool in_core = col * col + row * row <= percent * percent;
        wrong += weight > 65536 || (in_core && weight != 65536) ? 1 : 0;
      });
      CHECK(wrong == 0);
      brush.MaskHash = 0;
      CHECK(studio.Dab(brush, 1).values == weights.values);
    }
  }
}

TEST_CASE("a small mask, magnified, is a ramp and not steps") {
  Studio studio;
  const Brush brush{studio.Add(2, {0, 65535, 0, 65535}), 8000, 0, 0, BrushFalloff::kNone};
  const Weights row = Dab(studio.Prepare(brush, 1), {}, {-4000, 0, 8001, 1});
  for (int col = -4000; col < 4000; ++col) {
    const std::int64_t step = row.At(col + 1, 0) - row.At(col, 0);  // 8.192 on the true ramp.
    REQUIRE((step >= 6 && step <= 11));
  }
}

TEST_CASE("a small brush with a fine mask has the same volume wherever it lands") {
  Studio studio;
  const Brush brush{studio.AddNoise(512), 3000, MaskAngleFromDegrees(30)};
  Random random(3);
  const auto usual = static_cast<double>(studio.Dab(brush, 1000).Volume());
  for (int i = 0; i < 200; ++i) {
    const WorldPoint centre{random.Between(0, 999), random.Between(0, 999)};
    CHECK(static_cast<double>(studio.Dab(brush, 1000, centre).Volume()) ==
          doctest::Approx(usual).epsilon(0.02));
  }
}

TEST_CASE("a dab far from the origin equals one beside it") {
  Studio studio;
  for (const BrushFalloff falloff : kFalloffs) {
    const Brush brush{studio.AddNoise(64), 5432, 987'654'321, 0, falloff};
    const Weights here = studio.Dab(brush, 250, {-13, 77});
    const Weights there = studio.Dab(brush, 250, {kFar - 13, 77 - kFar});
    CHECK(there.rect.col0 == here.rect.col0 + kFar / 250);
    CHECK(there.values == here.values);
  }
}

TEST_CASE("tiles computed apart join without a seam, and are 0 outside the bounds") {
  Studio studio;
  for (const BrushFalloff falloff : kFalloffs) {
    const Brush brush{studio.AddNoise(256), 90'123, 400'000'000, 0, falloff};
    const WorldPoint centre{1234, -567};
    const Weights whole = studio.Dab(brush, 1000, centre);
    const PreparedBrush prepared = studio.Prepare(brush, 1000);
    for (const int side : {1, 7, 8, 9, 73, 137, 200}) {
      Weights tiled{{-150, -150, 300, 300}, std::vector<std::uint32_t>(300 * 300, 99)};
      bool done = true;
      for (int row = 0; row < 300; row += side) {
        for (int col = 0; col < 300; col += side) {
          const PostRect tile{col - 150, row - 150, std::min(side, 300 - col),
                              std::min(side, 300 - row)};
          done &= bool{
              prepared.Dab(centre, tile, std::span(tiled.values).subspan(row * 300 + col), 300)};
        }
      }
      int seams = 0;
      tiled.ForEach([&](std::int64_t col, std::int64_t row, std::int64_t weight) {
        seams += weight != whole.At(col, row) ? 1 : 0;
      });
      CHECK(done);
      CHECK(seams == 0);
    }
  }
}

TEST_CASE("a brush smaller than a cell touches one post or none") {
  const Studio studio;
  CHECK(studio.Dab({0, 1}, kFar, {kFar, -kFar}).values == std::vector<std::uint32_t>{65536});
  CHECK(studio.Dab({0, 100}, 1000, {500, 0}).rect.Area() == 0);
}

TEST_CASE("a rectangle may lie anywhere") {
  const PreparedBrush brush = Studio().Prepare({0, 100}, 1);
  using Limits = std::numeric_limits<std::int64_t>;
  CHECK(Dab(brush, {}, {Limits::max(), Limits::min(), 9, 9}).Volume() == 0);
  CHECK(Dab(brush, {}, {Limits::min(), 0, 9, 9}).Volume() == 0);
}

TEST_CASE("a prepared brush keeps its mask alive") {
  Studio studio;
  const Brush brush{studio.AddNoise(16), 10};
  const PreparedBrush prepared = studio.Prepare(brush, 1);
  CHECK(studio.masks.DropUnused() == 0);
}

TEST_CASE("bad brushes, centres and buffers are refused") {
  const Studio studio;
  const auto refusal = [&](const Brush& brush, std::int64_t cell) {
    const auto prepared = PreparedBrush::Make(brush, cell, studio.masks);
    REQUIRE(!prepared);
    return prepared.error().code;
  };
  CHECK(refusal({42, 10}, 1) == ErrorCode::kUnknownHash);
  CHECK(refusal({0, 0}, 1) == ErrorCode::kBadValue);
  CHECK(refusal({0, 10}, -1) == ErrorCode::kBadValue);
  CHECK(refusal({0, 10, 0, 2}, 1) == ErrorCode::kBadValue);
  CHECK(refusal({0, 10, 0, 0, BrushFalloff{3}}, 1) == ErrorCode::kBadValue);
  CHECK(refusal({0, 10, 0, 0, kFalloffs[1], kBrushHardnessOne + 1}, 1) == ErrorCode::kBadValue);
  CHECK(refusal({0, 8193}, 1) == ErrorCode::kPastLimit);
  CHECK(refusal({0, kFar + 1}, kFar) == ErrorCode::kPastLimit);
  CHECK(refusal({0, 10}, kFar + 1) == ErrorCode::kPastLimit);

  const PreparedBrush brush = studio.Prepare({0, 8192}, 1);
  std::uint32_t buffer[11];
  CHECK(brush.Bounds({}).cols == 16385);
  CHECK(brush.Bounds({0, kFar + 1}).Area() == 0);
  CHECK(brush.Dab({0, kFar + 1}, {0, 0, 1, 1}, buffer).error().code == ErrorCode::kPastLimit);
  CHECK(brush.Dab({}, {0, 0, 3, 3}, buffer, 4));
  CHECK(!brush.Dab({}, {0, 0, 3, 3}, buffer, 5));
  CHECK(!brush.Dab({}, {0, 0, 3, 3}, buffer, 2));
  CHECK(!brush.Dab({}, {0, 0, 3, 4}, buffer));
  CHECK(!brush.Dab({}, {0, 0, -1, 1}, buffer));
  CHECK(brush.Dab({}, {0, 0, 0, 5}, {}));
}

TEST_CASE("golden: dabs from across the limits") {
  Studio studio;
  const std::uint64_t hashes[] = {0, studio.AddNoise(2), studio.AddNoise(32),
                                  studio.AddNoise(1024)};
  Random random(1);
  Digest digest;
  for (int i = 0; i < 400; ++i) {
    const Scene scene = AnyScene(random, hashes[i % 4]);
    const PreparedBrush brush = studio.Prepare(scene.brush, scene.cell);
    for (const std::uint32_t weight : Dab(brush, scene.centre, scene.window).values) {
      digest.Add(weight);
    }
  }
  CHECK(digest.Text() == "27e6a6eee8dd9f5e");
}

}  // namespace
}  // namespace tsbm::test
