// An allocator's state, with who owns what, for people and as JSON.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/diagram/tree_diagram.h"
#include "common/io/json.h"
#include "tsbm/pages/mip_field_allocator.h"

namespace tsbm::cli {

inline constexpr std::string_view kSlotKey =
    "A slot is . free, + partly used (ANY) or # full (ANY and ALL).";

struct Owner {
  std::string name;
  Run pages;
};

/// The pages that the last operation took, or gave up.
struct Change {
  Run pages;
  bool taken = false;
};

class HeapView {
 public:
  /// The allocator must outlive the view. Earlier owners get first pick of the letters.
  template <typename Storage>
  HeapView(const MipFieldAllocator<Storage>& allocator, std::vector<Owner> owners)
      : pages_(allocator.NumPages()),
        used_(allocator.UsedPages()),
        largest_free_(allocator.LargestFreeRun()),
        any_([&allocator](Slot at) { return allocator.Any(at.mip, at.slot); }),
        all_([&allocator](Slot at) { return allocator.All(at.mip, at.slot); }),
        owners_(std::move(owners)) {}

  /// The tree, with the owners' letters under it and a key to them. It points out a `change`.
  std::string Draw(Slot focus, Change change = {}) const;
  /// A line of totals.
  std::string Summary() const;
  Json ToJson() const;

 private:
  char Symbol(Slot slot) const { return all_(slot) ? '#' : any_(slot) ? '+' : '.'; }

  std::uint64_t pages_;
  std::uint64_t used_;
  std::uint64_t largest_free_;
  std::function<bool(Slot)> any_;
  std::function<bool(Slot)> all_;
  std::vector<Owner> owners_;
};

/// For an allocator that tests false though its page count is within the limit.
Failure NoMemoryForPages(std::uint64_t pages);

}  // namespace tsbm::cli
