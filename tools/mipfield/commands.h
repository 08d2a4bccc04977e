// The subcommands of mipfield, one a file.
#pragma once

#include "common/cli/command.h"

namespace tsbm::cli {

Command SimCommand();
Command LayoutCommand();
Command ReplayCommand();

}  // namespace tsbm::cli
