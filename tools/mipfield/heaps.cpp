#include "mipfield/heaps.h"

#include <algorithm>
#include <new>

#include "common/diagram/heap_view.h"
#include "common/io/console.h"
#include "tsbm/base/text.h"

namespace tsbm::cli {
namespace {

std::optional<std::uint64_t> FirstIf(bool granted, const Call& call) {
  return granted ? std::optional(call.first) : std::nullopt;
}

// The calls that first-fit and plain share.
template <typename Heap>
std::optional<std::uint64_t> PerformByPage(Heap& heap, const Call& call) {
  if (call.verb == Verb::kAlloc) return heap.Allocate(call.count, call.alignment);
  if (call.verb == Verb::kFree) return FirstIf(heap.Free(call.first), call);
  if (call.verb == Verb::kResize) return FirstIf(heap.Resize(call.first, call.count), call);
  assert(call.verb == Verb::kReserve);
  return FirstIf(heap.Reserve(call.first, call.count), call);
}

}  // namespace

Option AllocatorOption(std::optional<AllocatorKind>& kind) {
  const auto parse = [](std::string_view text) -> Result<AllocatorKind> {
    const auto name = std::ranges::find(kAllocatorNames, Lower(text));
    if (name != kAllocatorNames.end()) return AllocatorKind(name - kAllocatorNames.begin());
    return Error{
        ErrorCode::kBadValue,
        fmt::format("there is no allocator {}; use first-fit, plain or gap", Quoted(text))};
  };
  return ParsedOption("--allocator", "NAME", kind, parse, "first-fit (default), plain or gap");
}

std::string_view Lacks(AllocatorKind kind, const Operation& operation) {
  if (kind == AllocatorKind::kFirstFit) return {};
  if (operation.search != Search::kLowest) return Keyword(operation.search);
  const Verb other = kind == AllocatorKind::kGap ? Verb::kReserve : Verb::kPages;
  const bool moves = operation.verb == Verb::kDefrag || operation.verb == Verb::kMove;
  return moves || operation.verb == other ? Keyword(operation.verb) : "";
}

AnyHeap MakeHeap(AllocatorKind kind, std::uint64_t pages, std::uint64_t allocations,
                 std::span<const std::uint64_t> declared) {
  AnyHeap heap = kind == AllocatorKind::kGap     ? AnyHeap(GapHeap(pages, allocations))
                 : kind == AllocatorKind::kPlain ? AnyHeap(PlainHeap(pages))
                                                 : AnyHeap(FirstFitHeap(pages, declared));
  if (std::visit([](const auto& made) { return !made; }, heap)) throw NoMemoryForPages(pages);
  return heap;
}

std::optional<std::uint64_t> Perform(FirstFitHeap& heap, const Call& call) {
  if (call.search == Search::kTop) return heap.AllocateTop(call.count, call.alignment);
  if (call.search == Search::kPadded) return heap.AllocatePadded(call.count, call.alignment);
  if (call.verb != Verb::kPages) return PerformByPage(heap, call);
  const bool granted = heap.SetNumPages(call.count);
  if (!granted && call.count > heap.NumPages()) throw NoMemoryForPages(call.count);
  return FirstIf(granted, call);
}

std::optional<std::uint64_t> Perform(PlainHeap& heap, const Call& call) {
  return PerformByPage(heap, call);
}

std::optional<std::uint64_t> Perform(GapHeap& heap, const Call& call) {
  if (call.verb == Verb::kFree) return FirstIf(heap.Free(heap.handles[call.name]), call);
  if (call.verb == Verb::kPages) return FirstIf(heap.SetNumPages(call.count), call);
  if (call.verb == Verb::kResize) {
    return FirstIf(heap.Resize(heap.handles[call.name], call.count), call);
  }
  assert(call.verb == Verb::kAlloc);
  GapAllocation got = heap.Allocate(call.count, call.alignment);
  if (got.refusal == GapRefusal::kNoNodes && !heap.GrowNodes(2 * heap.MaxAllocations())) {
    throw std::bad_alloc();
  }
  if (!got) got = heap.AllocateExhaustive(call.count, call.alignment);
  if (!got) return std::nullopt;
  if (call.name >= heap.handles.size()) heap.handles.resize(call.name + 1);
  heap.handles[call.name] = got.handle;
  return got.first;
}

}  // namespace tsbm::cli
