// Our allocators as the Heaps that play a workload, and a check of their answers.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "bench/pages_workloads.h"
#include "tsbm/pages/first_fit/allocator.h"
#include "tsbm/pages/gap/allocator.h"
#include "tsbm/pages/lock_free/allocator.h"
#include "tsbm/pages/plain/allocator.h"

namespace tsbm::bench {

/// For an allocator whose handle is the first page.
template <typename Allocator>
struct ByPage : Allocator {
  using Allocator::Allocator;
  explicit ByPage(const PageWorkload& workload) : Allocator(workload.pages) {}

  [[gnu::always_inline]] std::optional<std::uint64_t> Allocate(std::uint64_t count,
                                                               std::uint64_t alignment,
                                                               std::uint64_t& handle) {
    const auto first = Allocator::Allocate(count, alignment);
    handle = first.value_or(0);
    return first;
  }
};

using PlainHeap = ByPage<PlainAllocator<HeapStorage>>;
using LockFreeHeap = ByPage<LockFreeAllocator<HeapStorage>>;

struct FirstFitHeap : ByPage<MipFieldAllocator<HeapStorage>> {
  explicit FirstFitHeap(const PageWorkload& workload) : ByPage(workload.pages, workload.declared) {}
};

struct PaddedHeap : FirstFitHeap {
  using FirstFitHeap::FirstFitHeap;

  [[gnu::always_inline]] std::optional<std::uint64_t> Allocate(std::uint64_t count,
                                                               std::uint64_t alignment,
                                                               std::uint64_t& handle) {
    const auto first = AllocatePadded(count, alignment);
    handle = first.value_or(0);
    return first;
  }
};

struct GapHeap : GapAllocator<HeapStorage> {
  explicit GapHeap(const PageWorkload& workload)
      : GapAllocator(workload.pages, workload.most_live) {}

  [[gnu::always_inline]] std::optional<std::uint64_t> Allocate(std::uint64_t count,
                                                               std::uint64_t alignment,
                                                               std::uint64_t& handle) {
    const GapAllocation got = GapAllocator::Allocate(count, alignment);
    handle = static_cast<std::uint64_t>(got.handle);
    return got ? std::optional(got.first) : std::nullopt;
  }
  [[gnu::always_inline]] bool Free(std::uint64_t handle) {
    return GapAllocator::Free(GapHandle{handle});
  }
};

/// Whether a Heap grants all of a workload, each run aligned, within the heap and clear of the
/// rest.
template <typename Heap>
bool PlaysValidly(const PageWorkload& workload) {
  Heap heap(workload);
  using Runs = std::map<std::uint64_t, std::uint64_t>;  // From each end to its first page.
  Runs runs{{workload.pages + 1, workload.pages}};
  std::vector<std::pair<std::uint64_t, Runs::iterator>> slots(workload.slots);
  for (const PageOp op : workload.ops) {
    auto& [handle, run] = slots[op.slot];
    if (op.count == 0) {
      if (!heap.Free(handle)) return false;
      runs.erase(run);
      continue;
    }
    const auto first = heap.Allocate(op.count, op.alignment, handle);
    if (!first || *first % op.alignment != 0 || *first >= workload.pages) return false;
    const auto above = runs.upper_bound(*first);
    if (above->second < *first + op.count) return false;
    run = runs.emplace_hint(above, *first + op.count, *first);
  }
  return heap.Validate();
}

}  // namespace tsbm::bench
