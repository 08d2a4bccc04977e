// The peer: the virtual block of Vulkan Memory Allocator, with its default algorithm and strategy.
// Its code is compiled here, beside the loop, so that it can be inlined as ours is.
#include "bench/pages_workloads.h"

#ifdef TSBM_HAS_VMA

#define VMA_IMPLEMENTATION
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#include <malloc.h>
#include <vma/vk_mem_alloc.h>

#include <bit>
#include <mutex>

namespace tsbm::bench {
namespace {

class VmaHeap {
 public:
  using Handle = std::uint64_t;

  explicit VmaHeap(std::uint64_t pages, HeapStorage /*unused*/ = {}) {
    const VmaVirtualBlockCreateInfo info{.size = pages};
    vmaCreateVirtualBlock(&info, &block_);
  }
  VmaHeap(const VmaHeap&) = delete;
  VmaHeap& operator=(const VmaHeap&) = delete;
  ~VmaHeap() {
    vmaClearVirtualBlock(block_);
    vmaDestroyVirtualBlock(block_);
  }

  [[gnu::always_inline]] PageGrant Place(std::uint64_t count, std::uint64_t alignment,
                                         PageSearch /*search*/) {
    const VmaVirtualAllocationCreateInfo info{.size = count, .alignment = alignment};
    VmaVirtualAllocation allocation{};
    VkDeviceSize offset = 0;
    const VkResult result = vmaVirtualAllocate(block_, &info, &allocation, &offset);
    return {offset, std::bit_cast<std::uint64_t>(allocation),
            result == VK_SUCCESS ? PageRefusal::kNone : PageRefusal::kNoRoom};
  }
  [[gnu::always_inline]] void Free(std::uint64_t handle) {
    vmaVirtualFree(block_, std::bit_cast<VmaVirtualAllocation>(handle));
  }
  std::uint64_t UsedPages() const {
    VmaStatistics statistics{};
    vmaGetVirtualBlockStatistics(block_, &statistics);
    return statistics.allocationBytes;
  }

 private:
  VmaVirtualBlock block_{};
};

class LockedVmaHeap : public VmaHeap {
 public:
  using VmaHeap::VmaHeap;

  PageGrant Place(std::uint64_t count, std::uint64_t alignment, PageSearch search) {
    const std::lock_guard lock(mutex_);
    return VmaHeap::Place(count, alignment, search);
  }
  void Free(std::uint64_t handle) {
    const std::lock_guard lock(mutex_);
    VmaHeap::Free(handle);
  }

 private:
  std::mutex mutex_;
};

std::uint64_t MallocBytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

}  // namespace

const bool kHasVma = true;

PageOutcome PlayOnVma(const PageWorkload& workload) { return Play<VmaHeap>(workload); }

PageOutcome PlayOnLockedVma(const std::array<PageWorkload, 2>& workloads) {
  return PlayOnThreads<LockedVmaHeap>(workloads);
}

std::uint64_t VmaMetadataBytes(const PageWorkload& workload) {
  std::vector<std::uint64_t> handles(workload.slots);
  const std::uint64_t before = MallocBytes();
  VmaHeap heap(workload.pages);
  Perform(heap, workload.ops, handles.data());
  return MallocBytes() - before;
}

}  // namespace tsbm::bench

#else

const bool tsbm::bench::kHasVma = false;
tsbm::bench::PageOutcome tsbm::bench::PlayOnVma(const PageWorkload&) { return {}; }
tsbm::bench::PageOutcome tsbm::bench::PlayOnLockedVma(const std::array<PageWorkload, 2>&) {
  return {};
}
std::uint64_t tsbm::bench::VmaMetadataBytes(const PageWorkload&) { return 0; }

#endif
