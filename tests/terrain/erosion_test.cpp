#include "tsbm/terrain/sculpt/erosion.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <vector>

#include "brush/studio.h"
#include "tsbm/terrain/quantities.h"

namespace tsbm::test {
namespace {
namespace erosion {

using detail::Erosion;
using detail::ErosionSettings;
using Ground = std::function<std::uint32_t(std::int64_t col, std::int64_t row)>;
using Values = std::vector<std::uint32_t>;
using Fields = std::array<Values, 3>;  // Heights, flow and deposit.

constexpr std::int64_t kRise = 1 << 22;
constexpr std::int64_t kFarOut = 999'000'000'000;
constexpr Region kVast = {-kFarOut, kFarOut, std::int64_t{1} << 31, std::int64_t{1} << 31};

std::uint32_t Static(std::int64_t col, std::int64_t row) {
  const std::uint64_t row_seed = Random(static_cast<std::uint64_t>(row)).Next();
  return Random(row_seed + static_cast<std::uint64_t>(col)).Between<std::uint32_t>(0, kPostMax);
}

// Crossing ridges with flat basins between them, and a cliff now and then.
std::uint32_t Hills(std::int64_t col, std::int64_t row) {
  const auto wave = [](std::int64_t at, int period) {
    return std::abs((at % period + period) % period - period / 2);
  };
  const std::int64_t height = wave(2 * col + row, 190) + wave(col - 3 * row, 310);
  const std::int64_t cliff = height > 170 ? 60 : 0;
  return static_cast<std::uint32_t>((std::max<std::int64_t>(height, 60) + cliff) * kRise / 6);
}

Values PostsOf(const Ground& ground, const Region& region) {
  Values posts;
  posts.reserve(region.Area());
  for (std::int64_t row = region.row0; row < region.Bottom(); ++row) {
    for (std::int64_t col = region.col0; col < region.Right(); ++col)
      posts.push_back(ground(col, row));
  }
  return posts;
}

Erosion::Reader ReaderOf(const Ground& ground, const Region& bounds) {
  return [=](const Region& region, std::span<std::uint32_t> heights) -> Status {
    if (!bounds.Contains(region) || heights.size() != region.Area() || heights.size() > 65536) {
      FAIL("a read is outside the world, or of the wrong size");
    }
    const Values posts = PostsOf(ground, region);
    std::copy(posts.begin(), posts.end(), heights.begin());
    return {};
  };
}

Fields FieldsOf(const Erosion& erosion, const Region& box) {
  Fields fields;
  for (std::size_t k = 0; k < fields.size(); ++k) {
    fields[k].resize(box.Area());
    erosion.Fill(static_cast<Erosion::Field>(k), box, fields[k].data(),
                 static_cast<std::size_t>(box.cols));
  }
  return fields;
}

Fields Eroded(const ErosionSettings& settings, const Ground& ground, const Region& box) {
  Erosion erosion(settings);
  REQUIRE(erosion.Prepare({&box, 1}, ReaderOf(ground, settings.bounds), {}));
  return FieldsOf(erosion, box);
}

TEST_CASE("erosion: windows, in any order and on any threads, equal the whole") {
  Random random(1);
  for (const Region& world : {Region{-37, 5, 290, 41}, Region{kFarOut + 3, -kFarOut, 35, 270}}) {
    const ErosionSettings settings = {11, 40000, 7, kRise, world};
    Erosion whole(settings), pieces(settings);
    const Erosion::Reader read = ReaderOf(Hills, world);
    REQUIRE(whole.Prepare({&world, 1}, read, {}));
    const Executor threads = StartThreads(3);
    for (int call = 0; call < 4; ++call) {
      std::vector<Region> boxes(2);
      for (Region& box : boxes) {
        box = world & Region{random.Between(world.col0, world.Right() - 1),
                             random.Between(world.row0, world.Bottom() - 1), random.Between(1, 40),
                             random.Between(1, 40)};
      }
      REQUIRE(pieces.Prepare(boxes, read, threads));
      for (const Region& box : boxes) CHECK(FieldsOf(pieces, box) == FieldsOf(whole, box));
    }
    REQUIRE(pieces.Prepare({&world, 1}, read, threads));
    CHECK(FieldsOf(pieces, world) == FieldsOf(whole, world));
  }
}

TEST_CASE("erosion: nothing beyond the reach matters") {
  for (const std::int64_t size : {1, 3, 5, 16, 300}) {
    CAPTURE(size);
    // The larger sizes get a narrow world, to keep the test quick.
    const Region world = {kVast.col0, kVast.row0, kVast.cols, size < 16 ? kVast.rows : 6};
    const Region box = {world.col0 + 70001 + size, world.row0 + world.rows / 2, 3, 2};
    const auto scrambled_beyond = [&](std::int64_t reach) {
      const auto ground = [kept = box.Grown(reach)](std::int64_t col, std::int64_t row) {
        return kept.Contains({col, row, 1, 1}) ? Hills(col, row) : Static(col, row);
      };
      return Eroded({size, 65536, 2, kRise, world}, ground, box);
    };
    const Fields plain = scrambled_beyond(kFarOut);
    CHECK(scrambled_beyond(Erosion::Reach(size)) == plain);
    CHECK(scrambled_beyond(Erosion::Reach(size) / 16) != plain);
  }
}

TEST_CASE("erosion: the reach is what the manual says") {
  CHECK(Erosion::Reach(8) == 84);
  CHECK(Erosion::Reach(62) == 934);
  CHECK(Erosion::Reach(1000) == 15574);
  for (std::int64_t size = 1; size <= 4096; ++size) REQUIRE(Erosion::Reach(size) < 16 * size);
}

TEST_CASE("erosion: level ground stays level, and an amount of 0 changes nothing") {
  const Region world = {-9, -9, 40, 30};
  const Values none(world.Area());
  for (const std::uint32_t level : {0U, 123456789U, kPostMax}) {
    const auto flat = [=](std::int64_t, std::int64_t) { return level; };
    CHECK(Eroded({40, 65536, 1, kRise, world}, flat, world) ==
          Fields{PostsOf(flat, world), none, none});
  }
  CHECK(Eroded({40, 0, 1, kRise, world}, Static, world) ==
        Fields{PostsOf(Static, world), none, none});
}

TEST_CASE("erosion: a cliff sheds scree, and the plains away from it stay") {
  const Region world = {0, 0, 200, 16};
  constexpr std::uint32_t kFoot = 50 * kRise + 1, kTop = 80 * kRise + 3;
  const auto cliff = [](std::int64_t col, std::int64_t) { return col < 70 ? kTop : kFoot; };
  const auto [heights, flow, deposit] = Eroded({8, 32768, 1, kRise, world}, cliff, {0, 8, 200, 1});
  CHECK(heights[71] > kFoot + kRise);
  CHECK(deposit[71] > kPostMax / 2);
  CHECK(std::count(heights.begin(), heights.begin() + 50, kTop) == 50);
  CHECK(std::count(heights.begin() + 110, heights.end(), kFoot) == 90);
}

TEST_CASE("erosion: the pattern depends on the seed and the place") {
  const auto at = [](std::int64_t col0, std::uint32_t seed) {
    const Region world = {col0, 0, 24, 24};
    const auto ground = [=](std::int64_t col, std::int64_t row) {
      return Hills(col - col0 + 9, row);
    };
    return Eroded({8, 32768, seed, kRise, world}, ground, world)[0];
  };
  const Values first = at(0, 0);
  CHECK(at(0, 1) != first);
  for (const int bits : {8, 16, 32, 39}) CHECK(at(std::int64_t{1} << bits, 0) != first);
}

TEST_CASE("erosion: it goes on after a failed read, and computes nothing twice") {
  const Region world = {0, 0, 50, 20};
  const ErosionSettings settings = {12, 32768, 0, kRise, world};
  Erosion erosion(settings);
  int allowed = 0;
  bool throws = false;
  const auto read = [&](const Region& region, std::span<std::uint32_t> heights) -> Status {
    if (allowed-- > 0) return ReaderOf(Hills, world)(region, heights);
    if (throws) throw std::runtime_error("no posts");
    return Error{ErrorCode::kPastLimit, "no posts"};
  };
  allowed = 2;
  const Status failed = erosion.Prepare({&world, 1}, read, {});
  REQUIRE(!failed);
  CHECK(failed.error().code == ErrorCode::kPastLimit);
  allowed = 3;
  throws = true;
  CHECK_THROWS_AS(void(erosion.Prepare({&world, 1}, read, {})), std::runtime_error);
  allowed = 2;  // Enough only if the coarser levels were kept.
  REQUIRE(erosion.Prepare({&world, 1}, read, {}));
  REQUIRE(erosion.Prepare({&world, 1}, read, {}));
  CHECK(FieldsOf(erosion, world) == Eroded(settings, Hills, world));
}

TEST_CASE("erosion: a cone gains valleys that run downhill, and keeps its bulk") {
  // 900 m high and 1900 m in radius, with cells of 12.8 m and valleys 256 m apart.
  constexpr double kCell = 12.8, kUnit = kCell / kRise;
  constexpr std::int64_t kSide = 321;
  const Region world = {-kSide / 2, -kSide / 2, kSide, kSide};
  const auto radius = [](std::int64_t col, std::int64_t row) {
    return kCell * std::sqrt(static_cast<double>(col * col + row * row));
  };
  const auto cone = [&](std::int64_t col, std::int64_t row) {
    return static_cast<std::uint32_t>(std::max(900 - radius(col, row) * 9 / 19, 0.0) / kUnit);
  };
  const Fields fields = Eroded({20, 32768, 0, kRise, world}, cone, world);
  const auto value = [&](std::size_t field, std::int64_t col, std::int64_t row) {
    return fields[field][static_cast<std::size_t>((row - world.row0) * kSide + col - world.col0)];
  };
  const auto change = [&](std::int64_t col, std::int64_t row) {
    return kUnit * (static_cast<double>(value(0, col, row)) - cone(col, row));
  };

  double count = 0, sum = 0, squares = 0, pits = 0, along = 0, across = 0;
  double dry = 0, streams = 0, broken = 0, soil_on_flanks = 0, soil_at_foot = 0;
  std::array<double, 12> directions{};
  for (std::int64_t row = world.row0 + 1; row + 1 < world.Bottom(); ++row) {
    for (std::int64_t col = world.col0 + 1; col + 1 < world.Right(); ++col) {
      const double r = radius(col, row);
      if (r > 1850 && r < 2000) soil_at_foot += value(2, col, row);
      if (r <= 400 || r >= 1600) continue;
      bool drains = false, flows_on = false;
      for (int n = 0; n < 9; ++n) {
        const std::int64_t x = col + n % 3 - 1, y = row + n / 3 - 1;
        if (n == 4 || value(0, x, y) > value(0, col, row)) continue;
        drains = true;
        flows_on = flows_on || value(1, x, y) > 0;
      }
      const bool stream = value(1, col, row) > kPostMax / 2;
      const double dx = change(col + 1, row) - change(col - 1, row);
      const double dy = change(col, row + 1) - change(col, row - 1);
      const double x = static_cast<double>(col) / r, y = static_cast<double>(row) / r;
      count += 1;
      sum += change(col, row);
      squares += change(col, row) * change(col, row);
      pits += drains ? 0 : 1;
      along += (dx * x + dy * y) * (dx * x + dy * y);
      across += (dy * x - dx * y) * (dy * x - dx * y);
      const double turns = std::atan2(dy, dx) / (2 * std::numbers::pi) + 1;
      directions[static_cast<std::size_t>(turns * 48) % 12] += std::hypot(dx, dy);
      dry += value(1, col, row) == 0 ? 1 : 0;
      streams += stream ? 1 : 0;
      broken += stream && !flows_on ? 1 : 0;
      soil_on_flanks += value(2, col, row);
    }
  }
  const double peak = kUnit * *std::max_element(fields[0].begin(), fields[0].end());
  const auto [rarest, commonest] = std::minmax_element(directions.begin(), directions.end());
  CHECK(std::sqrt(squares / count) > 8);
  CHECK(std::sqrt(squares / count) < 35);
  CHECK(sum / count > -20);
  CHECK(peak > 860);
  CHECK(peak < 905);
  CHECK(pits / count < 4e-4);
  CHECK(std::sqrt(across / along) > 1.5);
  CHECK(*commonest / *rarest < 1.5);
  CHECK(dry / count > 0.8);
  CHECK(streams / count > 0.01);
  CHECK(broken / streams < 0.02);
  CHECK(soil_at_foot > 4 * soil_on_flanks);
}

TEST_CASE("golden: erosion of hills") {
  Digest digest;
  for (const ErosionSettings& settings :
       {ErosionSettings{3, 9000, 0, kRise, {0, 0, 40, 33}},
        {21, 32768, 1, 3 * kRise / 2, {-50, -7, 90, 61}},
        {300, 65536, 2, kRise / 3, {kFarOut, -kFarOut, 47, 52}}}) {
    for (const Values& field : Eroded(settings, Hills, settings.bounds)) {
      for (const std::uint32_t value : field) digest.Add(value);
    }
  }
  CHECK(digest.Text() == "cc7e901dd9d47c2e");
}

TEST_CASE("golden: erosion at the extremes of heights, settings and worlds") {
  const Ground spikes = [](std::int64_t col, std::int64_t row) {
    return Static(col >> 1, row >> 2) % 3 == 0 ? kPostMax : 0;
  };
  Digest digest;
  for (const Region& world :
       {Region{5, 5, 1, 1}, {-1, kFarOut, 2, 37}, {-kFarOut - 9, -6, 19, 13}}) {
    for (const std::int64_t size : {1, 4096}) {
      for (const std::int64_t rise : {std::int64_t{1}, 64 * kRise, std::int64_t{1} << 46}) {
        for (const Ground& ground : {Ground(Static), spikes}) {
          for (const Values& field :
               Eroded({size, 65536, 0xffffffff, rise, world}, ground, world)) {
            CHECK(*std::max_element(field.begin(), field.end()) <= kPostMax);
            for (const std::uint32_t value : field) digest.Add(value);
          }
        }
      }
    }
  }
  CHECK(digest.Text() == "15cbb9c0a865c20c");
}

}  // namespace erosion
}  // namespace
}  // namespace tsbm::test
