// An allocator's state, with who owns what, for people and as JSON.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "common/diagram/tree_diagram.h"
#include "common/io/json.h"
#include "tsbm/pages/mip_field_allocator.h"

namespace tsbm::cli {

inline constexpr std::string_view kSlotKey =
    "A slot is . free, + partly used (ANY) or # full (ANY and ALL).";

struct Owner {
  std::string name;
  Run pages;
  std::size_t order = 0;  ///< Earlier owners are listed first, and get first pick of the letters.
};
using Owners = std::map<std::uint64_t, Owner>;  ///< By first page.

Owners::const_iterator FirstEndingAfter(const Owners& owners, std::uint64_t page);

/// The pages that the last operation took, or gave up.
struct Change {
  Run pages;
  bool taken = false;
};

class HeapView {
 public:
  /// Both must outlive the view.
  template <typename Allocator>
  HeapView(const Allocator& allocator, const Owners& owners)
      : pages_(allocator.NumPages()),
        used_(allocator.UsedPages()),
        largest_free_(allocator.LargestFreeRun()),
        any_([&allocator](Slot at) { return allocator.Any(at.mip, at.slot); }),
        all_([&allocator](Slot at) { return allocator.All(at.mip, at.slot); }),
        owners_(owners) {}

  /// The tree, with the owners' letters under it and a key to them. It points out a `change`.
  std::string Draw(Slot focus, Change change = {}) const;
  /// A line of totals.
  std::string Summary() const;
  Json ToJson(std::string_view allocator = "first-fit") const;

 private:
  char Symbol(Slot slot) const { return all_(slot) ? '#' : any_(slot) ? '+' : '.'; }
  bool IsAllBut(Slot slot, Run except, char symbol) const;

  std::uint64_t pages_;
  std::uint64_t used_;
  std::uint64_t largest_free_;
  std::function<bool(Slot)> any_;
  std::function<bool(Slot)> all_;
  const Owners& owners_;
};

/// For an allocator that tests false though its page count is within the limit.
Failure NoMemoryForPages(std::uint64_t pages);

}  // namespace tsbm::cli
