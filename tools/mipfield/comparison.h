// What it takes to run one trace on every allocator, and to say what each costs.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "mipfield/simulation.h"

namespace tsbm::cli {

/// A trace and the size of its heap, with a stand-in for whatever one allocator lacks.
struct Adapted {
  Trace trace;
  std::uint64_t pages;
  std::vector<std::string_view> lacks;  ///< As Lacks gives them, each once.
};

Adapted Adapt(const Trace& trace, std::uint64_t pages, AllocatorKind kind);
/// What Adapt does about an operation that is lacking, for people.
std::string_view StandIn(std::string_view word);

struct Cost {
  std::uint64_t metadata_bytes = 0;
  double nanoseconds = 0;       ///< For a call, in the best of a few runs.
  std::size_t calls_timed = 0;  ///< Not all, if that would take over a second.
};

/// Makes the calls that a finished simulation logged, on a bare allocator that is no larger than
/// they need. `pages` is what the simulation began with.
Cost Measure(AllocatorKind kind, std::uint64_t pages, const Simulation& run,
             std::span<const Call> calls);

}  // namespace tsbm::cli
