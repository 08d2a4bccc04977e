// The integers against the formulas they stand for, and one twin against the other.
#include <cmath>
#include <numbers>

#include "brush/studio.h"
#include "tsbm/base/detail/cpu.h"
#include "tsbm/brush/detail/dab.h"
#include "tsbm/brush/detail/exact_math.h"

namespace tsbm::test {
namespace {

double Radians(std::uint32_t angle) { return angle * (2 * std::numbers::pi / 0x1p32); }

double Bilinear(const BrushMask& mask, int level, double x, double y) {
  const double col = (x + 1) / 2 * mask.LevelSide(level) - 0.5;
  const double row = (y + 1) / 2 * mask.LevelSide(level) - 0.5;
  const auto left = static_cast<std::int64_t>(std::floor(col));
  const auto top = static_cast<std::int64_t>(std::floor(row));
  const auto along = [&](std::int64_t r) {
    return std::lerp(mask.Texel(level, left, r), mask.Texel(level, left + 1, r),
                     col - std::floor(col));
  };
  return std::lerp(along(top), along(top + 1), row - std::floor(row));
}

// The largest distance from the formulas in the scene's window, except right on a hard edge.
double WorstError(const Studio& studio, const Scene& scene) {
  const Brush& brush = scene.brush;
  const BrushMask::Ptr mask = studio.masks.Find(brush.MaskHash);
  const int level = mask ? mask->LevelFor(brush.HalfSide_mm, scene.cell) : 0;
  const auto half = static_cast<double>(brush.HalfSide_mm);
  const double cos = std::cos(Radians(brush.MaskAngle));
  const double sin = std::sin(Radians(brush.MaskAngle));
  const double ring = 1 - brush.Hardness / 0x1p24;

  double worst = 0;
  const Weights weights = Dab(studio.Prepare(brush, scene.cell), scene.centre, scene.window);
  weights.ForEach([&](std::int64_t col, std::int64_t row, std::int64_t weight) {
    const auto dx = static_cast<double>(col * scene.cell - scene.centre.x_mm);
    const auto dy = static_cast<double>(row * scene.cell - scene.centre.y_mm);
    const double x = (dx * cos + dy * sin) / half * (brush.Flags != 0 ? -1 : 1);
    const double y = (-dx * sin + dy * cos) / half;
    const bool square = brush.Falloff == BrushFalloff::kNone;
    const double inward = 1 - (square ? std::max(std::abs(x), std::abs(y)) : std::hypot(x, y));
    double falloff = inward >= 0 ? 1 : 0;
    if (square || ring == 0) {
      if (std::abs(inward) < 0x1p-28) return;
    } else {
      const double t = std::clamp(inward / ring, 0.0, 1.0);
      falloff = brush.Falloff == BrushFalloff::kLinear ? t : t * t * (3 - 2 * t);
    }
    const double expected = falloff * (mask ? Bilinear(*mask, level, x, y) : 65536);
    worst = std::max(worst, std::abs(static_cast<double>(weight) - expected));
  });
  return worst;
}

TEST_CASE("weights keep within the stated bounds of the formulas, across all the limits") {
  Studio studio;
  std::vector<std::uint64_t> hashes = {0};
  for (const int side : {1, 2, 4, 32, 256, 4096}) hashes.push_back(studio.AddNoise(side));
  Random random(1);
  for (int i = 0; i < 2100; ++i) {
    const std::uint64_t hash = hashes[i % hashes.size()];
    const Scene scene = AnyScene(random, hash, hash == hashes.back() ? 1100 : 0);
    const double hardness = scene.brush.Hardness / 0x1p24;
    const bool soft = scene.brush.Falloff != BrushFalloff::kNone && hardness < 1;
    CAPTURE(i);
    CHECK(WorstError(studio, scene) <= (soft && hardness > 0.9 ? 5 + 0.1 / (1 - hardness) : 4));
  }
}

TEST_CASE("the tip of the linear falloff is as true as the rest") {
  const Studio studio;
  Random random(2);
  for (int i = 0; i < 200; ++i) {
    Scene scene{{.HalfSide_mm = 8'192'000, .Falloff = BrushFalloff::kLinear}, 1000};
    scene.brush.Hardness = i % 2;
    scene.centre = {AnyMagnitude(random, 999), AnyMagnitude(random, 999)};
    scene.window = {-4, -4, 9, 9};
    CHECK(WorstError(studio, scene) < 0.6);
  }
}

TEST_CASE("sine and cosine are correctly rounded, to a hundredth of a unit") {
  Random random(3);
  double worst = 0;
  for (std::uint32_t i = 0; i < 20000; ++i) {
    // First the eighths of a turn and their neighbours.
    const auto angle =
        static_cast<std::uint32_t>(i < 24 ? (i / 3 << 29) + i % 3 - 1 : random.Next());
    const auto [cos, sin] = detail::DirectionOf(angle);
    worst = std::max({worst, std::abs(static_cast<double>(cos) - std::cos(Radians(angle)) * 0x1p31),
                      std::abs(static_cast<double>(sin) - std::sin(Radians(angle)) * 0x1p31)});
  }
  CHECK(worst <= 0.51);
  CHECK(detail::DirectionOf(kQuarterTurn / 2).cos == detail::DirectionOf(kQuarterTurn / 2).sin);
}

TEST_CASE("degrees become angles, and quarter turns exactly") {
  CHECK(MaskAngleFromDegrees(90) == kQuarterTurn);
  CHECK(MaskAngleFromDegrees(-90) == 3 * kQuarterTurn);
  CHECK(MaskAngleFromDegrees(360e6 + 180) == 2 * kQuarterTurn);
  CHECK(MaskAngleFromDegrees(30) == 357'913'941);
  CHECK(MaskAngleFromDegrees(-30) == 0U - 357'913'941);
  CHECK(MaskAngleFromDegrees(359.99999999999) == 0);
}

TEST_CASE("roots and ratios are exact where doubles are not") {
  CHECK(detail::Multiply(~std::uint64_t{0}, ~std::uint64_t{0}) ==
        detail::Wide{~std::uint64_t{1}, 1});
  Random random(4);
  for (int i = 0; i < 2000; ++i) {
    const std::int64_t n = AnyMagnitude(random, kFar);
    CHECK(detail::FloorRootOfProduct(n, n) == n);
    CHECK(detail::FloorRootOfProduct(n - 1, n + 1) == n - 1);
    const std::int64_t big = random.Between(kFar * 1000, kFar * 1'000'000);
    CHECK(detail::RoundRatio(2 * n - 1, big, 2 * big) == n);
    CHECK(detail::RoundRatio(1 - 2 * n, big, 2 * big) == -n);
    CHECK(detail::RoundRatio(2 * n - 1, big, 2 * big + 1) == n - 1);
  }
}

TEST_CASE("twins: vector weights equal the scalar ones" * doctest::skip(VectorBits() == 0)) {
  Studio studio;
  const std::uint64_t hashes[] = {0, studio.AddNoise(2), studio.AddNoise(4), studio.AddNoise(16),
                                  studio.AddNoise(1024)};
  Random random(5);
  for (int i = 0; i < 6000; ++i) {
    const Scene scene = AnyScene(random, hashes[i % 5]);
    const BrushMask::Ptr mask = studio.masks.Find(scene.brush.MaskHash);
    const detail::Footprint shape = detail::FootprintOf(scene.brush, scene.cell, mask.get());
    const std::size_t pitch = scene.window.cols + i % 3;
    std::vector<std::uint32_t> scalar(pitch * scene.window.rows, 7);
    std::vector<std::uint32_t> vector = scalar;
    const bool cubic = i / 5 % 3 == 1;
    detail::WeighRect(cubic ? detail::WeighCubicScalar : detail::WeighScalar, shape, scene.centre,
                      scene.window, scalar.data(), pitch);
    detail::WeighRect(cubic ? detail::WeighCubic : detail::WeighLinear, shape, scene.centre,
                      scene.window, vector.data(), pitch);
    CAPTURE(i);
    REQUIRE(scalar == vector);
  }
}

}  // namespace
}  // namespace tsbm::test
