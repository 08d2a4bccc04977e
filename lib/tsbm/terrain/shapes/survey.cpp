#include "tsbm/terrain/shapes/survey.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "tsbm/terrain/edit/values.h"
#include "tsbm/terrain/shapes/noise.h"

namespace tsbm::detail {
namespace {

using Elevations = std::vector<std::int64_t>;
constexpr std::int64_t kNoLevel = std::int64_t{1} << 60;

class Grader {
 public:
  Grader(std::span<Station> stations, const Edit& edit, const WorldSpec& spec)
      : stations_(stations), edit_(edit), spec_(spec) {
    // What the grade allows over a kilometre, and then between each two stations.
    const std::int64_t per_km = spec.Rise(std::max(edit.grade, 0));
    for (std::size_t i = 1; i < stations.size(); ++i) {
      const std::int64_t run = stations[i].along - stations[i - 1].along;
      const bool any = Real(run) * Real(per_km) > 0x1p64;  // More than the whole range.
      rises_.push_back(any ? kPostMax * std::int64_t{4}
                           : std::max<std::int64_t>(RoundRatio(run, per_km, 256'000'000) - 1, 0));
    }
  }

  // Neighbouring pins settle it for all.
  Status CheckPins() const {
    const Station* last = nullptr;
    std::int64_t room = 0;
    for (std::size_t k = 0; k < stations_.size() * (edit_.closed ? 2 : 1); ++k) {
      const std::size_t i = k % stations_.size();
      const Station& pin = stations_[i];
      if (i > 0) room += rises_[i - 1] + 2;
      if (!pin.pinned) continue;
      if (last != nullptr && edit_.grade == kGradeFall && pin.level > last->level) {
        return Meaningless("grade=fall cannot rise from " + Describe(*last) + " to " +
                           Describe(pin));
      }
      if (last != nullptr && edit_.grade != kGradeFall &&
          std::abs(pin.level - last->level) > room) {
        const std::int64_t run =
            pin.along - last->along + (&pin <= last ? stations_.back().along : 0);
        const double grade = std::abs(spec_.Metres(pin.level) - spec_.Metres(last->level)) /
                             (Real(run + 1) / 256'000);
        return Meaningless(
            "the pins " + Describe(*last) + " and " + Describe(pin) +
            " need grade=" + values::Decimal(std::ceil(grade * 1000 + 1e-3) / 10, 1) +
            "%; give that, or lengthen the way between them");
      }
      last = &pin;
      room = 0;
    }
    return {};
  }

  // The lowest line of the grade above the ground, and the highest below it, have a mean with the
  // least worst cut or fill. The same two lines through the pins then hold it in.
  void Climb(const Elevations& ground) const {
    const Elevations smooth = Smoothed(Smoothed(ground));
    Elevations pins_above(ground.size(), -kNoLevel);
    Elevations pins_below(ground.size(), kNoLevel);
    for (std::size_t i = 0; i < ground.size(); ++i) {
      if (stations_[i].pinned) pins_above[i] = pins_below[i] = stations_[i].level;
    }
    const Elevations above = Envelope(smooth, 1), below = Envelope(smooth, -1);
    const Elevations least = Envelope(pins_above, 1), most = Envelope(pins_below, -1);
    for (std::size_t i = 0; i < ground.size(); ++i) {
      if (!stations_[i].pinned)
        stations_[i].level = std::min(std::max((above[i] + below[i]) >> 1, least[i]), most[i]);
    }
  }

  // The lowest ground so far, smoothed downward. It sinks evenly toward a pin that is lower still.
  Status Fall(Elevations ground) const {
    for (std::size_t i = 1; i < ground.size(); ++i) ground[i] = std::min(ground[i], ground[i - 1]);
    const Elevations smooth = Smoothed(Smoothed(ground));
    std::int64_t ceiling = kNoLevel;
    for (std::size_t i = 0, from = 0; i < ground.size(); ++i) {
      Station& station = stations_[i];
      const std::int64_t natural = std::min({ground[i], smooth[i], ceiling});
      if (!station.pinned) station.level = natural;
      if (!station.pinned) continue;
      if (station.level > ground[i]) {
        return Meaningless("grade=fall cannot reach " + Describe(station) +
                           ", since the way has been as low as " + MetresText(ground[i]) +
                           " by then; lower that pin, or remove it");
      }
      for (std::size_t k = from; k < i; ++k) {
        const Span run{.length = station.along - stations_[from].along};
        const std::int64_t sunk = run.Between(0, std::max<std::int64_t>(natural - station.level, 0),
                                              stations_[k].along - stations_[from].along);
        stations_[k].level = std::max(stations_[k].level - sunk, station.level);
      }
      ceiling = station.level;
      from = i;
    }
    return {};
  }

 private:
  // The lowest line of the grade that is nowhere below the levels, or for -1, the highest nowhere
  // above.
  Elevations Envelope(Elevations levels, int way) const {
    const auto hold = [&](std::int64_t& level, std::int64_t neighbour, std::int64_t rise) {
      level = way * std::max(way * level, way * neighbour - rise);
    };
    for (int lap = edit_.closed ? 2 : 1; lap > 0; --lap) {
      if (edit_.closed) hold(levels.front(), levels.back(), 0);
      for (std::size_t i = 1; i < levels.size(); ++i) hold(levels[i], levels[i - 1], rises_[i - 1]);
    }
    for (int lap = edit_.closed ? 2 : 1; lap > 0; --lap) {
      if (edit_.closed) hold(levels.back(), levels.front(), 0);
      for (std::size_t i = levels.size(); i-- > 1;) hold(levels[i - 1], levels[i], rises_[i - 1]);
    }
    return levels;
  }

  // The mean over as many stations to either side, which are fewer near an end.
  Elevations Smoothed(const Elevations& levels) const {
    const auto radius = static_cast<std::size_t>(
        std::clamp<std::int64_t>(4 * edit_.brush.shape.HalfSide_mm / spec_.cell_mm, 8, 256));
    Elevations sums{0};
    for (const std::int64_t level : levels) sums.push_back(sums.back() + level);
    Elevations means(levels.size());
    for (std::size_t i = 0; i < levels.size(); ++i) {
      const std::size_t side = std::min({radius, i, levels.size() - 1 - i});
      means[i] =
          FloorDivide(sums[i + side + 1] - sums[i - side], static_cast<std::int64_t>(2 * side + 1));
    }
    return means;
  }

  std::string MetresText(std::int64_t level) const {
    return values::Decimal(spec_.Metres(level), 1) + "m";
  }
  std::string Describe(const Station& pin) const {
    return MetresText(pin.level) + " at " + LengthText(pin.at.x_mm) + "," + LengthText(pin.at.y_mm);
  }

  std::span<Station> stations_;
  const Edit& edit_;
  const WorldSpec& spec_;
  Elevations rises_;
};

PathReport ReportOf(std::span<const Station> stations, const Edit& edit, const WorldSpec& spec) {
  PathReport report{edit.line, Real(stations.back().along) / 256'000};
  const Blending blending = ModeOf(edit.brush).blending;
  for (std::size_t i = 0; i < stations.size(); ++i) {
    const double level = spec.Metres(stations[i].level);
    const double above = level - spec.Metres(stations[i].ground);
    if (blending != Blending::kUpTo) report.cut_m = std::max(report.cut_m, -above);
    if (blending != Blending::kDownTo) report.fill_m = std::max(report.fill_m, above);
    const double run = i == 0 ? 0 : Real(stations[i].along - stations[i - 1].along) / 256'000;
    if (run > 0)
      report.grade =
          std::max(report.grade, std::abs(level - spec.Metres(stations[i - 1].level)) / run);
  }
  return report;
}

// The lowest of the four posts around a place.
std::int64_t LowestGround(WorldPoint at, std::int64_t cell_mm, Sink& sink) {
  const WorldPoint corner{FloorDivide(at.x_mm, cell_mm) * cell_mm,
                          FloorDivide(at.y_mm, cell_mm) * cell_mm};
  std::int64_t lowest = kNoLevel;
  for (int i = 0; i < 4; ++i)
    lowest = std::min(lowest, sink.Ground(corner + WorldPoint{i % 2 * cell_mm, i / 2 * cell_mm}));
  return lowest;
}

}  // namespace

std::vector<Segment> Recut(const Way& way, const Edit& edit, std::int64_t cell_mm) {
  std::optional<Warp> warp;
  if (edit.brush.warp_mm != 0) warp.emplace(edit, cell_mm);
  const auto move = [&](WorldPoint at) { return warp ? warp->Move(at) : at; };
  std::vector<Segment> pieces;
  WorldPoint pen = move(way.segments.front().from);
  for (const Segment& segment : way.segments) {
    const std::int64_t count = (segment.length >> 20) / cell_mm + 1;
    const auto along = [&](std::int64_t i) {
      return segment.length / count * i + std::min(i, segment.length % count);
    };
    for (std::int64_t i = 0; i < count; ++i) {
      const WorldPoint to = move(segment.from + Scaled(segment.to - segment.from, i + 1, count));
      if (to != pen)
        pieces.push_back({segment.span, std::exchange(pen, to), to, segment.start + along(i),
                          along(i + 1) - along(i)});
    }
  }
  if (pieces.empty()) pieces.push_back({0, pen, pen});
  return pieces;
}

std::vector<Station> Survey(const Way& way, std::span<const Segment> pieces, const Edit& edit,
                            const WorldSpec& spec, Sink& sink) {
  std::vector<Station> stations;
  Elevations ground;  // With the brush's offset.
  const auto add = [&](WorldPoint at, const Span& span, std::int64_t along, const Knot* knot) {
    Station station{
        at, stations.empty() ? 0 : stations.back().along + (Length(at - stations.back().at) >> 12),
        span.HalfSideAt(along), sink.Ground(at)};
    station.pinned = knot != nullptr && knot->pinned;
    // A river that is pinned to the ground lies no higher than the rest of it would.
    const std::int64_t under =
        edit.grade == kGradeFall ? LowestGround(at, spec.cell_mm, sink) : station.ground;
    if (edit.grade == 0) station.level = sink.AmountAt(span, along);
    if (edit.grade != 0 && station.pinned)
      station.level = knot->amount.value + (knot->amount.ground ? under : 0);
    ground.push_back(under + edit.brush.amount.value);
    stations.push_back(station);
  };
  add(pieces.front().from, way.spans[pieces.front().span], 0, &way.spans[pieces.front().span].from);
  for (std::size_t i = 0; i < pieces.size() && sink.status; ++i) {
    const Span& span = way.spans[pieces[i].span];
    const Knot* next = i + 1 < pieces.size() ? &way.spans[pieces[i + 1].span].from : &span.to;
    const bool ends_span = i + 1 == pieces.size() || pieces[i + 1].span != pieces[i].span;
    add(pieces[i].to, span, pieces[i].start + pieces[i].length,
        !ends_span       ? nullptr
        : span.to.pinned ? &span.to
                         : next);
  }
  if (!sink.status || !sink.has_ground) return stations;
  if (edit.grade != 0) {
    const Grader grader(stations, edit, spec);
    sink.status = grader.CheckPins();
    if (sink.status && edit.grade == kGradeFall)
      sink.status = grader.Fall(std::move(ground));
    else if (sink.status)
      grader.Climb(ground);
  }
  if (sink.status) sink.Report(ReportOf(stations, edit, spec));
  return stations;
}

Status CheckPins(const Edit& edit, const WorldSpec& spec) {
  if (edit.grade == 0 || edit.brush.warp_mm != 0) return {};
  Way way(edit.curve, spec.cell_mm);
  way.Start(edit.points, edit.closed);
  for (std::size_t i = 0; i < edit.points.size() + (edit.closed ? 1 : 0); ++i) {
    way.Add(Knot::Of(edit.points[i % edit.points.size()], edit.brush));
    way.segments.clear();
  }
  way.Finish();
  std::vector<Station> stations;
  std::int64_t along = 0;
  for (const Span& span : way.spans) {
    for (const Knot* knot : {&span.from, &span.to}) {
      if (knot == &span.to) along += span.length >> 12;
      stations.push_back(
          {knot->at, along, 0, 0, knot->amount.value, knot->pinned && !knot->amount.ground});
    }
  }
  return Grader(stations, edit, spec).CheckPins();
}

}  // namespace tsbm::detail
