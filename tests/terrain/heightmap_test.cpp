#include "tsbm/brush/heightmap.h"

#include <algorithm>
#include <thread>

#include "brush/studio.h"
#include "tsbm/base/executor.h"

namespace tsbm::test {
namespace {

using Heights = std::vector<std::uint16_t>;

Heights Rounded(const Heightmap& map) {
  Heights heights(map.Exact().size());
  map.Round(heights);
  return heights;
}

// Dabs at the origin, on a row of posts whose weights are 1, 3/4, 1/2, 1/4 and 0.
StrokeList Slope(StrokeMode mode, std::uint16_t amount, int dabs = 1) {
  const Brush brush{.HalfSide_mm = 4, .Falloff = BrushFalloff::kLinear, .Hardness = 0};
  return {1, {{brush, mode, amount, std::vector<Stroke>(dabs, {{{0, 0}}})}}};
}

struct Outcome {
  Heights heights;
  SculptReport report;
};

Outcome OnLevelGround(std::uint16_t height, const StrokeList& strokes) {
  Heightmap map = Must(Heightmap::Make(5, 1, Heights(5, height)));
  const SculptReport report = Must(map.Sculpt(strokes, BrushMaskRegistry()));
  return {Rounded(map), report};
}

TEST_CASE("the four modes") {
  CHECK(OnLevelGround(1000, Slope(StrokeMode::kRaise, 400)).heights ==
        Heights{1400, 1300, 1200, 1100, 1000});
  CHECK(OnLevelGround(1000, Slope(StrokeMode::kLower, 400)).heights ==
        Heights{600, 700, 800, 900, 1000});
  CHECK(OnLevelGround(1000, Slope(StrokeMode::kSet, 200)).heights ==
        Heights{200, 400, 600, 800, 1000});
  CHECK(OnLevelGround(1000, Slope(StrokeMode::kMax, 1600)).heights ==
        Heights{1600, 1200, 1000, 1000, 1000});
}

TEST_CASE("weak dabs add up, and are rounded once, half up") {
  CHECK(OnLevelGround(0, Slope(StrokeMode::kRaise, 1)).heights == Heights{1, 1, 1, 0, 0});
  CHECK(OnLevelGround(9, Slope(StrokeMode::kLower, 1)).heights == Heights{8, 8, 9, 9, 9});
  CHECK(OnLevelGround(0, Slope(StrokeMode::kRaise, 1, 1000)).heights ==
        Heights{1000, 750, 500, 250, 0});

  Heightmap map = Must(Heightmap::Make(5, 1));
  for (int i = 0; i < 8; ++i)
    REQUIRE(map.Sculpt(Slope(StrokeMode::kRaise, 1), BrushMaskRegistry()));
  CHECK(Rounded(map) == Heights{8, 6, 4, 2, 0});
}

TEST_CASE("a copy of the exact heights carries the fractions") {
  const StrokeList dab = Slope(StrokeMode::kRaise, 1);
  Heightmap host = Must(Heightmap::Make(5, 1));
  Heightmap guest = Must(Heightmap::Make(5, 1));
  REQUIRE(host.Sculpt(dab, BrushMaskRegistry()));
  std::ranges::copy(host.Exact(), guest.Exact().begin());
  REQUIRE(guest.Sculpt(dab, BrushMaskRegistry()));
  CHECK(Rounded(guest) == Heights{2, 2, 1, 1, 0});
}

TEST_CASE("heights saturate, and the report counts each time") {
  const Outcome high = OnLevelGround(65335, Slope(StrokeMode::kRaise, 400));
  CHECK(high.heights == Heights{65535, 65535, 65535, 65435, 65335});
  CHECK(high.report.saturated_high == 2);
  CHECK(high.report.saturated_low == 0);
  const Outcome low = OnLevelGround(1, Slope(StrokeMode::kLower, 65535, 2));
  CHECK(low.heights == Heights{0, 0, 0, 0, 1});
  CHECK(low.report.saturated_low == 8);
}

TEST_CASE("sculpting equals whole dabs applied one by one, whatever the number of threads") {
  Studio studio;
  Random random(1);
  const StrokeList list = Scribble(studio, random);
  const Heights start = random.Samples<std::uint16_t>(200 * 300);

  std::vector<std::int64_t> expected;
  for (const std::int64_t height : start) expected.push_back(height << 16);
  SculptReport counts;
  for (const BrushPass& pass : list.passes) {
    const std::int64_t amount = pass.amount;
    const auto apply = [&](std::int64_t col, std::int64_t row, std::int64_t w) {
      std::int64_t& h = expected[row * 200 + col];
      const std::int64_t by_mode[] = {h + amount * w, h - amount * w,
                                      h + ((((amount << 16) - h) * w + 32768) >> 16),
                                      std::max(h, amount * w)};
      const std::int64_t wanted = by_mode[static_cast<int>(pass.mode)];
      h = std::clamp<std::int64_t>(wanted, 0, 0xffff0000);
      counts.saturated_low += wanted < h ? 1 : 0;
      counts.saturated_high += wanted > h ? 1 : 0;
    };
    const Stroke& stroke = pass.strokes.front();
    DabSpacer spacer(stroke.path.front(), stroke.spacing_mm);
    for (std::size_t i = 0; i < stroke.path.size(); ++i) {
      if (i > 0) spacer.LineTo(stroke.path[i]);
      for (; const auto centre = spacer.Next(); ++counts.dabs) {
        Dab(studio.Prepare(pass.brush, list.cell_mm), *centre, {0, 0, 200, 300}).ForEach(apply);
      }
    }
  }

  for (const int threads : {0, 1, 2, 3, 1000}) {
    CAPTURE(threads);
    Heightmap map = Must(Heightmap::Make(200, 300, start));
    const SculptReport report = Must(map.Sculpt(list, studio.masks, {threads}));
    CHECK(std::equal(expected.begin(), expected.end(), map.Exact().begin()));
    CHECK(report.dabs == counts.dabs);
    CHECK(report.saturated_low == counts.saturated_low);
    CHECK(report.saturated_high == counts.saturated_high);
  }
}

TEST_CASE("progress comes in order, on the caller's own of the threads") {
  const StrokeList list{1, {{{0, 200}, StrokeMode::kRaise, 1, {{{{0, 0}, {256, 256}}, 1}}}}};
  Heightmap map = Must(Heightmap::Make(256, 256));
  std::vector<std::int64_t> seen;
  const auto progress = [&, caller = std::this_thread::get_id()](auto done, auto total) {
    CHECK(std::this_thread::get_id() == caller);
    CHECK(total == 363);
    seen.push_back(done);
  };
  REQUIRE(map.Sculpt(list, BrushMaskRegistry(), {2, progress}));
  CHECK(seen.size() > 1);
  CHECK(std::is_sorted(seen.begin(), seen.end()));
}

#ifdef __GLIBC__
TEST_CASE("where no thread can start, the caller does all the work") {
  pthread_attr_t usual;
  pthread_attr_t impossible;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, SIZE_MAX / 4);
  pthread_setattr_default_np(&impossible);
  const int workers = StartThreads(4).workers;
  const StrokeList list{1, {{{0, 999}, StrokeMode::kRaise, 7, {{{{0, 0}}}}}}};
  Heightmap map = Must(Heightmap::Make(1, 400));
  const auto report = map.Sculpt(list, BrushMaskRegistry(), {4});
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&usual);
  pthread_attr_destroy(&impossible);
  CHECK(workers == 1);
  CHECK(report);
  CHECK(Rounded(map) == Heights(400, 7));
}
#endif

TEST_CASE("huge dabs cost only the posts they cover, and those that miss are counted") {
  StrokeList list = Slope(StrokeMode::kRaise, 1, 5000);
  list.passes[0].brush = {0, 8192};
  list.passes[0].strokes.push_back({{{kFar, 0}, {kFar, 9}}, 1});
  const Outcome outcome = OnLevelGround(0, list);
  CHECK(outcome.heights == Heights(5, 5000));
  CHECK(outcome.report.dabs == 5010);
  CHECK(outcome.report.dabs_outside == 10);
}

TEST_CASE("a refusal names the pass's line and changes nothing") {
  StrokeList list = Slope(StrokeMode::kRaise, 100);
  list.passes.push_back(list.passes[0]);
  BrushPass& bad = list.passes[1];
  bad.line = 7;
  ErrorCode code = ErrorCode::kBadValue;
  SUBCASE("no point") { bad.strokes = {{}}; }
  SUBCASE("no spacing") { bad.strokes = {{{{0, 0}, {1, 1}}, 0}}; }
  SUBCASE("no such mode") { bad.mode = StrokeMode{4}; }
  SUBCASE("unknown hash") {
    bad.brush.MaskHash = 42;
    code = ErrorCode::kUnknownHash;
  }
  SUBCASE("outside the world") {
    bad.strokes = {{{{0, 0}, {0, -kFar - 1}}, kFar}};
    code = ErrorCode::kPastLimit;
  }
  SUBCASE("too many dabs") {
    bad.strokes = {{{{0, 0}, {kFar, kFar}}, 1}};
    code = ErrorCode::kPastLimit;
  }
  Heightmap map = Must(Heightmap::Make(5, 1));
  const auto report = map.Sculpt(list, BrushMaskRegistry());
  REQUIRE(!report);
  CHECK(report.error().code == code);
  CHECK(report.error().line == 7);
  CHECK(Rounded(map) == Heights(5, 0));
}

TEST_CASE("a heightmap's size is checked") {
  CHECK(Heightmap::Make(16385, 1));
  CHECK(Heightmap::Make(1, 16386).error().code == ErrorCode::kPastLimit);
  CHECK(Heightmap::Make(0, 1).error().code == ErrorCode::kBadValue);
  CHECK(Heightmap::Make(2, 2, Heights(3)).error().code == ErrorCode::kBadValue);
}

}  // namespace
}  // namespace tsbm::test
