#include "tsbm/terrain/sculpt/erosion_flow.h"

#include "tsbm/base/detail/cpu.h"

namespace tsbm::detail::erosion {
namespace {

// Every value is narrowed at once, which lets compilers keep to lanes of 16 bits.
using Short = std::int16_t;
constexpr Short Narrow(int value) { return static_cast<Short>(value); }
constexpr Short Least(Short a, Short b) { return a < b ? a : b; }
constexpr Short Most(Short a, Short b) { return a < b ? b : a; }
constexpr Short Within(Short value, Short low, Short high) { return Least(Most(value, low), high); }
constexpr Short Part(Short value, Short of_65536) { return Narrow(value * of_65536 >> 16); }
constexpr Short Only(bool wanted, Short value) { return Narrow(value & -Short{wanted}); }

// A value for each neighbour, or for each of four. The loops over them are written out by these
// functions, since compilers vectorise only the innermost loop.
template <int... kEach, typename Visit>
constexpr void For(Visit visit) {
  (visit(kEach), ...);
}

Short FallTo(const Bedrock& rock, std::size_t at, int n) {
  const auto& fall = rock.fall[static_cast<std::size_t>(n / 2)];
  return n % 2 == 0 ? fall[at] : Narrow(-fall[at + static_cast<std::size_t>(kNeighbours[n])]);
}

// The greatest and the least fall to four neighbours, and the first that has the greatest.
struct Extremes {
  Short most, least, steepest;
};

template <int kFirst, typename Fall>
Extremes ExtremesOf(Fall fall_to) {
  Extremes found = {fall_to(kFirst), fall_to(kFirst), kFirst};
  For<kFirst + 1, kFirst + 2, kFirst + 3>([&](int n) {
    const Short fall = fall_to(n);
    found.steepest = Most(found.steepest, Only(fall > found.most, Narrow(n)));
    found.most = Most(found.most, fall);
    found.least = Least(found.least, fall);
  });
  return found;
}

// The steepest slope, or 0, from a fall to a side and one to a corner, which is 1.414 times as far.
constexpr Short SlopeOf(Short side, Short corner) {
  return Most(Most(side, Narrow(corner - Part(corner, 19195))), 0);
}

// Roughly 256 (sqrt(water) - 1), levelling off for large streams.
constexpr Short PowerOf(Short water) {
  const Short extra = Within(Narrow(water - 1), 0, 255);
  return Least(Least(Narrow(extra * 64), Narrow(extra * 32 + 256)), Narrow(extra * 8 + 1280));
}

struct Rules {
  Short rate, repose, rockfall, phase;
  Short p[32];  // TUNE
};

void StepRow(const Rules rules, const Bedrock& __restrict rock, const Surface& __restrict before,
             Surface& __restrict after, std::size_t first, std::size_t batches) {
  for (std::size_t at = first; at < first + batches * kBatch; ++at) {
    const auto near = [at](int n) { return at + static_cast<std::size_t>(kNeighbours[n]); };
    const Short change = before.change[at];

    // Water goes to the lowest side or the lowest corner. Chance weighs the two, so that over many
    // steps it follows the slope and not the grid.
    const auto fall_to = [&](int n) {
      return Narrow(FallTo(rock, at, n) - before.change[near(n)]);
    };
    const Extremes sides = ExtremesOf<0>(fall_to), corners = ExtremesOf<4>(fall_to);
    const Short side = Narrow(sides.most + change), corner = Narrow(corners.most + change);
    const Short down = SlopeOf(side, corner);
    const Short up = SlopeOf(Narrow(-sides.least - change), Narrow(-corners.least - change));
    const Short chance =
        Narrow(Part(Narrow(rock.noise[at] * 64 + rules.phase), rules.p[3]) + 18000);
    const Short outlet =
        Narrow(corner - Part(corner, chance)) > side ? corners.steepest : sides.steepest;
    after.outlet[at] = down > 0 ? outlet : kNoOutlet;

    // Rain falls on slopes. Water with no outlet soaks away by half.
    const bool stayed = before.outlet[at] == kNoOutlet;
    Short water = Narrow(Only(stayed, Narrow(before.water[at] >> 1)) + Least(down, 1));
    Short load = Only(stayed, before.load[at]);
    For<0, 1, 2, 3, 4, 5, 6, 7>([&](int n) {
      const bool comes = before.outlet[near(n)] == (n ^ 1);
      water = Narrow(water + Only(comes, before.water[near(n)]));
      load = Narrow(load + Only(comes, before.load[near(n)]));
    });
    const auto capped = [](Short sum) {
      const auto bits = static_cast<std::uint16_t>(sum);
      return Narrow(bits < kMostCarried ? bits : kMostCarried);
    };
    water = capped(water);
    load = capped(load);

    // It cuts by its power and the slope, and drops what it cannot carry.
    const Short slope = Least(down, 4095);
    const Short rate = Narrow(rules.rate + Part(rock.noise[at], rules.rate));
    const Short bite = Part(Narrow(slope * 8), Part(Narrow(PowerOf(water) * 8), rate));
    const Short capacity =
        Narrow(Part(Narrow(slope * 8), Narrow(Least(water, 255) * rules.p[4])) * 4);
    const Short spare = Narrow(capacity - load);
    const Short cut =
        Within(Narrow(spare >> 2), Narrow(-(up >> rules.p[10])), Least(bite, Narrow(slope >> 1)));
    after.water[at] = water;
    after.load[at] = Least(Narrow(load + cut), kMostCarried);

    // Rock leaves the top of a slope that is too steep, and comes to rest at its foot.
    const auto excess = [&](Short s) {
      return Within(Narrow(s - rules.repose), 0, rules.rockfall);
    };
    const Short scree = Narrow(Narrow(excess(up) - excess(down)) >> 2);

    // Creep evens out the change, which widens the cuts and spreads the fans.
    Short around = 0;
    For<0, 1, 2, 3>([&](int n) { around = Narrow(around + before.change[near(n)]); });
    const Short creep = Part(Narrow(Narrow(around >> 1) - 2 * change + rules.p[11]), rules.p[5]);

    // No sample passes its lowest or its highest neighbour, and a pit fills at once.
    const Short pit = Narrow(-Most(side, corner));
    const Short move = Within(Narrow(scree + creep - cut), Narrow(-(down >> 1)), Narrow(up >> 1));
    after.change[at] =
        Within(Narrow(change + Most(move, Narrow(pit + Within(pit, 0, rules.p[12])))), -kMostChange,
               kMostChange);
  }
}

void RoughenRow(Short lift, Short roughness, const Bedrock& __restrict rock,
                Surface& __restrict surface, std::size_t first, std::size_t count) {
  for (std::size_t at = first; at < first + count; ++at) {
    const auto fall_to = [&](int n) { return FallTo(rock, at, n); };
    const Extremes sides = ExtremesOf<0>(fall_to), corners = ExtremesOf<4>(fall_to);
    const Short down = SlopeOf(sides.most, corners.most);
    const Short up = SlopeOf(Narrow(-sides.least), Narrow(-corners.least));
    const Short slope = Least(Least(down, up), 4095);
    const Short noise = Narrow(rock.noise[at] * 256);
    surface.change[at] = Part(Narrow(2 * slope), Narrow(lift + Part(noise, roughness)));
  }
}

std::size_t RowStart(const Region& area, std::int64_t row) {
  return static_cast<std::size_t>(row * kPitch + area.col0);
}

}  // namespace

void Roughen(const Level& level, const Bedrock& rock, const Region& area, Surface& surface) {
  const Short lift = Narrow(std::min(level.rate * level.steps * P[6] / 256, 20000));
  const Short roughness = Narrow(std::min(level.rate * P[7] / 4, 24000));
  Vectorised([&] {
    for (std::int64_t row = area.row0; row < area.Bottom(); ++row) {
      RoughenRow(lift, roughness, rock, surface, RowStart(area, row),
                 static_cast<std::size_t>(area.cols));
    }
  });
}

void Step(const Level& level, int step, const Bedrock& rock, const Region& area,
          const Surface& before, Surface& after) {
  Rules rules = {.rate = Narrow(level.rate),
                 .repose = Narrow(level.run * P[8] / 16),
                 .rockfall = Narrow(level.run * P[9] / 64 >> std::max(level.index - P[13], 0)),
                 .phase = Narrow(step * 40503)};
  for (int i = 0; i < 32; ++i) rules.p[i] = P[i];  // TUNE
  rules.p[11] = 32768 / P[5];
  if (level.index == 0) rules.p[5] = P[17];  // TUNE
  const auto batches = static_cast<std::size_t>((area.cols + kBatch - 1) / kBatch);
  Vectorised([&] {
    for (std::int64_t row = area.row0; row < area.Bottom(); ++row) {
      const std::size_t first = RowStart(area, row);
      const std::size_t ring = first + static_cast<std::size_t>(area.cols);
      StepRow(rules, rock, before, after, first, batches);
      after.change[ring] = after.water[ring] = after.load[ring] = 0;
    }
  });
}

}  // namespace tsbm::detail::erosion
