// Included once for each width of vector, within a namespace that defines Shorts (the lanes),
// Stored (their form in memory) and Part (the upper half of a product).

inline constexpr std::int64_t kWidth = sizeof(Stored) / 2;

inline Shorts All(int value) { return Shorts{} + static_cast<std::int16_t>(value); }
inline Shorts Least(Shorts a, Shorts b) { return a < b ? a : b; }
inline Shorts Most(Shorts a, Shorts b) { return a > b ? a : b; }
inline Shorts Within(Shorts value, int low, int high) {
  return Least(Most(value, All(low)), All(high));
}

inline Shorts Get(const Plane& plane, std::int64_t at) {
  Stored lanes;
  std::memcpy(&lanes, plane.data() + at, sizeof(lanes));
  return lanes;
}
inline void Put(Plane& plane, std::int64_t at, Shorts value) {
  const auto lanes = static_cast<Stored>(value);
  std::memcpy(plane.data() + at, &lanes, sizeof(lanes));
}

// At the start, from a sample to neighbour n.
inline Shorts FallTo(const Bedrock& rock, std::int64_t at, int n) {
  const Plane& fall = rock.fall[Index(n / 2)];
  return n % 2 == 0 ? Get(fall, at) : -Get(fall, at + kNeighbours[n]);
}

// Among four neighbours: the greatest fall, the greatest rise, and the first with that fall.
struct Extremes {
  Shorts fall, rise, lowest;
};

// Of neighbours kFirst to kFirst + 3, with `change` added to every height.
template <int kFirst>
inline Extremes ExtremesOf(const Bedrock& rock, const Plane& change, std::int64_t at) {
  Shorts most = FallTo(rock, at, kFirst) - Get(change, at + kNeighbours[kFirst]);
  Shorts least = most, lowest = All(kFirst);
  TSBM_UNROLL
  for (int n = kFirst + 1; n < kFirst + 4; ++n) {
    const Shorts fall = FallTo(rock, at, n) - Get(change, at + kNeighbours[n]);
    lowest = fall > most ? All(n) : lowest;
    most = Most(most, fall);
    least = Least(least, fall);
  }
  const Shorts own = Get(change, at);
  return {most + own, -(least + own), lowest};
}

// The steeper of two slopes, or 0. A corner is 1.414 times as far as a side.
inline Shorts SlopeOf(Shorts side, Shorts corner) {
  return Most(Most(side, corner - Part(corner, All(19195))), All(0));
}

struct Stream {
  Shorts water, load;
};

// Adds what neighbours kFirst to kFirst + 3 send to a sample.
template <int kFirst>
inline void Gather(const Surface& surface, std::int64_t at, Stream& stream) {
  TSBM_UNROLL
  for (int n = kFirst; n < kFirst + 4; ++n) {
    const std::int64_t from = at + kNeighbours[n];
    const Shorts comes = Get(surface.outlet, from) == All(n ^ 1) ? All(-1) : All(0);
    stream.water += comes & Get(surface.water, from);
    stream.load += comes & Get(surface.load, from);
  }
}

// How far a stream lowers its bed. It is negative where the stream drops soil that it cannot carry.
inline Shorts CutOf(const Level& level, const Stream& stream, Shorts down, Shorts up,
                    Shorts noise) {
  const Shorts slope = Within(down - 40, 0, 4095);
  const Shorts extra = Within(stream.water - 1, 0, 255);
  const Shorts power = Least(extra * 64, extra * 4 + 600);
  const Shorts softness = All(level.rate) + Part(noise, All(level.rate));
  const Shorts bite = Least(Part(slope * 8, Part(power * 8, softness)), slope >> 1);
  const Shorts capacity = Part(slope * 8, Least(stream.water, All(255)) * All(level.capacity));
  return Least(Most(capacity - (stream.load >> 2), -(up >> 3)), bite);
}

// Rock leaves the top of a slope that is too steep, and comes to rest at its foot.
inline Shorts ScreeOf(const Level& level, Shorts down, Shorts up) {
  const Shorts arrives = Within(up - All(level.repose), 0, level.rockfall);
  const Shorts leaves = Within(down - All(level.repose), 0, level.rockfall);
  return (arrives - leaves) >> 2;
}

// Creep evens out the change, which widens cuts, but spares crests. On deep soil it also evens out
// the ground itself, which makes fans and valley floors smooth.
inline Shorts CreepOf(const Level& level, const Bedrock& rock, const Surface& surface,
                      std::int64_t at, Shorts up) {
  Shorts around = All(0);
  TSBM_UNROLL
  for (int n = 0; n < 4; ++n) around += Get(surface.change, at + kNeighbours[n]);
  const Shorts dip = Within((around >> 1) - Get(surface.change, at) * 2, -4000, 4000);
  const Shorts looseness = Within(Get(surface.soil, at) - 60, 0, 256) * 32;
  const Shorts of_rock = Most(Part(dip, All(level.creep)), -(up >> 2));
  return (of_rock + Part(dip + Get(rock.hollow, at), looseness) + 1) >> 1;
}

inline void StepAt(const Level& level, int phase, std::int64_t at, const Bedrock& rock,
                   const Surface& before, Surface& after) {
  const Extremes sides = ExtremesOf<0>(rock, before.change, at);
  const Extremes corners = ExtremesOf<4>(rock, before.change, at);
  const Shorts down = SlopeOf(sides.fall, corners.fall), up = SlopeOf(sides.rise, corners.rise);

  // Water goes to the lowest side or the lowest corner. Chance weighs the two, so that over many
  // steps it follows the slope and not the grid.
  const Shorts noise = Get(rock.noise, at);
  const Shorts chance = (((noise & 1023) + All(phase)) & 1023) * 20 + 8000;
  const Shorts corner = corners.fall - Part(corners.fall, chance);
  const Shorts outlet = corner > sides.fall ? corners.lowest : sides.lowest;
  const Shorts sloping = down > 4 ? All(-1) : All(0);
  Put(after.outlet, at, (sloping & outlet) | (~sloping & kNoOutlet));

  // Rain falls on slopes. Half of the water that had no outlet soaks away.
  const Shorts stayed = Get(before.outlet, at) == kNoOutlet ? All(-1) : All(0);
  Stream stream = {(stayed & (Get(before.water, at) >> 1)) - sloping,
                   stayed & Get(before.load, at)};
  Gather<0>(before, at, stream);
  Gather<4>(before, at, stream);
  stream = {Least(stream.water, All(kMostCarried)), Least(stream.load, All(kMostCarried))};

  // An eighth of the load is too fine ever to settle.
  const Shorts cut = CutOf(level, stream, down, up, noise);
  Put(after.water, at, stream.water);
  Put(after.load, at, Least(stream.load - (stream.load >> 3) + cut, All(kMostCarried)));

  // A sample goes at most half way to its lowest or highest neighbour, but a pit fills at once.
  const Shorts wanted = ScreeOf(level, down, up) + CreepOf(level, rock, before, at, up) - cut;
  const Shorts pit = Least(-Most(sides.fall, corners.fall), All(kMostChange));
  const Shorts move = Most(Least(Most(wanted, -(down >> 1)), up >> 1), pit + Within(pit, 0, 2));
  Put(after.change, at, Within(Get(before.change, at) + move, -kMostChange, kMostChange));
  Put(after.soil, at, Within(Get(before.soil, at) + move, 0, kMostChange));
}

inline void StepArea(const Level& level, int phase, const Region& area, const Bedrock& rock,
                     const Surface& before, Surface& after) {
  const Level rules = level;  // Stores cannot change a copy, so its vectors are made only once.
  for (std::int64_t row = area.row0; row < area.Bottom(); ++row) {
    const std::int64_t first = row * kPitch + area.col0, end = first + area.cols;
    for (std::int64_t at = first; at < end; at += kWidth)
      StepAt(rules, phase, at, rock, before, after);
  }
}

// Only ground with both a higher and a lower neighbour moves, so peaks and plains stay.
inline void RoughenArea(const Level& level, const Region& area, Bedrock& rock, Surface& surface) {
  for (std::int64_t row = area.row0; row < area.Bottom(); ++row) {
    const std::int64_t first = row * kPitch + area.col0, end = first + area.cols;
    for (std::int64_t at = first; at < end; at += kWidth) {
      // There is no load yet, so that plane stands for a change of 0.
      const Extremes sides = ExtremesOf<0>(rock, surface.load, at);
      const Extremes corners = ExtremesOf<4>(rock, surface.load, at);
      const Shorts gentler =
          Least(SlopeOf(sides.fall, corners.fall), SlopeOf(sides.rise, corners.rise));
      const Shorts slope = Within(gentler - Get(surface.soil, at) * 4, 0, 4095);
      const Shorts bump = Part(((Get(rock.noise, at) & 255) - 128) * 256, All(level.roughness));
      Put(surface.change, at, Part(slope * 2, All(level.lift)) + Part(slope * 4, bump));

      Shorts falls = All(0);
      for (int n = 0; n < 4; ++n) falls += Within(FallTo(rock, at, n), -4000, 4000);
      Put(rock.hollow, at, -falls >> 1);
    }
  }
}
