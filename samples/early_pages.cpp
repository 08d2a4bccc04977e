// Pages before main, and before any heap: a constinit allocator over reserved address space.
#include <sys/mman.h>

#include <cstddef>
#include <cstdio>
#include <cstring>

#include "tsbm/pages/mip_field_allocator.h"

namespace {

constexpr std::size_t kPageSize = 64 << 10;
constexpr std::size_t kPages = 16 << 10;  // 1 GiB of addresses.

// The compiler builds it, so it is ready whichever global is constructed first.
constinit tsbm::MipFieldAllocator<tsbm::InlineStorage<kPages>> pages(kPages);

char* Base() {
  static void* const base =
      mmap(nullptr, kPages * kPageSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return base == MAP_FAILED ? nullptr : static_cast<char*>(base);
}

// The allocator chooses the pages, and the system backs them. Null if either cannot.
char* Commit(std::size_t bytes) {
  const std::size_t count = (bytes + kPageSize - 1) / kPageSize;
  const auto first = Base() != nullptr ? pages.Allocate(count) : std::nullopt;
  if (!first) return nullptr;
  char* const memory = Base() + *first * kPageSize;
  if (mprotect(memory, count * kPageSize, PROT_READ | PROT_WRITE) == 0) return memory;
  pages.Free(*first);
  return nullptr;
}

void Decommit(char* memory) {
  const std::size_t first = (memory - Base()) / kPageSize;
  const std::size_t bytes = pages.SizeOf(first) * kPageSize;
  madvise(memory, bytes, MADV_DONTNEED);
  mprotect(memory, bytes, PROT_NONE);
  pages.Free(first);
}

char* const early_log = [] {
  char* const log = Commit(1 << 20);
  if (log != nullptr) std::strcpy(log, "written before main");
  return log;
}();

}  // namespace

int main() {
  if (early_log == nullptr) return 1;
  std::printf("%s, in %d pages", early_log, static_cast<int>(pages.UsedPages()));
  Decommit(early_log);
  std::printf(", now %d\n", static_cast<int>(pages.UsedPages()));
}
