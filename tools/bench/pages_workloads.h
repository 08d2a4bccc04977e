// Lists of operations that any allocator can play, and the loop that plays them.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <thread>
#include <type_traits>
#include <vector>

#include "bench/harness.h"
#include "tsbm/pages/heap.h"

namespace tsbm::bench {

/// A ByteHeap plays the same workloads, in pages of this size.
inline constexpr std::uint64_t kPageBytes = 256;

template <typename Heap>
inline constexpr bool kIsByteHeap = requires(const Heap heap) { heap.PageBytes(); };

struct PageOp {
  std::uint32_t count;  ///< 0 frees.
  std::uint32_t alignment;
  /// Where the handle is kept. Slots are numbered in the order of their frees, so that the loop
  /// reads them in order and adds no cache misses of its own.
  std::uint32_t slot;
};

struct PageWorkload {
  std::uint64_t pages;
  std::vector<std::uint64_t> declared{};  ///< The alignments that we are told beforehand.
  std::vector<PageOp> ops{};
  std::size_t untimed = 0;  ///< The first operations only build the state.
  std::size_t slots = 0;
  std::size_t most_live = 0;  ///< Allocations at one time.

  template <typename Heap>
  Heap Make() const {
    if constexpr (kIsByteHeap<Heap>) {
      return Heap(pages * kPageBytes, kPageBytes);
    } else {
      return HeapPlan{pages, declared, most_live}.Make<Heap>();
    }
  }
};

enum class Sizes {
  kSingle,
  kSmall,         ///< Uniform, 1 to 8 pages.
  kMixed,         ///< Log-uniform, 1 to 256 pages.
  kNatural,       ///< Powers of two, 1 to 256, each aligned to itself.
  kMixedAligned,  ///< As kMixed, aligned to 1, 4 or 16.
  kLarge,         ///< Log-uniform, 256 to 65536 pages.
};

/// Fills to `occupancy`, then again and again frees 1 to 16 random runs and fills back up.
PageWorkload Churn(std::uint64_t pages, double occupancy, Sizes sizes, std::uint64_t seed = 1);
/// The same, but fills ever higher, until the heap would be full.
PageWorkload RisingChurn(std::uint64_t pages, Sizes sizes);
/// Frames of 1,000 mixed runs. Three are in flight, and the oldest is freed in order.
PageWorkload Frames(std::uint64_t pages);
/// Every other page is used, and two pages are taken and freed at the only place they fit.
PageWorkload Checkerboard(std::uint64_t pages);

struct PageOutcome {
  double seconds = 0;  ///< For one timed operation.
  bool granted_all = true;
  std::uint64_t used_pages = 0;  ///< By the allocator's own count, where it stopped.
};

/// The search that an allocator's own Allocate makes.
template <typename Heap>
inline constexpr PageSearch kUsualSearch =
    std::is_same_v<Heap, GapHeap> ? PageSearch::kQuick : PageSearch::kAny;

/// A Heap is a ByteHeap, or has the Handle, Place, Free and UsedPages of a PageAllocator.
/// Stops at the first refusal, and returns whether there was none.
template <typename Heap, PageSearch Search = kUsualSearch<Heap>>
bool Perform(Heap& heap, std::span<const PageOp> ops, std::uint64_t* handles) {
  for (const PageOp op : ops) {
    if constexpr (kIsByteHeap<Heap>) {
      if (op.count == 0) {
        heap.Free({.id = handles[op.slot]});
      } else {
        // Each size falls short of its last page, and the value is the slot.
        const std::uint64_t bytes = op.count * kPageBytes - op.slot % kPageBytes;
        handles[op.slot] = heap.Allocate(bytes, op.alignment * kPageBytes, op.slot).id;
        if (handles[op.slot] == 0) return false;
      }
    } else if (op.count == 0) {
      heap.Free(typename Heap::Handle{handles[op.slot]});
    } else if (const PageGrant got = heap.Place(op.count, op.alignment, Search)) {
      handles[op.slot] = got.id;
    } else {
      return false;
    }
  }
  return true;
}

template <typename Heap>
std::uint64_t UsedPages(const Heap& heap) {
  if constexpr (kIsByteHeap<Heap>) {
    return heap.Pages().UsedPages();
  } else {
    return heap.UsedPages();
  }
}

/// Performs a workload on a new heap. Its time is that of the median stretch, which is short enough
/// that another process seldom cuts into it.
template <typename Heap, PageSearch Search = kUsualSearch<Heap>>
PageOutcome Play(const PageWorkload& workload) {
  constexpr std::size_t kStretch = 10'000;
  Heap heap = workload.Make<Heap>();
  std::vector<std::uint64_t> handles(workload.slots);
  const auto untimed = std::span(workload.ops).first(workload.untimed);
  const auto timed = std::span(workload.ops).subspan(workload.untimed);
  if (!Perform<Heap, Search>(heap, untimed, handles.data())) return {0, false, UsedPages(heap)};
  PageOutcome outcome;
  std::vector<double> times;
  for (std::size_t done = 0; done < timed.size() && outcome.granted_all; done += kStretch) {
    const auto ops = timed.subspan(done, std::min(kStretch, timed.size() - done));
    times.push_back(
        Seconds([&] { outcome.granted_all = Perform<Heap, Search>(heap, ops, handles.data()); }) /
        static_cast<double>(ops.size()));
  }
  std::ranges::sort(times);
  outcome.seconds = times[times.size() / 2];
  outcome.used_pages = UsedPages(heap);
  return outcome;
}

/// Two threads each play one of the workloads, on one heap that is as large as both of theirs.
/// The seconds are for one operation of one thread.
template <typename Heap>
PageOutcome PlayOnThreads(const std::array<PageWorkload, 2>& workloads) {
  Heap heap(workloads[0].pages + workloads[1].pages);
  std::array<PageOutcome, 2> outcomes;
  std::atomic<int> waiting = 2;
  const auto play = [&](std::size_t thread) {
    const auto ops = std::span(workloads[thread].ops);
    const auto timed = ops.subspan(workloads[thread].untimed);
    std::vector<std::uint64_t> handles(workloads[thread].slots);
    bool granted = Perform(heap, ops.first(ops.size() - timed.size()), handles.data());
    --waiting;
    while (waiting != 0) continue;  // A thread that slept here would wake after the other is done.
    const double seconds =
        Seconds([&] { granted = granted && Perform(heap, timed, handles.data()); });
    outcomes[thread] = {seconds / static_cast<double>(timed.size()), granted};
  };
  std::thread first(play, 0);
  std::thread second(play, 1);
  first.join();
  second.join();
  return {(outcomes[0].seconds + outcomes[1].seconds) / 2,
          outcomes[0].granted_all && outcomes[1].granted_all, heap.UsedPages()};
}

/// If not, the functions below play nothing.
extern const bool kHasVma;
PageOutcome PlayOnVma(const PageWorkload& workload);
PageOutcome PlayOnLockedVma(const std::array<PageWorkload, 2>& workloads);
/// What VMA holds from malloc when it has played.
std::uint64_t VmaMetadataBytes(const PageWorkload& workload);

}  // namespace tsbm::bench
