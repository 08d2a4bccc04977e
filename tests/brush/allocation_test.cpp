// Counts every allocation in this test program, to show that dabs make none.
#include <atomic>
#include <cstdlib>
#include <new>

#include "brush/studio.h"
#include "tsbm/terrain/heightmap.h"

namespace {
std::atomic<int> allocations;
}

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* block = std::malloc(size == 0 ? 1 : size)) return block;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t) noexcept { std::free(block); }

namespace tsbm::test {
namespace {

TEST_CASE("preparing a brush and dabbing with it allocate nothing") {
  Studio studio;
  const Brush brush{studio.AddNoise(256), 100, 12345};
  const int at_start = allocations;
  std::vector<std::uint32_t> weights(201 * 201);
  const int before = allocations;
  const auto prepared = PreparedBrush::Make(brush, 1, studio.masks);
  const Status status = prepared->Dab({}, prepared->Bounds({}), weights);
  const int after = allocations;
  CHECK(status);
  CHECK(before > at_start);
  CHECK(after == before);
}

TEST_CASE("a thousand dabs on a heightmap allocate no more than two") {
  const BrushMaskRegistry masks;
  Heightmap map = Must(Heightmap::Make(100, 100));
  const auto allocations_at = [&](std::int64_t spacing) {
    const EditList list =
        Must(ParseStrokes("cell 10\nbrush half-side=99 amount=1\nstroke 0,0 999,0 spacing=" +
                          std::to_string(spacing)));
    const int before = allocations;
    const auto report = map.Sculpt(list, masks);
    const int after = allocations;
    CHECK(report->dabs == 999 / spacing + 1);
    return after - before;
  };
  CHECK(allocations_at(1) == allocations_at(999));
}

}  // namespace
}  // namespace tsbm::test
