// Options and values that several commands share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/cli/command.h"
#include "tsbm/import/pixels.h"

namespace tsbm::cli {

Option JsonFlag(bool& json);
Option ForceFlag(bool& force);
/// Sets `jobs` to the number of cores, which -j then overrides.
Option JobsOption(int& jobs);
/// A length above zero, in millimetres.
Option LengthOption(std::string names, std::int64_t& target, std::string help);
Option LevelOption(std::optional<int>& level, std::string help);
/// Throws unless a mask of this side has the level.
void RequireLevel(int level, int side);

/// The one operand that a command takes. `what` names it if it is missing.
const std::string& OnlyOperand(const Operands& operands, std::string_view what);

/// "300x200".
std::string SizeText(Size size);

}  // namespace tsbm::cli
