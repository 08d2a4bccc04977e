// Finds the first free run that has room for a request.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tsbm/pages/first_fit/detail/max_trees.h"
#include "tsbm/pages/first_fit/detail/page_map.h"

namespace tsbm::detail {

/// The room in the free runs of a PageMap. A run is filed under its end, which stays put when an
/// allocation takes its front. There are two trees for alignment 1, and for each declared one:
///
/// - *short*: for each word, the most room in a run that ends there, capped at 255;
/// - *long*: for each 256 pages, the exact room, less 1, of the run that ends there with 256 or
///   more. There can be only one.
///
/// The caller may keep one run out altogether, and names it by its end, `absent`.
///
/// `Declared` must equal HasDeclared, so that having no declared alignments costs nothing. Runs of
/// one page are then left out too, since the map finds them by itself.
class RunIndex {
 public:
  static constexpr std::size_t kMaxAlignments = 12;
  static constexpr std::uint64_t kLong = 256;

  /// Each alignment's two trees lie together, so that another's can be added at the end.
  TSBM_ISA static constexpr std::uint64_t Bytes(std::uint64_t pages, std::size_t alignments) {
    return (alignments + 1) * (ShortTrees::TreeBytes(PageMap::Words(pages)) +
                               LongTrees::TreeBytes(DivideUp(pages, kLong)));
  }

  TSBM_ISA constexpr RunIndex() = default;
  /// Clear bytes are an index with no runs.
  TSBM_ISA void Attach(std::uint8_t* bytes, std::uint64_t pages) {
    const std::uint64_t words = PageMap::Words(pages);
    short_ = ShortTrees(bytes, words, Bytes(pages, 0));
    long_ =
        LongTrees(bytes + ShortTrees::TreeBytes(words), DivideUp(pages, kLong), Bytes(pages, 0));
  }

  /// Starts to use the next two trees, which must be clear. Every run must then be added again.
  TSBM_ISA void Declare(std::uint64_t alignment) { alignments_[num_trees_++] = alignment; }
  TSBM_ISA constexpr std::size_t NumDeclared() const { return num_trees_ - 1; }
  TSBM_ISA bool HasDeclared() const { return num_trees_ > 1; }
  TSBM_ISA bool IsDeclared(std::uint64_t alignment) const {
    return alignments_[TreeFor(alignment)] == alignment;
  }

  template <bool Declared>
  static constexpr std::uint64_t kShortest = Declared ? 1 : 2;

  /// A free run, or none, which lies after every other.
  struct Found {
    PageRun run{kNowhere, kNowhere};
    bool alone = false;  ///< Whether it is known to be the only run that ends in its word.
  };

  /// Files a run that is new, or that has grown at the front.
  template <bool Declared>
  TSBM_INLINE void Add(PageRun run) {
    short_.Raise(0, run.end / 64, Capped(Unaligned<Declared>(run)));
    for (unsigned tree = 1; Declared && tree < num_trees_; ++tree) {
      short_.Raise(tree, run.end / 64, Capped(Room(run, alignments_[tree])));
    }
    if (run.Length() >= kLong) SetLong(run);
  }

  /// Follows the map after a filed run has lost all but its last `left` pages.
  template <bool Declared>
  TSBM_INLINE void Shrink(const PageMap& map, Found found, std::uint64_t left,
                          std::uint64_t absent) {
    const PageRun rest{found.run.end - left, found.run.end};
    if (found.alone) {
      short_.Set(0, rest.end / 64, Capped(Unaligned<Declared>(rest)));
      for (unsigned tree = 1; Declared && tree < num_trees_; ++tree) {
        short_.Set(tree, rest.end / 64, Capped(Room(rest, alignments_[tree])));
      }
    } else if (Declared || left < kLong) {  // Otherwise the short leaf stays at its cap.
      const Rooms most = MostRoom<Declared>(map, rest.end / 64, absent);
      for (unsigned tree = 0; tree < (Declared ? num_trees_ : 1); ++tree) {
        short_.Set(tree, rest.end / 64, Capped(most[tree]));
      }
    }
    if (found.run.Length() >= kLong) SetLong(rest);
  }

  /// The first run with room for `count` pages, at least kShortest. It may be the absent run.
  /// Adds to `steps` the leaves that it passed over because their runs were misaligned.
  template <bool Declared>
  TSBM_INLINE Found Find(const PageMap& map, std::uint64_t count, std::uint64_t alignment,
                         std::uint64_t& steps) const {
    assert(Declared == HasDeclared() && count >= kShortest<Declared>);
    const unsigned tree = Declared ? TreeFor(alignment) : 0;
    if (count >= kLong) return {FindLong(map, tree, count, alignment, steps)};
    const auto least = static_cast<std::uint8_t>(count);
    for (std::uint64_t word = short_.First(tree, least); word != kNowhere;
         word = short_.Next(tree, word, least), ++steps) {
      const std::uint64_t ends = map.RunEnds(word, kShortest<Declared>);
      // Most words end one run, and then the leaf is its length.
      const std::uint64_t length = short_.Leaf(0, word);
      if ((ends & (ends - 1)) == 0 && length < kLong - 1) {
        const PageRun run{word * 64 + Lowest(ends) - length, word * 64 + Lowest(ends)};
        if ((!Declared && alignment == 1) || Room(run, alignment) >= count) return {run, true};
        continue;
      }
      Found found{};
      const auto fits = [&](PageRun run) { return Room(found.run = run, alignment) >= count; };
      if (map.AnyRun(word, ends, fits)) return found;
    }
    return {};
  }

  /// The last such run, or an empty one at page 0.
  template <bool Declared>
  TSBM_ISA PageRun FindLast(const PageMap& map, std::uint64_t count, std::uint64_t alignment,
                            std::uint64_t& steps) const {
    assert(Declared == HasDeclared() && count >= kShortest<Declared>);
    const unsigned tree = TreeFor(alignment);
    PageRun last{};
    const auto keep = [&](PageRun run) {
      if (Room(run, alignment) >= count) last = run;
      return false;
    };
    if (count >= kLong) {
      const auto least = static_cast<std::uint32_t>(count - 1);
      for (std::uint64_t leaf = long_.Last(tree, least); leaf != kNowhere && last.end == 0;
           leaf = long_.Previous(tree, leaf, least), ++steps) {
        keep(LongRun(map, leaf));
      }
      return last;
    }
    const auto least = static_cast<std::uint8_t>(count);
    for (std::uint64_t word = short_.Last(tree, least); word != kNowhere && last.end == 0;
         word = short_.Previous(tree, word, least), ++steps) {
      map.AnyRun(word, map.RunEnds(word, kShortest<Declared>), keep);
    }
    return last;
  }

  TSBM_ISA void Clear() {
    for (unsigned tree = 0; tree < num_trees_; ++tree) {
      short_.Clear(tree);
      long_.Clear(tree);
    }
  }

  /// The length of the longest filed run.
  TSBM_ISA std::uint64_t Longest() const {
    const std::uint64_t less_one = long_.Max(0);
    return less_one != 0 ? less_one + 1 : short_.Max(0);
  }

  /// Whether it holds just the runs of a valid map.
  TSBM_ISA bool Validate(const PageMap& map, std::uint64_t pages, std::uint64_t absent) const {
    bool valid = true;
    for (std::uint64_t page = 0; page <= pages; page += 64) {
      const Rooms most = HasDeclared() ? MostRoom<true>(map, page / 64, absent)
                                       : MostRoom<false>(map, page / 64, absent);
      const bool has_long_leaf = page % kLong == 0 && page < pages;
      PageRun run = has_long_leaf && map.FreeFrom(page) == page ? map.FreeAround(page) : PageRun{};
      if (run.end == absent || run.end > page + kLong) run = {};
      for (unsigned tree = 0; tree < num_trees_; ++tree) {
        valid &= short_.Leaf(tree, page / 64) == Capped(most[tree]) &&
                 (!has_long_leaf || long_.Leaf(tree, page / kLong) == LongLeaf(tree, run));
      }
    }
    for (unsigned tree = 0; tree < num_trees_; ++tree) {
      valid &= short_.Validate(tree, PageMap::Words(pages)) &&
               long_.Validate(tree, DivideUp(pages, kLong));
    }
    return valid;
  }

 private:
  using Rooms = std::array<std::uint64_t, kMaxAlignments + 1>;  // By tree.
  // Deep enough for 2^32 pages.
  using ShortTrees = MaxTrees<std::uint8_t, 6>;
  using LongTrees = MaxTrees<std::uint32_t, 8>;

  /// What the tree of alignment 1 holds for a run.
  template <bool Declared>
  TSBM_ISA constexpr std::uint64_t Unaligned(PageRun run) const {
    return run.Length() - (!Declared && run.Length() == 1);
  }
  TSBM_ISA static constexpr std::uint8_t Capped(std::uint64_t room) {
    return static_cast<std::uint8_t>((std::min)(room, kLong - 1));
  }

  /// The tree of the largest declared alignment that divides this one, or 0.
  TSBM_INLINE unsigned TreeFor(std::uint64_t alignment) const {
    std::uint64_t best = 0;
    std::uint64_t largest = 1;
    for (unsigned tree = 1; tree < num_trees_; ++tree) {
      const std::uint64_t declared = alignments_[tree];
      const bool better = (declared > largest) & (AlignUp(alignment, declared) == alignment);
      best = Select(better, tree, best);
      largest = Select(better, declared, largest);
    }
    return static_cast<unsigned>(best);
  }

  /// What a word's short leaves should hold, before the cap.
  template <bool Declared>
  TSBM_INLINE Rooms MostRoom(const PageMap& map, std::uint64_t word, std::uint64_t absent) const {
    Rooms most{};
    const auto count = [&](PageRun run) {
      if (run.end == absent) return false;
      most[0] = (std::max)(most[0], Unaligned<Declared>(run));
      for (unsigned tree = 1; Declared && tree < num_trees_; ++tree) {
        most[tree] = (std::max)(most[tree], Room(run, alignments_[tree]));
      }
      return false;
    };
    const std::uint64_t ends = map.RunEnds(word, kShortest<Declared>);
    if (ends != 0) map.AnyRun(word, ends, count);
    return most;
  }

  TSBM_ISA std::uint32_t LongLeaf(unsigned tree, PageRun run) const {
    const std::uint64_t room = Room(run, alignments_[tree]);
    return room < kLong ? 0 : static_cast<std::uint32_t>(room - 1);
  }

  TSBM_NOINLINE void SetLong(PageRun run) {
    for (unsigned tree = 0; tree < num_trees_; ++tree) {
      long_.Set(tree, (run.end - 1) / kLong, LongLeaf(tree, run));
    }
  }

  TSBM_INLINE PageRun LongRun(const PageMap& map, std::uint64_t leaf) const {
    const std::uint64_t end = map.EndOfFree(leaf * kLong);  // It covers its leaf's first page.
    return {end - 1 - long_.Leaf(0, leaf), end};
  }

  TSBM_NOINLINE PageRun FindLong(const PageMap& map, unsigned tree, std::uint64_t count,
                                 std::uint64_t alignment, std::uint64_t& steps) const {
    const auto least = static_cast<std::uint32_t>(count - 1);
    for (std::uint64_t leaf = long_.First(tree, least); leaf != kNowhere;
         leaf = long_.Next(tree, leaf, least), ++steps) {
      const PageRun run = LongRun(map, leaf);
      if (Room(run, alignment) >= count) return run;
    }
    return Found{}.run;
  }

  ShortTrees short_;
  unsigned num_trees_ = 1;
  Rooms alignments_{1};
  LongTrees long_;
};

}  // namespace tsbm::detail
