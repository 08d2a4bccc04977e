#include "mipfield/simulation.h"

#include <algorithm>
#include <utility>

#include "common/io/console.h"
#include "tsbm/base/text.h"

namespace tsbm::cli {
namespace {

constexpr std::size_t kMostTwins = 8;

// The pages that a reserve or a resize asks for. Two numbers below 2^63 cannot overflow.
Run Wanted(const Operation& operation, Run held) {
  const std::uint64_t first = operation.verb == Verb::kReserve ? operation.argument : held.begin;
  return {first, first + operation.count};
}

}  // namespace

std::optional<std::uint64_t> Step::FirstPage() const {
  if (no_room || before.Length() + after.Length() == 0) return std::nullopt;
  return after.Length() > 0 ? after.begin : before.begin;
}

Change Step::Changed() const {
  if (before.Length() == 0) return {after, true};
  if (after.Length() == 0) return {before, false};
  return {{std::min(before.end, after.end), std::max(before.end, after.end)},
          after.end > before.end};
}

Simulation::Simulation(const Trace& trace, std::uint64_t pages)
    : trace_(trace), grows_(pages == 0) {
  Rebuild(twins_[0], grows_ ? 1024 : pages);
}

void Simulation::Rebuild(Twin& twin, std::uint64_t pages) {
  auto fresh = std::make_unique<Allocator>(pages, twin.declared);
  if (!*fresh || (twins_[0].allocator && !Heap().CopyTo(*fresh))) throw NoMemoryForPages(pages);
  twin.allocator = std::move(fresh);
}

Simulation::Allocator& Simulation::TwinFor(std::uint64_t alignment) {
  for (const Twin& twin : twins_) {
    if (alignment == 1 || std::ranges::count(twin.declared, alignment) > 0) return *twin.allocator;
  }
  const bool full = twins_.back().declared.size() == kMaxDeclaredAlignments;
  if (!full || twins_.size() < kMostTwins) {
    if (full) twins_.emplace_back();
    twins_.back().declared.push_back(alignment);
    Rebuild(twins_.back(), Heap().NumPages());
  } else if (!std::exchange(noted_alignments_, true)) {
    Note(
        fmt::format("mipfield: only {} alignments get an index, and a request for another steps "
                    "over every misaligned hole; if this is slow, round them to powers of two",
                    kMostTwins * kMaxDeclaredAlignments));
  }
  return *twins_.back().allocator;
}

std::optional<std::uint64_t> Simulation::Request(const Operation& operation, Run held) {
  std::optional<std::uint64_t> first = Wanted(operation, held).begin;
  Allocator* placed = nullptr;
  if (operation.verb == Verb::kAlloc) {
    placed = &TwinFor(operation.argument);
    first = placed->Allocate(operation.count, operation.argument);
  }
  for (const auto& [declared, heap] : twins_) {
    if (!first || heap.get() == placed) continue;
    const bool granted = operation.verb == Verb::kResize ? heap->Resize(*first, operation.count)
                                                         : heap->Reserve(*first, operation.count);
    if (!granted) return std::nullopt;
  }
  return first;
}

Result<Step> Simulation::Apply(const Operation& operation) {
  held_.resize(trace_.names.size());
  Run& held = held_[operation.name];
  const Run before = held;
  const bool is_new = operation.verb == Verb::kAlloc || operation.verb == Verb::kReserve;
  if (is_new && before.Length() > 0) {
    return Error{ErrorCode::kBadText,
                 fmt::format("{} is still live; free it first, or use another name",
                             Quoted(trace_.names[operation.name])),
                 operation.line};
  }
  if (!is_new && before.Length() == 0) return Step{};
  if (operation.verb == Verb::kFree) {
    for (const Twin& twin : twins_) twin.allocator->Free(before.begin);
    owners_.erase(before.begin);
    return Step{before, held = {}};
  }

  // What first fit finds in a heap, it would also find in any larger one.
  std::optional<std::uint64_t> first = Request(operation, before);
  while (!first && grows_ &&
         (operation.verb == Verb::kAlloc || Wanted(operation, before).end > Heap().NumPages())) {
    if (Heap().NumPages() == kMaxPages || operation.count > kMaxPages) {
      return Error{ErrorCode::kPastLimit,
                   fmt::format("this passes the limit of 2^32 pages{}",
                               trace_.timed ? "; use a larger --page-size" : ""),
                   operation.line};
    }
    for (Twin& twin : twins_) Rebuild(twin, twin.allocator->NumPages() * 2);
    first = Request(operation, before);
  }
  if (!first) return Step{before, before, true};
  held = {*first, *first + operation.count};
  owners_[*first] = {trace_.names[operation.name], held, operation.name};
  peak_live_ = std::max(peak_live_, Heap().UsedPages());
  peak_end_ = std::max(peak_end_, held.end);
  return Step{before, held};
}

std::string Simulation::WhyNoRoom(const Operation& operation) const {
  const std::uint64_t free = Heap().FreePages();
  const std::uint64_t largest = Heap().LargestFreeRun();
  if (operation.verb == Verb::kAlloc) {
    const std::string state = fmt::format("{} free, largest run {}", Count(free, "page"), largest);
    if (operation.count > free) return fmt::format("too full: {}", state);
    if (operation.count > largest) return fmt::format("fragmented: {}", state);
    return fmt::format("no aligned place: {}", state);
  }
  const Run held = held_[operation.name];
  const Run wanted = Wanted(operation, held);
  if (wanted.end > Heap().NumPages()) {
    return fmt::format("past the end: the last page is {}", Heap().NumPages() - 1);
  }
  const std::uint64_t from = std::max(wanted.begin, held.end);
  return fmt::format("page {} is in use", std::max(from, FirstEndingAfter(owners_, from)->first));
}

}  // namespace tsbm::cli
