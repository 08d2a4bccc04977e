// The plain search for one request, slot by slot.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "common/diagram/tree_diagram.h"
#include "common/io/console.h"
#include "common/io/json.h"
#include "tsbm/pages/any_allocator.h"

namespace tsbm::cli {

class Descent {
 public:
  /// Searches the heap as it is now, and keeps no hold on it.
  Descent(const FirstFitHeap& heap, std::uint64_t count, std::uint64_t alignment)
      : shape_{heap.NumPages()}, search_{count, alignment} {
    found_ = search_.Descend(heap, [&](std::uint64_t mip, std::uint64_t slot) {
      const char symbol = heap.All(mip, slot) ? '#' : heap.Any(mip, slot) ? '+' : '.';
      visits_.push_back({{mip, slot}, symbol, search_.first});
    });
  }

  /// The tree with only the slots that were read, and what each told.
  std::string Draw(Slot focus) const {
    std::map<std::pair<std::uint64_t, std::uint64_t>, char> symbols;
    for (const Visit& visit : visits_) symbols[{visit.slot.mip, visit.slot.slot}] = visit.symbol;
    const auto was_read = [&](Slot slot) { return symbols.contains({slot.mip, slot.slot}); };
    const auto answer = [&](Run column) {
      return found_ && column.end > search_.first && column.begin < search_.first + search_.count
                 ? '^'
                 : ' ';
    };
    const TreeDiagram diagram(shape_.leaves, focus);
    std::string text = diagram.Draw(
        [&](Slot slot) { return was_read(slot) ? symbols[{slot.mip, slot.slot}] : '?'; }, {answer},
        was_read);

    constexpr std::size_t kListedAtEachEnd = 12;
    for (std::size_t i = 0; i < visits_.size(); ++i) {
      if (i == kListedAtEachEnd && visits_.size() > 2 * kListedAtEachEnd + 1) {
        text += fmt::format("  ... {} more\n", visits_.size() - 2 * kListedAtEachEnd);
        i = visits_.size() - kListedAtEachEnd;
      }
      const auto [slot, symbol, first] = visits_[i];
      text +=
          fmt::format("  {} {:<6} {:<15} {}\n", symbol, fmt::format("{},{}", slot.mip, slot.slot),
                      PagesText(shape_.PagesOf(slot.mip, slot.slot)), Verdict(visits_[i]));
    }
    return text + fmt::format("The search read {} of {}; a ? is one that it did not need.\n{}",
                              visits_.size(), Count(shape_.Offset(shape_.Levels(), 1), "slot"),
                              diagram.Hint(search_.first));
  }

  /// Those slots in order, each as [mip, slot].
  Json ToJson() const {
    Json slots = Json::array();
    for (const Visit& visit : visits_) slots.push_back({visit.slot.mip, visit.slot.slot});
    return slots;
  }

 private:
  struct Visit {
    Slot slot;
    char symbol;
    std::uint64_t first;  ///< The lowest place still possible, before the slot was read.
  };

  std::string Verdict(const Visit& visit) const {
    const std::uint64_t end = shape_.PagesOf(visit.slot.mip, visit.slot.slot).end;
    if (visit.symbol == '+') return "ANY but not ALL: look at its halves";
    if (visit.symbol == '#') {
      return fmt::format("ALL: start again at page {}",
                         DivideUp(end, search_.alignment) * search_.alignment);
    }
    const std::uint64_t free = end - visit.first;
    return fmt::format("not ANY: {} free from page {}, {}", free, visit.first,
                       free >= search_.count ? "enough" : "too few");
  }

  MipShape shape_;
  PlainSearch search_;
  std::vector<Visit> visits_;
  bool found_ = false;
};

}  // namespace tsbm::cli
