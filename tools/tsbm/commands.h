// The subcommands, each defined in the file of its name, and what they are all made of.
#pragma once

#include <algorithm>
#include <memory>

#include "common/cli/command.h"
#include "common/io/console.h"
#include "common/io/files.h"
#include "common/io/json.h"
#include "inputs/batch.h"
#include "inputs/load.h"
#include "inputs/options.h"
#include "outputs/save.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {

Command EncodeCommand();
Command PackCommand();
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
Command ProbeCommand();
Command StrokesCommand();
Command TreeCommand();
Command ViewCommand();

}  // namespace tsbm::cli
