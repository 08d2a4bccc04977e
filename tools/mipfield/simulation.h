// Runs a trace's operations on a real allocator.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/cli/command.h"
#include "common/diagram/heap_view.h"
#include "mipfield/io/trace.h"
#include "tsbm/pages/any_allocator.h"

namespace tsbm::cli {

inline constexpr std::array<std::string_view, 3> kAllocatorNames{"first-fit", "plain", "gap"};

inline std::string_view NameOf(AllocatorKind kind) { return kAllocatorNames[std::size_t(kind)]; }
Option AllocatorOption(std::optional<AllocatorKind>& kind);

/// The word of an operation that this allocator lacks, or nothing. First-fit lacks none.
std::string_view Lacks(AllocatorKind kind, const Operation& operation);

/// The plain allocator writes a slot for every page, so one call on more would take seconds.
inline constexpr std::uint64_t kMostPlainPages = 1 << 24;

/// One call of an allocator. Its verb is not kShow or kMove.
struct Call {
  Verb verb;
  PageSearch search = PageSearch::kAny;
  std::uint64_t first = 0;  ///< Of any but kAlloc and kPages.
  std::uint64_t count = 0;
  std::uint64_t alignment = 1;
  std::uint64_t id = first;  ///< Of kFree and kResize.
};

/// What would take another allocator of the same kind the same way. First-fit's defragmenting is in
/// it as the moves that it made, and gap's as a kDefrag, since gap cannot reserve.
struct CallLog {
  std::vector<Call> calls;
  std::unordered_map<GapHandle, std::uint64_t> alignments;  ///< Those that gap asked for.
};

/// Throws Failure if memory is short.
AnyAllocator MakeHeap(AllocatorKind kind, const HeapPlan& plan);

/// Makes a call that the allocator has. A kDefrag does nothing here.
template <PageAllocator Heap>
PageGrant Perform(Heap& heap, const Call& call) {
  if (call.verb == Verb::kAlloc) {
    const PageGrant got = heap.Place(call.count, call.alignment, call.search);
    if (got.refusal == PageRefusal::kNoMetadata) throw std::bad_alloc();
    return got;
  }
  const typename Heap::Handle handle{call.id};
  bool done = call.verb == Verb::kFree && heap.Free(handle);
  if constexpr (requires { &Heap::Resize; }) {
    if (call.verb == Verb::kResize) done = heap.Resize(handle, call.count);
  }
  if constexpr (requires { &Heap::Reserve; }) {
    if (call.verb == Verb::kReserve) done = heap.Reserve(call.first, call.count);
  }
  if constexpr (requires { &Heap::SetNumPages; }) {
    if (call.verb == Verb::kPages) done = heap.SetNumPages(call.count);
    if (call.verb == Verb::kPages && call.count > heap.NumPages())
      throw NoMemoryForPages(call.count);
  }
  return {call.first, call.id, done ? PageRefusal::kNone : PageRefusal::kNoRoom};
}

/// Calls Defragment until the budget is spent or nothing moves, and returns the pages moved.
template <PageAllocator Heap>
std::uint64_t DefragmentWithin(Heap& heap, std::uint64_t budget, auto alignment_of, auto moved) {
  std::uint64_t spent = 0;
  while (const auto more = heap.Defragment(budget - spent, alignment_of, moved)) spent += more;
  return spent;
}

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

struct Peaks {
  std::uint64_t live = 0;
  std::uint64_t end = 0;
  std::uint64_t reach = 1;  ///< The smallest fixed heap that gives the placements of a growing one.
  std::uint64_t allocations = 0;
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
  /// From now on.
  void LogCalls(CallLog& log) { log_ = &log; }

  /// Of first-fit or gap, before any operation: takes the pages and allocations of a saved heap,
  /// which may be untrusted. `new_name` adds a name to the trace for each, lowest first.
  Status Restore(std::span<const std::uint8_t> saved, const std::function<std::size_t()>& new_name);
  /// Of first-fit or gap.
  std::vector<std::uint8_t> Save() const;

  /// Has the same allocations, whichever allocator placed them.
  const FirstFitHeap& Heap() const { return twins_[0].heap; }
  HeapView View() const;
  bool Grows() const { return grows_; }
  const Peaks& Peak() const { return peak_; }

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

  /// Calls `act` with the allocator that places, which is first-fit or gap.
  static auto WithPlacer(auto& self, auto act) {
    return self.other_ ? act(std::get<GapHeap>(*self.other_)) : act(self.twins_[0].heap);
  }
  FirstFitHeap& TwinFor(std::uint64_t alignment);
  void Mirror(const Call& call, const FirstFitHeap* except);
  PageGrant Request(const Call& call);
  bool GrowTo(std::uint64_t pages);
  void Hold(std::size_t name, Run pages, std::uint64_t id);
  void Log(const Call& call) {
    if (log_ != nullptr) log_->calls.push_back(call);
  }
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
  CallLog* log_ = nullptr;
  Peaks peak_;
};

}  // namespace tsbm::cli
