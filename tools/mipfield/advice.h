// Which allocator suits a trace, going by how each did on it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/pages/any_allocator.h"

namespace tsbm::cli {

/// How one allocator did.
struct Showing {
  AllocatorKind kind{};
  std::vector<std::string_view> lacks{};  ///< The trace's operations that it does not have.
  std::uint64_t failed = 0;
  std::uint64_t peak_end = 0;
  std::uint64_t metadata_bytes = 0;
  double nanoseconds = 0;  ///< For a call; 0 if none was timed.
};

struct Advice {
  AllocatorKind kind;
  std::string why;  ///< A clause, without a full stop.
};

/// Plain is never the answer, since first-fit gives its placements faster.
Advice Advise(const Showing& first_fit, const Showing& gap);

}  // namespace tsbm::cli
