// How the time of an edit compares with the work that CostOf estimates, over odd edits of every
// kind.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <random>

#include "bench/harness.h"
#include "common/cli/failure.h"
#include "tsbm/terrain/edit_formats.h"
#include "tsbm/terrain/world.h"

namespace tsbm::bench {
namespace {

class OddEdits {
 public:
  explicit OddEdits(std::uint64_t mask) : mask_(HashText(mask)) {}

  // A world with rough ground at its corner, and then the edit to time.
  std::string Next() {
    std::string text = fmt::format(
        "cell 1m\nheights 0m 900m\nbase 99m\nlayers a b c\nbounds 0,0,{}x{}\n"
        "brush half-side=200m mask={} amount=300m\ndab 0,0\n"
        "brush half-side={} {} ",
        Any(1, 1e5), Any(1, 1e5), mask_, Any(100, 1e6),
        OneOf({"amount=1m", "amount=1m zero=0.5", "mode=fill amount=ground+1m",
               "mode=terrace step=3m", "layer=b amount=9%", "mode=set amount=ground bank=20",
               "mode=set amount=ground", fmt::format("mode=erode flow=a size={}m", Any(1, 999)),
               fmt::format("mode=smooth radius={}m", Any(1, 256))}));
    for (const std::string& key :
         {"mask=" + mask_, fmt::format("jitter-position={}", Any(1, 1e8)),
          std::string("sampling=cubic"), std::string("jitter-angle=180 jitter-size=0.2"),
          std::string("pile=no"), std::string("where=a"), fmt::format("noise={}", Any(1e3, 1e9)),
          fmt::format("warp={}", Any(1e2, 1e6)), std::string("falloff=none"),
          std::string("hardness=1"), std::string("slope=9: slope-feather=20"),
          std::string("height=:9m height-feather=900m")}) {
      if (random_() % 4 == 0) text += key + " ";
    }
    const std::string spacing = fmt::format(" spacing={}", Any(1, 1e6));
    const std::string line =
        OneOf({"stroke" + spacing, "stroke curve=yes" + spacing, "scatter" + spacing, "path",
               "path curve=yes", "path grade=8%", "area", "area curve=yes"});
    text += "\n" + line;
    const double width = static_cast<double>(Any(1e3, 1e8));
    const double height = static_cast<double>(Any(1e3, 1e8));
    for (std::int64_t left = line.starts_with("scatter") ? 2 : Any(2, 300); left > 0; --left) {
      text += fmt::format(" {:.0f},{:.0f}", width * (Unit() - 0.1), height * (Unit() - 0.1));
    }
    return text;
  }

 private:
  double Unit() { return static_cast<double>(random_()) * 0x1p-32; }
  std::int64_t Any(double least, double most) {
    return std::llround(least * std::pow(most / least, Unit()));
  }
  std::string OneOf(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  std::mt19937 random_{1};
  std::string mask_;
};

}  // namespace

void RunEstimates(const Report& report) {
  if (!report.Wants("world/estimate")) return;
  BrushMaskRegistry masks;
  std::vector<std::uint16_t> noise(std::size_t{1} << 20);
  std::ranges::generate(noise, [random = std::minstd_rand()]() mutable {
    return static_cast<std::uint16_t>(random());
  });
  OddEdits edits(cli::Must(masks.Add(cli::Must(BrushMask::FromSamples16(1024, noise))))->Hash());
  std::vector<double> ratios;
  while (ratios.size() < 600) {
    const std::string text = edits.Next();
    const auto list = ParseEdits(text);
    const auto cost = list ? CostOf(list->edits[1], list->spec, 60'000'000) : list.error();
    if (!cost) continue;
    World world = cli::Must(World::Make(list->spec, masks));
    cli::Must(world.Apply(list->edits[0]));
    const std::clock_t start = std::clock();
    cli::Must(world.Apply(list->edits[1]));
    const double nanoseconds = static_cast<double>(std::clock() - start) * 1e9 / CLOCKS_PER_SEC;
    // An edit of under a millisecond harms no one, and is too short to time.
    if (nanoseconds > 1e6 || cost->work > 1'000'000)
      ratios.push_back(nanoseconds / static_cast<double>(cost->work));
  }
  std::ranges::sort(ratios);
  report.Figure("world/estimate/median", ratios[ratios.size() / 2], "ns a unit of work");
  report.Figure("world/estimate/worst", ratios.back(), "ns a unit of work");
}

}  // namespace tsbm::bench
