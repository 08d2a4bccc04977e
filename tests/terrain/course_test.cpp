// Where dabs fall and what chance does to them, as seen in the posts alone.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <set>
#include <string>
#include <vector>

#include "brush/studio.h"
#include "tsbm/terrain/edit_formats.h"
#include "tsbm/terrain/world.h"

namespace tsbm::test {
namespace {

using Place = std::complex<double>;

// With a post on every millimetre, each dab of this brush marks just its centre.
const std::string kPin = "brush half-side=1 falloff=linear hardness=0 mode=set amount=1000 ";

struct Mark {
  Place at;
  double units = 0;

  friend bool operator==(const Mark&, const Mark&) = default;
};

// The heights that the lines leave above 0, from the lowest.
std::vector<Mark> MarksOf(const std::string& lines, const Studio& studio = Studio()) {
  const EditList list =
      Must(ParseEdits("cell 1\nbounds -500000,-500000,1000000x1000000\n" + lines));
  World world = Must(World::Make(list.spec, studio.masks));
  for (const Edit& edit : list.edits) REQUIRE(world.Apply(edit));
  std::vector<Mark> marks;
  for (const auto& [layer, region] : world.TakeChanges()) {
    if (layer != kHeightLayer) continue;
    std::vector<std::uint32_t> posts(region.cols * region.rows);
    REQUIRE(world.Read(layer, region, std::span(posts)));
    for (std::int64_t i = 0; const std::uint32_t post : posts) {
      const auto [row, col] = std::div(i++, region.cols);
      if (post == 0) continue;
      marks.push_back(
          {{static_cast<double>(region.col0 + col), static_cast<double>(region.row0 + row)},
           static_cast<double>(post) / kPostUnit});
    }
  }
  std::ranges::sort(marks, {},
                    [](const Mark& m) { return std::tuple(m.units, m.at.real(), m.at.imag()); });
  return marks;
}

// Amounts that rise from point to point put the dabs in order, and tell each one's span.
std::vector<Mark> CurveThrough(const std::vector<Place>& places) {
  std::string line = "\nstroke spacing=200 curve=yes";
  for (int amount = 0; const Place place : places) {
    line += " " + std::to_string(std::lround(place.real())) + "," +
            std::to_string(std::lround(place.imag())) + ",amount=" + std::to_string(amount += 1000);
  }
  return MarksOf(kPin + line);
}

std::vector<Place> Wander(Random& random, int most_degrees, int shortest) {
  std::vector<Place> places(1);
  double heading = 0;
  for (int i = 0; i < 5; ++i) {
    heading += random.Between(-most_degrees, most_degrees) * std::numbers::pi / 180;
    places.push_back(places.back() + std::polar<double>(random.Between(shortest, 30'000), heading));
  }
  return places;
}

TEST_CASE("a curve passes through its points with no corner") {
  Random random(1);
  for (int trial = 0; trial < 12; ++trial) {
    const std::vector<Place> places = Wander(random, 120, 10'000);
    const std::vector<Mark> dabs = CurveThrough(places);
    for (const Place place : places) {
      CHECK(std::ranges::any_of(dabs, [&](Mark dab) { return std::abs(dab.at - place) < 202; }));
    }
    for (std::size_t i = 2; i < dabs.size(); ++i) {
      const Place step = dabs[i].at - dabs[i - 1].at;
      REQUIRE(std::abs(std::abs(step) - 200) < 2);
      REQUIRE(std::abs(std::arg(step / (dabs[i - 1].at - dabs[i - 2].at))) < 0.15);
    }
  }
}

TEST_CASE("a span of a curve never turns back, however sharp and uneven the points are") {
  Random random(2);
  for (int trial = 0; trial < 24; ++trial) {
    const std::vector<Place> places = Wander(random, 180, 300);
    const std::vector<Mark> dabs = CurveThrough(places);
    for (std::size_t i = 1; i < dabs.size(); ++i) {
      const auto span = static_cast<std::size_t>(dabs[i - 1].units / 1000);
      if (dabs[i].units >= 1000.0 * static_cast<double>(span + 1)) continue;
      const Place chord = places[span] - places[span - 1];
      REQUIRE(((dabs[i].at - dabs[i - 1].at) / chord).real() * std::abs(chord) > -2);
    }
  }
}

TEST_CASE("a span of a curve depends on one later point") {
  Random random(3);
  std::vector<Place> places = Wander(random, 120, 10'000);
  const auto up_to = [&](double units) {
    std::vector<Mark> dabs = CurveThrough(places);
    std::erase_if(dabs, [&](Mark dab) { return dab.units > units; });
    return dabs;
  };
  const std::vector<Mark> settled = up_to(4000), open = up_to(5000);
  places.back() += Place(9000, -7000);
  CHECK(up_to(4000) == settled);
  CHECK(up_to(5000) != open);
}

TEST_CASE("a graded road on a curve has no ribs, whether or not it widens") {
  for (const std::string widening : {"", ",half-side=90m"}) {
    const EditList list = Must(ParseEdits(
        "cell 1m\nheights 0m 600m\nbounds 90,60,100x110\nbrush half-side=60m mode=set amount=50m "
        "hardness=0\npath curve=yes 50m,0,amount=90m 150m,300m" +
        widening + " 50m,600m"));
    const BrushMaskRegistry masks;
    World world = Must(World::Make(list.spec, masks));
    REQUIRE(world.Apply(list.edits[0]));
    std::vector<float> metres(11'000);
    REQUIRE(world.Read("height", list.spec.bounds, std::span(metres)));
    // A rib is a jolt in the bend of a column of posts.
    float jolt = 0;
    for (std::size_t i = 300; i < metres.size(); ++i) {
      jolt = std::max(
          jolt, std::abs(metres[i] - 3 * metres[i - 100] + 3 * metres[i - 200] - metres[i - 300]));
    }
    CHECK(std::ranges::max(metres) > 60);
    CHECK(jolt < 0.035);
  }
}

TEST_CASE("depth depends on spacing only where dabs pile up") {
  const auto depth = [](const std::string& pile, int spacing) {
    return MarksOf("brush half-side=30 amount=500 pile=" + pile +
                   "\nstroke spacing=" + std::to_string(spacing) + " 0,0 200,90")
        .back()
        .units;
  };
  for (const int spacing : {1, 7, 25}) CHECK(depth("no", spacing) == 500);
  CHECK(depth("yes", 2) > 5 * depth("yes", 25));
}

TEST_CASE("a resting pen adds dabs and moves none") {
  const std::string brush = "brush half-side=1 hardness=0 amount=10\nstroke spacing=30 0,0 50,0";
  CHECK(MarksOf(brush + ",dabs=3 50,45") ==
        std::vector<Mark>{
            {{0, 0}, 10}, {{30, 0}, 10}, {{50, 10}, 10}, {{50, 40}, 10}, {{50, 0}, 30}});
}

// Each quarter of 0 to 1 must have about its share of the values, and none may lie outside.
void CheckEven(const std::vector<double>& values) {
  std::array<double, 4> shares{};
  for (const double value : values) {
    REQUIRE(std::abs(value - 0.5) < 0.53);
    shares[std::clamp(static_cast<int>(value * 4), 0, 3)] += 1 / static_cast<double>(values.size());
  }
  for (const double share : shares) CHECK(std::abs(share - 0.25) < 0.07);
}

TEST_CASE("a scatter has a dab anywhere in each square, and none outside its rectangle") {
  std::set<std::pair<int, int>> squares;
  std::vector<double> across, down;
  int ragged = 0;
  for (const Mark dab : MarksOf(kPin + "\nscatter spacing=100 -1030,7 1020,2007")) {
    const auto x = std::div(static_cast<int>(dab.at.real()) + 1030, 100);
    const auto y = std::div(static_cast<int>(dab.at.imag()) - 7, 100);
    REQUIRE((x.rem >= 0 && dab.at.real() <= 1020 && y.rem >= 0 && y.quot < 20));
    REQUIRE(squares.emplace(x.quot, y.quot).second);
    ragged += x.quot == 20 ? 1 : 0;
    across.push_back(x.rem / 100.0);
    down.push_back(y.rem / 100.0);
  }
  CHECK(squares.size() - ragged == 400);
  CHECK((ragged > 3 && ragged < 17));
  CheckEven(across);
  CheckEven(down);
}

TEST_CASE("a scatter reads the ground under each dab") {
  const std::string ramp =
      "brush half-side=300 falloff=none mode=set amount=1\npath 0,50,amount=100 100,50,amount=200\n"
      "brush half-side=1 hardness=0 mode=fill amount=ground+1000\nscatter spacing=20 0,0 100,100";
  std::vector<Mark> rocks = MarksOf(ramp);
  std::erase_if(rocks, [](Mark mark) { return mark.units < 1000; });
  CHECK(rocks.size() == 25);
  for (const Mark rock : rocks) CHECK(std::abs(rock.units - 1100 - rock.at.real()) < 0.01);
}

// The marks of each of 400 dabs, around where it would be with no jitter.
std::vector<std::vector<Mark>> Jittered(const std::string& brush, const Studio& studio = Studio()) {
  std::vector<std::vector<Mark>> dabs(400);
  for (Mark mark : MarksOf(brush + "\nstroke spacing=256 0,0 102144,0", studio)) {
    const double number = std::round(mark.at.real() / 256);
    mark.at -= number * 256;
    dabs.at(static_cast<std::size_t>(number)).push_back(mark);
  }
  return dabs;
}

TEST_CASE("jitter spreads evenly over what it is allowed") {
  std::vector<double> values, turns;
  SUBCASE("position") {
    for (const auto& dab : Jittered(kPin + "jitter-position=100")) {
      values.push_back(std::norm(dab.at(0).at / 100.0));
      turns.push_back(std::arg(dab.at(0).at) / 2 / std::numbers::pi + 0.5);
    }
    CheckEven(turns);
  }
  SUBCASE("amount") {
    for (const auto& dab : Jittered(kPin + "jitter-amount=0.4")) {
      values.push_back((1000 - dab.at(0).units) / 400);
    }
  }
  SUBCASE("size") {
    for (const auto& dab : Jittered("brush half-side=32 falloff=none amount=1 jitter-size=0.5")) {
      values.push_back((32.5 - dab.back().at.real()) / 16);
    }
  }
  SUBCASE("angle") {
    Studio studio;
    const std::string right_half = HashText(studio.Add(2, {0, 65535, 0, 65535}));
    for (const auto& dab : Jittered(
             "brush half-side=9 amount=1 angle=20 jitter-angle=50 mask=" + right_half, studio)) {
      Place heavy_side;
      for (const Mark mark : dab) heavy_side += mark.at * mark.units;
      values.push_back((std::arg(heavy_side) * 180 / std::numbers::pi + 30) / 100);
    }
  }
  SUBCASE("masks") {
    Studio studio;
    std::string brush = kPin;
    for (const std::uint16_t gray : std::array<std::uint16_t, 4>{8192, 24576, 40960, 57344}) {
      brush += " mask=" + HashText(studio.Add(1, {gray}));
    }
    for (const auto& dab : Jittered(brush, studio)) values.push_back(dab.at(0).units / 1000);
  }
  CheckEven(values);
}

TEST_CASE("chance depends on the seed and the place, and on no other line") {
  const std::string shaky = kPin + "jitter-position=90 jitter-amount=0.5 ";
  const std::string other = shaky + "layer=rock\nstroke spacing=70 0,0 900,0\n";
  for (const char* line :
       {"\nstroke spacing=300 0,0 3000,0", "\nscatter spacing=300 0,0 900,900"}) {
    const std::vector<Mark> alone = MarksOf(shaky + line);
    CHECK(MarksOf(other + shaky + line) == alone);
    CHECK(MarksOf(shaky + "\ndab 5,5\nundo" + line) == alone);
    CHECK(MarksOf(shaky + "seed=1" + line) != alone);

    // Drawing on, or widening the rectangle, only adds dabs.
    const std::vector<Mark> longer = MarksOf(shaky + line + (line[2] == 't' ? " 3000,5000" : "0"));
    CHECK(longer.size() > alone.size());
    for (const Mark dab : alone) CHECK(std::ranges::count(longer, dab) == 1);
  }
}

}  // namespace
}  // namespace tsbm::test
