// A program, built without exceptions or RTTI, that uses constinit globals before main and fails
// on any allocation.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

#include "tsbm/pages/gap/allocator.h"
#include "tsbm/pages/lock_free/page_resource.h"
#include "tsbm/pages/mip_field_allocator.h"
#include "tsbm/pages/plain/allocator.h"

#if defined(__GLIBC__)
#include <malloc.h>
#endif

void* operator new(std::size_t) { std::abort(); }
void* operator new(std::size_t, std::align_val_t) { std::abort(); }
void operator delete(void*) noexcept { std::abort(); }
void operator delete(void*, std::size_t) noexcept { std::abort(); }

namespace {

constexpr std::uint64_t kPages = 1 << 16;
constinit tsbm::MipFieldAllocator<tsbm::InlineStorage<kPages, 1>> allocator(kPages, {16});
std::uint8_t bytes[tsbm::MipFieldAllocator<tsbm::BufferStorage>::StorageBytes(2 * kPages)];
constinit tsbm::MipFieldAllocator larger(2 * kPages, tsbm::BufferStorage{bytes});
std::uint8_t bits[tsbm::MipField<tsbm::BufferStorage, 2>::StorageBytes(kPages)];
constinit tsbm::MipField<tsbm::BufferStorage, 2> field(kPages, {bits});
std::uint8_t spare[sizeof bytes];
constinit tsbm::MipFieldAllocator later(0, tsbm::BufferStorage{spare});
std::uint8_t plain_bytes[tsbm::PlainAllocator<tsbm::BufferStorage>::StorageBytes(100)];
constinit tsbm::PlainAllocator plain(100, tsbm::BufferStorage{plain_bytes});

bool SaveGrowAndDefragment() {
  std::uint8_t saved[64];
  const auto size = static_cast<std::size_t>(allocator.Save(saved));
  return later.Restore({saved, size}) == tsbm::RestoreResult::kRestored &&
         later.SetNumPages(2 * kPages) && later.AllocateTop(2) == 2 * kPages - 2 &&
         later.Defragment(9, [](auto) { return 1U; }, [](auto, auto, auto) {}) == 3;
}

constinit tsbm::GapAllocator<tsbm::InlineStorage<2>> inline_gaps(kPages, 1);
std::uint8_t nodes[tsbm::GapAllocator<tsbm::BufferStorage>::StorageBytes(8)];
constinit tsbm::GapAllocator gaps(kPages, 8, tsbm::BufferStorage{nodes});
constinit tsbm::LockFreeAllocator<tsbm::InlineStorage<100>> inline_shared(100);
std::uint8_t words[tsbm::LockFreeAllocator<tsbm::BufferStorage>::StorageBytes(100)];
constinit tsbm::LockFreeAllocator shared(100, tsbm::BufferStorage{words});

bool UseGapsAndWords() {
  std::byte memory[256];
  std::uint8_t storage[sizeof words];
  return inline_gaps.Allocate(3) && inline_gaps.GrowNodes(2) && inline_gaps.Allocate(3) &&
         gaps.LargestFreeRun() == kPages && gaps.Free(gaps.Allocate(9, 4).handle) &&
         gaps.Validate() && inline_shared.Allocate(32) && shared.Free(*shared.Allocate(5)) &&
         tsbm::LockFreePageResource(memory, 16, {storage}).TryAllocate(40, 32) != nullptr;
}

/// What malloc and its kin have handed out, where the C library will tell.
std::size_t MallocBytes() {
#if defined(__GLIBC__)
  return mallinfo2().uordblks + mallinfo2().hblkhd;
#else
  return 0;
#endif
}

bool UseEverything() {
  const std::size_t before = MallocBytes();
  return larger.LargestFreeRun() == 2 * kPages && !larger.Any(0, 0) && !larger.Free(0) &&
         allocator.Allocate(3) == 0U && allocator.Allocate(5000, 16) == 16U &&
         allocator.Reserve(kPages - 1, 1) && allocator.Resize(0, 16) && allocator.Free(16) &&
         allocator.Snapshot(field) && field.GetMipBit(12, 0, tsbm::kAllBit) &&
         allocator.CopyTo(larger) && larger.UsedPages() == 17 && SaveGrowAndDefragment() &&
         plain.Allocate(99) == 0U && UseGapsAndWords() && MallocBytes() == before;
}

const bool worked_before_main = UseEverything();

}  // namespace

int main() { return worked_before_main ? EXIT_SUCCESS : EXIT_FAILURE; }
