// Runs a trace's operations on the real allocator.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/diagram/heap_view.h"
#include "mipfield/trace.h"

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

  /// With 0 pages, the heap grows to make room. The trace must outlive this, and may grow too; its
  /// commonest alignments so far are declared. Throws Failure if memory is short.
  Simulation(const Trace& trace, std::uint64_t pages);

  /// Any operation but show. It is an error to allocate a live name, or to outgrow the limit.
  Result<Step> Apply(const Operation& operation);
  /// The reason that the operation just applied found no room.
  std::string WhyNoRoom(const Operation& operation) const;

  const Allocator& Heap() const { return *allocator_; }
  HeapView View() const;
  std::uint64_t PeakLive() const { return peak_live_; }
  std::uint64_t PeakEnd() const { return peak_end_; }

 private:
  void Rebuild(std::uint64_t pages);
  std::optional<std::uint64_t> Request(const Operation& operation, Run held);

  const Trace& trace_;
  const bool grows_;
  const std::vector<std::uint64_t> declared_;
  std::unique_ptr<Allocator> allocator_;
  std::vector<Run> held_;  // By name.
  std::uint64_t peak_live_ = 0;
  std::uint64_t peak_end_ = 0;
};

}  // namespace tsbm::cli
