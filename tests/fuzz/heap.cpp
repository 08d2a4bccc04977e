// A saved heap is refused and changes nothing, or restores and saves as the same bytes.
// Defragmenting it must then keep it valid.
#include <zlib.h>

#include <cstdlib>
#include <vector>

#include "tsbm/pages/gap/allocator.h"
#include "tsbm/pages/mip_field_allocator.h"

template <typename Heap>
static void RestoreInto(Heap heap, const std::vector<std::uint8_t>& bytes,
                        std::uint64_t most_pages) {
  const auto save = [&] {
    std::vector<std::uint8_t> saved(heap.Save());
    heap.Save(saved);
    return saved;
  };
  if (!heap.Allocate(200)) std::abort();
  const auto before = save();
  const bool restored = heap.Restore(bytes, most_pages) == tsbm::RestoreResult::kRestored;
  if (save() != (restored ? bytes : before) || !heap.Validate()) std::abort();

  const auto alignment_of = [](std::uint64_t first) { return first % 7; };
  for (int call = 0; call < 8; ++call) {
    const std::uint64_t largest = heap.LargestFreeRun();
    heap.Defragment(UINT64_MAX, alignment_of, [](auto...) {});
    if (heap.LargestFreeRun() + heap.FreePages() / 16 < largest) std::abort();
  }
  if (!heap.Validate()) std::abort();
}

static void Restore(const std::vector<std::uint8_t>& bytes) {
  RestoreInto(tsbm::MipFieldAllocator<tsbm::HeapStorage>(300, {4}), bytes, 300000);
  RestoreInto(tsbm::GapAllocator<tsbm::HeapStorage>(300, 2), bytes, tsbm::kMaxGapPages);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<std::uint8_t> bytes(data, data + size);
  Restore(bytes);
  if (size < 28) return 0;

  // Again with the size and the checksum mended, to reach what lies behind them.
  const auto put = [&](std::size_t at, std::uint64_t value, int count) {
    for (int i = 0; i < count; ++i) bytes[at + i] = static_cast<std::uint8_t>(value >> 8 * i);
  };
  put(8, size, 8);
  put(size - 4, crc32_z(0, bytes.data(), size - 4), 4);
  Restore(bytes);
  return 0;
}
