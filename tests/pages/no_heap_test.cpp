// A program, built without exceptions or RTTI, that uses constinit globals before main and fails
// on any allocation.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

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
         plain.Allocate(99) == 0U && MallocBytes() == before;
}

const bool worked_before_main = UseEverything();

}  // namespace

int main() { return worked_before_main ? EXIT_SUCCESS : EXIT_FAILURE; }
