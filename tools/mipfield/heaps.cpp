#include "mipfield/heaps.h"

#include <algorithm>
#include <variant>

#include "common/io/console.h"
#include "tsbm/base/text.h"

namespace tsbm::cli {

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
  const Verb other = kind == AllocatorKind::kGap ? Verb::kReserve : Verb::kPages;
  const bool moves = operation.verb == Verb::kDefrag || operation.verb == Verb::kMove;
  return moves || operation.verb == other ? Keyword(operation.verb) : "";
}

AnyAllocator MakeHeap(AllocatorKind kind, const HeapPlan& plan) {
  AnyAllocator heap = plan.Make(kind);
  if (std::visit([](const auto& made) { return !made; }, heap)) throw NoMemoryForPages(plan.pages);
  return heap;
}

}  // namespace tsbm::cli
