// What the public headers promise, case by case.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <thread>
#include <utility>
#include <vector>

#include "pages/model.h"
#include "tsbm/pages/any_allocator.h"
#include "tsbm/pages/mip_field.h"
#include "tsbm/pages/mip_field_allocator.h"
#include "tsbm/pages/page_resource.h"
#include "tsbm/pages/plain/allocator.h"

namespace tsbm::test {
namespace {

using Allocator = MipFieldAllocator<HeapStorage>;
constexpr std::uint64_t kHuge = ~std::uint64_t{0};

static_assert(MipField<HeapStorage, 1>::GetTotalNumElements(32) == 10);
static_assert(MipField<HeapStorage, 2>::GetTotalNumElements(32) == 17);
static_assert(MipField<HeapStorage, 3>::SlotsPerElement == 2);
static_assert([] {
  MipField<InlineStorage<32>, 1> field(32);
  return !field.SetMipBit(3, 6, 0, true) && field.Elements()[3] == 1 << 6 && field.NumLevels() == 6;
}());

static_assert([] {
  PlainAllocator<InlineStorage<32>> plain(32);
  return plain.Reserve(24, 4) && plain.Field().GetMipBit(3, 6, kAllBit) && !plain.Allocate(25);
}());

template <std::uint64_t Bits>
void CheckField(std::uint64_t slots) {
  using Field = MipField<BufferStorage, Bits>;
  std::vector<std::uint64_t> sizes{slots};
  while (sizes.front() > 1) sizes.insert(sizes.begin(), (sizes.front() + 1) / 2);
  std::vector<std::uint8_t> bytes(Field::StorageBytes(slots), 0xff);
  Field field(slots, {bytes});
  REQUIRE(field.NumLevels() == sizes.size());

  std::vector<std::uint8_t> expected;
  Dice dice(slots);
  for (std::uint64_t mip = 0; mip < sizes.size(); ++mip) {
    CHECK(field.NumSlots(mip) == sizes[mip]);
    CHECK(field.MipLevelOffsets()[mip] == expected.size());
    std::uint64_t shift = 8;
    for (std::uint64_t slot = 0; slot < sizes[mip]; ++slot) {
      if (shift + Bits > 8) expected.push_back(0), shift = 0;
      for (std::uint64_t bit = 0; bit < Bits; ++bit, ++shift) {
        const bool value = dice.Below(2) == 1;
        REQUIRE_FALSE(field.SetMipBit(mip, slot, bit, true));
        REQUIRE(field.SetMipBit(mip, slot, bit, value));
        REQUIRE(field.GetMipBit(mip, slot, bit) == value);
        if (value) expected.back() |= static_cast<std::uint8_t>(1 << shift);
      }
    }
  }
  CHECK(field.NumElements() == expected.size());
  CHECK((bytes == expected));
}

TEST_CASE("a field packs its slots as documented, at every width") {
  for (const std::uint64_t slots : {1, 2, 3, 5, 32, 33, 100}) {
    [&]<std::uint64_t... Less>(std::integer_sequence<std::uint64_t, Less...>) {
      (CheckField<Less + 1>(slots), ...);
    }(std::make_integer_sequence<std::uint64_t, 8>());
  }
}

TEST_CASE("what storage cannot hold tests false, and is safe to use") {
  std::array<std::uint8_t, 9> nine{};
  CHECK_FALSE(MipField<BufferStorage, 1>(32, {nine}));
  CHECK_FALSE(MipField<InlineStorage<32>, 1>(33));
  CHECK_FALSE(MipField<HeapStorage, 1>(0));
  CHECK(MipField<HeapStorage, 8>(kHuge).NumLevels() == 0);
  CHECK(!Allocator(0));
  CHECK(!Allocator(kMaxPages + 1));
  CHECK(!Allocator(64, {2, 3, 4, 5, 6}));
  CHECK(!MipFieldAllocator<InlineStorage<64>>(64, {4}));
  CHECK(MipFieldAllocator<InlineStorage<64, 1>>(64, {4}).NumPages() == 64);

  MipField<HeapStorage, 1> moved_from(32);
  const auto moved_to = std::move(moved_from);
  CHECK((moved_to && !moved_from));  // NOLINT(bugprone-use-after-move)

  MipFieldAllocator<BufferStorage> none(64, BufferStorage{nine});
  CHECK_FALSE(none.Allocate(1));
  CHECK_FALSE(none.Reserve(0, 1));
  CHECK_FALSE(none.Free(0));
  CHECK_FALSE(none.Any(0, 0));
  CHECK_FALSE(none.AllocateTop(1));
  CHECK_FALSE(none.SetNumPages(1));
  CHECK_FALSE(Allocator(64, {2, 3, 4, 5, 6}).SetNumPages(64));
  CHECK_FALSE(PlainAllocator<BufferStorage>(64, BufferStorage{nine}).Allocate(1));
  CHECK_FALSE(PlainAllocator<InlineStorage<64>>(65));
  CHECK_FALSE(PlainAllocator<HeapStorage>(kMaxPages + 1));
  none.Reset();
  CHECK(none.LargestFreeRun() == 0);
}

TEST_CASE("bad calls are refused and change nothing") {
  using Buffered = MipFieldAllocator<BufferStorage>;
  std::vector<std::uint8_t> bytes(Buffered::StorageBytes(1000));
  Buffered allocator(1000, BufferStorage{bytes});
  REQUIRE(allocator.Allocate(700) == 0U);
  REQUIRE(allocator.Reserve(800, 1));
  const auto before = bytes;
  for (std::uint64_t page = 1; page <= 1200; ++page) {
    if (page == 800) continue;
    REQUIRE_FALSE(allocator.Free(page));
    REQUIRE_FALSE(allocator.Resize(page, 1));
    REQUIRE_FALSE(allocator.Reserve(page, 200));
  }
  for (const std::uint64_t count : {std::uint64_t{0}, std::uint64_t{801}, kHuge}) {
    CHECK_FALSE(allocator.Allocate(count));
    CHECK_FALSE(allocator.AllocateTop(count));
    CHECK_FALSE(allocator.AllocatePadded(count, 2));
    CHECK_FALSE(allocator.AllocateTop(200, count));
    CHECK_FALSE(allocator.AllocatePadded(1, count));
    CHECK_FALSE(allocator.SetNumPages(count - (count == 801)));
    CHECK_FALSE(allocator.Reserve(900, count));
    CHECK_FALSE(allocator.Resize(0, count));
  }
  CHECK_FALSE(allocator.Free(kHuge));
  CHECK_FALSE(allocator.Allocate(1, 0));
  CHECK_FALSE(allocator.Allocate(1, kHuge));
  CHECK_FALSE(allocator.All(11, 0));
  CHECK_FALSE(allocator.All(0, 1));
  CHECK((bytes == before));
  CHECK(allocator.UsedPages() == 701);
  CHECK(allocator.Validate());
  std::fill_n(&bytes[40], 32, 1);
  CHECK_FALSE(allocator.Validate());
}

TEST_CASE("the largest heap works to its last page") {
  Allocator allocator(kMaxPages);
  REQUIRE(allocator);
  CHECK(allocator.Allocate(kMaxPages, kHuge) == 0U);
  CHECK(allocator.SizeOf(0) == kMaxPages);
  CHECK(allocator.All(32, 3'000'000'000));
  CHECK(allocator.Resize(0, 5));
  CHECK(allocator.Reserve(kMaxPages - 1, 1));
  CHECK(allocator.Allocate(1, kMaxPages / 2) == kMaxPages / 2);
  CHECK(allocator.LargestFreeRun() == kMaxPages / 2 - 2);
  CHECK(allocator.Allocate(kMaxPages / 2 - 4) == kMaxPages / 2 + 1);
  CHECK(allocator.Allocate(kMaxPages / 2 - 5) == 5U);
  CHECK(allocator.FreePages() == 2);
  allocator.Reset();
  CHECK(allocator.LargestFreeRun() == kMaxPages);
  CHECK(allocator.AllocateTop(kMaxPages / 4, 1024) == kMaxPages / 4 * 3);
  CHECK(allocator.Defragment(kHuge, [](auto) { return 1U; }, [](auto, auto, auto) {}) != 0);
  CHECK(allocator.SetNumPages(kMaxPages / 4));
  CHECK(allocator.FreePages() == 0);
}

TEST_CASE_TEMPLATE("allocators live in a vector", Storage, HeapStorage, InlineStorage<5000, 1>) {
  std::vector<MipFieldAllocator<Storage>> heaps(1);
  for (std::uint64_t pages = 1; pages < 20; ++pages) {
    REQUIRE(heaps.emplace_back(200 * pages, std::array{std::uint64_t{4}}).Allocate(pages) == 0U);
  }
  heaps.erase(heaps.begin());
  for (std::uint64_t i = 0; i < heaps.size(); ++i) {
    CHECK(heaps[i].SizeOf(0) == i + 1);
    CHECK(heaps[i].Allocate(1, 4) == i / 4 * 4 + 4);
    CHECK((heaps[i].SetNumPages(5000) && heaps[i].Validate()));
  }
  const auto taken = std::move(heaps[3]);
  CHECK((!heaps[3] && !heaps[3].Free(0) && heaps[3].SetNumPages(100)));
  CHECK((heaps[3].Allocate(100) == 0U && heaps[3].Validate() && taken.UsedPages() == 5));
}

TEST_CASE("an allocator that was moved from lets go of its buffer") {
  std::array<std::uint8_t, 1000> bytes{};
  MipFieldAllocator from(64, BufferStorage{bytes});
  const auto to = std::move(from);
  CHECK_FALSE(from.SetNumPages(64));  // NOLINT(*-use-after-move, *-cplusplus.Move)
  CHECK(to.Validate());
}

struct Ledger {
  std::size_t limit;
  std::size_t held = 0;
  int blocks = 0;
};

struct LedgerStorage {
  std::uint8_t* Acquire(std::size_t size) const {
    if (size > ledger->limit) return nullptr;
    ledger->held += size;
    ++ledger->blocks;
    return HeapStorage::Acquire(size);
  }
  void Release(std::uint8_t* bytes, std::size_t size) const {
    ledger->held -= size;
    HeapStorage::Release(bytes, size);
  }

  Ledger* ledger;
};

TEST_CASE("an engine's own storage is asked seldom, up to its limit, and gets everything back") {
  Ledger ledger{Allocator::StorageBytes(1 << 16)};
  {
    MipFieldAllocator heap(1, LedgerStorage{&ledger});
    while (heap.Allocate(1) && heap.SetNumPages(heap.NumPages() + 1)) continue;
    CHECK(heap.UsedPages() == 1 << 16);
    CHECK(heap.Validate());
    CHECK(heap.MetadataBytes() == sizeof heap + ledger.held);
    CHECK(ledger.blocks < 50);
    CHECK(PlainAllocator(100, LedgerStorage{&ledger}).Allocate(100) == 0U);
  }
  CHECK(ledger.held == 0);
}

TEST_CASE_TEMPLATE("a PageAllocator gives out each page once", Each, FirstFitHeap, PlainHeap,
                   GapHeap, LockFreeHeap) {
  static_assert(PageAllocator<Each>);
  Each heap = HeapPlan{.pages = 64, .allocations = 1}.Make<Each>();
  NaiveAllocator naive(64);
  PageGrant last;
  while (const PageGrant got = heap.Place(3, 4, PageSearch::kAny)) {
    REQUIRE((got.first % 4 == 0 && naive.Reserve(got.first, 3)));
    last = got;
  }
  CHECK(heap.UsedPages() == 48);
  heap.ForEachAllocation([&](auto first, auto count) { CHECK(naive.SizeOf(first) == count); });
  CHECK(heap.Free(typename Each::Handle{last.id}));
  CHECK(heap.Place(3, 4, PageSearch::kAny).first == last.first);
}

TEST_CASE("a copy keeps every allocation, and a snapshot every bit") {
  Allocator small(6);
  REQUIRE(small.Allocate(1) == 0U);
  REQUIRE(small.Reserve(4, 2));
  MipField<InlineStorage<6>, 2> field(6);
  REQUIRE(small.Snapshot(field));
  // ANY is the low bit of each pair. The ragged slots of mips 1 and 2 are full.
  const std::array<std::uint8_t, 5> expected{0b01, 0b11'01, 0b11'00'01, 0b11, 0b11'11};
  CHECK(std::equal(expected.begin(), expected.end(), field.Elements()));

  MipFieldAllocator<InlineStorage<100>> large(100);
  REQUIRE(large.Allocate(90));
  CHECK_FALSE(large.Snapshot(field));
  CHECK_FALSE(large.CopyTo(small));
  REQUIRE(small.CopyTo(large));
  REQUIRE(large.CopyTo(large));
  CHECK(large.UsedPages() == 3);
  CHECK(large.SizeOf(4) == 2);
  CHECK(large.Allocate(4) == 6U);
}

TEST_CASE("metadata is at most 3 bits a page, and 0.3 more for each declared alignment") {
  for (std::uint64_t pages = 1 << 14; pages <= kMaxPages; pages += pages / 97) {
    for (std::size_t declared = 0; declared <= kMaxDeclaredAlignments; ++declared) {
      const std::uint64_t bytes = sizeof(Allocator) + Allocator::StorageBytes(pages, declared);
      REQUIRE(bytes * 80 <= pages * (30 + 3 * declared));
    }
  }
}

alignas(4096) std::array<std::byte, 1 << 16> memory;

TEST_CASE("a page resource aligns addresses, wherever its memory starts") {
  PageResource resource({&memory[100], 8192}, 256);
  CHECK(resource.Inspect([](const auto& pages) { return pages.NumPages(); }) == 31);
  CHECK(resource.allocate(0) == &memory[256]);
  CHECK(resource.allocate(257, 1024) == &memory[1024]);
  CHECK(resource.allocate(4096, 4096) == &memory[4096]);
  CHECK(resource.PageOf(&memory[4096]) == 15);
  CHECK_THROWS_AS(static_cast<void>(resource.allocate(1, 4096)), std::bad_alloc);
  CHECK_THROWS_AS(static_cast<void>(resource.allocate(4096)), std::bad_alloc);
  CHECK(resource.TryAllocate(4096, 1) == nullptr);
  resource.deallocate(&memory[4096], 4096, 4096);
  CHECK(resource.allocate(4096) == &memory[1536]);
  CHECK(resource.is_equal(resource));

  std::array<std::uint8_t, 8> too_little{};
  CHECK_THROWS_AS(PageResource(memory, 100), std::invalid_argument);
  CHECK_THROWS_AS(PageResource({memory.data(), 10}, 64), std::invalid_argument);
  CHECK_THROWS_AS(PageResource(memory, 64, {too_little}), std::invalid_argument);
}

TEST_CASE("threads share a page resource") {
  PageResource resource(memory, 64);
  std::atomic<int> overwritten = 0;
  std::vector<std::thread> threads;
  for (char mark = 1; mark <= 4; ++mark) {
    threads.emplace_back([&, mark] {
      Dice dice(mark);
      std::pmr::vector<std::pmr::vector<char>> blocks(4, &resource);
      for (int step = 0; step < 2000; ++step) {
        auto& block = blocks[dice.Below(4)];
        overwritten += std::ranges::any_of(block, [&](char c) { return c != mark; });
        block = std::pmr::vector<char>(dice.Size(9), mark, &resource);
      }
    });
  }
  for (auto& thread : threads) thread.join();
  CHECK(overwritten == 0);
  CHECK(resource.Inspect([](const auto& pages) { return pages.UsedPages(); }) == 0);
}

}  // namespace
}  // namespace tsbm::test
