// First fit in whichever form suits the heap: a list of long runs, or a map of every page.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "tsbm/pages/first_fit/detail/mapped_fit.h"
#include "tsbm/pages/first_fit/detail/run_list.h"

namespace tsbm::detail {

/// A large heap starts as a RunList, in the bytes of the MappedFit's index. It moves to the map,
/// until the next Reset, when its allocations become short or many, or an alignment proves slow.
/// Both give the same places. Arguments have been checked to lie in the heap.
class FirstFit {
 public:
  using Alignments = MappedFit::Alignments;

  TSBM_ISA static constexpr std::uint64_t Bytes(std::uint64_t pages, std::size_t alignments) {
    return MappedFit::Bytes(pages, alignments);
  }

  /// A heap of no pages.
  TSBM_ISA constexpr FirstFit() = default;
  TSBM_ISA FirstFit(FirstFitBytes metadata, std::uint64_t pages, Alignments alignments)
      : mapped_(metadata, pages, alignments) {
    AttachList();
    StartList();
  }

  // These are as MappedFit's.

  TSBM_ISA void Attach(std::uint8_t* bytes) {
    mapped_.Attach(bytes);
    AttachList();
  }
  TSBM_ISA void Spread(std::uint64_t capacity, Alignments alignments) {
    if (list_.InUse()) MoveToMap();
    mapped_.Spread(capacity, alignments);
    AttachList();
    if (FreePages() == Pages()) StartList();
  }
  TSBM_ISA void SetPages(std::uint64_t pages) {
    mapped_.SetPages(pages);
    if (list_.InUse()) list_.SetPages(pages);
  }
  TSBM_ISA void Reset() {
    StopList();
    mapped_.Reset();
    StartList();
  }

  TSBM_ISA constexpr std::uint64_t Capacity() const { return mapped_.Capacity(); }
  TSBM_ISA constexpr std::uint64_t Pages() const { return mapped_.Pages(); }
  TSBM_ISA constexpr std::uint64_t FreePages() const { return mapped_.FreePages() - listed_; }
  TSBM_ISA constexpr std::size_t NumDeclared() const { return mapped_.NumDeclared(); }
  TSBM_ISA std::uint64_t LargestFreeRun() const {
    return list_.InUse() ? list_.LongestHole() : mapped_.LargestFreeRun();
  }

  TSBM_INLINE std::uint64_t Allocate(std::uint64_t count, std::uint64_t alignment) {
    if (list_.InUse()) [[unlikely]]
      return AllocateListed(count, alignment, /*padded=*/false);
    return mapped_.Allocate(count, alignment);
  }
  TSBM_INLINE std::uint64_t AllocatePadded(std::uint64_t count, std::uint64_t alignment) {
    if (list_.InUse()) [[unlikely]]
      return AllocateListed(count, alignment, /*padded=*/true);
    return mapped_.AllocatePadded(count, alignment);
  }
  TSBM_ISA std::uint64_t AllocateTop(std::uint64_t count, std::uint64_t alignment) {
    if (!list_.InUse()) return mapped_.AllocateTop(count, alignment);
    std::uint64_t steps = 0;
    const PageRun hole = list_.FindLast(count, alignment, steps);
    const std::uint64_t first = hole.end == 0 ? kNowhere : AlignDown(hole.end - count, alignment);
    if (first != kNowhere) Reserve({first, first + count});
    if (list_.InUse() && mapped_.TakesTooManySteps(steps)) MoveToMap();
    return first;
  }
  TSBM_ISA std::uint64_t LowestPlace(std::uint64_t count) const {
    if (!list_.InUse()) return mapped_.LowestPlace(count);
    RunList::Spot spot{};
    std::uint64_t steps = 0;
    list_.FindFrom(spot, count, 1, steps);
    return list_.HoleAt(spot).begin;
  }
  TSBM_ISA bool Reserve(PageRun wanted) {
    if (!list_.InUse()) return mapped_.Reserve(wanted);
    const RunList::Spot spot = list_.Locate(wanted.begin);
    if (list_.HoleAt(spot).end < wanted.end) return false;
    Insert(spot, wanted);
    return true;
  }

  /// Refuses a page of the heap that starts no allocation.
  TSBM_INLINE bool Free(std::uint64_t first) {
    if (list_.InUse()) [[unlikely]]
      return FreeListed(first);
    if (!Map().StartsAllocation(first)) return false;
    mapped_.Free(first);
    return true;
  }

  /// The allocation that starts at a page of the heap, or no pages.
  TSBM_ISA PageRun AllocationAt(std::uint64_t first) const {
    if (list_.InUse()) {
      const PageRun run = list_.RunAt(list_.Locate(first));
      return run.begin == first ? run : PageRun{};
    }
    return Map().StartsAllocation(first) ? PageRun{first, Map().EndOfAllocation(first)} : PageRun{};
  }

  // These are as PageMap's.

  TSBM_ISA std::uint64_t BeginOfAllocation(std::uint64_t end) const {
    return list_.InUse() ? list_.RunAt(list_.Locate(end - 1)).begin : Map().BeginOfAllocation(end);
  }
  TSBM_ISA std::uint64_t BeginOfFree(std::uint64_t edge) const {
    return list_.InUse() ? list_.HoleAt(list_.Locate(edge)).begin : Map().BeginOfFree(edge);
  }
  TSBM_ISA std::uint64_t EndOfFree(std::uint64_t edge) const {
    return list_.InUse() ? list_.HoleAt(list_.Locate(edge)).end : Map().EndOfFree(edge);
  }
  TSBM_ISA std::uint64_t FreeFrom(std::uint64_t page) const {
    return list_.InUse() ? list_.FreeFrom(page) : Map().FreeFrom(page);
  }

  TSBM_ISA bool Validate() const {
    return list_.InUse() ? list_.Validate(Pages(), FreePages()) : mapped_.Validate();
  }

 private:
  /// The list is kept while the mean allocation is this long, or there are only a few.
  static constexpr std::uint64_t kLeastMean = 512;
  static constexpr std::uint64_t kFew = 16;

  TSBM_INLINE const PageMap& Map() const { return mapped_.Map(); }

  TSBM_ISA std::uint64_t ListBlocks() const {
    return Capacity() > RunList::kMaxPages ? 0 : RunList::BlocksIn(RunIndex::Bytes(Capacity(), 0));
  }
  TSBM_ISA void AttachList() { list_.Attach(mapped_.IndexBytes(), ListBlocks()); }
  /// An empty map has nothing in its index, and so it stays for as long as the list is in use.
  TSBM_ISA void StartList() {
    if (ListBlocks() != 0) list_.Start(Pages());
  }
  TSBM_ISA void StopList() {
    list_.Stop();
    listed_ = 0;
  }

  TSBM_NOINLINE void MoveToMap() {
    list_.ForEachEntry([this](PageRun, PageRun run) {
      if (run.begin < Pages()) mapped_.Append(run);
    });
    StopList();
    mapped_.FileEveryRun();
  }

  TSBM_INLINE void Insert(RunList::Spot spot, PageRun run) {
    list_.Insert(spot, run);
    listed_ += run.Length();
    if (list_.IsFull() || list_.Allocations() > kFew + listed_ / kLeastMean) MoveToMap();
  }

  TSBM_NOINLINE std::uint64_t AllocateListed(std::uint64_t count, std::uint64_t alignment,
                                             bool padded) {
    if (alignment == 0) return kNowhere;
    RunList::Spot spot{};
    std::uint64_t steps = 0;
    std::uint64_t first = kNowhere;
    if (list_.FindFrom(spot, padded ? count + alignment - 1 : count, padded ? 1 : alignment,
                       steps)) {
      first = AlignUp(list_.HoleAt(spot).begin, alignment);
      Insert(spot, {first, first + count});
    }
    if (list_.InUse() && mapped_.TakesTooManySteps(steps)) MoveToMap();
    return first;
  }

  TSBM_NOINLINE bool FreeListed(std::uint64_t first) {
    const RunList::Spot spot = list_.Locate(first);
    const PageRun run = list_.RunAt(spot);
    if (run.begin != first) return false;
    list_.Erase(spot);
    listed_ -= run.Length();
    return true;
  }

  std::uint64_t listed_ = 0;  // The used pages in the list, which the map takes for free.
  RunList list_;
  MappedFit mapped_;
};

}  // namespace tsbm::detail
