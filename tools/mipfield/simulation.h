// Runs a trace's operations on the real allocator.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/diagram/heap_view.h"
#include "mipfield/io/trace.h"

namespace tsbm::cli {

/// The pages that a name held before and after an operation. Either may be none.
struct Step {
  Run before;
  Run after;
  bool no_room = false;

  /// The first page, unless there was no room or the name's allocation had failed.
  std::optional<std::uint64_t> FirstPage() const;
  Change Changed() const;
};

class Simulation {
 public:
  using Allocator = MipFieldAllocator<HeapStorage>;

  /// With 0 pages, the heap grows to make room. The trace must outlive this, and may grow too.
  /// Throws Failure if memory is short.
  Simulation(const Trace& trace, std::uint64_t pages);

  /// Any operation but show. It is an error to allocate a live name, or to outgrow the limit.
  Result<Step> Apply(const Operation& operation);
  /// The reason that the operation just applied found no room.
  std::string WhyNoRoom(const Operation& operation) const;

  const Allocator& Heap() const { return *twins_[0].allocator; }
  HeapView View() const { return {Heap(), owners_}; }
  std::uint64_t PeakLive() const { return peak_live_; }
  std::uint64_t PeakEnd() const { return peak_end_; }

 private:
  /// One allocator indexes four alignments, so each four get another, with the same allocations.
  struct Twin {
    std::vector<std::uint64_t> declared;
    std::unique_ptr<Allocator> allocator;
  };

  void Rebuild(Twin& twin, std::uint64_t pages);
  Allocator& TwinFor(std::uint64_t alignment);
  std::optional<std::uint64_t> Request(const Operation& operation, Run held);

  const Trace& trace_;
  const bool grows_;
  std::vector<Twin> twins_{1};
  bool noted_alignments_ = false;
  Owners owners_;
  std::vector<Run> held_;  // By name.
  std::uint64_t peak_live_ = 0;
  std::uint64_t peak_end_ = 0;
};

}  // namespace tsbm::cli
