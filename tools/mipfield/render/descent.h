// The plain search for one request, slot by slot.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/diagram/tree_diagram.h"
#include "common/io/json.h"
#include "mipfield/heaps.h"

namespace tsbm::cli {

class Descent {
 public:
  /// Searches the heap as it is now, and keeps no hold on it.
  Descent(const FirstFitHeap& heap, std::uint64_t count, std::uint64_t alignment);

  /// The tree with only the slots that were read, and what each told.
  std::string Draw(Slot focus) const;
  /// Those slots in order, each as [mip, slot].
  Json ToJson() const;

 private:
  struct Visit {
    Slot slot;
    char symbol;
    std::uint64_t first;  ///< The lowest place still possible, before the slot was read.
  };

  std::string Verdict(const Visit& visit) const;

  MipShape shape_;
  PlainSearch search_;
  std::vector<Visit> visits_;
  bool found_ = false;
};

}  // namespace tsbm::cli
