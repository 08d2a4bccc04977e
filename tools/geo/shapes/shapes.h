#pragma once

#include "geo/commands.h"

namespace tsbm::geo {

/// All of `tsbm shapes`. Throws Failure.
void MakeShapes(const cli::Operands& files, const ShapesOptions& options);

}  // namespace tsbm::geo
