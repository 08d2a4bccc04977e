// A saved heap is refused and changes nothing, or restores and saves as the same bytes.
#include <zlib.h>

#include <cstdlib>
#include <vector>

#include "tsbm/pages/mip_field_allocator.h"

static void Restore(const std::vector<std::uint8_t>& bytes) {
  tsbm::MipFieldAllocator<tsbm::HeapStorage> heap(300, {4});
  const auto save = [&] {
    std::vector<std::uint8_t> saved(heap.Save());
    heap.Save(saved);
    return saved;
  };
  if (!heap.Reserve(7, 200)) std::abort();
  const auto before = save();
  const bool restored = heap.Restore(bytes, 1 << 17) == tsbm::RestoreResult::kRestored;
  if (save() != (restored ? bytes : before) || !heap.Validate()) std::abort();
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
