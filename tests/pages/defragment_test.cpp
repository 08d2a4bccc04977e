// Defragmenting, with each move repeated on the naive model.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "pages/model.h"
#include "tsbm/pages/any_allocator.h"

namespace tsbm::test {
namespace {

using Moving = MipFieldAllocator<HeapStorage>;
using Alignments = std::map<std::uint64_t, std::uint64_t>;  // By first page; 0 is a pin.
using Moves = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

constexpr std::uint64_t kAnyBudget = ~std::uint64_t{0};

/// Makes one call, checks each of its moves against the model, and adds them to `moves`.
bool CheckedCall(auto& heap, NaiveAllocator& naive, Alignments& alignments, std::uint64_t budget,
                 Moves& moves) {
  const NaiveAllocator before = naive;
  const std::uint64_t free = heap.FreePages();
  std::uint64_t seen = 0;
  const std::uint64_t spent = heap.Defragment(
      budget, [&](std::uint64_t first) { return alignments.at(first); },
      [&](std::uint64_t from, std::uint64_t to, std::uint64_t count) {
        const std::uint64_t largest = naive.LargestFreeRun();
        const std::uint64_t alignment = alignments.extract(from).mapped();
        REQUIRE((alignment != 0 && to % alignment == 0));
        REQUIRE((before.SizeOf(from) == count && !before.Any(to, to + count)));
        REQUIRE((naive.Reserve(to, count) && naive.Free(from)));
        const std::uint64_t may_lose = std::min(alignment - 1, free / 16);
        REQUIRE(naive.LargestFreeRun() + may_lose >= largest);
        alignments[to] = alignment;
        moves.emplace_back(from, to);
        seen += count;
      });
  REQUIRE((spent == seen && spent <= budget && heap.Validate()));
  REQUIRE(heap.LargestFreeRun() == naive.LargestFreeRun());
  REQUIRE(naive.LargestFreeRun() + free / 16 >= before.LargestFreeRun());
  return spent != 0;
}

/// Either allocator, with the allocations of a first-fit one.
template <typename Each>
Each CopyOf(const Moving& laid_out, const std::vector<std::uint64_t>& declared = {}) {
  std::vector<std::uint8_t> saved(laid_out.Save());
  laid_out.Save(saved);
  Each heap = HeapPlan{1, declared}.Make<Each>();
  REQUIRE(heap.Restore(saved) == RestoreResult::kRestored);
  return heap;
}

/// Defragments a random heap to the end, freeing something between calls now and then.
template <typename Each>
Moves DefragmentSeeded(std::uint64_t seed, const std::vector<std::uint64_t>& declared) {
  static constexpr std::array<std::uint64_t, 8> kAlignments{1, 4, 0, 1, 3, 16, 1, kAnyBudget};
  INFO("seed ", seed);
  Dice dice(seed);
  Moving heap(2 + dice.Size(10));
  NaiveAllocator naive(heap.NumPages());
  Alignments alignments;
  const std::uint64_t kinds = 1 + dice.Below(kAlignments.size());
  const std::uint64_t size_bits = dice.Below(7);
  const std::uint64_t least = dice.Size(3);
  for (std::uint64_t tries = 1 + dice.Below(heap.NumPages()); tries > 0; --tries) {
    const std::uint64_t alignment = kAlignments[dice.Below(kinds)];
    std::uint64_t first = dice.Below(heap.NumPages());
    if (alignment != 0) first -= first % alignment;
    const std::uint64_t count = least - 1 + dice.Size(size_bits);
    if (heap.Reserve(first, count) && naive.Reserve(first, count)) alignments[first] = alignment;
  }
  const std::uint64_t budget = seed % 3 == 0 ? kAnyBudget : dice.Size(7);
  const std::size_t most_moves = 8 * alignments.size();
  Moves moves;
  Each copy = CopyOf<Each>(heap, declared);
  while (CheckedCall(copy, naive, alignments, budget, moves)) {
    REQUIRE(moves.size() <= most_moves);
    if (dice.Below(10) != 0) continue;
    const std::uint64_t gone = alignments.extract(moves.back().second).key();
    copy.ForEachAllocation([&](std::uint64_t first, auto, auto... handle) {
      if (first == gone)
        copy.Free(typename Each::Handle{PageGrant{first, std::uint64_t(handle)...}.id});
    });
    REQUIRE(naive.Free(gone));
  }
  return moves;
}

TEST_CASE("no move spoils the largest free run, or depends on what was declared") {
  std::size_t count = 0;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    const Moves moves = DefragmentSeeded<FirstFitHeap>(seed, {});
    REQUIRE((moves == DefragmentSeeded<FirstFitHeap>(seed, {4, 3})));
    if (seed < 600) DefragmentSeeded<GapHeap>(seed, {});
    count += moves.size();
  }
  CHECK(count > 5000);
}

TEST_CASE_TEMPLATE("defragmenting asks about each allocation only a few times", Each, FirstFitHeap,
                   GapHeap) {
  for (const std::uint64_t growth : {0, 1}) {
    // Each allocation follows a hole of one page, and the end of the heap is free. If they grow,
    // each can move only once the one below it has.
    constexpr std::uint64_t kCount = 1000;
    Moving laid_out(kMaxPages / 1024);
    std::uint64_t end = 1 + growth;
    for (std::uint64_t i = 0; i < kCount; ++i) {
      REQUIRE(laid_out.Reserve(end, 2 + i * growth));
      end += 3 + i * growth;
    }
    REQUIRE(laid_out.SetNumPages(end + 2));
    Each heap = CopyOf<Each>(laid_out);
    std::uint64_t asked = 0;
    const auto ask = [&](auto) { return ++asked, 1U; };
    while (heap.Defragment(2000, ask, [](auto, auto, auto) {}) != 0) continue;
    CHECK(heap.LargestFreeRun() * 10 >= heap.FreePages() * 9);
    CHECK(asked < 10 * kCount);
  }
}

TEST_CASE_TEMPLATE("defragmenting an aged heap leaves nine tenths of the free pages in one run",
                   Each, FirstFitHeap, GapHeap) {
  for (const std::uint64_t percent : {50, 75, 90}) {
    for (const std::uint64_t budget : {std::uint64_t{256}, kAnyBudget}) {
      Each heap = HeapPlan{1 << 16}.Make<Each>();
      Dice dice(percent);
      std::vector<std::uint64_t> live;
      for (int step = 0; step < 30000; ++step) {
        const bool wanted = heap.UsedPages() * 100 < heap.NumPages() * percent;
        if (const PageGrant got = heap.Place(wanted ? dice.Size(8) : 0, 1, PageSearch::kAny)) {
          live.push_back(got.id);
        } else {
          std::swap(live[dice.Below(live.size())], live.back());
          heap.Free(typename Each::Handle{live.back()});
          live.pop_back();
        }
      }
      std::uint64_t moved = 0;
      const auto count = [&](auto, auto, std::uint64_t pages) { moved += pages; };
      while (heap.Defragment(budget, [](auto) { return 1U; }, count) != 0) continue;
      CHECK(heap.LargestFreeRun() * 10 >= heap.FreePages() * 9);
      CHECK(moved <= heap.UsedPages());
      CHECK(heap.Validate());
    }
  }
}

TEST_CASE_TEMPLATE("defragmenting ends in tiny heaps, where passes could undo each other", Each,
                   FirstFitHeap, GapHeap) {
  for (std::uint64_t seed = 0; seed < 10000; ++seed) {
    Dice dice(seed);
    Moving laid_out(20 + dice.Below(200));
    const std::uint64_t most_pages = 1 + dice.Below(20);
    Alignments alignments;
    for (std::uint64_t alignment = 1;
         const auto got = laid_out.Allocate(1 + dice.Below(most_pages), alignment);
         alignment = 1 + dice.Below(9)) {
      alignments[*got] = alignment;
    }
    std::erase_if(alignments,
                  [&](auto one) { return dice.Below(5) < 2 && laid_out.Free(one.first); });
    Each heap = CopyOf<Each>(laid_out);
    const auto ask = [&](std::uint64_t first) { return alignments.at(first); };
    const auto follow = [&](std::uint64_t from, std::uint64_t to, std::uint64_t) {
      alignments[to] = alignments.extract(from).mapped();
    };
    std::size_t calls = 0;
    while (heap.Defragment(most_pages, ask, follow) != 0) {
      REQUIRE_MESSAGE(++calls <= 10 * alignments.size(), "seed ", seed);
    }
  }
}

TEST_CASE_TEMPLATE("the free run passes aligned allocations, and pins once they are lifted", Each,
                   FirstFitHeap, GapHeap) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    Moving laid_out(1 << 16);
    Alignments alignments;
    for (std::uint64_t alignment = 1;
         const auto got = laid_out.Allocate(1 + dice.Below(256), alignment);
         alignment = 1U << dice.Below(5)) {
      alignments[*got] = alignment;
    }
    std::erase_if(alignments,
                  [&](auto one) { return dice.Below(5) < 2 && laid_out.Free(one.first); });
    Each heap = CopyOf<Each>(laid_out);
    const auto follow = [&](std::uint64_t from, std::uint64_t to, std::uint64_t) {
      alignments[to] = alignments.extract(from).mapped();
    };
    const auto pinned = [&](std::uint64_t first) {
      return first % 20 == 0 ? 0 : alignments.at(first);
    };
    const auto loose = [&](std::uint64_t first) { return alignments.at(first); };
    while ((seed % 2 == 0 ? heap.Defragment(4096, pinned, follow)
                          : heap.Defragment(128, loose, follow)) != 0)
      continue;
    while (heap.Defragment(4096, loose, follow) != 0) continue;
    CHECK(heap.SetNumPages(heap.UsedPages() + heap.FreePages() / 4));
  }
}

}  // namespace
}  // namespace tsbm::test
