// Runs a trace's operations on a real allocator.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/diagram/heap_view.h"
#include "mipfield/heaps.h"
#include "mipfield/io/trace.h"

namespace tsbm::cli {

struct Move {
  std::size_t name;
  Run from;
  Run to;
};

/// What an operation did.
struct Step {
  /// The pages that its name held before and after. Either may be none.
  Run before{};
  Run after{};
  bool no_room = false;
  /// The first page, the pages of the heap, or the pages moved. Nothing if there was no room or the
  /// name's allocation had failed.
  std::optional<std::uint64_t> result{};
  std::vector<Move> moves{};

  Change Changed() const;
};

class Simulation {
 public:
  /// With 0 pages, the heap grows to make room until an operation sets its size. The trace must
  /// outlive this, and may grow too. Throws Failure if memory is short, or plain has too many
  /// pages.
  Simulation(const Trace& trace, std::uint64_t pages, AllocatorKind kind = {});

  /// Any operation but show. It is an error to allocate a live name, to outgrow the limit, to ask
  /// what the allocator lacks, or to ask for the top of a heap that has no size yet.
  Result<Step> Apply(const Operation& operation);
  /// The reason that the operation just applied found no room.
  std::string WhyNoRoom(const Operation& operation) const;
  /// From now on, adds to `calls` what would take another allocator of this kind the same way.
  void LogCalls(std::vector<Call>& calls) { log_ = &calls; }

  /// Has the same allocations, whichever allocator placed them.
  const FirstFitHeap& Heap() const { return twins_[0].heap; }
  HeapView View() const;
  bool Grows() const { return grows_; }
  std::uint64_t PeakLive() const { return peak_live_; }
  std::uint64_t PeakEnd() const { return peak_end_; }
  /// The fewest pages for a heap to begin with, to give what growing for room gave.
  std::uint64_t PeakReach() const { return peak_reach_; }
  std::uint64_t PeakAllocations() const { return peak_allocations_; }

 private:
  /// One allocator indexes four alignments, so each four get another, with the same allocations.
  struct Twin {
    std::vector<std::uint64_t> declared;
    FirstFitHeap heap;
  };
  struct Held {
    Run pages;
    std::uint64_t alignment = 1;
    std::uint64_t id = 0;
  };

  FirstFitHeap& TwinFor(std::uint64_t alignment);
  void Mirror(const Call& call, const FirstFitHeap* except);
  PageGrant Request(const Call& call);
  bool GrowTo(std::uint64_t pages);
  void Hold(std::size_t name, Run pages, std::uint64_t id);
  void Log(const Call& call);
  Result<Step> Place(const Operation& operation);
  Step SetPages(std::uint64_t pages);
  Step Defragment(std::uint64_t budget);

  const Trace& trace_;
  const AllocatorKind kind_;
  bool grows_;
  std::vector<Twin> twins_;
  std::optional<AnyAllocator> other_;  // What places, unless that is first-fit.
  bool noted_alignments_ = false;
  Owners owners_;
  std::vector<Held> held_;  // By name.
  std::vector<Call>* log_ = nullptr;
  std::uint64_t peak_live_ = 0;
  std::uint64_t peak_end_ = 0;
  std::uint64_t peak_reach_ = 1;
  std::uint64_t peak_allocations_ = 0;
};

}  // namespace tsbm::cli
