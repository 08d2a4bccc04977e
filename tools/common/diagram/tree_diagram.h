// The one renderer of trees: two columns a page, each slot centred over its pages.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/cli/command.h"
#include "tsbm/pages/mip_field.h"

namespace tsbm::cli {

using Run = PageRun;

constexpr std::uint64_t DivideUp(std::uint64_t value, std::uint64_t divisor) {
  return value / divisor + (value % divisor != 0);
}

struct Slot {
  std::uint64_t mip = 0;
  std::uint64_t slot = 0;

  bool operator==(const Slot&) const = default;
};

/// A line under the last mip, with a character for the pages of each column.
using Caption = std::function<char(Run pages)>;

class TreeDiagram {
 public:
  /// Of the subtree under `focus`, as far down as fits the terminal. Throws as RequireSlot does.
  TreeDiagram(std::uint64_t pages, Slot focus);

  /// The pages under the diagram.
  Run Pages() const { return shape_.PagesOf(focus_.mip, focus_.slot); }
  /// The pages under each of its columns.
  std::uint64_t ColumnPages() const { return shape_.Span(last_mip_); }

  /// The `stressed` slots stand out on a terminal that takes colour.
  std::string Draw(const std::function<char(Slot)>& symbol, const std::vector<Caption>& captions,
                   const std::function<bool(Slot)>& stressed) const;

  /// Empty if the diagram reaches the pages. Otherwise it says how to see more around `page`.
  std::string Hint(std::uint64_t page) const;

 private:
  std::vector<Slot> Slots() const;
  std::uint64_t Columns() const { return DivideUp(Pages().Length(), ColumnPages()); }
  std::size_t Width() const { return 2 * Columns() - 1; }
  std::size_t Centre(Slot slot) const;
  std::string Ruler() const;

  MipShape shape_;
  Slot focus_;
  std::uint64_t last_mip_;
};

/// Throws a usage failure, in the name of `flag`, unless a tree of `pages` has this slot.
void RequireSlot(std::uint64_t pages, Slot slot, std::string_view flag);

/// As many whole numbers as `form` has names, such as "MIP,SLOT".
Result<std::vector<std::uint64_t>> ParseAddress(std::string_view text, std::string_view form);
Option FocusOption(Slot& focus);
/// --pages, from 1 to the allocator's limit.
Option PagesOption(std::uint64_t& pages, std::string help);

/// "page 3", "pages 3 to 7".
std::string PagesText(Run pages);

}  // namespace tsbm::cli
