// LockFreeAllocator and its resource: alone against the model, and then under races.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <memory_resource>
#include <thread>
#include <utility>
#include <vector>

#include "pages/model.h"
#include "tsbm/pages/lock_free/allocator.h"
#include "tsbm/pages/lock_free/page_resource.h"

namespace tsbm::test {
namespace {

using Shared = LockFreeAllocator<HeapStorage>;

bool HasRoomInAWord(const NaiveAllocator& model, std::uint64_t pages, std::uint64_t count,
                    std::uint64_t alignment) {
  for (std::uint64_t first = 0; first + count <= pages; first += alignment) {
    if (first % 32 + count <= 32 && !model.Any(first, first + count)) return true;
  }
  return false;
}

void PlayWords(std::uint64_t pages, std::uint64_t size_bits) {
  CAPTURE(pages);
  Dice dice(pages);
  Shared heap(pages);
  NaiveAllocator model(pages);
  std::vector<std::uint64_t> live;
  for (int step = 0; step < 3000; ++step) {
    if (dice.Below(5) < 3 || live.empty()) {
      const std::uint64_t count = dice.Size(size_bits);
      const std::uint64_t alignment = dice.Below(3) == 0 ? dice.Size(7) : 1;
      if (const auto first = heap.Allocate(count, alignment)) {
        REQUIRE((*first % alignment == 0 && model.Reserve(*first, count)));
        live.push_back(*first);
      } else {
        REQUIRE_FALSE(HasRoomInAWord(model, pages, count, alignment));
      }
    } else {
      std::swap(live[dice.Below(live.size())], live.back());
      REQUIRE((heap.Free(live.back()) && model.Free(live.back()) && !heap.Free(live.back())));
      live.pop_back();
    }
    const std::uint64_t page = dice.Below(pages + 40);
    REQUIRE(heap.SizeOf(page) == model.SizeOf(page));
    if (model.SizeOf(page) == 0) REQUIRE_FALSE(heap.Free(page));
    REQUIRE(heap.Validate());
    if (step % 32 != 0) continue;
    std::map<std::uint64_t, std::uint64_t> sizes;
    heap.ForEachAllocation([&](std::uint64_t first, std::uint64_t size) { sizes[first] = size; });
    REQUIRE((sizes == model.Sizes() && heap.FreePages() == model.FreePages()));
  }
}

template <typename Work>
void OnThreads(int count, Work work) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int thread = 0; thread < count; ++thread) threads.emplace_back(work, thread);
  for (auto& thread : threads) thread.join();
}

TEST_CASE("the largest free run is the most that a request is granted") {
  Dice dice(5);
  LockFreeAllocator<HeapStorage> heap(150);
  for (int step = 0; step < 2000; ++step) {
    const std::uint64_t largest = heap.LargestFreeRun();
    REQUIRE_FALSE(heap.Allocate(largest + 1));
    if (largest != 0) REQUIRE(heap.Free(heap.Allocate(largest).value_or(150)));
    if (dice.Below(8) == 0) static_cast<void>(heap.Allocate(dice.Size(5)));
    heap.Free(dice.Below(150));
  }
}

TEST_CASE("lock-free: every grant was free, and every refusal is true") {
  PlayWords(1, 1);
  PlayWords(32, 5);
  PlayWords(33, 2);
  PlayWords(300, 0);
  PlayWords(1100, 4);
  PlayWords(2048, 6);
}

TEST_CASE("lock-free: a full heap finds each page that is freed, at every level") {
  constexpr std::uint64_t kPages = 33 * 1024 + 7;
  Shared heap(kPages);
  while (heap.Allocate(32) || heap.Allocate(7)) {
  }
  REQUIRE(heap.FreePages() == 0);
  Dice dice(1);
  for (int step = 0; step < 200; ++step) {
    const std::uint64_t first = step == 0 ? kPages - 7 : 32 * dice.Below(kPages / 32);
    const std::uint64_t count = heap.SizeOf(first);
    REQUIRE((!heap.Allocate(1) && heap.Free(first) && heap.Validate()));
    REQUIRE(heap.Allocate(count) == first);
  }
  heap.Reset();
  CHECK((heap.UsedPages() == 0 && heap.Validate()));
}

TEST_CASE("lock-free: bad calls, storage and moves") {
  using Buffered = LockFreeAllocator<BufferStorage>;
  constexpr std::uint64_t kAll = ~std::uint64_t{0};
  CHECK((!Shared(0) && !Shared((std::uint64_t{1} << 32) + 1)));
  CHECK_FALSE(LockFreeAllocator<InlineStorage<64>>(65));
  std::vector<std::uint8_t> bytes(Buffered::StorageBytes(100) + 1, 0xff);
  CHECK_FALSE(Buffered(100, {std::span(bytes).subspan(2)}));

  Buffered first(100, {std::span(bytes).subspan(1)});
  CHECK(first.Allocate(3, kAll) == 0U);
  Buffered heap = std::move(first);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  CHECK((!first && !first.Allocate(1) && !first.Free(0) && first.Validate()));
  CHECK((!heap.Allocate(0) && !heap.Allocate(33) && !heap.Allocate(kAll)));
  CHECK((!heap.Allocate(1, 0) && !heap.Allocate(1, kAll) && !heap.Free(1) && !heap.Free(kAll)));
  CHECK((heap.UsedPages() == 3 && heap.Validate()));
  std::fill(bytes.end() - 48, bytes.end(), 0x0f);
  CHECK_FALSE(heap.Validate());

  Shared largest(std::uint64_t{1} << 32);
  const auto page = largest.Allocate(32);
  CHECK((page && largest.SizeOf(*page) == 32 && largest.Free(*page)));
}

// The owners are plain bytes, so ThreadSanitizer also checks that a page is handed over in order.
TEST_CASE("lock-free: threads never own a page twice") {
  for (const std::uint64_t pages : {40, 1500}) {
    Shared heap(pages);
    std::vector<char> owners(pages);
    std::atomic<int> faults = 0;
    OnThreads(4, [&](int thread) {
      Dice dice(thread);
      const char me = static_cast<char>(thread + 1);
      const auto pass = [&](std::uint64_t first, std::uint64_t count, char from, char to) {
        for (char& owner : std::span(owners).subspan(first, count)) {
          if (std::exchange(owner, to) != from) ++faults;
        }
      };
      std::vector<std::pair<std::uint64_t, std::uint64_t>> held(pages / 10);
      for (std::size_t step = 0, steps = 20'000; step < steps + held.size(); ++step) {
        auto& [first, count] = held[step < steps ? dice.Below(held.size()) : step - steps];
        pass(first, count, me, 0);
        if (std::exchange(count, 0) != 0 && !heap.Free(first)) ++faults;
        const std::uint64_t wanted = step < steps ? dice.Size(5) : 0;
        if (const auto got = heap.Allocate(wanted, dice.Size(1))) {
          pass(first = *got, count = wanted, 0, me);
        }
      }
    });
    CHECK((faults == 0 && heap.UsedPages() == 0 && heap.Validate()));
  }
}

// Each thread asks for what only it can be given, since no other's alignment reaches its page. Its
// neighbours' searches meanwhile keep finding its word full, and marking it.
TEST_CASE("lock-free: threads never hide a freed page from each other") {
  constexpr std::uint64_t kPages = 2100;
  constexpr std::array<std::uint64_t, 3> kOwn{1051, 1052, 2099};
  Shared heap(kPages);
  while (heap.Allocate(1)) {
  }
  std::atomic<int> faults = 0;
  OnThreads(3, [&](int thread) {
    for (int step = 0; step < 30'000; ++step) {
      const std::uint64_t page = kOwn[thread];
      if (heap.Allocate(1, page) || !heap.Free(page) || heap.Allocate(1, page) != page) ++faults;
    }
  });
  CHECK((faults == 0 && heap.FreePages() == 0 && heap.Validate()));
}

// The same race, played out on one thread: a free comes just before or after each of a search's
// looks at a word, and then another search must be shown that word, then and afterwards.
TEST_CASE("lock-free: a free at any moment of a marking is not hidden") {
  constexpr std::uint64_t kWords = 40;
  constexpr std::uint64_t kFreed = 35;
  const detail::FullWords summary(kWords);
  for (int moment = 0; moment < 4 * static_cast<int>(kWords); ++moment) {
    std::vector<std::uint64_t> cells(summary.Cells());
    bool freed = false;
    const auto is_full = [&](std::uint64_t word) { return !freed || word != kFreed; };
    const auto take = [&](std::uint64_t word) { return is_full(word) ? detail::kNowhere : word; };
    int now = 0;
    const auto interrupt = [&] {
      if (now++ == moment) freed = true, summary.Unmark(cells.data(), kFreed);
      std::vector<std::uint64_t> copy = cells;
      if (freed) REQUIRE(summary.Search(copy.data(), 0, take, is_full) == kFreed);
    };
    summary.Search(
        cells.data(), 0, [](std::uint64_t) { return detail::kNowhere; },
        [&](std::uint64_t word) {
          interrupt();
          const bool full = is_full(word);
          interrupt();
          return full;
        });
    interrupt();
    REQUIRE((freed && summary.Validate(cells.data(), is_full)));
  }
}

TEST_CASE("lock-free: of threads that free one allocation, one succeeds") {
  Shared heap(4096);
  while (heap.Allocate(2)) {
  }
  std::atomic<int> freed = 0;
  std::atomic<int> awaited = 3;  // Under wine, std::barrier can leave a thread asleep.
  OnThreads(3, [&](int) {
    for (--awaited; awaited != 0;) std::this_thread::yield();
    for (std::uint64_t page = 0; page < 4096; ++page) freed += heap.Free(page);
  });
  CHECK((freed == 2048 && heap.UsedPages() == 0));
}

TEST_CASE("a lock-free resource aligns addresses, and sends the rest upstream") {
  struct alignas(16384) Block : std::array<std::byte, 1 << 15> {};
  const auto block = std::make_unique<Block>();
  Block& shared_memory = *block;
  const std::span unaligned = std::span<std::byte>(shared_memory).subspan(100);
  const auto used = [](const auto& pages) { return pages.UsedPages(); };
  LockFreePageResource resource(unaligned, 256);
  CHECK(resource.allocate(0) == &shared_memory[256]);
  CHECK(resource.allocate(257, 1024) == &shared_memory[1024]);
  CHECK(resource.allocate(1, 16384) == &shared_memory[16384]);
  CHECK(resource.PageOf(&shared_memory[16384]) == 63);
  CHECK(resource.TryAllocate(1, 16384) == nullptr);
  CHECK_THROWS_AS(static_cast<void>(resource.allocate(32 * 256 + 1)), std::bad_alloc);
  resource.deallocate(&shared_memory[1024], 257, 1024);
  CHECK(resource.Inspect(used) == 2);

  LockFreePageResource backed(unaligned, 256, {}, std::pmr::new_delete_resource());
  std::pmr::vector<int> numbers(100, 7, &backed);
  CHECK(backed.Inspect(used) == 2);
  numbers.resize(10'000);
  CHECK((numbers[99] == 7 && backed.Inspect(used) == 0));

  std::array<std::uint8_t, 8> too_little{};
  CHECK_THROWS_AS(LockFreePageResource(unaligned, 100), std::invalid_argument);
  CHECK_THROWS_AS(LockFreePageResource(unaligned, 64, {too_little}), std::invalid_argument);
}

TEST_CASE("threads share a lock-free resource") {
  std::vector<std::byte> shared_memory(1 << 15);
  LockFreePageResource resource(shared_memory, 32);
  std::atomic<int> overwritten = 0;
  OnThreads(4, [&](int thread) {
    Dice dice(thread);
    const char mark = static_cast<char>(thread);
    std::pmr::vector<std::pmr::vector<char>> blocks(4, &resource);
    for (int step = 0; step < 2000; ++step) {
      auto& block = blocks[dice.Below(4)];
      overwritten += std::ranges::any_of(block, [&](char c) { return c != mark; });
      block = std::pmr::vector<char>(dice.Size(9), mark, &resource);
    }
  });
  CHECK(overwritten == 0);
  CHECK(resource.Inspect([](const auto& pages) { return pages.UsedPages(); }) == 0);
}

}  // namespace
}  // namespace tsbm::test
