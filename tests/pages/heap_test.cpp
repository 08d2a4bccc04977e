// ByteHeap on each allocator, against a sorted map of byte ranges.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "pages/model.h"
#include "tsbm/pages/heap.h"

namespace tsbm::test {
namespace {

constexpr std::uint64_t kEveryByte = ~std::uint64_t{0};

using OnFirstFit = ByteHeap<MipFieldAllocator>;
using OnPlain = ByteHeap<PlainAllocator>;
using OnGap = ByteHeap<GapAllocator>;
using OnLockFree = ByteHeap<LockFreeAllocator>;

/// What a heap should hold. It looks at every page, and cannot overflow in a heap of any size.
struct ByteModel {
  struct Entry {
    HeapAllocation handle;  // As Allocate gave it, whatever has moved since.
    std::uint64_t alignment;
    std::uint64_t value;
  };

  std::uint64_t PagesFor(std::uint64_t size) const {
    return std::max<std::uint64_t>(size / page + (size % page != 0), 1);
  }
  /// For each page, how many an allocation that starts there could have.
  std::vector<std::uint64_t> Rooms() const {
    std::vector<std::uint64_t> rooms(pages, 1);
    for (const auto& [offset, entry] : live) {
      std::fill_n(&rooms[offset / page], PagesFor(entry.handle.size), 0);
    }
    for (std::uint64_t at = pages - 1; at-- > 0;) {
      if (rooms[at] != 0 && (at + 1) % most_run != 0) rooms[at] += rooms[at + 1];
    }
    return rooms;
  }
  bool Suits(const std::vector<std::uint64_t>& rooms, std::uint64_t offset, std::uint64_t size,
             std::uint64_t alignment) const {
    return offset % page == 0 && offset / page < pages && rooms[offset / page] >= PagesFor(size) &&
           (alignment == 0 || offset % alignment == 0);
  }
  HeapStats Stats() const {
    HeapStats stats{.capacity = pages * page, .free = pages * page, .allocations = live.size()};
    for (const auto& [offset, entry] : live) {
      stats.used += entry.handle.size;
      stats.rounding += PagesFor(entry.handle.size) * page - entry.handle.size;
      stats.free -= PagesFor(entry.handle.size) * page;
    }
    stats.largest_free = std::ranges::max(Rooms()) * page;
    return stats;
  }

  std::uint64_t page;
  std::uint64_t pages;
  std::uint64_t most_run;                 // No allocation crosses a multiple of it.
  std::map<std::uint64_t, Entry> live{};  // By offset.
};

template <typename Heap>
class HeapGame {
 public:
  HeapGame(std::uint64_t page, std::uint64_t pages, std::uint64_t seed)
      : dice_(seed),
        heap_(pages * page + page / 2, page),
        model_{page, pages, std::is_same_v<Heap, OnLockFree> ? 32 : kEveryByte} {}

  /// Returns the moves that were made.
  int Play() {
    for (int step = 0; step < 700; ++step) {
      const std::uint64_t action = dice_.Below(100);
      if (action < (step / 100 % 2 == 0 ? 70U : 40U) || model_.live.empty()) {
        Allocate();
      } else if (action < 90) {
        Free();
      } else if (action < 93) {
        SetCapacity();
      } else {
        Defragment();
      }
      const HeapAllocation stale = stale_[dice_.Below(stale_.size())];
      REQUIRE((!heap_.Free(stale) && !heap_.Find(stale) && heap_.ValueOf(stale) == nullptr));
      if (step % 8 == 0) Compare();
    }
    heap_.Reset();
    for (const auto& [offset, entry] : std::exchange(model_.live, {})) {
      REQUIRE_FALSE(heap_.Free(entry.handle));
    }
    Compare();
    return moves_;
  }

 private:
  std::uint64_t Bytes() {
    const std::array<std::uint64_t, 4> odd{0, 1, kEveryByte - dice_.Below(300), dice_.Next()};
    if (dice_.Below(8) == 0) return odd[dice_.Below(4)];
    return dice_.Size(5) * model_.page - dice_.Below(2) * dice_.Below(model_.page);
  }

  void Allocate() {
    const std::uint64_t size = Bytes();
    const std::array<std::uint64_t, 8> alignments{
        0, 1, 12, 256, model_.page << dice_.Below(7), 3 * model_.page, model_.page, Bytes()};
    const std::uint64_t alignment = alignments[dice_.Below(8)];
    const std::uint64_t value = dice_.Next();
    const std::vector<std::uint64_t> rooms = model_.Rooms();
    const HeapAllocation got = heap_.Allocate(size, alignment, value);
    bool fits = false;
    for (std::uint64_t at = 0; at < model_.pages && !fits; ++at) {
      fits = model_.Suits(rooms, at * model_.page, size, alignment);
    }
    REQUIRE(bool(got) == fits);
    if (!got) return;
    REQUIRE((got.size == size && model_.Suits(rooms, got.offset, size, alignment)));
    model_.live[got.offset] = {got, alignment, value};
  }

  void Free() {
    const auto gone = std::next(model_.live.begin(), dice_.Below(model_.live.size()));
    stale_.push_back(gone->second.handle);
    model_.live.erase(gone);
    REQUIRE((heap_.Free(stale_.back()) && !heap_.Free(stale_.back())));
  }

  void SetCapacity() {
    const std::uint64_t pages = dice_.Below(256);
    const auto& [offset, last] = *model_.live.rbegin();
    const bool cuts = pages < offset / model_.page + model_.PagesFor(last.handle.size);
    REQUIRE(heap_.SetCapacity(pages * model_.page + dice_.Below(model_.page)) == !cuts);
    if (!cuts) model_.pages = pages;
  }

  void Defragment() {
    const std::uint64_t budget = dice_.Below(4) == 0 ? kEveryByte : dice_.Size(6) * model_.page;
    const auto may_move = [](std::uint64_t value) { return value % 16 != 0; };
    const ByteModel before = model_;
    const std::vector<std::uint64_t> rooms = before.Rooms();
    std::uint64_t seen = 0;
    const auto follow = [&](std::uint64_t value, std::uint64_t from, HeapAllocation to) {
      const std::uint64_t largest = model_.Stats().largest_free;
      const ByteModel::Entry entry = before.live.at(from);
      REQUIRE((may_move(value) && value == entry.value && to.size == entry.handle.size));
      REQUIRE(model_.Suits(rooms, to.offset, to.size, entry.alignment));
      REQUIRE(model_.Suits(model_.Rooms(), to.offset, to.size, entry.alignment));
      REQUIRE((model_.live.erase(from) == 1 && to.id == entry.handle.id));
      model_.live[to.offset] = entry;
      const HeapStats after = model_.Stats();
      REQUIRE(after.largest_free + after.free / 16 >= largest);
      seen += model_.PagesFor(to.size) * model_.page;
      ++moves_;
    };
    const std::uint64_t spent = heap_.Defragment(budget, follow, may_move);
    REQUIRE((spent == seen && spent <= budget));
  }

  void Compare() {
    const auto fields = [](const HeapStats& s) {
      return std::array{s.capacity, s.used, s.rounding, s.free, s.largest_free, s.allocations};
    };
    REQUIRE((fields(heap_.Stats()) == fields(model_.Stats()) && heap_.Pages().Validate()));
    auto next = model_.live.begin();
    heap_.ForEachAllocation([&](HeapAllocation each, std::uint64_t value) {
      REQUIRE(next != model_.live.end());
      const auto& [offset, entry] = *next++;
      REQUIRE((each.offset == offset && each.size == entry.handle.size && value == entry.value));
      REQUIRE((heap_.Find(entry.handle).offset == offset && *heap_.ValueOf(each) == value));
    });
    REQUIRE(next == model_.live.end());
  }

  Dice dice_;
  Heap heap_;
  ByteModel model_;
  std::vector<HeapAllocation> stale_{{}, {.id = kEveryByte}, {.id = 1}};
  int moves_ = 0;
};

TEST_CASE_TEMPLATE("a heap of bytes grants just what fits, and follows its moves", Heap, OnFirstFit,
                   OnPlain, OnGap, OnLockFree) {
  int moves = 0;
  // The last heap reaches nearly to 2^64.
  for (const int shift : {0, 4, 8, 16, 56}) {
    for (const std::uint64_t pages : {1, 70, 255}) {
      INFO(pages, " pages of 2^", shift);
      moves += HeapGame<Heap>(std::uint64_t{1} << shift, pages, pages + shift).Play();
    }
  }
  CHECK(moves > 300);
}

/// Gives blocks that are misaligned, until `left` of them have been given.
struct ScarceStorage {
  std::uint8_t* Acquire(std::size_t size) const {
    return *left == 0 ? nullptr : (--*left, HeapStorage::Acquire(size + 1) + 1);
  }
  static void Release(std::uint8_t* bytes, std::size_t size) {
    HeapStorage::Release(bytes - 1, size);
  }

  int* left;
};

TEST_CASE_TEMPLATE("a heap of bytes that runs out of storage loses nothing", Heap,
                   ByteHeap<MipFieldAllocator, std::uint64_t, ScarceStorage>,
                   ByteHeap<GapAllocator, std::uint64_t, ScarceStorage>) {
  for (int blocks = 0; blocks < 12; ++blocks) {
    int left = blocks;
    Heap heap(1000, 1, {&left});
    std::uint64_t count = 0;
    while (heap.Allocate(1, 1, count)) ++count;
    CHECK((heap.Pages().UsedPages() == count && (count == 1000 || left == 0)));
    left = 99;
    while (heap.Allocate(1, 1, count)) ++count;
    CHECK(count == (blocks == 0 ? 0 : 1000));
    heap.ForEachAllocation([](HeapAllocation each, auto value) { REQUIRE(each.offset == value); });
  }
}

TEST_CASE_TEMPLATE("a heap of bytes that cannot be, or was moved from, refuses everything", Heap,
                   OnFirstFit, OnPlain, OnGap, OnLockFree) {
  std::vector<Heap> heaps;
  const HeapAllocation kept = heaps.emplace_back(4096).Allocate(300, 1, 7);
  heaps.emplace_back(255);
  heaps.emplace_back(4096, 0);
  heaps.emplace_back(4096, 12);
  heaps.emplace_back(kEveryByte, 1);
  Heap taken = std::move(heaps[0]);
  CHECK((*taken.ValueOf(kept) == 7 && !taken.SetCapacity(kEveryByte) && taken.Free(kept)));
  for (Heap& heap : heaps) {
    CHECK((!heap && !heap.Allocate(1) && !heap.Free(kept) && !heap.SetCapacity(4096)));
    CHECK((heap.Stats().used == 0 && heap.Defragment(kEveryByte, [](auto...) {}) == 0));
  }
}

TEST_CASE("threads share a heap of bytes on the lock-free allocator") {
  OnLockFree heap(40, 1);
  std::array<std::uint64_t, 40> owners{};
  std::atomic<int> wrong = 0;
  std::vector<std::thread> threads;
  for (std::uint64_t mark = 1; mark <= 4; ++mark) {
    threads.emplace_back([&, mark] {
      Dice dice(mark);
      std::array<HeapAllocation, 8> held{};
      for (int step = 0; step < 5000; ++step) {
        HeapAllocation& one = held[dice.Below(held.size())];
        if (one) wrong += owners[one.offset] != mark || *heap.ValueOf(one) != mark;
        wrong += heap.Free(one) != bool(one) || heap.Free(one);
        one = heap.Allocate(dice.Size(1), 1, mark);
        if (one) std::fill_n(&owners[one.offset], one.size, mark);
        const HeapStats stats = heap.Stats();
        wrong += stats.used > 40 || stats.rounding > 40 || (one && stats.allocations == 0);
      }
      for (const HeapAllocation& one : held) heap.Free(one);
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK((wrong == 0 && heap.Stats().free == 40 && heap.Pages().Validate()));
}

}  // namespace
}  // namespace tsbm::test
