// The readers, one a file. Each checks the header, calls Announce, and only then decodes.
#pragma once

#include "tsbm/image/detail/reader.h"

namespace tsbm::detail {

Result<Pixels> ReadPng(Bytes file, const ReadOptions& options);

}  // namespace tsbm::detail
