// Growing and defragmenting for the plain and lock-free allocators, which have neither. Each call
// copies all of the allocations.
#pragma once

#include <cassert>
#include <cstdint>
#include <numeric>
#include <type_traits>
#include <utility>

#include "tsbm/pages/first_fit/detail/defrag_view.h"
#include "tsbm/pages/lock_free/allocator.h"

namespace tsbm::detail {

template <typename Pages>
inline constexpr bool kIsLockFree = false;
template <typename Storage>
inline constexpr bool kIsLockFree<LockFreeAllocator<Storage>> = true;

/// As SetNumPages.
template <typename Pages, typename Storage>
static bool SetPagesByCopy(Pages& pages, std::uint64_t count, Storage storage) {
  Pages copy(count, storage);
  bool whole = bool(copy);
  pages.ForEachAllocation([&](std::uint64_t first, std::uint64_t length) {
    whole = whole && copy.Reserve(first, length);
  });
  if (whole) pages = std::move(copy);
  return whole;
}

/// As Defragment: first fit works out the moves on a copy. Nothing moves if there is no memory for
/// that. A lock-free run must stay within its 32 pages, so in the copy, a pinned wall of another 32
/// stands between each such word and the next.
template <typename Pages, typename Storage, typename AlignmentOf, typename Moved>
static std::uint64_t DefragmentByCopy(Pages& pages, Storage storage, DefragState& state,
                                      std::uint64_t budget, AlignmentOf alignment_of, Moved moved) {
  constexpr std::uint64_t kWord = kMaxLockFreeRun;
  constexpr std::uint64_t kWall = kIsLockFree<Pages> ? kWord : 0;
  const auto in_copy = [](std::uint64_t page) { return page + page / kWord * kWall; };
  const auto in_heap = [](std::uint64_t page) { return page - page / (kWord + kWall) * kWall; };
  if (pages.UsedPages() == 0 || pages.FreePages() == 0) return 0;

  const std::uint64_t count = in_copy(pages.NumPages() - 1) + 1;
  const BlockOf<Storage, 0> block(storage, count > kMaxPages ? 0 : FirstFit::Bytes(count, 0));
  if (!block) return 0;
  FirstFit copy({block.data(), block.size(), true}, count, {});
  for (std::uint64_t wall = kWord; kWall != 0 && wall < count; wall += kWord + kWall) {
    copy.Reserve({wall, wall + kWall});
  }
  pages.ForEachAllocation([&](std::uint64_t first, std::uint64_t length) {
    copy.Reserve({in_copy(first), in_copy(first) + length});
  });

  const auto ask = [&](std::uint64_t first, std::uint64_t) -> std::uint64_t {
    if (first % (kWord + kWall) >= kWord) return 0;
    const std::uint64_t alignment = alignment_of(in_heap(first));
    if (alignment == 0 || alignment > count || kWord % alignment == 0 || kWall == 0)
      return alignment;
    return in_copy(std::lcm(alignment, kWord));  // Walls shift any place but a word's first.
  };
  const auto tell = [&](std::uint64_t from, std::uint64_t to, std::uint64_t length, std::uint64_t) {
    [[maybe_unused]] const bool followed =
        pages.Reserve(in_heap(to), length) && pages.Free(in_heap(from));
    assert(followed);
    moved(in_heap(from), in_heap(to), length);
  };
  return DefragStep(FirstFitView(copy), state, budget, ask, tell).Run();
}

}  // namespace tsbm::detail
