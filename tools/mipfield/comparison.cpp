#include "mipfield/comparison.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <type_traits>
#include <variant>

namespace tsbm::cli {
namespace {

using Clock = std::chrono::steady_clock;

// What an engine would declare: the commonest alignments that a request's own size does not imply.
std::vector<std::uint64_t> WorthDeclaring(std::span<const Call> calls) {
  std::map<std::uint64_t, std::uint64_t> uses;
  for (const Call& call : calls) {
    if (call.alignment > 1 && call.alignment != call.count && call.search != PageSearch::kQuick) {
      ++uses[call.alignment];
    }
  }
  std::vector<std::uint64_t> declared;
  while (!uses.empty() && declared.size() < kMaxDeclaredAlignments) {
    const auto commonest = std::ranges::max_element(uses, {}, [](auto use) { return use.second; });
    declared.push_back(uses.extract(commonest).key());
  }
  return declared;
}

// Only plain can be so slow that it has to be stopped, and then reading the clock costs it little.
template <typename Heap>
Cost TimeOnce(Heap& heap, std::span<const Call> calls) {
  Cost cost;
  const Clock::time_point start = Clock::now();
  for (const Call& call : calls) {
    if constexpr (std::is_same_v<Heap, PlainHeap>) {
      if (heap.NumPages() > kMostPlainPages) break;
      if (cost.calls_timed % 8 == 7 && Clock::now() - start > std::chrono::seconds(1)) break;
    }
    Perform(heap, call);
    ++cost.calls_timed;
  }
  const std::chrono::duration<double, std::nano> elapsed = Clock::now() - start;
  cost.nanoseconds =
      elapsed.count() / static_cast<double>(std::max<std::size_t>(cost.calls_timed, 1));
  cost.metadata_bytes = heap.MetadataBytes();
  return cost;
}

}  // namespace

Adapted Adapt(const Trace& trace, std::uint64_t pages, AllocatorKind kind) {
  Adapted adapted{trace, pages, {}};
  if (kind == AllocatorKind::kFirstFit) return adapted;
  std::vector<Operation>& operations = adapted.trace.operations;
  operations.clear();
  std::vector<bool> asked(trace.names.size());
  for (Operation operation : trace.operations) {
    if (const std::string_view word = Lacks(kind, operation); !word.empty()) {
      if (std::ranges::count(adapted.lacks, word) == 0) adapted.lacks.push_back(word);
      if (operation.verb == Verb::kPages && operation.count <= kMaxPages) {
        adapted.pages = std::max(adapted.pages, operation.count);
      }
      if (operation.verb != Verb::kAlloc && operation.verb != Verb::kReserve) continue;
      if (operation.verb == Verb::kReserve) operation.argument = 1;
      operation.verb = Verb::kAlloc;
      operation.search = PageSearch::kAny;
    }
    if (operation.verb == Verb::kAlloc || operation.verb == Verb::kReserve) {
      // A script may ask again for what first-fit refused, and this allocator granted.
      if (asked[operation.name]) operations.push_back({Verb::kFree, operation.name});
      asked[operation.name] = true;
    }
    operations.push_back(operation);
  }
  return adapted;
}

std::string_view StandIn(std::string_view word) {
  if (word == Keyword(Verb::kPages)) return "it had the largest heap throughout";
  const bool moves = word == Keyword(Verb::kDefrag) || word == Keyword(Verb::kMove);
  return moves ? "it was left out" : "it ran as an ordinary alloc";
}

Cost Measure(AllocatorKind kind, std::uint64_t pages, const Simulation& run,
             std::span<const Call> calls) {
  if (pages == 0) pages = kind == AllocatorKind::kGap ? kMaxPages : run.PeakReach();
  const std::vector<std::uint64_t> declared = WorthDeclaring(calls);

  const Clock::time_point start = Clock::now();
  Cost best;
  for (int round = 0; round == 0 || Clock::now() - start < std::chrono::milliseconds(30); ++round) {
    AnyAllocator heap =
        MakeHeap(kind, {pages, declared, std::max<std::uint64_t>(run.PeakAllocations(), 1)});
    const Cost cost = std::visit([&](auto& made) { return TimeOnce(made, calls); }, heap);
    if (round == 0 || cost.nanoseconds < best.nanoseconds) best = cost;
  }
  return best;
}

}  // namespace tsbm::cli
