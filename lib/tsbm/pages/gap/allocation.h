// What a GapAllocator answers.
#pragma once

#include <cstdint>

#include "tsbm/pages/detail/bits.h"

namespace tsbm {

/// Names one allocation to the allocator that made it. 0 names none.
enum class GapHandle : std::uint64_t {};

enum class GapRefusal : std::uint8_t {
  kNone,
  kNoRoom,      ///< There is no place for it.
  kNoQuickFit,  ///< None of the gaps tried fits, but another may: AllocateExhaustive will tell.
  kNoNodes,     ///< MaxAllocations are live, whether or not there is room: see GrowNodes.
  kBadRequest,  ///< The count or the alignment is 0.
};

/// Tests true if granted.
struct GapAllocation {
  std::uint64_t first = 0;
  GapHandle handle{};
  GapRefusal refusal = GapRefusal::kNone;

  TSBM_ISA constexpr explicit operator bool() const { return refusal == GapRefusal::kNone; }
};

}  // namespace tsbm
