// Tables of lifetimes: a CSV of id, lower, upper and size.
#pragma once

#include <cstdint>
#include <string_view>

#include "mipfield/trace.h"
#include "tsbm/base/result.h"

namespace tsbm::cli {

/// Decoded text, which may be untrusted: a table if it has a table's header, or else a script.
Result<Trace> ParseTrace(std::string_view text, std::uint64_t page_size);

}  // namespace tsbm::cli
