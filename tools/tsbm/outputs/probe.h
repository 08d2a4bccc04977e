// What is at a place on a terrain. Everything throws Failure.
#pragma once

#include <span>
#include <vector>

#include "common/io/json.h"
#include "inputs/terrain.h"

namespace tsbm::cli {

/// The record of `tsbm probe --json` for the post nearest to each place. Refuses a place outside
/// the world. `progress` may throw, to stop the work.
std::vector<Json> Probe(const Terrain& terrain, std::span<const WorldPoint> places,
                        const Replay::Progress& progress = {});
inline Json Probe(const Terrain& terrain, WorldPoint place, const Replay::Progress& progress = {}) {
  return Probe(terrain, {&place, 1}, progress).front();
}

/// Where a post lies, such as "120m,-8.5m".
std::string PlaceText(const WorldSpec& spec, std::int64_t col, std::int64_t row);

}  // namespace tsbm::cli
