#include "mipfield/simulation.h"

#include <algorithm>
#include <functional>
#include <map>

#include "common/io/console.h"
#include "tsbm/base/text.h"

namespace tsbm::cli {
namespace {

std::vector<std::uint64_t> CommonestAlignments(const Trace& trace) {
  std::map<std::uint64_t, std::size_t> uses;
  std::vector<std::uint64_t> alignments;
  for (const Operation& operation : trace.operations) {
    if (operation.verb != Verb::kAlloc || operation.argument == 1) continue;
    if (uses[operation.argument]++ == 0) alignments.push_back(operation.argument);
  }
  std::ranges::sort(alignments, std::greater(), [&](std::uint64_t each) { return uses[each]; });
  alignments.resize(std::min(alignments.size(), kMaxDeclaredAlignments));
  return alignments;
}

// The pages that a reserve or a resize asks for. Two numbers below 2^63 cannot overflow.
Run Wanted(const Operation& operation, Run held) {
  const std::uint64_t first = operation.verb == Verb::kReserve ? operation.argument : held.begin;
  return {first, first + operation.count};
}

// The first used page from `page` on, which must exist: up past free slots, then down.
std::uint64_t FirstUsed(const Simulation::Allocator& heap, std::uint64_t page) {
  const std::uint64_t leaves = heap.NumLevels() - 1;
  Slot at{leaves, page};
  while (!heap.Any(at.mip, at.slot)) {
    at = at.slot % 2 == 0 ? Slot{at.mip, at.slot + 1} : Slot{at.mip - 1, at.slot / 2 + 1};
  }
  for (; at.mip < leaves; ++at.mip) at.slot = 2 * at.slot + !heap.Any(at.mip + 1, 2 * at.slot);
  return at.slot;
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
    : trace_(trace), grows_(pages == 0), declared_(CommonestAlignments(trace)) {
  Rebuild(grows_ ? 1024 : pages);
}

void Simulation::Rebuild(std::uint64_t pages) {
  auto larger = std::make_unique<Allocator>(pages, declared_);
  if (!*larger || (allocator_ && !allocator_->CopyTo(*larger))) throw NoMemoryForPages(pages);
  allocator_ = std::move(larger);
}

std::optional<std::uint64_t> Simulation::Request(const Operation& operation, Run held) {
  if (operation.verb == Verb::kAlloc) {
    return allocator_->Allocate(operation.count, operation.argument);
  }
  const std::uint64_t first = Wanted(operation, held).begin;
  const bool granted = operation.verb == Verb::kReserve
                           ? allocator_->Reserve(first, operation.count)
                           : allocator_->Resize(first, operation.count);
  return granted ? std::optional(first) : std::nullopt;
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
    allocator_->Free(before.begin);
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
    Rebuild(Heap().NumPages() * 2);
    first = Request(operation, before);
  }
  if (!first) return Step{before, before, true};
  held = {*first, *first + operation.count};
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
  return fmt::format("page {} is in use", FirstUsed(Heap(), std::max(wanted.begin, held.end)));
}

HeapView Simulation::View() const {
  std::vector<Owner> owners;
  for (std::size_t name = 0; name < held_.size(); ++name) {
    if (held_[name].Length() > 0) owners.push_back({trace_.names[name], held_[name]});
  }
  return {Heap(), std::move(owners)};
}

}  // namespace tsbm::cli
