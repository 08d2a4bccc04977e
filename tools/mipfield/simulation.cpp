#include "mipfield/simulation.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <variant>

#include "common/io/console.h"
#include "tsbm/base/text.h"

namespace tsbm::cli {
namespace {

constexpr std::size_t kMostTwins = 8;

// The pages that a reserve, resize or move asks for. Two numbers below 2^63 cannot overflow.
Run Wanted(const Operation& operation, Run held) {
  if (operation.verb == Verb::kMove)
    return {operation.argument, operation.argument + held.Length()};
  const std::uint64_t first = operation.verb == Verb::kReserve ? operation.argument : held.begin;
  return {first, first + operation.count};
}

ErrorCode CodeOf(RestoreResult result) {
  if (result == RestoreResult::kNotAHeap) return ErrorCode::kBadMagic;
  if (result == RestoreResult::kNewerVersion) return ErrorCode::kBadVersion;
  return result == RestoreResult::kTooManyAllocations ? ErrorCode::kPastLimit : ErrorCode::kDamaged;
}

constexpr std::string_view kPageLimit = "this passes the limit of 2^32 pages";
constexpr std::string_view kPlainLimit =
    "this passes the plain allocator's limit of 2^24 pages; first-fit gives the same placements";

}  // namespace

Option AllocatorOption(std::optional<AllocatorKind>& kind) {
  const auto parse = [](std::string_view text) -> Result<AllocatorKind> {
    const auto name = std::ranges::find(kAllocatorNames, Lower(text));
    if (name != kAllocatorNames.end()) return AllocatorKind(name - kAllocatorNames.begin());
    return Error{
        ErrorCode::kBadValue,
        fmt::format("there is no allocator {}; use first-fit, plain or gap", Quoted(text))};
  };
  return ParsedOption("--allocator", "NAME", kind, parse, "first-fit (default), plain or gap");
}

std::string_view Lacks(AllocatorKind kind, const Operation& operation) {
  if (kind == AllocatorKind::kFirstFit) return {};
  if (operation.search != PageSearch::kAny) return Keyword(operation.search);
  const Verb verb = operation.verb;
  const bool own_lack = kind == AllocatorKind::kGap ? verb == Verb::kReserve
                                                    : verb == Verb::kPages || verb == Verb::kDefrag;
  return own_lack || verb == Verb::kMove ? Keyword(verb) : "";
}

AnyAllocator MakeHeap(AllocatorKind kind, const HeapPlan& plan) {
  AnyAllocator heap = plan.Make(kind);
  if (std::visit([](const auto& made) { return !made; }, heap)) throw NoMemoryForPages(plan.pages);
  return heap;
}

Change Step::Changed() const {
  if (before.Length() == 0) return {after, true};
  if (after.Length() == 0) return {before, false};
  return {{std::min(before.end, after.end), std::max(before.end, after.end)},
          after.end > before.end};
}

Simulation::Simulation(const Trace& trace, std::uint64_t pages, AllocatorKind kind)
    : trace_(trace), kind_(kind), grows_(pages == 0), twins_(1) {
  if (kind == AllocatorKind::kPlain && pages > kMostPlainPages) {
    throw InputFailure({ErrorCode::kPastLimit, std::string(kPlainLimit)});
  }
  Mirror({.verb = Verb::kPages, .count = grows_ ? 1024 : pages}, nullptr);
  // Gap's metadata does not depend on the pages, so it has room for all from the start.
  if (kind == AllocatorKind::kGap) other_ = MakeHeap(kind, {grows_ ? kMaxPages : pages});
  if (kind == AllocatorKind::kPlain) other_ = MakeHeap(kind, {Heap().NumPages()});
}

HeapView Simulation::View() const {
  if (kind_ == AllocatorKind::kPlain) return {std::get<PlainHeap>(other_.value()), owners_};
  return {Heap(), owners_};
}

FirstFitHeap& Simulation::TwinFor(std::uint64_t alignment) {
  for (Twin& twin : twins_) {
    if (alignment == 1 || std::ranges::count(twin.declared, alignment) > 0) return twin.heap;
  }
  const bool full = twins_.back().declared.size() == kMaxDeclaredAlignments;
  if (!full || twins_.size() < kMostTwins) {
    if (full) twins_.emplace_back();
    Twin& twin = twins_.back();
    twin.declared.push_back(alignment);
    FirstFitHeap fresh(Heap().NumPages(), twin.declared);
    if (!fresh || !Heap().CopyTo(fresh)) throw NoMemoryForPages(Heap().NumPages());
    twin.heap = std::move(fresh);
  } else if (!std::exchange(noted_alignments_, true)) {
    Note(
        fmt::format("mipfield: only {} alignments get an index, and a request for another steps "
                    "over every misaligned hole; if this is slow, round them to powers of two",
                    kMostTwins * kMaxDeclaredAlignments));
  }
  return twins_.back().heap;
}

// Repeats on the twins what one allocator has granted.
void Simulation::Mirror(const Call& call, const FirstFitHeap* except) {
  for (Twin& twin : twins_) {
    [[maybe_unused]] const bool agrees = &twin.heap == except || bool(Perform(twin.heap, call));
    assert(agrees);
  }
}

PageGrant Simulation::Request(const Call& call) {
  FirstFitHeap* const twin =
      other_ ? nullptr : &TwinFor(call.search == PageSearch::kQuick ? 1 : call.alignment);
  const PageGrant got = other_
                            ? std::visit([&](auto& heap) { return Perform(heap, call); }, *other_)
                            : Perform(*twin, call);
  if (!got) return got;
  if (call.verb != Verb::kPages && got.first + call.count > Heap().NumPages()) {
    GrowTo(std::bit_ceil(got.first + call.count));  // After gap, which had the room.
  }
  const Verb verb = call.verb == Verb::kAlloc ? Verb::kReserve : call.verb;
  Mirror({.verb = verb, .first = got.first, .count = call.count}, twin);
  return got;
}

// False past the limit.
bool Simulation::GrowTo(std::uint64_t pages) {
  if (pages > (kind_ == AllocatorKind::kPlain ? kMostPlainPages : kMaxPages)) return false;
  Mirror({.verb = Verb::kPages, .count = pages}, nullptr);
  if (kind_ != AllocatorKind::kPlain) return true;
  auto& plain = std::get<PlainHeap>(other_.emplace(MakeHeap(kind_, {pages})));
  for (const auto& [first, owner] : owners_) {
    Perform(plain, {.verb = Verb::kReserve, .first = first, .count = owner.pages.Length()});
  }
  return true;
}

void Simulation::Hold(std::size_t name, Run pages, std::uint64_t id) {
  held_[name].id = id;
  const Run before = std::exchange(held_[name].pages, pages);
  if (before.Length() > 0) owners_.erase(before.begin);
  if (pages.Length() > 0) owners_[pages.begin] = {trace_.names[name], pages, name};
  peak_.end = std::max(peak_.end, pages.end);
  if (grows_) peak_.reach = std::max(peak_.reach, pages.end);
  peak_.allocations = std::max<std::uint64_t>(peak_.allocations, owners_.size());
}

Result<Step> Simulation::Apply(const Operation& operation) {
  if (const std::string_view word = Lacks(kind_, operation); !word.empty()) {
    return Error{
        ErrorCode::kBadText,
        fmt::format("the {} allocator has no '{}'; use --allocator first-fit", NameOf(kind_), word),
        operation.line};
  }
  held_.resize(trace_.names.size());
  if (operation.verb == Verb::kPages) return SetPages(operation.count);
  if (operation.verb == Verb::kDefrag) return Defragment(operation.count);
  return Place(operation);
}

Result<Step> Simulation::Place(const Operation& operation) {
  const Run before = held_[operation.name].pages;
  const bool is_new = operation.verb == Verb::kAlloc || operation.verb == Verb::kReserve;
  if (is_new && before.Length() > 0) {
    return Error{ErrorCode::kBadText,
                 fmt::format("{} is still live; free it first, or use another name",
                             Quoted(trace_.names[operation.name])),
                 operation.line};
  }
  if (!is_new && before.Length() == 0) return Step{};
  const Run wanted = Wanted(operation, before);
  Call call{operation.verb, operation.search, wanted.begin, wanted.Length()};
  if (!is_new) call.id = held_[operation.name].id;
  if (operation.verb == Verb::kMove) call.verb = Verb::kReserve;
  if (operation.verb == Verb::kAlloc) call.alignment = operation.argument;
  if (grows_ && call.search == PageSearch::kTop) {
    return Error{ErrorCode::kBadText,
                 "'top' depends on the size of the heap; give --pages, or a 'pages' line before it",
                 operation.line};
  }

  // What first fit finds in a heap, it would also find in any larger one.
  PageGrant got = Request(call);
  const std::uint64_t reach = kind_ == AllocatorKind::kGap ? kMaxPages : 0;
  while (!got && grows_ &&
         (operation.verb == Verb::kAlloc || wanted.end > std::max(reach, Heap().NumPages()))) {
    if (reach != 0 || operation.count > kMaxPages || !GrowTo(Heap().NumPages() * 2)) {
      const std::string limit(kind_ == AllocatorKind::kPlain ? kPlainLimit : kPageLimit);
      const char* advice = trace_.timed ? "; use a larger --page-size" : "";
      return Error{ErrorCode::kPastLimit, limit + advice, operation.line};
    }
    got = Request(call);
  }
  Log(call);
  if (!got) return Step{before, before, true};
  if (operation.verb == Verb::kMove) {
    const Call release{.verb = Verb::kFree, .first = before.begin};
    Mirror(release, nullptr);
    Log(release);
    Hold(operation.name, wanted, wanted.begin);
    return Step{.result = call.count, .moves = {{operation.name, before, wanted}}};
  }
  if (grows_ && call.search == PageSearch::kQuick) {
    peak_.reach =
        std::max(peak_.reach, std::min(got.first + call.count + call.alignment, kMaxPages));
  }
  if (is_new) held_[operation.name].alignment = call.alignment;
  Hold(operation.name,
       operation.verb == Verb::kFree ? Run{} : Run{got.first, got.first + call.count}, got.id);
  peak_.live = std::max(peak_.live, Heap().UsedPages());
  return Step{before, held_[operation.name].pages, false, got.first};
}

Step Simulation::SetPages(std::uint64_t pages) {
  const Call call{.verb = Verb::kPages, .count = pages};
  if (pages > kMaxPages || !Request(call)) return {.no_room = true};
  Log(call);
  grows_ = false;
  return {.result = pages};
}

Step Simulation::Defragment(std::uint64_t budget) {
  Step step;
  const auto name_at = [&](std::uint64_t first) { return owners_.at(first).order; };
  const auto alignment_of = [&](std::uint64_t first) {
    const Held& held = held_[name_at(first)];
    if (other_ && log_ != nullptr) log_->alignments[GapHandle{held.id}] = held.alignment;
    return held.alignment;
  };
  const auto follow = [&](std::uint64_t from, std::uint64_t to, std::uint64_t count) {
    const Move move{name_at(from), {from, from + count}, {to, to + count}};
    for (const Call& call : {Call{.verb = Verb::kReserve, .first = to, .count = count},
                             Call{.verb = Verb::kFree, .first = from}}) {
      Mirror(call, other_ ? nullptr : &Heap());
      if (!other_) Log(call);
    }
    Hold(move.name, move.to, other_ ? held_[move.name].id : to);
    step.moves.push_back(move);
  };
  step.result = WithPlacer(*this, [&](auto& heap) {
    // A heap that grows as needed is defragmented within the pages that it has needed so far.
    const Call narrow{.verb = Verb::kPages, .count = grows_ ? peak_.reach : heap.NumPages()};
    const Call widen{.verb = Verb::kPages, .count = heap.NumPages()};
    Perform(heap, narrow);
    const std::uint64_t moved = DefragmentWithin(heap, budget, alignment_of, follow);
    Perform(heap, widen);
    for (const Call& call : {narrow, Call{.verb = Verb::kDefrag, .count = budget}, widen}) {
      if (other_) Log(call);
    }
    return moved;
  });
  return step;
}

Status Simulation::Restore(std::span<const std::uint8_t> saved,
                           const std::function<std::size_t()>& new_name) {
  RestoreResult result = twins_[0].heap.Restore(saved, kMaxPages);
  if (other_ && result == RestoreResult::kRestored) {
    result = std::get<GapHeap>(*other_).Restore(saved);
  }
  if (result == RestoreResult::kTooManyPages) {
    return Error{ErrorCode::kPastLimit,
                 "the saved heap passes the limit of 2^32 pages, or there is no memory for it"};
  }
  if (result != RestoreResult::kRestored) return Error{CodeOf(result), Describe(result)};
  if (!Heap()) return Error{ErrorCode::kBadValue, "the saved heap has no pages"};
  grows_ = false;
  WithPlacer(*this, [&](const auto& heap) {
    heap.ForEachAllocation([&](std::uint64_t first, std::uint64_t count, auto... handle) {
      const std::size_t name = new_name();
      held_.resize(trace_.names.size());
      Hold(name, {first, first + count}, PageGrant{first, std::uint64_t(handle)...}.id);
    });
  });
  return {};
}

std::vector<std::uint8_t> Simulation::Save() const {
  return WithPlacer(*this, [](const auto& heap) {
    std::vector<std::uint8_t> bytes(heap.Save());
    heap.Save(bytes);
    return bytes;
  });
}

std::string Simulation::WhyNoRoom(const Operation& operation) const {
  const std::uint64_t free = Heap().FreePages();
  const std::uint64_t largest = Heap().LargestFreeRun();
  if (operation.verb == Verb::kAlloc) {
    const std::string state = fmt::format("{} free, largest run {}", Count(free, "page"), largest);
    if (operation.count > free) return fmt::format("too full: {}", state);
    if (operation.count > largest) return fmt::format("fragmented: {}", state);
    if (operation.search == PageSearch::kQuick) return fmt::format("no padded place: {}", state);
    return fmt::format("no aligned place: {}", state);
  }
  const auto in_use = [this](std::uint64_t from) {
    return fmt::format("page {} is in use", std::max(from, FirstEndingAfter(owners_, from)->first));
  };
  if (operation.verb == Verb::kPages) {
    return operation.count > kMaxPages ? "past the limit of 2^32 pages" : in_use(operation.count);
  }
  const Run held = held_[operation.name].pages;
  const Run wanted = Wanted(operation, held);
  if (!grows_ && wanted.end > Heap().NumPages()) {
    return fmt::format("past the end: the last page is {}", Heap().NumPages() - 1);
  }
  return in_use(operation.verb == Verb::kResize ? held.end : wanted.begin);
}

}  // namespace tsbm::cli
