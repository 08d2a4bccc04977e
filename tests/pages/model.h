// What the allocator is checked against: first fit, one page at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "support/random.h"

namespace tsbm::test {

struct Dice : Random {
  using Random::Random;

  std::uint64_t Below(std::uint64_t bound) { return Next() % bound; }
  /// 1 to 2^bits, small numbers about as often as large ones.
  std::uint64_t Size(std::uint64_t bits) { return 1 + Below(std::uint64_t{1} << Below(bits + 1)); }
};

class NaiveAllocator {
 public:
  explicit NaiveAllocator(std::uint64_t pages) : used_(pages) {}

  std::optional<std::uint64_t> Allocate(std::uint64_t count, std::uint64_t alignment = 1) {
    if (count == 0) return std::nullopt;
    for (std::uint64_t first = 0; first + count <= used_.size();) {
      const std::uint64_t blocked = Find(1, first, first + count);
      if (blocked == first + count) return Reserve(first, count), first;
      first = (Find(0, blocked, used_.size()) + alignment - 1) / alignment * alignment;
    }
    return std::nullopt;
  }

  std::optional<std::uint64_t> AllocatePadded(std::uint64_t count, std::uint64_t alignment) {
    const auto run = Allocate(count + alignment - 1);
    if (!run) return std::nullopt;
    const std::uint64_t first = (*run + alignment - 1) / alignment * alignment;
    return Free(*run), Reserve(first, count), first;
  }

  std::optional<std::uint64_t> AllocateTop(std::uint64_t count, std::uint64_t alignment = 1) {
    for (std::uint64_t end = used_.size(); end >= count;) {
      const std::uint64_t first = (end - count) / alignment * alignment;
      if (Reserve(first, count)) return first;
      end = Find(1, first, first + count);
    }
    return std::nullopt;
  }

  bool SetNumPages(std::uint64_t pages) {
    if (pages < used_.size() && Any(pages, used_.size())) return false;
    used_.resize(pages);
    return true;
  }

  bool Reserve(std::uint64_t first, std::uint64_t count) {
    if (count == 0 || first + count > used_.size() || Any(first, first + count)) return false;
    std::fill_n(used_.data() + first, count, char{1});
    sizes_[first] = count;
    return true;
  }

  bool Resize(std::uint64_t first, std::uint64_t count) {
    const std::uint64_t size = SizeOf(first);
    if (!Free(first)) return false;
    if (Reserve(first, count)) return true;
    Reserve(first, size);
    return false;
  }

  bool Free(std::uint64_t first) {
    if (SizeOf(first) == 0) return false;
    std::fill_n(used_.data() + first, SizeOf(first), char{0});
    sizes_.erase(first);
    return true;
  }

  std::uint64_t SizeOf(std::uint64_t first) const {
    return sizes_.contains(first) ? sizes_.at(first) : 0;
  }
  const std::map<std::uint64_t, std::uint64_t>& Sizes() const { return sizes_; }

  std::uint64_t NumPages() const { return used_.size(); }

  bool Any(std::uint64_t begin, std::uint64_t end) const { return Find(1, begin, end) != end; }
  bool All(std::uint64_t begin, std::uint64_t end) const { return Find(0, begin, end) == end; }
  std::uint64_t FreePages() const { return std::count(used_.begin(), used_.end(), char{0}); }

  /// The length of each, by its first page.
  std::map<std::uint64_t, std::uint64_t> FreeRuns() const {
    std::map<std::uint64_t, std::uint64_t> runs;
    for (std::uint64_t page = 0; page < used_.size();) {
      const std::uint64_t begin = Find(0, page, used_.size());
      page = Find(1, begin, used_.size());
      if (page != begin) runs[begin] = page - begin;
    }
    return runs;
  }

  std::uint64_t LargestFreeRun() const {
    std::uint64_t largest = 0;
    for (const auto& [first, count] : FreeRuns()) largest = std::max(largest, count);
    return largest;
  }

 private:
  std::uint64_t Find(char value, std::uint64_t begin, std::uint64_t end) const {
    return std::min<std::uint64_t>(std::string_view(used_.data(), end).find(value, begin), end);
  }

  std::vector<char> used_;
  std::map<std::uint64_t, std::uint64_t> sizes_;
};

}  // namespace tsbm::test
