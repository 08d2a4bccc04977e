#pragma once

#include <optional>
#include <vector>

#include "tsbm/c/detail/values.h"
#include "tsbm/terrain/world.h"

struct tsbm_world : tsbm::detail::c::HandleOf<tsbm::detail::c::HandleKind::kWorld> {
  std::optional<tsbm::World> world;
  std::vector<tsbm::WorldChange> changes;  // Taken from the world, but not yet given.
  std::vector<tsbm::PathReport> paths;
  // A world that is stopped in the middle of its jobs loses the strokes that are live or on offer.
  // While there may be any, a failure of the job system does not stop it.
  bool may_show_strokes = false;
  bool has_offered = false;
};
