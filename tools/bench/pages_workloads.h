// Lists of operations that any allocator can play, and the loop that plays them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bench/harness.h"

namespace tsbm::bench {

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
};

enum class Sizes {
  kSingle,
  kMixed,         ///< Log-uniform, 1 to 256 pages.
  kNatural,       ///< Powers of two, 1 to 256, each aligned to itself.
  kMixedAligned,  ///< As kMixed, aligned to 1, 4 or 16.
  kLarge,         ///< Log-uniform, 256 to 65536 pages.
};

/// Fills to `occupancy`, then again and again frees 1 to 16 random runs and fills back up.
PageWorkload Churn(std::uint64_t pages, double occupancy, Sizes sizes);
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

/// A Heap has `bool Allocate(count, alignment, handle&)`, `Free(handle)` and `UsedPages()`.
/// Stops at the first refusal, and returns whether there was none.
template <typename Heap>
bool Perform(Heap& heap, std::span<const PageOp> ops, std::uint64_t* handles) {
  for (const PageOp op : ops) {
    if (op.count == 0) {
      heap.Free(handles[op.slot]);
    } else if (!heap.Allocate(op.count, op.alignment, handles[op.slot])) {
      return false;
    }
  }
  return true;
}

/// Performs a workload on a new heap.
template <typename Heap>
PageOutcome Play(const PageWorkload& workload) {
  Heap heap(workload);
  std::vector<std::uint64_t> handles(workload.slots);
  const auto untimed = std::span(workload.ops).first(workload.untimed);
  const auto timed = std::span(workload.ops).subspan(workload.untimed);
  if (!Perform(heap, untimed, handles.data())) return {0, false, heap.UsedPages()};
  PageOutcome outcome;
  outcome.seconds = Seconds([&] { outcome.granted_all = Perform(heap, timed, handles.data()); });
  outcome.seconds /= static_cast<double>(timed.size());
  outcome.used_pages = heap.UsedPages();
  return outcome;
}

/// If not, the two functions below play nothing.
extern const bool kHasVma;
PageOutcome PlayOnVma(const PageWorkload& workload);
/// What VMA holds from malloc when it has played.
std::uint64_t VmaMetadataBytes(const PageWorkload& workload);

}  // namespace tsbm::bench
