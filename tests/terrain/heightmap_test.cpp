#include "tsbm/terrain/heightmap.h"

#include <algorithm>
#include <thread>

#include "terrain/workshop.h"
#include "tsbm/terrain/stroke.h"

namespace tsbm::test {
namespace {

using Heights = std::vector<std::uint16_t>;

Heights Rounded(const Heightmap& map) {
  Heights heights(map.Exact().size());
  map.Round(heights);
  return heights;
}

// Dabs at the origin, on a row of posts whose weights are 1, 3/4, 1/2, 1/4 and 0.
EditList Slope(EditMode mode, int amount, int dabs = 1) {
  const EditBrush brush{
      .shape = {.HalfSide_mm = 4, .Falloff = BrushFalloff::kLinear, .Hardness = 0},
      .mode = mode,
      .amount = {Height::Units(amount)}};
  return {{1}, std::vector<Edit>(dabs, {.brush = brush, .points = {{}}})};
}

struct Outcome {
  Heights heights;
  SculptReport report;
};

Outcome OnLevelGround(std::uint16_t height, const EditList& strokes) {
  Heightmap map = Must(Heightmap::Make(5, 1, Heights(5, height)));
  const SculptReport report = Must(map.Sculpt(strokes, BrushMaskRegistry()));
  return {Rounded(map), report};
}

TEST_CASE("the four modes") {
  CHECK(OnLevelGround(1000, Slope(EditMode::kRaise, 400)).heights ==
        Heights{1400, 1300, 1200, 1100, 1000});
  CHECK(OnLevelGround(1000, Slope(EditMode::kLower, 400)).heights ==
        Heights{600, 700, 800, 900, 1000});
  CHECK(OnLevelGround(1000, Slope(EditMode::kSet, 200)).heights ==
        Heights{200, 400, 600, 800, 1000});
  CHECK(OnLevelGround(1000, Slope(EditMode::kMax, 1600)).heights ==
        Heights{1600, 1200, 1000, 1000, 1000});
}

TEST_CASE("weak dabs add up, and are rounded once, half up") {
  CHECK(OnLevelGround(0, Slope(EditMode::kRaise, 1)).heights == Heights{1, 1, 1, 0, 0});
  CHECK(OnLevelGround(9, Slope(EditMode::kLower, 1)).heights == Heights{8, 8, 9, 9, 9});
  CHECK(OnLevelGround(0, Slope(EditMode::kRaise, 1, 1000)).heights ==
        Heights{1000, 750, 500, 250, 0});

  Heightmap map = Must(Heightmap::Make(5, 1));
  for (int i = 0; i < 8; ++i) REQUIRE(map.Sculpt(Slope(EditMode::kRaise, 1), BrushMaskRegistry()));
  CHECK(Rounded(map) == Heights{8, 6, 4, 2, 0});
}

TEST_CASE("a copy of the exact heights carries the fractions") {
  const EditList dab = Slope(EditMode::kRaise, 1);
  Heightmap host = Must(Heightmap::Make(5, 1));
  Heightmap guest = Must(Heightmap::Make(5, 1));
  REQUIRE(host.Sculpt(dab, BrushMaskRegistry()));
  std::ranges::copy(host.Exact(), guest.Exact().begin());
  REQUIRE(guest.Sculpt(dab, BrushMaskRegistry()));
  CHECK(Rounded(guest) == Heights{2, 2, 1, 1, 0});
}

TEST_CASE("heights saturate, and the report counts each time") {
  const Outcome high = OnLevelGround(65335, Slope(EditMode::kRaise, 400));
  CHECK(high.heights == Heights{65535, 65535, 65535, 65435, 65335});
  CHECK(high.report.saturated_high == 2);
  CHECK(high.report.saturated_low == 0);
  const Outcome low = OnLevelGround(1, Slope(EditMode::kLower, 65535, 2));
  CHECK(low.heights == Heights{0, 0, 0, 0, 1});
  CHECK(low.report.saturated_low == 8);
}

TEST_CASE("sculpting equals whole dabs applied one by one, whatever the number of threads") {
  Studio studio;
  Random random(1);
  const EditList list = Scribble(studio, random);
  const Heights start = random.Samples<std::uint16_t>(200 * 300);

  std::vector<std::int64_t> expected;
  for (const std::int64_t height : start) expected.push_back(height << 16);
  SculptReport counts;
  for (const Edit& stroke : list.edits) {
    const std::int64_t amount = stroke.brush.amount.value / kPostUnit;
    const auto apply = [&](std::int64_t col, std::int64_t row, std::int64_t w) {
      std::int64_t& h = expected[row * 200 + col];
      const std::int64_t by_mode[] = {h + amount * w, h - amount * w,
                                      h + ((((amount << 16) - h) * w + 32768) >> 16),
                                      std::max(h, amount * w)};
      const std::int64_t wanted = by_mode[static_cast<int>(stroke.brush.mode)];
      h = std::clamp<std::int64_t>(wanted, 0, 0xffff0000);
      counts.saturated_low += wanted < h ? 1 : 0;
      counts.saturated_high += wanted > h ? 1 : 0;
    };
    DabSpacer spacer(stroke.points.front().at, stroke.spacing_mm);
    for (std::size_t i = 0; i < stroke.points.size(); ++i) {
      if (i > 0) spacer.LineTo(stroke.points[i].at);
      for (; const auto centre = spacer.Next(); ++counts.dabs) {
        Dab(studio.Prepare(stroke.brush.shape, list.spec.cell_mm), *centre, {0, 0, 200, 300})
            .ForEach(apply);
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

TEST_CASE("a heightmap takes every kind of edit, and gets a world's posts on every layer") {
  Workshop shop(70);
  EditList list = shop.AnyList(120);
  list.edits.push_back({EditKind::kUndo});
  World world = shop.Edited(list);
  Heightmap map = Must(Heightmap::Make(230, 170));
  Must(map.Sculpt(Must(ParseStrokes(Must(WriteEdits(list)))), shop.masks, {2}));
  Posts posts;
  for (const char* layer : {"height", "rock", "snow"}) {
    posts.insert(posts.end(), map.Exact(layer).begin(), map.Exact(layer).end());
  }
  CHECK(posts == AllPosts(world));
  CHECK(!Must(Heightmap::Make(230, 171)).Sculpt(list, shop.masks));
}

TEST_CASE("progress comes in order, on the caller's own of the threads") {
  const EditList list =
      Must(ParseStrokes("cell 1\nbrush half-side=200 amount=1\nstroke spacing=1 0,0 256,256"));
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
  const EditList list = Must(ParseStrokes("cell 1\nbrush half-side=999 amount=7\ndab 0,0"));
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
  EditList list = Slope(EditMode::kRaise, 1, 5000);
  list.edits.push_back(
      {.brush = list.edits[0].brush, .points = {{{kFar, 0}}, {{kFar, 9}}}, .spacing_mm = 1});
  for (Edit& edit : list.edits) edit.brush.shape = {0, 8192};
  const Outcome outcome = OnLevelGround(0, list);
  CHECK(outcome.heights == Heights(5, 5000));
  CHECK(outcome.report.dabs == 5010);
  CHECK(outcome.report.dabs_outside == 10);
}

TEST_CASE("a refusal names the edit's line and changes nothing") {
  EditList list = Slope(EditMode::kRaise, 100, 2);
  Edit& bad = list.edits[1];
  bad.line = 7;
  ErrorCode code = ErrorCode::kBadValue;
  SUBCASE("no point") { bad.points = {}; }
  SUBCASE("no spacing") { bad.points.push_back({{1, 1}}); }
  SUBCASE("no such mode") { bad.brush.mode = EditMode{99}; }
  SUBCASE("unknown hash") {
    bad.brush.shape.MaskHash = 42;
    code = ErrorCode::kUnknownHash;
  }
  SUBCASE("outside the world") {
    bad.points = {{{0, -kFar - 1}}};
    code = ErrorCode::kPastLimit;
  }
  SUBCASE("too many dabs") {
    bad.points[0].dabs = UINT32_MAX;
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
