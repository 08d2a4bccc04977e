#pragma once

#include "tsbm/terrain/stroke.h"

namespace tsbm::detail {

/// Also adds the stroke's dabs to `dabs`, without placing them, and refuses a total past the limit.
Status CheckStroke(const Stroke& stroke, std::int64_t& dabs);

}  // namespace tsbm::detail
