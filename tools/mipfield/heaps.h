// The library's allocators by name, and a script's calls on any of them.
#pragma once

#include <array>
#include <cstdint>
#include <new>
#include <optional>
#include <string_view>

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

/// One call of an allocator. Its verb is not kShow, kDefrag or kMove.
struct Call {
  Verb verb;
  PageSearch search = PageSearch::kAny;
  std::uint64_t first = 0;  ///< Of any but kAlloc and kPages.
  std::uint64_t count = 0;
  std::uint64_t alignment = 1;
  std::uint64_t id = first;  ///< Of kFree and kResize.
};

/// Throws Failure if memory is short.
AnyAllocator MakeHeap(AllocatorKind kind, const HeapPlan& plan);

/// Makes a call that the allocator has.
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

}  // namespace tsbm::cli
