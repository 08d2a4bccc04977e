// The library's allocators by name, and one way to call any of them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/cli/command.h"
#include "mipfield/io/trace.h"
#include "tsbm/pages/gap/allocator.h"
#include "tsbm/pages/mip_field_allocator.h"
#include "tsbm/pages/plain/allocator.h"

namespace tsbm::cli {

enum class AllocatorKind : std::uint8_t { kFirstFit, kPlain, kGap };
inline constexpr std::array<std::string_view, 3> kAllocatorNames{"first-fit", "plain", "gap"};

inline std::string_view NameOf(AllocatorKind kind) { return kAllocatorNames[std::size_t(kind)]; }
Option AllocatorOption(std::optional<AllocatorKind>& kind);

/// The word of an operation that this allocator lacks, or nothing. First-fit lacks none.
std::string_view Lacks(AllocatorKind kind, const Operation& operation);

/// The plain allocator writes a slot for every page, so one call on more would take seconds.
inline constexpr std::uint64_t kMostPlainPages = 1 << 24;

/// One call of an allocator. Its verb is not kShow, kDefrag or kMove.
struct Call {
  Verb verb;
  Search search = Search::kLowest;
  std::size_t name = 0;
  std::uint64_t first = 0;  ///< Of any but kAlloc and kPages.
  std::uint64_t count = 0;
  std::uint64_t alignment = 1;
};

using FirstFitHeap = MipFieldAllocator<HeapStorage>;
using PlainHeap = PlainAllocator<HeapStorage>;
struct GapHeap : GapAllocator<HeapStorage> {
  using GapAllocator::GapAllocator;
  std::vector<GapHandle> handles;  ///< By name.
};
using AnyHeap = std::variant<FirstFitHeap, PlainHeap, GapHeap>;

/// Each ignores what it has no use for. Throws Failure if memory is short.
AnyHeap MakeHeap(AllocatorKind kind, std::uint64_t pages, std::uint64_t allocations = 64,
                 std::span<const std::uint64_t> declared = {});

// Each makes a call that the allocator has, and gives the first page, or nothing for a refusal.
std::optional<std::uint64_t> Perform(FirstFitHeap& heap, const Call& call);
std::optional<std::uint64_t> Perform(PlainHeap& heap, const Call& call);
std::optional<std::uint64_t> Perform(GapHeap& heap, const Call& call);

}  // namespace tsbm::cli
