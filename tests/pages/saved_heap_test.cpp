// Saving, restoring and recording.
#include <doctest/doctest.h>

#include <cstdint>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include "tsbm/pages/first_fit/recorder.h"
#include "tsbm/pages/gap/allocator.h"
#include "tsbm/pages/mip_field_allocator.h"

namespace tsbm::test {
namespace {

using SavedBytes = std::vector<std::uint8_t>;

SavedBytes FrozenHeap(const std::string& name = "v2/pages.heap") {
  std::ifstream file(TSBM_SAMPLES_DIR "/../tests/frozen/" + name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

template <typename Allocator = MipFieldAllocator<HeapStorage>>
SavedBytes Saved(const Allocator& heap) {
  SavedBytes bytes(heap.Save());
  REQUIRE(heap.Save(bytes) == bytes.size());
  return bytes;
}

/// A file with a right size and checksum, whatever it holds.
SavedBytes Sealed(std::uint64_t pages, const SavedBytes& body, int version = 1) {
  SavedBytes bytes;
  const auto put = [&](std::uint64_t value, int count) {
    for (int i = 0; i < count; ++i) bytes.push_back(static_cast<std::uint8_t>(value >> 8 * i));
  };
  for (const char letter : {'T', 'S', 'B', 'H'}) put(letter, 1);
  put(version, 4);
  put(28 + body.size(), 8);
  put(pages, 8);
  for (const std::uint8_t byte : body) put(byte, 1);
  std::uint32_t crc = ~0U;
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    crc = (crc ^ bytes[bit / 8] >> bit % 8) % 2 == 0 ? crc / 2 : crc / 2 ^ 0xedb88320;
  }
  put(~crc, 4);
  return bytes;
}

TEST_CASE("the frozen heap restores, and saves as the same bytes") {
  MipFieldAllocator<HeapStorage> heap(10, {8});
  REQUIRE(heap.Allocate(7));
  REQUIRE(heap.Restore(FrozenHeap()) == RestoreResult::kRestored);
  using Sizes = std::map<std::uint64_t, std::uint64_t>;
  Sizes sizes;
  heap.ForEachAllocation([&](auto first, auto count) { sizes[first] = count; });
  CHECK((sizes == Sizes{{0, 3}, {3, 1}, {200, 70000}, {2999999, 1}}));
  CHECK(heap.NumPages() == 3000000);
  CHECK(heap.Validate());
  CHECK((Saved(heap) == FrozenHeap()));

  SavedBytes too_small(FrozenHeap().size() - 1, 7);
  CHECK(heap.Save(too_small) == FrozenHeap().size());
  CHECK((too_small == SavedBytes(too_small.size(), 7)));
  CHECK(heap.Restore(Saved({})) == RestoreResult::kRestored);
  CHECK_FALSE(heap);
}

TEST_CASE("gap opens both frozen heaps, with new handles, and saves the same bytes") {
  GapAllocator<HeapStorage> heap(10, 1);
  const GapHandle old = heap.Allocate(3).handle;
  using Sizes = std::map<std::uint64_t, std::uint64_t>;
  const auto restored = [&](const SavedBytes& bytes) {
    REQUIRE((heap.Restore(bytes) == RestoreResult::kRestored && Saved(heap) == bytes));
    REQUIRE((heap.Validate() && !heap.Free(old)));
    Sizes sizes;
    heap.ForEachAllocation(
        [&](auto first, auto, GapHandle each) { sizes[first] = heap.SizeOf(each); });
    return sizes;
  };
  CHECK((restored(FrozenHeap()) == Sizes{{0, 3}, {3, 1}, {200, 70000}, {2999999, 1}}));
  CHECK((restored(Sealed(0, {})).empty() && !heap && !heap.Allocate(1)));
  const SavedBytes bytes = FrozenHeap("heap2/bytes.heap");
  CHECK(
      (restored(bytes) == Sizes{{0, 3}, {kMaxPages + 3, (5ULL << 30) + 1}, {kMaxGapPages - 7, 7}}));

  CHECK(heap.Restore(FrozenHeap(), 2999999) == RestoreResult::kTooManyPages);
  CHECK(heap.Restore(Sealed(kMaxGapPages + 1, {}, 2)) == RestoreResult::kDamaged);
  CHECK(heap.Restore(Sealed(kMaxPages, {}, 2)) == RestoreResult::kDamaged);
  CHECK((Saved(heap) == bytes));
  CHECK(MipFieldAllocator<HeapStorage>().Restore(bytes, kMaxGapPages) ==
        RestoreResult::kTooManyPages);
  CHECK(GapAllocator<InlineStorage<2>>(9, 2).Restore(bytes) == RestoreResult::kTooManyAllocations);
}

TEST_CASE("a damaged heap is refused for its cause, and changes nothing") {
  MipFieldAllocator<HeapStorage> heap(100);
  REQUIRE(heap.Reserve(5, 9));
  const SavedBytes before = Saved(heap);
  const auto refusal = [&](const SavedBytes& bytes, std::uint64_t most_pages = kMaxPages) {
    const RestoreResult result = heap.Restore(bytes, most_pages);
    REQUIRE((result != RestoreResult::kRestored && Saved(heap) == before && heap.Validate()));
    return result;
  };
  const SavedBytes good = FrozenHeap();
  for (std::size_t size = 0; size < good.size(); ++size) {
    CHECK(refusal({good.data(), good.data() + size}) ==
          (size < 4 ? RestoreResult::kNotAHeap : RestoreResult::kCutShort));
  }
  for (std::size_t bit = 0; bit < 8 * good.size(); ++bit) {
    SavedBytes flipped = good;
    flipped[bit / 8] ^= static_cast<std::uint8_t>(1 << bit % 8);
    const RestoreResult result = refusal(flipped);
    if (bit == 33) CHECK(result == RestoreResult::kNewerVersion);
    if (bit >= 128) CHECK(result == RestoreResult::kDamaged);
  }
  SavedBytes longer = good;
  longer.push_back(0);
  CHECK(refusal(longer) == RestoreResult::kDamaged);
  CHECK(refusal(good, 2999999) == RestoreResult::kTooManyPages);
  CHECK(MipFieldAllocator<InlineStorage<99>>(9).Restore(good) == RestoreResult::kTooManyPages);

  // Empty, past the end, half a pair, half a number, a padded number, and one that wraps.
  for (const SavedBytes& body : {SavedBytes{1, 0},
                                 {1, 10},
                                 {1},
                                 {1, 0x81},
                                 {0x81, 0, 1},
                                 {0, 1, 255, 255, 255, 255, 255, 255, 255, 255, 255, 1, 1}}) {
    CHECK(refusal(Sealed(10, body)) == RestoreResult::kDamaged);
  }
  CHECK(refusal(Sealed(kMaxPages + 1, {})) == RestoreResult::kDamaged);
  CHECK(heap.Restore(Sealed(10, {1, 9})) == RestoreResult::kRestored);
}

TEST_CASE("by default, a few bytes cannot ask for a huge heap") {
  MipFieldAllocator<HeapStorage> heap(100);
  const SavedBytes huge = Sealed(kDefaultRestorePages + 1, {});
  CHECK(heap.Restore(huge) == RestoreResult::kTooManyPages);
  CHECK(heap.NumPages() == 100);
  CHECK(heap.Restore(huge, kMaxPages) == RestoreResult::kRestored);
  CHECK(heap.Restore(huge) == RestoreResult::kRestored);  // It has that many already.
}

TEST_CASE("a recorder writes each call, under names that follow a move") {
  MipFieldAllocator<HeapStorage> heap(16);
  REQUIRE(heap.Reserve(2, 1));
  std::string script;
  Recorder calls(heap, [&](std::string_view line) { script += line; });
  CHECK(calls.AllocateTop(2, 4) == 12U);
  CHECK(calls.AllocatePadded(2, 2) == 4U);
  CHECK_FALSE(calls.Allocate(~std::uint64_t{0}));
  CHECK_FALSE((calls.Allocate(0) || calls.Free(3) || calls.Resize(3, 1) || calls.SetNumPages(9)));
  CHECK(calls.Defragment(2, [](auto) { return 4U; }, [](auto, auto, auto) {}) == 2);
  CHECK((calls.Resize(0, 1) && calls.SetNumPages(9) && calls.Reserve(8, 1) && calls.Free(2)));
  calls.Reset();
  CHECK(heap.UsedPages() == 0);
  CHECK(script ==
        "pages 16\nreserve a1 2 1\nalloc a2 2 align 4 top\nalloc a3 2 align 2 padded\n"
        "alloc a4 9223372036854775807\nfree a4\nmove a2 0\nresize a2 1\npages 9\n"
        "reserve a5 8 1\nfree a1\nfree a2\nfree a3\nfree a5\n");
}

}  // namespace
}  // namespace tsbm::test
