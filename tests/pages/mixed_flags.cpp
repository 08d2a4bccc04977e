// Compiled twice: for AVX2 as Newer, which is linked first and never run, and plainly as main.
#include <array>
#include <cstddef>
#include <utility>

#include "tsbm/pages/gap/allocator.h"
#include "tsbm/pages/heap.h"
#include "tsbm/pages/lock_free/page_resource.h"
#include "tsbm/pages/page_resource.h"
#include "tsbm/pages/plain/allocator.h"

using Heap = tsbm::MipFieldAllocator<tsbm::HeapStorage>;
template class tsbm::MipFieldAllocator<tsbm::HeapStorage>;
template class tsbm::PlainAllocator<tsbm::HeapStorage>;
template class tsbm::GapAllocator<tsbm::HeapStorage>;
template class tsbm::LockFreeAllocator<tsbm::HeapStorage>;

static bool UseGapsAndWords() {
  tsbm::GapAllocator<tsbm::HeapStorage> gaps(5000, 4);
  tsbm::LockFreeAllocator<tsbm::HeapStorage> words(5000);
  gaps.ForEachFreeRun([](auto, auto) {});
  return gaps.Free(gaps.Allocate(300, 4).handle) && gaps.Validate() && words.Allocate(7) &&
         words.UsedPages() == 7 && words.Validate();
}

template <template <typename> class Allocator>
static bool UseBytes() {
  tsbm::ByteHeap<Allocator> first(4096);
  auto heap = std::move(first);
  const tsbm::HeapAllocation low = heap.Allocate(300);
  return heap.Allocate(1) && heap.Free(low) && heap.SetCapacity(8192) &&
         heap.Defragment(4096, [](auto...) {}) != 0 && heap.Stats().used == 1;
}

static bool UseEverything(Heap& heap) {
#if defined(__OPTIMIZE__)  // Otherwise the constructor of std::mutex is shared, which is not ours.
  static std::array<std::byte, 4096> memory;
  tsbm::PageResource resource(memory, 64);
  std::pmr::memory_resource* volatile unknown = &resource;
  unknown->deallocate(unknown->allocate(100), 100);
  tsbm::LockFreePageResource lock_free(memory, 64);
  unknown = &lock_free;
  unknown->deallocate(unknown->allocate(100), 100);
#endif
  tsbm::MipField<tsbm::HeapStorage, 2> first_field(heap.NumPages());
  auto field = std::move(first_field);
  return heap.Allocate(300) == 0U && heap.Allocate(3, 4) == 300U && heap.Free(0) &&
         heap.Allocate(7) == 0U &&
         heap.Defragment(
             9, [](auto) { return 1U; }, [](auto, auto, auto) {}) == 3 &&
         heap.Snapshot(field) && heap.Validate() && UseGapsAndWords() &&
         UseBytes<tsbm::GapAllocator>() && UseBytes<tsbm::LockFreeAllocator>();
}

bool Newer(Heap& heap);  // The type has one name in both.
#if defined(__AVX2__)
bool Newer(Heap& heap) { return UseEverything(heap); }
#else
int main(int argc, char**) try {
  Heap heap(5000, {4});
  return (argc > 1 ? Newer(heap) : UseEverything(heap)) ? 0 : 1;
} catch (...) {
  return 1;
}
#endif
