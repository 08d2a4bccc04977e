// Finds the first free run that has room for a request.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tsbm/pages/detail/bits.h"
#include "tsbm/pages/detail/max_trees.h"
#include "tsbm/pages/detail/page_map.h"

namespace tsbm::detail {

/// The pages of a run from its first aligned one on.
TSBM_INLINE constexpr std::uint64_t Room(Run run, std::uint64_t alignment) {
  return run.end - (std::min)(AlignUp(run.begin, alignment), run.end);
}

/// The room in the free runs of a PageMap. A run is filed under its end, which stays put when an
/// allocation takes its front. There are two trees for alignment 1, and for each declared one:
///
/// - *short*: for each word, the most room in a run that ends there, capped at 255;
/// - *long*: for each 256 pages, the exact room, less 1, of the run that ends there with 256 or
///   more. There can be only one.
///
/// Alignment 1 leaves out runs of one page, which the map finds by itself. The caller may keep one
/// run out altogether, and names it by its end, `absent`.
///
/// `Declared` says whether there are declared alignments, so that having none costs nothing.
class RunIndex {
 public:
  static constexpr std::size_t kMaxAlignments = 4;

  static constexpr std::uint64_t Bytes(std::uint64_t pages, std::size_t alignments) {
    return (alignments + 1) * (ShortTrees::TreeBytes(PageMap::Words(pages)) +
                               LongTrees::TreeBytes(DivideUp(pages, kLong)));
  }

  constexpr RunIndex() = default;
  /// Over clear bytes, with no runs.
  constexpr RunIndex(std::uint8_t* bytes, std::uint64_t pages,
                     std::span<const std::uint64_t> alignments)
      : short_(bytes, PageMap::Words(pages)),
        long_(bytes + (alignments.size() + 1) * ShortTrees::TreeBytes(PageMap::Words(pages)),
              DivideUp(pages, kLong)) {
    for (const std::uint64_t alignment : alignments) {
      if (alignment > 1) alignments_[num_trees_++] = alignment;
    }
  }

  bool HasDeclared() const { return num_trees_ > 1; }

  /// Files a run that is new, or that has grown at the front.
  template <bool Declared>
  TSBM_INLINE void Add(Run run) {
    short_.Raise(0, run.end / 64, Capped(Unaligned(run)));
    for (unsigned tree = 1; Declared && tree < num_trees_; ++tree) {
      short_.Raise(tree, run.end / 64, Capped(Room(run, alignments_[tree])));
    }
    if (run.Length() >= kLong) SetLong(run);
  }

  /// Follows the map after a filed run has gone, or has lost all but its last `left` pages.
  template <bool Declared>
  TSBM_INLINE void Shrink(const PageMap& map, Run run, std::uint64_t left, std::uint64_t absent) {
    const std::uint64_t word = run.end / 64;
    std::uint64_t most = 0;
    std::array<std::uint64_t, kMaxAlignments + 1> rooms;
    if (Declared) rooms.fill(0);
    for (std::uint64_t ends = map.RunEnds(word); ends != 0; ends &= ends - 1) {
      const std::uint64_t end = word * 64 + Lowest(ends);
      if (end == absent) continue;
      const Run other{map.BeginOfFree(end), end};
      most = (std::max)(most, Unaligned(other));
      for (unsigned tree = 1; Declared && tree < num_trees_; ++tree) {
        rooms[tree] = (std::max)(rooms[tree], Room(other, alignments_[tree]));
      }
    }
    short_.Set(0, word, Capped(most));
    for (unsigned tree = 1; Declared && tree < num_trees_; ++tree) {
      short_.Set(tree, word, Capped(rooms[tree]));
    }
    if (run.Length() >= kLong) SetLong({run.end - left, run.end});
  }

  /// The first run with room for `count` pages, or kNoRun. It may be the absent run.
  TSBM_INLINE Run Find(const PageMap& map, std::uint64_t count, std::uint64_t alignment) const {
    const unsigned tree = alignment == 1 ? 0 : TreeFor(alignment);
    if (count >= kLong) return FindLong(map, tree, count, alignment);
    const auto least = static_cast<std::uint8_t>(count);
    for (std::uint64_t word = short_.First(tree, least); word != kNowhere;
         word = short_.Next(tree, word, least)) {
      for (std::uint64_t ends = map.RunEnds(word); ends != 0; ends &= ends - 1) {
        const std::uint64_t end = word * 64 + Lowest(ends);
        const Run run{map.BeginOfFree(end), end};
        if (Room(run, alignment) >= count) return run;
      }
    }
    return kNoRun;
  }

  /// The tree of the largest declared alignment that divides this one, or 0.
  TSBM_INLINE unsigned TreeFor(std::uint64_t alignment) const {
    unsigned best = 0;
    for (unsigned tree = 1; tree < num_trees_; ++tree) {
      const std::uint64_t declared = alignments_[tree];
      if (declared > alignments_[best] && AlignUp(alignment, declared) == alignment) best = tree;
    }
    return best;
  }

  /// The length of the longest filed run.
  std::uint64_t Longest() const {
    const std::uint64_t less_one = long_.Max(0);
    return less_one != 0 ? less_one + 1 : short_.Max(0);
  }

  static constexpr Run kNoRun{kNowhere, kNowhere};

 private:
  using ShortTrees = MaxTrees<std::uint8_t>;
  using LongTrees = MaxTrees<std::uint32_t>;
  static constexpr std::uint64_t kLong = 256;

  static constexpr std::uint64_t Unaligned(Run run) { return run.Length() - (run.Length() == 1); }
  static constexpr std::uint8_t Capped(std::uint64_t room) {
    return static_cast<std::uint8_t>((std::min)(room, kLong - 1));
  }

  TSBM_NOINLINE void SetLong(Run run) {
    for (unsigned tree = 0; tree < num_trees_; ++tree) {
      const std::uint64_t room = Room(run, alignments_[tree]);
      long_.Set(tree, (run.end - 1) / kLong,
                room < kLong ? 0 : static_cast<std::uint32_t>(room - 1));
    }
  }

  TSBM_NOINLINE Run FindLong(const PageMap& map, unsigned tree, std::uint64_t count,
                             std::uint64_t alignment) const {
    const auto least = static_cast<std::uint32_t>(count - 1);
    for (std::uint64_t leaf = long_.First(tree, least); leaf != kNowhere;
         leaf = long_.Next(tree, leaf, least)) {
      const Run run = map.FreeAround(leaf * kLong);
      if (Room(run, alignment) >= count) return run;
    }
    return kNoRun;
  }

  ShortTrees short_;
  unsigned num_trees_ = 1;
  std::array<std::uint64_t, kMaxAlignments + 1> alignments_{1};
  LongTrees long_;
};

}  // namespace tsbm::detail
