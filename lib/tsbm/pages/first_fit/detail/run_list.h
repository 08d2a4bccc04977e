// The allocations in a sorted list, for as long as they are long and few.
//
// In a PageMap, long runs lie so far apart that every call misses the cache several times. Here a
// few thousand of them take a few tens of kilobytes.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <cstring>

#include "tsbm/pages/first_fit/detail/max_trees.h"
#include "tsbm/pages/mip_field.h"

namespace tsbm::detail {

/// An entry is an allocation and the hole before it, which may be empty. The last entry is one used
/// page past the end of the heap. Entries lie in blocks of up to 32, and a directory lists the
/// blocks in order, with the end and the longest hole of each. Whatever is not in use is zeros.
class RunList {
 public:
  /// An entry: its block's place in the directory, and its own in the block.
  struct Spot {
    std::uint64_t block = 0;
    std::uint64_t index = 0;
  };
  static constexpr std::uint64_t kMaxPages = UINT32_MAX - 1;

  /// How many blocks so many bytes have room for; 0 if too few to be of use.
  TSBM_ISA static constexpr std::uint64_t BlocksIn(std::uint64_t bytes) {
    return AlignDown((std::min)(bytes / (sizeof(Block) + 12), kMostBlocks), kWidth);
  }

  TSBM_ISA constexpr RunList() = default;

  /// The bytes are aligned to 4.
  TSBM_ISA void Attach(std::uint8_t* bytes, std::uint64_t blocks) {
    most_blocks_ = blocks;
    ends_ = reinterpret_cast<std::uint32_t*>(bytes);
    longest_ = ends_ + blocks;
    numbers_ = longest_ + blocks;
    blocks_ = reinterpret_cast<Block*>(numbers_ + blocks);
  }
  /// Over clear bytes, with every page free.
  TSBM_ISA void Start(std::uint64_t pages) {
    num_blocks_ = made_blocks_ = 1;
    SetLast({0, 0}, 0, pages);
  }
  /// Leaves the bytes clear, and the list out of use.
  TSBM_ISA void Stop() {
    for (std::uint32_t* column : {ends_, longest_, numbers_}) std::fill_n(column, made_blocks_, 0U);
    std::fill_n(blocks_, made_blocks_, Block{});
    num_blocks_ = made_blocks_ = allocations_ = 0;
  }

  TSBM_ISA constexpr bool InUse() const { return num_blocks_ != 0; }
  TSBM_ISA std::uint64_t Allocations() const { return allocations_; }
  TSBM_ISA bool IsFull() const { return num_blocks_ == most_blocks_; }
  TSBM_ISA std::uint64_t LongestHole() const {
    return *std::max_element(longest_, longest_ + num_blocks_);
  }

  /// The entry that has this page, in its allocation or in its hole.
  TSBM_INLINE Spot Locate(std::uint64_t page) const {
    std::uint64_t block = 0;
    for (std::uint64_t count = num_blocks_; count > 1; count -= count / 2) {
      block += count / 2 & Mask(ends_[block + count / 2 - 1] <= page);
    }
    return {block, Lowest(AtLeast(At(block).ends.data(), page + 1))};
  }
  TSBM_INLINE PageRun HoleAt(Spot spot) const {
    const Block& block = At(spot.block);
    const std::uint64_t begin = spot.index != 0   ? block.ends[spot.index - 1]
                                : spot.block != 0 ? ends_[spot.block - 1]
                                                  : 0;
    return {begin, begin + block.holes[spot.index]};
  }
  TSBM_INLINE PageRun RunAt(Spot spot) const {
    return {HoleAt(spot).end, At(spot.block).ends[spot.index]};
  }

  /// As PageMap's.
  TSBM_ISA std::uint64_t FreeFrom(std::uint64_t page) const {
    Spot spot = Locate(page);
    if (page < HoleAt(spot).end) return page;
    ++spot.index;
    std::uint64_t steps = 0;
    return FindFrom(spot, 1, 1, steps) ? HoleAt(spot).begin : ends_[num_blocks_ - 1];
  }

  /// Moves `spot` up to the first entry whose hole has room for `count` pages, if there is one.
  /// Adds to `steps` the holes that it passed over because they were misaligned.
  TSBM_INLINE bool FindFrom(Spot& spot, std::uint64_t count, std::uint64_t alignment,
                            std::uint64_t& steps) const {
    const Spot from = spot;
    for (std::uint64_t base = AlignDown(from.block, kWidth); base < num_blocks_; base += kWidth) {
      for (auto blocks = AtLeast(longest_ + base, count); blocks != 0; blocks &= blocks - 1) {
        spot.block = base + Lowest(blocks);
        if (spot.block < from.block) continue;
        std::uint64_t holes = AtLeast(At(spot.block).holes.data(), count);
        if (spot.block == from.block) holes &= BitsFrom(from.index);
        for (; holes != 0; holes &= holes - 1, ++steps) {
          spot.index = Lowest(holes);
          if (alignment == 1 || Room(HoleAt(spot), alignment) >= count) return true;
        }
      }
    }
    return false;
  }
  /// The last such hole, or an empty one at page 0.
  TSBM_ISA PageRun FindLast(std::uint64_t count, std::uint64_t alignment,
                            std::uint64_t& steps) const {
    for (std::uint64_t block = num_blocks_; block-- > 0;) {
      std::uint64_t holes = longest_[block] < count ? 0 : AtLeast(At(block).holes.data(), count);
      for (; holes != 0; holes ^= BitAt(Width(holes) - 1), ++steps) {
        const PageRun hole = HoleAt({block, Width(holes) - 1});
        if (Room(hole, alignment) >= count) return hole;
      }
    }
    return {};
  }

  /// Allocates a part of an entry's hole. The list must not be full.
  TSBM_INLINE void Insert(Spot spot, PageRun run) {
    if (At(spot.block).ends.back() != 0) [[unlikely]]
      spot = Split(spot);
    const PageRun hole = HoleAt(spot);
    assert(hole.begin <= run.begin && run.end <= hole.end);
    Block& block = At(spot.block);
    for (Row* row : {&block.ends, &block.holes}) {
      std::copy_backward(row->begin() + spot.index, row->end() - 1, row->end());
    }
    block.ends[spot.index] = Narrow(run.end);
    block.holes[spot.index] = Narrow(run.begin - hole.begin);
    block.holes[spot.index + 1] = Narrow(hole.end - run.end);
    if (hole.Length() == longest_[spot.block]) longest_[spot.block] = Most(block.holes);
    ++allocations_;
  }

  /// Frees an entry's allocation, which gives that and its hole to the next entry.
  TSBM_INLINE void Erase(Spot spot) {
    Block& block = At(spot.block);
    const std::uint64_t begin = HoleAt(spot).begin;
    const std::uint32_t end = block.ends[spot.index];
    const bool is_last = end == ends_[spot.block];
    const Spot next = is_last ? Spot{spot.block + 1, 0} : Spot{spot.block, spot.index + 1};
    const std::uint32_t merged = At(next.block).holes[next.index] += Narrow(end - begin);
    longest_[next.block] = (std::max)(longest_[next.block], merged);
    for (Row* row : {&block.ends, &block.holes}) {
      std::copy(row->begin() + spot.index + 1, row->end(), row->begin() + spot.index);
      row->back() = 0;
    }
    if (is_last) spot.index == 0 ? Drop(spot.block) : Summarize(spot.block);
    --allocations_;
  }

  /// Moves the end of the heap, over free pages.
  TSBM_ISA void SetPages(std::uint64_t pages) {
    const Spot last = Locate(ends_[num_blocks_ - 1] - 1);
    SetLast(last, HoleAt(last).begin, pages);
  }

  /// Calls `visit(hole, run)` for each entry, lowest first.
  template <typename Visit>
  TSBM_ISA void ForEachEntry(Visit visit) const {
    for (Spot spot{}; spot.block < num_blocks_; spot = {spot.block + 1, 0}) {
      for (; spot.index < kWidth && At(spot.block).ends[spot.index] != 0; ++spot.index) {
        visit(HoleAt(spot), RunAt(spot));
      }
    }
  }

  TSBM_ISA bool Validate(std::uint64_t pages, std::uint64_t free) const {
    for (std::uint64_t block = 0; block < num_blocks_; ++block) {
      if (numbers_[block] >= made_blocks_ || ends_[block] != Most(At(block).ends)) return false;
      if (longest_[block] != Most(At(block).holes)) return false;
    }
    std::uint64_t entries = 0;
    PageRun last{};
    ForEachEntry([&](PageRun hole, PageRun run) {
      entries += hole.begin == last.end && run.begin < run.end;
      free -= hole.Length();
      last = run;
    });
    return entries == allocations_ + 1 && free == 0 && last.begin == pages && last.Length() == 1;
  }

 private:
  static constexpr std::uint64_t kWidth = 32;
  /// It bounds a search of the directory, and the work of moving to a PageMap.
  static constexpr std::uint64_t kMostBlocks = 1024;

  using Row = std::array<std::uint32_t, kWidth>;
  struct Block {
    Row ends;
    Row holes;  ///< Their lengths.
  };

  TSBM_ISA static std::uint32_t Narrow(std::uint64_t pages) {
    return static_cast<std::uint32_t>(pages);
  }
  /// A bit for each of 32 numbers that is `least` or more.
  TSBM_INLINE static std::uint64_t AtLeast(const std::uint32_t* numbers, std::uint64_t least) {
    const auto eight = [&](int from) {
      const auto* const node = reinterpret_cast<const std::uint8_t*>(numbers + from);
      return Lanes<std::uint32_t>::AtLeast(node, Narrow(least)) << from;
    };
    return eight(0) | eight(8) | eight(16) | eight(24);
  }
  TSBM_INLINE static std::uint32_t Most(const Row& row) {
    std::uint32_t most = 0;
    for (const std::uint32_t number : row) most = number > most ? number : most;
    return most;
  }

  TSBM_INLINE Block& At(std::uint64_t block) const { return blocks_[numbers_[block]]; }
  TSBM_ISA void Summarize(std::uint64_t block) {
    ends_[block] = Most(At(block).ends);
    longest_[block] = Most(At(block).holes);
  }
  TSBM_ISA void SetLast(Spot last, std::uint64_t hole_begin, std::uint64_t pages) {
    At(last.block).ends[last.index] = Narrow(pages + 1);
    At(last.block).holes[last.index] = Narrow(pages - hole_begin);
    Summarize(last.block);
  }

  /// Gives the upper half of a full block to a new one, and says where `spot` then is.
  TSBM_NOINLINE Spot Split(Spot spot) {
    assert(!IsFull());
    if (num_blocks_ == made_blocks_) numbers_[num_blocks_] = Narrow(made_blocks_++);
    Rotate(spot.block + 1, num_blocks_, num_blocks_ + 1);
    ++num_blocks_;
    for (Row Block::* row : {&Block::ends, &Block::holes}) {
      Row& lower = At(spot.block).*row;
      std::swap_ranges(lower.begin() + kWidth / 2, lower.end(), (At(spot.block + 1).*row).begin());
    }
    Summarize(spot.block);
    Summarize(spot.block + 1);
    return {spot.block + spot.index / (kWidth / 2), spot.index % (kWidth / 2)};
  }
  /// Takes an empty block out of the directory. Its number waits just past the end, for reuse.
  TSBM_NOINLINE void Drop(std::uint64_t block) {
    Summarize(block);
    Rotate(block, block + 1, num_blocks_--);
  }
  TSBM_ISA void Rotate(std::uint64_t begin, std::uint64_t middle, std::uint64_t end) {
    for (std::uint32_t* column : {ends_, longest_, numbers_}) {
      std::rotate(column + begin, column + middle, column + end);
    }
  }

  std::uint64_t num_blocks_ = 0;
  std::uint64_t made_blocks_ = 0;  // How many have ever been in use.
  std::uint64_t most_blocks_ = 0;
  std::uint64_t allocations_ = 0;
  // The directory's columns.
  std::uint32_t* ends_ = nullptr;
  std::uint32_t* longest_ = nullptr;
  std::uint32_t* numbers_ = nullptr;  // In blocks_.
  Block* blocks_ = nullptr;
};

}  // namespace tsbm::detail
