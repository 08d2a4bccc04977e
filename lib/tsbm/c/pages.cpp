// The four allocators, behind one handle.
#include <optional>
#include <variant>
#include <vector>

#include "tsbm/c/detail/call.h"
#include "tsbm/pages/any_allocator.h"

struct tsbm_pages : tsbm::detail::c::HandleOf<tsbm::detail::c::HandleKind::kPages> {
  tsbm::AnyAllocator heap;
};

namespace tsbm::detail::c {
namespace {

// Short enough to need no memory: a full heap is an everyday answer.
Error NoRoom() { return {CodeOf(TSBM_NO_ROOM), "no room for it"}; }
Error BadRequest(std::string message) { return {ErrorCode::kBadValue, std::move(message)}; }
Error NoSuchAllocation() { return BadRequest("no allocation has that id"); }
Error Lacks(const std::string& what) {
  return BadRequest("this allocator cannot " + what + "; TSBM_FIRST_FIT can");
}

Status StatusOfRestore(RestoreResult result) {
  if (result == RestoreResult::kRestored) return {};
  const bool damaged = result == RestoreResult::kCutShort || result == RestoreResult::kDamaged;
  return Error{result == RestoreResult::kNotAHeap       ? ErrorCode::kBadMagic
               : result == RestoreResult::kNewerVersion ? ErrorCode::kBadVersion
               : damaged                                ? ErrorCode::kDamaged
                                                        : ErrorCode::kPastLimit,
               Describe(result)};
}

// Calls `act(heap)` with whichever allocator it is.
template <typename Pages, typename Act>
tsbm_status OnHeap(const char* function, std::initializer_list<Argument> arguments, Pages* pages,
                   const Act& act) {
  return Call(function, arguments, [&]() -> Status { return std::visit(act, pages->heap); });
}

}  // namespace

extern "C" {

TSBM_API tsbm_status tsbm_pages_make(int32_t allocator, uint64_t page_count,
                                     const uint64_t* alignments, size_t alignment_count,
                                     tsbm_pages** pages) {
  return Call(
      __func__, {{"alignments", alignments, alignment_count}, {"pages", pages}}, [&]() -> Status {
        if (allocator < TSBM_FIRST_FIT || allocator > TSBM_LOCK_FREE) {
          return BadRequest("there is no such allocator");
        }
        if (page_count == 0 || page_count > (allocator == TSBM_GAP ? kMaxGapPages : kMaxPages)) {
          return BadRequest("a heap has from 1 to 2^32 pages, or with TSBM_GAP, 2^48");
        }
        if (alignment_count > kMaxDeclaredAlignments) {
          return BadRequest("declare at most " + std::to_string(kMaxDeclaredAlignments) +
                            " alignments");
        }
        auto made = std::make_unique<tsbm_pages>();
        made->heap = HeapPlan{page_count, {alignments, alignment_count}}.Make(
            static_cast<AllocatorKind>(allocator));
        if (std::visit([](const auto& heap) { return !heap; }, made->heap)) {
          return Error{CodeOf(TSBM_OUT_OF_MEMORY), "there is no memory for the heap's metadata"};
        }
        *pages = made.release();
        return {};
      });
}

TSBM_API tsbm_status tsbm_pages_allocate(tsbm_pages* pages, uint64_t count, uint64_t alignment,
                                         int32_t place, tsbm_run* run) {
  return OnHeap(__func__, {{"pages", pages}, {"run", run}}, pages, [&](auto& heap) -> Status {
    if (count == 0 || alignment == 0) return BadRequest("the count and alignment are 1 or more");
    if (place < TSBM_PLACE_ANY || place > TSBM_PLACE_TOP)
      return BadRequest("there is no such place");
    const PageGrant got = heap.Place(count, alignment, static_cast<PageSearch>(place));
    if (got.refusal == PageRefusal::kUnsupported) {
      return Lacks(place == TSBM_PLACE_TOP ? "allocate at the top"
                                           : "allocate more than 32 pages at once");
    }
    if (got.refusal == PageRefusal::kNoMetadata) {
      return Error{ErrorCode::kPastLimit, "no more allocations can be kept track of"};
    }
    if (!got) return NoRoom();
    *run = {got.first, count, got.id};
    return {};
  });
}

TSBM_API tsbm_status tsbm_pages_reserve(tsbm_pages* pages, uint64_t first, uint64_t count) {
  return OnHeap(__func__, {{"pages", pages}}, pages, [&](auto& heap) -> Status {
    if constexpr (requires { heap.Reserve(first, count); }) {
      if (count == 0) return BadRequest("the count is 1 or more");
      return heap.Reserve(first, count) ? Status() : NoRoom();
    } else {
      return Lacks("reserve pages");
    }
  });
}

TSBM_API tsbm_status tsbm_pages_resize(tsbm_pages* pages, uint64_t id, uint64_t count) {
  return OnHeap(__func__, {{"pages", pages}}, pages, [&]<PageAllocator Heap>(Heap& heap) -> Status {
    const typename Heap::Handle handle{id};
    if constexpr (requires { heap.Resize(handle, count); }) {
      if (count == 0) return BadRequest("the count is 1 or more");
      if (heap.Resize(handle, count)) return {};
      return heap.SizeOf(handle) == 0 ? NoSuchAllocation() : NoRoom();
    } else {
      return Lacks("resize an allocation");
    }
  });
}

TSBM_API tsbm_status tsbm_pages_move(tsbm_pages* pages, uint64_t from, uint64_t to) {
  return OnHeap(__func__, {{"pages", pages}}, pages, [&](auto& heap) -> Status {
    if constexpr (requires { heap.Move(from, to); }) {
      if (heap.Move(from, to)) return {};
      bool starts = false;
      heap.ForEachAllocation([&](uint64_t first, uint64_t) { starts |= first == from; });
      return starts ? NoRoom() : BadRequest("no allocation starts at that page");
    } else {
      return Lacks("move an allocation");
    }
  });
}

TSBM_API tsbm_status tsbm_pages_release(tsbm_pages* pages, uint64_t id) {
  return OnHeap(__func__, {{"pages", pages}}, pages, [&]<PageAllocator Heap>(Heap& heap) {
    return heap.Free(typename Heap::Handle{id}) ? Status() : NoSuchAllocation();
  });
}

TSBM_API tsbm_status tsbm_pages_reset(tsbm_pages* pages) {
  return OnHeap(__func__, {{"pages", pages}}, pages, [](auto& heap) {
    heap.Reset();
    return Status();
  });
}

TSBM_API tsbm_status tsbm_pages_set_count(tsbm_pages* pages, uint64_t page_count) {
  return OnHeap(__func__, {{"pages", pages}}, pages, [&](auto& heap) -> Status {
    if constexpr (requires { heap.SetNumPages(page_count); }) {
      if (page_count != 0 && heap.SetNumPages(page_count)) return {};
      return BadRequest(page_count > heap.NumPages() ? "the heap cannot grow so large"
                        : page_count == 0            ? "a heap has at least one page"
                                                     : "that would cut off an allocation");
    } else {
      return Lacks("change its number of pages");
    }
  });
}

TSBM_API tsbm_status tsbm_pages_info(const tsbm_pages* pages, tsbm_pages_state* state) {
  return OnHeap(__func__, {{"pages", pages}, {"state", state}}, pages, [&](const auto& heap) {
    return GiveStruct(tsbm_pages_state{0, heap.NumPages(), heap.UsedPages(), heap.LargestFreeRun(),
                                       heap.MetadataBytes()},
                      state);
  });
}

TSBM_API tsbm_status tsbm_pages_list(const tsbm_pages* pages, tsbm_run* out, size_t capacity,
                                     size_t* count) {
  return OnHeap(
      __func__, {{"pages", pages}, {"out", out, capacity}, {"count", count}}, pages,
      [&](const auto& heap) {
        std::vector<tsbm_run> runs;
        heap.ForEachAllocation([&](uint64_t first, uint64_t size, auto... handle) {
          runs.push_back({first, size, PageGrant{first, static_cast<uint64_t>(handle)...}.id});
        });
        return Give(runs, out, capacity, count);
      });
}

TSBM_API tsbm_status tsbm_pages_defragment(tsbm_pages* pages, uint64_t budget,
                                           tsbm_alignment_of alignment_of, tsbm_moved moved,
                                           void* user, uint64_t* pages_moved) {
  const auto ask = [&](uint64_t first) { return alignment_of ? alignment_of(user, first) : 1; };
  const auto tell = [&](uint64_t from, uint64_t to, uint64_t size) { moved(user, from, to, size); };
  return OnHeap(__func__, {{"pages", pages}, {"moved", moved}, {"pages_moved", pages_moved}}, pages,
                [&](auto& heap) -> Status {
                  if constexpr (requires { heap.Defragment(budget, ask, tell); }) {
                    const CallingBack busy(pages);
                    *pages_moved = heap.Defragment(budget, ask, tell);
                    return {};
                  } else {
                    return Lacks("defragment");
                  }
                });
}

TSBM_API tsbm_status tsbm_pages_save(const tsbm_pages* pages, void* out, size_t capacity,
                                     size_t* count) {
  return OnHeap(__func__, {{"pages", pages}, {"out", out, capacity}, {"count", count}}, pages,
                [&](const auto& heap) -> Status {
                  if constexpr (requires { heap.Save(); }) {
                    *count = static_cast<size_t>(heap.Save({static_cast<uint8_t*>(out), capacity}));
                    return *count <= capacity ? Status() : ShortBuffer(*count, capacity);
                  } else {
                    return Lacks("be saved");
                  }
                });
}

TSBM_API tsbm_status tsbm_pages_restore(tsbm_pages* pages, const void* bytes, size_t byte_count,
                                        uint64_t most_pages) {
  const auto limit = most_pages == 0 ? std::nullopt : std::optional(most_pages);
  return OnHeap(__func__, {{"pages", pages}, {"bytes", bytes, byte_count}}, pages,
                [&](auto& heap) -> Status {
                  if constexpr (requires { heap.Save(); }) {
                    return StatusOfRestore(heap.Restore(BytesAt(bytes, byte_count), limit));
                  } else {
                    return Lacks("be restored");
                  }
                });
}

TSBM_API tsbm_status tsbm_pages_validate(const tsbm_pages* pages) {
  return OnHeap(__func__, {{"pages", pages}}, pages, [](const auto& heap) -> Status {
    if (heap.Validate()) return {};
    return Error{ErrorCode::kDamaged, "the heap's metadata disagrees with itself"};
  });
}

}  // extern "C"
}  // namespace tsbm::detail::c
