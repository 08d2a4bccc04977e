// An atomic word holds 32 pages: a USED bit for each in its low half, and a START bit for each
// in its high half. A run lies within one word, so one compare-and-swap takes it or frees it.
//
// Each thread goes on from the word where it last found room, and keeps to its own lane of the heap
// while that has any, so that threads seldom write to the same cache line.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "tsbm/pages/detail/bits.h"
#include "tsbm/pages/lock_free/detail/full_words.h"

namespace tsbm::detail {

inline constinit std::atomic<std::uint32_t> threads_numbered{0};
inline constinit thread_local std::uint32_t thread_number = 0;  ///< 0 until it first allocates.

/// `count` pages, from one that is `phase` past a multiple of `alignment`.
struct RunRequest {
  std::uint64_t count;
  std::uint64_t alignment;
  std::uint64_t phase = 0;

  /// A bit for each page of a word at which the run may start.
  TSBM_INLINE std::uint64_t Starts(std::uint64_t word) const {
    if (alignment == 1) return kLowHalf;
    const std::uint64_t from =
        32 * word < phase ? phase : AlignUp(32 * word - phase, alignment) + phase;
    std::uint64_t starts = from - 32 * word < 32 ? BitAt(from % 32) : 0;
    for (std::uint64_t step = alignment; step < 32; step *= 2) starts |= starts << step;
    return starts;
  }

  /// A bit for each of the `free` pages that has `count` in a row from it.
  TSBM_INLINE std::uint64_t Places(std::uint64_t free) const {
    const std::uint64_t more = count - 1;
    if (more == 0) return free;
    // Each shift is at most one more than those before it add up to, and all add up to `more`.
    if (more >= 8) {
      free &= free >> (more + 16) / 32;
      free &= free >> (more + 8) / 16;
    }
    free &= free >> (more + 4) / 8;
    free &= free >> (more + 2) / 4;
    return free & free >> (more + 1) / 2;
  }
};

/// The calls take the bytes, at any alignment. Zeros are an empty heap.
class WordHeap {
 public:
  static constexpr std::uint64_t kMaxRun = 32;

  TSBM_ISA static constexpr std::uint64_t Bytes(std::uint64_t pages, std::size_t /*alignments*/) {
    if (pages - 1 >= std::uint64_t{1} << 32) return 0;
    const WordHeap heap(pages);
    return 8 * (heap.SummaryAt() + heap.summary_.Cells()) + 15;
  }

  TSBM_ISA constexpr explicit WordHeap(std::uint64_t pages)
      : pages_(pages), words_(DivideUp(pages, 32)), summary_(words_) {}

  TSBM_ISA constexpr std::uint64_t Pages() const { return pages_; }

  /// The first page, or kNowhere.
  TSBM_INLINE std::uint64_t Allocate(const std::uint8_t* bytes, RunRequest request) const {
    if (request.count - 1 >= kMaxRun || request.alignment == 0 || pages_ == 0) return kNowhere;
    std::uint64_t* const cells = CellsIn(bytes);
    std::uint64_t* const lane = cells + thread_number % kLanes * kLineCells;
    const AtomicCell cursor(lane[kCursor]);
    const std::uint64_t end = AtomicCell(lane[kLaneEnd]).load(std::memory_order_relaxed);
    std::uint64_t word = cursor.load(std::memory_order_relaxed);
    for (const std::uint64_t stop = end < word + kProbes ? end : word + kProbes; word < stop;
         ++word) {
      const std::uint64_t first = Take(cells, word, kLowHalf, request);
      if (first == kNowhere) continue;
      cursor.store(word, std::memory_order_relaxed);
      return first;
    }
    return Search(cells, word, request.count, request.alignment, request.phase);
  }

  TSBM_ISA bool Reserve(const std::uint8_t* bytes, std::uint64_t first, std::uint64_t count) const {
    if (count - 1 >= kMaxRun || first >= pages_) return false;
    const RunRequest just_there{count, /*alignment=*/32, /*phase=*/first};
    return Take(CellsIn(bytes), first / 32, PagesOf(first / 32), just_there) != kNowhere;
  }

  TSBM_INLINE bool Free(const std::uint8_t* bytes, std::uint64_t first) const {
    if (first >= pages_) return false;
    std::uint64_t* const cells = CellsIn(bytes);
    const AtomicCell word = Word(cells, first / 32);
    const std::uint64_t start = BitAt(32 + first % 32);
    std::uint64_t bits = word.load(std::memory_order_relaxed);
    do {
      if ((bits & start) == 0) return false;
    } while (!word.compare_exchange_weak(bits, bits ^ start ^ RunAt(bits, first % 32)));
    summary_.Unmark(cells + SummaryAt(), first / 32);
    return true;
  }

  TSBM_ISA std::uint64_t SizeOf(const std::uint8_t* bytes, std::uint64_t first) const {
    if (first >= pages_) return 0;
    const std::uint64_t bits = Word(CellsIn(bytes), first / 32).load();
    return (bits & BitAt(32 + first % 32)) == 0 ? 0 : Width(RunAt(bits, first % 32)) - first % 32;
  }

  template <typename Visit>
  TSBM_ISA void ForEachAllocation(const std::uint8_t* bytes, Visit& visit) const {
    for (std::uint64_t word = 0; word < words_; ++word) {
      const std::uint64_t bits = Word(CellsIn(bytes), word).load();
      for (std::uint64_t starts = bits >> 32; starts != 0; starts &= starts - 1) {
        const std::uint64_t page = Lowest(starts);
        visit(32 * word + page, Width(RunAt(bits, page)) - page);
      }
    }
  }

  TSBM_ISA std::uint64_t UsedPages(const std::uint8_t* bytes) const {
    std::uint64_t used = 0;
    for (std::uint64_t word = 0; word < words_; ++word) {
      used += static_cast<unsigned>(std::popcount(Word(CellsIn(bytes), word).load() & kLowHalf));
    }
    return used;
  }

  TSBM_ISA bool Validate(const std::uint8_t* bytes) const {
    if (pages_ == 0) return true;
    std::uint64_t* const cells = CellsIn(bytes);
    for (std::uint64_t word = 0; word < words_; ++word) {
      const std::uint64_t bits = Word(cells, word).load();
      const std::uint64_t used = bits & kLowHalf;
      const std::uint64_t starts = bits >> 32;
      if ((used & ~PagesOf(word)) != 0 || (starts & ~used) != 0) return false;
      if ((used & ~(used << 1) & ~starts) != 0) return false;
    }
    return summary_.Validate(cells + SummaryAt(),
                             [&](std::uint64_t word) { return IsFull(cells, word); });
  }

 private:
  // The cells are a cache line for each lane, one for the set of lanes in use, the words, and the
  // summary. A lane's cells are only hints, which threads whose numbers collide may share.
  static constexpr std::uint64_t kLanes = 32;
  static constexpr std::uint64_t kLineCells = 8;
  static constexpr std::uint64_t kCursor = 0;
  static constexpr std::uint64_t kLaneEnd = 1;
  static constexpr std::uint64_t kLanesInUse = kLanes * kLineCells;
  static constexpr std::uint64_t kWordsAt = kLanesInUse + kLineCells;
  /// How many words are tried before the summary is asked.
  static constexpr std::uint64_t kProbes = 16;

  TSBM_ISA constexpr std::uint64_t SummaryAt() const { return kWordsAt + words_; }
  /// Aligned so that a lane's two cells share a cache line. An atomic_ref cannot be to const.
  TSBM_INLINE static std::uint64_t* CellsIn(const std::uint8_t* bytes) {
    const std::uintptr_t skip = (0 - reinterpret_cast<std::uintptr_t>(bytes)) % 16;
    return reinterpret_cast<std::uint64_t*>(const_cast<std::uint8_t*>(bytes) + skip);
  }
  TSBM_INLINE static AtomicCell Word(std::uint64_t* cells, std::uint64_t word) {
    return AtomicCell(cells[kWordsAt + word]);
  }
  /// A bit for each page of the word that exists.
  TSBM_INLINE std::uint64_t PagesOf(std::uint64_t word) const {
    return word < pages_ / 32 ? kLowHalf : BitsBelow(pages_ % 32);
  }
  TSBM_INLINE bool IsFull(std::uint64_t* cells, std::uint64_t word) const {
    return (~Word(cells, word).load() & PagesOf(word)) == 0;
  }
  /// The USED bits of the run that starts at `page`: a carry runs through them, and stops.
  TSBM_INLINE static std::uint64_t RunAt(std::uint64_t bits, std::uint64_t page) {
    const std::uint64_t run = (bits & ~(bits >> 32) & kLowHalf) | BitAt(page);
    return run & ~(run + BitAt(page));
  }

  /// Takes the lowest place in a word, among its `pages`.
  TSBM_INLINE static std::uint64_t Take(std::uint64_t* cells, std::uint64_t index,
                                        std::uint64_t pages, RunRequest request) {
    const AtomicCell word = Word(cells, index);
    const std::uint64_t starts = request.Starts(index);
    for (std::uint64_t bits = word.load();;) {
      const std::uint64_t places = request.Places(~bits & pages) & starts;
      if (places == 0) return kNowhere;
      const std::uint64_t first = places & (0 - places);
      const std::uint64_t taken = first * (BitAt(32) + BitsBelow(request.count));
      if (word.compare_exchange_weak(bits, bits | taken)) return 32 * index + Lowest(places);
    }
  }

  /// Looks at the whole heap, from `from` or the start of the thread's lane, and moves its cursor.
  TSBM_NOINLINE std::uint64_t Search(std::uint64_t* cells, std::uint64_t from, std::uint64_t count,
                                     std::uint64_t alignment, std::uint64_t phase) const {
    if (thread_number == 0)
      thread_number = 1 + threads_numbered.fetch_add(1, std::memory_order_relaxed);
    const std::uint64_t number = thread_number % kLanes;
    const AtomicCell in_use(cells[kLanesInUse]);
    std::uint64_t lanes = in_use.load(std::memory_order_relaxed);
    if ((lanes & BitAt(number)) == 0)
      lanes = in_use.fetch_or(BitAt(number), std::memory_order_relaxed) | BitAt(number);
    // Lanes share the whole words equally. A ragged last word is left to this search.
    const auto boundary = [&](std::uint64_t lanes_below) {
      return pages_ / 32 * static_cast<unsigned>(std::popcount(lanes_below)) /
             static_cast<unsigned>(std::popcount(lanes));
    };
    const std::uint64_t begin = boundary(lanes & BitsBelow(number));
    const std::uint64_t end = boundary(lanes & BitsThrough(number));
    if (from < begin || from == end || from == words_) from = begin;

    const auto take = [&](std::uint64_t word) {
      return Take(cells, word, PagesOf(word), {count, alignment, phase});
    };
    const auto is_full = [&](std::uint64_t word) { return IsFull(cells, word); };
    const std::uint64_t first = summary_.Search(cells + SummaryAt(), from, take, is_full);
    if (first == kNowhere) return kNowhere;
    std::uint64_t* const lane = cells + number * kLineCells;
    AtomicCell(lane[kCursor]).store(first / 32, std::memory_order_relaxed);
    AtomicCell(lane[kLaneEnd])
        .store(first / 32 < end ? end : pages_ / 32, std::memory_order_relaxed);
    return first;
  }

  std::uint64_t pages_;
  std::uint64_t words_;
  FullWords summary_;
};

}  // namespace tsbm::detail
