// The subcommands, each defined in the file of its name.
#pragma once

#include "common/cli/command.h"

namespace tsbm::cli {

Command EncodeCommand();
Command HashCommand();
Command InfoCommand();
Command CheckCommand();
Command ShowCommand();
Command DiffCommand();
Command DecodeCommand();
Command MipsCommand();
Command LevelForCommand();
Command DabCommand();
Command SculptCommand();
Command TreeCommand();

}  // namespace tsbm::cli
