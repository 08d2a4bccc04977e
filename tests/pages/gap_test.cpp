// GapAllocator chooses its own places, so the model checks that each was free, and each refusal.
#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "pages/model.h"
#include "tsbm/pages/gap/allocator.h"

namespace tsbm::test {
namespace {

using Gaps = GapAllocator<HeapStorage>;

bool HasRoom(NaiveAllocator& model, std::uint64_t count, std::uint64_t alignment) {
  const auto first = model.Allocate(count, alignment);
  return first && model.Free(*first);
}

void PlayGaps(std::uint64_t pages, std::uint64_t size_bits, std::uint64_t seed) {
  CAPTURE(pages);
  CAPTURE(seed);
  Dice dice(seed);
  Gaps heap(pages, 1);
  NaiveAllocator model(pages);
  std::vector<GapAllocation> live;
  std::vector<GapHandle> stale{GapHandle{}};
  for (int step = 0; step < 2500; ++step) {
    const std::uint64_t count = dice.Size(size_bits);
    const std::uint64_t action = dice.Below(20);
    if (!live.empty()) std::swap(live[dice.Below(live.size())], live.back());
    if (action < 11 || live.empty()) {
      const std::uint64_t alignment = std::array<std::uint64_t, 4>{
          1, 1, std::uint64_t{1} << dice.Below(size_bits + 2), dice.Size(size_bits)}[dice.Below(4)];
      GapAllocation got = heap.Allocate(count, alignment);
      if (got.refusal == GapRefusal::kNoNodes) {
        REQUIRE(live.size() == heap.MaxAllocations());
        REQUIRE(heap.GrowNodes(live.size() + dice.Size(3)));
        got = heap.Allocate(count, alignment);
      }
      if (got.refusal == GapRefusal::kNoQuickFit) {
        REQUIRE(8 * model.LargestFreeRun() < 9 * (count + alignment - 1));
        got = heap.AllocateExhaustive(count, alignment);
      }
      if (got) {
        REQUIRE((got.first % alignment == 0 && model.Reserve(got.first, count)));
        live.push_back(got);
      } else {
        REQUIRE(got.refusal == GapRefusal::kNoRoom);
        REQUIRE_FALSE(HasRoom(model, count, alignment));
      }
    } else if (action < 13) {
      REQUIRE(heap.Resize(live.back().handle, count) == model.Resize(live.back().first, count));
    } else if (dice.Below(400) == 0) {
      heap.Reset();
      model = NaiveAllocator(pages);
      for (; !live.empty(); live.pop_back()) stale.push_back(live.back().handle);
    } else {
      REQUIRE(heap.SizeOf(live.back().handle) == model.SizeOf(live.back().first));
      REQUIRE((heap.Free(live.back().handle) && model.Free(live.back().first)));
      stale.push_back(live.back().handle);
      live.pop_back();
    }
    for (const GapHandle bad : {stale.back(), stale[dice.Below(stale.size())]}) {
      REQUIRE((!heap.Free(bad) && !heap.Resize(bad, 1) && heap.SizeOf(bad) == 0));
    }
    REQUIRE(heap.Validate());
    if (step % 16 != 0) continue;
    std::map<std::uint64_t, std::uint64_t> sizes;
    heap.ForEachAllocation([&](std::uint64_t first, std::uint64_t size) { sizes[first] = size; });
    REQUIRE((sizes == model.Sizes()));
    REQUIRE(heap.FreePages() == model.FreePages());
    REQUIRE(heap.LargestFreeRun() == model.LargestFreeRun());
  }
}

TEST_CASE("gap: every grant was free, and every refusal is true") {
  PlayGaps(1, 1, 1);
  PlayGaps(37, 3, 2);
  PlayGaps(700, 4, 3);
  PlayGaps(3000, 8, 4);
  PlayGaps(40'000, 13, 5);
}

}  // namespace
}  // namespace tsbm::test
