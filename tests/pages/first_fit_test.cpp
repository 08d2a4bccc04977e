// Seeded operations on the allocator and on the naive model, which must agree throughout.
#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "pages/model.h"
#include "tsbm/pages/mip_field_allocator.h"
#include "tsbm/pages/plain/allocator.h"

namespace tsbm::test {
namespace {

using UnderTest = MipFieldAllocator<BufferStorage>;
using Numbers = std::vector<std::uint64_t>;

/// An allocator in a buffer of exactly the size it asks for, so that ASan sees any overrun.
struct Heap {
  Heap(std::uint64_t pages, const Numbers& declared)
      : bytes(UnderTest::StorageBytes(pages, declared.size()), 0xa5),
        allocator(pages, declared, BufferStorage{bytes}) {}

  std::vector<std::uint8_t> bytes;
  UnderTest allocator;
};

/// Fills and drains a heap by turns, with every kind of operation. Gives back each result.
class Workload {
 public:
  static constexpr std::uint64_t kRefused = ~std::uint64_t{0};

  Workload(std::uint64_t seed, std::uint64_t pages, std::uint64_t size_bits)
      : dice_(seed), pages_(pages), size_bits_(size_bits) {}

  template <typename AnyAllocator>
  std::uint64_t Step(AnyAllocator& allocator) {
    static constexpr std::array<std::uint64_t, 8> kAlignments{2, 3, 4, 12, 16, 64, 100, 512};
    if (dice_.Below(500) == 0) filling_ = !filling_;
    const std::uint64_t count = dice_.Size(size_bits_);
    const std::uint64_t page = dice_.Below(pages_ + 1);
    const std::uint64_t kind = dice_.Below(100);
    if (kind < 2) return allocator.SizeOf(page);
    if (kind < 8) return Keep(allocator.Reserve(page, count) ? std::optional(page) : std::nullopt);
    if (kind < 20) return Keep(allocator.Allocate(count, kAlignments[dice_.Below(8)]));
    if (kind < (filling_ ? 70 : 35) || live_.empty()) return Keep(allocator.Allocate(count));

    const std::uint64_t pick = dice_.Below(4) == 0 ? live_.size() - 1 : dice_.Below(live_.size());
    const std::uint64_t first = live_[pick];
    if (kind % 8 == 0) return allocator.Resize(first, count) ? first : kRefused;
    live_[pick] = live_.back();
    live_.pop_back();
    return allocator.Free(first) && !allocator.Free(first) ? first : kRefused;
  }

 private:
  std::uint64_t Keep(std::optional<std::uint64_t> first) {
    if (first) live_.push_back(*first);
    return first.value_or(kRefused);
  }

  Dice dice_;
  std::uint64_t pages_;
  std::uint64_t size_bits_;
  bool filling_ = true;
  Numbers live_;
};

template <typename Storage>
void RequireSameState(const MipFieldAllocator<Storage>& allocator, const NaiveAllocator& naive,
                      std::uint64_t least_span = 1) {
  REQUIRE(allocator.FreePages() == naive.FreePages());
  REQUIRE(allocator.LargestFreeRun() == naive.LargestFreeRun());
  std::map<std::uint64_t, std::uint64_t> sizes;
  allocator.ForEachAllocation([&](auto first, auto count) { sizes[first] = count; });
  REQUIRE((sizes == naive.Sizes()));
  sizes.clear();
  allocator.ForEachFreeRun([&](auto first, auto count) { sizes[first] = count; });
  REQUIRE((sizes == naive.FreeRuns()));

  const std::uint64_t pages = allocator.NumPages();
  std::uint64_t span = 1;
  for (std::uint64_t mip = allocator.NumLevels(); mip-- > 0; span *= 2) {
    for (std::uint64_t begin = 0; begin < pages && span >= least_span; begin += span) {
      const std::uint64_t end = std::min(begin + span, pages);
      if (allocator.Any(mip, begin / span) != naive.Any(begin, end) ||
          allocator.All(mip, begin / span) != naive.All(begin, end)) {
        FAIL("wrong bits at mip ", mip, ", slot ", begin / span);
      }
    }
  }
}

void Compare(std::uint64_t pages, const Numbers& declared, std::uint64_t size_bits, int steps,
             int steps_between_states) {
  INFO(pages, " pages, ", declared.size(), " declared, sizes up to 2^", size_bits);
  Heap heap(pages, declared);
  NaiveAllocator naive(pages);
  Workload ours(pages + size_bits, pages, size_bits);
  Workload theirs = ours;
  for (int step = 1; step <= steps; ++step) {
    if (ours.Step(heap.allocator) != theirs.Step(naive)) FAIL("other result at step ", step);
    if (!heap.allocator.Validate()) FAIL("invalid after step ", step);
    if (step % steps_between_states == 0) RequireSameState(heap.allocator, naive);
  }
}

TEST_CASE("the plain allocator matches naive first fit, and has the default's bits") {
  for (const std::uint64_t pages : {1, 2, 3, 7, 64, 65, 300, 1027}) {
    using Plain = PlainAllocator<BufferStorage>;
    std::vector<std::uint8_t> bytes(Plain::StorageBytes(pages), 0xa5);
    Plain plain(pages, BufferStorage{bytes});
    Heap heap(pages, {});
    NaiveAllocator naive(pages);
    MipField<HeapStorage, 2> field(pages);
    const Workload workload(pages, pages, pages > 100 ? 7 : 2);
    std::array workloads{workload, workload, workload};
    for (int step = 0; step < 600; ++step) {
      const std::uint64_t result = workloads[0].Step(plain);
      REQUIRE(result == workloads[1].Step(naive));
      REQUIRE(result == workloads[2].Step(heap.allocator));
      REQUIRE(plain.Validate());
      REQUIRE(plain.FreePages() == naive.FreePages());
      REQUIRE(plain.LargestFreeRun() == naive.LargestFreeRun());
      REQUIRE(heap.allocator.Snapshot(field));
      REQUIRE(std::equal(field.Elements(), field.Elements() + field.NumElements(),
                         plain.Field().Elements()));
    }
    plain.Reset();
    CHECK((plain.Validate() && plain.Allocate(pages) == 0U));
    bytes[Plain::StorageBytes(pages) - 1] ^= 1;
    CHECK_FALSE(plain.Validate());
  }
}

TEST_CASE("small heaps match naive first fit, with every ANY and ALL bit after every step") {
  for (const std::uint64_t pages : {1, 2, 3, 31, 62, 63, 64, 65, 127, 128, 129, 255, 256, 257}) {
    for (const std::uint64_t size_bits : {2, 8}) {
      Compare(pages, {}, size_bits, 400, 1);
      Compare(pages, {3, 4}, size_bits, 400, 1);
    }
  }
}

TEST_CASE("heaps on either side of each tier match naive first fit") {
  for (const std::uint64_t pages : {1919, 1984, 2047, 2048, 2049, 5000, 65407, 65408, 65537}) {
    for (const std::uint64_t size_bits : {0, 3, 9, 14}) {
      const int steps = pages < 10000 ? 3000 : 1000;
      const int steps_between_states = pages < 10000 ? 250 : 1000;
      Compare(pages, {}, size_bits, steps, steps_between_states);
      Compare(pages, {16, 3, 4, 512}, size_bits, steps, steps_between_states);
    }
  }
}

TEST_CASE("a heap of four tiers matches naive first fit") {
  Compare((1 << 21) + 77, {64}, 19, 300, 300);
}

TEST_CASE("golden: seeded operations give the same pages everywhere") {
  const auto hash = [](std::uint64_t pages, const Numbers& declared, std::uint64_t size_bits) {
    Heap heap(pages, declared);
    Workload workload(7, pages, size_bits);
    std::uint64_t fnv = 0xcbf29ce484222325;
    for (int step = 0; step < 20000; ++step) {
      fnv = (fnv ^ workload.Step(heap.allocator)) * 0x100000001b3;
      fnv = (fnv ^ heap.allocator.LargestFreeRun()) * 0x100000001b3;
    }
    return fnv;
  };
  CHECK(hash(1000, {}, 4) == 0xf89757c9edbe698b);
  CHECK(hash(100003, {}, 10) == 0x4700e206afc816fc);
  CHECK(hash(100003, {4, 16, 100}, 10) == 0x4700e206afc816fc);
  CHECK(hash(1 << 24, {512}, 20) == 0x7aedc69c6aae657a);
}

TEST_CASE("runs freed in the order they were taken, or its reverse, match naive first fit") {
  for (const Numbers& declared : {Numbers{}, Numbers{4}}) {
    Heap heap(20000, declared);
    NaiveAllocator naive(20000);
    Dice dice(3);
    std::array<Numbers, 3> frames;
    for (std::size_t frame = 0; frame < 60; ++frame) {
      Numbers& live = frames[frame % 3];
      if (dice.Below(2) == 0) std::reverse(live.begin(), live.end());
      for (const std::uint64_t first : live)
        REQUIRE((heap.allocator.Free(first) && naive.Free(first) && heap.allocator.Validate()));
      live.clear();
      for (std::uint64_t runs = dice.Below(300); runs > 0; --runs) {
        const std::uint64_t count = dice.Size(frame % 10);
        const auto first = heap.allocator.Allocate(count);
        REQUIRE(first == naive.Allocate(count));
        REQUIRE(heap.allocator.Validate());
        if (first) live.push_back(*first);
      }
      if (frame % 10 == 9) RequireSameState(heap.allocator, naive);
    }
  }
}

/// Runs to `most` pages in an allocator that starts with few, and mixes every other call into the
/// workload. Whatever is placed by another search stays a while, and moves only if told to.
template <typename Storage>
void CompareWhileChanging(MipFieldAllocator<Storage> heap, std::uint64_t most,
                          std::uint64_t size_bits, int steps) {
  INFO(most, " pages, sizes up to 2^", size_bits);
  NaiveAllocator naive(heap.NumPages());
  Workload ours(most, most, size_bits);
  Workload theirs = ours;
  Dice dice(size_bits);
  std::map<std::uint64_t, std::uint64_t> alignments;  // Of what may move, by first page.
  for (int step = 1; step <= steps; ++step) {
    INFO("step ", step);
    const std::uint64_t kind = dice.Below(100);
    const std::uint64_t count = dice.Size(size_bits);
    const std::uint64_t alignment = dice.Below(2) == 0 ? 1 : dice.Size(7);
    if (kind < 25) {
      const bool top = kind < 17;
      const auto first =
          top ? heap.AllocateTop(count, alignment) : heap.AllocatePadded(count, alignment);
      REQUIRE(first ==
              (top ? naive.AllocateTop(count, alignment) : naive.AllocatePadded(count, alignment)));
      if (first) alignments[*first] = alignment;
    } else if (kind < 42 && !alignments.empty()) {
      const auto gone = std::next(alignments.begin(), dice.Below(alignments.size()));
      REQUIRE((heap.Free(gone->first) && naive.Free(gone->first)));
      alignments.erase(gone);
    } else if (kind < 48) {
      const std::uint64_t close = heap.NumPages() + dice.Size(size_bits + 2) - count;
      const std::uint64_t pages = close <= most ? close : 1 + dice.Below(most);
      REQUIRE(heap.SetNumPages(pages) == naive.SetNumPages(pages));
    } else if (kind < 54) {
      const NaiveAllocator before = naive;
      std::uint64_t seen = 0;
      const std::uint64_t spent = heap.Defragment(
          2 * count, [&](auto first) { return alignments.contains(first) ? alignments[first] : 0; },
          [&](std::uint64_t from, std::uint64_t to, std::uint64_t pages) {
            REQUIRE((!before.Any(to, to + pages) && before.SizeOf(from) == pages));
            REQUIRE(
                (to % alignments.at(from) == 0 && naive.Reserve(to, pages) && naive.Free(from)));
            alignments[to] = alignments.extract(from).mapped();
            seen += pages;
          });
      REQUIRE((spent == seen && spent <= 2 * count));
    } else if (kind < 56) {
      std::vector<std::uint8_t> saved(heap.Save());
      heap.Save(saved);
      MipFieldAllocator<Storage> other = std::move(heap);
      other.Reset();
      REQUIRE((other.Validate() && other.LargestFreeRun() == naive.NumPages()));
      REQUIRE(other.Restore(saved) == RestoreResult::kRestored);
      heap = std::move(other);
    } else {
      REQUIRE(ours.Step(heap) == theirs.Step(naive));
    }
    REQUIRE(heap.Validate());
    if (step % 200 == 0) RequireSameState(heap, naive, most > 200000 ? 256 : 1);
  }
}

TEST_CASE("top, padded, growing, moving, restoring and defragmenting match naive first fit") {
  for (const Numbers& declared : {Numbers{}, Numbers{4, 3}}) {
    for (const auto& [most, bits] :
         {std::pair{70, 1}, {700, 4}, {9000, 0}, {9000, 9}, {150000, 14}, {500000, 16}}) {
      const int steps = most < 10000 ? 2000 : 600;
      std::vector<std::uint8_t> bytes(UnderTest::StorageBytes(most, declared.size()), 0xa5);
      CompareWhileChanging(UnderTest(5, declared, BufferStorage{bytes}), most, bits, steps);
      CompareWhileChanging(MipFieldAllocator<HeapStorage>(0, declared), most, bits + 1, steps);
    }
  }
}

TEST_CASE("long runs, which start in a list, match naive first fit until they outgrow it") {
  constexpr std::uint64_t kPages = 300'000;
  Heap heap(kPages, {});
  NaiveAllocator naive(kPages);
  Dice dice(1);
  // Blocks of the list split and empty, then run out; after each Reset the list is back.
  for (const std::uint64_t most : {150, 580, 40}) {
    Numbers live;
    for (int step = 0; step < 1500; ++step) {
      const std::uint64_t count = 512 + dice.Below(most == 580 ? 1 : 2000);
      const std::uint64_t alignment = most == 580 ? 1 : dice.Size(3) * dice.Size(8);
      if (live.size() < (step / 700 == 1 ? 5 : most)) {
        const std::uint64_t search = most == 580 ? 2 : dice.Below(6);
        const auto place = [&](auto& allocator) {
          return search == 0   ? allocator.AllocateTop(count, alignment)
                 : search == 1 ? allocator.AllocatePadded(count, alignment)
                               : allocator.Allocate(count, alignment);
        };
        const auto first = place(heap.allocator);
        REQUIRE(first == place(naive));
        if (first) live.push_back(*first);
      } else {
        std::swap(live[dice.Below(live.size())], live.back());
        REQUIRE((!heap.allocator.Free(live.back() + 1) && heap.allocator.Free(live.back())));
        naive.Free(live.back());
        live.pop_back();
      }
      if (step % 50 == 0) REQUIRE(heap.allocator.Validate());
      if (step == 600) RequireSameState(heap.allocator, naive, /*least_span=*/256);
    }
    heap.allocator.Reset();
    naive = NaiveAllocator(kPages);
  }
}

TEST_CASE("an alignment that proves slow gets an index where there is room, and keeps its places") {
  constexpr std::uint64_t kPages = 16 * 600;
  const auto indexes_gained = [&](auto heap, bool top) {
    NaiveAllocator naive(kPages);
    // Each hole has 15 pages, but none is aligned to 16 until a free joins two.
    for (std::uint64_t page = 0; page < kPages; page += 16) {
      REQUIRE((heap.Reserve(page, 1) && naive.Reserve(page, 1)));
    }
    const std::uint64_t before = heap.MetadataBytes();
    Dice dice(1);
    for (int step = 0; step < 100; ++step) {
      const std::uint64_t page = 16 * dice.Below(600);
      if (step % 2 == 0) REQUIRE(heap.Free(page) == naive.Free(page));
      const std::uint64_t count = dice.Size(4);
      const auto first = top ? heap.AllocateTop(count, 16) : heap.Allocate(count, 16);
      REQUIRE(first == (top ? naive.AllocateTop(count, 16) : naive.Allocate(count, 16)));
    }
    auto moved = std::move(heap);
    REQUIRE((moved.Validate() && moved.Allocate(3, 2) == naive.Allocate(3, 2)));
    return (moved.MetadataBytes() - before) /
           (UnderTest::StorageBytes(kPages, 1) - UnderTest::StorageBytes(kPages));
  };
  CHECK(indexes_gained(MipFieldAllocator<HeapStorage>(kPages), false) == 1);
  for (const std::size_t room : {0, 1, 3}) {
    std::vector<std::uint8_t> bytes(UnderTest::StorageBytes(kPages, room), 0xa5);
    CHECK(indexes_gained(UnderTest(kPages, BufferStorage{bytes}), room == 3) == (room != 0));
  }
}

TEST_CASE("more alignments than can be declared each get an index, and keep their places") {
  constexpr std::uint64_t kPages = 12000;
  MipFieldAllocator<HeapStorage> heap(kPages);
  NaiveAllocator naive(kPages);
  const std::uint64_t before = heap.MetadataBytes();
  const std::uint64_t each = UnderTest::StorageBytes(kPages, 1) - UnderTest::StorageBytes(kPages);
  constexpr std::uint64_t kPrimes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43};
  // The only holes below the last 2000 pages are single ones, at no multiple of these.
  for (std::uint64_t page = 0; page < kPages - 2000; ++page) {
    if (std::ranges::any_of(kPrimes, [=](auto prime) { return page % prime == 0; }))
      REQUIRE((heap.Reserve(page, 1) && naive.Reserve(page, 1)));
  }
  for (const std::uint64_t prime : kPrimes) {
    for (int i = 0; i < 40; ++i) REQUIRE(heap.Allocate(1, prime) == naive.Allocate(1, prime));
  }
  CHECK(heap.Validate());
  CHECK(heap.MetadataBytes() == before + 12 * each);
}

TEST_CASE_TEMPLATE("lanes of each kind agree with an array", Lanes, detail::Lanes<std::uint8_t>,
                   detail::Lanes<std::uint32_t>, detail::PortableLanes<std::uint8_t>,
                   detail::PortableLanes<std::uint32_t>) {
  using T = decltype(Lanes::Replace(nullptr, 0, 0));
  Dice dice(1);
  std::array<std::uint8_t, 32> node{};
  std::array<T, Lanes::kCount> array{};
  for (int step = 0; step < 5000; ++step) {
    const std::uint64_t lane = dice.Below(array.size());
    array[lane] = static_cast<T>(dice.Size(8 * sizeof(T)) - 1);
    REQUIRE(Lanes::Replace(node.data(), lane, array[lane]) == std::ranges::max(array));
    const auto least = static_cast<T>(dice.Size(8 * sizeof(T)));
    std::uint32_t expected = 0;
    for (std::size_t i = 0; i < array.size(); ++i)
      expected |= std::uint32_t{array[i] >= least} << i;
    REQUIRE(Lanes::AtLeast(node.data(), least) == expected);
  }
}

}  // namespace
}  // namespace tsbm::test
