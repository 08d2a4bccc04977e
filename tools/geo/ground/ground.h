#pragma once

#include "geo/commands.h"

namespace tsbm::geo {

/// All of `tsbm ground`. Throws Failure.
void MakeGround(const cli::Operands& files, const GroundOptions& options);

}  // namespace tsbm::geo
