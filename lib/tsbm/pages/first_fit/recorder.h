// An allocator's calls as a script, which mipfield-script(5) describes and `mipfield replay` reads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tsbm/pages/mip_field_allocator.h"

namespace tsbm {

/// Make the calls that change an allocator through this, and it writes a line for each. The replay
/// has the same results. Unlike an allocator it takes memory, to name the allocations a1, a2 and so
/// on.
template <typename Storage>
class Recorder {
 public:
  /// Takes each line, with its ending.
  using Sink = std::function<void(std::string_view)>;

  /// Starts by writing the allocator's present state. The allocator must outlive this.
  TSBM_ISA Recorder(MipFieldAllocator<Storage>& heap, Sink sink)
      : heap_(&heap), sink_(std::move(sink)) {
    if (heap) Write("pages", heap.NumPages());
    heap.ForEachAllocation([this](std::uint64_t first, std::uint64_t count) {
      Write("reserve", names_[first] = NewName(), first, count);
    });
  }

  [[nodiscard]] TSBM_ISA std::optional<std::uint64_t> Allocate(std::uint64_t count,
                                                               std::uint64_t alignment = 1) {
    return Allocated(heap_->Allocate(count, alignment), count, alignment, "");
  }
  [[nodiscard]] TSBM_ISA std::optional<std::uint64_t> AllocateTop(std::uint64_t count,
                                                                  std::uint64_t alignment = 1) {
    return Allocated(heap_->AllocateTop(count, alignment), count, alignment, "top");
  }
  [[nodiscard]] TSBM_ISA std::optional<std::uint64_t> AllocatePadded(std::uint64_t count,
                                                                     std::uint64_t alignment) {
    return Allocated(heap_->AllocatePadded(count, alignment), count, alignment, "padded");
  }

  [[nodiscard]] TSBM_ISA bool Reserve(std::uint64_t first, std::uint64_t count) {
    if (count == 0) return false;
    const std::string name = NewName();
    Write("reserve", name, first, count);
    return Keep(name, heap_->Reserve(first, count) ? std::optional(first) : std::nullopt)
        .has_value();
  }

  [[nodiscard]] TSBM_ISA bool Resize(std::uint64_t first, std::uint64_t count) {
    if (count != 0 && names_.contains(first)) Write("resize", names_[first], count);
    return heap_->Resize(first, count);
  }

  TSBM_ISA bool Free(std::uint64_t first) {
    if (const auto entry = names_.extract(first)) Write("free", entry.mapped());
    return heap_->Free(first);
  }

  TSBM_ISA void Reset() {
    heap_->ForEachAllocation([this](std::uint64_t first, std::uint64_t) { Free(first); });
  }

  /// Only a change is written, since the storage may refuse what a replay would grant.
  [[nodiscard]] TSBM_ISA bool SetNumPages(std::uint64_t pages) {
    if (!heap_->SetNumPages(pages)) return false;
    if (pages != 0) Write("pages", pages);
    return true;
  }

  /// Writes each move, so that the replay needs to know neither the pins nor the alignments.
  template <typename AlignmentOf, typename Moved>
  TSBM_ISA std::uint64_t Defragment(std::uint64_t budget, AlignmentOf alignment_of, Moved moved) {
    const auto follow = [&](std::uint64_t from, std::uint64_t to, std::uint64_t count) {
      if (auto entry = names_.extract(from)) Write("move", names_[to] = entry.mapped(), to);
      moved(from, to, count);
    };
    return heap_->Defragment(budget, alignment_of, follow);
  }

 private:
  TSBM_ISA std::string NewName() { return std::string("a").append(std::to_string(++named_)); }

  TSBM_ISA std::optional<std::uint64_t> Allocated(std::optional<std::uint64_t> first,
                                                  std::uint64_t count, std::uint64_t alignment,
                                                  std::string_view search) {
    if (count == 0 || alignment == 0) return first;
    const std::string name = NewName();
    alignment == 1 ? Write("alloc", name, count, search)
                   : Write("alloc", name, count, "align", alignment, search);
    return Keep(name, first);
  }

  /// A refused request is freed at once, in case the replay has room for it.
  TSBM_ISA std::optional<std::uint64_t> Keep(const std::string& name,
                                             std::optional<std::uint64_t> first) {
    first ? void(names_[*first] = name) : Write("free", name);
    return first;
  }

  template <typename... Words>
  TSBM_ISA void Write(std::string_view verb, const Words&... words) {
    line_ = verb;
    (Append(words), ...);
    sink_(line_ += '\n');
  }
  TSBM_ISA void Append(std::string_view word) {
    if (!word.empty()) line_.append(1, ' ').append(word);
  }
  /// A script's numbers stop at 2^63 - 1, which is refused as any larger one is.
  TSBM_ISA void Append(std::uint64_t number) {
    Append(std::to_string((std::min)(number, std::uint64_t{INT64_MAX})));
  }

  MipFieldAllocator<Storage>* heap_;
  Sink sink_;
  std::map<std::uint64_t, std::string> names_;  // By first page.
  std::uint64_t named_ = 0;
  std::string line_;
};

}  // namespace tsbm
