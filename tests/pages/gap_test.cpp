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
    std::uint64_t free = 0;
    heap.ForEachFreeRun([&](std::uint64_t first, std::uint64_t size) {
      const std::uint64_t end = first + size;
      REQUIRE((!model.Any(first, end) && (end == pages || model.Any(end, end + 1))));
      free += size;
    });
    REQUIRE(free == model.FreePages());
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

TEST_CASE("gap: a stale or made-up handle is refused, however often its node is reused") {
  GapAllocator<InlineStorage<1>> heap(10, 1);
  const GapAllocation old = heap.Allocate(4);
  REQUIRE(heap.Free(old.handle));
  bool refused = true;
  for (int reuse = 0; reuse < 70'000; ++reuse) {
    const GapAllocation again = heap.Allocate(4);
    refused &= again.first == old.first && !heap.Free(old.handle) && heap.Free(again.handle);
  }
  CHECK(refused);

  Gaps many(1000, 100);
  const auto live = static_cast<std::uint64_t>(many.Allocate(1).handle);
  REQUIRE(many.Free(many.Allocate(1).handle));
  for (std::uint64_t low = 0; low < 200; ++low) {
    CHECK((!many.Free(GapHandle{low}) && !many.Free(GapHandle{~low})));
    CHECK_FALSE(many.Free(GapHandle{live ^ std::uint64_t{1} << low % 64}));
  }
  CHECK((many.UsedPages() == 1 && many.Validate()));
}

TEST_CASE("gap: a refusal says why") {
  constexpr std::uint64_t kAll = ~std::uint64_t{0};
  Gaps heap(67, 4);
  CHECK(heap.Allocate(0).refusal == GapRefusal::kBadRequest);
  CHECK(heap.Allocate(1, 0).refusal == GapRefusal::kBadRequest);
  CHECK(heap.Allocate(kAll).refusal == GapRefusal::kNoRoom);
  const GapAllocation longer = heap.Allocate(33, kAll);
  CHECK((longer && longer.first == 0));
  CHECK(heap.AllocateExhaustive(1, kAll).refusal == GapRefusal::kNoRoom);
  REQUIRE(heap.Allocate(1));
  const GapAllocation shorter = heap.Allocate(32);
  REQUIRE(heap.Allocate(1));
  CHECK(heap.Allocate(1).refusal == GapRefusal::kNoRoom);

  // 32 and 33 share a class, and the shorter gap is now its head.
  REQUIRE((heap.Free(longer.handle) && heap.Free(shorter.handle)));
  CHECK(heap.Allocate(33).refusal == GapRefusal::kNoQuickFit);
  CHECK(heap.AllocateExhaustive(34).refusal == GapRefusal::kNoRoom);
  const GapAllocation found = heap.AllocateExhaustive(33);
  CHECK((found && found.first == 0));
  REQUIRE(heap.Allocate(1));
  CHECK(heap.Allocate(1).refusal == GapRefusal::kNoNodes);
  CHECK((!heap.GrowNodes(3) && !heap.GrowNodes(kAll) && heap.GrowNodes(5) && heap.Allocate(1)));
  CHECK((!heap.Resize(found.handle, 0) && !heap.Resize(found.handle, kAll) && heap.Validate()));
}

TEST_CASE("gap: a refusal is not repeated once any change has made room") {
  for (int change = 0; change < 4; ++change) {
    INFO("change ", change);
    // Each allocation of 2 pages is followed by a gap of 6, which has no multiple of 8.
    GapAllocator<HeapStorage> heap(800, 200);
    std::vector<GapHandle> held(100);
    for (GapHandle& handle : held) handle = heap.Allocate(2, 8).handle;
    const GapHandle extra = heap.Allocate(1).handle;
    for (int i = 0; i < 2; ++i)
      REQUIRE(heap.AllocateExhaustive(1, 8).refusal == GapRefusal::kNoRoom);
    if (change == 0) REQUIRE(heap.Free(held[7]));
    if (change == 1) REQUIRE((heap.Free(held[7]) && heap.Resize(extra, 3)));
    if (change == 2) REQUIRE(heap.Move(56, 60));
    if (change == 3) REQUIRE(heap.SetNumPages(801));
    const GapAllocation got = heap.AllocateExhaustive(1, 8);
    CHECK((got && got.first == (change == 3 ? 800 : 56)));
  }
}

TEST_CASE("gap: a heap counted in bytes works to its last one, and grows and shrinks") {
  constexpr std::uint64_t kGiB = 1 << 30;
  Gaps heap(64 * kGiB, 8);
  const GapAllocation low = heap.Allocate(5 * kGiB + 1);
  const GapAllocation high = heap.Allocate(58 * kGiB, kGiB);
  CHECK((low && high && high.first == 6 * kGiB && heap.LargestFreeRun() == kGiB - 1));
  CHECK((!heap.Allocate(kGiB) && !heap.Resize(high.handle, 58 * kGiB + 1)));
  CHECK((!heap.SetNumPages(64 * kGiB - 1) && !heap.SetNumPages(kMaxGapPages + 1)));
  REQUIRE(heap.SetNumPages(kMaxGapPages));
  CHECK(heap.Allocate(kMaxGapPages - 64 * kGiB).first == 64 * kGiB);
  CHECK((heap.FreePages() == kGiB - 1 && heap.Validate()));

  heap.ForEachAllocation([&](std::uint64_t, std::uint64_t, GapHandle each) { heap.Free(each); });
  const GapAllocation all = heap.Allocate(kMaxGapPages, kMaxGapPages);
  CHECK((all && heap.Validate() && heap.Resize(all.handle, 7)));
  CHECK((heap.SetNumPages(7) && !heap.Allocate(1) && heap.Free(all.handle)));
  CHECK((!heap.SetNumPages(0) && heap.LargestFreeRun() == 7 && heap.Validate()));
}

TEST_CASE("gap: handles outlast moves, and growth in every kind of storage") {
  CHECK((!Gaps(0, 1) && !Gaps(1, 0) && !Gaps(kMaxGapPages + 1, 1)));
  CHECK((!Gaps(1, kMaxGapAllocations + 1) && !GapAllocator<InlineStorage<4>>(100, 5)));

  std::vector<GapAllocator<InlineStorage<4>>> heaps;
  const GapHandle kept = heaps.emplace_back(100, 1).Allocate(9).handle;
  for (int more = 0; more < 5; ++more) heaps.emplace_back(100, 1);
  CHECK((!heaps[0].GrowNodes(5) && heaps[0].GrowNodes(4) && heaps[0].Allocate(1)));
  heaps[1] = std::move(heaps[0]);
  CHECK((heaps[1].SizeOf(kept) == 9 && heaps[1].Validate()));
  CHECK((!heaps[0] && !heaps[0].Free(kept) && !heaps[0].Allocate(1) && heaps[0].Validate()));
  CHECK((!heaps[0].GrowNodes(4) && !heaps[0].SetNumPages(5) && heaps[0].LargestFreeRun() == 0));

  using Buffered = GapAllocator<BufferStorage>;
  std::vector<std::uint8_t> bytes(Buffered::StorageBytes(3) + 1, 0xee);
  std::vector<std::uint8_t> other(Buffered::StorageBytes(9), 0xee);
  Buffered heap(100, 1, {std::span(bytes).first(Buffered::StorageBytes(2))});
  const GapHandle handle = heap.Allocate(9).handle;
  CHECK((heap.GrowNodes(2) && heap.Allocate(1) && !heap.GrowNodes(3)));
  CHECK((heap.GrowNodes(3, {std::span(bytes).subspan(1)}) && heap.Allocate(1) && heap.Validate()));
  CHECK((!heap.GrowNodes(10, {other}) && heap.GrowNodes(9, {other})));
  bytes.assign(bytes.size(), 0xee);
  CHECK((heap.Allocate(1) && heap.Free(handle) && heap.UsedPages() == 3 && heap.Validate()));
  other[Buffered::StorageBytes(2) - 30] ^= 1;
  CHECK_FALSE(heap.Validate());
}

}  // namespace
}  // namespace tsbm::test
