#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "tsbm/mask/brush_mask_registry.h"

namespace tsbm {
namespace {

BrushMask::Ptr Flat(int gray) {
  return *BrushMask::FromSamples8(4, std::vector(16, static_cast<std::uint8_t>(gray)));
}

TEST_CASE("the same samples give the mask that is held") {
  BrushMaskRegistry registry;
  const BrushMask::Ptr first = Flat(1);
  CHECK(registry.Find(first->Hash()).get() == nullptr);
  CHECK(registry.Add(first)->get() == first.get());
  CHECK(registry.Add(Flat(1))->get() == first.get());
  CHECK(registry.Find(first->Hash()).get() == first.get());
  CHECK(registry.Count() == 1);
  CHECK(registry.Bytes() == first->Bytes());
}

TEST_CASE("a collision is refused, and the first mask stays") {
  BrushMaskRegistry registry;
  const BrushMask::Ptr first = *registry.Add(Flat(1));
  const BrushMask::Ptr deeper = *BrushMask::FromSamples16(4, std::vector<std::uint16_t>(16, 257));
  for (const BrushMask::Ptr& other : {Flat(2), deeper}) {
    const BrushMask::Ptr impostor = BrushMask::RenamedForTest(*other, first->Hash());
    CHECK(impostor->SameSamples(*other));
    CHECK(registry.Add(impostor).error().code == ErrorCode::kHashCollision);
  }
  CHECK(registry.Find(first->Hash()).get() == first.get());
}

TEST_CASE("the budget refuses until unused masks are dropped") {
  BrushMaskRegistry registry(2 * Flat(0)->Bytes());
  const BrushMask::Ptr kept = *registry.Add(Flat(1));
  CHECK(registry.Add(Flat(2)));
  CHECK(registry.Add(Flat(2)));
  CHECK(registry.Add(Flat(3)).error().code == ErrorCode::kOverBudget);
  CHECK(registry.DropUnused() == 1);
  CHECK(registry.Find(kept->Hash()).get() == kept.get());
  CHECK(registry.Add(Flat(3)));
}

TEST_CASE("masks are listed and removed, and a pinned one stays") {
  BrushMaskRegistry registry;
  std::vector<std::uint64_t> hashes(5);
  for (int gray = 0; gray < 5; ++gray) hashes[gray] = (*registry.Add(Flat(gray)))->Hash();
  std::ranges::sort(hashes);
  CHECK(registry.Hashes() == hashes);

  const BrushMask::Ptr in_use = registry.Find(hashes[0]);
  CHECK(registry.Remove(hashes[0]));
  CHECK(registry.Bytes() == 4 * in_use->Bytes());
  CHECK_FALSE(registry.Remove(hashes[0]));
  CHECK_FALSE(registry.Pin(hashes[0]));

  CHECK(registry.Pin(hashes[1]));
  CHECK_FALSE(registry.Remove(hashes[1]));
  CHECK(registry.DropUnused() == 3);
  CHECK(registry.Hashes() == std::vector{hashes[1]});
  CHECK(registry.Unpin(hashes[1]));
  CHECK(registry.DropUnused() == 1);
  CHECK(registry.Bytes() == 0);
}

TEST_CASE("threads add, find, read and drop at once") {
  BrushMaskRegistry registry;
  std::atomic<int> wrong = 0;
  const auto work = [&] {
    for (int i = 0; i < 500; ++i) {
      const BrushMask::Ptr held = *registry.Add(Flat(i % 7));
      wrong += registry.Find(held->Hash()) != held;
      wrong += held->Texel(i % 3, i, i) != 257U * (i % 7);
      if (i % 5 == 0) registry.DropUnused();
    }
  };
  std::thread threads[] = {std::thread(work), std::thread(work), std::thread(work)};
  for (std::thread& thread : threads) thread.join();
  CHECK(wrong == 0);
  registry.DropUnused();
  CHECK(registry.Bytes() == 0);
}

}  // namespace
}  // namespace tsbm
