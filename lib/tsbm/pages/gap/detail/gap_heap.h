// A node is an allocation together with the free gap after it. So allocating cuts one gap in two,
// and freeing gives a node's pages and gap to the node below it, with no cases to tell apart.
//
//     origin   node            node    node
//     |.......|########.......|#######|##########....................  to kHorizon
//                      end    limit
//
// Nodes form a ring by address, closed by the origin, which has no pages. The last gap runs far
// past the end of the heap, and so is alone in a class above the others. Every search thus finds
// something, that gap is the last resort, and the heap's size is just a number to compare with.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "tsbm/pages/detail/bits.h"
#include "tsbm/pages/gap/allocation.h"
#include "tsbm/pages/gap/detail/size_classes.h"

namespace tsbm::detail {

/// Calls a user's function with these numbers, and then the handle if it takes one more.
template <typename Function, typename... Numbers>
static auto CallWithHandle(Function& function, std::uint64_t handle, Numbers... numbers) {
  if constexpr (std::is_invocable_v<Function&, Numbers..., GapHandle>) {
    return function(numbers..., GapHandle{handle});
  } else {
    return function(numbers...);
  }
}

/// The calls take the cells, which may have moved since the last. They start as zeros.
class GapHeap {
 public:
  static constexpr std::uint64_t kMaxPages = std::uint64_t{1} << 48;
  /// A handle is a node's number, plus this many times a serial number. That is odd, so that no
  /// handle is 0, and comes round after 2^37 allocations.
  static constexpr std::uint64_t kMaxNodes = 1 << 26;
  static constexpr std::uint64_t kOrigin = SizeClasses::kCount;
  /// The last gap is always in this class, and no other gap or request is.
  static constexpr std::uint64_t kLastGapClass = SizeClasses::Of(16 * kMaxPages);

  /// A page in the gap of `host`, or past it.
  struct Place {
    std::uint64_t host;
    std::uint64_t first;
  };

  /// What the slow searches have found, so that they are not made again until the heap changes.
  struct Findings {
    struct Request {
      std::uint64_t count;
      std::uint64_t alignment;
    };
    std::uint64_t serial;  // These two are the heap's at the time, so that allocating and
    std::uint64_t used;    // freeing need not clear the rest.
    std::uint64_t owner_of_largest;
    std::array<Request, 11> refused;  // By alignment. Ten powers of two each get their own.
  };

  TSBM_ISA static constexpr std::uint64_t Bytes(std::uint64_t nodes,
                                                std::size_t /*alignments*/ = 0) {
    return nodes - 1 < kMaxNodes ? 8 * NodeAt(nodes) : 0;
  }

  TSBM_ISA constexpr GapHeap(std::uint64_t pages, std::uint64_t nodes)
      : pages_(pages), max_nodes_(nodes) {}

  TSBM_ISA constexpr std::uint64_t Pages() const { return pages_; }
  TSBM_ISA constexpr std::uint64_t UsedPages() const { return used_; }
  TSBM_ISA constexpr std::uint64_t MaxNodes() const { return max_nodes_; }
  /// A number that allocating, freeing and resizing all but always change, and moving does not.
  TSBM_ISA std::uint64_t Stamp() const { return 3 * serial_ + pages_ - used_; }
  TSBM_ISA const SizeClasses& Classes() const { return classes_; }
  TSBM_ISA Findings& Known() {
    if (known_.serial != serial_ || known_.used != used_) known_ = {serial_, used_, 0, {}};
    return known_;
  }

  TSBM_INLINE GapAllocation Allocate(GapCells cells, std::uint64_t count, std::uint64_t alignment) {
    const bool usual = ((count - 1) | (alignment - 1)) < kMaxPages && spare_ != kNoSpare;
    if (!usual) [[unlikely]] {
      const GapRefusal refusal = Prepare(cells, count, alignment);
      if (refusal != GapRefusal::kNone) return {.refusal = refusal};
      if (alignment > kMaxPages) alignment = kMaxPages;  // Only page 0 has either.
    }
    if (alignment == 1) return AllocateUnaligned(cells, count);
    // Without padding, a request can reuse the gap that its like left. Where that is a toss-up and
    // the padding is small, it is quicker not to try.
    if ((count & (alignment - 1)) == 0 || alignment > kSmallAlignment) {
      const Place place =
          HeadOf(cells, classes_.MarkedFrom(SizeClasses::Holding(count)), alignment);
      if (Fits(cells, place, count)) [[likely]]
        return Cut<Gap::kAny>(cells, place, count);
    }
    const std::uint64_t roomy = classes_.MarkedFrom(SizeClasses::Holding(count + alignment - 1));
    const Place place = HeadOf(cells, roomy, alignment);
    if (Fits(cells, place, count)) [[likely]]
      return Cut<Gap::kPadded>(cells, place, count);
    return AllocateInSmaller(cells, count, alignment);
  }

  TSBM_ISA GapAllocation AllocateExhaustive(GapCells cells, std::uint64_t count,
                                            std::uint64_t alignment) {
    const GapAllocation quick = Allocate(cells, count, alignment);
    if (quick.refusal != GapRefusal::kNoQuickFit) return quick;
    Findings::Request& refused = Known().refused[alignment % known_.refused.size()];
    if (refused.alignment == alignment && refused.count <= count)
      return {.refusal = GapRefusal::kNoRoom};
    for (std::uint64_t size_class = classes_.MarkedFrom(SizeClasses::Of(count));
         size_class < kLastGapClass; size_class = classes_.MarkedFrom(size_class + 1)) {
      for (std::uint64_t host = size_class; (host = cells[host].next) != 0;) {
        const Place place{host, AlignUp(cells[host].end, alignment)};
        if (place.first > pages_ || !Fits(cells, place, count)) continue;
        return Cut<Gap::kAny>(cells, place, count);
      }
    }
    refused = {count, alignment};
    return {.refusal = GapRefusal::kNoRoom};
  }

  TSBM_INLINE bool Free(GapCells cells, GapHandle handle) {
    if (!IsLive(cells, handle)) return false;
    const std::uint64_t node = NodeAt(NumberOf(handle));
    const std::uint64_t below = cells[node].below;
    const std::uint64_t above = cells[node].above;
    const std::uint64_t limit = cells[node].limit;
    const std::uint64_t first = cells[below].limit;
    const std::uint64_t begin = cells[below].end;
    const std::uint64_t count = cells[node].end - first;
    used_ -= count;
    cells[below].limit = limit;
    cells[below].above = Link(above);
    cells[above].below = Link(below);
    AddSpare(cells, NumberOf(handle));
    // The last branch is right for every case. The other two are shortcuts, which are kept to a
    // stack and a pool so that they are easy to predict.
    const bool repeats = count == classes_.LastSought();
    if (repeats && above == kOrigin) [[unlikely]] {
      classes_.Unfile(cells, below);
      SizeClasses::HandOver(cells, kLastGapClass, below);
    } else if (repeats && limit - begin == count) [[unlikely]] {
      classes_.File(cells, below, count);  // Neither node had a gap.
    } else {
      classes_.Unfile(cells, node);
      classes_.Refile(cells, below, limit - begin);
    }
    return true;
  }

  TSBM_ISA bool Resize(GapCells cells, GapHandle handle, std::uint64_t count) {
    if (!IsLive(cells, handle) || count - 1 >= pages_) return false;
    const std::uint64_t node = NodeAt(NumberOf(handle));
    const std::uint64_t end = FirstOf(cells, node) + count;
    if (end > pages_ || end > cells[node].limit) return false;
    known_.serial = 0;
    used_ += end - cells[node].end;
    cells[node].end = end;
    classes_.Refile(cells, node, cells.GapOf(node));
    return true;
  }

  /// Allocates pages above all the others. There must be a node to spare.
  TSBM_ISA void Append(GapCells cells, std::uint64_t first, std::uint64_t count) {
    [[maybe_unused]] const GapRefusal refusal = Prepare(cells, count, 1);
    assert(refusal == GapRefusal::kNone && first >= EndOfLast(cells));
    Cut<Gap::kAny>(cells, {cells[kOrigin].below, first}, count);
  }

  /// Moves an allocation to a place where it fits. It keeps its node and its handle.
  TSBM_ISA void Relocate(GapCells cells, std::uint64_t node, Place place) {
    const std::uint64_t handle = cells[node].handle;
    const std::uint64_t count = cells[node].end - FirstOf(cells, node);
    if (place.host == node) place.host = cells[node].below;
    Free(cells, GapHandle{handle});  // Its node is now the first spare.
    Cut<Gap::kAny>(cells, place, count);
    cells[node].handle = handle;
    serial_ -= 2 * kMaxNodes;
    known_.serial = 0;
  }

  /// Relocate, for whoever knows only the pages. It walks the ring to find them.
  TSBM_ISA bool Move(GapCells cells, std::uint64_t from, std::uint64_t to) {
    if (used_ == 0 || from >= pages_ || to >= pages_) return false;
    const auto owner = [&](std::uint64_t page) {
      std::uint64_t node = kOrigin;
      while (cells[node].limit <= page) node = cells[node].above;
      return node;
    };
    const std::uint64_t node = owner(from);
    const Place place{owner(to), to};
    if (node == kOrigin || FirstOf(cells, node) != from || to < cells[place.host].end) return false;
    if (!Fits(cells, place, cells[node].end - from)) return false;
    Relocate(cells, node, place);
    return true;
  }

  /// The serial number goes on, so that the old handles stay stale.
  TSBM_ISA void Reset(GapCells cells) {
    if (nodes_ != 0) std::memset(cells.At(0), 0, 8 * kOrigin);
    classes_ = {};
    used_ = nodes_ = 0;
    spare_ = kNoSpare;
  }

  TSBM_ISA bool SetPages(GapCells cells, std::uint64_t pages) {
    if (pages > kMaxPages || pages < EndOfLast(cells)) return false;
    pages_ = pages;
    known_.serial = 0;
    return true;
  }

  /// Goes on in `to`, which has room for `nodes`, and may be `from`. The nodes not yet used are
  /// written now, so that no allocation waits for the system to commit their memory.
  TSBM_ISA void MoveTo(GapCells to, GapCells from, std::uint64_t nodes) {
    assert(nodes >= max_nodes_);
    std::memmove(to.At(0), from.At(0), static_cast<std::size_t>(8 * NodeAt(nodes_)));
    std::memset(to.At(NodeAt(nodes_)), 0xff,
                static_cast<std::size_t>(8 * (NodeAt(nodes) - NodeAt(nodes_))));
    max_nodes_ = nodes;
  }

  TSBM_ISA std::uint64_t SizeOf(GapCells cells, GapHandle handle) const {
    const std::uint64_t node = NodeAt(NumberOf(handle));
    return IsLive(cells, handle) ? cells[node].end - FirstOf(cells, node) : 0;
  }

  /// The first page of an allocation, or kNowhere.
  TSBM_ISA std::uint64_t FirstOf(GapCells cells, GapHandle handle) const {
    return IsLive(cells, handle) ? FirstOf(cells, NodeAt(NumberOf(handle))) : kNowhere;
  }

  TSBM_ISA bool IsLiveNode(GapCells cells, std::uint64_t node) const {
    if (node < NodeAt(0) || node >= NodeAt(nodes_)) return node == kOrigin;
    return NodeAt(NumberOf(GapHandle{cells[node].handle})) == node;
  }

  template <typename Visit>
  TSBM_ISA void ForEachAllocation(GapCells cells, Visit& visit) const {
    if (nodes_ == 0) return;
    for (std::uint64_t above = cells[kOrigin].above; above != kOrigin;) {
      const std::uint64_t node = above;
      above = cells[node].above;
      const std::uint64_t first = FirstOf(cells, node);
      const std::uint64_t count = cells[node].end - first;
      CallWithHandle(visit, cells[node].handle, first, count);
    }
  }

  template <typename Visit>
  TSBM_ISA void ForEachGap(GapCells cells, Visit& visit) const {
    std::uint64_t end = 0;
    const auto up_to = [&](std::uint64_t first, std::uint64_t count) {
      if (first != end) visit(end, first - end);
      end = first + count;
    };
    ForEachAllocation(cells, up_to);
    up_to(pages_, 0);
  }

  /// Of the lowest, if several are as long. There must be an allocation.
  TSBM_ISA std::uint64_t OwnerOfLargestGap(GapCells cells) const {
    std::uint64_t owner = cells[kOrigin].below;
    std::uint64_t largest = GapWithin(cells, owner);
    const std::uint64_t size_class = classes_.MarkedBelow(kLastGapClass);
    if (size_class == 0 || size_class < SizeClasses::Of(largest)) return owner;
    for (std::uint64_t node = size_class; (node = cells[node].next) != 0;) {
      const std::uint64_t gap = cells.GapOf(node);
      if (gap < largest || (gap == largest && cells[node].end > cells[owner].end)) continue;
      owner = node;
      largest = gap;
    }
    return owner;
  }

  TSBM_ISA std::uint64_t LargestGap(GapCells cells) const {
    return used_ == 0 ? pages_ : GapWithin(cells, OwnerOfLargestGap(cells));
  }

  TSBM_ISA bool Validate(GapCells cells) const {
    if (nodes_ == 0) return used_ == 0 && spare_ == kNoSpare;
    const auto is_live = [&](std::uint64_t node) { return IsLiveNode(cells, node); };
    std::uint64_t spares = nodes_;
    std::uint64_t gaps = 1;
    std::uint64_t used = 0;
    for (std::uint64_t node = kOrigin, above;; node = above, --spares) {
      above = cells[node].above;
      const std::uint64_t end = cells[node].end;
      const std::uint64_t limit = cells[node].limit;
      if (!is_live(above) || cells[above].below != node) return false;
      if (end > limit || end > pages_) return false;
      if (above == kOrigin ? limit != kHorizon : limit >= cells[above].end) return false;
      if (above == kOrigin) break;
      if (end == limit && (cells[node].next | cells[node].previous) != 0) return false;
      gaps += end != limit;
      used += cells[above].end - limit;
    }
    for (std::uint64_t spare = spare_; spare != kNoSpare; spare = cells[NodeAt(spare)].above) {
      if (spares-- == 0 || spare >= nodes_ || is_live(NodeAt(spare))) return false;
    }
    return cells[kOrigin].end == 0 && spares == 0 && used == used_ &&
           classes_.Validate(cells, gaps, is_live);
  }

 private:
  static constexpr std::uint64_t kHorizon = 17 * kMaxPages;
  static_assert(SizeClasses::Of(kHorizon) == kLastGapClass && kLastGapClass < SizeClasses::kCount);
  static constexpr std::uint64_t kNoSpare = kMaxNodes;
  /// How many gaps that may be too short are tried before a refusal.
  static constexpr int kTries = 8;
  static constexpr std::uint64_t kSmallAlignment = 16;

  /// What is known of the gap that is cut. It saves work, and changes no result.
  enum class Gap : std::uint8_t {
    kAny,
    kPadded,  ///< Pages may well be skipped, so a branch on that would be hard to predict.
    kFront,   ///< No pages are skipped, here and in the two below.
    kFilled,  ///< The allocation takes all of it.
    kLast,    ///< It is the last gap.
  };

  TSBM_ISA static constexpr std::uint64_t NodeAt(std::uint64_t number) {
    return kOrigin + sizeof(GapNode) / 8 * (number + 1);
  }
  TSBM_ISA static constexpr std::uint64_t NumberOf(GapHandle handle) {
    return static_cast<std::uint64_t>(handle) % kMaxNodes;
  }
  TSBM_INLINE bool IsLive(GapCells cells, GapHandle handle) const {
    return NumberOf(handle) < nodes_ && GapHandle{cells[NodeAt(NumberOf(handle))].handle} == handle;
  }
  TSBM_ISA static std::uint64_t FirstOf(GapCells cells, std::uint64_t node) {
    return cells[cells[node].below].limit;
  }
  /// The pages of a node's gap that lie in the heap.
  TSBM_ISA std::uint64_t GapWithin(GapCells cells, std::uint64_t node) const {
    // A reference to a packed field would be misaligned, hence the copy.
    return (std::min)(std::uint64_t{cells[node].limit}, pages_) - cells[node].end;
  }
  TSBM_ISA std::uint64_t EndOfLast(GapCells cells) const {
    return nodes_ == 0 ? 0 : cells[cells[kOrigin].below].end;
  }

  TSBM_INLINE static Place HeadOf(GapCells cells, std::uint64_t size_class,
                                  std::uint64_t alignment) {
    const std::uint64_t host = cells[size_class].next;
    return {host, AlignUp(cells[host].end, alignment)};
  }
  TSBM_INLINE bool Fits(GapCells cells, Place place, std::uint64_t count) const {
    return place.first + count <= cells[place.host].limit && place.first + count <= pages_;
  }

  TSBM_INLINE GapAllocation AllocateUnaligned(GapCells cells, std::uint64_t count) {
    // Requests of one size, as from a pool, need no new search, and mostly fill a gap or go on
    // along the last. For mixed sizes, a branch on either would be hard to predict.
    const bool repeats = count == classes_.LastSought();
    const std::uint64_t size_class =
        repeats && classes_.LastFound() != 0 ? classes_.LastFound() : classes_.Seek(count);
    const Place place = HeadOf(cells, size_class, 1);
    if (place.first + count > pages_) [[unlikely]]
      return AllocateInSmaller(cells, count, 1);
    if (repeats) [[unlikely]] {
      if (size_class == kLastGapClass) return Cut<Gap::kLast>(cells, place, count);
      if (place.first + count == cells[place.host].limit)
        return Cut<Gap::kFilled>(cells, place, count);
    }
    return Cut<Gap::kFront>(cells, place, count);
  }

  /// Gives a spare node the pages from a place, and the rest of that gap.
  template <Gap Known>
  TSBM_INLINE GapAllocation Cut(GapCells cells, Place place, std::uint64_t count) {
    assert(spare_ != kNoSpare && Fits(cells, place, count));
    // Writes to adjacent fields are kept apart, or g++ makes slower vector code of them.
    const auto [host, first] = place;
    const std::uint64_t number = spare_;
    const std::uint64_t node = NodeAt(number);
    const std::uint64_t limit = cells[host].limit;
    used_ += count;
    cells[node].end = first + count;
    cells[host].limit = first;
    cells[node].limit = limit;
    if constexpr (Known == Gap::kLast) {
      SizeClasses::HandOver(cells, kLastGapClass, node);
    } else if constexpr (Known == Gap::kFilled) {
      classes_.Unfile(cells, host);
      cells[node].next = cells[node].previous = 0;
    } else {
      classes_.Unfile(cells, host);
      classes_.File(cells, node, limit - first - count);
    }
    const std::uint64_t skipped =
        Known == Gap::kAny || Known == Gap::kPadded ? first - cells[host].end : 0;
    if (Known == Gap::kPadded || skipped != 0) {
      classes_.File(cells, host, skipped);
    } else {
      cells[host].next = 0;
      cells[host].previous = 0;
    }
    const std::uint64_t above = cells[host].above;
    spare_ = cells[node].above;
    cells[node].above = Link(above);
    cells[above].below = Link(node);
    cells[node].below = Link(host);
    cells[host].above = Link(node);
    cells[node].handle = (serial_ += 2 * kMaxNodes) + number;
    return {first, GapHandle{cells[node].handle}};
  }

  TSBM_INLINE void AddSpare(GapCells cells, std::uint64_t number) {
    cells[NodeAt(number)].handle = ~number;
    cells[NodeAt(number)].above = Link(spare_);
    spare_ = number;
  }

  /// Checks a request, and sees that there is a spare node. Nodes are first written here, one at a
  /// time, so that a constinit allocator works and Reset need not visit them.
  TSBM_NOINLINE GapRefusal Prepare(GapCells cells, std::uint64_t count, std::uint64_t alignment) {
    if (count == 0 || alignment == 0) return GapRefusal::kBadRequest;
    if (count > pages_ - used_) return GapRefusal::kNoRoom;
    if (spare_ != kNoSpare) return GapRefusal::kNone;
    if (nodes_ == max_nodes_) return GapRefusal::kNoNodes;
    if (nodes_ == 0) {
      cells[kOrigin].limit = kHorizon;
      cells[kOrigin].below = kOrigin;
      cells[kOrigin].above = kOrigin;
      classes_.File(cells, kOrigin, kHorizon);
    }
    AddSpare(cells, nodes_++);
    return GapRefusal::kNone;
  }

  /// When no gap is sure to fit: tries the head of each class that might, longest first.
  TSBM_NOINLINE GapAllocation AllocateInSmaller(GapCells cells, std::uint64_t count,
                                                std::uint64_t alignment) {
    if (count > pages_ - used_) return {.refusal = GapRefusal::kNoRoom};
    bool tried_all = true;
    std::uint64_t size_class = SizeClasses::Holding(count + alignment - 1);
    for (int tries = 0; (size_class = classes_.MarkedBelow(size_class)) >= SizeClasses::Of(count);
         ++tries) {
      if (tries == kTries) return {.refusal = GapRefusal::kNoQuickFit};
      const Place place = HeadOf(cells, size_class, alignment);
      if (Fits(cells, place, count)) return Cut<Gap::kAny>(cells, place, count);
      tried_all &= cells[place.host].next == 0;
    }
    return {.refusal = tried_all ? GapRefusal::kNoRoom : GapRefusal::kNoQuickFit};
  }

  std::uint64_t pages_;
  std::uint64_t max_nodes_;
  std::uint64_t nodes_ = 0;  ///< Those below this number are live or spare.
  std::uint64_t spare_ = kNoSpare;
  std::uint64_t used_ = 0;
  std::uint64_t serial_ = kMaxNodes;
  SizeClasses classes_;
  Findings known_{};
};

}  // namespace tsbm::detail
