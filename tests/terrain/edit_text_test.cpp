#include <map>
#include <string>

#include "brush/studio.h"
#include "tsbm/base/text.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm::test {
namespace {

// A unit is 10 mm here, so that lengths convert in the head.
const std::string kMetric = "cell 1m\nheights -55.35m 600m\n";
constexpr Height kSeaLevel = Height::Units(5535);

// Also checks that what was read is written so as to be read again.
EditList Reread(const std::string& text) {
  const EditList list = Must(ParseEdits(text));
  const std::string written = Must(WriteEdits(list));
  INFO(written);
  CHECK(Must(ParseEdits(written)) == list);
  return list;
}

EditBrush BrushWith(const std::string& keys) {
  return Reread(kMetric + "brush half-side=9m " + keys + "\ndab 0,0").edits.at(0).brush;
}

TEST_CASE("the lines at the top make the spec, in any order") {
  const WorldSpec spec{500, {-3, 4, 20, 10}, -55'350, 600'000, kSeaLevel + 100 * kPostUnit};
  CHECK(Reread("cell 50cm\nheights -55.35m 600m\nbase 1m\nbounds -3,4,20x10").spec == spec);
  CHECK(Reread("BOUNDS -3,4,20X10\nBase 1M\nheights -55350 60000cm\ncell 500").spec == spec);
  CHECK(Reread("cell 1m\nbase 100%").spec.base == kPostMax);
  CHECK(Reread("cell 1m\nbase 2.25").spec.base == 9 * kPostUnit / 4);
}

TEST_CASE("an amount is a rise or a level, in units, a share or a length") {
  const std::pair<const char*, std::int64_t> cases[] = {
      {"amount=0.5", kPostUnit / 2},
      {"amount=20%", 13107 * kPostUnit},
      {"amount=2m", 200 * kPostUnit},
      {"amount=2m mode=lower", 200 * kPostUnit},
      {"amount=2m mode=max", kSeaLevel + 200 * kPostUnit},
      {"mode=set amount=-5cm layer=rock", kSeaLevel - 5 * kPostUnit},
      {"mode=set amount=Ground", 0},
      {"mode=fill amount=ground+2m", 200 * kPostUnit},
      {"mode=cut amount=ground-20%", -13107 * kPostUnit},
      {"mode=cut amount=ground-1.5", -3 * kPostUnit / 2},
  };
  for (const auto& [keys, amount] : cases) {
    const bool ground = Lower(keys).find("ground") != std::string::npos;
    const EditAmount expected{Height::Exact(amount), ground};
    CHECK_MESSAGE(BrushWith(keys).amount == expected, keys);
  }
}

TEST_CASE("each key of a brush sets its field and no other") {
  const auto check = [](const std::string& keys, EditBrush expected) {
    expected.shape.HalfSide_mm = 9000;
    CHECK_MESSAGE(BrushWith(keys) == expected, keys);
  };
  check("amount=0 strength=25%", {.strength = Share::Exact(16384)});
  check("amount=0 pile=no", {.pile = false});
  check("amount=0 pile=TRUE sampling=linear follow=no jitter-position=0", {});
  check("amount=0 zero=0.5", {.zero = Share::Exact(32768)});
  check("amount=0 sampling=cubic", {.cubic = true});
  check("amount=0 follow=yes", {.follow = true});
  check("amount=0 layer=Wet_Sand-2.é", {.layer = "wet_sand-2.é"});
  check("amount=0 layer=\u201crock\u201d", {.layer = "rock"});
  check("amount=0 layer=\"wet\u2212rock\u201d", {.layer = "wet-rock"});
  check("mode=cut amount=ground\u22122m",
        {.mode = EditMode::kCut, .amount = {Height::Units(-200), true}});
  check("amount=0 seed=4294967295", {.seed = UINT32_MAX});
  check("amount=0 jitter-position=3m", {.jitter_position_mm = 3000});
  check("amount=0 jitter-angle=180", {.jitter_angle = Degrees::Exact(1U << 31)});
  check("amount=0 jitter-size=0.75", {.jitter_size = Share::Exact(49152)});
  check("amount=0 jitter-amount=1", {.jitter_amount = Share::Exact(65536)});
  check("amount=0 mask=00000000000000ff mask=0000000000000000 mask=00000000000000FF",
        {.shape = {.MaskHash = 255}, .more_masks = {0, 255}});
  check("mode=smooth", {.mode = EditMode::kSmooth});
  check("radius=256.999m mode=smooth", {.mode = EditMode::kSmooth, .radius_mm = 256'999});
  check("mode=terrace step=5m riser=0.5", {.mode = EditMode::kTerrace,
                                           .step = std::int64_t{500} << 32,
                                           .riser = FineShare::Exact(1 << 23)});
  check("amount=0 height=0m:", {.height = {.low = kSeaLevel}});
  check("amount=0 height=:-60m", {.height = {.high = Height::Units(-465)}});
  check("amount=0 height-feather=1m height=7:20%",
        {.height = {Height::Units(7), Height::Units(13107), Height::Units(100)}});
  check("amount=0 slope=:45", {.slope = {.high = Degrees::Exact(kQuarterTurn / 2)}});
  check("amount=0 slope=22.5:90 slope-feather=45", {.slope = {22.5, 90, 45}});
}

TEST_CASE("each line is one edit, and a point may carry its own values") {
  const EditList list = Reread(kMetric +
                               "brush half-side=9m mode=cut amount=3\n"
                               "dab 1,-2,strength=0.5\n"
                               "stroke 1m,2m,dabs=3,Half-Side=4m 5,6 curve=yes spacing=7\n"
                               "undo\nredo\n"
                               "path 1,2,amount=0m 3,4,amount=ground-1\n"
                               "scatter spacing=8m 9,9 -1m,-2m\n");
  const EditBrush brush = list.edits.at(0).brush;
  const std::vector<Edit> expected = {
      {EditKind::kStroke, brush, {{{1, -2}, 0.5}}},
      {EditKind::kStroke, brush, {{{1000, 2000}, {}, 4000, {}, 3}, {{5, 6}}}, 7, true},
      {EditKind::kUndo},
      {EditKind::kRedo},
      {EditKind::kPath,
       brush,
       {{{1, 2}, {}, {}, EditAmount{kSeaLevel}},
        {{3, 4}, {}, {}, EditAmount{Height::Units(-1), true}}}},
      {EditKind::kScatter, brush, {{{9, 9}}, {{-1000, -2000}}}, 8000}};
  CHECK(list.edits == expected);
  for (std::int64_t line = 4; const Edit& edit : list.edits) CHECK(edit.line == line++);
}

TEST_CASE("an even grade fills in the amounts between those that are given") {
  const std::string road = kMetric + "brush half-side=9m mode=set amount=1000\npath grade=even ";
  const auto units = [&](const std::string& points) {
    const EditList list = Reread(road + points);
    std::vector<double> amounts;
    for (const EditPoint& point : list.edits.at(0).points) {
      amounts.push_back(static_cast<double>(point.amount.value_or(EditAmount{}).value) / kPostUnit);
    }
    return amounts;
  };
  CHECK(units("0,0 30m,40m 30m,40m 30m,190m,amount=3000 30m,290m 330m,290m") ==
        std::vector<double>{0, 1500, 1500, 3000, 2500, 0});
  // The first span is straight, and the second, of the same chord, bulges.
  CHECK(units("curve=yes -9m,0 0,0,amount=0 100m,0 200m,0,amount=1000 150m,9m")[2] < 499);
  CHECK(!ParseEdits(road + "0,0,amount=ground 9m,0 20m,0"));
  CHECK(!ParseEdits(road + "0,0 9m,0,amount=400%"));
}

TEST_CASE("layers keep the order in which they were first named, used or not") {
  const std::string brush = "\nbrush half-side=1m amount=1 layer=";
  const EditList list = Reread("cell 1m" + brush + "b" + brush + "height" + brush + "a\ndab 0,0" +
                               brush + "b\ndab 0,0" + brush + "c");
  CHECK(list.spec.layers == std::vector<std::string>{"b", "a", "c"});
}

TEST_CASE("values are written as people would write them") {
  const std::string text = kMetric +
                           "base 20m\n"
                           "brush half-side=20m mode=cut amount=ground-6m hardness=0.1\n"
                           "path curve=yes 1000m,520m 1080m,800.5m,half-side=35m,amount=12m\n"
                           "brush layer=rock half-side=1m amount=40% slope=32: slope-feather=8\n"
                           "dab 1m,5mm,strength=0.7\n";
  CHECK(Must(WriteEdits(Must(ParseEdits(text)))) == text);
}

TEST_CASE("any value is written so that it is read back exactly") {
  Random random(1);
  const auto below = [&](std::int64_t end) { return AnyMagnitude(random, end) - 1; };
  const auto small = [&](std::int64_t most) { return static_cast<std::uint32_t>(below(most + 1)); };
  for (int trial = 0; trial < 300; ++trial) {
    const std::int64_t range = AnyMagnitude(random, kFar / 2);
    const std::int64_t low = -below(std::min(range * 16'000, kFar));
    const std::int64_t level = below(std::int64_t{1} << 45) * (trial % 2 == 0 ? 1 : -1);
    const EditBrush brush{
        .shape = {.HalfSide_mm = 1, .MaskAngle = small(UINT32_MAX)},
        .mode = trial % 2 == 0 ? EditMode::kTerrace : EditMode::kSet,
        .amount = {Height::Exact(below(kPostMax)), trial % 4 == 1},
        .strength = Share::Exact(small(kShareOne)),
        .step = trial % 2 == 0 ? (kPostUnit << 16) + below(std::int64_t{1} << 47) : 0,
        .height = {Height::Exact(level), Height::Exact(level + below(kPostMax)),
                   Height::Exact(below(kPostMax))},
        .slope = {.low = Degrees::Exact(below(kQuarterTurn)),
                  .feather = Degrees::Exact(below(kQuarterTurn))}};
    const EditList list{{1, {}, low, low + range, small(kPostMax)}, {{{}, brush, {{}}}}};
    const std::string text = Must(WriteEdits(list));
    REQUIRE_MESSAGE(Must(ParseEdits(text)) == list, text);
  }
}

TEST_CASE("a name stands for its points and keys, part by part, and a line may go on") {
  const std::string brush = kMetric + "brush half-side=9m mode=set amount=1m\n";
  const std::string shapes =
      "shape Road curve=yes 0,0,amount=2m \\\n  1km,0\\ # The bridge.\n 2km,5m\nshape road "
      "closed=yes 7,7 8,8\nshape end 3km,0\n";
  const auto same = [&](const std::string& named, const std::string& plain) {
    CHECK(Reread(shapes + brush + named).edits == Reread(brush + plain).edits);
  };
  same("path @road", "path curve=yes 0,0,amount=2m 1000m,0 2000m,5m\npath closed=yes 7,7 8,8");
  same("path curve=no closed=no @ROAD\nundo",
       "path 0,0,amount=2m 1000m,0 2000m,5m\npath 7,7 8,8\nundo\nundo");
  same("path 5,5 @end 6,6", "path 5,5 3000m,0 6,6");
  const std::string paint = "brush half-side=9m layer=tar amount=100%\n";
  same(paint + "path @road",
       paint + "path curve=yes 0,0 1000m,0 2000m,5m\npath closed=yes 7,7 8,8");
  CHECK(Reread(shapes + brush + "path @end").edits.at(0).line == 9);
}

TEST_CASE("included files are read relative to the one that names them") {
  std::map<std::string, std::string, std::less<>> files = {
      {"parts/a.strokes", "include b.strokes\ndab 0,0"},
      {"parts/b.strokes", "\nbrush mask=m.png half-side=1 amount=1"}};
  const auto parse = [&] {
    return ParseEdits("cell 1\n\ninclude parts/a.strokes",
                      [](std::string_view path) -> Result<std::uint64_t> {
                        return path == "parts/m.png" ? 7 : 8;
                      },
                      {.load_file = [&](std::string_view path) -> Result<std::string> {
                        return files.at(std::string(path));
                      }});
  };
  CHECK(Must(parse()).edits.at(0).brush.shape.MaskHash == 7);
  files["parts/b.strokes"] += "\ninclude a.strokes";
  CHECK(parse().error().line == 3);
  CHECK(parse().error().message.starts_with(
      "in parts/b.strokes:3: 'parts/a.strokes' is already being read"));
  // A mask is loaded by the first edit that uses it, but the fault is its brush's.
  files["parts/b.strokes"] = "\nbrush mask=m.png half-side=1 amount=1";
  const auto no_mask = [](std::string_view) -> Result<std::uint64_t> {
    return Error{ErrorCode::kUnknownName, "gone"};
  };
  const Error error = ParseEdits("cell 1\ninclude parts/b.strokes\ndab 0,0", no_mask,
                                 {.load_file = [&](auto) { return files["parts/b.strokes"]; }})
                          .error();
  CHECK(error.line == 2);
  CHECK(error.message.starts_with("in parts/b.strokes:2: "));
}

void CheckRefused(const std::string& text, std::int64_t line, const std::string& advice) {
  const auto list = ParseEdits(text + "\n# The end.\n");
  INFO(text);
  REQUIRE_FALSE(list);
  INFO(list.error().message);
  CHECK(list.error().line == line);
  CHECK(list.error().message.find(advice) != std::string::npos);
}

using Refusals = std::initializer_list<std::pair<std::string, const char*>>;

TEST_CASE("what needs real heights says to add them") {
  for (const char* keys :
       {"amount=5m", "mode=cut amount=ground-5m", "mode=terrace step=5m",
        "amount=1 height=5m:", "amount=1 height=1: height-feather=5cm", "amount=1 slope=30:"}) {
    CheckRefused(std::string("cell 1m\nbrush half-side=1m ") + keys, 2, "'heights 0m 500m'");
  }
  CheckRefused("cell 1m\nbrush half-side=1m amount=1\ndab 0,0,amount=5m", 3, "'heights 0m 500m'");
  CheckRefused("base 5m\ncell 1m", 1, "'heights 0m 500m'");
  CheckRefused("base 5m\nbrush half-side=1m amount=1", 1, "'heights 0m 500m'");
}

TEST_CASE("a bad line at the top is named, with the fix") {
  for (const auto& [line, advice] : Refusals{
           {"heights 500m", "as in 'heights -50m 550m'"},
           {"heights 500m 0m", "lower of the heights comes first"},
           {"heights 0 1mi", "such as 500, 500mm"},
           {"heights 20000m 20001m", "widen them"},
           {"base 1 2", "as in 'base 20m'"},
           {"base 101%", "more than the whole range"},
           {"bounds 0,0, 5x5", "no spaces"},
           {"bounds 5x5", "such as 0,0,1025x1025"},
           {"bounds 0,0,0x5", "no posts"},
           {"bounds 0,0,2147483649x1", "2^31"},
           {"cell 2m", "already 1m"},
           {"height 0m 5m", "cell, heights, base"},
           {"path 0,0", "put a line like 'brush"},
           {"undo", "remove this line"},
       }) {
    CheckRefused("cell 1m\n" + line, 2, advice);
  }
  CheckRefused(kMetric + "heights 0m 1m", 3, "keep one");
  CheckRefused(kMetric + "base -70m", 3, "'heights -70m 600m'");
}

TEST_CASE("a bad brush is named, with the fix") {
  for (const auto& [keys, advice] : Refusals{
           {"mode=fill", "as in amount=20m"},
           {"mode=dig amount=1", "smooth, terrace or erode"},
           {"amount=-2m", "use mode=lower"},
           {"amount=700m", "'heights -55.35m 645m'"},
           {"amount=700m mode=set", "'heights -55.35m 700m'"},
           {"amount=ground", "mode=set, fill and cut"},
           {"amount=ground5m mode=set", "ground+X"},
           {"amount=5ft", "a length such as 12m"},
           {"amount=1 amount=2", "twice"},
           {"amount = 1", "no space around '='"},
           {"amount=1 spacing=5m", "its keys are"},
           {"amount=1 strength=50", "from 0 to 1"},
           {"amount=1 pile=maybe", "yes or no"},
           {"amount=1 zero=1", "0 to 0.99"},
           {"amount=1 zero=0.5 mode=set", "mode=raise and mode=lower"},
           {"amount=1 sampling=nearest", "linear or cubic"},
           {"amount=1 layer=a/b", "letters, digits"},
           {"amount=1 layer=ro\u200bck", "U+200B"},
           {"amount=1 layer=\"a\u00a0b\"", "U+00A0"},
           {"amount=1 layer=\u2018rock\u2019", "U+2018"},
           {"amount=1,5m", "decimal comma"},
           {"amount=1,5", "decimal comma"},
           {"amount=1 hardness=0,5", "decimal comma"},
           {"amount=1 slope=22,5:", "decimal comma"},
           {"amount=1 radius=3m", "without mode=smooth"},
           {"amount=1 step=3m", "without mode=terrace"},
           {"mode=smooth radius=257m", "at most 256m"},
           {"mode=terrace", "step=5m"},
           {"mode=terrace step=-5m", "from one unit"},
           {"amount=1 height=5m", "LO:HI, LO: or :HI"},
           {"amount=1 height=9m:5m", "lower end first"},
           {"amount=1 height-feather=5m", "without height=LO:HI"},
           {"amount=1 slope=100:", "0 to 90 degrees"},
           {"amount=1 jitter-angle=360", "0 to 180 degrees"},
           {"amount=1 jitter-position=-1m", "above zero"},
           {"amount=1 seed=-1", "0 to 4294967295"},
           {"amount=1 octaves=3", "without noise=SIZE"},
           {"amount=1 where=rokc", "names the layer 'rokc'"},
           {"amount=1 bank=30", "mode=set, cut and fill"},
           {"amount=1 reach=9m", "without bank=DEGREES"},
           {"mode=erode", "size=250m"},
           {"mode=erode size=9m amount=5m", "a share"},
           {"mode=erode size=9m layer=a", "flow=LAYER"},
       }) {
    CheckRefused((kMetric + "brush half-side=9m ").append(keys), 3, advice);
  }
  CheckRefused("brush half-side=9m mode=smooth radius=9m\ncell 1cm", 1, "at most 2.56m");

  std::string layers = kMetric;
  for (int i = 0; i < 33; ++i)
    layers += "brush half-side=1 amount=1 layer=" + std::to_string(i) + "\n";
  CheckRefused(layers, 35, "limit of 32");
}

TEST_CASE("a bad edit is named, with the fix") {
  for (const auto& [line, advice] : Refusals{
           {"base 5m", "move it to the top"},
           {"dab 0,0 1,1", "one point"},
           {"dab 1,5m,2,5m", "decimal comma"},
           {"dab 1m,2m,strength=0,5", "decimal comma"},
           {"stroke 0,0 1,1", "as in spacing=10m"},
           {"stroke spacing=1m angle=3 0,0", "put it on the brush"},
           {"stroke spacing=1m curve=1 0,0", "yes or no"},
           {"stroke spacing=1m 0,0,angle=5", "half-side, strength, amount, dabs"},
           {"stroke spacing=1m 0,0,dabs=1,dabs=2", "twice"},
           {"stroke spacing=1m 0,0,half-side=9000m", "8192 cells"},
           {"stroke spacing=1m 0,0,amount=ground", "mode=set, fill and cut"},
           {"path", "at least one point"},
           {"path spacing=1m 0,0 1,1", "remove it"},
           {"path 0,0,dabs=2", "for a stroke"},
           {"path 0,0 1000001m,0", "put one between them"},
           {"scatter spacing=1m 0,0", "two corners"},
           {"scatter spacing=1m 0,0 0,5m", "both X and Y"},
           {"scatter spacing=1m 0,0,strength=1 5m,5m", "no values of their own"},
           {"scatter spacing=1 0,0 3000000m,5m", "widen the spacing"},
           {"undo 2", "repeat the line"},
           {"area @coast", "no earlier shape line has the name 'coast'"},
           {"area", "@NAME, or all"},
           {"area 0,0 1m,1m", "three corners"},
           {"area 0,0 1m,1m 0,1m,strength=1", "no values of their own"},
           {"path grade=8 0,0", "such as 8%"},
           {"path grade=8% 0,0 9m,0", "amount=ground"},
           {"shape 0,0 1,1", "needs a name"},
           {"shape a spacing=1m 0,0", "only the keys curve and closed"},
           {"include other.strokes", "no file can be included"},
           {"layers a b", "move it to the top"},
           {"redo", "remove this line"},
       }) {
    CheckRefused((kMetric + "brush half-side=9m amount=1\n").append(line), 4, advice);
  }
  CheckRefused(kMetric + "brush half-side=9m amount=1\ndab 0,0\nundo\ndab 0,0\nredo", 7, "no edit");
}

}  // namespace
}  // namespace tsbm::test
